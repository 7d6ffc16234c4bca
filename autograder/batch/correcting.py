"""`remove` and `reassign`: works out what the instructor means, and records it as a correction."""

import shlex
from collections.abc import Iterator
from difflib import get_close_matches

from autograder.course.folder import choose_assignment
from autograder.intake.identity import safe_ids
from autograder.model.errors import GraderError
from autograder.record.attempt import Attempt
from autograder.record.corrections import (
    Correction,
    add_correction,
    read_corrections,
    undo_correction,
)
from autograder.record.filing import Filing
from autograder.record.term import Term


def correct(term: Term, student: str, new: str | None, assignment: str | None, undo: bool) -> str:
    """With no `new`, a removal. Returns what was done; the caller settles the term."""
    db, filing = term.gradebook.db, term.filing()
    names = sorted({attempt.assignment for attempt in filing.attempts.values()})
    assignment = choose_assignment(assignment, names) if assignment else None
    student = _resolved(student, term, filing)
    new = None if new is None else _resolved(new, term, filing)
    if new == student:
        raise GraderError(f"Both ids are {student}'s. Nothing was changed.")
    if new is not None and safe_ids([new])[new] != new:
        raise GraderError(f"{new!r} cannot be an id, since it cannot be a folder's name.")

    for number, made in reversed(read_corrections(db).items()):
        pair = (
            _resolved(made.student, term, filing),
            made.new and _resolved(made.new, term, filing),
        )
        # Giving work back is an undoing too, which leaves the other's own work where it is.
        is_meant = pair == ((student, new) if undo else (new, student))
        if is_meant and assignment in (None, made.assignment):
            undo_correction(db, number)
            return f"Undid: {_command(made)}"
    wanted = Correction(student=student, new=new, assignment=assignment)
    if undo:
        in_force = "".join(f"\n  {_command(made)}" for made in filing.corrections)
        raise GraderError(
            f"Nothing to undo for `{_command(wanted)}`. In force:{in_force or ' none.'}"
        )

    correction = _scoped(wanted, filing)
    add_correction(db, correction)
    done = f"{student} is off the roster. " * correction.unenrols
    if new and filing.enrolled and new not in filing.enrolled:
        done += f"Warning: {new} is not on the roster. "
    return f"{done}To undo: autograder {_command(correction)} --undo"


def outdated(term: Term, seated: list[Attempt]) -> list[str]:
    """The assignments whose tests have changed since one of these attempts was graded."""
    ids = {attempt.id for attempt in seated}
    current = {
        attempt.assignment: attempt.result.tests_digest
        for attempt in term.gradebook.attempts()
        if attempt.student and attempt.id not in ids
    }
    return sorted(
        {
            a.assignment
            for a in seated
            if current.get(a.assignment) not in (None, a.result.tests_digest)
        }
    )


def _scoped(wanted: Correction, filing: Filing) -> Correction:
    """With an assignment, a correction is about files. Without, it is about the id, and lasts."""
    student, assignment = wanted.student, wanted.assignment
    held = [
        attempts
        for (holder, name), attempts in filing.held.items()
        if holder == student and assignment in (None, name)
    ]
    every = [attempt for attempts in held for attempt in attempts]
    is_enrolled = student in filing.enrolled
    if not every and (assignment or not is_enrolled):
        raise GraderError(_nothing_held(student, assignment, filing))
    # A mistyped name may be a real student's, whose own work must then come back.
    by_email = [attempt for attempts in held for attempt in _latest_given_alone(attempts)]
    only_files = bool(assignment or (by_email and wanted.new))
    moved = (only_files and by_email) or every
    return wanted.model_copy(
        update={
            "attempts": tuple(attempt.id for attempt in moved),
            "latest": max(filing.attempts, default=0),
            "channels": ()
            if only_files
            else tuple({a.sender.channel for a in every if not a.sender.alone}),
            "unenrols": is_enrolled and not only_files,
        }
    )


def _latest_given_alone(attempts: list[Attempt]) -> Iterator[Attempt]:
    for attempt in reversed(attempts):
        if not attempt.sender.alone:
            return
        yield attempt


def _resolved(text: str, term: Term, filing: Filing) -> str:
    """A student's id, given any id of theirs."""
    text = text.strip()
    students = {student for student, _ in filing.held}
    if text in students:
        return text
    if person := term.people.find(text):
        return person.id
    sent_as = {
        owner.student
        for id_, owner in filing.owners.items()
        if owner.student and not owner.is_corrected
        if filing.sent[id_][1].id.casefold() == text.casefold()
    }
    return sent_as.pop() if len(sent_as) == 1 else text


def _nothing_held(student: str, assignment: str | None, filing: Filing) -> str:
    students = {holder for holder, _ in filing.held} | filing.enrolled.keys()
    near = [] if student in students else get_close_matches(student, sorted(students), n=3)
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    return f"There is no work of {student}'s{f' for {assignment}' if assignment else ''}.{hint}"


def _command(correction: Correction) -> str:
    verb = (
        ["remove", correction.student]
        if correction.new is None
        else ["reassign", correction.student, correction.new]
    )
    return shlex.join(
        verb + (["--assignment", correction.assignment] if correction.assignment else [])
    )
