"""Grading from Python. Heavy modules are imported late, while the fork server warms up."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from autograder.run.launch import launcher
from autograder.vocabulary.row import Row
from autograder.vocabulary.summary import Summary

AnyPath = str | PathLike[str]


def _silent(*_: object) -> None:
    """The default for callbacks."""


def grade(
    paths: AnyPath | Iterable[AnyPath],
    *,
    out: AnyPath | None = None,
    course: AnyPath = ".",
    assignment: str | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    shared_process: bool = False,
    force: bool = False,
    say: Callable[[str], None] = _silent,
    progress: Callable[[int, int], None] = _silent,
) -> Summary:
    """Do what `autograder grade` does. `say` gets warnings; `progress` gets done and total."""
    with launcher() as children:
        from autograder.batch.run import run_batch
        from autograder.course.folder import Course
        from autograder.record.folder import GradingFolder

        found = Course.find(Path(course))
        return run_batch(
            found,
            children,
            [Path(p).absolute() for p in ([paths] if isinstance(paths, str | PathLike) else paths)],
            GradingFolder(Path(out or found.grading_folder).resolve()),
            assignment=assignment,
            jobs=jobs,
            timeout=timeout,
            shared_process=shared_process,
            force=force,
            say=say,
            progress=progress,
        )


def read_grades(
    folder: AnyPath | None = None, *, course: AnyPath = ".", say: Callable[[str], None] = _silent
) -> list[Row]:
    """Every grade as it now stands. Brings `grades.csv`, feedback and the report up to date."""
    from autograder.course.folder import Course
    from autograder.record.folder import GradingFolder
    from autograder.record.gradebook import open_gradebook
    from autograder.record.policy import load_policy
    from autograder.report.publish import publish

    found = Course.find(Path(course))
    policy = load_policy(found.deadlines_file)
    grading = GradingFolder(Path(folder or found.grading_folder).resolve())
    grading.require_gradebook()
    with grading.opened(say), open_gradebook(grading.database) as gradebook:
        grading.require_finished()
        return [standing.row for standing in publish(grading, gradebook, policy)]
