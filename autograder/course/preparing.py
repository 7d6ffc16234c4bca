"""Makes a source notebook ready, by nbgrader's own steps."""

import copy
import logging
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from traitlets.utils.importstring import import_item

from autograder.checks.freeze import FreezeChecks
from autograder.course.folder import Course
from autograder.course.source import read_source, read_valid_source
from autograder.course.template import Template
from autograder.model.errors import GraderError
from autograder.notebooks import cells


def _steps(course: Course) -> list[Any]:
    layout = CourseDirectory(config=course.config, root=str(course.root))
    configured = GenerateAssignment(layout, config=course.config).preprocessors
    steps = [import_item(step) if isinstance(step, str) else step for step in configured]
    return steps if FreezeChecks in steps else [FreezeChecks, *steps]


def prepare(course: Course, path: Path) -> Template:
    notebook = read_valid_source(path)
    _require_python(notebook, path)
    _refuse_copies(course, notebook, path)
    solutions = {cells.grade_id(c): c.source for c in notebook.cells if cells.is_answer(c)}
    resources: dict[str, Any] = {
        "nbgrader": {"assignment": path.parent.name, "notebook": path.stem},
        "metadata": {"path": str(path.parent), "name": path.stem},
    }
    quiet = logging.Logger("nbgrader", logging.CRITICAL)
    master = notebook
    try:
        for step in _steps(course):
            if step is SaveCells:  # What it would store is what grading restores.
                master = copy.deepcopy(notebook)
            else:
                ready = step(config=course.config, log=quiet)
                if ready.enabled:
                    with chdir(course.root):  # A header's path starts there.
                        notebook, resources = ready.preprocess(notebook, resources)
    except Exception as error:
        cause = error if isinstance(error, GraderError) else error.__context__ or error
        raise GraderError(f"{path.relative_to(course.root)}: {cause}") from None
    master, notebook = cells.as_node([master, notebook])
    for cell in (*master.cells, *notebook.cells):
        _drop_unused_pictures(cell)
    if personal := resources.get("personal"):
        solutions[personal.name] = personal.solutions[0]
    return replace(Template.of(path.stem, master, notebook, solutions), personal=personal)


def _require_python(notebook: cells.Notebook, path: Path) -> None:
    if language := cells.other_language(notebook.metadata):
        raise GraderError(f"{path} is a notebook in {language}, and only Python is graded.")


def _refuse_copies(course: Course, notebook: cells.Notebook, path: Path) -> None:
    """Such as Jupyter's `a-Copy1.ipynb`, which would go out, and double the marks."""

    def questions(of: cells.Notebook) -> set[tuple[str, str]]:
        asked = (cell for cell in of.cells if cells.is_answer(cell) or cells.is_test(cell))
        return {(cells.grade_id(cell), cell.source.strip()) for cell in asked}

    own = questions(notebook)
    for other in course.source_files(path.parent.name):
        if other.suffix == ".ipynb" and other != path:
            shared = own & questions(read_source(other))
            if shared and 2 * len(shared) >= len(own):
                original, spare = sorted([path, other], key=lambda each: len(each.name))
                raise GraderError(
                    f"{spare} is a copy of {original.name}, so each question would count twice. "
                    "Move it out of the assignment's folder."
                )


def _drop_unused_pictures(cell: cells.Cell) -> None:
    """nbgrader removes the text of a model answer or a mark scheme, and leaves its pictures."""
    pictures, text = cell.pop("attachments", {}), unquote(cell.source)
    if used := {name: data for name, data in pictures.items() if f"attachment:{name}" in text}:
        cell.attachments = used
