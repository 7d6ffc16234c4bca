"""Who is in the class, from the rosters in the order that they were given."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from autograder.model.names import are_strangers, plain_id, plain_name, safe_ids, squashed, words
from autograder.model.submission import Sender
from autograder.store.facts import Enrolled, Roster

CANVAS = "canvas"
"""The title of Canvas's user ids, which are numbers that may be someone else's of another kind."""
_NOBODY = Enrolled({})


@dataclass(eq=False)
class Person:
    lines: dict[str, Enrolled] = field(default_factory=dict)
    """Their line in the latest roster of each kind. The first gives their id and name."""
    id: str = ""
    """Their `student` everywhere."""

    @property
    def name(self) -> str:
        return next((line.name for line in self.lines.values() if line.name), "")

    @property
    def ids(self) -> list[str]:
        return [id_ for line in self.lines.values() for id_ in line.ids.values()]

    def of_kind(self, kind: str) -> set[str]:
        return {key for line in self.lines.values() for its, key in _keys(line) if its == kind}


def _keys(line: Enrolled) -> Iterator[tuple[str, str]]:
    """The ids that a line can be found by, each with its kind."""
    for title, written in line.ids.items():
        id_ = plain_id(written)
        yield CANVAS if title == CANVAS else "id", id_
        if "@" in id_:
            yield from [("address", id_), ("login", id_.partition("@")[0])]


class People:
    def __init__(self, rosters: Iterable[Roster]) -> None:
        self._people: list[Person] = []
        self._by_key: dict[tuple[str, str], list[Person]] = {}
        for roster in rosters:
            self._enrol(roster)
        firsts = [_first_id(next(iter(person.lines.values()))) for person in self._people]
        safe = safe_ids(firsts)
        self.all: dict[str, Person] = {}
        for person, first in zip(self._people, firsts, strict=True):
            person.id = safe[first]
            while person.id in self.all:  # Two platforms may give one number to two people.
                person.id += "+"
            self.all[person.id] = person

    def find(self, text: str) -> Person | None:
        """By whatever an instructor may type: any id, or the full name."""
        if text in self.all:
            return self.all[text]
        # Intake adds "~" and a hash to an id that differs from another only in case.
        id_ = plain_id(re.sub(r"~[0-9a-f]{8}$", "", text))
        found = self._with(CANVAS, id_) + self._with("id", id_)
        return _only(found or self._with("login", id_) or self._by_name.get(plain_name(text), []))

    def on_line(self, source: str, line: Enrolled) -> Person | None:
        """The person whom a line of the latest roster of this kind became."""
        holders = self._with(*next(_keys(line)))
        return _only(
            person for person in holders if person.lines.get(source, _NOBODY).ids == line.ids
        )

    def by_id(self, sender: Sender, id_: str) -> Person | None:
        """The person whom a download means by this id."""
        platform, name = sender.channel, sender.name
        if platform == "canvas":
            others = (p for p in self._with("id", plain_id(id_)) if not p.of_kind(CANVAS))
            return _only(self._with(CANVAS, plain_id(id_)) or others)
        if platform == "brightspace":  # One of its two numbers may be the student's.
            found = [p for number in id_.split("-") for p in self._with("id", plain_id(number))]
            return _only(p for p in found if plain_name(p.name) in ("", plain_name(name)))
        is_shared = len({*self._with(CANVAS, plain_id(id_)), *self._with("id", plain_id(id_))}) > 1
        return None if platform == "moodle" or (is_shared and not sender.alone) else self.find(id_)

    def by_name(self, sender: Sender) -> Person | None:
        """The only person who has the name that a download gives."""
        if sender.platform != "canvas":
            return _only(self._by_name.get(plain_name(sender.name), []))
        found = self._by_name.get(f"={squashed(sender.name)}", [])
        return None if any(person.of_kind(CANVAS) for person in found) else _only(found)

    @cached_property
    def _by_name(self) -> dict[str, list[Person]]:
        index = defaultdict(list)
        for person in self._people:
            for name in {line.name for line in person.lines.values() if words(line.name)}:
                index[plain_name(name)].append(person)
                # Canvas writes "lastfirst", and a roster may start with either.
                parts = words(name)
                for at in range(len(parts)):
                    index["=" + "".join(parts[at:] + parts[:at])].append(person)
        return index

    def _with(self, kind: str, key: str) -> list[Person]:
        return self._by_key.get((kind, key), [])

    def _enrol(self, roster: Roster) -> None:
        """No two lines are one person, and a line's ids are nobody else's from now on."""
        matched = self._match(roster) if self._people else {}
        claimed = {plain_id(id_) for line in roster.lines for id_ in line.ids.values()}
        for number, line in enumerate(roster.lines):
            person = matched.get(number) or Person()
            for id_ in line.ids.values() if self._by_key else ():
                for other in self._with("id", plain_id(id_)):
                    if other is not person:
                        _give_up(other, plain_id(id_), claimed)
            if not person.lines:
                self._people.append(person)
            name = line.name or person.lines.get(roster.source, _NOBODY).name
            person.lines[roster.source] = line._replace(name=name)
        vars(self).pop("_by_name", None)
        self._by_key = defaultdict(list)
        for person in self._people:
            for key in {key for line in person.lines.values() for key in _keys(line)}:
                self._by_key[key].append(person)

    def _match(self, roster: Roster) -> dict[int, Person]:
        """The person whom each line continues, by the surest evidence that any line has."""
        namesakes = Counter(plain_name(line.name) for line in roster.lines)

        def by_first_id(line: Enrolled) -> Iterable[Person]:
            for old in self._with(*next(_keys(line))):
                same_kind = old.lines.get(roster.source)
                if plain_id(_first_id(same_kind or next(iter(old.lines.values())))) == plain_id(
                    _first_id(line)
                ) and (same_kind or not are_strangers(old.name, line.name)):
                    yield old

        def by_any_id(line: Enrolled) -> Iterable[Person]:
            found = (old for key in _keys(line) if key[0] != "login" for old in self._with(*key))
            return (old for old in found if not are_strangers(old.name, line.name))

        def by_id_of_another_kind(line: Enrolled) -> Iterable[Person]:
            kinds = {"id": (CANVAS, "login"), CANVAS: ("id",), "login": ("id",), "address": ()}
            keys = ((other, key) for kind, key in _keys(line) for other in kinds[kind])
            found = (old for key in keys for old in self._with(*key))
            named_alike = (old for old in found if not are_strangers(old.name, line.name))
            return (old for old in named_alike if not _clash(old, line, "address"))

        def by_name(line: Enrolled) -> Iterable[Person]:
            name = plain_name(line.name or _first_id(line))
            old = _only(self._by_name.get(name, [])) if namesakes[name] < 2 else None
            if old and roster.source not in old.lines and not _clash(old, line, "address"):
                yield old

        matched: dict[int, Person] = {}
        rules: list[Callable[[Enrolled], Iterable[Person]]]
        rules = [by_first_id, by_any_id, by_id_of_another_kind, by_name]
        for rule in rules:
            taken = set(matched.values())
            found = {
                number: _only(p for p in rule(line) if not (p in taken or _clash(p, line, CANVAS)))
                for number, line in enumerate(roster.lines)
                if number not in matched
            }
            claims = Counter(found.values())
            matched |= {n: person for n, person in found.items() if person and claims[person] == 1}
        return matched


def _give_up(person: Person, id_: str, claimed: set[str]) -> None:
    """Take away an id that a later roster gives to another, unless it is all that names them."""
    if id_.isdigit() and claimed.isdisjoint(set(map(plain_id, person.ids)) - {id_}):
        return  # A bare number may be theirs too, of another kind.
    for source, line in person.lines.items():
        kept = {title: each for title, each in line.ids.items() if plain_id(each) != id_}
        if _first_id(line) in kept.values():
            person.lines[source] = line._replace(ids=kept)


def _first_id(line: Enrolled) -> str:
    return next(iter(line.ids.values()))


def _clash(person: Person, line: Enrolled, kind: str) -> bool:
    """Whether both have an id of this kind, and they differ."""
    ours, theirs = person.of_kind(kind), {key for its, key in _keys(line) if its == kind}
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _only(people: Iterable[Person]) -> Person | None:
    distinct = set(people)
    return distinct.pop() if len(distinct) == 1 else None
