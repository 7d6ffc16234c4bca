"""The part that each cell plays in an nbgrader notebook."""

import ast
import builtins
import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from types import CodeType
from typing import Any, TypeAlias

from traitlets import Bunch

from autograder.notebooks import syntax

# Nodes are dicts with attributes, which no static type describes.
Cell: TypeAlias = Any
Notebook: TypeAlias = Any

CHECKER_ID = "checker"
CHECKER_ENDING = 'checker = checker["Checker"](globals(), checker["QUESTIONS"])'
# In a source notebook's metadata: a digest of the cells that its text source gave.
MADE_FROM_TEXT = "made_from_text"


def as_node(data: Any) -> Any:
    """A copy whose keys are attributes too, like nbformat's nodes without its slow import."""
    if isinstance(data, dict):
        return Bunch({key: as_node(value) for key, value in data.items()})
    return [as_node(item) for item in data] if isinstance(data, list) else data


def _nbgrader(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader") or {}


def grade_id(cell: Cell) -> str:
    return str(_nbgrader(cell).get("grade_id", ""))


def points(cell: Cell) -> float | None:
    """What the cell is worth, or None if it carries no marks."""
    marks = _nbgrader(cell)
    return float(marks["points"]) if marks.get("grade") or marks.get("task") else None


def is_code(cell: Cell) -> bool:
    return bool(cell["cell_type"] == "code")


def is_answer(cell: Cell) -> bool:
    return bool(_nbgrader(cell).get("solution"))


def is_test(cell: Cell) -> bool:
    return is_code(cell) and bool(_nbgrader(cell).get("grade")) and not is_answer(cell)


def is_read_only(cell: Cell) -> bool:
    """Whether the instructor's text replaces whatever the student has here. Tests are too."""
    marks = _nbgrader(cell)
    return not is_answer(cell) and any(marks.get(key) for key in ("grade", "locked", "task"))


def is_source_checker(cell: Cell) -> bool:
    """Whether this is the checker as an author writes it, which release replaces."""
    return grade_id(cell) == CHECKER_ID and "load_checker" in cell["source"]


def is_frozen_checker(cell: Cell) -> bool:
    """Whether this is the checker as release writes it, and not a course's own cell of that id."""
    return grade_id(cell) == CHECKER_ID and CHECKER_ENDING in cell["source"]


def is_marked_by_hand(cell: Cell) -> bool:
    return points(cell) is not None and not is_test(cell)


def other_language(metadata: Any) -> str:
    """The language that a notebook's metadata names, unless that is Python. It may be damaged."""
    for table, key in (("kernelspec", "language"), ("language_info", "name")):
        with suppress(KeyError, TypeError, AttributeError):
            name = metadata[table][key].strip()
            return "" if "python" in name.lower() else str(name[:20])
    return ""


def fold(cell: Cell) -> None:
    """Hide a code cell's text in Jupyter, in Colab and in the book. VS Code has no such mark."""
    cell["metadata"].update(jupyter={"source_hidden": True}, cellView="form", tags=["hide-input"])


def with_support(cells: list[Cell]) -> Iterator[tuple[Cell, list[ast.stmt]]]:
    """Each code cell, with those of its statements that tests may rely on.

    They are the whole of a read-only cell above the first answer; the imports and definitions
    of a later one, whose other statements may need the student's work; and the imports of a
    cell that the student may edit.
    """
    answered = False
    for cell in filter(is_code, cells):
        answered = answered or is_answer(cell)
        kinds: tuple[type[ast.stmt], ...] = syntax.IMPORTS
        if is_read_only(cell):
            kinds += syntax.DEFINITIONS if answered else (ast.stmt,)
        body = [] if is_test(cell) else syntax.statements(cell.source)
        yield cell, [node for node in body if isinstance(node, kinds)]


class _NoShell:
    """Stands in for IPython, so that magics in the instructor's cells do nothing."""

    def __getattr__(self, name: str) -> Any:
        return lambda *args, **kwargs: None


def bare_namespace() -> dict[str, Any]:
    """Globals in which to run the instructor's cells with no kernel."""
    return {"__name__": "__main__", "__builtins__": builtins, "get_ipython": _NoShell}


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Run the instructor's cells as a kernel in this folder would, but with no window to open."""
    name = str(folder)
    sys.path.insert(0, name)
    backend, os.environ["MPLBACKEND"] = os.environ.get("MPLBACKEND", ""), "agg"
    try:
        with chdir(folder):
            yield
    finally:
        os.environ["MPLBACKEND"] = backend  # Matplotlib takes an empty value for none.
        sys.path.remove(name)
        sys.path_importer_cache.pop(name, None)
        # Another assignment may have a module of the same name.
        for path in folder.rglob("*.py"):
            module = ".".join(path.relative_to(folder).with_suffix("").parts)
            module = module.removesuffix(".__init__")
            if getattr(sys.modules.get(module), "__file__", None) == str(path):
                del sys.modules[module]


def compile_statements(body: list[ast.stmt], name: str) -> CodeType:
    return compile(ast.Module(body, []), name, "exec")
