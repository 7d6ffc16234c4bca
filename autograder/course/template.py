"""One notebook of an assignment, as it is handed out and as it is graded."""

import copy
from dataclasses import dataclass

from autograder.checks.personal import Personal
from autograder.course.manifest import Manifest, manifest_of
from autograder.notebooks import cells
from autograder.notebooks.cells import Notebook


@dataclass(frozen=True)
class Template:
    """`master` and `released` have the same cells."""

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
