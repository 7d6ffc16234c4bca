"""The options and the printing that the commands share."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from autograder.commands.term import Term

FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

from_option = click.option(
    "--from", "folder", type=FOLDER, metavar="DIR", help="The grading folder. [default: grading]"
)


def tame(text: str) -> str:
    """Students choose file names and messages, and must not steer the terminal with them."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def show(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(tame(line))


def warn(line: str) -> None:
    click.echo(tame(line), err=True)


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
