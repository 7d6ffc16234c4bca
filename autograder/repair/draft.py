"""A notebook in the middle of its repair."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.course.template import Template
from autograder.model.note import Kind, Note
from autograder.model.result import Version
from autograder.notebooks import cells
from autograder.notebooks.cells import Cell
from autograder.repair.matching import lines_of


@dataclass(eq=False)
class Placed:
    """A cell of the repaired notebook."""

    kind: str
    source: str
    master: Cell | None = None
    """The assignment's cell that this is. None for a cell that the student added."""
    released: str = ""
    """That cell's text as the student received it."""
    code: str | None = None
    """What a faithful reading runs, where that is not `source`."""
    mended: str | None = None
    """What a rescue runs, where that is something else again."""
    attachments: dict[str, Any] = field(default_factory=dict)
    look_elsewhere: bool = False
    """An empty answer that a marker should look for in other cells."""

    @cached_property
    def grade_id(self) -> str:
        return cells.grade_id(self.master) if self.master else ""

    @property
    def is_code(self) -> bool:
        return self.kind == "code"

    @cached_property
    def is_answer(self) -> bool:
        return self.master is not None and cells.is_answer(self.master)

    @cached_property
    def is_test(self) -> bool:
        return self.master is not None and cells.is_test(self.master)

    @cached_property
    def is_instructors(self) -> bool:
        return self.master is not None and cells.is_read_only(self.master)

    @property
    def is_untouched(self) -> bool:
        return self.master is not None and lines_of(self.source) <= lines_of(self.released)

    @property
    def runnable(self) -> str:
        return self.source if self.code is None else self.code

    @property
    def fullest(self) -> str:
        return self.runnable if self.mended is None else self.mended

    @property
    def key(self) -> str:
        """By which the manifest knows the assignment's cell that this is."""
        return self.grade_id or self.released

    def as_cell(self) -> Cell:
        """As nbgrader expects to find it in an autograded notebook."""
        metadata = self.master.metadata if self.master else {}  # as_node copies it.
        cell = {"cell_type": self.kind, "metadata": metadata, "source": self.source}
        if self.is_code:
            cell |= {"outputs": [], "execution_count": None}
        elif self.attachments:
            cell["attachments"] = self.attachments
        return cells.as_node(cell)


@dataclass
class Draft:
    template: Template
    cells: list[Placed] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    doubts: list[Note] = field(default_factory=list)
    """What the instructor should look at, unless the notebook passes at its first run."""
    rearranged: bool = False
    clashing_names: set[str] = field(default_factory=set)
    without_scratch: dict[Placed, str] = field(default_factory=dict)
    """What to run instead, if scratch work turns out to cost marks."""
    version: Version | None = None
    other_files: list[str] = field(default_factory=list)
    """The names of what was handed in with the notebook."""

    def tell(self, kind: Kind, **data: str) -> None:
        if (note := kind.note(flag=False, **data)) not in self.notes:
            self.notes.append(note)

    def doubt(self, kind: Kind, **data: str) -> None:
        if (note := kind.note(flag=True, **data)) not in self.doubts:
            self.doubts.append(note)

    @property
    def students_code(self) -> list[Placed]:
        return [cell for cell in self.cells if cell.is_code and not cell.is_instructors]

    @property
    def answer_names(self) -> set[str]:
        return set().union(*self.template.manifest.answer_names.values())
