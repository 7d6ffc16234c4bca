"""What a platform's file must be able to do. The base class reads an instructor's own table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from autograder.lms.table import Table, TableRow
from autograder.model.errors import GraderError
from autograder.model.names import bare_id, words
from autograder.model.submission import Sender
from autograder.model.tree import Node
from autograder.store.facts import Statement

# The first of these that a line has becomes the person's id.
_ID_TITLES = [
    re.compile(pattern)
    for pattern in (
        "student",
        "id",
        "(canvas|user)id",
        "username|login(id)?|netid",
        "(student|matric[a-z]*|registration|candidate)(id)?(id|no|nr|num|number)|idnumber|sid",
        "e?mail(addresse?|adresse)?",
        "integrationid|orgdefinedid|sis(login|user)id",
    )
]
_GIVEN_TITLES = "firstname firstnames givenname givennames forename forenames".split()
_FAMILY_TITLES = "lastname familyname surname".split()
NAME_TITLES = frozenset(["name", "fullname", "studentname", *_GIVEN_TITLES, *_FAMILY_TITLES])
# What a save in an 8-bit code page leaves of a letter that the page lacks.
_LOST_LETTER = re.compile("[?\ufffd]")
GROUP_TITLES = ("group", "groupname", "team", "teamname", "groupe", "gruppe", "grupo", "gruppo")
MEMBERS_TITLE = re.compile(r"(team|group)?(members?|students)[0-9]*|student[0-9]+")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_SPOILT = re.compile(r"[0-9][.,][0-9]+[eE]\+?[0-9]+|#[A-Z/0]+[!?]")
_NO_ID = {"", "n a", "na", "none", "null", "tbd", "tbc", "unknown", "0"}
_SUMMARY = re.compile(r"(grand |sub ?)?totals?|sum|count|(class )?(average|mean|median)")
_LONGEST_NAME = 1_000


@dataclass(frozen=True)
class Label:
    """What the name of a file or folder in a download says."""

    student: str
    name: str = ""
    platform: str = ""
    filename: str = ""
    """The student's own part of the name."""
    submitted_at: datetime | None = None
    serial: int = 0
    """Rises with each upload, where the platform gives no time."""
    saved_at: int = 0
    """When the files were last saved, as a number that only orders one student's downloads."""
    late: bool = False
    other_id: str = ""
    partners: tuple[str, ...] = ()
    no_work: str = ""
    """What it is, if the platform wrote it and it holds nothing of the student's."""
    download: str = ""


@dataclass(frozen=True, eq=False)
class Line:
    """One person in a sheet."""

    row: TableRow
    ids: dict[str, str]
    """By their columns' titles."""
    name: str = ""
    key: str = ""
    """What the platform's own import knows them by."""


@dataclass(frozen=True)
class Column:
    """One that can take a grade."""

    index: int
    title: str
    short_title: str
    """Without the id and the points that the platform adds."""
    points: str = ""
    """As the file writes them; "" where it does not."""
    comments: int | None = None
    """The column of comments that belongs to this one."""
    is_known: bool = True
    """False for one that the instructor may have added, and that the platform would create."""
    obstacle: str = ""
    """Why it cannot be filled with points."""


class Platform:
    name = ""
    lacks = (
        "has no column of ids. Give a gradebook export, or a table with titles such as student, "
        "name and email"
    )
    clutter = ""
    """A file that it puts beside the students' own."""
    upload_titles: frozenset[str] = frozenset()
    """What its import needs beside the ids, the names and the grade."""
    takes_above_maximum = True
    damages_comments = False
    """Whether its sheet has only a comment's text, and its import takes that for the comment."""
    one_mark_a_team = False
    """Whether a mark for one member of a team goes to them all."""
    order_of_uploads = ""
    """What to say with a feedback zip."""

    def labels(self, nodes: Sequence[Node]) -> dict[Node, Label]:
        """Those of one folder's entries that it named."""
        return {}

    def is_header(self, row: TableRow, below: Sequence[TableRow]) -> bool:
        has_members = {*GROUP_TITLES} & {*row.slugs} and any(
            map(MEMBERS_TITLE.fullmatch, row.slugs)
        )
        return bool(has_members or id_columns(row) or {"name", "fullname"} & {*row.slugs})

    def is_plainly_ours(self, table: Table) -> bool:
        """Whether a table with its header could not as well be the instructor's own."""
        return True

    def lines(self, table: Table) -> list[Line]:
        if is_groups_file(table):
            return [Line(row, {}) for row in table.rows]
        lines = read_lines(table)
        return [line for line in lines if line.ids and not _SUMMARY.fullmatch(_said(line))]

    def statements(self, sheet: "Sheet", assignment: str) -> list[Statement]:
        """What a sheet of one assignment says of each student's submission."""
        return []

    def columns(self, table: Table) -> list[Column]:
        return []

    def for_import(self, table: Table, line: Line) -> dict[int, str]:
        """The cells that must go back otherwise than they came, such as an id saved as 1006.0."""
        cells = {at: line.row[at] for at in id_columns(table.header)}
        ids = {at: bare_id(cell) for at, cell in cells.items() if not cell.startswith("#")}
        return {at: id_ for at, id_ in ids.items() if id_.isdigit()}

    def upload(self, table: Table, rows: Sequence[Sequence[str]]) -> tuple[bytes, list[str]]:
        """The file that its import takes, and what to know before uploading it."""
        return table.written(rows), []

    def kept_columns(self, table: Table, column: Column) -> list[int]:
        """Those that an upload of this one column needs."""
        wanted = NAME_TITLES | self.upload_titles
        named = (at for at, title in enumerate(table.header.slugs) if title in wanted)
        return sorted({*id_columns(table.header), *named, column.index})

    def feedback(
        self, address: Sender | None, line: Line, is_team: bool, stem: str, page: bytes
    ) -> tuple[str, bytes] | None:
        """The name and the content under which a page gets back to its student, if one does."""
        return None


