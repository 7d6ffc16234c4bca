"""The facts in a sheet that is given as a roster: who is in the class, and who is in which team."""

import re
from collections import Counter
from collections.abc import Iterator

from autograder.grades.people import CANVAS, People
from autograder.lms.platform import (
    GROUP_TITLES,
    MEMBERS_TITLE,
    Line,
    Sheet,
    id_columns,
    is_groups_file,
    read_id,
)
from autograder.lms.table import Table, TableRow
from autograder.model.errors import GraderError
from autograder.model.names import plain_id, plain_name, squashed
from autograder.store.facts import Enrolled, Roster

_BETWEEN_MEMBERS = re.compile(r"[;,/&+\n]|\band\b", re.IGNORECASE)


def enrolments(sheet: Sheet) -> dict[Line, Enrolled]:
    """Each line that names a person. An id that two people have identifies neither."""
    firsts: dict[str, Line] = {}
    lines = {}
    for line in (line for line in sheet.lines if line.ids):
        id_ = next(iter(line.ids.values()))
        first = lines[line] = firsts.setdefault(plain_id(id_), line)
        is_other = plain_name(first.name) != plain_name(line.name) or first.ids != line.ids
        if first is not line and (is_other or "name" in line.ids):
            raise GraderError(
                f"{sheet.table.path}: lines {first.row.line} and {line.row.line} both have the id "
                f"{id_}, but are not the same person. Give each an id of their own."
            )

    def others(line: Line) -> set[str]:
        return {plain_id(id_) for title, id_ in line.ids.items() if title != CANVAS}

    holders = Counter(id_ for line in firsts.values() for id_ in others(line))
    return {
        line: Enrolled(
            {
                title: id_
                for at, (title, id_) in enumerate(first.ids.items())
                if at == 0 or holders[plain_id(id_)] == 1
            },
            first.name,
        )
        for line, first in lines.items()
    }


def source_of(sheet: Sheet) -> str:
    """The kind of table: its platform, or else its titles."""
    return sheet.platform.name or " ".join(sheet.table.header.slugs)


def roster_of(sheet: Sheet) -> Roster | None:
    """None for a sheet that enrols nobody, such as a blind worksheet or a groups file."""
    lines = {ascii(line): line for line in enrolments(sheet).values()}
    return Roster(source=source_of(sheet), lines=tuple(lines.values())) if lines else None


def states_teams(sheet: Sheet) -> bool:
    """A class list's group column may be of tutorials. Members or an assignment mean teamwork."""
    return is_groups_file(sheet.table) or sheet.table.column("assignment") is not None


def groups_in(sheet: Sheet, people: People, *, strictly: bool) -> dict[str, dict[str, str]]:
    """Each student's group, under the assignment that the sheet names, or else under "".

    Groups that will share marks are read `strictly`, and any doubt about them is refused.
    """
    table, groups = sheet.table, dict[str, dict[str, str]]()
    column, spellings = table.column(*GROUP_TITLES), dict[str, str]()
    if column is None or sheet.platform.name == "moodle":
        return {}
    # A cell that was merged with the one above it is saved as empty.
    may_be_merged = is_groups_file(table) or column < min(id_columns(table.header), default=0)
    with_students = {line.row: line for line in sheet.lines}
    for row in table.rows:
        line, group = with_students.get(row), " ".join(row[column].split())
        if is_groups_file(table):
            members = list(_members(table, row, people))
        else:
            members = list(line.ids.values())[:1] if line else []
        if strictly and members and not group and may_be_merged and spellings:
            raise GraderError(
                f"{table.at(row)}: there is no group beside {members[0]}. Repeat a merged cell's "
                "group on each of its lines, or write - for no group."
            )
        if strictly and squashed(group) and not members:
            raise GraderError(f"{table.at(row)}: the group {group!r} has no student beside it.")
        for member in members if squashed(group) else ():
            group = spellings.setdefault(squashed(group), group)
            teams = groups.setdefault(row[table.column("assignment")], {})
            if (first := teams.setdefault(member, group)) != group and strictly:
                raise GraderError(f"{table.at(row)}: {member} is in {first!r} already.")
    return groups


def _members(table: Table, row: TableRow, people: People) -> Iterator[str]:
    """From the columns of members, and from those with no title that follow one."""
    is_members = False
    for at, cell in enumerate(row.cells):
        if title := table.header.slugs[at] if at < len(table.header.slugs) else "":
            is_members = bool(MEMBERS_TITLE.fullmatch(title))
        if is_members and (person := people.find(read_id(cell.strip(), table.at(row)))):
            yield person.id
        elif is_members:
            for piece in _BETWEEN_MEMBERS.split(re.sub(r"(?i)\bn/a\b", "", cell)):
                yield from _named_by(piece.strip(), table.at(row), people)


def _named_by(text: str, place: str, people: People) -> list[str]:
    """One person's id or name, or several ids with spaces between them."""
    for reading in ([text], text.split()):
        ids = list(filter(None, (read_id(each, place) for each in reading)))
        found = [people.find(id_) for id_ in ids]
        if all(found):
            return [person.id for person in found if person]
        are_ids = all(" " not in id_ and (len(ids) == 1 or re.search(r"[\d@]", id_)) for id_ in ids)
        if not people.all and are_ids:
            return ids
    cause = "is nobody on the roster" if people.all else "may be one name or several ids"
    raise GraderError(f"{place}: {text!r} {cause}. Write each member's id, with commas between.")
