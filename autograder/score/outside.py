"""Runs a test in the grader's own process, where only plain data of the student's can reach it."""

import ast
import builtins
import contextlib
import io
import reprlib
import signal
import threading
import traceback
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from typing import Any

from autograder.checks.checker import Failure
from autograder.course.template import Template
from autograder.notebooks import cells, syntax
from autograder.sandbox.chance import seed_everything
from autograder.sandbox.reply import ErrorReport, Halted, OutOfTime, printable
from autograder.sandbox.session import Call, Session
from autograder.score.verdict import Verdict

_TEST_FILE = "<test>"
# A test's own work is seldom more than this many times that of the function that it calls.
_SLACK = 10


class _StudentsNames(dict[str, Any]):
    """The built-ins, and behind them whatever else the student's notebook defines."""

    def __init__(self, session: Session) -> None:
        super().__init__(vars(builtins))
        self._session = session
        self.plotting_name = ""

    def __missing__(self, name: str) -> Any:
        if name == self.plotting_name:
            return import_module("matplotlib.pyplot")
        try:
            self[name] = self._session.fetch(name)
        except NameError:
            raise KeyError(name) from None
        return self[name]


class Outside:
    def __init__(self, session: Session, template: Template) -> None:
        self._session = session
        self._answer_names = sorted(set().union(*template.manifest.answer_names.values()))
        self._fallback = _StudentsNames(session)
        self._names = cells.bare_namespace()
        seed_everything()
        with contextlib.redirect_stdout(io.StringIO()):
            for cell, body in cells.with_support(template.master.cells):
                self._set_up(cell, body)
        session.given_classes = [
            value
            for value in self._names.values()
            if isinstance(value, type) and value.__module__ == "__main__"
        ]

    def _set_up(self, cell: cells.Cell, body: list[ast.stmt]) -> None:
        self._names["__builtins__"] = self._fallback
        if cells.is_frozen_checker(cell):
            first = _first_checker(cell.source)
            self._names["checker"] = type(first)(self._names, first.questions)
            return
        for statement in body:
            if name := _plotting_name(statement):
                self._fallback.plotting_name = name
                continue
            # A test that needs what cannot run here fails with the solution, and is moved inside.
            with contextlib.suppress(Exception, Halted):
                exec(_compiled_support(statement), self._names)

    def run(self, source: str, seconds: float) -> Verdict:
        printed = io.StringIO()
        verdict = Verdict()
        try:
            with (
                contextlib.redirect_stdout(printed),
                contextlib.redirect_stderr(printed),
                _alarm(_SLACK * seconds),
            ):
                self._fetch_answers(source)
                body, last = _compiled_test(source)
                exec(body, self._names)
                verdict.value = eval(last, self._names)
                if self._session.halt:
                    raise self._session.halt
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            verdict.error = _report(error, source)
            verdict.failure = self._explain(verdict.error)
        verdict.printed, verdict.met = printable(printed.getvalue()[:20_000]), self._session.errors
        return verdict

    def _fetch_answers(self, source: str) -> None:
        """Afresh for each test, and ahead of any built-in that has an answer's name."""
        for name in self._fallback.keys() - vars(builtins).keys():
            del self._fallback[name]
        for name in self._answer_names:
            self._names.pop(name, None)
            if name in source:
                with contextlib.suppress(NameError):
                    self._names[name] = self._session.fetch(name)

    def _explain(self, error: ErrorReport) -> Failure:
        failure, call = error.as_failure(), self._session.last_call
        if error.failure or failure.unanswered or call is None:
            return failure
        if call.returned and not error.halted:
            difference = f"{failure.actual}\n{failure.difference}"
            failure = failure._replace(actual=_brief(call.returned[0]), difference=difference)
        return failure._replace(call=_as_written(call))


def _plotting_name(statement: ast.stmt) -> str:
    """Matplotlib takes half a second to import, and a test that runs here seldom uses it."""
    match statement:
        case ast.Import([ast.alias("matplotlib.pyplot", str(name))]):
            return name
    return ""


def _brief(value: Any) -> str:
    if callable(value) and hasattr(value, "__name__"):
        return printable(value.__name__[:120])
    brief = reprlib.Repr()
    brief.maxlist = brief.maxtuple = 12
    brief.maxother = brief.maxstring = 120
    with contextlib.suppress(ValueError):  # An integer too long to print.
        return printable(brief.repr(value)[:400])
    return "…"


def _as_written(call: Call) -> str:
    named = [f"{key}={_brief(value)}" for key, value in call.kwargs.items()]
    return f"{call.name}({', '.join([*map(_brief, call.args), *named])})"


def _report(error: BaseException, source: str) -> ErrorReport:
    if isinstance(error, Halted):
        return ErrorReport.of(error)
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == _TEST_FILE]
    check = source.split("\n")[lines[-1] - 1 : lines[-1]] if lines else []
    return ErrorReport(
        classes=[kind.__name__ for kind in type(error).__mro__],
        message=str(error),
        where=getattr(error, "where", "") or "".join(f"The check: {x.strip()}" for x in check),
        failure=getattr(error, "failure", None),
    )


@lru_cache(maxsize=32)
def _first_checker(source: str) -> Any:
    """Its cell compiles a module each time that it runs, so it runs once and is copied."""
    names: dict[str, Any] = {}
    exec(source, names)
    return names["checker"]


@lru_cache(maxsize=1024)
def _compiled_support(statement: ast.stmt) -> Any:
    return cells.compile_statements([statement], "<set-up>")


@lru_cache(maxsize=256)
def _compiled_test(source: str) -> tuple[Any, Any]:
    if (tree := syntax.parse(source)) is None:
        raise SyntaxError("the test is not valid Python")
    body, last = tree.body, ast.parse("None", mode="eval").body
    if body and isinstance(final := body[-1], ast.Expr) and not source.rstrip().endswith(";"):
        body, last = body[:-1], final.value
    expression = compile(ast.Expression(last), _TEST_FILE, "eval")
    return cells.compile_statements(body, _TEST_FILE), expression


@contextlib.contextmanager
def _alarm(cpu_seconds: float) -> Iterator[None]:
    """For a test that itself loops, on a value that its author did not expect."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def ring(*_: object) -> None:
        raise OutOfTime("The test did not finish in time, and was stopped.")

    previous = signal.signal(signal.SIGPROF, ring)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