@dataclass(frozen=True)
class Sheet:
    platform: Platform
    table: Table
    lines: list[Line] = field(repr=False)


def matching(pattern: re.Pattern[str], nodes: Sequence[Node]) -> dict[Node, re.Match[str]]:
    short = (node for node in nodes if len(node.name) <= _LONGEST_NAME)
    return {node: match for node in short if (match := pattern.fullmatch(node.name))}


def is_groups_file(table: Table) -> bool:
    """Whether it has a line for each team, with the team's members."""
    has_members = any(map(MEMBERS_TITLE.fullmatch, table.header.slugs))
    return has_members and table.column(*GROUP_TITLES) is not None


def id_columns(header: TableRow) -> list[int]:
    titles = list(enumerate(header.slugs))
    return [at for pattern in _ID_TITLES for at, title in titles if pattern.fullmatch(title)]


def read_lines(table: Table, student_is_name: bool = False) -> Iterator[Line]:
    """The ids and the name on each row. With no column of ids, the name serves as one."""
    titles, columns = table.header.slugs, id_columns(table.header)
    names = _name_columns(table)
    student = table.column("student")
    # "Student" holds an id, as in grades.csv, unless it plainly holds names.
    has_names = columns[1:] and any(" " in bare_id(row[student]) for row in table.rows)
    if student is not None and (student_is_name or has_names):
        columns, names = [at for at in columns if at != student], names or [student]
    has_address = any("mail" in titles[at] for at in columns)
    for row in table.rows:
        if any(map(str.strip, row.cells[len(titles) :])):
            raise GraderError(
                f"{table.at(row)}: there are more cells than titles. "
                "A cell that holds the separator needs quotation marks."
            )
        ids = {titles[at]: read_id(row[at], table.at(row)) for at in columns}
        if not has_address:  # An address is known for one whatever its title.
            ids["email"] = next(filter(_ADDRESS.fullmatch, map(str.strip, row.cells)), "")
        name = " ".join(" ".join(row[at] for at in names).split())
        ids = {title: id_ for title, id_ in ids.items() if id_}
        ids = ids or ({"name": name} if words(name) else {})
        yield Line(row, ids, read_name(name))


def _name_columns(table: Table) -> list[int]:
    """The given name and then the family name, or else the whole. "Name" may be any of these."""
    given, family = table.column(*_GIVEN_TITLES), table.column(*_FAMILY_TITLES)
    whole, either = table.column("fullname", "studentname"), table.column("name")
    choices = [(given, family), (whole,), (given, either), (either, family)]
    for columns in (*choices, (either,), (given,), (family,)):
        if None not in columns:
            return [at or 0 for at in columns]
    return []


def read_name(cell: str) -> str:
    """Empty for one that has lost letters, since that would replace a good one or fail to match."""
    return "" if _LOST_LETTER.search(cell) else cell


def read_id(cell: str, place: str) -> str:
    """Empty for a placeholder such as "n/a"."""
    if _SPOILT.fullmatch(cell):
        raise GraderError(
            f"{place}: a spreadsheet has turned an id into {cell}. "
            "Format that column as text, and fill it again."
        )
    return "" if " ".join(words(cell)) in _NO_ID else bare_id(" ".join(cell.split()))


def _said(line: Line) -> str:
    """The row's first words, unless it has an address as only a person does."""
    if any("@" in id_ for id_ in line.ids.values()):
        return ""
    return " ".join(words(next(filter(str.strip, line.row.cells))))


def other_columns(table: Table, *taken: str) -> list[Column]:
    """Those that say neither who a student is, nor one of these things."""
    ids, known = id_columns(table.header), {"", *NAME_TITLES, *taken}
    return [
        Column(at, table.header[at], table.header[at], is_known=False)
        for at, title in enumerate(table.header.slugs)
        if at not in ids and title not in known
    ]
