"""Finds which of a student's cells is which of the assignment's."""

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache

from autograder.course.template import Template
from autograder.notebooks import cells, syntax
from autograder.notebooks.cells import Cell
from autograder.repair.reading import SavedCell

_ALIKE = 0.6


@lru_cache(maxsize=256)
def lines_of(source: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, source.splitlines())))


def likeness(original: str, saved: str) -> float:
    """How much of the original is still there, from 0 to 1."""
    wanted = lines_of(original)
    if len(wanted) > 2:
        return len(wanted & lines_of(saved)) / len(wanted)
    if not wanted or original.strip() in saved:
        return float(bool(wanted))
    if len(saved) > 2 * len(original):
        return 0.0
    return SequenceMatcher(None, original, saved).ratio() ** 4


def unfenced(source: str) -> str:
    return "\n".join(line for line in source.split("\n") if not line.lstrip().startswith("```"))


def real_names(source: str) -> set[str]:
    """The names that the code defines, other than by a stub."""
    return syntax.names_bound([n for n in syntax.statements(source) if not syntax.is_stub(n)])


Weigh = Callable[[SavedCell], float]


def match_cells(saved: list[SavedCell], template: Template) -> dict[int, int]:
    """For each of the template's cells that is still there, its index among the saved ones.

    The surest evidence is tried first: metadata, then content, and position last.
    """
    originals = template.released.cells
    found: dict[int, int] = {}
    free = dict(enumerate(saved))
    for evidence in (_by_id, _by_text, _by_likeness, _by_names):
        for place, original in enumerate(originals):
            if place in found or not (weigh := evidence(original, template)):
                continue
            # Among equals, the first that follows the cell before.
            after = found.get(place - 1, -1)
            ranked = [(w, i > after, -i) for i, cell in free.items() if (w := weigh(cell))]
            if ranked:
                found[place] = -max(ranked)[2]
                del free[found[place]]
    for place, original in enumerate(originals):
        if place not in found and cells.is_answer(original) and place - 1 in found:
            index = found[place - 1] + 1
            if index in free and free[index].kind == original.cell_type:
                found[place] = index
    return found


def _by_id(original: Cell, template: Template) -> Weigh | None:
    name, cell_id = cells.grade_id(original), original.get("id")

    def weigh(cell: SavedCell) -> float:
        if name != cell.grade_id and (cell.grade_id or cell.cell_id != cell_id):
            return 0
        # Of duplicates: the answer that was written in, and the instructor's cell that was not.
        untouched = lines_of(cell.source) == lines_of(original.source)
        return 2 if untouched != cells.is_answer(original) else 1

    return weigh if name else None


def _by_text(original: Cell, template: Template) -> Weigh | None:
    lines = lines_of(original.source)
    return None if cells.is_answer(original) else lambda cell: lines_of(cell.source) == lines


def _by_likeness(original: Cell, template: Template) -> Weigh | None:
    def weigh(cell: SavedCell) -> float:
        if cells.is_code(original) != (cell.kind == "code"):
            return 0
        return share if (share := likeness(original.source, cell.source)) >= _ALIKE else 0

    return None if cells.is_answer(original) else weigh


def _by_names(original: Cell, template: Template) -> Weigh | None:
    names = template.manifest.answer_names.get(cells.grade_id(original), frozenset())

    def weigh(cell: SavedCell) -> float:
        if not any(name in cell.source for name in names):
            return 0
        source = cell.source if cell.kind == "code" else unfenced(cell.source)
        defined = names & syntax.names_bound(syntax.statements(source))
        broken = cell.kind == "code" and any(f"def {name}(" in source for name in names)
        return len(defined) + len(names & real_names(source)) + broken

    return weigh if names else None
