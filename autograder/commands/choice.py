"""Decide which assignment goes in which column, or say what there is to choose from."""

import re
from collections.abc import Iterable, Sequence

from autograder.commands.arrivals import assignments_of
from autograder.commands.term import Term
from autograder.course.folder import choose_assignment
from autograder.grades.filing import Filing
from autograder.lms.platform import Column, Sheet
from autograder.model.errors import GraderError
from autograder.model.names import words
from autograder.model.submission import UNKNOWN_ASSIGNMENT


def choose(
    sheet: Sheet, term: Term, assignment: str | None, title: str | None
) -> tuple[str, Column]:
    """The assignment and the column: the only ones on offer, or the only pair whose names agree."""
    file_name, every = sheet.table.path.name, sheet.platform.columns(sheet.table)
    columns = _named(every, title) if title else [c for c in every if c.is_known] or every
    if not columns:
        raise GraderError(
            f"{file_name} has no column for a grade. Create the assignment on the platform, "
            "and export its points again."
        )
    assignments, is_sure = _assignments(sheet, term.ledger().filing, assignment)
    name, column = _pair(assignments, columns, file_name)
    said = f"{column.short_title} {file_name if sheet.platform.statements(sheet, name) else ''}"
    others = [each for each in term.course.assignment_names() if _mentions(said, each)]
    if others and name not in others and not (title or is_sure):
        raise GraderError(
            f'"{column.title}" in {file_name} seems to be for {others[0]}, and not for {name}. '
            "Nothing was written. If it is the right one, name it with --column."
        )
    if column.obstacle:
        raise GraderError(column.obstacle)
    return name, column


def _assignments(sheet: Sheet, filing: Filing, wanted: str | None) -> tuple[list[str], bool]:
    """Those that the sheet can be for, and whether its participants' numbers say so."""
    graded = [n for n, each in filing.assignments.items() if each.cases and n != UNKNOWN_ASSIGNMENT]
    if not graded:
        raise GraderError("There are no grades to export. Run `autograder grade` first.")
    possible = tied = assignments_of(sheet, filing)
    if not tied:
        # Moodle numbers the participants afresh for each assignment.
        platform = sheet.platform.name if sheet.platform.statements(sheet, "") else None
        sent = {name: filing.assignments[name].attempts for name in graded}
        possible = [n for n in graded if not any(a.sender.platform == platform for a in sent[n])]
    asked = [choose_assignment(wanted, graded)] if wanted else graded
    if not (fitting := [name for name in asked if name in possible]):
        its = f"It is that of {tied[0]}." if tied else "None of its participants sent that work."
        raise GraderError(
            f"{sheet.table.path.name} is not the worksheet of {' or '.join(asked)}. {its} "
            "Nothing was written."
        )
    return fitting, bool(tied)


def _pair(
    assignments: Sequence[str], columns: Sequence[Column], file_name: str
) -> tuple[str, Column]:
    pairs = [(assignment, column) for assignment in assignments for column in columns]
    titled = [pair for pair in pairs if _mentions(pair[1].short_title, pair[0])]
    # A closer title may choose between columns, but not which week the instructor means.
    one_subject = len({assignment for assignment, _ in titled}) == 1 or len(columns) == 1
    for fitting in (
        pairs,
        titled,
        [pair for pair in titled if one_subject and _name(pair[0]) == _name(pair[1].short_title)],
        # Moodle's worksheet names its assignment only in the file's name.
        [pair for pair in pairs if len(columns) == 1 and _mentions(file_name, pair[0])],
    ):
        if len(fitting) == 1:
            return fitting[0]

    questions = []
    if len(assignments) > 1:
        questions.append(f"Choose the assignment with --assignment:{_listed(assignments)}")
    if len(columns) > 1:
        questions.append(f"Choose the column with --column:{_listed(c.title for c in columns)}")
    raise GraderError("\n".join([f"It is not clear what to fill in {file_name}.", *questions]))


def _named(columns: Sequence[Column], wanted: str) -> list[Column]:
    for fitting in (
        [column for column in columns if column.title == wanted.strip()],
        [column for column in columns if words(column.title) == words(wanted)],
        [column for column in columns if words(column.short_title) == words(wanted)],
        [column for column in columns if words(column.title.partition("<")[0]) == words(wanted)],
    ):
        if fitting:
            return fitting
    titles = _listed(column.title for column in columns)
    raise GraderError(f"No grade column is titled {wanted!r}. There are:{titles or ' none.'}")


def _core(title: str) -> str:
    """Words and numbers alone, so that "01-signal-spread" reads as "1. Signal spread" does."""
    parts = re.findall(r"\d+|[^\d ]+", " ".join(words(title)))
    return " ".join(part.lstrip("0") or "0" for part in parts)


def _name(title: str) -> str:
    """Without a leading number, which is no evidence: a course's "Homework 1" may be anything."""
    return re.sub(r"^\d+ ", "", _core(title))


def _mentions(title: str, assignment: str) -> bool:
    name = _name(assignment)
    return not name.isdigit() and f" {name} " in f" {_core(title)} "


def _listed(choices: Iterable[str]) -> str:
    return "".join(f"\n  {choice}" for choice in choices)
