"""The grader's own settings: `c.Autograder` in `nbgrader_config.py`."""

import os
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from autograder.course.folder import CONFIG_FILE, Course
from autograder.intake.archive import ArchiveLimits
from autograder.model.errors import GraderError
from autograder.sandbox.launch import Launcher
from autograder.sandbox.limits import Limits

if TYPE_CHECKING:
    from autograder.score.grader import Grader

_AN_HOUR = 3600


class Handout(BaseModel):
    """What `autograder release --zip` adds to the exercises."""

    model_config = ConfigDict(extra="forbid")

    build: list[str] = []
    """A command to run first, in the course's folder."""
    files: dict[str, str] = {}
    """For each name in the handout, a file or folder of the course."""
    packages: list[str] = []
    """Installed packages to copy in."""
    requirements: list[str] = []
    """What those need from PyPI, beyond the grader's own needs."""


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    limits: Limits = Limits()
    archive_limits: ArchiveLimits = ArchiveLimits()
    personal_seed: str | int | dict[str, str | int] = ""
    """Turns personal questions on, and decides their versions. Or one for each assignment."""
    reading: list[str] = []
    """Patterns for the course's files that any student may quote, which `similar` discounts."""
    private_packages: list[str] = []
    gradescope_packages: list[str] = []
    handout: Handout = Handout()
    weights: dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = {}
    """What each assignment is worth in `autograder totals`."""

    @classmethod
    def of(cls, course: Course | None, timeout: float | None = None) -> "Settings":
        given = dict(course.config.get("Autograder", {})) if course else {}
        if course and (inherited := _nbgraders_timeout(course)):
            given["limits"] = {"timeout": inherited, **given.get("limits", {})}
        if timeout is not None:
            given["limits"] = {**given.get("limits", {}), "timeout": timeout}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            setting = ".".join(map(str, first["loc"]))
            raise GraderError(f"{CONFIG_FILE}: c.Autograder.{setting}: {first['msg']}.") from None

    def grader(
        self, launcher: Launcher, private: Iterable[Path], *, all_inside: bool = False
    ) -> "Grader":
        """One whose children can read neither the `private` paths nor the private packages."""
        # Slow to import, and most commands grade nothing.
        from autograder.sandbox.guard.policy import Policy, readable
        from autograder.sandbox.sandbox import Sandbox
        from autograder.score.grader import Grader

        hidden = [*private, launcher.scratch_root]
        for spec in filter(None, map(find_spec, self.private_packages)):
            hidden += map(Path, spec.submodule_search_locations or [spec.origin or os.devnull])
        sandbox = Sandbox(launcher, Policy(self.limits, readable(hidden)))
        return Grader(sandbox, all_inside)


def _nbgraders_timeout(course: Course) -> float | None:
    """Enough that a cell, which gets a third, has the time that the course allows it."""
    for section in ("Execute", "ExecutePreprocessor"):
        if "timeout" in (settings := course.config.get(section, {})):
            seconds = settings["timeout"]
            return 3 * seconds if isinstance(seconds, int | float) and seconds > 0 else _AN_HOUR
    return None
