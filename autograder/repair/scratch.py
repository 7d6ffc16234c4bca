"""Finds the code that could spoil an answer without being part of it.

Whether it does harm is known only by running it, so nothing is changed here.
"""

import ast
import builtins
import re

from autograder.model.note import Kind
from autograder.notebooks import syntax
from autograder.repair.draft import Draft, Placed

_BUILT_IN = frozenset(vars(builtins))
_OFTEN_REPLACED = frozenset("all any max min pow round sum".split())


def find_clashes(draft: Draft) -> None:
    """Statements that take a name which was in use, as `gain = gain(relu)` and `round = 2` do.

    An answer's own cell is all answer, and has no scratch work in it.
    """
    functions, modules = set(_BUILT_IN - draft.answer_names), set[str]()
    for cell in draft.cells:
        body = syntax.statements(cell.fullest) if cell.is_code and not cell.is_test else []
        could_be_scratch = not (cell.is_answer or cell.is_instructors or cell.is_untouched)
        harmless = []
        for node in body:
            defines = isinstance(node, syntax.DEFINITIONS)
            names = syntax.names_bound([node])
            taken = names & (modules if defines else functions | modules)
            if could_be_scratch and (taken or imports_everything(node)):
                draft.clashing_names |= taken
                continue
            if cell.is_answer and not cell.is_untouched:
                _advise(draft, node, taken)
            harmless.append(node)
            if defines and not syntax.is_stub(node):
                functions |= names
            elif isinstance(node, syntax.IMPORTS):
                modules |= {alias.asname or alias.name.split(".")[0] for alias in node.names}
        if len(harmless) < len(body):
            draft.without_scratch[cell] = syntax.unparse(harmless)


def _advise(draft: Draft, node: ast.stmt, taken: set[str]) -> None:
    """No rescue leaves this out, so tell the student what to change, if it may matter."""
    if not taken and not imports_everything(node):
        return
    written = (cell for cell in draft.students_code if not cell.is_untouched)
    code = "\n".join(cell.fullest for cell in written)
    called = set(re.findall(r"(?<![\w.])(\w+)[(.]", code))
    for name in sorted(taken & called - draft.answer_names):
        draft.doubt(Kind.NAME_TAKEN, name=name)
    if isinstance(node, ast.ImportFrom) and imports_everything(node) and called & _OFTEN_REPLACED:
        draft.doubt(Kind.IMPORTS_EVERYTHING, module=node.module or ".")


def find_idle_cells(draft: Draft) -> None:
    """Added cells that the answers do not need, and that may yet change what they rest on."""
    idle = [cell for cell in draft.students_code if cell.master is None]
    if not idle:
        return
    given: set[str] = set(_BUILT_IN - draft.answer_names)
    read = set(draft.answer_names)
    needed = [c for c in draft.cells if c.is_code and c.master and not c.is_test]
    needed += [cell for cell in idle if _holds_an_answer(cell, draft)]
    supplies = {cell: syntax.global_names(cell.fullest)[0] for cell in idle}
    while needed:
        for cell in needed:
            sets, reads = syntax.global_names(draft.without_scratch.get(cell, cell.fullest))
            given |= sets - draft.answer_names if cell.is_untouched else sets
            read |= reads
        taken, lacking = set(needed), read - given
        idle = [cell for cell in idle if cell not in taken]
        needed = [cell for cell in idle if supplies[cell] & lacking]
    draft.without_scratch |= {c: "" for c in idle if not syntax.is_inert(c.fullest, read)}


def imports_everything(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"


def _holds_an_answer(cell: Placed, draft: Draft) -> bool:
    return any(
        isinstance(node, syntax.DEFINITIONS) and node.name in draft.answer_names
        for node in syntax.statements(cell.fullest)
    )
