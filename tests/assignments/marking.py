"""Marks an answer in this process, with no kernel, quickly enough to try hundreds of them."""

import contextlib
import io
import signal
import warnings
from functools import cache
from pathlib import Path

from autograder.checks.catalogue import read_catalogue
from autograder.course.assignment import load_assignment
from autograder.course.folder import Course
from autograder.notebooks import cells, syntax

ROOT = Path(__file__).resolve().parents[2]
SOLUTIONS = ROOT / "solutions"
ASSIGNMENTS = sorted(path.parent.name for path in SOLUTIONS.glob("*/*.ipynb"))
CPU_SECONDS_A_CELL = 3


class Runaway(BaseException):
    """No Exception, so that neither the answer nor the checker can catch it and carry on."""


@cache
def template(assignment):
    (only,) = load_assignment(Course.find(ROOT), assignment).templates
    return only


def catalogue(assignment):
    return read_catalogue(SOLUTIONS / assignment)


def failures(assignment, answers=None, *, hidden=True):
    """Yield (test cell, error) for the solution with `answers` in place of some of its cells."""
    source = template(assignment)
    answers = source.solutions | (answers or {})
    namespace = cells.bare_namespace()
    for cell, support in cells.with_support((source.master if hidden else source.released).cells):
        name = cells.grade_id(cell)
        whole = cells.is_answer(cell) or cells.is_test(cell)
        body = syntax.statements(answers.get(name, cell.source)) if whole else support
        error = _run(cells.compile_statements(body, name), namespace)
        if error and cells.is_test(cell):
            yield cell, error


def loses_marks(assignment, answers):
    return any(cells.points(cell) for cell, _ in failures(assignment, answers))


def failed_tests(assignment, answers=None):
    """What each failing test cell says, by its id."""
    return {cells.grade_id(cell): repr(error) for cell, error in failures(assignment, answers)}


def solution(assignment, function):
    """The instructor's own function."""
    source = template(assignment)
    namespace = cells.bare_namespace()
    for cell, support in cells.with_support(source.solved().cells):
        body = syntax.statements(cell.source) if cells.is_answer(cell) else support
        exec(cells.compile_statements(body, function), namespace)
        if cells.grade_id(cell) == function:
            return namespace[function]
    raise LookupError(function)


def _stop(*_):
    raise Runaway


def _run(code, namespace):
    previous = signal.signal(signal.SIGPROF, _stop)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_A_CELL)
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            exec(code, namespace)
    except (Exception, Runaway) as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
    return None
