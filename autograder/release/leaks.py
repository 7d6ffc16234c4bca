"""Stops a release that would give a secret away, and says where it is."""

import json
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.folder import CONFIG_FILE, PRIVATE_NAMES, TEXT_SUFFIX, Course
from autograder.model.errors import GraderError
from autograder.notebooks import cells
from autograder.release.markers import Markers
from autograder.release.secrets import Secrets

_NOTHING = "Nothing was released."


def require_ignored(course: Course, names: Iterable[str]) -> None:
    """Refuse a course in which stock nbgrader would hand out private files of these names."""
    ignored = course.ignored
    for name in (n for n in names if not any(fnmatch(n, pattern) for pattern in ignored)):
        raise GraderError(
            f"nbgrader's own generate_assignment would hand {name} to students. Add this line to "
            f"the end of {CONFIG_FILE}:\n  c.CourseDirectory.ignore.extend({list(PRIVATE_NAMES)})"
        )


def check_assignment(course: Course, assignment: Assignment) -> None:
    """Its notebooks and files may hold an earlier assignment's solution, and no other secret."""
    folder, markers = course.source_folder / assignment.name, Markers.of(course)
    require_ignored(course, (path.name for path in course.private_files(assignment.name)))
    secrets = Secrets(course, (n for n in course.assignment_names() if n >= assignment.name))
    for template in assignment.templates:
        text = folder / f"{template.name}{TEXT_SUFFIX}"
        path = text if text.exists() else folder / f"{template.name}.ipynb"
        for cell in template.released.cells:
            _check_cell(cell, path, markers, secrets)
    remedy = (
        "Move that file out of the assignment's folder, or add its name to "
        f"c.CourseDirectory.ignore. {_NOTHING}"
    )
    for path in assignment.support.values():
        secrets.refuse(path, data := path.read_bytes(), remedy)
        for kind, (opening, closing) in markers.pairs.items():
            if closing.encode() in data and (place := data.find(opening.encode())) >= 0:
                line = data.count(b"\n", 0, place) + 1
                raise GraderError(
                    f"{path}, line {line}, marks a {kind}, but only notebooks have theirs taken "
                    f"out. {remedy}"
                )


def check_published(course: Course, files: Iterable[tuple[str | Path, bytes]], remedy: str) -> None:
    """For what goes out beside the assignments: the rest of a handout, or a site."""
    if not any(course.source_folder.glob("[!.]*/*.ipynb")):
        return
    names = course.assignment_names()
    # An assignment may hand out an earlier one's solution as a module, which is then no secret.
    given = (path for name in names for path in course.source_files(name) if path.suffix == ".py")
    released = (p for p in given if _is_released(course, p))
    secrets = Secrets(course, names, (path.read_text("utf-8", "ignore") for path in released))
    for name, data in files:
        secrets.refuse(name, data, remedy)


def _is_released(course: Course, path: Path) -> bool:
    return (course.release_folder / path.relative_to(course.source_folder)).exists()


def _check_cell(cell: cells.Cell, path: Path, markers: Markers, secrets: Secrets) -> None:
    lines = cell.source.split("\n")
    for line in lines:
        if kind := markers.meant_by(line, is_code=cells.is_code(cell)):
            opening, closing = markers.pairs[kind]
            raise GraderError(
                f"{_where(path, line)}: {line.strip()!r} looks like a marker, but takes nothing "
                f"out, so students would get the {kind}. Put it between {opening} and {closing}, "
                f"spelt just so. If the line is no marker, reword it. {_NOTHING}"
            )
    if not cells.grade_id(cell) and (found := secrets.find(cell.source)):
        raise GraderError(
            f"{_where(path, lines[found[0] - 1], cell.source)}: an unmarked cell holds {found[1]}. "
            f"Delete it or, if students should see it, make the cell read-only. {_NOTHING}"
        )


def _where(path: Path, line: str, cell: str = "") -> str:
    """A notebook's file has its cells' lines as JSON. Of several alike, the one in `cell`."""

    def spelled(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)[1:-1] if path.suffix == ".ipynb" else text

    lines, own = path.read_text("utf-8-sig").split("\n"), (cell or line).split("\n")
    for start in range(len(lines)):
        if all(spelled(a) in b for a, b in zip(own, lines[start:], strict=False)):
            return f"{path}, line {start + own.index(line) + 1}"
    return _where(path, line) if cell else str(path)  # The cell may be saved as one string.
