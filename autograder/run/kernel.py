"""The grader's hold on one child."""

import contextlib
import pickle
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from autograder.run import landlock, wire
from autograder.run.launch import Launcher
from autograder.run.limits import Limits
from autograder.run.reply import Reply
from autograder.vocabulary.errors import GraderError

# A first start may have to build Matplotlib's font cache.
_SECONDS_TO_START = 180


class Halted(BaseException):
    """The child is gone. Not an Exception, so that no test mistakes it for an expected error."""


class OutOfTime(Halted):
    pass


@dataclass(frozen=True)
class Sandbox:
    """All that it takes to start a child."""

    launcher: Launcher
    limits: Limits
    readable: landlock.Rules

    @contextlib.contextmanager
    def scratch(self, files: Mapping[str, Path]) -> Iterator[Path]:
        """A new folder that holds copies of these files."""
        folder = Path(tempfile.mkdtemp(dir=self.launcher.scratch_root))
        try:
            for name, source in files.items():
                # A student's file may take the name of one of the instructor's folders.
                with contextlib.suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, folder / name)
            yield folder
        finally:
            with contextlib.suppress(RecursionError):
                shutil.rmtree(folder, ignore_errors=True)


class Kernel:
    def __init__(self, sandbox: Sandbox, scratch: Path) -> None:
        try:
            self._channel, self._end = sandbox.launcher.start()
            setup = pickle.dumps((sandbox.limits, sandbox.readable, str(scratch)))
            self.gaps: list[str] = self._exchange(setup, _SECONDS_TO_START).value[1:]
        except (OSError, Halted):
            raise GraderError("The process that runs students' code would not start.") from None

    def ask(self, seconds: float, *request: Any) -> Reply:
        return self._exchange(cloudpickle.dumps(request), seconds)

    def close(self) -> None:
        if self._channel.fileno() >= 0:
            self._end()
            self._channel.close()

    def _exchange(self, message: bytes, seconds: float) -> Reply:
        deadline = time.monotonic() + seconds
        try:
            self._channel.settimeout(seconds)
            wire.send(self._channel, message)
            return Reply.read(wire.receive(self._channel, deadline))
        except TimeoutError:
            self.close()
            raise OutOfTime("It did not finish in time, and was stopped.") from None
        except (OSError, EOFError):
            self.close()
            raise Halted("It ended or crashed the Python process.") from None
        except ValueError:
            self.close()
            raise Halted("It gave a result that is too large, or cannot be read.") from None
