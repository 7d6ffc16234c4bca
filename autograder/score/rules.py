"""From a test's verdict to its points, by nbgrader's rules and without their accidents."""

import math
from typing import Any

import nbformat
import numpy as np
from nbgrader.utils import determine_grade

from autograder.notebooks import cells
from autograder.notebooks.cells import Cell
from autograder.score.judges import Verdict


def output(kind: str, **fields: Any) -> Any:
    return nbformat.from_dict({"output_type": kind, **fields})


def error_output(name: str, text: str) -> Any:
    return output("error", ename=name, evalue=text, traceback=[text])


def _credit(value: Any, points: float) -> float | None:
    """What a test's last expression is worth, or None if it is not a score.

    nbgrader reads the printed form, and so gives full marks for False, -1.0 and np.float64(0).
    """
    if isinstance(value, bool | np.bool_):
        return points if value else 0.0
    if isinstance(value, int | float | np.integer | np.floating):
        credit = float(min(max(value, 0), points))
        return 0.0 if math.isnan(credit) else credit
    return None


def test_outputs(verdict: Verdict, points: float) -> list[Any]:
    """Warnings go to stdout, since nbgrader gives no marks to a cell that writes to stderr."""
    outputs = [output("stream", name="stdout", text=verdict.printed)] if verdict.printed else []
    if verdict.error:
        outputs.append(error_output(verdict.error.name, f"{verdict.error}\n{verdict.error.where}"))
    elif (credit := _credit(verdict.value, points)) is not None:
        data = {"text/plain": repr(credit)}
        outputs.append(output("execute_result", data=data, metadata={}, execution_count=None))
    return outputs


def earned(test: Cell, verdict: Verdict) -> float:
    ran = nbformat.NotebookNode(test, outputs=test_outputs(verdict, cells.points(test) or 0))
    return float(determine_grade(ran)[0])
