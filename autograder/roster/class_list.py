"""Reads who is in the class, and in which group, from any platform's export or a plain table."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from autograder.model.errors import GraderError
from autograder.roster import exports
from autograder.roster.exports import GROUP_TITLES, ID_TITLES, NAME_TITLES, slug
from autograder.roster.names import bare_id, plain_name, words
from autograder.roster.sheet import Record, Sheet, readings

# The first that a line has becomes the person's id.
_IDS = (
    *("student", "id", "canvasid", "userid", "username", "login", "loginid", "netid"),
    *("studentid", "studentnumber", "idnumber"),
    *sorted(ID_TITLES),
)
_NAMES = NAME_TITLES | {"name", "studentname", "givenname", "familyname"}
_MEMBERS = re.compile(r"(members?|students)[0-9]*|student[0-9]+")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_SPOILT = re.compile(r"[0-9][.,][0-9]+[eE]\+?[0-9]+|#[A-Z/0]+[!?]|#N/A")
_NOT_STUDENTS = (plain_name("Points Possible"), plain_name("Test Student"))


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
    sheets = readings(path)
    if any(map(_is_worksheet, sheets)):
        entries = list(_worksheet(path))
    elif found := [(header, sheet) for sheet in sheets if (header := _header(sheet))]:
        header, sheet = max(found, key=lambda pair: len(pair[0].raw))
        lines = (_Line(path, header, record) for record in exports.body(path, sheet, header))
        entries = [entry for line in lines for entry in line.entries()]
    else:
        raise GraderError(
            f"{path} has no column of ids. Give a gradebook export, or a table with titles such as "
            "student, name, email and group."
        )
    if not entries:
        raise GraderError(f"{path} has titles but no students.")
    return entries


def _top(sheet: Sheet) -> list[Record]:
    return list(islice(sheet.records(), exports.ROWS_ABOVE_HEADER))


def _header(sheet: Sheet) -> Record | None:
    for record in _top(sheet):
        titles = set(map(slug, record.cells()))
        has_members = titles & GROUP_TITLES and any(map(_MEMBERS.fullmatch, titles))
        if titles & {*_IDS, "name", "fullname"} or has_members:
            return record
    return None


def _is_worksheet(sheet: Sheet) -> bool:
    """A translated one looks like any table whose logins end in digits, but for its titles."""
    header = exports.find_header(_top(sheet), "moodle")
    titles = set(map(slug, header.cells())) if header else set()
    english = (titles & {*_NAMES, *_IDS}) - {"id", "emailadresse"}
    is_foreign = len(titles) > 4 and not english and not any(map(_MEMBERS.fullmatch, titles))
    return "identifier" in titles or is_foreign


def _worksheet(path: Path) -> Iterator[Entry]:
    roster = exports.read_roster(path, "moodle")
    for person in roster.people:
        if not person.name:
            raise GraderError(f"{path} names nobody, as under blind marking. Give another roster.")
        ids = [
            ("", id_) for id_ in _Line(path, roster.header, person.record).ids("id", "identifier")
        ]
        # That is where Moodle puts everyone who is in no group.
        group = "" if slug(person.group) == "defaultgroup" else person.group
        yield Entry((*ids, ("moodle", person.key)), person.name, group)


class _Line:
    def __init__(self, path: Path, header: Record, record: Record) -> None:
        self.place = f"{path}, line {record.line}"
        titles = enumerate(map(slug, header.cells()))
        self.cells = [(title, " ".join(record[index].split())) for index, title in titles]
        self.titles = {title for title, _ in self.cells}

    def entries(self) -> list[Entry]:
        group = self._under(GROUP_TITLES)
        assignment = self._under({"assignment"}) if group else ""
        members = [
            Entry((("", id_),), "", group, assignment)
            for title, cell in self.cells
            if group and _MEMBERS.fullmatch(title)
            for id_ in self._read(re.split("[;,]", cell))
        ]
        ids, name = self._person()
        if group and not ids and not members:
            raise GraderError(f"{self.place}: the group {group!r} has no student beside it.")
        return members + [Entry(ids, name, group, assignment)] * bool(ids)

    def ids(self, *skipped: str) -> list[str]:
        """Those under a known title, and an address whatever its title."""
        titles = [title for title in dict.fromkeys(_IDS) if title not in skipped]
        cells = [cell for wanted in titles for title, cell in self.cells if title == wanted]
        if not any("mail" in title for title in self.titles.intersection(titles)):
            others = (cell for title, cell in self.cells if not _MEMBERS.fullmatch(title))
            cells += islice(filter(_ADDRESS.fullmatch, others), 1)
        return list(dict.fromkeys(self._read(cells)))

    def _person(self) -> tuple[tuple[tuple[str, str], ...], str]:
        is_canvas = {"id", "section"} <= self.titles and bool(self.titles & {"student", "lastname"})
        # "Student" holds an id, as in grades.csv, unless it plainly holds a name.
        has_other_id = bool(self.titles.intersection(_IDS) - {"student"})
        is_a_name = is_canvas or (has_other_id and " " in bare_id(self._under({"student"})))
        name = self._under(_NAMES - {"student"}) or (self._under({"student"}) if is_a_name else "")
        ids = [("", id_) for id_ in self.ids(*["student"] * is_a_name)]
        # Canvas gives every student an id, and has rows of points and settings without one.
        if (is_canvas and not ids) or (
            plain_name(name) in _NOT_STUDENTS and (is_canvas or not ids)
        ):
            return (), ""
        if is_canvas and self._under({"id"}) and ids:
            ids[0] = ("canvas", ids[0][1])
        return tuple(ids or [("", id_) for id_ in self._read([name])]), name

    def _under(self, titles: Container[str]) -> str:
        return " ".join(cell for title, cell in self.cells if title in titles and cell)

    def _read(self, cells: Iterable[str]) -> Iterator[str]:
        for cell in cells:
            if _SPOILT.fullmatch(cell):
                raise GraderError(
                    f"{self.place}: a spreadsheet has turned an id into {cell}. "
                    "Format that column as text, and fill it again."
                )
            if words(cell):
                yield bare_id(cell)
