"""Puts a run's rosters on record: the people, and their groups for the assignments at hand."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.course.folder import choose_assignment
from autograder.model.errors import GraderError
from autograder.model.submission import Submission
from autograder.model.summary import listed
from autograder.record.groups import LATEST, Memberships, read_groups, set_groups
from autograder.record.term import Term
from autograder.roster.class_list import Entry
from autograder.roster.names import squashed


def enrol(
    rosters: Mapping[Path, list[Entry]],
    arrivals: Sequence[Submission],
    known: list[str],
    term: Term,
) -> list[str]:
    """Returns what the instructor should know of it. Nothing is kept if a roster is refused."""
    db, remarks = term.gradebook.db, []
    at_hand = {item.assignment for item in arrivals}
    for path, entries in rosters.items():
        before = set(term.filing().enrolled)
        everyone = set(term.people.all)
        people = [person.id for person in term.people.enrol(entries)]
        if everyone and (joined := sorted(set(people) - everyone)):
            remarks.append(f"New in {path.name}: {listed(joined)}.")
        if any(entry.group for entry in entries):
            for name, members in _groups(path, entries, people, known).items():
                for assignment in [name] if name else [LATEST, *at_hand]:
                    set_groups(db, assignment, members)
        elif left := sorted(before - set(people)):
            remarks.append(
                f"Not in {path.name}: {listed(left)}. `autograder remove` drops a leaver."
            )

    # Work under a group's name shows that the groups last given hold for this assignment too.
    groups = read_groups(db)
    names = set(map(squashed, groups[LATEST].values()))
    for name in {s.assignment for s in arrivals if squashed(s.name or s.student) in names}:
        if not groups[name]:
            set_groups(db, name, groups[LATEST])
    db.commit()
    return remarks


def _groups(
    path: Path, entries: list[Entry], people: list[str], known: list[str]
) -> dict[str, Memberships]:
    """By the assignment that the file names, or under "" where it names none."""
    groups: dict[str, Memberships] = defaultdict(dict)
    spellings: dict[str, str] = {}
    for entry, person in zip(entries, people, strict=True):
        try:
            assignment = entry.assignment and choose_assignment(entry.assignment, known)
        except GraderError as error:
            raise GraderError(f"{path}: {error}") from None
        group = spellings.setdefault(
            squashed(entry.group), entry.group if squashed(entry.group) else ""
        )
        if (first := groups[assignment].setdefault(person, group)) != group:
            raise GraderError(f"{path} puts {person} in two groups, {first!r} and {group!r}.")
    return groups
