"""An assignment made ready, by nbgrader's own steps, to be released or graded."""

import copy
import hashlib
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells
from traitlets.utils.importstring import import_item

from autograder.checks.catalogue import CATALOGUE_FILE, Rubric, read_rubrics
from autograder.checks.freeze import FreezeChecks
from autograder.checks.personal import Personal
from autograder.course.folder import Course
from autograder.course.manifest import Manifest, manifest_of
from autograder.course.packages import graders_state, imported_modules, is_installed, package_of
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
    solutions: dict[str, str]
    """The instructor's answers, by cell id."""
    manifest: Manifest
    personal: Personal | None = None

    @classmethod
    def of(
        cls, name: str, master: Notebook, released: Notebook, solutions: dict[str, str]
    ) -> "Template":
        return cls(name, master, released, solutions, manifest_of(master, released, solutions))

    def solved(self, answers: dict[str, str] | None = None, version: int = 0) -> Notebook:
        """The released notebook with the solution filled in, but for any `answers` given."""
        notebook = copy.deepcopy(self.released)
        filled = self.solutions | (self.personal.answers(version) if self.personal else {})
        for cell in notebook.cells:
            cell.source = (filled | (answers or {})).get(cells.grade_id(cell), cell.source)
        return notebook


@dataclass(frozen=True)
class Assignment:
    name: str
    templates: list[Template]
    support: dict[str, Path]
    """The other files that the notebooks need, by their path within the assignment."""
    digest: str
    """Changes whenever anything that decides a grade does."""
    students_files: frozenset[str] = frozenset()
    """Those of `support` that students edit and hand in: nbgrader's `exclude_overwriting`."""
    rubrics: dict[str, Rubric] = field(default_factory=dict)
    """By the id of the written answer's cell, for those that have one."""

    @property
    def given(self) -> dict[str, Path]:
        """The files that take the place of a student's own of the same name."""
        return {n: path for n, path in self.support.items() if n not in self.students_files}

    @property
    def packages(self) -> set[str]:
        """The packages, by the names that they are imported by, that it cannot run without."""
        modules = (module for template in self.templates for module in template.manifest.modules)
        return _third_party(modules, self.support)

    def with_manifests(self, manifests: list[Manifest]) -> "Assignment":
        pairs = zip(self.templates, manifests, strict=True)
        return replace(self, templates=[replace(t, manifest=manifest) for t, manifest in pairs])

    @property
    def max_score(self) -> float:
        return sum(asked.points for t in self.templates for asked in t.manifest.questions)


def read_source(path: Path) -> Notebook:
    try:
        return nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except Exception as error:
        raise GraderError(f"{path} is not a notebook: {error}") from None


def runnable_here(course: Course, names: list[str], say: Callable[[str], None]) -> list[str]:
    """Those whose packages are installed. Each of the others is told in a line."""
    lacking = {
        name: f"{name} needs {' and '.join(missing)}, which this Python does not have."
        for name in names
        if (missing := _missing_packages(course, name))
    }
    if names and len(lacking) == len(names):
        raise GraderError(f"{lacking[names[0]]} Install it, and run this again.")
    for line in lacking.values():
        say(f"Skipped: {line}")
    return [name for name in names if name not in lacking]


def _missing_packages(course: Course, name: str) -> list[str]:
    paths, folder = course.source_files(name), course.source_folder / name
    code = [c for path in paths if path.suffix == ".ipynb" for c in read_source(path).cells]
    body = (node for c in filter(cells.is_code, code) for node in syntax.statements(c.source))
    needed = _third_party(imported_modules(body), (p.relative_to(folder).as_posix() for p in paths))
    return sorted(package for package in needed if not is_installed(package))


def _third_party(modules: Iterable[str], files: Iterable[str]) -> set[str]:
    own = {PurePosixPath(part).stem for name in files for part in name.split("/")}
    return set(map(package_of, modules)) - own


def load_assignment(course: Course, name: str) -> Assignment:
    folder = course.source_folder / name
    paths = course.source_files(name)
    templates = [_prepare(course, path) for path in paths if path.suffix == ".ipynb"]
    support = {p.relative_to(folder).as_posix(): p for p in paths if p.suffix != ".ipynb"}
    theirs = course.config.get("Autograde", {}).get("exclude_overwriting", {}).get(name, [])
    students_files = frozenset(PurePosixPath(file).as_posix() for file in theirs)
    by_hand = {q.id: q.points for t in templates for q in t.manifest.questions if not q.test}
    rubrics = read_rubrics(folder, by_hand)
    assignment = Assignment(name, templates, support, "", students_files, rubrics)
    if len(templates) > 1:  # A later notebook may read what an earlier one's cells leave.
        in_place = [replace(template.manifest, tests_can_wait=False) for template in templates]
        assignment = assignment.with_manifests(in_place)
    digest = hashlib.sha256(f"{graders_state(assignment.packages)}{sorted(theirs)}".encode())
    digest.update("".join(t.personal.stamp for t in templates if t.personal).encode())
    for path in [*paths, *folder.glob(CATALOGUE_FILE)]:
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return replace(assignment, digest=digest.hexdigest())


def _steps(course: Course) -> list[Any]:
    configured = GenerateAssignment(course.layout, config=course.config).preprocessors
    steps = [import_item(step) if isinstance(step, str) else step for step in configured]
    return steps if FreezeChecks in steps else [FreezeChecks, *steps]


def _prepare(course: Course, path: Path) -> Template:
    notebook = read_source(path)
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
                    notebook, resources = ready.preprocess(notebook, resources)
    except Exception as error:
        cause = error if isinstance(error, GraderError) else error.__context__ or error
        raise GraderError(f"{path.relative_to(course.root)}: {cause}") from None
    for cell in (*master.cells, *notebook.cells):
        _drop_unused_pictures(cell)
    if personal := resources.get("personal"):
        solutions[personal.name] = personal.solutions[0]
    return replace(Template.of(path.stem, master, notebook, solutions), personal=personal)


def _drop_unused_pictures(cell: cells.Cell) -> None:
    """nbgrader removes the text of a model answer or a mark scheme, and leaves its pictures."""
    pictures, text = cell.pop("attachments", {}), unquote(cell.source)
    if used := {name: data for name, data in pictures.items() if f"attachment:{name}" in text}:
        cell.attachments = used
