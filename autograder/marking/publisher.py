"""Keeps the grades, the feedback and the report current while people mark.

It is a process of its own, so that it never slows the page, and so that it can finish its work
after the server has been killed.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from autograder.notebooks.quick_start import import_nbgrader
from autograder.vocabulary.errors import GraderError

_PAUSE = 1.0
_REST = 3
"""Times as long as publishing took, so that a large class leaves the machine to its marker."""


class Publisher:
    def __init__(self, folder: Path, course: Path) -> None:
        self._command = [sys.executable, "-m", __name__, str(folder), str(course)]
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Before a change, so that no change is made without a publisher to follow it."""
        if not self._process or self._process.poll() is not None:
            self._process = subprocess.Popen(
                self._command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )

    def nudge(self) -> None:
        if self._process and self._process.stdin:
            with contextlib.suppress(OSError):
                self._process.stdin.write(b".")

    def finish(self) -> None:
        if self._process:
            self._process.communicate()


def _follow(folder: Path, course_root: Path) -> None:
    """Publish after each nudge, and once more when the server's end of the pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # As in the command itself: jsonschema would spend seconds importing this.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    import_nbgrader()
    from autograder.course.folder import Course
    from autograder.record.folder import GradingFolder
    from autograder.record.policy import load_policy
    from autograder.record.term import open_term
    from autograder.report.publish import publish

    course, grading, is_serving = Course.find(course_root), GradingFolder(folder), True
    while is_serving:
        is_serving = bool(os.read(0, 65536))
        started = time.process_time()
        try:
            # A backup after every mark would soon push out all the older ones.
            with open_term(
                grading, course.course_id, lambda _: None, back_up=not is_serving
            ) as term:
                grading.require_finished()
                publish(term, load_policy(course.deadlines_file))
        except (GraderError, OSError) as error:
            print(f"Marks are saved, but grades.csv is not up to date: {error}", file=sys.stderr)
        time.sleep(max(_PAUSE, _REST * (time.process_time() - started)) * is_serving)


if __name__ == "__main__":
    _follow(*map(Path, sys.argv[1:]))
