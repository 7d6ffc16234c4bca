"""Describes what a function's wrong results have in common. It says only what it has seen."""

import ast
from collections.abc import Callable
from itertools import takewhile
from typing import Any, NamedTuple

from autograder.checks.values import Difference, Raised, Tolerance, differ, differences, show

# Fewer calls or numbers than this share too much by chance.
FEWEST = 3


class Case(NamedTuple):
    call: str
    actual: Any
    expected: Any
    tolerance: Tolerance

    def faults(self) -> list[Difference]:
        return list(differences(self.actual, self.expected, self.tolerance))


def describe(name: str, cases: list[Case], parts: list[str], parameters: list[str]) -> str:
    """`parts` names the entries of a result that always has the same ones."""
    cases = [case for case in cases if name in case.call]
    faults = [fault for case in cases for fault in case.faults()]
    if len(cases) < FEWEST or not faults:
        return ""
    seen = [
        _same_result(cases) or _order(cases) or _length(faults) or _size(faults, cases[0]),
        _right_argument(name, cases, parameters),
        _right_parts(faults, parts),
    ]
    text = "; ".join(filter(None, seen))
    return text and f"Of the {len(cases)} calls tried, {text}."


def _same_result(cases: list[Case]) -> str:
    first = cases[0].actual
    varies = any(differ(case.actual, first, Tolerance()) for case in cases)
    return "" if varies or isinstance(first, Raised) else f"every one gives {show(first)}"


def _order(cases: list[Case]) -> str:
    for case in filter(Case.faults, cases):
        if type(case.actual) is not list or case._replace(actual=case.actual[::-1]).faults():
            return ""
    return "each wrong result is the right one in reverse"


def _length(faults: list[Difference]) -> str:
    if len(faults) < FEWEST or any({type(f.actual), type(f.expected)} != {list} for f in faults):
        return ""
    extra, *others = {len(fault.actual) - len(fault.expected) for fault in faults}
    return (
        "" if others else f"each wrong list is {abs(extra)} too {'long' if extra > 0 else 'short'}"
    )


def _size(faults: list[Difference], case: Case) -> str:
    pairs = [(fault.expected, fault.actual) for fault in faults]
    if not all(type(x) in (int, float) and abs(x) < 1e100 for pair in pairs for x in pair):
        return ""
    if len({expected for expected, _ in pairs}) < FEWEST:
        return ""
    if all(abs(actual - expected) <= abs(expected) / 100 for expected, actual in pairs):
        return "each wrong number is within 1% of the right one"
    right, wrong = max(pairs, key=lambda pair: abs(pair[0]))
    factor, shift = wrong / right, wrong - right
    laws: dict[str, Callable[[float], float]] = {
        f"about {factor:.4g} times the right one": lambda x: x * factor,
        f"about {abs(shift):.4g} too {'high' if shift > 0 else 'low'}": lambda x: x + shift,
        "the square of the right one": lambda x: x * x,
        "the square root of the right one": lambda x: x**0.5,
    }
    roughly = Tolerance(4 * case.tolerance.absolute, min(max(case.tolerance.relative, 1e-3), 0.03))
    for words, law in laws.items():
        if not any(differ(actual, law(expected), roughly) for expected, actual in pairs):
            return f"each wrong number is {words}"
    return ""


def _arguments(name: str, call: str, parameters: list[str]) -> dict[str, Any]:
    """Those that the call spells out, by their parameters' names."""
    given: dict[Any, ast.expr] = {}
    for node in ast.walk(ast.parse(call.strip())):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == name:
            placed = takewhile(lambda x: not isinstance(x, ast.Starred), node.args)
            given = dict(zip(parameters, placed, strict=False))
            given |= {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
            break
    return {key: x.value for key, x in given.items() if isinstance(x, ast.Constant)}


def _right_argument(name: str, cases: list[Case], parameters: list[str]) -> str:
    by_value: dict[tuple[str, Any], list[Case]] = {}
    for case in cases:
        for argument in _arguments(name, case.call, parameters).items():
            by_value.setdefault(argument, []).append(case)
    groups = {f"{key}={value!r}": group for (key, value), group in by_value.items()}
    right = {
        words: len(group) for words, group in groups.items() if not any(map(Case.faults, group))
    }
    words = max(right, key=right.__getitem__, default="")
    if right.get(words, 0) < FEWEST:
        return ""
    wrong, others = sum(bool(case.faults()) for case in cases), len(cases) - right[words]
    # With few wrong calls, some group is right by chance.
    if 2 * wrong <= others:
        return ""
    return f"the {right[words]} with {words} are right, and {wrong} of the other {others} wrong"


def _right_parts(faults: list[Difference], parts: list[str]) -> str:
    if not all(fault.path for fault in faults):
        return ""
    wrong = {fault.path[0] for fault in faults}
    right = [part for index, part in enumerate(parts) if index not in wrong]
    return f"all are right in {' and '.join(right)}" if right else ""
