"""Signs that a loss of marks may not be the answer's own fault."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator

from autograder.model.note import Kind
from autograder.notebooks import syntax
from autograder.repair.blocks import part
from autograder.repair.draft import Draft, Placed
from autograder.repair.matching import real_names, unfenced

Versions = dict[str, list[ast.stmt]]


def note_doubts(draft: Draft) -> None:
    touched = [cell for cell in draft.cells if not cell.is_instructors and not cell.is_untouched]
    running = [node for cell in touched if cell.is_code for node in syntax.statements(cell.fullest)]
    inactive = [cell for cell in touched if "def " in cell.source and not _runs_as_written(cell)]
    unrun = [node for cell in inactive for node in part(unfenced(cell.source)).code]
    versions = _versions(running)
    for name in _rivals(_versions(running + unrun), draft):
        draft.doubt(Kind.DEFINED_TWICE, name=name)
    for name in sorted(set(_reused(running)) & draft.answer_names):
        draft.doubt(Kind.NAME_REUSED, name=name)
    for name in sorted(set(_cut_short(running))):
        draft.doubt(Kind.STUB_LEFT, name=name)
    for cell in filter(lambda cell: cell.is_answer and cell.is_code, touched):
        stubs = syntax.names_bound(filter(syntax.is_stub, syntax.statements(cell.released)))
        written = _versions(syntax.statements(cell.fullest)).keys() - real_names(cell.released)
        if (absent := stubs - real_names(cell.fullest) - versions.keys()) and written - stubs:
            draft.doubt(Kind.RENAMED, name=min(absent), other=min(written - stubs))
    for name in sorted(draft.answer_names - versions.keys()):
        if any(f"def {name}(" in cell.source for cell in inactive):
            draft.doubt(Kind.NEVER_RUN, name=name)


def _runs_as_written(cell: Placed) -> bool:
    tree = syntax.parse(cell.source)
    return (
        cell.is_code and tree is not None and "run_cell_magic" not in syntax.unparse(tree.body[:1])
    )


def _rivals(versions: Versions, draft: Draft) -> list[str]:
    """The answers, and the helpers that they call, with more versions than the solution has."""
    if not (repeated := {name for name, nodes in versions.items() if len(nodes) > 1}):
        return []
    answers = [node for name in draft.answer_names for node in versions.get(name, [])]
    in_use = repeated & (draft.answer_names | syntax.global_names(syntax.unparse(answers))[1])
    solved = _versions(n for s in draft.template.solutions.values() for n in syntax.statements(s))
    return sorted(
        name
        for name in in_use
        if len({syntax.unparse([node]) for node in versions[name]}) > max(1, len(solved[name]))
    )


def _cut_short(body: list[ast.stmt]) -> Iterator[str]:
    """The functions in which the stub's last line was left above the student's own."""
    for node in (inner for statement in body for inner in ast.walk(statement)):
        if isinstance(node, ast.FunctionDef) and any(
            isinstance(line, ast.Raise) and "NotImplementedError" in syntax.unparse([line])
            for line in node.body[:-1]
        ):
            yield node.name


def _reused(body: list[ast.stmt]) -> Iterator[str]:
    functions: set[str] = set()
    for node in _unnested(body):
        if isinstance(node, syntax.DEFINITIONS):
            functions.add(node.name)
        elif isinstance(node, syntax.ASSIGNMENTS):
            yield from syntax.names_bound([node]) & functions


def _versions(body: Iterable[ast.stmt]) -> Versions:
    """Each function's definitions. To give its name to another function is one too."""
    found: Versions = defaultdict(list)
    for node in _unnested(body):
        if isinstance(node, syntax.DEFINITIONS) and not syntax.is_stub(node):
            found[node.name].append(node)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Name | ast.Lambda):
            for name in syntax.names_bound([node]):
                if name in found or isinstance(node.value, ast.Lambda):
                    found[name].append(node)
    return found


def _unnested(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """With those under an `if`, a loop or a `try`, which bind global names too."""
    for node in body:
        yield node
        if not isinstance(node, syntax.DEFINITIONS):
            yield from _unnested(n for n in ast.iter_child_nodes(node) if isinstance(n, ast.stmt))
