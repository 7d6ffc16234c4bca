"""One run of a notebook, which carries on past cells that fail, hang or crash."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle

from autograder.sandbox import arguments, wire
from autograder.sandbox.clock import SHORTEST
from autograder.sandbox.kernel import Kernel
from autograder.sandbox.reply import ErrorReport, Halted, OutOfTime, Output, Reply
from autograder.sandbox.sandbox import Sandbox

_MOST_PICTURES = 24
_MOST_OUTPUT = 8_000_000


@dataclass
class CellRun:
    outputs: list[Output] = field(default_factory=list)
    value: Any = None
    error: ErrorReport | None = None
    left_out: bool = False
    """It was killed, or had no time to start, so nothing that it did remains."""


@dataclass
class Call:
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    returned: list[Any] = field(default_factory=list)
    """The one value, if the call came back and left its arguments as they were."""


def _found_in_the_child(target: str | int) -> Any:
    return eval, (f"__import__('IPython').get_ipython().find({target!r})", {})


class _Proxy:
    """A student's function, as the tests see it."""

    def __init__(self, target: str | int, name: str, call: Callable[..., Any]) -> None:
        self._target, self.__name__, self._call = target, name, call

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)

    def __reduce__(self) -> Any:
        """Sent back into the child as an argument, it is the function itself again."""
        return _found_in_the_child(self._target)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    given_classes: list[type]

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) and value in self.given_classes:
            return _found_in_the_child(value.__name__)
        return super().reducer_override(value)


class Session:
    def __init__(
        self, sandbox: Sandbox, scratch: Path, *, keep: bool, forgives_paths: bool = False
    ) -> None:
        """With `keep`, cells' text and pictures come back. Without, nothing is drawn."""
        self._sandbox, self._scratch, self._forgives_paths = sandbox, scratch, forgives_paths
        self._text = int(sandbox.policy.limits.output_kb * 1000) if keep else 0
        self._pictures = _MOST_PICTURES if keep else 0
        self._output_left = _MOST_OUTPUT
        self._kernel = self._new_kernel()
        self.gaps = self._kernel.gaps
        self._history: list[tuple[str, float]] = []
        self._allowed = 0.0
        self.given_classes: list[type] = []
        """The instructor's, of which the child has its own copies, for `isinstance` to know."""
        self.last_call: Call | None = None
        self.errors: list[ErrorReport] = []
        """What calls have raised in the present step, even if the test swallowed it."""
        self.halt: Halted | None = None

    def close(self) -> None:
        self._kernel.close()

    def start_step(self, seconds: float) -> None:
        """A cell or a test, with the CPU time that it may take."""
        self.errors, self.last_call, self._allowed = [], None, seconds
        self.halt = OutOfTime("There was no time left for it.") if seconds < SHORTEST else None
        if not self.halt:
            self._revive()
        self._kernel.allow(seconds)

    def spent(self) -> float:
        return self._kernel.spent()

    def run(self, source: str) -> CellRun:
        try:
            reply = self._ask("run", source, self._text, self._pictures)
            value = self._decoded(reply.value)
        except Halted as halt:
            return CellRun(error=ErrorReport.of(halt), left_out=True)
        self._history.append((source, self._allowed))
        return CellRun(self._within_limits(reply.outputs), value, reply.error)

    def fetch(self, name: str) -> Any:
        """A copy of the student's value, or a proxy if it is a function."""
        value = self._decoded(self._request("get", name).value)
        # By name, so that the proxy outlives a restart.
        return self._proxy(name, name) if callable(value) else value

    def modules_loaded(self) -> list[str]:
        """Those that the code has imported, however indirectly, in order."""
        self.start_step(self._sandbox.policy.limits.timeout)
        with suppress(Halted):
            return list(self._decoded(self._request("modules").value))
        return []

    def _proxy(self, target: str | int, name: str) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            self.last_call = made = Call(name, args, kwargs)
            reply = self._request("call", target, args, kwargs)
            for position, value in enumerate([*args, *kwargs.values()]):
                if position in reply.changed:
                    self.last_call = None  # It would show arguments that were never given.
                    arguments.write_back(value, self._decoded(reply.changed[position]))
            made.returned = [self._decoded(reply.value)]
            return made.returned[0]

        return _Proxy(target, name, call)

    def _request(self, *request: Any) -> Reply:
        reply = self._ask(*request)
        if reply.error:
            self.errors.append(reply.error)
            raise self.halt or reply.error.as_exception()
        return reply

    def _ask(self, *request: Any) -> Reply:
        if self.halt:
            raise self.halt
        pickler = _Pickler(message := io.BytesIO())
        pickler.given_classes = self.given_classes
        pickler.dump(request)
        try:
            reply = self._kernel.ask(message.getvalue())
        except Halted as halt:
            self.halt = halt
            raise
        if reply.error and reply.error.halted:
            self.halt = OutOfTime()
        return reply

    def _decoded(self, data: Any) -> Any:
        try:
            return wire.decode(data, self._proxy)
        except ValueError:
            self.halt = Halted("It gave a result that cannot be read.")
            raise self.halt from None

    def _new_kernel(self) -> Kernel:
        kernel = Kernel(self._sandbox, self._scratch)
        if self._forgives_paths:
            kernel.allow(self._sandbox.policy.limits.timeout)
            kernel.ask(cloudpickle.dumps(("forgive_paths",)))
        return kernel

    def _revive(self) -> None:
        """After a kill, bring a new child to where the last one was."""
        while not self._kernel.is_alive:
            self._kernel = self._new_kernel()
            for index, (source, seconds) in enumerate(self._history):
                self._kernel.allow(seconds)
                try:
                    self._kernel.ask(cloudpickle.dumps(("run", source, 0, 0)))
                except Halted:
                    del self._history[index:]
                    break

    def _within_limits(self, outputs: list[Output]) -> list[Output]:
        kept = []
        for kind, data in outputs[: 2 * _MOST_PICTURES + 1]:
            data = data[: self._text + 100] if kind == "text" else data
            if len(data) <= self._output_left:
                kept.append((kind, data))
                self._output_left -= len(data)
                self._pictures -= kind == "png"
        return kept
