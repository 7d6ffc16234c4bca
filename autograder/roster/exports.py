"""Find the students and the grade columns in each platform's gradebook export."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

from autograder.model.errors import GraderError
from autograder.roster.numbers import is_number
from autograder.roster.sheet import Record, Sheet, has_open_quote, readings

PLATFORMS = ("canvas", "moodle", "blackboard", "brightspace")

ROWS_ABOVE_HEADER = 50
ID_TITLES = frozenset(
    {"id", "sisuserid", "sisloginid", "integrationid", "identifier", "idnumber", "username"}
    | {"studentid", "orgdefinedid", "email", "emailaddress", "emailadresse"}
)
NAME_TITLES = frozenset({"student", "fullname", "firstname", "lastname", "surname"})
GROUP_TITLES = frozenset(
    {"group", "groupname", "team", "teamname", "groupe", "gruppe", "grupo", "gruppo", "groep"}
)
_STATUS_TITLES = frozenset({"status", "statut", "estado", "stato"})
_OTHER_TITLES = frozenset(
    {"", "section", "rootaccount", "lastaccess", "availability", "childcourseid", "status"}
    | {"gradingnotes", "notesformat", "feedbacktolearner", "feedbackformat", "endoflineindicator"}
)
_EXPECTED = {
    "canvas": 'the columns "Student" and "ID". Use the gradebook\'s export',
    "moodle": 'a column of "Participant 123". Use the assignment\'s grading worksheet',
    "blackboard": 'a column "Username". Use the Grade Center\'s Work Offline download, made with '
    "Blackboard's language set to English, since translated titles cannot be read",
    "brightspace": 'a column "OrgDefinedId" or "Username". Use the export from Grades',
}
_PARTICIPANT = re.compile(r"[^\d,;\t|]{2,40}[0-9]+")


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    short_title: str
    """Without the id and the points that the platform adds."""
    points: str = ""
    """As the file writes them; "" where it does not."""
    comments: int | None = None
    """The column of comments that belongs to this one."""
    display: str = ""
    """What Blackboard shows in it, where that is not points."""


@dataclass(frozen=True, eq=False)
class Person:
    record: Record
    key: str
    """The id that the platform's own download uses, where the export has it."""
    ids: tuple[str, ...]
    name: str
    group: str = ""


@dataclass(frozen=True)
class Roster:
    sheet: Sheet
    header: Record
    people: list[Person]
    columns: list[Column]
    """Those that the platform marked as taking grades."""
    others: list[Column]
    """Those that the instructor may have added, or may name all the same."""


def check_platform(platform: str) -> None:
    if platform not in PLATFORMS:
        raise GraderError(f"Unknown platform {platform!r}. Choose from {', '.join(PLATFORMS)}.")


def read_roster(path: Path, platform: str) -> Roster:
    check_platform(platform)
    for sheet in readings(path):
        header = find_header(list(islice(sheet.records(), ROWS_ABOVE_HEADER)), platform)
        if header:
            readers = dict(
                zip(PLATFORMS, (_canvas, _moodle, _blackboard, _brightspace), strict=True)
            )
            return readers[platform](_plain_roster(sheet, header, body(path, sheet, header)))
    raise GraderError(
        f"{path} does not look like a file from {platform.title()}: it lacks {_EXPECTED[platform]}."
    )


def body(path: Path, sheet: Sheet, header: Record) -> list[Record]:
    lines = [row for row in sheet.records() if row.line > header.line and any(row.cells())]
    for record in (header, *lines):
        _check_shape(path, record, header)
    return lines


def slug(title: str) -> str:
    return re.sub(r"[\W_]", "", title).casefold()


def find_header(records: Sequence[Record], platform: str) -> Record | None:
    rows = [record for record in records if len(record.raw) > 1 and any(record.cells())]
    for record in rows:
        titles = set(map(slug, record.cells()))
        if {
            "canvas": "id" in titles and titles & {"student", "lastname"},
            "moodle": "identifier" in titles,
            "blackboard": "username" in titles,
            "brightspace": titles & {"orgdefinedid", "username"},
        }[platform]:
            return record
    if platform == "moodle":
        # Titles are translated with the site, but every row starts with a word and a number.
        for record, below in pairwise(rows):
            wide = sum(map(bool, record.cells())) > 3
            if wide and _PARTICIPANT.fullmatch(below[0]) and not _PARTICIPANT.fullmatch(record[0]):
                return record
    return None


def _check_shape(path: Path, record: Record, header: Record) -> None:
    """A row whose cells have slipped would get its mark in the wrong column."""
    if has_open_quote(record):
        raise GraderError(f"{path}, line {record.line}: a quotation mark is not closed.")
    if any(record[index] for index in range(len(header.raw), len(record.raw))):
        raise GraderError(
            f"{path}, line {record.line}: there are more cells than titles. "
            "A cell that holds the separator needs quotation marks."
        )


