"""Writes the solution's and the known mistakes' values into a notebook, in place of their code.

A released notebook can then give a hint with no implementation in it, and a hidden test can
compare with the solution wherever it runs, stock `nbgrader autograde` included.
"""

import ast
import base64
import contextlib
import io
import re
import zlib
from importlib.resources import files
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions, NbGraderPreprocessor

from autograder.checks.catalogue import CATALOGUE_FILE, read_catalogue, read_personal
from autograder.checks.checker import CheckFailed, lookalike
from autograder.checks.literal import literal, rounded
from autograder.checks.mistakes import freeze_question
from autograder.checks.personal import Personal
from autograder.checks.recording import RecordingChecker, load_checker
from autograder.model.errors import GraderError
from autograder.notebooks import cells, syntax
from autograder.notebooks.cells import Cell, Notebook

_CHECKER_FILES = ("values.py", "patterns.py", "checker.py")
_OWN_IMPORT = re.compile(r"^from autograder\..*\n", re.MULTILINE)
_CHECKER_CELL = """\
# @title The checker, which tests your answers and gives hints. Run this cell as it is.
# The long line is its Python code, compressed. To read it, run print(checker.source) afterwards.
import base64, zlib
checker = {{"__name__": "checker"}}
checker["source"] = zlib.decompress(base64.b64decode("{packed}")).decode()
exec(checker["source"], checker)
{ending}"""


class FreezeChecks(NbGraderPreprocessor):  # type: ignore[misc]
    """The first step of `nbgrader generate_assignment` for notebooks that use the checker."""

    def preprocess(self, nb: Notebook, resources: Any) -> tuple[Notebook, Any]:
        if any(map(cells.is_frozen_checker, nb.cells)):  # nbgrader may list this step twice.
            return nb, resources
        # Otherwise mending a hidden test would change the students' notebook.
        nb.metadata.pop(cells.MADE_FROM_TEXT, None)
        hidden = ClearHiddenTests(config=self.config)
        folder = Path(resources["metadata"]["path"]).resolve()
        personal = resources["personal"] = self._personal(folder, resources["metadata"]["name"])
        if personal:
            solutions = ClearSolutions(config=self.config)
            _add_personal(nb, personal)
            _require_one_stub(
                personal, solutions.begin_solution_delimeter, solutions.end_solution_delimeter
            )
        freeze(nb, folder, hidden.begin_test_delimeter, hidden.end_test_delimeter, personal)
        return nb, resources

    def _personal(self, folder: Path, notebook: str) -> Personal | None:
        """Of several notebooks, the last has it."""
        seed = self.config.get("Autograder", {}).get("personal_seed")
        if isinstance(seed, dict):
            for name in (name for name in seed if not (folder.parent / name).is_dir()):
                raise GraderError(f"personal_seed names {name!r}, which is no assignment's folder.")
            seed = seed.get(folder.name)
        is_last = notebook == max(path.stem for path in folder.glob("[!.]*.ipynb"))
        found = read_personal(folder) if seed and is_last else None
        return Personal(*found, seed=str(seed)) if found else None


def _add_personal(notebook: Notebook, personal: Personal) -> None:
    """After the last question, and so before any closing words."""
    taken = {cells.grade_id(cell) for cell in notebook.cells}
    added = personal.opening_cells(with_checker=cells.CHECKER_ID not in taken)
    for name in sorted(taken & {*map(cells.grade_id, added), *personal.test_ids}):
        raise GraderError(f"The personal question needs the cell id {name!r}. Rename that cell.")
    after = max((i + 1 for i, cell in enumerate(notebook.cells) if cells.grade_id(cell)), default=0)
    notebook.cells[after:after] = added
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    for number, cell in enumerate(notebook.cells):
        cell.setdefault("id", f"cell-{number}")


def _require_one_stub(personal: Personal, opening: str, closing: str) -> None:
    solution = personal.part.solution
    removed = _lines_between(solution, opening, closing)
    kept = (line for n, line in enumerate(solution.split("\n"), 1) if n not in removed)
    if removed and any("{{" in line for line in kept):
        raise GraderError(
            f"Every student gets the same stub of {personal.name}, so each {{{{ choice }}}} in its "
            f"solution must stand between {opening} and {closing}."
        )


def freeze(
    notebook: Notebook,
    folder: Path,
    hidden_opening: str,
    hidden_closing: str = "END HIDDEN TESTS",
    personal: Personal | None = None,
) -> None:
    by_id = {cells.grade_id(cell): cell for cell in notebook.cells}
    catalogue = read_catalogue(folder)
    _require_cells(catalogue.keys() - by_id.keys(), folder)
    checker_cell = by_id.get(cells.CHECKER_ID)
    if checker_cell is None or not cells.is_source_checker(checker_cell):
        if personal:
            raise GraderError("A personal question needs the cell id 'checker'. Rename that cell.")
        return
    questions = _outline(notebook)
    with cells.working_in(folder), contextlib.redirect_stdout(io.StringIO()):
        checker = load_checker(cells.bare_namespace(), folder)
        checker.namespace["checker"] = checker
        for cell, support in cells.with_support(notebook.cells):
            if cell is not checker_cell:
                hidden = _lines_between(cell.source, hidden_opening, hidden_closing)
                _run_source_cell(cell, support, checker, hidden)
        for name, question in catalogue.items():
            if name in by_id and cells.is_code(by_id[name]):
                frozen = freeze_question(name, question, by_id[name].source, checker)
                questions[name] = questions.get(name, {}) | frozen
        if personal:
            questions[personal.name] |= personal.freeze(checker.namespace)
            questions[personal.name]["defines"] = [personal.name]
            after = notebook.cells.index(by_id[personal.name]) + 1
            notebook.cells[after:after] = personal.test_cells(hidden_opening, hidden_closing)
    checker_cell.source = _checker_source(questions)
    cells.fold(checker_cell)


