"""The `initlab` command. Each subcommand imports what it needs, so `--help` answers at once."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import initlab

if TYPE_CHECKING:
    from initlab.numerics.stability import ActivationProfile

__all__ = ["main"]


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="initlab")
def main() -> None:
    """How a neural network's weights should start."""


@main.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help="Judge a stack of N layers.")
@click.option("--csv", "as_csv", is_flag=True, help="Write CSV, at full precision.")
def table(names: tuple[str, ...], depth: int | None, as_csv: bool) -> None:
    """Compare activations' stability across depth.

    With no NAME, computes the eleven rows of AnyInit's table.
    """
    from initlab.numerics.published import published_table
    from initlab.reports import format_csv, format_table

    chosen = names or [row.activation for row in published_table()]
    profiles = [_profile(name, depth) for name in chosen]
    click.echo(format_csv(profiles) if as_csv else format_table(profiles))


@main.command()
@click.argument("name")
@click.option(
    "--depth", type=click.IntRange(min=1), metavar="N", required=True, help="The number of layers."
)
def report(name: str, depth: int) -> None:
    """Explain one activation's verdict in a stack of N layers."""
    from initlab.reports import format_report

    click.echo(format_report(_profile(name, depth)))


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--practice", is_flag=True, help="No personal questions, for marks that do not count."
)
def new(folder: Path, practice: bool) -> None:
    """Write your own copy of the course into a new or empty folder."""
    from initlab.working_copy import make_personal, write_working_copy

    try:
        write_working_copy(folder)
        if not practice:
            click.echo("Drawing and checking your personal questions. This takes a few minutes.")
            if not make_personal(folder):
                raise click.ClickException(
                    f"The course is in {folder}, but its personal questions are not released. "
                    "Mend what is said above, and run `autograder release` there."
                )
    except OSError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Wrote the course to {folder}. Its README.md lists the commands.")


def _profile(name: str, depth: int | None) -> "ActivationProfile":
    try:
        return initlab.activation_profile(name, depth)
    except initlab.ActivationError as error:
        raise click.BadParameter(str(error), param_hint="NAME") from error
