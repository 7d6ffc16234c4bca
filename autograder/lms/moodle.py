"""Moodle: its download of submissions, its grading worksheet, and its zip of feedback files."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Literal

from dateutil import parser

from autograder.lms.numbers import is_number
from autograder.lms.platform import (
    GROUP_TITLES,
    NAME_TITLES,
    Column,
    Label,
    Line,
    Platform,
    Sheet,
    id_columns,
    matching,
    read_lines,
    read_name,
)
from autograder.lms.table import Table, TableRow
from autograder.model.submission import Sender
from autograder.model.tree import Node
from autograder.output.formula import as_text
from autograder.store.facts import Statement

# The folder of those who are in no team has no number.
_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_(?P<kind>[a-z0-9]+)(?:_(?P<file>.*))?",
    re.DOTALL,
)
_NO_TEXT = re.compile(r"<body>\s*</body>")
_PARTICIPANT = re.compile(r"[^\d,;\t|]{2,40}([0-9]+)")
_STATUS_TITLES = ("status", "statut", "estado", "stato")
_STATES: dict[str, Literal["submitted", "draft", "reopened", "nothing"]] = {
    "submitted for grading": "submitted",
    "draft (not submitted)": "draft",
    "reopened": "reopened",
    "no submission": "nothing",
}
_SECONDS = {"year": 365 * 86_400, "day": 86_400, "hour": 3_600, "min": 60, "sec": 1}
_AMOUNT = re.compile(rf"([0-9]+) ({'|'.join(_SECONDS)})")


class Moodle(Platform):
    name = "moodle"
    lacks = (
        'is not Moodle\'s grading worksheet: it lacks a column of "Participant 123". Tick "Offline '
        "grading worksheet\" in the assignment's settings, and download it from its submissions"
    )
    upload_titles = frozenset({"identifier", "lastmodifiedgrade"})
    takes_above_maximum = False
    damages_comments = True
    order_of_uploads = (
        "Upload the marks first, and this zip second. In the other order Moodle can skip marks, "
        "as it does if your time zone is behind the site's."
    )

    def labels(self, nodes: Sequence[Node]) -> dict[Node, Label]:
        labels = {}
        for node, match in matching(_NAME, nodes).items():
            label = Label(match["id"] or "0", match["name"], self.name, match["file"] or "")
            if match["kind"] != "onlinetext":
                label = replace(label, saved_at=max((f.saved_at for f in node.files()), default=0))
            elif all(map(is_empty_text, node.files())):
                label = replace(label, no_work="is an empty online text")
            labels[node] = label
        return labels

    def is_header(self, row: TableRow, below: Sequence[TableRow]) -> bool:
        """Titles are translated with the site, but every row starts with a word and a number."""
        if "identifier" in row.slugs:
            return True
        is_wide = sum(map(bool, row.slugs)) > 3 and not _PARTICIPANT.fullmatch(row[0])
        return is_wide and any(_PARTICIPANT.fullmatch(each[0]) for each in below)

    def is_plainly_ours(self, table: Table) -> bool:
        """A translated one looks like any table whose logins end in digits, but for its titles."""
        titles = table.header.slugs
        english = {
            *NAME_TITLES.intersection(titles),
            *(titles[i] for i in id_columns(table.header)),
        }
        is_foreign = len(titles) > 4 and english <= {"id", "emailadresse"}
        return "identifier" in titles or (is_foreign and bool(_maxima(table)))

    def lines(self, table: Table) -> list[Line]:
        identifier = table.column("identifier")
        grade = next((column.index for column in self.columns(table)), 0)
        # Under blind marking there is no name, and the status comes second.
        is_named = identifier is None and grade > 2 and table.header.slugs[1] not in _STATUS_TITLES
        lines = []
        for line in read_lines(table):
            if match := _PARTICIPANT.fullmatch(line.row[identifier or 0]):
                name = read_name(line.row[1]) if is_named else line.name
                ids = {title: id_ for title, id_ in line.ids.items() if title not in ("id", "name")}
                lines.append(
                    Line(line.row, ids or ({"name": name} if name else {}), name, match[1])
                )
        return lines

    def statements(self, sheet: Sheet, assignment: str) -> list[Statement]:
        table, statements = sheet.table, []
        for line in sheet.lines:
            first, *rest = line.row[table.column("status")].casefold().split(" - ")
            state = _STATES.get(first)
            statement = Statement(
                assignment=assignment,
                platform=self.name,
                key=line.key,
                student=next(iter(line.ids.values()), ""),
                name=line.name,
                team=line.row[table.column(*GROUP_TITLES)],
                state=state or "unknown",
                modified=_time(line.row[table.column("lastmodifiedsubmission")]),
                seconds_late=_seconds_late(rest) if state == "submitted" else None,
            )
            statements.append(statement)
        return statements

    def columns(self, table: Table) -> list[Column]:
        maxima, grade = _maxima(table), table.column("grade")
        if grade is None and maxima:
            grade = maxima[-1] - 1
        if grade is None:
            return []
        points = next((row[at] for at in maxima[::-1] if at != grade for row in table.rows), "")
        comments = table.column("feedbackcomments", "feedbackalskommentar")
        obstacle = "This Moodle assignment is graded on a scale. Set it to points."
        title, is_scale = table.header[grade], table.column("scale") is not None
        return [
            Column(grade, title, title, points, comments, obstacle=obstacle if is_scale else "")
        ]

    def kept_columns(self, table: Table, column: Column) -> list[int]:
        """Its import needs a column of times, which is known only by its English title."""
        if table.column("lastmodifiedgrade") is None:
            return [at for at in range(len(table.header.cells)) if at != column.comments]
        return super().kept_columns(table, column)

    def for_import(self, table: Table, line: Line) -> dict[int, str]:
        """Moodle skips a row whose grade is newer than the row says, and "-" is older than any.

        A feedback file starts an empty grade with the submission's time, so the row says that.
        """
        cells, at = super().for_import(table, line), table.column("lastmodifiedgrade")
        submitted = line.row[table.column("lastmodifiedsubmission")]
        if at is not None and not _time(line.row[at]) and _time(submitted):
            cells[at] = as_text(submitted)
        return cells

    def upload(self, table: Table, rows: Sequence[Sequence[str]]) -> tuple[bytes, list[str]]:
        plain = replace(table, separator=",", encoding="utf-8", start=b"")
        return plain.written(rows), []

    def feedback(
        self, address: Sender | None, line: Line, is_team: bool, stem: str, page: bytes
    ) -> tuple[str, bytes] | None:
        """For teamwork Moodle reads the folder's number as a team's, so only its own will do."""
        name, number = line.name or "Participant", line.key
        if is_team:
            if not address or address.platform != self.name:
                return None
            name, number = address.name, address.id
        name = re.sub(r"[\W_]+", " ", name).strip()
        return f"{name}_{number}_assignsubmission_file/{stem}.html", page


def is_empty_text(file: Node) -> bool:
    """With online text switched on, Moodle writes a page even for those who typed nothing."""
    return file.name.endswith("onlinetext.html") and bool(_NO_TEXT.search(file.head()))


def _maxima(table: Table) -> list[int]:
    """In any language the maximum is the same number on every row, just after the grade."""
    if (known := table.column("maximumgrade")) is not None:
        return [known]
    columns = ((at, {row[at] for row in table.rows}) for at in range(2, len(table.header.cells)))
    return [at for at, cells in columns if len(cells) == 1 and is_number(*cells)]


def _seconds_late(status: list[str]) -> float:
    """From "1 day 1 hour late". Moodle cuts that down to two units, so it is a little more."""
    late = next((part for part in status if part.endswith(" late")), "")
    return sum(int(n) * _SECONDS[unit] for n, unit in _AMOUNT.findall(late)) + (0.5 if late else 0)


def _time(cell: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return parser.parse(cell, ignoretz=True) if re.search(r"[A-Za-z]{3}", cell) else None
    return None
