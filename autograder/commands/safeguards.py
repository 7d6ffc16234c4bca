"""Keeps a lost or edited file from changing grades unnoticed."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path

from autograder.course.folder import Course
from autograder.model.errors import GraderError
from autograder.model.row import Row
from autograder.output.files import write_whole
from autograder.output.formula import as_text
from autograder.store.folder import GradingFolder


def _set_aside(path: Path, folder: GradingFolder, name: str) -> Path:
    copy = folder.backups / f"{name}-{datetime.now():%Y%m%d-%H%M%S-%f}{path.suffix}"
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
            f"{folder.deadlines} there or, to have no deadlines, put an empty file there."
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
