"""What a notebook asks, and how each test is run. Only this module reads a test's text for it."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from autograder.course.packages import imported_modules
from autograder.notebooks import cells, syntax
from autograder.notebooks.cells import Cell, Notebook

# With these, a test could run a student's text as code, or change the process that it runs in.
_UNSAFE_OUTSIDE = frozenset("eval exec compile pickle subprocess system setattr delattr".split())


class Place(StrEnum):
    """Where a test runs: outside the student's process, inside it, or once in each."""

    OUTSIDE = "outside"
    INSIDE = "inside"
    BOTH = "both"


@dataclass(frozen=True)
class Test:
    answer: str
    """The id of the answer cell that it is about."""
    functions: tuple[str, ...]
    """The questions that it names to the checker."""
    hidden: bool
    place: Place
    proved: bool = True
    """False if the solution does not pass it."""


@dataclass(frozen=True)
class Asked:
    """A cell that carries marks."""

    id: str
    title: str
    points: float
    test: Test | None
    """None where a person marks it."""


@dataclass(frozen=True)
class Manifest:
    questions: tuple[Asked, ...]
    answer_names: Mapping[str, frozenset[str]]
    """For each code answer, the names that it gives to the instructor's cells."""
    modules: frozenset[str]
    """What the cells and the solution cannot run without."""
    tests_can_wait: bool
    """Whether the tests mean the same after all the cells as where they stand."""
    seconds: Mapping[str, float] = field(default_factory=dict)
    """The solution's CPU time in each cell, by its id or else its text."""

    @property
    def tests(self) -> dict[str, Test]:
        return {asked.id: asked.test for asked in self.questions if asked.test}

    @property
    def places(self) -> set[Place]:
        return {test.place for test in self.tests.values()}

    def with_tests(self, tests: Mapping[str, Test]) -> "Manifest":
        questions = (replace(q, test=tests.get(q.id, q.test)) for q in self.questions)
        changed = replace(self, questions=tuple(questions))
        waits = self.tests_can_wait and changed.places <= {Place.OUTSIDE}
        return replace(changed, tests_can_wait=waits)

    def moved_inside(self, names: set[str]) -> "Manifest":
        return self.with_tests({n: replace(self.tests[n], place=Place.INSIDE) for n in names})


def manifest_of(master: Notebook, released: Notebook, solutions: Mapping[str, str]) -> Manifest:
    """As far as it can be read. `Grader.prove` runs the solution to settle the rest."""
    solved = [
        (cell, syntax.statements(solutions.get(cells.grade_id(cell), cell.source)))
        for cell in filter(cells.is_code, master.cells)
    ]
    names = dict(_answer_names(master, solutions))
    manifest = Manifest(
        questions=tuple(_questions(master, released, names)),
        answer_names=names,
        modules=frozenset(imported_modules(node for _, body in solved for node in body)),
        tests_can_wait=not _rebinds_an_answer(solved, names),
    )
    return manifest.with_tests({})


def _answer_names(
    master: Notebook, solutions: Mapping[str, str]
) -> Iterator[tuple[str, frozenset[str]]]:
    code = list(filter(cells.is_code, master.cells))
    given = [c for c in code if cells.is_read_only(c) and cells.grade_id(c) != cells.CHECKER_ID]
    wanted = frozenset().union(*(syntax.names_used(cell.source) for cell in given))
    for cell in filter(cells.is_answer, code):
        stub = syntax.statements(cell.source)
        solved = syntax.statements(solutions.get(cells.grade_id(cell), ""))
        declared = {node.name for node in stub if isinstance(node, syntax.DEFINITIONS)}
        yield cells.grade_id(cell), wanted & syntax.names_bound(solved + stub) | declared


def _rebinds_an_answer(
    solved: list[tuple[Cell, list[ast.stmt]]], names: Mapping[str, frozenset[str]]
) -> bool:
    """As a cell does that hands out part 1's solution, for part 2 to build on."""
    answered: set[str] = set()
    for cell, body in solved:
        if not cells.is_test(cell) and answered & syntax.global_names(syntax.unparse(body))[0]:
            return True
        answered |= names.get(cells.grade_id(cell), frozenset())
    return False


def _questions(
    master: Notebook, released: Notebook, answers: Mapping[str, frozenset[str]]
) -> Iterator[Asked]:
    has_checker = any(map(cells.is_frozen_checker, master.cells))
    heading = answer_above = ""
    for cell, shown in zip(master.cells, released.cells, strict=True):
        name = cells.grade_id(cell)
        if not cells.is_code(cell) and not cells.is_answer(cell):
            heading = next(iter(re.findall(r"^#+ +(.+)", shown.source, re.M)[::-1]), heading)
        answer_above = name if name in answers else answer_above
        if (points := cells.points(cell)) is None:
            continue
        if not cells.is_test(cell):
            yield Asked(name, heading or name, points, None)
            continue
        nodes = list(ast.walk(syntax.parse(cell.source) or ast.Module([], [])))
        functions = tuple(dict.fromkeys(_checked(nodes))) if has_checker else ()
        answer = next((function for function in functions if function in answers), answer_above)
        test = Test(answer, functions, cell.source != shown.source, _place(nodes, functions))
        yield Asked(name, _title(shown.source) or name, points, test)


def _checked(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Call(
                ast.Attribute(ast.Name(cells.CHECKER_ID), method), [ast.Constant(str(name)), *_]
            ) if method.startswith("check"):
                yield name


def _place(nodes: list[ast.AST], functions: tuple[str, ...]) -> Place:
    if functions and not any(isinstance(node, ast.Assert | ast.With) for node in nodes):
        return Place.OUTSIDE
    for node in nodes:
        patches = isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
        if patches or getattr(node, "id", getattr(node, "attr", "")) in _UNSAFE_OUTSIDE:
            return Place.INSIDE
    return Place.BOTH


def _title(source: str) -> str:
    """A test's opening comment or docstring, less any "(2 marks)"."""
    opening = re.match(r'\s*(?:#+|""")(.*)', source)
    return re.sub(r"\(\d+ marks?\)", "", opening[1]).strip('" ') if opening else ""
