"""Keeps the grades, the feedback and the report current while people mark.

It is a process of its own, so that it never slows the page, and so that it can finish its work
after the server has been killed.
"""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

from autograder.model.errors import GraderError

# In seconds. Publishing a large class takes one or two, so it waits for the markers to pause.
_LULL, _LONGEST_WAIT = 1.0, 15.0
_REST = 4
"""Times as long as publishing took, so that a large class leaves the machine to its marker."""


class Publisher:
    def __init__(self, folder: Path, course: Path) -> None:
        self._command = [sys.executable, "-m", __name__, str(folder), str(course)]
        self._process: subprocess.Popen[bytes] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._due = 0.0

    def start(self) -> None:
        """Before a change, so that no change is made without a publisher to follow it."""
        if not self._process or self._process.poll() is not None:
            self._process = subprocess.Popen(
                self._command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                process_group=0,
            )

    def nudge(self) -> None:
        """After a change, from within the server's loop."""
        loop = asyncio.get_running_loop()
        if self._timer:
            self._timer.cancel()
        else:
            self._due = loop.time() + _LONGEST_WAIT
        self._timer = loop.call_at(min(loop.time() + _LULL, self._due), self._wake)

    def _wake(self) -> None:
        self._timer = None
        if self._process and self._process.stdin:
            with contextlib.suppress(OSError):
                self._process.stdin.write(b".")

    def finish(self) -> None:
        if self._process:
            self._process.communicate()


def _follow(folder: Path, course_root: Path) -> None:
    """Publish after each nudge, and once more when the server's end of the pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # The terminal has been closed.
        os.nice(10)
    while os.read(0, 65536):
        started = time.process_time()
        # A backup after every mark would soon push out all the older ones.
        _publish(folder, course_root, back_up=False)
        _rest(_REST * (time.process_time() - started))
    _publish(folder, course_root, back_up=True)


def _rest(seconds: float) -> None:
    """Cut short if the server dies."""
    server, until = os.getppid(), time.monotonic() + seconds
    while time.monotonic() < until and os.getppid() == server:
        time.sleep(0.1)


@cache
def _say_once(line: str) -> None:
    print(line, file=sys.stderr)


def _publish(folder: Path, course_root: Path, *, back_up: bool) -> None:
    # As in the command itself: jsonschema would spend seconds importing this.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from autograder.commands.term import open_term
    from autograder.course.folder import Course

    try:
        with open_term(Course.find(course_root), folder, _say_once, back_up=back_up) as term:
            term.publish("mark")
    except (GraderError, OSError) as error:
        print(f"Marks are saved, but grades.csv is not up to date: {error}", file=sys.stderr)


if __name__ == "__main__":
    _follow(*map(Path, sys.argv[1:]))
