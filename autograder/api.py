"""Grading from Python. Heavy modules are imported late, while the fork server warms up."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.model.row import Row
from autograder.model.summary import Summary, differences
from autograder.notebooks.quick_start import import_nbgrader
from autograder.sandbox.launch import launcher

if TYPE_CHECKING:
    from autograder.record.policy import Policy
    from autograder.record.term import Term

AnyPath = str | PathLike[str]


def _silent(*_: object) -> None:
    """The default for callbacks."""


def _paths(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(p).absolute() for p in ([given] if isinstance(given, str | PathLike) else given)]


def grade(
    paths: AnyPath | Iterable[AnyPath],
    *,
    out: AnyPath | None = None,
    course: AnyPath = ".",
    assignment: str | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    force: bool = False,
    roster: AnyPath | Iterable[AnyPath] = (),
    say: Callable[[str], None] = _silent,
    progress: Callable[[int, int], None] = _silent,
) -> Summary:
    """Do what `autograder grade` does. `say` gets warnings; `progress` gets done and total."""
    from autograder.batch.repeat import Repeat
    from autograder.course.folder import Course

    found = Course.find(Path(course))
    root, given, rosters = (
        Path(out or found.grading_folder).resolve(),
        _paths(paths),
        _paths(roster),
    )
    repeat = Repeat(found, root, [*given, *rosters], (assignment, timeout, rosters))
    if not force and (summary := repeat.recall(say)):
        return summary
    with launcher() as children:
        import_nbgrader()
        from autograder.batch.run import run_batch
        from autograder.record.folder import GradingFolder

        return run_batch(
            found,
            children,
            given,
            GradingFolder(root),
            assignment=assignment,
            jobs=jobs,
            timeout=timeout,
            force=force,
            rosters=rosters,
            repeat=repeat,
            say=say,
            progress=progress,
        )


def read_grades(
    folder: AnyPath | None = None, *, course: AnyPath = ".", say: Callable[[str], None] = _silent
) -> list[Row]:
    """Every grade as it now stands. Brings `grades.csv`, feedback and the report up to date."""
    import_nbgrader()
    from autograder.report.publish import publish

    with opened(folder, course, say) as (term, policy):
        standings = publish(term, policy).standings
    return [standing.row for standing in standings]


@contextlib.contextmanager
def opened(
    folder: AnyPath | None, course: AnyPath, say: Callable[[str], None]
) -> Iterator[tuple["Term", "Policy"]]:
    """A folder that holds finished grades, for every command but `grade`."""
    from autograder.course.folder import Course
    from autograder.record.class_standing import read_standings
    from autograder.record.folder import GradingFolder
    from autograder.record.policy import load_policy
    from autograder.record.term import open_term

    found = Course.find(Path(course))
    policy = load_policy(found.deadlines_file)
    grading = GradingFolder(Path(folder or found.grading_folder).resolve())
    grading.require_gradebook()
    with open_term(grading, found.course_id, say) as term:
        grading.require_finished()
        yield term, policy
        standings = read_standings(term, policy) if policy.terms else []
    names = found.assignment_names() if policy.terms else []
    for warning in policy.warnings(names, (alias for each in standings for alias in each.aliases)):
        say(warning)


def correct(
    student: str,
    new: str | None,
    *,
    assignment: str | None = None,
    undo: bool = False,
    folder: AnyPath | None = None,
    course: AnyPath = ".",
    say: Callable[[str], None] = _silent,
) -> list[str]:
    """Do what `autograder reassign` does or, with no `new`, `remove`. Returns what changed."""
    from autograder.batch import correcting
    from autograder.batch.run import run_batch
    from autograder.course.folder import Course
    from autograder.report.publish import catch_up, publish

    with opened(folder, course, say) as (term, policy):
        before = [standing.row for standing in catch_up(term, policy)]
        outcome = correcting.correct(term, student, new, assignment, undo)
        outdated = correcting.outdated(term, term.settle())
        command = ("remove" if new is None else "reassign") + " --undo" * undo
        after = [standing.row for standing in publish(term, policy, command).standings]
    if outdated:
        say("The tests have changed since that work last counted, so it is graded again.")
        with launcher() as children:
            found = Course.find(Path(course))
            run_batch(found, children, [], term.folder, revisit=outdated, say=say, progress=_silent)
        after = read_grades(folder, course=course)
    return [*differences(before, after), outcome]
