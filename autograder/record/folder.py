"""The grading folder: its layout, its format version and its lock."""

import contextlib
import shutil
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.model.errors import GraderError
from autograder.model.result import Result
from autograder.model.submission import Submission
from autograder.output.files import write_whole

FORMAT_VERSION = 2
_FEEDBACK = "feedback/*/*/feedback.html"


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
    def history_csv(self) -> Path:
        return self.root / "history.csv"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def is_used(self) -> bool:
        """Whether this autograder has published grades here."""
        published = self.grades_csv.exists() or any(self.root.glob(_FEEDBACK))
        return published and self._stamp.exists()

    @property
    def _stamp(self) -> Path:
        return self.root / "format-version"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def signpost(self) -> Path:
        """Leads from the report to the marking page, wherever that is being served."""
        return self.root / "marking.html"

    @property
    def unfinished(self) -> Path:
        """Exists from a run's first change to its last."""
        return self.root / "unfinished"

    def notebooks_of(self, result: Result, shelved: int | None = None) -> dict[str, Path]:
        """Where the repaired and executed notebooks go, for the marking page and the feedback."""
        home = self.root / "autograded" / result.submission.student / result.submission.assignment
        home = home if shelved is None else self._shelf(shelved) / "autograded"
        return {name: home / f"{name}.ipynb" for name in result.notebooks}

    def feedback(self, student: str, assignment: str) -> Path:
        return self.root / "feedback" / student / assignment / "feedback.html"

    def keep_feedback_of(self, current: Container[tuple[str, str]]) -> None:
        """Delete the pages of work that no longer counts."""
        for page in list(self.root.glob(_FEEDBACK)):
            if page.parts[-3:-1] not in current:
                page.unlink()
                _prune(page.parent, page.parent.parent)

    def require_gradebook(self) -> None:
        if not self.database.exists() and not self.is_used:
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
        found = self._stamp.read_text("utf-8", "replace").strip() if self._stamp.exists() else "1"
        if found not in map(str, range(1, FORMAT_VERSION + 1)):
            raise GraderError(
                f"{self.root} has format version {found[:20]}, and this autograder reads up to "
                f"{FORMAT_VERSION}. Upgrade it; nothing was changed."
            )

    def stamp_format(self) -> None:
        """From here on, an earlier autograder refuses the folder."""
        write_whole(self._stamp, f"{FORMAT_VERSION}\n".encode())

    def keep(self, submission: Submission) -> Submission:
        """Copy the files to `submitted/`, to be graded again when a test changes.

        Returns the submission with its paths relative to this folder.
        """
        submitted = self.root / "submitted"
        # Files that are already there may be the only copies, and are left exactly as they are.
        if not any(path.is_relative_to(submitted) for path in submission.notebooks.values()):
            copies = _placed(submission, submitted / submission.student / submission.assignment)
            _copy_files(_files(submission), _files(copies))
            submission = copies
        return _with_paths(submission, self._relative)

    def kept(self, submission: Submission) -> Submission:
        return _with_paths(submission, self.root.joinpath)

    def shelve(self, attempt: int, result: Result) -> None:
        """Copy an attempt's files to `attempts/`, before it ceases to count."""
        sent, shelf = result.submission, self._shelf(attempt)
        if shelf.exists() and not result.fingerprint:
            return  # A run was killed while it replaced these files, and after it had copied them.
        if (home := self.root / "submitted" / sent.student / sent.assignment).is_dir():
            shutil.copytree(home, shelf / "submitted", symlinks=True, dirs_exist_ok=True)
        _copy_files(_files(self.kept(sent)), _files(_placed(sent, shelf / "submitted")))
        _copy_files(self.notebooks_of(result), self.notebooks_of(result, attempt))

    def unshelve(self, attempt: int, result: Result) -> Result:
        """Copy them back, to the result's student. Returns it with its paths to match."""
        sent = result.submission
        placed = _placed(sent, Path("submitted", sent.student, sent.assignment))
        shelved = _placed(sent, self._shelf(attempt) / "submitted")
        _copy_files(_files(shelved), _files(self.kept(placed)))
        _copy_files(self.notebooks_of(result, attempt), self.notebooks_of(result))
        return result.model_copy(update={"submission": placed})

    def clear(self, student: str, assignment: str) -> None:
        """Only once the files are shelved."""
        for kind in ("submitted", "autograded"):
            shutil.rmtree(self.root / kind / student / assignment, ignore_errors=True)
            _prune(self.root / kind / student)

    def _shelf(self, attempt: int) -> Path:
        return self.root / "attempts" / str(attempt)

    def _relative(self, path: Path) -> Path:
        return path.relative_to(self.root) if path.is_relative_to(self.root) else path


def _with_paths(submission: Submission, change: Callable[[Path], Path]) -> Submission:
    groups = {"notebooks": submission.notebooks, "extras": submission.extras}
    return submission.model_copy(
        update={key: {n: change(p) for n, p in paths.items()} for key, paths in groups.items()}
    )


def _placed(submission: Submission, home: Path) -> Submission:
    notebooks = {name: home / f"{name}.ipynb" for name in submission.notebooks}
    extras = {name: home / name for name in submission.extras}
    return submission.model_copy(update={"notebooks": notebooks, "extras": extras})


def _files(submission: Submission) -> dict[str, Path]:
    return submission.extras | {f"{n}.ipynb": path for n, path in submission.notebooks.items()}


def _copy_files(sources: dict[str, Path], copies: dict[str, Path]) -> None:
    for name, source in sources.items():
        if copies[name].is_dir():
            shutil.rmtree(copies[name])
        if source.is_file():
            write_whole(copies[name], source.read_bytes())


def _prune(*folders: Path) -> None:
    """Remove those that are empty."""
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()
