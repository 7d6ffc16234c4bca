"""An assignment written as Markdown, from which its source notebook is made.

nbgrader and the rest of the grader read only that notebook.
"""

import hashlib
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from autograder.checks.catalogue import CATALOGUE_FILE
from autograder.course.folder import TEXT_SUFFIX, Course
from autograder.course.source import read_source
from autograder.model.errors import GraderError
from autograder.notebooks import cells
from autograder.notebooks.cells import Cell, Notebook
from autograder.output.files import write_whole

_FLAGS = {
    "given": {"locked": True},
    "answer": {"solution": True},
    "test": {"grade": True, "locked": True},
}
_KERNEL = {"name": "python3", "language": "python", "display_name": "Python 3"}


def write_notebooks(course: Course, *, check: bool = False) -> None:
    """Bring each up to date with its text, unless that would undo an edit to the notebook."""
    for text in sorted(course.source_folder.glob(f"[!.]*/*{TEXT_SUFFIX}")):
        path = text.with_name(text.name.replace(TEXT_SUFFIX, ".ipynb"))
        try:
            found = read_source(path) if path.exists() else None
        except GraderError as error:
            raise GraderError(
                f"{error} Delete it, and it is made again from {text.name}."
            ) from None
        # The digests of the cells as they were made, and of the text that they were made from.
        stamp = str(found.metadata.get(cells.MADE_FROM_TEXT, "") if found else "")
        of_text = hashlib.sha256(text.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
        if found and stamp == f"{_digest(found)} {of_text}":
            continue
        made = _notebook(text)
        if found and _digest(found) not in (_digest(made), stamp.partition(" ")[0]):
            raise GraderError(
                f"{path} is made from {text.name}, but has been edited itself. Move that "
                f"edit into {text.name} and delete the notebook, or delete {text.name}."
            )
        if not check:
            import nbformat

            made.metadata[cells.MADE_FROM_TEXT] = f"{_digest(made)} {of_text}"
            write_whole(path, f"{nbformat.writes(made)}\n".encode())
        elif not (found and _digest(found) == _digest(made)):
            raise GraderError(f"Out of date; run `autograder release`:\n  {path}")


def start_assignment(course: Course, name: str) -> list[Path]:
    if not re.fullmatch(r"\w[\w-]{0,60}", name):
        raise GraderError(f"Name it with letters, digits and hyphens, as in 10-mine, not {name!r}.")
    folder = course.source_folder / name
    if folder.exists():
        raise GraderError(f"{folder} exists already. Nothing was written.")
    stem = re.sub(r"^\d+-(?=\w)", "", name)
    written = {"text.md": folder / f"{stem}{TEXT_SUFFIX}", CATALOGUE_FILE: folder / CATALOGUE_FILE}
    for starter, path in written.items():
        write_whole(path, (files(__package__) / "starter" / starter).read_bytes())
    return list(written.values())


def _notebook(path: Path) -> Notebook:
    import jupytext  # Slow, and needed only once a text has changed.

    try:
        notebook = jupytext.reads(path.read_text("utf-8-sig"), "md")
    except UnicodeError:
        raise GraderError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    about = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    notebook.metadata = cells.as_node(about)
    for number, cell in enumerate(notebook.cells):
        try:
            marks = dict(_marks(cell))
        except GraderError as error:
            opening = cell.source.strip().partition("\n")[0][:40]
            raise GraderError(f"{path}: the cell that begins {opening!r} {error}") from None
        cell.metadata = cells.as_node({"nbgrader": marks} if marks else {})
        if cells.is_code(cell) and cell.source.startswith("# @title"):
            cells.fold(cell)
        cell.id = marks.get("grade_id", f"text-{number}")
    return notebook


def _marks(cell: Cell) -> Iterator[tuple[str, Any]]:
    """nbgrader's metadata, from options such as `test="edge" points=2`."""
    options = {
        k: v for k, v in cell.metadata.items() if k not in ("lines_to_next_cell", "region_name")
    }
    if not options:
        if re.search("BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)|<!--.*region", cell.source):
            raise GraderError('may hold a secret, so it needs answer="…", test="…" or given="…".')
        return
    points = options.pop("points", None)
    kind, name = next(iter(options.items()), ("", ""))
    if (
        len(options) != 1
        or kind not in _FLAGS
        or not re.fullmatch(r"[\w-]+", name if isinstance(name, str) else "")
    ):
        raise GraderError('needs one of given="id", answer="id" and test="id", with the quotes.')
    is_code = cell.cell_type == "code"
    needs_points = kind == "test" or (kind == "answer" and not is_code)
    if (needs_points or points is not None) and (
        kind == "given" or type(points) not in (int, float)
    ):
        raise GraderError("must have points=NUMBER if it is a test or a written answer, else none.")
    yield from dict.fromkeys(("grade", "locked", "solution", "task"), False).items()
    yield from {**_FLAGS[kind], "grade_id": name, "schema_version": 3}.items()
    yield from {"grade": True, "points": points}.items() if points is not None else ()


def _digest(notebook: Notebook) -> str:
    """Running the notebook does not change it."""
    kept = [
        (c.cell_type, c.source, sorted(c.metadata.get("nbgrader", {}).items()))
        for c in notebook.cells
    ]
    return hashlib.sha256(ascii(kept).encode()).hexdigest()[:16]
