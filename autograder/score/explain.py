"""What the student is shown: their cells' outputs, and a failure for each lost test.

All of it comes from a process that has met no hidden test. Code that has met one could keep its
inputs, and show them later.
"""

from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from autograder.checks.checker import Failure
from autograder.repair.draft import Draft, Placed
from autograder.sandbox.session import CellRun
from autograder.score.causes import with_cause
from autograder.score.decide import Decision
from autograder.score.readings import Reading, Step
from autograder.score.trial import Outcome, Trial, points
from autograder.score.verdict import Verdict

_HALTED = "On one of this test's hidden inputs your code hung or crashed."
_HIDDEN = (
    "Your answer passes the checks that can be shown, and fails a hidden one. "
    "Read the question again with this test's title in mind."
)
_DISPUTED = (
    "This passes in your notebook, but not on a plain copy of your result. "
    "Return the kind of value that the question asks for."
)


class Feedback(NamedTuple):
    shown: Outcome
    """Only its cells' runs are safe to show."""
    failures: dict[Placed, Failure]


def explain(draft: Draft, trial: Trial, decision: Decision, files: Mapping[str, Path]) -> Feedback:
    counted, tests = decision.counted, draft.template.manifest.tests
    # Where the tests came last, all before the first hidden one can be shown as it is.
    is_shown = draft.template.manifest.tests_can_wait and counted is decision.first
    early = takewhile(lambda s: not tests[s.cell.grade_id].hidden, counted.verdicts)
    safe = {step: counted.verdicts[step] for step in early} if is_shown else {}
    shown = counted
    unexplained = [test for test in counted.lost if not _failure(test, safe, draft)]
    if unexplained or not is_shown:
        reading = _without_secrets(counted.reading, unexplained, draft, whole=not is_shown)
        rerun = trial.run(reading, files, keep=not is_shown)
        safe, shown = rerun.verdicts | safe, counted if is_shown else rerun
    failures = {
        test: with_cause(_failure(test, safe, draft) or _vague(verdict), test, draft, shown.errors)
        for test, verdict in counted.by_test.items()
        if test in counted.lost
    }
    return Feedback(shown, failures)


def outputs_by_cell(outcome: Outcome) -> dict[Placed, CellRun]:
    """A cell that ran in several steps shows them all, with its first error."""
    runs: dict[Placed, CellRun] = {}
    errors = outcome.errors
    for (cell, _), run in outcome.runs.items():
        runs.setdefault(cell, CellRun(error=errors.get(cell))).outputs += run.outputs
    return runs


def _without_secrets(reading: Reading, lost: list[Placed], draft: Draft, whole: bool) -> Reading:
    """The tests as the student has them, then the small examples of each function in question."""
    steps = [Step(cell, cell.released if cell.is_test else code) for cell, code in reading.steps]
    if not whole:  # The instructor's closing cells only draw what is already there.
        own = [place for place, step in enumerate(steps) if not step.cell.is_instructors]
        steps = [s for i, s in enumerate(steps) if s.cell.is_test or i <= max(own, default=i)]
    tests = draft.template.manifest.tests
    examples = {name: test for test in lost for name in tests[test.grade_id].functions}
    steps += [Step(test, _examples(name)) for name, test in examples.items()]
    return reading._replace(steps=tuple(steps))


def _examples(function: str) -> str:
    return f"checker.check_examples({function!r})"


def _failure(test: Placed, safe: dict[Step, Verdict], draft: Draft) -> Failure | None:
    """The test's own, or else that of a visible check or an example of the same function."""
    tests = draft.template.manifest.tests
    if own := safe.get(Step(test, test.released)):
        if own.disputed:
            return Failure(difference=_DISPUTED)
        if own.failure:
            return own.failure
        if not tests[test.grade_id].hidden and not own.passes(points(test)):
            earned = f"gave {own.earned(points(test)):g} of its {points(test):g}."
            return Failure(difference=f"This test works out its own marks, and {earned}")
    if not tests[test.grade_id].hidden and not own:
        return None
    functions = tests[test.grade_id].functions
    for (other, code), verdict in safe.items():
        same_function = functions and tests[other.grade_id].functions == functions
        if verdict.failure and (same_function or code in map(_examples, functions)):
            return verdict.failure
    return None


def _vague(verdict: Verdict) -> Failure:
    if verdict.disputed:
        return Failure(difference=_DISPUTED)
    return Failure(difference=_HALTED if verdict.error and verdict.error.halted else _HIDDEN)
