"""`questions.toml`: each graded function's tolerance, small examples and known mistakes."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from autograder.vocabulary.errors import GraderError

CATALOGUE_FILE = "questions.toml"
ANSWERS_FOLDER = "answers"
_GUIDE = "docs/writing-exercises.md lists the keys."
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


class Question(_Table):
    tolerance: Allowance = Allowance()
    axes: list[str | list[str]] = []
    examples: list[str] = []
    mistakes: list[Mistake] = []


def read_catalogue(folder: Path) -> dict[str, Question]:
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
