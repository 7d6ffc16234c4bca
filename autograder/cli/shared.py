"""The options and the printing that the commands share."""

from collections.abc import Iterable
from pathlib import Path

import click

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


def nearby(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
