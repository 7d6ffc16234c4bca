"""What the in-page editor needs to know of a released notebook, taken from its manifest."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from autograder.course.manifest import Manifest, manifest_of
from autograder.course.packages import package_of
from autograder.notebooks import cells, syntax

# The page has NumPy. It draws simple plots itself, and runs until something of SciPy's is called.
TOLERATED = frozenset({"numpy", "matplotlib", "scipy"})


@dataclass(frozen=True)
class Part:
    """A cell that the reader can edit, or run, or both."""

    cell: int
    name: str
    is_code: bool
    is_editable: bool
    is_answer: bool
    checks: dict[int, str]
    """The title of each of its visible tests, by cell."""
    has_hidden_tests: bool


@dataclass(frozen=True)
class Exercise:
    notebook: dict[str, Any]
    """As it is stored, so that a download differs from it in the answers alone."""
    parts: list[Part]
    """There are none if the page lacks a package."""
    tests: list[int]
    files: list[str]
    """What was released beside the notebook."""
    lacking: list[str]


def read_exercise(path: Path) -> Exercise:
    released = nbformat.read(path, as_version=4)
    manifest = manifest_of(released, released, {})
    files = sorted(_released_beside(path))
    own_modules = {Path(name).parts[0].removesuffix(".py") for name in files}
    lacking = sorted(set(map(package_of, manifest.modules)) - TOLERATED - own_modules)
    return Exercise(
        notebook=json.loads(path.read_bytes()),
        parts=[] if lacking else list(_parts(released.cells, manifest)),
        tests=[index for index, cell in enumerate(released.cells) if cells.is_test(cell)],
        files=files,
        lacking=lacking,
    )


def _released_beside(notebook: Path) -> Iterator[str]:
    for path in notebook.parent.rglob("*"):
        name = path.relative_to(notebook.parent)
        is_litter = any(part.startswith((".", "__pycache__")) for part in name.parts)
        if path.is_file() and not (is_litter or path.is_symlink() or path.suffix == ".ipynb"):
            yield name.as_posix()


def _parts(released: list[cells.Cell], manifest: Manifest) -> Iterator[Part]:
    places = {cells.grade_id(cell): index for index, cell in enumerate(released)}
    has_begun = False
    for index, cell in enumerate(released):
        name, is_code, is_answer = cells.grade_id(cell), cells.is_code(cell), cells.is_answer(cell)
        has_begun = has_begun or is_answer
        is_editable = is_answer or (is_code and not cells.is_read_only(cell))
        # A given cell below an answer shows what that answer does, as a plot.
        shows = has_begun and is_code and not (cells.is_test(cell) or cells.is_frozen_checker(cell))
        if is_editable or shows:
            tests = [q for q in manifest.questions if name and q.test and q.test.answer == name]
            visible = [q for q in tests if syntax.statements(released[places[q.id]].source)]
            yield Part(
                cell=index,
                name=name or cell.get("id", f"cell-{index}"),
                is_code=is_code,
                is_editable=is_editable,
                is_answer=is_answer,
                checks={places[asked.id]: asked.title for asked in visible},
                has_hidden_tests=len(visible) < len(tests),
            )
