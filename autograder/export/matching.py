"""Match graded students to a roster's people, and never guess between two."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autograder.model.row import Row
from autograder.roster.exports import Person, Roster
from autograder.roster.names import are_strangers, plain_id, plain_name, squashed


@dataclass(frozen=True)
class Match:
    row: Row
    person: Person | None
    problem: str = ""
    by_name: bool = False


def match_students(rows: Sequence[Row], roster: Roster, platform: str) -> list[Match]:
    """A match for each of one assignment's rows, marked or not; for a group's, one a member."""
    index = _Index(roster, platform)
    matches = [match for row in rows for match in index.members(row) or [index.find(row)]]
    claims = Counter(match.person for match in matches)
    return [
        Match(match.row, None, f"another submission also fits line {match.person.record.line}")
        if match.person and claims[match.person] > 1
        else match
        for match in matches
    ]


class _Index:
    def __init__(self, roster: Roster, platform: str) -> None:
        self.platform = platform
        self.is_unicode = roster.sheet.is_unicode
        self.by_key: dict[str, list[Person]] = defaultdict(list)
        self.by_id: dict[str, list[Person]] = defaultdict(list)
        self.by_name: dict[str, list[Person]] = defaultdict(list)
        self.by_group: dict[str, list[Person]] = defaultdict(list)
        for person in roster.people:
            self.by_key[plain_id(person.key)].append(person)
            for spelling in _spellings(person.ids):
                self.by_id[spelling].append(person)
            self.by_name[plain_name(person.name)].append(person)
            self.by_group[squashed(person.group)].append(person)
        for table in (self.by_key, self.by_id, self.by_name, self.by_group):
            table.pop("", None)

    def members(self, row: Row) -> list[Match]:
        """Moodle names a group's folder for the group, and its worksheet says who is in it."""
        is_whole_group = row.platform == self.platform == "moodle" and not row.group
        members = self.by_group.get(squashed(row.name), []) if is_whole_group else []
        return [Match(row, member) for member in members]

    def find(self, row: Row) -> Match:
        # Collecting adds "~" and a hash to an id that differs from another only in case.
        student = re.sub(r"~[0-9a-f]{8}$", "", row.student)
        keyed = row.platform == self.platform != "brightspace" and not row.ids
        found: list[Person] = []
        if row.ids:
            found = self._by_ids(row)
        elif keyed:
            found = self.by_key.get(plain_id(student), [])
        elif row.platform in ("", "blackboard"):
            found = self.by_id.get(plain_id(student), [])

        # Moodle numbers groups as it does people.
        if keyed and self.platform == "moodle" and len(found) == 1:
            person = found[0]
            may_be_garbled = not self.is_unicode and not person.name.isascii()
            if _differ(row.name, person) and not may_be_garbled:
                return Match(row, None, f"the roster gives that id to {person.name}")

        has_key = keyed or any(kind == self.platform != "moodle" for kind, _ in row.ids)
        by_name = not found and not has_key
        if by_name:
            found = self.by_name.get(plain_name(row.name or student), [])
        if len(found) == 1:
            return Match(row, found[0], by_name=by_name)
        if found:
            lines = ", ".join(str(person.record.line) for person in found[:10])
            return Match(row, None, f"fits more than one line of the roster: {lines}")
        return Match(row, None, "not found in the roster")

    def _by_ids(self, row: Row) -> list[Person]:
        """Those with this platform's own id or, failing that, with the most ids in common."""
        own = (plain_id(id_) for kind, id_ in row.ids if kind == self.platform)
        keyed = [person for key in own for person in self.by_key.get(key, [])]
        if self.platform == "moodle":
            # Another assignment's worksheet gives the same numbers to other people.
            keyed = [p for p in keyed if plain_name(p.name) in ("", plain_name(row.name))]
        votes = Counter(keyed) or Counter(
            person
            for spelling in _spellings(id_ for kind, id_ in row.ids if not kind)
            for person in self.by_id.get(spelling, [])
            # A bare number may be someone else's, of another kind.
            if not (spelling.isdigit() and are_strangers(row.name, person.name))
        )
        most = max(votes.values(), default=0)
        return [person for person, count in votes.items() if count == most]


def _spellings(ids: Iterable[str]) -> set[str]:
    return {plain_id(spelling) for id_ in ids for spelling in (id_, id_.partition("@")[0])}


def _differ(name: str, person: Person) -> bool:
    # Under blind marking Moodle's name for everyone is the identifier's word, "Participant".
    is_hidden = any(squashed(id_).rstrip("0123456789") == squashed(name) for id_ in person.ids)
    return not is_hidden and are_strangers(name, person.name)
