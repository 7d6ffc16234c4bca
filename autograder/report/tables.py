"""The CSV files: `grades.csv`, with a row for each student and assignment, and `history.csv`."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from autograder.model.row import Row
from autograder.output.files import write_whole
from autograder.output.formula import as_text
from autograder.record.folder import GradingFolder
from autograder.record.history import Change

_GRADES = "student name assignment score max_score status note".split()
_HISTORY = "time who command student assignment attempt score status change".split()
# Some readers of CSV stop at a NUL.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")

Cell = str | float | None


def write_table(path: Path, titles: Sequence[str], lines: Iterable[Sequence[Cell]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(_written, line) for line in (titles, *lines))
    write_whole(path, _CONTROL.sub("\ufffd", text.getvalue()).encode("utf-8", "replace"))


def write_grades_csv(folder: GradingFolder, rows: list[Row]) -> None:
    write_table(
        folder.grades_csv, _GRADES, ([getattr(r, title) for title in _GRADES] for r in rows)
    )


def write_history_csv(folder: GradingFolder, history: Sequence[Change]) -> None:
    def line(change: Change) -> list[Cell]:
        entry, state = change.entry, change.entry.state
        when = [f"{entry.time:%Y-%m-%d %H:%M:%S%z}", entry.who, entry.command]
        what: list[Cell] = [state.attempt, state.score, state.status, "; ".join(change.causes)]
        return [*when, entry.student, entry.assignment, *what]

    write_table(folder.history_csv, _HISTORY, map(line, history))


def _written(cell: Cell) -> str:
    return as_text(cell) if isinstance(cell, str) else "" if cell is None else f"{cell:g}"
