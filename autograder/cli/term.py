"""The commands that work on grades already made: correct, close, total and compare them."""

from pathlib import Path
from typing import Any

import click

from autograder.cli.shared import FILE, from_option, nearby, opened, show, warn

_again_option = click.option("--again", is_flag=True, help="Do it although it has just been done.")
_undo_option = click.option("--undo", is_flag=True, help="Take back this very correction.")
_scope_option = click.option(
    "--assignment", metavar="NAME", help="Only their work on this assignment, as it is now."
)


@click.command()
@click.argument("student")
@_scope_option
@from_option
@_undo_option
@_again_option
def remove(student: str, **options: Any) -> None:
    """Drop a leaver, a mistyped id or a wrong file. Nothing is deleted."""
    _correct(student, None, **options)


@click.command()
@click.argument("student")
@click.argument("new")
@_scope_option
@from_option
@_undo_option
@_again_option
def reassign(student: str, new: str, **options: Any) -> None:
    """Give work, with its marks, to the student whose it is."""
    _correct(student, new, **options)


def _correct(student: str, new: str | None, folder: Path | None, **options: Any) -> None:
    from autograder.commands.correct import correct

    with opened(folder) as term:
        show(correct(term, student, new, say=warn, **options))


@click.command()
@click.argument("name")
@from_option
@click.option("--undo", is_flag=True, help="Hide the missed items again.")
def close(name: str, folder: Path | None, undo: bool) -> None:
    """Let feedback show the rubric items that each student missed.

    They give the answer away, so do this when no more work will be taken.
    """
    from autograder.course.folder import choose_assignment
    from autograder.store.facts import Closing

    with opened(folder) as term:
        name = choose_assignment(name, list(term.ledger().filing.assignments))
        term.record.add(Closing(assignment=name, closed=not undo))
        term.publish("close")
    show([f"The feedback on {name} now {'hides' if undo else 'shows'} what each answer missed."])


@click.command()
@click.option(
    "--drop-lowest",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Leave out each person's N lowest percentages.",
)
@from_option
@click.option("-o", "--output", type=FILE, required=True, help="The CSV file to write.")
def totals(drop_lowest: int, folder: Path | None, output: Path) -> None:
    """Write the term's totals, one row a person.

    Set weights with c.Autograder.weights in nbgrader_config.py.
    """
    from autograder.course.folder import choose_assignment
    from autograder.grades import totals
    from autograder.settings import Settings

    with opened(folder) as term:
        term.outputs().check(output)
        given, names = Settings.of(term.course).weights, term.course.assignment_names()
        weights = {choose_assignment(name, names): given[name] for name in given}
        ledger, _, rows = term.publish(None)
        unplaced = totals.unplaced_work(ledger.filing.cases, bool(ledger.filing.enrolled))
        found = totals.totals(rows, weights, drop_lowest, unplaced)
        term.outputs().write(output, totals.totals_csv(found))
    show([f"Wrote {len(found)} totals to {output}.", *totals.cautions(found, unplaced)])


@click.command()
@click.option("--assignment", metavar="NAME", help="Compare this assignment only.")
@from_option
def similar(assignment: str | None, folder: Path | None) -> None:
    """List work that may have been copied, for you to judge. It changes no score."""
    from autograder.course.folder import choose_assignment
    from autograder.similar.compare import PAGE, TABLE, write_similar

    with opened(folder) as term:
        ledger = term.publish(None).ledger
        names = [n for n in term.course.assignment_names() if n in ledger.filing.assignments]
        names = [choose_assignment(assignment, names)] if assignment else names
        found = write_similar(term.course, term.folder, ledger, names, warn)
    show(f"{each.name}: {each.compared} compared, {len(each.cases)} to look at." for each in found)
    root = nearby(term.folder.root)
    show([f"Side by side: {root / PAGE}", f"As a table:   {root / TABLE}"])
