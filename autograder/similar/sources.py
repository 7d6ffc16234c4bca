"""What is compared: the students' cells, the solution, and what anyone might write."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from autograder.checks.catalogue import ANSWERS_FOLDER, read_catalogue
from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.model.result import Result
from autograder.notebooks import cells
from autograder.repair.matching import lines_of
from autograder.similar.evidence import SOLUTION
from autograder.similar.pieces import LONGEST, Piece, pieces_of

ADDED = "added cell"
# As nbformat, JupyterLab and Colab make them. Other tools count their cells, or name them.
_RANDOM_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f-]{27})?|(?=.*[A-Z])(?=.*[a-z])[\w-]{12}")


class Cell(NamedTuple):
    question: str
    text: str
    is_code: bool


@dataclass(frozen=True, eq=False)
class Work:
    student: str
    cells: list[Cell]
    result: Result | None = None
    group: str = ""
    files: str = ""
    """A digest of its notebooks, as they were handed in."""
    added_ids: tuple[str, ...] = ()

    @cached_property
    def pieces(self) -> list[tuple[str, Piece]]:
        """Each with its question."""
        return [
            (cell.question, piece)
            for cell in self.cells
            for piece in pieces_of(cell.text, is_code=cell.is_code)
            if piece.runs
        ]

    def named_runs(self, given: set[int]) -> set[int]:
        """All of its runs that were not given, with the names that it chose."""
        return {
            named
            for _, piece in self.pieces
            for run, named in zip(piece.runs, piece.with_names().runs, strict=True)
            if run not in given
        }

    def answer(self, question: str) -> str:
        return next((cell.text for cell in self.cells if cell.question == question), "")

    def is_apart_from(self, other: "Work") -> bool:
        """Members of a group may share."""
        return self is not other and (not self.group or self.group != other.group)


def students_cells(notebooks: Iterable[cells.Notebook], assignment: Assignment) -> list[Cell]:
    issued = {lines_of(c.source) for t in assignment.templates for c in t.released.cells}
    found = []
    for notebook in notebooks:
        for cell in notebook["cells"]:
            text = "".join(cell["source"])
            if not cells.is_read_only(cell) and lines_of(text) not in issued:
                found.append(Cell(cells.grade_id(cell) or ADDED, text, cells.is_code(cell)))
    return found


def added_ids(files: Iterable[bytes], assignment: Assignment) -> tuple[str, ...]:
    """The random ids that an editor gave to the student's own cells, before any repair."""
    released = [cell for template in assignment.templates for cell in template.released.cells]
    issued = {lines_of(cell.source) for cell in released}
    found = set()
    for data in files:
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            for cell in json.loads(data)["cells"]:
                tags, text = cell.get("metadata", {}), "".join(cell["source"])
                if text.strip() and "nbgrader" not in tags and lines_of(text) not in issued:
                    found |= {str(cell.get("id")), str(tags.get("id"))}  # Colab uses the second.
    found -= {cell.get("id") for cell in released}
    return tuple(sorted(id_ for id_ in found if _RANDOM_ID.fullmatch(id_) and len(set(id_)) > 4))


def solution_of(assignment: Assignment) -> Work:
    answers = [
        Cell(name, template.solutions[name], cells.is_code(cell))
        for template in assignment.templates
        for cell in template.master.cells
        if (name := cells.grade_id(cell)) in template.solutions
    ]
    return Work(SOLUTION, answers)


def given_runs(course: Course, assignment: Assignment, reading: Iterable[str]) -> set[int]:
    """Those of the handout and of the course's reading, which anyone may quote."""
    texts = [cell.source for t in assignment.templates for cell in t.released.cells]
    for path in (path for pattern in reading for path in course.root.glob(pattern)):
        texts += path.read_text("utf-8", "replace").split("```")
    return _runs(texts)


def plain_runs(course: Course, assignment: Assignment) -> set[int]:
    """Those of the answers, right and wrong, that the course's author expected."""
    folder, solution = course.source_folder / assignment.name, solution_of(assignment)
    texts = [cell.text for cell in solution.cells]
    texts += [path.read_text("utf-8-sig") for path in folder.glob(f"{ANSWERS_FOLDER}/*/*.py")]
    for name, question in read_catalogue(folder).items():
        texts += [form for m in question.mistakes for form in m.forms(solution.answer(name))]
    return _runs(texts)


def _runs(texts: Iterable[str]) -> set[int]:
    def pieces(text: str) -> Iterator[Piece]:
        for start in range(0, len(text), LONGEST):
            yield from pieces_of(text[start:], is_code=True)
            yield from pieces_of(text[start:], is_code=False)

    return {run for text in texts for piece in pieces(text) for run in piece.runs}
