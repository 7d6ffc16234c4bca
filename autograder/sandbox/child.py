"""The child's side: confine itself, then run cells and answer calls until it is ended."""

import json
import os
import pickle
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np

from autograder.checks.checker import where_raised
from autograder.sandbox import arguments, paths, wire
from autograder.sandbox.chance import seed_everything
from autograder.sandbox.guard import confine
from autograder.sandbox.shell import Shell


def serve(channel: socket.socket, shell: Shell) -> NoReturn:
    try:
        policy, scratch = pickle.loads(wire.receive(channel))
        os.chdir(scratch)
        os.environ.update(HOME=scratch, TMPDIR=scratch, NBGRADER_EXECUTION="autograde")
        tempfile.tempdir = scratch
        sys.path.insert(0, scratch)
        seed_everything()
        reply: dict[str, Any] = {"value": ["list", os.getpid(), *confine(policy, scratch)]}
        child = _Child(shell)
        # Bound now, so that a student who patches these breaks only their own code.
        dumps, loads = json.dumps, pickle.loads
        while True:
            wire.send(channel, dumps(reply).encode())
            request = wire.receive(channel)
            try:
                with _interruptible():
                    action, *given = loads(request)
                    reply = getattr(child, action)(*given)
            except BaseException as error:
                reply = {"error": child.describe(error)}
    finally:
        os._exit(1)


@contextmanager
def _interruptible() -> Iterator[None]:
    """An interrupt that comes just too late must not end the child."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


class _Child:
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self._preloaded = len(sys.modules)

    def modules(self) -> dict[str, Any]:
        return {"value": ["list", *list(sys.modules)[self._preloaded :]]}

    def run(self, source: str, text: int, pictures: int) -> dict[str, Any]:
        value, error = self.shell.execute(source, text, pictures)
        could_be_score = isinstance(value, float | np.number | np.bool_) or (
            isinstance(value, int) and value.bit_length() < 64
        )
        return {
            "outputs": self.shell.outputs,
            "value": self._encode(value) if could_be_score else None,
            "error": None if error is None else self.describe(error),
        }

    def forgive_paths(self) -> dict[str, Any]:
        paths.forgive_paths(self.shell.user_ns)
        return {}

    def get(self, name: str) -> dict[str, Any]:
        return {"value": self._encode(self.shell.find(name))}

    def call(self, target: str | int, args: Any, kwargs: Any) -> dict[str, Any]:
        given = [*args, *kwargs.values()]
        before = [arguments.fingerprint(value) for value in given]
        result = self._encode(self.shell.find(target)(*args, **kwargs))
        changed = {
            position: self._encode(arguments.state_of(value))
            for position, value in enumerate(given)
            if arguments.fingerprint(value) != before[position]
        }
        return {"value": result, "changed": changed}

    def describe(self, error: BaseException) -> dict[str, Any]:
        names = self.shell.user_ns
        lines = [
            line
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is names
        ]
        where = where_raised(error, names)
        if isinstance(error, SyntaxError):
            where = f"Python cannot read line {error.lineno}: {(error.text or '').strip()}"
        failure = getattr(error, "failure", None)
        return {
            "classes": [kind.__name__ for kind in type(error).__mro__],
            "message": str(error.msg if isinstance(error, SyntaxError) else error)[:2000],
            "where": where[:300],
            "line": lines[0] if lines else 0,
            "failure": failure if isinstance(failure, tuple) else None,
        }

    def _encode(self, value: Any) -> Any:
        def keep(function: Any) -> int:
            self.shell.callables.append(function)
            return len(self.shell.callables) - 1

        return wire.encode(value, keep)
