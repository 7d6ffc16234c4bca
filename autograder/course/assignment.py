"""An assignment made ready, by nbgrader's own steps, to be released or graded."""

import copy
import hashlib
import logging
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells
from traitlets.utils.importstring import import_item

from autograder.checks.catalogue import CATALOGUE_FILE
from autograder.checks.freeze import FreezeChecks
from autograder.course.folder import Course
from autograder.notebooks import cells, syntax
from autograder.notebooks.cells import Notebook
from autograder.vocabulary.errors import GraderError


@dataclass(frozen=True)
class Template:
    """One notebook of an assignment. `master` and `released` have the same cells."""

    name: str
    master: Notebook
    """With stubs for answers, and with the hidden tests and mark schemes."""
    released: Notebook
    solutions: dict[str, str] = field(default_factory=dict)
    """The instructor's answers, by cell id."""

    @cached_property
    def answer_names(self) -> dict[str, set[str]]:
        """For each code answer, the names that it gives to the instructor's cells."""
        wanted = set().union(
            *(
                syntax.names_used(cell.source)
                for cell in self.master.cells
                if cells.is_code(cell)
                and cells.is_read_only(cell)
                and cells.grade_id(cell) != cells.CHECKER_ID
            )
        )
        names = {}
        for cell in filter(cells.is_code, filter(cells.is_answer, self.released.cells)):
            stub = syntax.statements(cell.source)
            solved = syntax.statements(self.solutions.get(cells.grade_id(cell), ""))
            names[cells.grade_id(cell)] = (syntax.names_bound(solved + stub) & wanted) | {
                node.name for node in stub if isinstance(node, syntax.DEFINITIONS)
            }
        return names

    def solved(self, answers: dict[str, str] | None = None) -> Notebook:
        """The released notebook with the solution filled in, but for any `answers` given."""
        notebook = copy.deepcopy(self.released)
        for cell in filter(cells.is_answer, notebook.cells):
            cell.source = (self.solutions | (answers or {})).get(cells.grade_id(cell), cell.source)
        return notebook


@dataclass(frozen=True)
class Assignment:
    name: str
    templates: list[Template]
    support: dict[str, Path]
    """The other files that the notebooks need, by their path within the assignment."""
    digest: str
    """Changes whenever anything that decides a grade does."""

    @property
    def max_score(self) -> float:
        return sum(cells.points(cell) or 0 for t in self.templates for cell in t.master.cells)


def read_source(path: Path) -> Notebook:
    try:
        return nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except Exception as error:
        raise GraderError(f"{path} is not a notebook: {error}") from None


def load_assignment(course: Course, name: str) -> Assignment:
    folder = course.source_folder / name
    paths = course.source_files(name)
    digest = hashlib.sha256(version("initlab").encode())
    for path in [*paths, *folder.glob(CATALOGUE_FILE)]:
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return Assignment(
        name,
        [_prepare(course, path) for path in paths if path.suffix == ".ipynb"],
        {path.relative_to(folder).as_posix(): path for path in paths if path.suffix != ".ipynb"},
        digest.hexdigest(),
    )


def _steps(course: Course) -> list[Any]:
    configured = GenerateAssignment(course.layout, config=course.config).preprocessors
    steps = [import_item(step) if isinstance(step, str) else step for step in configured]
    return steps if FreezeChecks in steps else [FreezeChecks, *steps]


def _prepare(course: Course, path: Path) -> Template:
    notebook = read_source(path)
    solutions = {cells.grade_id(c): c.source for c in notebook.cells if cells.is_answer(c)}
    resources = {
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
                    notebook, resources = ready.preprocess(notebook, resources)
    except Exception as error:
        cause = error if isinstance(error, GraderError) else error.__context__ or error
        raise GraderError(f"{path.relative_to(course.root)}: {cause}") from None
    return Template(path.stem, master, notebook, solutions)
