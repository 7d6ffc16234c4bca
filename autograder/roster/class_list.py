"""Reads who is in the class, and in which group, from any platform's export or a plain table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from autograder.roster import exports
from autograder.roster.exports import GROUP_TITLES, ID_TITLES, NAME_TITLES, slug
from autograder.roster.names import bare_id, plain_name
from autograder.roster.sheet import Record, Sheet, readings
from autograder.vocabulary.errors import GraderError

# The first that a line has becomes the person's id.
_IDS = (
    *("student", "id", "canvasid", "userid", "username", "login", "loginid", "netid"),
    *("studentid", "studentnumber", "idnumber"),
    *sorted(ID_TITLES),
)
_NAMES = NAME_TITLES | {"name", "studentname", "givenname", "familyname"}
_MEMBERS = re.compile(r"(members?|students)[0-9]*|student[0-9]+")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_CANVAS_PREVIEW = plain_name("Test Student")


@dataclass(frozen=True)
class Entry:
    """One person on one line."""

    ids: tuple[tuple[str, str], ...]
    """Each a platform, or "" for an id that any may use, and the id."""
    name: str = ""
    group: str = ""
    assignment: str = ""
    """The one that the group is for, where the file says."""


def read_class_list(path: Path) -> list[Entry]:
    for sheet in readings(path):
        top = list(islice(sheet.records(), exports.ROWS_ABOVE_HEADER))
        if _is_worksheet(top):
            return _checked(path, list(_worksheet(path)))
    found = [(header, sheet) for sheet in readings(path) if (header := _header(sheet))]
    if not found:
        raise GraderError(
            f"{path} has no column of ids. Give a gradebook export, or a table with titles such as "
            "student, name, email and group."
        )
    header, sheet = max(found, key=lambda pair: len(pair[0].raw))
    lines = exports.body(path, sheet, header)
    return _checked(path, [entry for line in lines for entry in _entries(header, line)])


def _checked(path: Path, entries: list[Entry]) -> list[Entry]:
    if not entries:
        raise GraderError(f"{path} has titles but no students.")
    return entries


def _is_worksheet(top: list[Record]) -> bool:
    """A translated one has the look of any table whose logins end in digits, but no known names."""
    header = exports.find_header(top, "moodle")
    titles = set(map(slug, header.cells())) if header else set()
    return "identifier" in titles or (len(titles) > 4 and titles.isdisjoint(_NAMES))


def _worksheet(path: Path) -> Iterator[Entry]:
    roster = exports.read_roster(path, "moodle")
    for person in roster.people:
        if not person.name:
            raise GraderError(f"{path} names nobody, as under blind marking. Give another roster.")
        own = _ids(roster.header, person.record, skip=0)
        yield Entry(
            (*(("", id_) for id_ in own), ("moodle", person.key)), person.name, person.group
        )


def _header(sheet: Sheet) -> Record | None:
    for record in islice(sheet.records(), exports.ROWS_ABOVE_HEADER):
        titles = set(map(slug, record.cells()))
        has_members = titles & GROUP_TITLES and any(map(_MEMBERS.fullmatch, titles))
        if titles & {*_IDS, "name", "fullname"} or has_members:
            return record
    return None


def _entries(header: Record, line: Record) -> Iterator[Entry]:
    cells = [(slug(title), line[index]) for index, title in enumerate(header.cells())]
    by_title = dict(reversed(cells))
    group = next((cell for title, cell in cells if title in GROUP_TITLES), "")
    assignment = by_title.get("assignment", "") if group else ""
    for title, cell in cells:
        for member in re.split("[;,]", cell) if group and _MEMBERS.fullmatch(title) else ():
            if member.strip():
                yield Entry((("", bare_id(member)),), "", group, assignment)

    is_canvas = {"id", "section"} <= by_title.keys() and not by_title.keys().isdisjoint(NAME_TITLES)
    # "Student" holds the id, as in grades.csv, unless another column does and none holds the name.
    other_ids, other_names = (by_title.keys() & set(kind) - {"student"} for kind in (_IDS, _NAMES))
    student_is_name = is_canvas or bool(
        other_ids and not other_names and " " in by_title.get("student", "")
    )
    named_by = _NAMES if student_is_name else other_names
    name = " ".join(cell for title, cell in cells if title in named_by).strip()
    skip = (
        [title for title, _ in cells].index("student")
        if student_is_name and "student" in by_title
        else None
    )
    ids = [("", id_) for id_ in _ids(header, line, skip)]
    if is_canvas:
        if by_title["id"] and plain_name(name) != _CANVAS_PREVIEW:
            yield Entry((("canvas", ids[0][1]), *ids[1:]), name, group, assignment)
    elif ids or (name and slug(name) != "pointspossible"):
        yield Entry(tuple(ids) or (("", name),), name, group, assignment)


def _ids(header: Record, line: Record, skip: int | None) -> list[str]:
    """Those under a known title, and any address under another."""
    titles = [slug(title) for title in header.cells()]
    known = [
        at for title in dict.fromkeys(_IDS) for at in range(len(titles)) if titles[at] == title
    ]
    addresses = [at for at in range(len(titles)) if _ADDRESS.fullmatch(line[at])]
    columns = dict.fromkeys(
        known + ([] if any("mail" in titles[at] for at in known) else addresses[:1])
    )
    return [id_ for at in columns if at != skip and (id_ := bare_id(line[at]))]
