"""One run of a notebook, which carries on past cells that fail, hang or crash."""

import ast
import time
from collections.abc import Callable, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.notebooks import syntax
from autograder.run import wire
from autograder.run.clock import Clock
from autograder.run.kernel import Halted, Kernel, OutOfTime, Sandbox
from autograder.run.reply import ErrorReport, Output, Reply

_DEFINITIONS = "definitions"
_MOST_PICTURES = 24
_MOST_OUTPUT = 8_000_000
# A shorter allowance would stop even a bare definition.
_SHORTEST = 0.02


@dataclass
class Budget:
    """What lasts from one run of a submission to the next."""

    clock: Clock
    halting: dict[str, Halted] = field(default_factory=dict)
    """Code that has already hung or crashed, and is not run again."""


@dataclass
class CellRun:
    outputs: list[Output] = field(default_factory=list)
    value: Any = None
    error: ErrorReport | None = None
    salvaged: bool = False


@dataclass
class Call:
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    returned: list[Any] = field(default_factory=list)
    """The one value, if the call came back."""


class _Proxy:
    """A student's function, as the tests see it."""

    def __init__(self, target: str | int, name: str, call: Callable[..., Any]) -> None:
        self._target, self.__name__, self._call = target, name, call

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)

    def __reduce__(self) -> Any:
        """Sent back into the child as an argument, it is the function itself again."""
        return eval, (f"__import__('IPython').get_ipython().find({self._target!r})", {})


class Session:
    def __init__(self, sandbox: Sandbox, scratch: Path, budget: Budget, *, keep: bool) -> None:
        """With `keep`, cells' text and pictures come back. Without, nothing is drawn."""
        self._sandbox, self._scratch, self._budget = sandbox, scratch, budget
        self._text = int(sandbox.limits.output_kb * 1000) if keep else 0
        self._pictures = _MOST_PICTURES if keep else 0
        self._output_left = _MOST_OUTPUT
        self._kernel: Kernel | None = None
        self._history: list[tuple[str, str]] = []
        self._time_in_test: dict[str, float] = {}
        self.last_call: Call | None = None
        self.halt: Halted | None = None
        """What stopped the child during the present test, even if the test swallowed it."""

    def close(self) -> None:
        if self._kernel:
            self._kernel.close()

    def run(self, source: str, account: str, *, remember_halt: bool = True) -> CellRun:
        """Run a cell. One that has hung or crashed before fails at once, if that was remembered."""
        try:
            reply = self._run_once(source, account)
            value = wire.decode(reply.value, lambda *_: None)
            result = CellRun(self._within_limits(reply.outputs), value, reply.error)
            self._history.append((source, account))
        except (Halted, ValueError) as halt:
            result = CellRun(error=report(halt))
            if not remember_halt:
                self._budget.halting.pop(source, None)
        return result

    def start_test(self) -> None:
        self._time_in_test, self.halt, self.last_call = {}, None, None

    def fetch(self, name: str) -> Any:
        """A copy of the student's value, or a proxy if it is a function."""
        value = self._request("variables", "get", name)
        # By name, so that the proxy outlives a restart.
        return self._proxy(name, name) if callable(value) else value

    def _proxy(self, target: str | int, name: str) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            self.last_call = Call(name, args, kwargs)
            self.last_call.returned = [self._request(f"{name}()", "call", target, args, kwargs)]
            return self.last_call.returned[0]

        return _Proxy(target, name, call)

    def _request(self, account: str, *request: Any) -> Any:
        try:
            if self.halt:
                raise self.halt
            self._ready()
            left = self._time_in_test.setdefault(account, self._budget.clock.allowance(account))
            started = time.monotonic()
            reply = self._ask(account, left, *request)
            self._time_in_test[account] -= time.monotonic() - started
        except Halted as halt:
            self.halt = halt
            raise
        if reply.error:
            raise reply.error.as_exception()
        try:
            return wire.decode(reply.value, self._proxy)
        except ValueError:
            self.halt = Halted("It gave a result that cannot be read.")
            raise self.halt from None

    def _run_once(self, source: str, account: str, *, quiet: bool = False) -> Reply:
        if source in self._budget.halting:
            raise self._budget.halting[source]
        if self._budget.clock.allowance(account) >= _SHORTEST:
            self._ready()
        kept = (0, 0) if quiet else (self._text, self._pictures)
        try:
            return self._ask(account, self._budget.clock.allowance(account), "run", source, *kept)
        except Halted as halt:
            self._budget.halting[source] = halt
            raise

    def _ask(self, account: str, seconds: float, *request: Any) -> Reply:
        with self._budget.clock.charging(account):
            if seconds < _SHORTEST or self._kernel is None:
                raise OutOfTime("There was no time left for it.")
            try:
                return self._kernel.ask(seconds, *request)
            except Halted:
                self._kernel = None
                raise

    def _ready(self) -> None:
        """Start a child if there is none, and bring it to where the last one was."""
        if self._kernel or self._budget.clock.allowance("restarts") < _SHORTEST:
            return
        self._budget.clock.charge_a_start()
        self._kernel = Kernel(self._sandbox, self._scratch)
        earlier, self._history = self._history, []
        for source, account in earlier:
            try:
                self._run_once(source, account, quiet=True)
                self._history.append((source, account))
            except Halted:
                self.salvage(source, 0, account)

    def salvage(
        self, source: str, failed_line: int, account: str, spare: Set[str] = frozenset()
    ) -> bool:
        """Define what a cell would have defined below its failure, but for the names to `spare`."""
        saved = False
        for node in syntax.statements(source):
            if node.lineno <= failed_line or syntax.names_bound([node]) & spare:
                continue
            if isinstance(node, syntax.IMPORTS + syntax.DEFINITIONS + syntax.ASSIGNMENTS):
                computes = isinstance(node, syntax.ASSIGNMENTS) and any(
                    isinstance(part, ast.Call) for part in ast.walk(node)
                )
                statement = syntax.unparse([node])
                run = self.run(statement, account if computes else _DEFINITIONS)
                saved |= run.error is None and not isinstance(node, syntax.IMPORTS)
        return saved

    def _within_limits(self, outputs: list[Output]) -> list[Output]:
        kept = []
        for kind, data in outputs[: 2 * _MOST_PICTURES + 1]:
            data = data[: self._text + 100] if kind == "text" else data
            if len(data) <= self._output_left:
                kept.append((kind, data))
                self._output_left -= len(data)
                self._pictures -= kind == "png"
        return kept


def report(halt: BaseException) -> ErrorReport:
    name = "Out of time" if isinstance(halt, OutOfTime) else "Stopped"
    return ErrorReport(classes=[name, Halted.__name__], message=str(halt))
