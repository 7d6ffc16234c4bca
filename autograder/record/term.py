"""An open grading folder, in which nbgrader's tables and the files follow from our own tables."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from autograder.model.result import Result
from autograder.model.submission import Sender
from autograder.record import backups, manual_marks, mark_log
from autograder.record.attempt import Attempt
from autograder.record.corrections import Correction, add_correction, read_corrections
from autograder.record.filing import Filing
from autograder.record.folder import GradingFolder
from autograder.record.gradebook import Gradebook, Key, open_gradebook
from autograder.record.people import People
from autograder.record.tables import migrate


@contextlib.contextmanager
def open_term(
    folder: GradingFolder, course_id: str, say: Callable[[str], None], *, back_up: bool = True
) -> Iterator["Term"]:
    """The one way in: locked, checked, migrated and settled, and backed up on the way out."""
    with folder.opened(say):
        backups.make_ready(folder)
        folder.stamp_format()
        with open_gradebook(folder.database, course_id) as gradebook:
            migrate(gradebook.db)
            term = Term(folder, gradebook, People(gradebook.db))
            term.follow_nbgrader(say)
            term.settle()
            yield term
        if back_up:
            backups.roll(folder)


@dataclass
class Term:
    folder: GradingFolder
    gradebook: Gradebook
    people: People

    def filing(self) -> Filing:
        corrections = list(read_corrections(self.gradebook.db).values())
        return Filing(self.gradebook.attempts(), self.people, corrections)

    def settle(self) -> list[Attempt]:
        """Make the attempts that should count the ones that do. Returns those that came to count.

        No file is deleted until it has a copy and the gradebook has let go of it, so a run that is
        killed here loses nothing, and the next one finishes.
        """
        filing = self.filing()
        due = {attempt.id: key for key, attempt in filing.counting.items()}
        lifted: dict[Key, Attempt] = {}
        for attempt in filing.attempts.values():
            if attempt.student and due.get(attempt.id) != (
                key := (attempt.student, attempt.assignment)
            ):
                self.folder.shelve(attempt.id, attempt.result)
                lifted[key] = filing.attempts[attempt.id] = self.gradebook.lift(attempt)
                self.folder.clear(*key)
        waiting = {due[a.id]: a for a in filing.attempts.values() if a.id in due and not a.student}
        for key, attempt in waiting.items():
            replaced = lifted.get(key)
            if replaced and filing.owners[replaced.id].student == key[0]:
                kept = manual_marks.inherit(
                    attempt.marks, attempt.result, replaced.marks, replaced.result
                )
                mark_log.carry(self.gradebook.db, replaced.id, attempt.id, list(kept))
            result = self.folder.unshelve(attempt.id, _addressed(attempt, key, filing))
            self.gradebook.seat(attempt, result)
        return list(waiting.values())

    def follow_nbgrader(self, say: Callable[[str], None]) -> None:
        """Work that nbgrader's own commands deleted is removed, or it would stand at 0."""
        if not (deleted := self.gradebook.deleted_by_nbgrader()):
            return
        filing = self.filing()
        for student, assignment in deleted:
            held = tuple(attempt.id for attempt in filing.held[student, assignment])
            add_correction(
                self.gradebook.db,
                Correction(student=student, new=None, assignment=assignment, attempts=held),
            )
            say(
                f"{student}, {assignment} was deleted from nbgrader's tables, and has no grade. "
                f"`autograder remove {student} --undo` brings back the work, but not its marks."
            )


def _addressed(attempt: Attempt, key: Key, filing: Filing) -> Result:
    """The result in its owner's name, so that no mark or feedback goes to someone else's."""
    own = filing.own_sender(key)
    if own is None:
        elsewhere = (filing.own_sender(other) for other in filing.held if other[0] == key[0])
        is_moved = filing.owners[attempt.id].is_corrected
        name = next((s.name for s in elsewhere if s), "") if is_moved else attempt.sender.name
        own = Sender(id=key[0], name=name)
    address = {"student": key[0], "sender": attempt.sender}
    address |= own.model_dump(include={"name", "platform", "origin"})
    submission = attempt.result.submission.model_copy(update=address)
    return attempt.result.model_copy(update={"submission": submission})
