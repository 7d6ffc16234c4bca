"""Decide which assignment goes in which column, or say what there is to choose from."""

import re
from collections.abc import Iterable, Sequence

from autograder.model.errors import GraderError
from autograder.roster.exports import Column, Roster
from autograder.roster.names import words


def choose(
    roster: Roster, assignments: Sequence[str], wanted: str | None, file_name: str
) -> tuple[str, Column]:
    columns = (roster.columns or roster.others) if wanted is None else _named(roster, wanted)
    if not columns:
        raise GraderError(
            f"{file_name} has no column for a grade. Create the assignment on the platform, "
            "and export its points again."
        )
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


def _named(roster: Roster, wanted: str) -> list[Column]:
    columns = {column.index: column for column in (*roster.others, *roster.columns)}.values()
    for fitting in (
        [column for column in columns if column.title == wanted.strip()],
        [column for column in columns if words(column.title) == words(wanted)],
        [column for column in columns if words(column.short_title) == words(wanted)],
        [column for column in columns if words(column.title.partition("<")[0]) == words(wanted)],
    ):
        if fitting:
            return fitting
    titles = _listed(column.title for column in roster.columns or roster.others)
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
