"""The options and the printing that the commands share."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.model.summary import Summary

if TYPE_CHECKING:
    from autograder.commands.term import Term

FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

from_option = click.option(
    "--from", "folder", type=FOLDER, metavar="DIR", help="The grading folder. [default: grading]"
)
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="The CPU time for a notebook. [default: 15]",
)
adopt_option = click.option(
    "--adopt",
    multiple=True,
    metavar="STUDENT",
    help="Make their mark on the platform yours. Or: all.",
)
overwrite_option = click.option(
    "--overwrite",
    multiple=True,
    metavar="STUDENT",
    help="Replace their mark on the platform. Or: all.",
)


def grading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Those of `grade` and `pull`."""
    for option in (
        click.option("--force", is_flag=True, help="Grade again even what has not changed."),
        click.option(
            "--unconfined", is_flag=True, help="Run students' code even where it is not confined."
        ),
        timeout_option,
        click.option(
            "--jobs", type=click.IntRange(1), metavar="N", help="Processes. [default: one a core]"
        ),
        click.option(
            "--out", type=FOLDER, metavar="DIR", help="The grading folder. [default: grading]"
        ),
    ):
        command = option(command)
    return command


def tame(text: str) -> str:
    """Students choose file names and messages, and must not steer the terminal with them."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def show(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(tame(line))


def warn(line: str) -> None:
    click.echo(tame(line), err=True)


def show_summary(summary: Summary) -> None:
    folder = nearby(summary.folder)
    show(summary.lines())
    show([f"Report:   {folder / 'report.html'}", f"Grades:   {folder / 'grades.csv'}"])
    show([f"Feedback: {folder / 'feedback'}"])


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line at every tenth of a long run in a log."""
    with contextlib.ExitStack() as ending:
        bars: list[Any] = []

        def update(done: int, total: int) -> None:
            if sys.stderr.isatty():
                if not bars:
                    bar = click.progressbar(
                        length=total, label=label, show_pos=True, file=sys.stderr
                    )
                    bars.append(ending.enter_context(bar))
                bars[0].update(1)
                if done == total:
                    ending.close()
            elif total >= 50 and done % (total // 10) == 0:
                warn(f"{label}: {done} of {total}.")

        yield update


@contextlib.contextmanager
def opened(folder: Path | None) -> Iterator["Term"]:
    """The grading folder of the course that the command was run in."""
    from autograder.commands.term import open_term
    from autograder.course.folder import Course

    with open_term(Course.find(), folder, warn) as term:
        yield term
        term.warn_of_deadlines(warn)


def nearby(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
