"""What a code cell says, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable
from functools import lru_cache

IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign)

# These cell magics run their body as ordinary code.
_TRANSPARENT_MAGIC = re.compile(r"\A\s*%%(?:time|timeit|capture|prun)\b.*")
# Parsing is the one place where a student's text could exhaust the grader's own memory.
_LONGEST_PARSED = 500_000


@lru_cache(maxsize=512)
def parse(source: str) -> ast.Module | None:
    """The cell's syntax tree, with IPython's own syntax translated, or None if it has none.

    Trees are shared between callers, who must not change them.
    """
    if len(source) > _LONGEST_PARSED:
        return None
    source = _TRANSPARENT_MAGIC.sub("", source)
    with warnings.catch_warnings(action="ignore"):
        try:
            try:
                return ast.parse(source)
            except SyntaxError:
                from IPython.core.inputtransformer2 import TransformerManager

                return ast.parse(TransformerManager().transform_cell(source))
        except (SyntaxError, ValueError, RuntimeError, MemoryError):
            return None


def statements(source: str) -> list[ast.stmt]:
    tree = parse(source)
    return tree.body if tree else []


def unparse(nodes: list[ast.stmt]) -> str:
    try:
        return "\n".join(ast.unparse(node) for node in nodes)
    except (RecursionError, ValueError):
        return ""


@lru_cache(maxsize=1024)
def _bound_by(node: ast.AST) -> frozenset[str]:
    names, pending = set(), [node]
    while pending:
        node = pending.pop()
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            pending.extend(ast.iter_child_nodes(node))
    return frozenset(names)


def names_bound(nodes: Iterable[ast.stmt]) -> set[str]:
    """The global names that these statements define or assign. Imports do not count."""
    return {name for node in nodes for name in _bound_by(node)}


@lru_cache(maxsize=512)
def global_names(source: str) -> tuple[frozenset[str], frozenset[str]]:
    """The global names that a cell sets, imports included, and those that it reads."""
    with warnings.catch_warnings(action="ignore"):
        try:
            scopes = [symtable.symtable(unparse(statements(source)), "<cell>", "exec")]
        except (SyntaxError, ValueError, RuntimeError, MemoryError):
            return frozenset(names_bound(statements(source))), names_used(source)
    for scope in scopes:
        scopes += scope.get_children()
    symbols = [symbol for scope in scopes for symbol in scope.get_symbols() if symbol.is_global()]
    return (
        frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported()),
        frozenset(s.get_name() for s in symbols if s.is_referenced()),
    )


@lru_cache(maxsize=512)
def names_used(source: str) -> frozenset[str]:
    """Every name in the cell, counting those in strings, where a check keeps its calls."""
    return frozenset(re.findall(r"[^\W\d]\w*", source))


def is_inert(source: str, in_use: set[str]) -> bool:
    """Whether the cell plainly changes nothing but names of its own, which are not `in_use`."""
    body = statements(source)
    for node in (part for statement in body for part in ast.walk(statement)):
        if isinstance(node, (*IMPORTS, ast.Attribute, ast.Delete, ast.Global)):
            return False
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            return False
    return not names_bound(body) & in_use


@lru_cache(maxsize=512)
def keeps_state(source: str) -> bool:
    """Whether a function here could give one call a different result after another."""
    assigned = names_bound(node for node in statements(source) if isinstance(node, ASSIGNMENTS))
    for function in (node for node in statements(source) if isinstance(node, DEFINITIONS)):
        for node in ast.walk(function):
            defaults = node.defaults if isinstance(node, ast.arguments) else []
            if isinstance(node, ast.Global) or not all(
                isinstance(d, ast.Constant) for d in defaults
            ):
                return True
            if isinstance(node, ast.Name) and node.id in assigned:
                return True
    return False


def is_stub(node: ast.stmt) -> bool:
    """Whether this is a function that does nothing but wait to be written."""
    if not isinstance(node, ast.FunctionDef):
        return False
    return all(
        isinstance(line, ast.Pass)
        or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
        or (isinstance(line, ast.Raise) and "NotImplementedError" in unparse([line]))
        for line in node.body
    )
