"""Grading from Python. Heavy modules are imported late, while the fork server warms up."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from autograder.model.row import Row
from autograder.model.summary import Summary
from autograder.sandbox.launch import launcher

AnyPath = str | PathLike[str]


def _silent(*_: object) -> None:
    """The default for callbacks."""


def _paths(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(p).absolute() for p in ([given] if isinstance(given, str | PathLike) else given)]


def grade(
    paths: AnyPath | Iterable[AnyPath] = (),
    *,
    out: AnyPath | None = None,
    course: AnyPath = ".",
    assignment: str | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    force: bool = False,
    roster: AnyPath | Iterable[AnyPath] = (),
    teams: bool | None = None,
    unconfined: bool = False,
    say: Callable[[str], None] = _silent,
    progress: Callable[[int, int], None] = _silent,
) -> Summary:
    """Do what `autograder grade` does. `say` gets warnings; `progress` gets done and total."""
    with launcher() as children:
        from autograder.commands import grade as command
        from autograder.commands.grading import Options
        from autograder.course.folder import Course

        found = Course.find(Path(course))
        return command.grade(
            found,
            children,
            _paths(paths),
            Path(out or found.grading_folder).resolve(),
            assignment=assignment,
            rosters=_paths(roster),
            teams=teams,
            options=Options(jobs, timeout, force, unconfined),
            say=say,
            progress=progress,
        )


def read_grades(
    folder: AnyPath | None = None, *, course: AnyPath = ".", say: Callable[[str], None] = _silent
) -> list[Row]:
    """Every grade as it now stands. Brings `grades.csv`, feedback and the report up to date."""
    from autograder.commands.term import open_term
    from autograder.course.folder import Course

    with open_term(Course.find(Path(course)), Path(folder) if folder else None, say) as term:
        term.warn_of_deadlines(say)
        return term.publish(None).after
