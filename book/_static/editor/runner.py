"""Run a notebook's cells from the top, and report on some. This file runs in Pyodide."""

import ast
import builtins
import io
import json
import linecache
import re
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, NamedTuple, NoReturn

from page_imports import Imports
from page_pyplot import Pyplot
from page_unknown import is_drawing

MAX_CHARACTERS = 4000
# Of a test that is not being shown, later cells can need only the names that it sets.
NAMING = (ast.Import, ast.ImportFrom, ast.Assign, ast.FunctionDef, ast.ClassDef)
JUPYTER_COMMAND = re.compile(r"^([ \t]*)([%!]+[a-z].*)", re.MULTILINE)
CHECKERS_TICK = re.compile(r"✓ \w+: \d+ of \d+ checks passed\.")


class Cell(NamedTuple):
    name: str
    source: str
    role: str
    """One of "answer", "test" and "given"."""
    shown: bool

    @property
    def file(self) -> str:
        return f"cell {self.name}"


class CappedOutput(io.StringIO):
    """Keeps the start of what is printed, so that a print in a long loop costs no memory."""

    def __init__(self, on_print: Callable[[str], None] = lambda _: None) -> None:
        super().__init__()
        self._on_print = on_print

    def write(self, text: str) -> int:
        room = MAX_CHARACTERS - self.tell()
        if text and room >= 0 and not CHECKERS_TICK.fullmatch(text):
            super().write(text if len(text) <= room else text[:room] + "\n[… and more]")
            self._on_print(self.getvalue())
        return len(text)


def run(cells_json: str, on_print: Callable[[str], None] = lambda _: None) -> str:
    """Return, as JSON, what the shown cells did, and which of the others stopped.

    `on_print` gets all that has been printed so far, in case the run never ends.
    """
    cells = [Cell(**cell) for cell in json.loads(cells_json)]
    pyplot, printed = Pyplot(), CappedOutput(on_print)
    with Imports([cell.file for cell in cells if cell.role == "answer"], pyplot) as imports:
        own = {"__import__": imports, "input": refuse_input, "display": print}
        namespace = {"__name__": "__main__", "__builtins__": vars(builtins) | own}
        report = run_cells(cells, namespace, pyplot, printed)
    return json.dumps(report | {"printed": printed.getvalue().strip("\n")})


def run_cells(
    cells: list[Cell], namespace: dict[str, Any], pyplot: Pyplot, printed: CappedOutput
) -> dict[str, Any]:
    report: dict[str, Any] = {"error": None, "checks": [], "above": [], "plots": []}
    unanswered = []
    for cell in cells:
        error = execute(cell, namespace, printed if cell.shown else CappedOutput())
        plots = pyplot.take_plots()
        report["plots"] += plots if cell.shown else []
        if cell.shown and cell.role == "test":
            report["checks"].append(error and failure_of(error, cells))
        elif error and cell.shown:
            report["error"] = describe(error, cells)
            if unanswered and isinstance(error, NameError) and cell.role == "given":
                report["error"] = (
                    f"This needs an answer above. Still blank: {', '.join(unanswered)}."
                )
            break
        elif isinstance(error, NotImplementedError):
            unanswered += [cell.name] if cell.role == "answer" else []
        elif error and cell.role != "test":
            report["above"].append({"name": cell.name, "text": describe(error, cells)})
    # The first may be the cause of all the others.
    del report["above"][1:]
    return report


def refuse_input(prompt: object = "") -> NoReturn:
    raise RuntimeError("input() has nobody to ask here. Use the function's arguments.")


def parse(cell: Cell) -> list[ast.stmt]:
    linecache.cache[cell.file] = (0, None, cell.source.splitlines(keepends=True), cell.file)
    try:
        return ast.parse(cell.source, cell.file).body
    except SyntaxError:
        skipped = JUPYTER_COMMAND.sub(
            lambda line: f"{line[1]}print('Only Jupyter can run', {line[2]!r})", cell.source
        )
        return ast.parse(skipped, cell.file).body


def execute(cell: Cell, namespace: dict[str, Any], printed: CappedOutput) -> BaseException | None:
    """Run one cell as Jupyter would, and return what stopped it, if anything did."""
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            body = parse(cell)
            if cell.role == "test" and not cell.shown:
                body = [statement for statement in body if isinstance(statement, NAMING)]
            last = body.pop().value if body and isinstance(body[-1], ast.Expr) else None
            exec(compile(ast.Module(body, []), cell.file, "exec"), namespace)
            value = last and eval(compile(ast.Expression(last), cell.file, "eval"), namespace)
            if value is not None and not is_drawing(value):
                print(repr(value))
    except BaseException as error:
        return error
    return None


def failure_of(error: BaseException, cells: list[Cell]) -> dict[str, str]:
    """The checker's account, with its hint apart. A plain `assert` has only its traceback."""
    if not (isinstance(error, AssertionError) and hasattr(error, "failure")):
        return {"text": describe(error, cells)}
    hint = {key: getattr(error.failure, key) for key in ("mistake", "hint", "section")}
    return hint | {"text": str(error.failure._replace(mistake=""))[:MAX_CHARACTERS]}


def describe(error: BaseException, cells: list[Cell]) -> str:
    """Give the traceback with only the notebook's own lines in it."""
    if isinstance(error, NotImplementedError) and not str(error):
        ending = ["There is no answer yet: put your code in place of that line."]
    else:
        ending = traceback.format_exception_only(error)
    files = {cell.file for cell in cells}
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in files]
    text = "".join(traceback.format_list(frames[-3:]) + ending)
    text = re.sub(r'  File "cell (.*?)", line (\d+)(, in <module>)?', r"Line \2 of \1", text)
    return text.rstrip()[:MAX_CHARACTERS]
