"""A question of which each student has a version: drawn from the course's seed, and frozen.

The source notebook does not have its cells. They are made here, from `questions.toml`.
"""

import hashlib
import math
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import count, permutations
from typing import Any

import jinja2

from autograder.checks.catalogue import PersonalPart, Question
from autograder.checks.checker import version_number
from autograder.checks.literal import literal, rounded
from autograder.checks.mistakes import freeze_question
from autograder.checks.recording import RecordingChecker
from autograder.checks.values import Tolerance, differ
from autograder.model.errors import GraderError
from autograder.notebooks import cells, syntax
from autograder.notebooks.cells import Cell

VERSIONS = 40
ID_CELL = "student_id"
STAMP = re.compile(r"^# Versions drawn as ([0-9a-f]{8})\.", re.MULTILINE)
# At most this share of classmates may have an answer that earns marks for one's own version.
_MOST_ALIKE = 1 / 20
_LOAD_CHECKER = "from autograder.checks import load_checker\nchecker = load_checker(globals())"
_TEMPLATES = jinja2.Environment(undefined=jinja2.StrictUndefined)


@dataclass
class Personal:
    name: str
    """Of the function, and so of its cell."""
    question: Question
    part: PersonalPart
    seed: str
    choices: list[dict[str, Any]] = field(init=False)
    solutions: list[str] = field(init=False)
    frozen: list[dict[str, Any]] = field(default_factory=list)
    """What the released checker knows of each version."""
    hidden: list[dict[str, dict[str, Any]]] = field(default_factory=list)
    """For each version and each hidden test, the solution's value on each call."""

    def __post_init__(self) -> None:
        self.choices = _draw(self.part.options, f"{self.seed}/{self.name}")
        self.solutions = [self._filled(self.part.solution, each).strip() for each in self.choices]

    @property
    def stamp(self) -> str:
        """Changes if any id would get another version."""
        return hashlib.sha256(ascii((self.seed, self.choices)).encode()).hexdigest()[:8]

    @property
    def test_ids(self) -> list[str]:
        hidden = (f"{self.name}_hidden_{n}" for n in range(1, len(self.part.hidden) + 1))
        return [f"{self.name}_examples", *hidden]

    def version_for(self, student_id: str) -> int:
        return version_number(student_id, self.stamp, len(self.choices))

    def id_cell(self, student_id: str = "") -> str:
        return (
            f'student_id = "{student_id}"  # Type your student id between the quotes.\n'
            f'checker.show_version("{self.name}", student_id)'
        )

    def answers(self, number: int) -> dict[str, str]:
        """By cell id, what a student who has this version writes."""
        its_id = next(id_ for n in count() if self.version_for(id_ := f"sample-{n}") == number)
        return {ID_CELL: self.id_cell(its_id), self.name: self.solutions[number]}

    def pinned(self, test: str, number: int) -> str:
        """The test for this version, whatever the student's code does to the id."""
        return test.replace(f'("{self.name}", student_id)', f'("{self.name}", number={number})')

    def opening_cells(self, *, with_checker: bool) -> list[Cell]:
        marks = _marks(self.part.points * len(self.test_ids))
        text = (
            f"## Your own part: {self.part.title}\n\nThis part is worth {marks}, on top of those "
            "above. Its numbers depend on your student id, so a classmate's answer will not fit."
            f"\n\n{self.part.question.strip()}\n\nType your id in the next cell and run it to read "
            "your version. Leave the id there: you are marked on the version that it shows."
        )
        return [
            _cell(f"{self.name}_question", text, locked=True, is_code=False),
            *[_cell(cells.CHECKER_ID, _LOAD_CHECKER, locked=True)] * with_checker,
            _cell(ID_CELL, self.id_cell()),
            _cell(self.name, self.solutions[0], solution=True),
        ]

    def test_cells(self, opening: str, closing: str) -> list[Cell]:
        marks, asked = _marks(self.part.points), f'("{self.name}", student_id)'
        sources = [
            f"# Your version, on small examples ({marks})\nchecker.check_version{asked}\n"
            f"# Versions drawn as {self.stamp}."
        ]
        for title in self.part.hidden:
            values = literal(rounded([version[title] for version in self.hidden], digits=13))
            sources.append(
                f"# Hidden: {title} ({marks})\n### {opening}\n"
                f"version = checker.use_version{asked}\n"
                f"checker.solution_values = checker.thaw({values!r})[version]\n"
                f'checker.check_against_solution("{self.name}", list(checker.solution_values))\n'
                f"### {closing}"
            )
        return [
            _cell(name, source, grade=True, locked=True, points=self.part.points)
            for name, source in zip(self.test_ids, sources, strict=True)
        ]

    def freeze(self, namespace: dict[str, Any]) -> dict[str, Any]:
        """Run every version's solution and mistakes, among the names of the solved notebook."""
        for choice, solution in zip(self.choices, self.solutions, strict=True):
            try:
                self._freeze_version(choice, solution, dict(namespace))
            except Exception as error:
                cause = error if isinstance(error, GraderError) else repr(error)
                raise GraderError(f"{self.name}, in the version with {choice}: {cause}") from None
        self._require_difference()
        return {"versions": self.frozen, "stamp": self.stamp}

    def _freeze_version(self, choice: dict[str, Any], solution: str, names: dict[str, Any]) -> None:
        told = self.question.model_dump(exclude={"personal"})
        question = Question.model_validate(self._filled(told, choice))
        if syntax.parse(solution) is None:
            raise GraderError("The solution is not valid Python.")
        exec(cells.compile_statements(syntax.statements(solution), self.name), names)
        known = {self.name: question.model_dump(include={"tolerance", "axes"})}
        checker = RecordingChecker(names, known)
        yours = " ".join(self._filled(self.part.yours, choice).split())
        self.frozen.append(
            freeze_question(self.name, question, solution, checker) | {"yours": yours}
        )
        self.hidden.append(
            {
                title: {call: checker.exact_value(self.name, call) for call in calls}
                for title, calls in self.part.hidden.items()
            }
        )

    def _require_difference(self) -> None:
        """A student's classmate has the same version 1 time in `VERSIONS`, and that counts too."""
        tolerance = Tolerance(self.question.tolerance.absolute, self.question.tolerance.relative)
        tests = [
            [known["examples"], *hidden.values()]
            for known, hidden in zip(self.frozen, self.hidden, strict=True)
        ]
        alike = [
            (one, other)
            for one, other in permutations(range(len(tests)), 2)
            if not all(map(differ, tests[one], tests[other], [tolerance] * len(tests[one])))
        ]
        if (len(alike) + len(tests)) / len(tests) ** 2 > _MOST_ALIKE:
            one, other = (self.choices[number] for number in alike[0])
            raise GraderError(
                f"Too many versions of {self.name} pass each other's tests, as {one} and {other} "
                "do. Make every test depend on every choice, or set the choices further apart."
            )

    def _filled(self, told: Any, choice: dict[str, Any]) -> Any:
        """With each `{{ name }}` in any of its texts replaced."""
        if isinstance(told, dict):
            return {key: self._filled(value, choice) for key, value in told.items()}
        if isinstance(told, list | tuple):
            return [self._filled(item, choice) for item in told]
        if not isinstance(told, str) or "{{" not in told:
            return told
        try:
            return _template(told).render(choice)
        except jinja2.TemplateError as error:
            raise GraderError(
                f"{self.name}: {error}, in {told.strip()[:60]!r}. "
                f"Its choices are {', '.join(choice)}."
            ) from None


