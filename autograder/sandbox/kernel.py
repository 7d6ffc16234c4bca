"""The grader's hold on one child."""

import pickle
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.model.errors import GraderError
from autograder.sandbox import wire
from autograder.sandbox.clock import SHORTEST
from autograder.sandbox.reply import Halted, OutOfTime, Reply
from autograder.sandbox.sandbox import Sandbox

# A first start may have to build Matplotlib's font cache.
_SECONDS_TO_START = 300
# Code that only waits uses no CPU, so this many seconds on the wall count as one.
_WALL_SECONDS = 10
# How long interrupted code has to stop, before it is killed.
_GRACE = 0.25
_POLL = 0.01


class Kernel:
    def __init__(self, sandbox: Sandbox, scratch: Path) -> None:
        try:
            self._channel, self._end = sandbox.launcher.start()
            wire.send(self._channel, pickle.dumps((sandbox.policy, str(scratch))))
            greeting = wire.receive(self._channel, time.monotonic() + _SECONDS_TO_START)
            # No student's code has run yet, so this can be believed.
            _, pid, *gaps = Reply.read(greeting).value
            self._process = psutil.Process(pid)
        except (OSError, EOFError, psutil.Error):
            raise GraderError("The process that runs students' code would not start.") from None
        self.gaps: list[str] = gaps
        self._cpu = 0.0
        self.allow(SHORTEST)

    @property
    def is_alive(self) -> bool:
        return self._channel.fileno() >= 0

    def allow(self, seconds: float) -> None:
        """Start timing. All requests from now on share these seconds."""
        self._allowed, self._started = seconds, time.monotonic()
        self._cpu_before = self._cpu_so_far()

    def spent(self) -> float:
        waited = time.monotonic() - self._started - 1
        return max(self._cpu_so_far() - self._cpu_before, waited / _WALL_SECONDS)

    def ask(self, request: bytes) -> Reply:
        """Code that overruns is interrupted, as nbgrader does it, and killed if it goes on."""
        try:
            self._channel.settimeout(self._patience())
            wire.send(self._channel, request)
            if self._answers_within(self._allowed):
                return self._reply()
            with suppress(psutil.Error, ValueError):  # Windows has no such signal.
                self._process.send_signal(signal.SIGINT)
            if self._answers_within(self.spent() + _GRACE):
                return self._reply().overrun()
            raise TimeoutError
        except TimeoutError:
            halt: Halted = OutOfTime()
        except (OSError, EOFError):
            halt = Halted("It ended or crashed the Python process.")
        except ValueError:
            halt = Halted("It gave a result that is too large, or cannot be read.")
        self.close()
        raise halt

    def close(self) -> None:
        if self.is_alive:
            self._end()
            self._channel.close()

    def _cpu_so_far(self) -> float:
        if self.is_alive:
            with suppress(psutil.Error):
                self._cpu = sum(self._process.cpu_times()[:4])
        return self._cpu

    def _answers_within(self, seconds: float) -> bool:
        while True:
            # Until so long has passed on the wall, there is no need to ask the system.
            early = seconds - (time.monotonic() - self._started)
            if early <= 0 and self.spent() >= seconds:
                return False
            self._channel.settimeout(max(early, _POLL))
            with suppress(TimeoutError):
                self._channel.recv(1, socket.MSG_PEEK)
                return True

    def _reply(self) -> Reply:
        return Reply.read(wire.receive(self._channel, time.monotonic() + self._patience()))

    def _patience(self) -> float:
        return _WALL_SECONDS * max(self._allowed, 1)
