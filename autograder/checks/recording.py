"""The checker of a source notebook, where the notebook's own answers are the solution."""

from pathlib import Path
from typing import Any

from autograder.checks.checker import Checker, Raised, show
from autograder.vocabulary.errors import GraderError


def _unrounded(number: Any, ndigits: int | None = None) -> Any:
    return round(number) if ndigits is None else number


class RecordingChecker(Checker):
    """Runs visible checks as usual, and notes the solution's values on the hidden ones."""

    def check_against_solution(self, name: str, calls: list[str], **tolerance: Any) -> None:
        self.solution_values.update({call: self.exact_value(name, call) for call in calls})
        super().check_against_solution(name, calls, **tolerance)

    def exact_value(self, name: str, call: str) -> Any:
        """What the solution gives before it rounds, since a tie may fairly go either way."""
        if self.tolerance(name).decimals is not None:
            self.namespace["round"] = _unrounded
        value = self.evaluate(call)
        self.namespace.pop("round", None)
        if isinstance(value, Raised):
            raise GraderError(f"The solution fails on {call}: {show(value)}")
        return value


def load_checker(namespace: dict[str, Any], folder: Path | None = None) -> RecordingChecker:
    """The checker for a source notebook. Release replaces the cell that calls this."""
    # Imported here because the fork server imports this package, and should stay small.
    from autograder.checks.catalogue import read_catalogue

    questions = {
        name: question.model_dump(include={"tolerance", "axes"})
        for name, question in read_catalogue(folder or Path.cwd()).items()
    }
    return RecordingChecker(namespace, questions)
