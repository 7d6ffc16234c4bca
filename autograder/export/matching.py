"""Match graded students to a roster's people, and never guess between two."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.export.rosters import Person, Roster
from autograder.vocabulary.row import Row


@dataclass(frozen=True)
class Match:
    row: Row
    person: Person | None
    problem: str = ""
    by_name: bool = False


def words(text: str) -> list[str]:
    """The runs of letters and digits, in any script, without case."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("'", "").replace("’", "")
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()


def match_students(rows: Sequence[Row], roster: Roster, platform: str) -> list[Match]:
    """One match for each of one assignment's rows, marked or not."""
    index = _Index(roster, platform)
    matches = [index.find(row) for row in rows]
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
        for person in roster.people:
            self.by_key[_plain_id(person.key)].append(person)
            spellings = (*person.ids, *(text.partition("@")[0] for text in person.ids))
            for spelling in set(map(_plain_id, spellings)):
                self.by_id[spelling].append(person)
            self.by_name[_plain_name(person.name)].append(person)
        for table in (self.by_key, self.by_id, self.by_name):
            table.pop("", None)

    def find(self, row: Row) -> Match:
        # Collecting adds "~" and a hash to an id that differs from another only in case.
        student = re.sub(r"~[0-9a-f]{8}$", "", row.student)
        keyed = row.platform == self.platform != "brightspace"
        found: list[Person] = []
        if keyed:
            found = self.by_key.get(_plain_id(student), [])
        elif row.platform in ("", "blackboard", self.platform):
            found = self.by_id.get(_plain_id(student), [])

        # Moodle numbers groups as it does people, and Brightspace's number is not the export's.
        if row.platform in ("moodle", "brightspace") and len(found) == 1:
            person = found[0]
            may_be_garbled = not self.is_unicode and not person.name.isascii()
            if _differ(row.name, person) and not (keyed and may_be_garbled):
                if keyed:
                    return Match(row, None, f"the roster gives that id to {person.name}")
                found = []

        by_name = not found and not keyed
        if by_name:
            found = self.by_name.get(_plain_name(row.name or student), [])
        if len(found) == 1:
            return Match(row, found[0], by_name=by_name)
        if found:
            lines = ", ".join(str(person.record.line) for person in found[:10])
            return Match(row, None, f"fits more than one line of the roster: {lines}")
        return Match(row, None, "not found in the roster")


def _plain_id(text: str) -> str:
    """An id as it survives a spreadsheet, which drops leading zeros and may add decimals."""
    text = unicodedata.normalize("NFKC", text).casefold().strip().lstrip("#'=").strip('"')
    number = re.fullmatch(r"([0-9]+)(?:[.,]00?)?", text)
    return (number[1].lstrip("0") or "0") if number else text


def _plain_name(name: str) -> str:
    return " ".join(sorted(words(name)))


def _differ(name: str, person: Person) -> bool:
    """Whether both names are known and share no word."""
    ours, theirs = (
        {word for word in words(text) if not word.isdigit()} for text in (name, person.name)
    )
    # Under anonymous marking Moodle's name for everyone is the identifier's word, "Participant".
    return bool(ours and theirs) and not ours & {*theirs, *words(" ".join(person.ids))}
