"""What the tests of the assignments share. Marks come from the real grader, through `grade`."""

import contextlib
import io
import signal
import warnings
from functools import cache

from autograder.checks.catalogue import read_catalogue
from autograder.notebooks import cells, syntax
from tests.course import ROOT, template

SOLUTIONS = ROOT / "solutions"
ASSIGNMENTS = sorted(path.parent.name for path in SOLUTIONS.glob("*/*.ipynb"))
CPU_SECONDS_A_CELL = 3


class Runaway(BaseException):
    """No Exception, so that neither the answer nor the checker can catch it and carry on."""


@cache
def catalogue(assignment):
    """The tables of the code answers."""
    tables = read_catalogue(SOLUTIONS / assignment)
    return {name: question for name, question in tables.items() if not question.rubric}


def stubs(assignment):
    answers = filter(cells.is_answer, template(assignment).released.cells)
    return {cells.grade_id(cell): cell.source for cell in answers if cells.is_code(cell)}


def edited(assignment, question, old, new):
    source = template(assignment).solutions[question]
    assert old in source
    return source.replace(old, new)


def lost(grade, assignment, answers=None):
    """The failure of each test that the real grader takes marks from, by its id."""
    result = grade(template(assignment).solved(answers), name=assignment).result
    return {q.id: q.failure for q in result.questions if not q.by_hand and q.score < q.points}


def run_cells(assignment, answers=None, *, hidden=False):
    """Yield (cell, its error or None, the names so far), as a student who runs each cell sees."""
    source = template(assignment)
    answers = source.solutions | (answers or {})
    namespace = cells.bare_namespace()
    for cell, support in cells.with_support((source.master if hidden else source.released).cells):
        text = answers.get(cells.grade_id(cell), cell.source)
        if cells.is_frozen_checker(cell):
            kind, questions = _checker(text)
            namespace["checker"] = kind(namespace, questions)
            continue
        whole = cells.is_answer(cell) or cells.is_test(cell)
        code = cells.compile_statements(syntax.statements(text) if whole else support, "cell")
        yield cell, _run(code, namespace), namespace


def first_error(assignment, answers, *, hidden=False):
    """Of the first test cell that fails."""
    runs = run_cells(assignment, answers, hidden=hidden)
    return next((error for cell, error, _ in runs if error and cells.is_test(cell)), None)


def names_after(assignment, question, answers=None):
    runs = run_cells(assignment, answers)
    return next(names for cell, _, names in runs if cells.grade_id(cell) == question)


def solution(assignment, function):
    """The instructor's own function."""
    return names_after(assignment, function)[function]


@cache
def _checker(source):
    exec(source, names := {})
    return type(names["checker"]), names["checker"].questions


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
