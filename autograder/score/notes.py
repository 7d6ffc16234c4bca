"""What to tell about how a notebook was scored, and what to flag."""

import re
from collections.abc import Iterator

from autograder.model.note import Kind, Note
from autograder.notebooks import syntax
from autograder.repair.draft import Draft, Placed
from autograder.sandbox.reply import ErrorReport
from autograder.score.decide import Decision
from autograder.score.explain import Feedback

_MOST_CELL_NOTES = 3
# Errors that may be the grading machine's doing and not the student's, as Python words them.
_TROUBLES = {
    Kind.OUT_OF_MEMORY: re.compile(r"MemoryError|^Stopped: It ended or crashed"),
    Kind.PACKAGE_MISSING: re.compile(r"ModuleNotFoundError"),
    Kind.DISK_FULL: re.compile(r"No space left on device|Disk quota exceeded"),
    Kind.FILE_NOT_FOUND: re.compile(r"FileNotFoundError"),
    Kind.NOT_ALLOWED: re.compile(r"PermissionError"),
}
_OF_A_LIBRARY = re.compile(
    r"\bImportError: |(?:was|has been) removed (?:in|from)|only 0-dimensional arrays can be"
    r"|AttributeError: (?:module '|'\w+\.\w|'(?:Axes|Figure|DataFrame|Series|Tensor)')"
    r"|TypeError: [\w.]*?(?P<function>\w+)\(\) (?:got an unexpected keyword|takes .* positional)"
)


def scoring_notes(
    draft: Draft, decision: Decision, feedback: Feedback, limit: float
) -> Iterator[Note]:
    as_written, counted = decision.as_written, decision.counted
    if decision.is_rescued:
        scores = {"written": as_written.score, "rescued": counted.score}
        yield Kind.RESCUED.note(flag=True, how=counted.reading.liberty, **scores)
    elif counted is not decision.first:
        yield Kind.TESTED_IN_PLACE.note()
    yield from _failed_cells(draft, feedback)
    for (cell, _), run in counted.runs.items():
        if run.left_out and not cell.is_instructors:
            yield Kind.CELL_KILLED.note(flag=True, opening=_opening(cell))
            break
    if counted.lost or counted is not decision.first:
        yield from draft.doubts
    for test in counted.lost:
        if not draft.template.manifest.tests[test.grade_id].proved:
            yield Kind.UNPROVED_TEST.note(flag=True, test=test.grade_id)
        elif counted.by_test[test].disputed:
            yield Kind.ONLY_INSIDE.note(flag=True, test=test.grade_id)
    if counted.lost:
        yield from _troubles(counted.errors_behind_losses, draft, limit)


def _troubles(errors: list[ErrorReport], draft: Draft, limit: float) -> Iterator[Note]:
    if any(error.name == "Out of time" for error in errors):
        yield Kind.OUT_OF_TIME.note(flag=True, limit=limit)
    said = [error.said for error in errors]
    for kind, pattern in _TROUBLES.items():
        if any(map(pattern.search, said)):
            yield kind.note(flag=True)
    for text in said:
        if (found := _OF_A_LIBRARY.search(text)) and not _is_own(found["function"], draft):
            yield Kind.LIBRARY_DIFFERS.note(flag=True, error=text.partition("\n")[0][:200])
            return


def _is_own(function: str | None, draft: Draft) -> bool:
    code = [cell.fullest for cell in draft.cells if cell.is_code]
    return bool(function) and any(
        f"def {function}(" in source or function in syntax.names_bound(syntax.statements(source))
        for source in code
    )


def _failed_cells(draft: Draft, feedback: Feedback) -> list[Note]:
    # A cell that was mended for a rescue has no error to show, but did fail as written.
    errors = {
        c: "SyntaxError" for c in draft.students_code if c.mended and not syntax.parse(c.source)
    }
    errors |= {cell: error.name[:40] for cell, error in feedback.shown.errors.items()}
    notes = [
        Kind.CELL_FAILED.note(opening=_opening(cell), error=errors[cell])
        for cell in draft.students_code
        if cell in errors and not (cell.is_answer and errors[cell] == "NotImplementedError")
    ]
    if (more := len(notes) - _MOST_CELL_NOTES) > 0:
        notes[_MOST_CELL_NOTES:] = [Kind.MORE_FAILED.note(count=more)]
    return notes


def _opening(cell: Placed) -> str:
    return cell.source.strip().partition("\n")[0][:40]
