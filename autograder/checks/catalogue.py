"""`questions.toml`: each graded function's tolerance, small examples and known mistakes."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from autograder.vocabulary.errors import GraderError

CATALOGUE_FILE = "questions.toml"
ANSWERS_FOLDER = "answers"


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Mistake(_Table):
    name: str
    hint: str
    section: str
    edits: list[tuple[str, str]] = []
    source: str = ""

    def applied_to(self, solution: str) -> str:
        """The answer cell as a student who made this mistake would have it."""
        wrong = self.source or solution
        for old, new in self.edits:
            if wrong.count(old) != 1:
                raise GraderError(
                    f"The mistake {self.name!r} edits {old!r}, which occurs "
                    f"{wrong.count(old)} times in the solution. It must occur once."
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
        raise GraderError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except ValueError as error:
        raise GraderError(f"{path}: {error}") from None
