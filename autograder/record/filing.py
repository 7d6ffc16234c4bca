"""Whose each attempt is, and which one counts: a function of the roster and the corrections."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from autograder.model.submission import Sender
from autograder.record.attempt import Attempt
from autograder.record.corrections import Correction
from autograder.record.gradebook import Key
from autograder.record.people import People


class Owner(NamedTuple):
    student: str | None
    """None if the work was removed."""
    rank: tuple[int, int, int]
    """Greater is later. A correction makes the work that it moves the latest."""
    is_corrected: bool


def owners(
    sent: Mapping[int, tuple[str, Sender]], people: People, corrections: Iterable[Correction]
) -> dict[int, Owner]:
    """`sent` has the assignment and the sender of each attempt, by its id."""

    def enrolled(student: str) -> str:
        return person.id if (person := people.find(student)) else student

    students = people.identify(set(sent.values()))
    found = {id_: Owner(students[pair], (id_, 0, id_), False) for id_, pair in sent.items()}
    for order, made in enumerate(corrections, 1):
        # A roster may have come since.
        correction = made.model_copy(update={"student": enrolled(made.student)})
        new = made.new and enrolled(made.new)
        for id_, owner in found.items():
            if owner.student and correction.moves(id_, owner.student, sent[id_][1].channel):
                found[id_] = Owner(new, (max(id_, made.latest), order, id_), True)
    return found


class Filing:
    def __init__(
        self, attempts: Sequence[Attempt], people: People, corrections: Sequence[Correction]
    ) -> None:
        self.attempts = {attempt.id: attempt for attempt in attempts}
        self.sent = {attempt.id: (attempt.assignment, attempt.sender) for attempt in attempts}
        self.owners = owners(self.sent, people, corrections)
        self.corrections = corrections
        gone = {correction.student for correction in corrections if correction.unenrols}
        self.enrolled = {id_: person for id_, person in people.all.items() if id_ not in gone}
        self.held: dict[Key, list[Attempt]] = defaultdict(list)
        """Each student's attempts at each assignment, oldest first."""
        for attempt in sorted(attempts, key=lambda attempt: self.owners[attempt.id].rank):
            if student := self.owners[attempt.id].student:
                self.held[student, attempt.assignment].append(attempt)
        self.counting = {key: self._counting(held) for key, held in self.held.items()}

    def own_sender(self, key: Key) -> Sender | None:
        """The student as a platform knows them for this assignment. Moved work does not tell."""
        own = [a.sender for a in self.held.get(key, []) if not self.owners[a.id].is_corrected]
        return next((sender for sender in reversed(own) if sender.platform), None)

    def _counting(self, held: list[Attempt]) -> Attempt:
        """The latest, except that a damaged file under one id does not undo work under another."""
        latest = held[-1]
        if self.owners[latest.id].is_corrected or not latest.result.submission.problem:
            return latest
        last_of_each = {attempt.sender.id: attempt.id for attempt in held}.values()
        sound = [a for a in held if a.id in last_of_each and not a.result.submission.problem]
        return sound[-1] if sound else latest
