"""Puts the instructor's cells back as they were, and keeps what the student added to them."""

from contextlib import suppress

from autograder.course.template import Template
from autograder.model.note import Kind
from autograder.notebooks import cells
from autograder.repair.additions import added_code, added_text
from autograder.repair.draft import Draft, Placed
from autograder.repair.matching import lines_of, match_cells, unfenced
from autograder.repair.reading import SavedCell


def restore(saved: list[SavedCell], template: Template) -> Draft:
    draft = Draft(template)
    found = match_cells(saved, template)
    places = {index: place for place, index in found.items()}
    originals = template.released.cells
    marked = [place for place, cell in enumerate(originals) if cells.grade_id(cell)]
    missing = [place for place in marked if place not in found]

    if any(not saved[found[place]].grade_id for place in marked if place in found):
        draft.tell(Kind.METADATA_LOST)
    if missing:
        names = ", ".join(cells.grade_id(originals[place]) for place in missing)
        draft.tell(Kind.CELLS_PUT_IN, cells=names)
    order = [found[place] for place in marked if place in found]
    if order != sorted(order):
        draft.rearranged = True
        draft.tell(Kind.CELLS_MOVED)

    for index, cell in enumerate(saved):
        if index not in places:
            _add_own(draft, cell)
            continue
        while missing and missing[0] < places[index]:
            draft.cells.append(_as_issued(template, missing.pop(0)))
        _add_matched(draft, cell, _as_issued(template, places[index]))
    draft.cells += [_as_issued(template, place) for place in missing]
    return draft


def _as_issued(template: Template, place: int) -> Placed:
    master, released = template.master.cells[place], template.released.cells[place]
    attachments = dict(master.get("attachments", {}))
    return Placed(master.cell_type, master.source, master, released.source, attachments=attachments)


def _is_as_released(cell: SavedCell) -> bool:
    """Whether its own checksum holds, as it does in an earlier release of the assignment."""
    if "checksum" not in cell.marks:
        return False
    from nbgrader.utils import compute_checksum  # Slow, and few cells come this far.

    node = {"cell_type": cell.kind, "source": cell.source, "metadata": {"nbgrader": cell.marks}}
    with suppress(KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
        return bool(compute_checksum(cells.as_node(node)) == cell.marks["checksum"])
    return False


def _add_own(draft: Draft, cell: SavedCell) -> None:
    if not cell.source.strip():
        return
    known = any(cell.grade_id == cells.grade_id(c) != "" for c in draft.template.released.cells)
    copied = any(lines_of(cell.source) == lines_of(c.source) for c in draft.template.released.cells)
    if known or copied:
        draft.tell(Kind.CELL_DUPLICATED)
    if not copied and not _is_as_released(cell):
        draft.rearranged = draft.rearranged or cell.kind == "code"
        draft.cells.append(Placed(cell.kind, cell.source, attachments=cell.attachments))


def _add_matched(draft: Draft, cell: SavedCell, placed: Placed) -> None:
    source = cell.source
    if cell.kind != placed.kind:
        name = placed.grade_id or "a cell"
        draft.tell(Kind.TYPE_RESTORED, cell=name, type=placed.kind)
        source = unfenced(source) if placed.is_code else source
    if not placed.is_instructors:
        placed.source, placed.attachments = source, cell.attachments
        draft.cells.append(placed)
    elif source.split() == placed.released.split() or _is_as_released(cell):
        draft.cells.append(placed)
    else:
        own = added_code(placed, source, draft) if placed.is_code else added_text(placed, source)
        draft.tell(Kind.ADDITION_KEPT if own.source else Kind.CELL_RESTORED, cell=placed.grade_id)
        added = [own] if own.source else []
        draft.cells += [*added, placed] if placed.is_test else [placed, *added]
