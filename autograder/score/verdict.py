"""What came of one test, and what that is worth: nbgrader's rules, without their accidents."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.checks.checker import Failure
from autograder.sandbox.reply import ErrorReport


@dataclass
class Verdict:
    printed: str = ""
    value: Any = None
    """The cell's last expression, which nbgrader reads as partial credit."""
    error: ErrorReport | None = None
    failure: Failure | None = None
    met: list[ErrorReport] = field(default_factory=list)
    """What the student's functions raised, even if the test caught it."""
    disputed: bool = False
    """It passed inside the student's process, and this is what came of it outside."""

    def earned(self, points: float) -> float:
        """nbgrader reads the printed value, and so gives all for False, -1.0 or np.float64(0)."""
        if self.error:
            return 0.0
        if isinstance(self.value, bool | np.bool_):
            return points if self.value else 0.0
        if isinstance(self.value, int | float | np.integer | np.floating):
            credit = float(min(max(self.value, 0), points))
            return 0.0 if math.isnan(credit) else credit
        return points

    def passes(self, points: float) -> bool:
        return not self.error and self.earned(points) == points
