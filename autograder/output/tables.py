"""Tables for a spreadsheet, in which no student's text can start a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from autograder.output.formula import as_text

# Some readers of CSV stop at a NUL.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")

Cell = str | float | None


def as_csv(titles: Sequence[str], lines: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_written, line) for line in (titles, *lines))
    return _CONTROL.sub("\ufffd", text.getvalue()).encode("utf-8", "replace")


def _written(cell: Cell) -> str:
    return as_text(cell) if isinstance(cell, str) else "" if cell is None else f"{cell:g}"
