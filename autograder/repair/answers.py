"""Finds a student's code when it is not simply in its cells."""

import ast
import re
from collections import defaultdict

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
            draft.tell("Code that had been split over two cells was joined.")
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
        runs = cell.is_code and syntax.parse(cell.source) is not None
        if runs or cell.is_instructors or cell.is_untouched:
            continue
        body, rest = part(unfenced(cell.source))
        body = [node for node in body if not syntax.names_bound([node]) & defined]
        real = [node for node in body if not syntax.is_stub(node)]
        lacking = syntax.names_bound(real) & used
        if rest and not cell.is_code:  # Prose may well say "n = 3".
            functions = [node for node in real if isinstance(node, syntax.DEFINITIONS)]
            lacking &= draft.answer_names | syntax.names_bound(functions)
        if not lacking:
            continue
        if cell.is_code:
            cell.code = syntax.unparse(body)
            stray = f", less what is not Python, from “{rest[0][:40]}”" if rest else ""
            draft.tell(f"The cell that defines {min(lacking)} did not run, and was mended{stray}.")
            continue
        draft.rearranged = True
        draft.tell(f"A text cell that defines {min(lacking)} was run as code.")
        place = draft.cells.index(cell)
        keeps_text = bool(rest or cell.master)
        source = syntax.unparse(body) if rest else unfenced(cell.source)
        draft.cells[place + keeps_text : place + 1] = [Placed("code", source)]


def set_stubs_aside(draft: Draft) -> None:
    """A stub left in place must not replace an answer that was written elsewhere."""
    written = set().union(
        *(real_names(c.runnable) for c in draft.students_code if not c.is_untouched)
    )
    so_far: set[str] = set()
    for cell in draft.students_code:
        body = syntax.statements(cell.runnable)
        placeholders = so_far if cell.is_answer and cell.is_untouched else set()
        kept = [
            node
            for node in body
            if not syntax.names_bound([node]) & (written if syntax.is_stub(node) else placeholders)
        ]
        if len(kept) < len(body):
            cell.code = syntax.unparse(kept)
        own_names = draft.template.answer_names.get(cell.grade_id, set())
        if elsewhere := own_names & written - real_names(cell.runnable):
            draft.tell(f"Your {', '.join(sorted(elsewhere))} was found outside its own cell.")
        so_far |= real_names(cell.runnable) if not cell.is_untouched else set()


def note_doubtful_definitions(draft: Draft) -> None:
    running = [node for cell in draft.students_code for node in syntax.statements(cell.runnable)]
    touched = [cell for cell in draft.cells if not cell.is_instructors and not cell.is_untouched]
    inactive = [cell for cell in touched if "def " in cell.source and not _runs_as_written(cell)]
    unrun = [node for cell in inactive for node in part(unfenced(cell.source)).code]
    versions = _versions(running)
    for name in _rivals(_versions(running + unrun), draft.answer_names):
        draft.doubts.append(f"{name} is defined in more than one way.")
    for cell in draft.students_code:
        stub = syntax.statements(cell.released) if cell.is_answer else []
        asked = {node.name for node in stub if syntax.is_stub(node)}  # type: ignore[attr-defined]
        given = real_names(cell.runnable)
        if given and (absent := asked - given - versions.keys()):
            draft.doubts.append(f"{min(absent)} is not defined, but {min(given)} is. Renamed?")
    for name in sorted(draft.answer_names - versions.keys()):
        if any(f"def {name}(" in cell.source for cell in inactive):
            draft.doubts.append(f"{name} is written, but is not valid Python or is never run.")


def _runs_as_written(cell: Placed) -> bool:
    tree = syntax.parse(cell.source)
    return (
        cell.is_code and tree is not None and "run_cell_magic" not in syntax.unparse(tree.body[:1])
    )


def _rivals(versions: dict[str, list[ast.stmt]], answer_names: set[str]) -> list[str]:
    """The answers, and the helpers that they call, whose versions differ."""
    if not (repeated := {name for name, nodes in versions.items() if len(nodes) > 1}):
        return []
    answers = syntax.unparse([node for name in answer_names for node in versions.get(name, [])])
    in_use = repeated & (answer_names | syntax.global_names(answers)[1])
    return sorted(n for n in in_use if len({syntax.unparse([node]) for node in versions[n]}) > 1)


def _versions(body: list[ast.stmt]) -> dict[str, list[ast.stmt]]:
    """Each function's definitions. To give its name to another function is one too."""
    found: dict[str, list[ast.stmt]] = defaultdict(list)
    for node in body:
        if isinstance(node, syntax.DEFINITIONS) and not syntax.is_stub(node):
            found[node.name].append(node)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Name | ast.Lambda):
            for name in syntax.names_bound([node]) & found.keys():
                found[name].append(node)
    return found