_template = cache(_TEMPLATES.from_string)


def _draw(options: dict[str, list[Any]], seed: str) -> list[dict[str, Any]]:
    """By `random()` alone, the one method whose results Python promises never to change."""
    total = math.prod(map(len, options.values()))
    if total < 1 / _MOST_ALIKE:
        raise GraderError(
            f"The choices of a personal question make {total} versions. Give it enough for "
            f"{1 / _MOST_ALIKE:.0f} or more, so that classmates seldom share one."
        )
    draw, drawn = random.Random(seed), dict[int, None]()
    while len(drawn) < min(VERSIONS, total):
        drawn[int(draw.random() * total)] = None
    return [dict(_combination(options, index)) for index in drawn]


def _combination(options: dict[str, list[Any]], index: int) -> Iterator[tuple[str, Any]]:
    for name in sorted(options):
        index, place = divmod(index, len(options[name]))
        yield name, options[name][place]


def _marks(points: float) -> str:
    return f"{points:g} mark{'s' * (points != 1)}"


def _cell(name: str, source: str, *, is_code: bool = True, **marks: Any) -> Cell:
    flags = dict.fromkeys(("grade", "locked", "solution", "task"), False)
    metadata = {"nbgrader": {**flags, "grade_id": name, "schema_version": 3, **marks}}
    cell = {"cell_type": "markdown", "id": name, "metadata": metadata, "source": source}
    code: dict[str, Any] = {"cell_type": "code", "outputs": [], "execution_count": None}
    return cells.as_node({**cell, **code} if is_code else cell)
