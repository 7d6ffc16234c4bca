"""The two places where a test cell can run: beside the grader, or inside the student's process."""

import ast
import builtins
import contextlib
import io
import reprlib
import signal
import threading
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

from autograder.checks.checker import Failure
from autograder.course.assignment import Template
from autograder.notebooks import cells, syntax
from autograder.run.chance import seed_everything
from autograder.run.kernel import OutOfTime
from autograder.run.reply import ErrorReport, printable
from autograder.run.session import Call, Session, report

_TEST_FILE = "<test>"


@dataclass
class Verdict:
    printed: str = ""
    value: Any = None
    """The cell's last expression, which nbgrader reads as partial credit."""
    error: ErrorReport | None = None
    failure: Failure | None = None


class Judge(Protocol):
    def run(self, source: str) -> Verdict: ...


class InsideJudge:
    """For tests that need live objects. The student's code could tamper with these."""

    def __init__(self, session: Session, template: Template) -> None:
        self._session = session
        self._answer_names = set().union(*template.answer_names.values())

    def run(self, source: str) -> Verdict:
        # The tests of one function share an account, so that its overruns cost no other.
        tested = sorted(self._answer_names & syntax.names_used(source))
        run = self._session.run(source, f"tests of {tested}", remember_halt=False)
        printed = "".join(text for kind, text in run.outputs if kind == "text")
        return Verdict(printed, run.value, run.error, run.error.as_failure() if run.error else None)


class _StudentsNames(dict[str, Any]):
    """The built-ins, and behind them whatever else the student's notebook defines."""

    def __init__(self, session: Session) -> None:
        super().__init__(vars(builtins))
        self._session = session

    def __missing__(self, name: str) -> Any:
        try:
            self[name] = self._session.fetch(name)
        except NameError:
            raise KeyError(name) from None
        return self[name]


class OutsideJudge:
    """Runs tests here, where only plain data from the student's process can reach them."""

    def __init__(self, session: Session, template: Template, seconds: float) -> None:
        self._session, self._seconds = session, seconds
        self._answer_names = sorted(set().union(*template.answer_names.values()))
        self._fallback = _StudentsNames(session)
        self._names = cells.bare_namespace() | {"__builtins__": self._fallback}
        seed_everything()
        for cell, body in cells.with_support(template.master.cells):
            if cells.is_frozen_checker(cell):
                first = _first_checker(cell.source)
                self._names["checker"] = type(first)(self._names, first.questions)
                continue
            # A cell that cannot run here is found out when the solution is graded first.
            with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(Exception):
                exec(_compiled_support(tuple(body)), self._names)

    def run(self, source: str) -> Verdict:
        self._session.start_test()
        printed = io.StringIO()
        verdict = Verdict()
        try:
            with (
                contextlib.redirect_stdout(printed),
                contextlib.redirect_stderr(printed),
                _alarm(self._seconds),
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
        verdict.printed = printable(printed.getvalue()[:20_000])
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
    if not isinstance(error, Exception | SystemExit):
        return report(error)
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


@lru_cache(maxsize=256)
def _compiled_support(body: tuple[ast.stmt, ...]) -> Any:
    return cells.compile_statements(list(body), "<set-up>")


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
def _alarm(seconds: float) -> Iterator[None]:
    """For a test that itself loops, on a value that its author did not expect."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def ring(*_: object) -> None:
        raise OutOfTime("The test did not finish in time, and was stopped.")

    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
