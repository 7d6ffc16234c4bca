"""Runs a question's examples and known mistakes, and proves that each draws its own hint."""

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from autograder.checks.catalogue import Mistake, Question
from autograder.checks.checker import Checker
from autograder.checks.literal import literal, rounded
from autograder.checks.patterns import Case
from autograder.checks.recording import RecordingChecker
from autograder.checks.values import Raised, show
from autograder.model.errors import GraderError
from autograder.notebooks import cells, syntax


def freeze_question(
    name: str, question: Question, solution: str, checker: RecordingChecker
) -> dict[str, Any]:
    """The values by which the released checker knows each mistake."""
    # Float error is judged against 1 where there is an absolute tolerance, and else by size.
    precision = (10, 9 if question.tolerance.absolute else None)
    examples = {call: checker.exact_value(name, call) for call in question.examples}
    visible = [call for asked, cases, _ in checker.checks if asked == name for call in cases]
    calls = list(dict.fromkeys([*examples, *visible]))
    frozen: dict[str, Any] = checker.questions[name] | {
        "examples": rounded(examples, *precision),
        "calls": calls,
        "visible": list(_visible_cases(name, checker)),
        "parameters": _parameters(name, solution),
        "mistakes": [],
    }
    released, trials = Checker({}, {name: frozen}), []
    # An exact match comes before a rough one.
    for mistake in sorted(question.mistakes, key=lambda mistake: mistake.within):
        forms = []
        for source in mistake.forms(solution):
            with warnings.catch_warnings(action="ignore"):
                trial = _answered_with(source, mistake, checker.namespace, released.questions)
                tried = trial.try_examples(name)
                _require_evidence(name, mistake, tried)
                wrong = [
                    *filter(Case.faults, tried),
                    *_failed_checks(name, mistake, trial, checker),
                ]
            gives = {calls.index(case.call): _outcome(case, mistake) for case in wrong}
            forms.append(rounded(gives, *precision))
            trials.append((mistake.name, tried))
        told = mistake.model_dump(include={"name", "hint", "section", "within"})
        frozen["mistakes"].append(told | {"forms": forms})
    for own, tried in trials:
        if (drawn := released.diagnose(name, tried).get("name")) != own:
            raise GraderError(
                f"The mistake {own!r} draws the hint of {drawn!r}. Add an example of {name} that "
                "tells them apart, or join them in one mistake."
                if drawn
                else f"The mistake {own!r} is not recognized by its own results. Make it give "
                "plain data, or an error whose message holds its `says`."
            )
    return frozen


def _visible_cases(name: str, checker: RecordingChecker) -> Iterator[list[Any]]:
    """Each call with its value and tolerance, unless that value cannot be written down."""
    for asked, cases, tolerance in checker.checks:
        for call, expected in cases.items() if asked == name and name in "".join(cases) else ():
            with suppress(GraderError):
                literal(expected)
                yield [call, rounded(expected, digits=12), list(tolerance)]


def _parameters(name: str, solution: str) -> list[str]:
    for node in syntax.statements(solution):
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
    return []


def _answered_with(
    source: str, mistake: Mistake, namespace: dict[str, Any], questions: dict[str, Any]
) -> Checker:
    if syntax.parse(source) is None:
        raise GraderError(
            f"The mistake {mistake.name!r} is not valid Python. Correct its edits or its source."
        )
    trial = Checker(dict(namespace), questions)
    try:
        exec(cells.compile_statements(syntax.statements(source), "mistake"), trial.namespace)
    except Exception as error:
        raise GraderError(
            f"The mistake {mistake.name!r} stops its cell with {show(Raised(error))}. "
            "Change it so that the cell runs: only what an answer gives can be recognized."
        ) from None
    return trial


def _require_evidence(name: str, mistake: Mistake, tried: list[Case]) -> None:
    if not any(map(Case.faults, tried)):
        raise GraderError(
            f"No example of {name} shows the mistake {mistake.name!r}: it is right on each. "
            "Add an example on which it goes wrong."
        )
    if not mistake.says and all(isinstance(case.actual, Raised) for case in tried):
        raise GraderError(
            f"The mistake {mistake.name!r} raises an error on each example of {name}, as many "
            f"others would: {show(tried[0].actual)}. Correct its edits, or put the telling words "
            "of that message in its `says`."
        )


def _failed_checks(
    name: str, mistake: Mistake, trial: Checker, checker: RecordingChecker
) -> list[Case]:
    """Where each visible check stops. A rough match may stop at any of the calls."""
    failed = []
    for asked, cases, tolerance in checker.checks:
        for call, expected in cases.items() if asked == name else ():
            if (case := Case(call, trial.evaluate(call), expected, tolerance)).faults():
                failed.append(case)
                if not mistake.within:
                    break
    return failed


def _outcome(case: Case, mistake: Mistake) -> Any:
    """An error is a tuple, which no plain value is."""
    if isinstance(case.actual, Raised):
        return type(case.actual.error).__name__, mistake.says
    return case.actual
