"""Who is in the class, and which of them an id on a download is."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sql

from autograder.intake.identity import safe_ids
from autograder.model.submission import Sender
from autograder.record.tables import PEOPLE
from autograder.roster.class_list import Entry
from autograder.roster.names import are_strangers, plain_id, plain_name, squashed, words


@dataclass(frozen=True)
class Person:
    id: str
    """Their `student` everywhere. It is the first id that a roster gave them, and never changes."""
    name: str
    ids: tuple[tuple[str, str], ...]

    def of_kind(self, kind: str) -> set[str]:
        return {plain_id(id_) for its_kind, id_ in self.ids if its_kind == kind}

    @property
    def addresses(self) -> set[str]:
        return {id_ for id_ in self.of_kind("") if "@" in id_}


class People:
    def __init__(self, db: Any) -> None:
        self._db = db
        self.all: dict[str, Person] = {}
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for row in db.execute(sql.select(PEOPLE)):
            self._add(Person(row.id, row.name, tuple(map(tuple, row.ids))))

    def find(self, text: str) -> Person | None:
        """By whatever an instructor may type: any id, or the full name."""
        if text in self.all:
            return self.all[text]
        # Collecting adds "~" and a hash to an id that differs from another only in case.
        id_ = plain_id(re.sub(r"~[0-9a-f]{8}$", "", text))
        found = self._with("canvas", id_) + self._with("", id_)
        return _only(found or self._with("login", id_) or self._with("name", plain_name(text)))

    def identify(self, senders: Collection[tuple[str, Sender]]) -> dict[tuple[str, Sender], str]:
        """The student whose work it is, for each assignment and sender."""
        by_id = {pair: self._by_id(pair[1]) for pair in senders}
        by_name = {pair: None if by_id[pair] else self._by_name(pair[1]) for pair in senders}
        claims = defaultdict(set)
        for pair in senders:
            if person := by_id[pair] or by_name[pair]:
                claims[pair[0], pair[1].platform, person.id].add(pair[1].id)

        students = {}
        for pair in senders:
            (assignment, sender), person = pair, by_id[pair] or by_name[pair]
            # A name decides nothing if the download has two people who bear it.
            if person and (by_id[pair] or len(claims[assignment, sender.platform, person.id]) == 1):
                students[pair] = person.id
            elif sender.id in self.all:
                students[pair] = f"{sender.platform}-{sender.id}"
            else:
                students[pair] = sender.id
        return students

    def enrol(self, entries: Sequence[Entry]) -> list[Person]:
        """Add a roster to those that came before. Returns the person on each of its lines."""
        namesakes = Counter(plain_name(entry.name) for entry in set(entries))
        enrolled: list[Person] = []
        for entry in entries:
            new = Person(entry.ids[0][1], entry.name, entry.ids)
            old = self._same_person(new, by_name=namesakes[plain_name(entry.name)] == 1)
            if old:
                ids = tuple(dict.fromkeys(old.ids + new.ids))
                new = replace(old, name=old.name or new.name, ids=ids)
            else:
                new = replace(new, id=self._free_id(new.id))
            if new != old:
                self._add(new)
                self._db.execute(PEOPLE.insert().prefix_with("OR REPLACE"), vars(new))
            enrolled.append(new)
        return enrolled

    def _same_person(self, new: Person, by_name: bool) -> Person | None:
        def compatible(found: Iterable[Person], *, surely: bool) -> Person | None:
            """Nobody has two Canvas ids. A second address casts doubt only on a weak match."""
            return _only(
                old
                for old in found
                if not _clash(old.of_kind("canvas"), new.of_kind("canvas"))
                if surely or not _clash(old.addresses, new.addresses)
            )

        def holders(kinds: Iterable[str], ids: Iterable[str]) -> list[Person]:
            found = [(id_, old) for id_ in ids for kind in kinds for old in self._with(kind, id_)]
            # A bare number may be someone else's, of another kind.
            return [o for i, o in found if not (i.isdigit() and are_strangers(o.name, new.name))]

        ids, canvas = new.of_kind(""), new.of_kind("canvas")
        logins = {address.partition("@")[0] for address in new.addresses}
        namesakes = self._with("name", plain_name(new.name or new.id))
        return (
            _only(old for id_ in canvas for old in self._with("canvas", id_))
            or compatible(holders([""], ids), surely=True)
            or compatible(holders(["canvas"], ids) + holders([""], canvas), surely=False)
            or compatible(holders(["login"], ids) + holders([""], logins), surely=False)
            or _only(old for old in namesakes if old.of_kind("moodle") & new.of_kind("moodle"))
            or (compatible(namesakes, surely=False) if by_name and len(namesakes) == 1 else None)
        )

    def _by_id(self, sender: Sender) -> Person | None:
        id_ = plain_id(sender.id)
        if sender.platform == "canvas":
            unknown_to_canvas = (p for p in self._with("", id_) if not p.of_kind("canvas"))
            return _only(self._with("canvas", id_) or unknown_to_canvas)
        if sender.platform in ("moodle", "brightspace"):
            # Their numbers also serve for groups and for other assignments, so the name must agree.
            numbers = map(plain_id, sender.id.split("-"))
            found = [
                p for n in numbers for kind in (sender.platform, "") for p in self._with(kind, n)
            ]
            return _only(p for p in found if plain_name(p.name) in ("", plain_name(sender.name)))
        return self.find(sender.id)

    def _by_name(self, sender: Sender) -> Person | None:
        if sender.platform != "canvas":
            return _only(self._with("name", plain_name(sender.name)))
        found = self._with("squashed", squashed(sender.name))
        return None if any(person.of_kind("canvas") for person in found) else _only(found)

    def _with(self, kind: str, value: str) -> list[Person]:
        return [self.all[id_] for id_ in self._index.get((kind, value), ())] if value else []

    def _add(self, person: Person) -> None:
        self.all[person.id] = person
        parts = words(person.name)
        keys = [(kind, plain_id(id_)) for kind, id_ in person.ids]
        keys += [("login", address.partition("@")[0]) for address in person.addresses]
        keys += [("name", plain_name(person.name)), ("taken", person.id.casefold())]
        # Canvas writes "lastfirst", and a roster may start with either.
        keys += [("squashed", "".join(parts[at:] + parts[:at])) for at in range(len(parts))]
        for key in keys:
            self._index[key].add(person.id)

    def _free_id(self, wanted: str) -> str:
        (id_,) = safe_ids([wanted]).values()
        return self._free_id(f"{wanted}+") if self._with("taken", id_.casefold()) else id_


def _only(people: Iterable[Person]) -> Person | None:
    distinct = set(people)
    return distinct.pop() if len(distinct) == 1 else None


def _clash(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours and theirs) and ours.isdisjoint(theirs)
