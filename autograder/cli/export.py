"""`autograder export`: the options of the files that go back to a platform."""

from pathlib import Path
from typing import Any

import click

from autograder.cli.shared import (
    EXISTING_FILE,
    FILE,
    adopt_option,
    from_option,
    opened,
    overwrite_option,
    show,
)

_TARGETS = ["canvas", "moodle", "blackboard", "brightspace", "nbgrader"]


@click.command()
@click.option("--roster", type=EXISTING_FILE, help="The platform's own file of grades, to fill in.")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="The file to upload."
)
@click.option("--feedback", type=FILE, metavar="ZIP", help="Also write the feedback as one zip.")
@click.option(
    "--to",
    "platform",
    type=click.Choice(_TARGETS, case_sensitive=False),
    help="The platform, if the file leaves it open.",
)
@click.option("--assignment", metavar="NAME", help="The assignment, if the file leaves it open.")
@click.option("--column", metavar="TITLE", help="The column to fill, if it is not clear.")
@click.option(
    "--all-columns/--only-column",
    help="Keep every row and column of the file. [default: --only-column]",
)
@adopt_option
@overwrite_option
@click.option("--resend", is_flag=True, help="Include the marks and pages that have not changed.")
@click.option("--individually", is_flag=True, help="Canvas is set to mark a group's members apart.")
@from_option
def export(folder: Path | None, **options: Any) -> None:
    """Write the final marks as the file that your platform takes.

    With --to nbgrader, the output is a new folder that stock nbgrader opens.
    """
    from autograder.commands import export as command
    from autograder.course.folder import choose_assignment

    if (options["platform"] == "nbgrader") == bool(options["roster"]):
        raise click.UsageError("Give either --roster FILE or --to nbgrader.")
    with opened(folder) as term:
        if options["roster"]:
            show(command.export(term, command.Request(**options)))
        else:
            wanted, names = options["assignment"], list(term.ledger().filing.assignments)
            name = wanted and choose_assignment(wanted, names)
            show(command.export_to_nbgrader(term, options["output"], name))
