"""Keeps a lost file, an edited one or a forgotten flag from changing grades unnoticed."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from platformdirs import user_cache_path

from autograder.course.folder import Course
from autograder.model.errors import GraderError
from autograder.model.row import Row
from autograder.model.submission import Sender
from autograder.output.files import write_whole
from autograder.output.formula import as_text
from autograder.store.folder import GradingFolder, digest


def _last_used(course: Course) -> Path:
    """The file that names the grading folder which this user last opened in this course."""
    return user_cache_path("initlab") / "folders" / digest(str(course.root))


def note_use(course: Course, folder: GradingFolder) -> None:
    with suppress(OSError, UnicodeError, GraderError):
        if folder.root == course.grading_folder.resolve():
            _last_used(course).unlink(missing_ok=True)
        else:
            _last_used(course).parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(_last_used(course), str(folder.root).encode())


def default_folder(course: Course, flag: str, senders: Collection[Sender] = ()) -> Path:
    """`grading/`, unless the last command used another. Work of another class may go ahead."""
    pointer = _last_used(course)
    last = GradingFolder(Path(pointer.read_text("utf-8"))) if pointer.exists() else None
    if last and last.database.exists():
        known = {each.sender.name or each.sender.id for each in last.compare([])[0]}
        if not senders or any((each.name or each.id) in known for each in senders):
            raise GraderError(
                f"The last command used the grading folder {last.root}, and this one names none. "
                f"Add `{flag} {last.root}`, or `{flag} {course.grading_folder}` to go back to the "
                "usual one. Nothing was changed."
            )
    return course.grading_folder


def _set_aside(path: Path, folder: GradingFolder, name: str) -> Path:
    copy = folder.backups / f"{name}-{datetime.now():%Y%m%d-%H%M%S}{path.suffix}"
    write_whole(copy, path.read_bytes())
    return copy


def content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def keep_edited_grades(folder: GradingFolder, say: Callable[[str], None]) -> None:
    written = content(folder.grades_as_written)
    if written and content(folder.grades_csv) not in (None, written):
        copy = _set_aside(folder.grades_csv, folder, "edited-grades")
        write_whole(folder.grades_csv, written)
        say(
            f"{folder.grades_csv} was edited, which changes no grade. Your version is now {copy}. "
            "Give marks with `autograder mark`."
        )


def deadlines_differ(course: Course, folder: GradingFolder) -> bool:
    """From those that the grades were last made with. A file that has gone is refused."""
    now, then = content(course.deadlines_file), content(folder.deadlines)
    if then and now is None:
        raise GraderError(
            f"These grades were made with {course.deadlines_file}, which is missing. Copy "
            f"{folder.deadlines} there or, to have no deadlines, delete that copy too."
        )
    return now != then


def keep_deadlines(data: bytes | None, folder: GradingFolder) -> None:
    """The earlier version stays too, in case this one is a mistake."""
    if data is not None and data != content(folder.deadlines):
        if folder.deadlines.exists():
            _set_aside(folder.deadlines, folder, "deadlines-until")
        write_whole(folder.deadlines, data)


def changed_grades(rows: Iterable[Row], folder: GradingFolder) -> Iterator[str]:
    """A line for each that grades.csv has otherwise."""
    text = (content(folder.grades_csv) or b"").decode("utf-8", "replace")
    lines = csv.DictReader(io.StringIO(text, newline=""))
    before = {(line.get("student"), line.get("assignment")): line for line in lines}
    for row in rows:
        if old := before.get((as_text(row.student), as_text(row.assignment))):
            then = f"{old.get('score') or 'no score'} ({old.get('status')})"
            now = f"{'no score' if row.score is None else f'{row.score:g}'} ({row.status})"
            if then != now:
                yield f"  {row.who}, {row.assignment}: {then} → {now}"
