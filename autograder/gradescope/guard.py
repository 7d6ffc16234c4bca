"""Keeps students' code from Gradescope's files in a container that has no Landlock."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.sandbox.guard import landlock
from autograder.sandbox.launch import launcher
from autograder.score.grader import Grader
from autograder.settings import Settings

_STUDENT = 59_999  # A user and group that own nothing.


@contextlib.contextmanager
def guarded_grader(settings: Settings, private: list[Path]) -> Iterator[Grader]:
    if landlock.version() or os.getuid() != 0:
        with launcher() as children:
            yield settings.grader(children, private)
        return

    for path in filter(Path.exists, private):
        os.chown(path, 0, 0)
        path.chmod(0o700)
    with contextlib.ExitStack() as stack:
        with _as_student():
            os.environ["HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
            children = stack.enter_context(launcher())
        grader = settings.grader(children, private)
        grader = grader.under(replace(grader.sandbox.policy, owner=_STUDENT))
        grader.unconfined()  # Waits for the fork server, which writes here as it starts.
        # Now that it cannot be listed, a child knows of no scratch folder but its own.
        os.chown(children.scratch_root, 0, 0)
        children.scratch_root.chmod(0o711)
        yield grader


@contextlib.contextmanager
def _as_student() -> Iterator[None]:
    """A program started in this block is the student's for good. This process is root again."""
    os.setgroups([])
    os.setresgid(_STUDENT, _STUDENT, 0)
    os.setresuid(_STUDENT, _STUDENT, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)
        os.setresgid(0, 0, 0)
