"""`questions.toml`: each function's tolerance, examples and known mistakes, and each rubric."""

import math
import tomllib
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from autograder.model.errors import GraderError

CATALOGUE_FILE = "questions.toml"
ANSWERS_FOLDER = "answers"
_GUIDE = "docs/writing-exercises.md lists the keys."
_MOST_STEPS = 100_000
_CAUSES = {
    "missing": "is missing. Add it",
    "extra_forbidden": "is no known key. Correct its spelling, or delete it",
}


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Mistake(_Table):
    name: str
    hint: str
    section: str
    edits: list[tuple[str, str]] = []
    source: str = ""
    also: list[list[tuple[str, str]]] = []
    """Other edits that make the same mistake, with other results."""
    says: str = ""
    """Words that the message of each error must hold."""
    within: float = Field(0.0, ge=0, lt=1)
    """The relative distance at which results still count as this mistake's."""

    def applied_to(self, solution: str) -> str:
        """The answer cell as a student who made this mistake would have it."""
        return self._edited(solution, self.edits)

    def forms(self, solution: str) -> list[str]:
        return [self._edited(solution, edits) for edits in [self.edits, *self.also]]

    def _edited(self, solution: str, edits: list[tuple[str, str]]) -> str:
        wrong = self.source or solution
        for old, new in edits:
            if wrong.count(old) != 1:
                raise GraderError(
                    f"The mistake {self.name!r} edits {old!r}, which occurs "
                    f"{wrong.count(old)} times in the solution. Quote text that occurs once."
                )
            wrong = wrong.replace(old, new)
        return wrong


class Allowance(_Table):
    absolute: float = 0.0
    relative: float = 0.0
    decimals: int | None = None


class RubricItem(_Table):
    points: float = Field(gt=0)
    text: str = Field(min_length=1)
    """What an answer does to earn them, as a sentence for the student."""


Rubric = tuple[RubricItem, ...]


class Steps(_Table):
    start: Decimal = Field(alias="from")
    to: Decimal
    step: Decimal = Field(Decimal(1), gt=0)

    def values(self) -> list[float]:
        count = min(int((self.to - self.start) / self.step) + 1, _MOST_STEPS)
        numbers = (self.start + n * self.step for n in range(count))
        return [int(x) if x == int(x) else float(x) for x in numbers]


class PersonalPart(_Table):
    title: str
    question: str
    """What every student reads, in Markdown."""
    yours: str
    """What differs, in words. Here and below, `{{ name }}` stands for one of `choices`."""
    solution: str
    choices: dict[str, list[Any] | Steps]
    points: float = Field(gt=0)
    """For the test of the examples, and again for each hidden test."""
    hidden: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    """Each test's calls, by its title."""

    @property
    def options(self) -> dict[str, list[Any]]:
        return {n: c.values() if isinstance(c, Steps) else c for n, c in self.choices.items()}


class Question(_Table):
    tolerance: Allowance = Allowance()
    axes: list[str | list[str]] = []
    examples: list[str] = []
    mistakes: list[Mistake] = []
    rubric: Rubric = ()
    personal: PersonalPart | None = None


def read_catalogue(folder: Path) -> dict[str, Question]:
    """The questions that every student has."""
    return {name: asked for name, asked in _read(folder).items() if not asked.personal}


def read_personal(folder: Path) -> tuple[str, Question, PersonalPart] | None:
    found = [(name, q, q.personal) for name, q in _read(folder).items() if q.personal]
    if len(found) > 1 or (found and not found[0][1].examples):
        raise GraderError(
            f"{folder / CATALOGUE_FILE} may have one personal question, which needs examples. "
            f"{_GUIDE}"
        )
    return found[0] if found else None


def _read(folder: Path) -> dict[str, Question]:
    path = folder / CATALOGUE_FILE
    if not path.exists():
        return {}
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
        return TypeAdapter(dict[str, Question]).validate_python(tables)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(x + 1 if isinstance(x, int) else x) for x in first["loc"])
        cause = _CAUSES.get(first["type"], f"is wrong: {first['msg']}. Correct it")
        raise GraderError(f"{path}: {key} {cause}. {_GUIDE}") from None
    except ValueError as error:
        raise GraderError(f"{path} is not valid TOML: {error}. Correct it there.") from None


def read_rubrics(folder: Path, most: Mapping[str, float]) -> dict[str, Rubric]:
    """By cell id. `most` gives the points of each cell that a person marks."""
    rubrics = {name: asked.rubric for name, asked in read_catalogue(folder).items() if asked.rubric}
    for name, rubric in rubrics.items():
        opening = f"{folder / CATALOGUE_FILE}: the rubric of {name}"
        if name not in most:
            raise GraderError(
                f"{opening} is for a cell that no person marks. Give it the id of a written "
                "answer's cell, or delete it."
            )
        if not math.isclose(total := sum(item.points for item in rubric), most[name]):
            raise GraderError(
                f"{opening} adds up to {total:g}, and its cell is worth {most[name]:g}. "
                "Change the points of one or the other."
            )
    return rubrics
