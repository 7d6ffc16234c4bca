"""`remove` and `reassign`: works out what the instructor means, and records it as one fact."""

import shlex
from difflib import get_close_matches

from autograder.commands.term import Say, Term
from autograder.course.folder import choose_assignment
from autograder.grades.filing import Case, Filing
from autograder.model.errors import GraderError
from autograder.model.names import safe_ids
from autograder.model.summary import differences
from autograder.store.facts import Attempt, Correction
from autograder.store.record import Facts


def correct(
    term: Term,
    student: str,
    new: str | None,
    assignment: str | None,
    *,
    undo: bool,
    again: bool,
    say: Say,
) -> list[str]:
    """With no `new`, a removal. Returns what changed."""
    ledger = term.ledger()
    filing = ledger.filing
    assignment = choose_assignment(assignment, list(filing.assignments)) if assignment else None
    student, new = _resolved(student, filing), None if new is None else _resolved(new, filing)
    if new == student:
        raise GraderError(f"Both ids are {student}'s. Nothing was changed.")
    if new is not None and safe_ids([new])[new] != new:
        raise GraderError(f"{new!r} cannot be an id, since it cannot be a folder's name.")
    asked = Correction(student=student, new=new, assignment=assignment, is_undo=undo)

    if not again and _is_done(asked, ledger.facts):
        outcome = "That was done already." + ("" if undo else " To do it once more, add --again.")
    elif made := _to_undo(asked, filing):
        term.record.add(
            asked.model_copy(update={"undoes": made.id, "latest": ledger.facts.last_id})
        )
        outcome = f"Undid: {_command(made)}"
    elif undo:
        in_force = "".join(f"\n  {_command(made)}" for made in filing.corrections) or " none."
        raise GraderError(f"Nothing to undo for `{_command(asked)}`. In force:{in_force}")
    else:
        term.record.add(correction := _scoped(asked, filing, ledger.facts.last_id))
        outcome = f"To undo: autograder {_command(correction)} --undo"
        if new and filing.enrolled and new not in filing.enrolled:
            outcome = f"Warning: {new} is not on the roster. {outcome}"
        if correction.unenrols:
            outcome = f"{student} is off the roster. {outcome}"
    _grade_what_came_back(term, {student, new or student}, say)
    published = term.publish(
        ("remove" if new is None else "reassign") + (" --undo" if undo else "")
    )
    return [*differences(published.before, published.after), outcome]


def _is_done(asked: Correction, facts: Facts) -> bool:
    """Whether this is the last word on these students, and no work of theirs has come since.

    So a command that was cut off can be run again, and takes effect once.
    """
    students = {asked.student, asked.new} - {None}
    theirs = [each for each in facts.of(Correction) if students & {each.student, each.new}]
    said = {"student", "new", "assignment", "is_undo"}
    for last in reversed(theirs):
        if last.model_dump(include=said) == asked.model_dump(include=said):
            since = (each for each in facts.of(Attempt) if each.id > last.latest)
            return not any(each.sender.id == asked.student for each in since)
        if last.undoes or last.new == asked.student:
            break
    return False


def _to_undo(asked: Correction, filing: Filing) -> Correction | None:
    """Giving work back is an undoing too, which leaves the other's own work where it is."""
    wanted = (asked.student, asked.new) if asked.is_undo else (asked.new, asked.student)
    for made in reversed(filing.corrections):
        pair = filing.student(made.student), made.new and filing.student(made.new)
        if pair == wanted and asked.assignment in (None, made.assignment):
            return made
    return None


def _scoped(asked: Correction, filing: Filing, latest: int) -> Correction:
    """With an assignment, a correction is about files. Without, it is about the id, and lasts."""
    student, assignment = asked.student, asked.assignment
    cases = [
        case
        for case in filing.cases
        if case.attempt and student in (case.student, case.team)
        # A team keeps its work when a member leaves.
        if case.assignment == assignment or not (assignment or case.team not in ("", student))
    ]
    is_enrolled = student in filing.enrolled
    if not cases and (assignment or not is_enrolled):
        raise GraderError(_nothing_held(student, assignment, filing))
    # A mistyped name may be a real student's, whose own work must then come back.
    by_email = [attempt for case in cases for attempt in _latest_given_alone(case)]
    every = [attempt for case in cases for attempt in case.attempts]
    only_files = bool(assignment or (by_email and asked.new))
    channels = {attempt.sender.channel for attempt in every if not attempt.sender.alone}
    scope = {
        "attempts": tuple({attempt.id for attempt in (only_files and by_email) or every}),
        "channels": () if only_files else tuple(channels),
        "unenrols": is_enrolled and not only_files,
    }
    return asked.model_copy(update={"latest": latest, **scope})


def _latest_given_alone(case: Case) -> list[Attempt]:
    downloaded = [at + 1 for at, attempt in enumerate(case.attempts) if not attempt.sender.alone]
    return list(case.attempts[max(downloaded, default=0) :])


def _grade_what_came_back(term: Term, students: set[str], say: Say) -> None:
    """Work that did not count may have missed a change to the tests."""
    ledger = term.ledger()
    theirs = [case for case in ledger.filing.cases if case.student in students and case.attempt]
    if not (names := sorted({case.assignment for case in theirs if ledger.is_behind(case)})):
        return
    from autograder.commands.grading import Options, grade_jobs, plan
    from autograder.course.assignment import load_assignment, runnable_here
    from autograder.sandbox.launch import launcher

    say("The tests have changed since that work last counted, so it is graded again.")
    with launcher() as children:
        runnable = runnable_here(term.course, names, say)
        assignments = {name: load_assignment(term.course, name) for name in runnable}
        jobs = list(plan(term, assignments, set(), Options()))
        grade_jobs(term, jobs, assignments, children, [], Options(), say, lambda *_: None)


def _resolved(text: str, filing: Filing) -> str:
    """A student's id, given any id of theirs."""
    text = text.strip()
    if any(text in each.cases for each in filing.assignments.values()):
        return text
    if person := filing.people.find(text):
        return person.id
    sent_as = {c.student for c in filing.cases if c.address and c.address.id == text and not c.team}
    return sent_as.pop() if len(sent_as) == 1 else text


def _nothing_held(student: str, assignment: str | None, filing: Filing) -> str:
    students = {case.student for case in filing.cases} | filing.enrolled
    near = [] if student in students else get_close_matches(student, sorted(students), n=3)
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    return f"There is no work of {student}'s{f' for {assignment}' if assignment else ''}.{hint}"


def _command(correction: Correction) -> str:
    words = ["remove"] if correction.new is None else ["reassign"]
    words += filter(None, [correction.student, correction.new])
    return shlex.join(
        words + (["--assignment", correction.assignment] if correction.assignment else [])
    )
