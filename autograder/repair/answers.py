"""Finds a student's code when it is not simply in its cells."""

import ast
import re

from autograder.model.note import Kind
from autograder.notebooks import syntax
from autograder.repair.blocks import part
from autograder.repair.draft import Draft, Placed
from autograder.repair.matching import real_names, unfenced

_LAST_LINE_OF_A_STUB = re.compile(r"\n +raise NotImplementedError\(\)\s*\Z")


def join_split_code(draft: Draft) -> None:
    """A function cut in two, by Jupyter's "split cell" or by hand."""
    previous = None
    for cell in draft.students_code:
        one_is_new = previous and (previous.master is None or cell.master is None)
        if previous and one_is_new and _continues(previous.source, cell.source):
            joined = f"{_LAST_LINE_OF_A_STUB.sub('', previous.source)}\n{cell.source}"
            previous, spare = (previous, cell) if cell.master is None else (cell, previous)
            previous.source = joined
            draft.cells.remove(spare)
            draft.tell(Kind.CELLS_JOINED)
        else:
            previous = cell


def _continues(first: str, second: str) -> bool:
    indented = second.lstrip("\n").startswith((" ", "\t"))
    if not indented and syntax.parse(first) is not None:
        return False
    joined = syntax.statements(f"{first}\n{second}")
    seam = first.count("\n") + 1
    return any(node.lineno <= seam < (node.end_lineno or 0) for node in joined)


def revive_code(draft: Draft) -> None:
    """Code in a text cell, or among lines that are not Python, that nothing else can replace."""
    code = draft.students_code
    defined = set().union(*(real_names(cell.source) for cell in code))
    used = draft.answer_names.union(*(syntax.names_used(cell.source) for cell in code))
    for cell in list(draft.cells):
        if cell.is_instructors or cell.is_untouched:
            continue
        if cell.is_code and syntax.parse(cell.source) is not None:
            if cell.source.lstrip().startswith("%%timeit"):  # It forgets what the cell defines.
                cell.mended = syntax.unparse(syntax.statements(cell.source))
            continue
        whole, rest = part(unfenced(cell.source))
        body = [node for node in whole if not syntax.names_bound([node]) & defined]
        real = [node for node in body if not syntax.is_stub(node)]
        lacking = syntax.names_bound(real) & used
        if rest and not cell.is_code:  # Prose may well say "n = 3".
            functions = [node for node in real if isinstance(node, syntax.DEFINITIONS)]
            lacking &= draft.answer_names | syntax.names_bound(functions)
        if not lacking:
            continue
        if cell.is_code:
            cell.mended = syntax.unparse(body)
            continue
        draft.rearranged = True
        place = draft.cells.index(cell)
        if rest or body != whole:
            found = Placed("code", syntax.unparse(body), code="", mended=syntax.unparse(body))
            draft.cells.insert(place + 1, found)
        else:
            draft.tell(Kind.TEXT_RUN, name=min(lacking))
            draft.cells[place + bool(cell.master) : place + 1] = [
                Placed("code", unfenced(cell.source))
            ]


def set_stubs_aside(draft: Draft) -> None:
    """The instructor's stub, left in place, must not replace an answer written elsewhere."""
    written = set().union(
        *(real_names(c.fullest) for c in draft.students_code if not c.is_untouched)
    )
    so_far: set[str] = set()
    for cell in draft.students_code:
        body = syntax.statements(cell.fullest)
        placeholders = so_far if cell.is_answer and cell.is_untouched else set()
        kept = [
            node
            for node in body
            if not syntax.names_bound([node])
            & (written if _is_issued(node, cell) else placeholders)
        ]
        if len(kept) < len(body) and cell.is_untouched:
            cell.code = syntax.unparse(kept)
        elif len(kept) < len(body):
            cell.mended = syntax.unparse(kept)
        own_names = draft.template.manifest.answer_names.get(cell.grade_id, frozenset())
        if elsewhere := own_names & written - real_names(cell.fullest):
            draft.tell(Kind.FOUND_ELSEWHERE, names=", ".join(sorted(elsewhere)))
        so_far |= real_names(cell.fullest) if not cell.is_untouched else set()


def _is_issued(node: ast.stmt, cell: Placed) -> bool:
    """Whether it is a stub, and no statement that the student wrote in an answer's cell."""
    issued = (syntax.unparse([stub]) for stub in syntax.statements(cell.released))
    return syntax.is_stub(node) and (not cell.is_answer or syntax.unparse([node]) in issued)
