"""What a student added to one of the instructor's cells."""

import ast
from difflib import get_close_matches

from autograder.model.note import Kind
from autograder.notebooks import cells, syntax
from autograder.repair.blocks import part
from autograder.repair.draft import Draft, Placed
from autograder.repair.matching import lines_of


def added_text(original: Placed, source: str) -> Placed:
    known = lines_of(original.released)
    new = [line for line in source.split("\n") if line.strip() not in known]
    if len(source) < 3 * len(original.released):
        gone = known - lines_of(source)
        new = [line for line in new if not _is_earlier_wording(line, gone)]
    return Placed(original.kind, "\n".join(new).strip())


def _is_earlier_wording(line: str, gone: frozenset[str]) -> bool:
    """Whether the line is one that the instructor has since reworded, and not one written on."""
    return any(near not in line for near in get_close_matches(line, gone, 1))


def added_code(original: Placed, source: str, draft: Draft) -> Placed:
    """The student's own statements and, as comments, their words."""
    given = syntax.statements(original.released)
    as_given = {syntax.unparse([node]) for node in given}
    data = syntax.names_bound([node for node in given if isinstance(node, syntax.ASSIGNMENTS)])
    tree = syntax.parse(source)
    statements, words = (tree.body, []) if tree else part(source)
    kept, new = [], []
    for node in statements:
        if syntax.unparse([node]) in as_given or _is_checking(node):
            continue
        names = syntax.names_bound([node])
        if changed := names & syntax.names_bound(given):
            draft.doubt(Kind.READ_ONLY_CHANGED, name=min(changed))
        else:
            new.append(node)
        # Given data is restored, since tests rest on it. A changed helper may serve in a rescue.
        if not (isinstance(node, syntax.ASSIGNMENTS) and names <= data and names):
            kept.append(node)
    if not cells.is_frozen_checker(original.master):
        words += [line for line in source.split("\n") if line.lstrip().startswith("#")]
    known = lines_of(original.released)
    comments = [f"# {line.lstrip('# ')}" for line in words if line.strip() not in known]
    own = "\n".join([syntax.unparse(kept), *comments]).strip()
    if kept == new:
        return Placed("code", own)
    return Placed("code", own, code=syntax.unparse(new), mended=own)


def _is_checking(node: ast.stmt) -> bool:
    """A check or the checker itself, as the student or an earlier release had it."""
    uses_checker = any(
        isinstance(name, ast.Name) and name.id == cells.CHECKER_ID for name in ast.walk(node)
    )
    return isinstance(node, ast.Assert) or (
        uses_checker and isinstance(node, ast.Expr | ast.Assign)
    )
