"""The grading folder: its layout, its format version and its lock."""

import contextlib
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.output.files import write_whole
from autograder.vocabulary.errors import GraderError
from autograder.vocabulary.result import Result
from autograder.vocabulary.submission import Submission

FORMAT_VERSION = 1


@dataclass(frozen=True)
class GradingFolder:
    root: Path

    @property
    def database(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def grades_csv(self) -> Path:
        return self.root / "grades.csv"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def unfinished(self) -> Path:
        """Exists from a run's first change to its last."""
        return self.root / "unfinished"

    def notebooks_of(self, result: Result) -> dict[str, Path]:
        """Where the repaired and executed notebooks go, for the formgrader and the feedback."""
        home = self.root / "autograded" / result.submission.student / result.submission.assignment
        return {name: home / f"{name}.ipynb" for name in result.notebooks}

    def feedback(self, student: str, assignment: str) -> Path:
        return self.root / "feedback" / student / assignment / "feedback.html"

    def require_gradebook(self) -> None:
        if not self.database.exists():
            raise GraderError(f"There are no grades in {self.root}. Run `autograder grade` first.")

    def require_finished(self) -> None:
        if self.unfinished.exists():
            raise GraderError(f"Grading in {self.root} was cut short. Run it again to finish.")

    @contextlib.contextmanager
    def opened(self, say: Callable[[str], None]) -> Iterator[None]:
        """Hold the folder against other runs. The system frees the lock if this one dies."""
        self.root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            say(f"Waiting for another run that is using {self.root}.")
            lock.acquire()
        try:
            self._check_format()
            yield
        finally:
            lock.release()

    def _check_format(self) -> None:
        stamp = self.root / "format-version"
        if not stamp.exists():
            write_whole(stamp, f"{FORMAT_VERSION}\n".encode())
        elif (found := stamp.read_text("utf-8", "replace").strip()) != str(FORMAT_VERSION):
            raise GraderError(
                f"{self.root} has format version {found[:20]}, and this autograder reads version "
                f"{FORMAT_VERSION}. Upgrade it; nothing was changed."
            )

    def keep(self, submission: Submission) -> Submission:
        """Copy the files to `submitted/`, to be graded again when a test changes.

        Returns the submission with its paths relative to this folder.
        """
        submitted = self.root / "submitted"
        notebooks, extras = submission.notebooks, submission.extras
        # Files that are already there may be the only copies, and are left exactly as they are.
        if not any(path.is_relative_to(submitted) for path in notebooks.values()):
            home = submitted / submission.student / submission.assignment
            notebooks = {name: home / f"{name}.ipynb" for name in notebooks}
            extras = {name: home / name for name in extras}
            sources = [*submission.extras.values(), *submission.notebooks.values()]
            for source, copy in zip(sources, [*extras.values(), *notebooks.values()], strict=True):
                if copy.is_dir():
                    shutil.rmtree(copy)
                write_whole(copy, source.read_bytes())
        return _with_paths(submission, notebooks, extras, self._relative)

    def kept(self, submission: Submission) -> Submission:
        return _with_paths(submission, submission.notebooks, submission.extras, self.root.joinpath)

    def _relative(self, path: Path) -> Path:
        return path.relative_to(self.root) if path.is_relative_to(self.root) else path


def _with_paths(
    submission: Submission,
    notebooks: dict[str, Path],
    extras: dict[str, Path],
    change: Callable[[Path], Path],
) -> Submission:
    groups = {"notebooks": notebooks, "extras": extras}
    return submission.model_copy(
        update={key: {n: change(p) for n, p in paths.items()} for key, paths in groups.items()}
    )