def _checker_source(questions: dict[str, Any]) -> str:
    """A few lines, since some editors show a folded cell whole."""
    code = "\n".join(files(__package__).joinpath(n).read_text("utf-8") for n in _CHECKER_FILES)
    code = f"{_OWN_IMPORT.sub('', code)}\nQUESTIONS = {literal(questions)}\n"
    code += "Checker.source = source\n"
    packed = base64.b64encode(zlib.compress(code.encode(), 9)).decode()
    return _CHECKER_CELL.format(packed=packed, ending=cells.CHECKER_ENDING)


def _require_cells(tables: set[str], folder: Path) -> None:
    """Each table that is not for this notebook must be for another in the folder."""
    if not tables:
        return
    notebooks = (nbformat.reads(path.read_text("utf-8-sig"), 4) for path in folder.glob("*.ipynb"))
    every = [cell for notebook in notebooks for cell in notebook.cells]
    answers = sorted(cells.grade_id(c) for c in every if cells.is_answer(c) and cells.is_code(c))
    for name in sorted(tables - set(map(cells.grade_id, every))):
        ids = lookalike(name, answers) or ", ".join(answers) or "no cell is marked as one"
        raise GraderError(
            f"{CATALOGUE_FILE} has a table [{name}], but no cell has that id. Give the table the "
            f"id of its answer cell ({ids}), or delete it."
        )


def _outline(notebook: Notebook) -> dict[str, dict[str, Any]]:
    """For each answer: what it defines, the earlier ones it builds on, and every name in use."""
    code = {
        index: syntax.statements(cell.source)
        for index, cell in enumerate(notebook.cells)
        if cells.is_code(cell)
    }
    answers = {index for index in code if cells.is_answer(notebook.cells[index])}
    shown = [cell for cell in notebook.cells if cells.is_code(cell) and not cells.is_answer(cell)]
    # A name that only the solution has is neither the student's business nor to be given away.
    words = {word for cell in shown for word in re.findall(r"\w+", cell.source)}
    given = words & set().union(*map(syntax.names_bound, code.values()))
    outline: dict[str, dict[str, Any]] = {}
    for index in sorted(answers):
        cell = notebook.cells[index]
        used = syntax.names_used(cell.source)
        direct = [name for name, part in outline.items() if used & set(part["defines"])]
        needs = {*direct, *(name for part in direct for name in outline[part]["needs"])}
        defined = {node.name for node in code[index] if isinstance(node, syntax.DEFINITIONS)}
        outline[cells.grade_id(cell)] = {
            "defines": sorted(defined & given),
            "needs": [name for name in outline if name in needs],
            "given": sorted(name for name in given if lookalike(name, given)),
        }
    return outline


def _lines_between(source: str, opening: str, closing: str) -> list[int]:
    """Their numbers, from 1."""
    found, inside = [], False
    for number, line in enumerate(source.split("\n"), start=1):
        inside = opening in line or (inside and closing not in line)
        found += [number] if inside else []
    return found


def _run_source_cell(
    cell: Cell, support: list[ast.stmt], checker: RecordingChecker, hidden: list[int]
) -> None:
    name = cells.grade_id(cell)
    whole = cells.is_answer(cell) or cells.is_test(cell)
    checker.solution_values = {}
    try:
        for node in syntax.statements(cell.source) if whole else support:
            visible = list(checker.checks)
            exec(cells.compile_statements([node], name), checker.namespace)
            if any(node.lineno <= line <= (node.end_lineno or 0) for line in hidden):
                checker.checks = visible
        values = literal(rounded(checker.solution_values, digits=13))
    except (GraderError, CheckFailed) as error:
        raise GraderError(f"In cell {name!r}: {' '.join(str(error).split())}") from None
    except Exception as error:
        raise GraderError(
            f"The solution fails in cell {name!r}, at line {node.lineno}: {type(error).__name__}: "
            f"{error}. Run the source notebook from the top, and correct that line. It can use "
            "only what answer cells and read-only cells above it define."
        ) from None
    if not checker.solution_values:
        return
    lines = cell.source.split("\n")
    if any("check_against_solution" in x for n, x in enumerate(lines, 1) if n not in hidden):
        raise GraderError(
            f"In cell {name!r}, check_against_solution is visible, and a student's notebook has "
            "no solution. Move it between the hidden tests' markers, or use checker.check."
        )
    lines.insert(hidden[0] if hidden else 0, f"checker.solution_values = checker.thaw({values!r})")
    cell.source = "\n".join(lines)
