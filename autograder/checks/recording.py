"""The checker of a source notebook, where the notebook's own answers are the solution."""

from pathlib import Path
from typing import Any

from autograder.checks.checker import Checker, Failure
from autograder.checks.patterns import Case
from autograder.checks.values import Raised, Tolerance, plain, show
from autograder.model.errors import GraderError


def _unrounded(number: Any, ndigits: int | None = None) -> Any:
    return round(number) if ndigits is None else number


class RecordingChecker(Checker):
    """Runs visible checks as usual, and notes the solution's values on the hidden ones."""

    def __init__(self, namespace: dict[str, Any], questions: dict[str, Any]) -> None:
        super().__init__(namespace, questions)
        self.checks: list[tuple[str, dict[str, Any], Tolerance]] = []
        """The question, the cases and the tolerance of each call of `check`."""

    def check(self, name: str, cases: dict[str, Any], about: str = "", **tolerance: Any) -> None:
        if not isinstance(cases, dict) or not all(isinstance(call, str) for call in cases):
            raise GraderError(
                f'The cases of {name} are not calls. Write each as text, as in {{"f(2)": 4}}.'
            )
        super().check(name, cases, about, **tolerance)
        self.checks.append((name, plain(cases), self.tolerance(name, **tolerance)))

    def check_against_solution(self, name: str, calls: list[str], **tolerance: Any) -> None:
        self.solution_values.update({call: self.exact_value(name, call) for call in calls})
        super().check_against_solution(name, calls, **tolerance)

    def tolerance(self, name: str, **changes: Any) -> Tolerance:
        for key in changes.keys() - set(Tolerance._fields):
            raise GraderError(f"A check has no {key}=. Use absolute=, relative= or decimals=.")
        return super().tolerance(name, **changes)

    def exact_value(self, name: str, call: str) -> Any:
        """What the solution gives before it rounds, since a tie may fairly go either way."""
        if self.tolerance(name).decimals is not None:
            self.namespace["round"] = _unrounded
        value = self.evaluate(call)
        self.namespace.pop("round", None)
        if isinstance(value, Raised):
            raise GraderError(_stops(call, value))
        return value

    def _explain(self, name: str, case: Case, about: str) -> Failure:
        return self._report(name, case)

    def _report(self, name: str, case: Case) -> Failure:
        """In the author's terms, since here the answer is the solution."""
        if isinstance(case.actual, Raised):
            return Failure(difference=_stops(case.call, case.actual))
        return Failure(
            difference=f"The solution gives {show(case.actual)} for {case.call}, where the check "
            f"expects {show(case.expected)}. {self._first_difference(name, case)} Correct the "
            "solution or the check, or change the tolerance. If the call is random, seed it."
        )


def _stops(call: str, raised: Raised) -> str:
    return (
        f"The solution stops on {call} with {show(raised)}. Correct the call or the solution. "
        "A call can use only what answer cells and read-only cells above it define."
    )


def load_checker(namespace: dict[str, Any], folder: Path | None = None) -> RecordingChecker:
    """The checker for a source notebook. Release replaces the cell that calls this."""
    # Imported here because the fork server imports this package, and should stay small.
    from autograder.checks.catalogue import read_catalogue

    questions = {
        name: question.model_dump(include={"tolerance", "axes"})
        for name, question in read_catalogue(folder or Path.cwd()).items()
    }
    return RecordingChecker(namespace, questions)
