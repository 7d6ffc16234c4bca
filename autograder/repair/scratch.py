"""Finds the code that could spoil an answer without being part of it.

Whether it does harm is known only by running it, so nothing is changed here.
"""

import ast
import builtins

from autograder.notebooks import syntax
from autograder.repair.draft import Draft, Placed

_BUILT_IN = frozenset(vars(builtins))


def find_clashes(draft: Draft) -> None:
    """Statements that take a name which was in use, as `gain = gain(relu)` and `round = 2` do."""
    functions, modules = set(_BUILT_IN - draft.answer_names), set[str]()
    for cell in draft.cells:
        body = syntax.statements(cell.runnable) if cell.is_code and not cell.is_test else []
        harmless = []
        for node in body:
            defines = isinstance(node, syntax.DEFINITIONS)
            names = syntax.names_bound([node])
            taken = names & (modules if defines else functions | modules)
            if taken and not cell.is_instructors:
                draft.clashing_names |= taken
                continue
            harmless.append(node)
            if defines and not syntax.is_stub(node):
                functions |= names
            elif isinstance(node, ast.Import | ast.ImportFrom):
                modules |= {alias.asname or alias.name.split(".")[0] for alias in node.names}
        if len(harmless) < len(body):
            draft.without_scratch[cell] = syntax.unparse(harmless)


def find_idle_cells(draft: Draft) -> None:
    """Added cells that the answers do not need, and that may yet change what they rest on."""
    idle = [cell for cell in draft.students_code if cell.master is None]
    if not idle:
        return
    given: set[str] = set(_BUILT_IN - draft.answer_names)
    read = set(draft.answer_names)
    needed = [c for c in draft.cells if c.is_code and c.master and not c.is_test]
    needed += [cell for cell in idle if _holds_an_answer(cell, draft)]
    supplies = {cell: syntax.global_names(cell.runnable)[0] for cell in idle}
    while needed:
        for cell in needed:
            sets, reads = syntax.global_names(draft.without_scratch.get(cell, cell.runnable))
            given |= sets - draft.answer_names if cell.is_untouched else sets
            read |= reads
        taken, lacking = set(needed), read - given
        idle = [cell for cell in idle if cell not in taken]
        needed = [cell for cell in idle if supplies[cell] & lacking]
    draft.without_scratch |= {
        cell: _imports_of_everything(cell)
        for cell in idle
        if not syntax.is_inert(cell.runnable, read)
    }


def _holds_an_answer(cell: Placed, draft: Draft) -> bool:
    return any(
        isinstance(node, syntax.DEFINITIONS) and node.name in draft.answer_names
        for node in syntax.statements(cell.runnable)
    )


def _imports_of_everything(cell: Placed) -> str:
    """What `from math import *` gives cannot be read off the cell, so it stays."""
    imports = [n for n in syntax.statements(cell.runnable) if isinstance(n, ast.ImportFrom)]
    return syntax.unparse([node for node in imports if node.names[0].name == "*"])
