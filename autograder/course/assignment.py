"""An assignment made ready to be released or graded."""

import hashlib
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from autograder.checks.catalogue import CATALOGUE_FILE, Rubric, read_rubrics
from autograder.course import memory
from autograder.course.folder import Course
from autograder.course.manifest import Manifest
from autograder.course.packages import graders_state, imported_modules, is_installed, package_of
from autograder.course.source import read_source
from autograder.course.template import Template
from autograder.model.errors import GraderError
from autograder.notebooks import cells, syntax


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
    return sorted(package for package in packages_of(course, name) if not is_installed(package))


def packages_of(course: Course, name: str) -> set[str]:
    paths, folder = course.source_files(name), course.source_folder / name
    notebooks = [read_source(path) for path in paths if path.suffix == ".ipynb"]
    code = [cell for notebook in notebooks for cell in notebook.cells]
    body = (node for c in filter(cells.is_code, code) for node in syntax.statements(c.source))
    return _third_party(imported_modules(body), (p.relative_to(folder).as_posix() for p in paths))


def _third_party(modules: Iterable[str], files: Iterable[str]) -> set[str]:
    own = {PurePosixPath(part).stem for name in files for part in name.split("/")}
    return set(map(package_of, modules)) - own


def load_assignment(course: Course, name: str, *, afresh: bool = False) -> Assignment:
    """With `afresh`, the solution and its mistakes run again though nothing has changed."""
    folder = course.source_folder / name
    paths = course.source_files(name)
    files = b"".join(
        path.name.encode() + hashlib.sha256(path.read_bytes()).digest()
        for path in [*paths, *folder.glob(CATALOGUE_FILE), *course.header_files]
        if path.is_file()
    )
    settings = ascii(course.config).replace(sys.executable, "").replace(str(course.root), "")
    state = files + f"{graders_state(packages_of(course, name))}{settings}".encode()
    if afresh or not (templates := memory.recall(folder, state)):
        from autograder.course.preparing import prepare  # It imports most of Jupyter.

        templates = [prepare(course, path) for path in paths if path.suffix == ".ipynb"]
        memory.keep(folder, state, templates)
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
    graded = [(cell.source, cell.metadata) for t in templates for cell in t.master.cells]
    digest.update(files + ascii(graded).encode())  # Settings, too, can change what is graded.
    return replace(assignment, digest=digest.hexdigest())
