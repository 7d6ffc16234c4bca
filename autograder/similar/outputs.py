"""Wrong results that point to where an answer came from."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from autograder.checks.checker import Failure
from autograder.checks.personal import Personal
from autograder.checks.values import Tolerance, differ, plain
from autograder.course.assignment import Assignment
from autograder.similar.evidence import SOLUTION, Evidence, Side
from autograder.similar.sources import Work

_MOST_WHO_SHARE = 3
# Zeros, round numbers and None come from many different slips.
_TELLING_NUMBER = re.compile(r"[1-9](?:\.?\d){2,}[1-9]")


def rare_wrong_results(works: list[Work], assignment: Assignment) -> Iterator[Evidence]:
    """The same at every failed test of an answer, and not the result of any known mistake."""
    alike: dict[tuple[str, frozenset[tuple[str, str]]], list[Work]] = defaultdict(list)
    for work in works:
        for answer, failures in _failures(work, assignment).items():
            if any(map(_is_telling, failures)) and not any(each.mistake for each in failures):
                alike[answer, frozenset((f.call, f.actual) for f in failures)].append(work)
    for (answer, results), sharers in alike.items():
        call, actual = min(
            sorted(results), key=lambda result: not _TELLING_NUMBER.search(result[1])
        )
        words = (
            f"Both give the same wrong result for {call}: {actual}. It is not that of a known "
            "mistake, but two people can make one slip."
        )
        for one, other in combinations(sharers if len(sharers) <= _MOST_WHO_SHARE else [], 2):
            if one.is_apart_from(other):
                yield Evidence(answer, words, _side(one, answer), _side(other, answer), 5)


def right_for_others(works: list[Work], assignment: Assignment) -> Iterator[Evidence]:
    """Each beside the nearest of the answers of those who had that version."""
    holders: dict[int, list[Work]] = defaultdict(list)
    for work in works:
        if work.result and work.result.version:
            holders[work.result.version.number].append(work)
    for personal in filter(None, (template.personal for template in assignment.templates)):
        for own, work in ((number, work) for number in holders for work in holders[number]):
            fitting = _fitting_versions(_failures(work, assignment)[personal.name], personal)
            if len(fitting) != 1 or own in fitting:
                continue
            (number,), mine = fitting, _side(work, personal.name)
            others = [_side(w, personal.name) for w in holders.get(number, [])]
            lines = set(mine.text.split("\n"))
            nearest = max(
                others,
                key=lambda side: len(lines.intersection(side.text.split("\n"))),
                default=Side(SOLUTION, personal.solutions[number]),
            )
            words = (
                f"The answer is wrong for its own version, {own + 1}, and gives the result of "
                f"version {number + 1}. Students with that version: {len(others)}. It may also "
                "be a misread number, or an id that was changed after the question was read."
            )
            yield Evidence(personal.name, words, mine, nearest, 50)


def _fitting_versions(failures: list[Failure], personal: Personal) -> list[int]:
    """Those whose examples the failed calls get right."""
    results = {}
    for failure in failures:
        with suppress(ValueError, SyntaxError, RecursionError):
            results[failure.call] = plain(ast.literal_eval(failure.actual))
    return [
        number
        for number, version in enumerate(personal.frozen)
        if (calls := results.keys() & version["examples"].keys())
        and not any(
            differ(results[call], version["examples"][call], Tolerance(**version["tolerance"]))
            for call in calls
        )
    ]


def _failures(work: Work, assignment: Assignment) -> dict[str, list[Failure]]:
    """By the answer that they are about."""
    tests = {template.name: template.manifest.tests for template in assignment.templates}
    found = defaultdict(list)
    for question in work.result.questions if work.result else []:
        test = tests.get(question.notebook, {}).get(question.id)
        if test and question.failure and question.failure.call:
            found[test.answer].append(question.failure)
    return found


def _is_telling(failure: Failure) -> bool:
    numbers = set(_TELLING_NUMBER.findall(failure.actual))
    is_error = bool(re.match(r"\w+: ", failure.actual))
    return not is_error and bool(numbers - set(_TELLING_NUMBER.findall(failure.expected)))


def _side(work: Work, question: str) -> Side:
    return Side(work.student, work.answer(question))
