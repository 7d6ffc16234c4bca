"""Stand-ins for the platforms, each applying an upload by the rules that docs/lms.md cites.

Canvas's and Moodle's follow their source. The other two follow manuals and public scripts.
"""

import csv
import io
import re
from dataclasses import dataclass, field
from datetime import datetime
from zipfile import ZipFile


def table(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def written(lines):
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return text.getvalue().encode()


@dataclass
class Canvas:
    """lib/gradebook_importer.rb, and `generate_comments_from_files` for feedback."""

    people: dict
    """For each user id, a sortable name and a login."""
    points: dict
    """For each column's title."""
    marks: dict = field(default_factory=dict)
    """By user id and title."""
    attachments: dict = field(default_factory=dict)
    """For each file's id, its owner and name."""
    groups: list = field(default_factory=list)

    def export(self):
        titles = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *self.points]
        lines = [[*titles, "Final Score"]]
        lines += [["    Points Possible", "", "", "", "", *self.points.values(), "(read only)"]]
        for user, (name, login) in self.people.items():
            marks = (self.marks.get((user, title), "") for title in self.points)
            lines += [[name, user, f"9{user}", login, "A", *marks, ""]]
        return written(lines)

    def upload(self, data):
        text = data.decode("utf-8")
        widths = {
            separator: {len(table(line, separator)[0]) for line in text.splitlines()[:3]}
            for separator in ";,"
        }
        count = {sign: min(found) if len(found) == 1 else 0 for sign, found in widths.items()}
        header, *lines = table(text, ";" if count[";"] > count[","] else ",")
        assert len(header) > 3 and "Student" in header[0] and "ID" in header[1]
        first = 5 if header[2:4] == ["SIS User ID", "SIS Login ID"] else 3
        assert "Section" in header[first - 1]
        for line in lines:
            if not any(line) or "Points Possible" in line[0]:
                continue
            assert line[1] in self.people
            for title, cell in zip(header[first:], line[first:], strict=True):
                if "Final Score" in title:
                    continue
                assert title in self.points
                # A blank against a mark is a change like any other.
                self.marks.pop((line[1], title), None)
                if cell:
                    self.marks[line[1], title] = float(cell.replace(",", "."))

    def upload_feedback(self, path):
        """What each user gets: the file's name as they see it, and its bytes."""
        received = {}
        with ZipFile(path) as archive:
            for name in archive.namelist():
                numbers = [part for part in name.split("/")[-1].split("_") if part.isdigit()]
                user, attachment = [*numbers, None, None][:2]
                owner, shown = self.attachments.get(attachment, ("", ""))
                if owner == user:
                    for member in next((g for g in self.groups if user in g), [user]):
                        received[member] = shown, archive.read(name)
        return received


@dataclass
class Moodle:
    """One assignment. `process_import_grades`, and importziplib.php for feedback."""

    people: dict
    """For each participant id, a full name, an address and a group."""
    maximum: float
    marks: dict = field(default_factory=dict)
    modified: dict = field(default_factory=dict)
    teams: dict = field(default_factory=dict)
    """For teamwork, each group's name by its id."""
    now: float = 1_800_000_000
    _TIME = "%A, %d %B %Y, %I:%M %p"

    def export(self):
        lines = ["Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade".split(",")]
        lines[0] += ["Grade can be changed", "Last modified (grade)", "Feedback comments"]
        for number, (name, address, group) in self.people.items():
            time = self.modified.get(number)
            shown = datetime.fromtimestamp(time).strftime(self._TIME) if time else "-"
            marks = [self.marks.get(number, ""), f"{self.maximum:.2f}", "Yes", shown, ""]
            lines += [[f"Participant {number}", name, address, "Submitted", group, *marks]]
        if not any(group for *_, group in self.people.values()):
            lines = [line[:4] + line[5:] for line in lines]
        return written(lines)

    def upload(self, data):
        self.now += 600
        for line in csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")):
            number, shown = line["Identifier"][len("Participant ") :], line["Last modified (grade)"]
            seen = 0 if shown == "-" else datetime.strptime(shown, self._TIME).timestamp()
            is_stale = self.modified.get(number, 0) > seen + 60
            if line["Grade"] and not is_stale and 0 <= float(line["Grade"]) <= self.maximum:
                self.marks[number], self.modified[number] = float(line["Grade"]), self.now

    def upload_feedback(self, path):
        self.now += 600
        received = {}
        with ZipFile(path) as archive:
            for name in archive.namelist():
                parts = name.split("/")[0].split("_", 4)
                if parts[2:4] != ["assignsubmission", "file"]:
                    continue
                # For teamwork, the number is a group's.
                members = [n for n, p in self.people.items() if p[2] == self.teams.get(parts[1])]
                for number in members if self.teams else {parts[1]} & self.people.keys():
                    received[number] = archive.read(name)
                    self.modified[number] = self.now
        return received


def blackboard_reads(data):
    """Marks by username and column id. A column with no id would be created anew."""
    header, *lines = table(data.decode("utf-8-sig"), "\t")
    user = header.index("Username")
    ids = {at: match[1] for at, t in enumerate(header) if (match := re.search(r"\|(\d+)$", t))}
    return {(line[user], ids[at]): line[at] for line in lines for at in ids}


def brightspace_reads(data):
    """Marks by username and item. Each line must end in the indicator."""
    header, *lines = table(data.decode("utf-8-sig"))
    assert header[-1] == "End-of-Line Indicator" and {line[-1] for line in lines} == {"#"}
    items = {at: t.split(" Points Grade")[0] for at, t in enumerate(header) if "Points Grade" in t}
    user = header.index("Username")
    return {(line[user], items[at]): line[at] for line in lines for at in items}