def _indices(header: Record, *slugs: str) -> list[int]:
    return [index for index, title in enumerate(header.cells()) if slug(title) in slugs]


def _plain_roster(sheet: Sheet, header: Record, lines: Sequence[Record]) -> Roster:
    """What all four have in common."""
    ids, names = _indices(header, *ID_TITLES), _indices(header, *NAME_TITLES)
    people = [
        Person(row, "", tuple(row[i] for i in ids), " ".join(row[i] for i in names).strip())
        for row in lines
    ]
    others = [
        Column(index, title, title)
        for index, title in enumerate(header.cells())
        if slug(title) not in ID_TITLES | NAME_TITLES | _OTHER_TITLES
    ]
    return Roster(sheet, header, people, [], others)


def _keyed(roster: Roster, title: str) -> list[Person]:
    index = _indices(roster.header, title)[0]
    return [replace(p, key=p.record[index]) for p in roster.people if any(p.ids)]


def _canvas(roster: Roster) -> Roster:
    rows = (p.record for p in roster.people if "pointspossible" in map(slug, p.record.cells()))
    points = next(rows, Record(0, [], ""))
    others = [
        replace(column, points=points[column.index])
        for column in roster.others
        if slug(points[column.index]) != "readonly"
    ]
    columns = [
        replace(column, short_title=match[1])
        for column in others
        if (match := re.fullmatch(r"(.*)\([0-9]+\)", column.title, re.DOTALL))
    ]
    return replace(roster, people=_keyed(roster, "id"), columns=columns, others=others)


def _blackboard(roster: Roster) -> Roster:
    columns = []
    for column in roster.others:
        short_title, bracket, rest = column.title.rpartition("[")
        # A total reads "[Total Pts: up to 100 Score]", and takes no grade.
        match = re.fullmatch(r"[^:]*: *([0-9][0-9.,]*+)([^\]]*)\](?: *\|[0-9]+)?", rest)
        if bracket and match and slug(short_title) not in ("total", "weightedtotal"):
            display = "" if slug(match[2]) in ("", "score") else match[2].strip()
            columns.append(
                replace(column, short_title=short_title, points=match[1], display=display)
            )
        elif not bracket and (match := re.fullmatch(r"(.*)\|[0-9]+", column.title)):
            columns.append(replace(column, short_title=match[1]))
    comments = _indices(roster.header, "feedbacktolearner")
    if comments and len(columns) == 1:
        columns = [replace(columns[0], comments=comments[0])]
    others = [column for column in roster.others if not re.search(r"\|[0-9]+$", column.title)]
    return replace(roster, people=_keyed(roster, "username"), columns=columns, others=others)


def _brightspace(roster: Roster) -> Roster:
    columns = []
    for column in roster.others:
        if match := re.fullmatch(r"(.*)Points Grade(?: *<(.*)>)?", column.title, re.I | re.S):
            points = re.search(r"Max ?Points: *([0-9][0-9.,]*)", match[2] or "", re.IGNORECASE)
            columns.append(
                Column(column.index, column.title, match[1], points[1] if points else "")
            )
    people = [person for person in roster.people if any(person.ids)]
    # Brightspace imports no column whose title lacks "Points Grade".
    return replace(roster, people=people, columns=columns, others=[])


def _moodle(roster: Roster) -> Roster:
    header = roster.header
    identifier = (_indices(header, "identifier") or [0])[0]
    people = [
        replace(p, key=match[1], ids=(p.record[identifier], *p.ids, match[1]))
        for p in roster.people
        if (match := re.search(r"(?<![0-9])([0-9]+)$", p.record[identifier]))
    ]
    if _indices(header, "scale"):
        raise GraderError("This Moodle assignment is graded on a scale. Set it to points.")

    # In any language the maximum is the same number on every row, just after the grade.
    maxima = _indices(header, "maximumgrade") or [
        index
        for index in range(2, len(header.raw))
        if len(cells := {person.record[index] for person in people}) == 1 and is_number(*cells)
    ]
    grades = _indices(header, "grade") or [index - 1 for index in maxima[-1:]]
    maxima = [index for index in maxima if index not in grades]
    stated = (person.record[index] for index in maxima[-1:] for person in people)
    points = next(filter(None, stated), "")
    # Under blind marking there is no name, and the status comes second.
    has_name = slug(header[1]) not in _STATUS_TITLES and min(grades, default=0) > 2
    if has_name and not _indices(header, "identifier"):
        people = [replace(person, name=person.record[1]) for person in people]
    for index in _indices(header, *GROUP_TITLES):
        people = [replace(person, group=person.record[index]) for person in people]
    comments = next(iter(_indices(header, "feedbackcomments", "feedbackalskommentar")), None)
    columns = [Column(index, header[index], header[index], points, comments) for index in grades]
    others = [] if columns else roster.others
    return replace(roster, people=people, columns=columns, others=others)
