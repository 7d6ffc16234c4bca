"""The grading folder: its layout, its lock, and the students' files, which are written once."""

import contextlib
import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.model.errors import GraderError
from autograder.model.submission import Submission
from autograder.output.files import write_whole
from autograder.store.facts import Attempt

FORMAT_VERSION = 3
_FEEDBACK = "feedback/*/*/feedback.html"
_ABOUT = "attempt.json"


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def attempt_of(submission: Submission) -> Attempt:
    """The fact that this was handed in. A notebook's name is no part of what makes it the same."""

    def of_file(name: str, path: Path) -> str:
        return digest(name, hashlib.sha256(path.read_bytes()).hexdigest())

    named = [("", path) for path in submission.notebooks.values()] + [*submission.extras.items()]
    files = tuple(sorted(of_file(name, path) for name, path in named))
    work = digest(files, submission.upload_id if submission.problem else "")
    return Attempt(
        **submission.model_dump(include={"assignment", "upload_id", "other_files", "problem"}),
        sender=submission.sender,
        folder=digest(submission.assignment, submission.sender, work, [*submission.notebooks]),
        files=files,
        work=work,
        notebooks=tuple(submission.notebooks),
        extras=tuple(submission.extras),
        notes=tuple(submission.notes),
    )


@dataclass(frozen=True)
class GradingFolder:
    root: Path

    @property
    def database(self) -> Path:
        return self.root / "record.db"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def grades_csv(self) -> Path:
        return self.root / "grades.csv"

    @property
    def grades_as_written(self) -> Path:
        """A twin of grades.csv, by which an edit to that is noticed."""
        return self.root / ".grades-as-written"

    @property
    def deadlines(self) -> Path:
        """A copy of the file that the grades were last made with."""
        return self.backups / "deadlines.toml"

    def seed(self, assignment: str) -> Path:
        """A copy of the seed that its personal question was graded with."""
        return self.backups / f"personal-seed-{assignment}.txt"

    @property
    def history_csv(self) -> Path:
        return self.root / "history.csv"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def signpost(self) -> Path:
        """Leads from the report to the marking page, wherever that is being served."""
        return self.root / "marking.html"

    def feedback(self, student: str, assignment: str) -> Path:
        return self.root / "feedback" / student / assignment / "feedback.html"

    def feedback_pages(self) -> list[tuple[str, str]]:
        """The student and the assignment of each that exists."""
        return [(page.parts[-3], page.parts[-2]) for page in self.root.glob(_FEEDBACK)]

    @property
    def is_used(self) -> bool:
        """Whether grades have been published here."""
        published = self.grades_csv.exists() or any(self.root.glob(_FEEDBACK))
        return published and bool(self.format_version())

    def format_version(self) -> int:
        """0 for a folder that no autograder has written. A later format is refused."""
        stamp = self.root / "format-version"
        found = stamp.read_text("utf-8", "replace").strip() if stamp.exists() else "0"
        if found not in map(str, range(FORMAT_VERSION + 1)):
            raise GraderError(
                f"{self.root} has format version {found[:20]}, and this autograder reads up to "
                f"{FORMAT_VERSION}. Upgrade it; nothing was changed."
            )
        return int(found)

    def write_grades(self, data: bytes) -> None:
        self.grades_as_written.unlink(missing_ok=True)  # So that a cut here looks like no edit.
        write_whole(self.grades_csv, data)
        write_whole(self.grades_as_written, data)

    def stamp_format(self) -> None:
        """From here on, an earlier autograder refuses the folder."""
        write_whole(self.root / "format-version", f"{FORMAT_VERSION}\n".encode())

    @contextlib.contextmanager
    def locked(self, say: Callable[[str], None]) -> Iterator[None]:
        """Hold the folder against other runs. The system frees the lock if this one dies."""
        self.root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            say(f"Waiting for another run that is using {self.root}.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def keep(self, attempt: Attempt, submission: Submission) -> None:
        """Copy an attempt's files in, all or none. Files that are there already are left alone."""
        home = self.work / attempt.folder
        if home.exists():
            return
        draft = home.with_name(f".{home.name}.partial")
        shutil.rmtree(draft, ignore_errors=True)
        notebooks = {f"{name}.ipynb": path for name, path in submission.notebooks.items()}
        for name, path in (submission.extras | notebooks).items():
            write_whole(draft / "handed-in" / name, path.read_bytes())
        write_whole(draft / _ABOUT, attempt.model_dump_json(exclude={"id"}).encode())
        draft.rename(home)

    def handed_in(self, attempt: Attempt) -> Path:
        return self.work / attempt.folder / "handed-in"

    def submission(self, attempt: Attempt, student: str = "") -> Submission:
        """The attempt's files, as the grader takes them."""
        home = self.handed_in(attempt)
        return Submission(
            student=student,
            notebooks={name: home / f"{name}.ipynb" for name in attempt.notebooks},
            extras={name: home / name for name in attempt.extras},
            sender=attempt.sender,
            notes=list(attempt.notes),
            **attempt.model_dump(include={"assignment", "other_files", "problem"}),
        )

    def as_run(self, attempt: Attempt, notebook: str) -> Path:
        """The repaired and executed notebook, for the marking page and the feedback."""
        return self.work / attempt.folder / "as-run" / f"{notebook}.ipynb"

    def compare(self, attempts: Iterable[Attempt]) -> tuple[list[Attempt], list[Attempt]]:
        """The attempts whose files are here but that are not among these, and the reverse."""
        on_record = {attempt.folder: attempt for attempt in attempts}
        here = {path.name for path in self.work.glob("[!.]*")}
        unknown = (self.work / name / _ABOUT for name in here - on_record.keys())
        strays = [Attempt.model_validate_json(p.read_bytes()) for p in unknown if p.is_file()]
        lost = [on_record[name] for name in sorted(on_record.keys() - here)]
        return sorted(strays, key=lambda attempt: attempt.time), lost
