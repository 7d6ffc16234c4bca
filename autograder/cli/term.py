"""The commands that work on grades already made: correct, total, compare and export them."""

from pathlib import Path
from typing import Any

import click

import autograder
from autograder import api
from autograder.cli.shared import EXISTING_FILE, FILE, from_option, nearby, show, warn
from autograder.model.errors import GraderError

_PLATFORMS = click.Choice(["canvas", "moodle", "blackboard", "brightspace"], case_sensitive=False)
_undo_option = click.option("--undo", is_flag=True, help="Take back this very correction.")
_scope_option = click.option(
    "--assignment", metavar="NAME", help="Only their work on this assignment, as it is now."
)


@click.command()
@click.argument("student")
@_scope_option
@from_option
@_undo_option
def remove(student: str, **options: Any) -> None:
    """Drop a leaver, a mistyped id or a wrong file. Nothing is deleted."""
    show(api.correct(student, None, say=warn, **options))


@click.command()
@click.argument("student")
@click.argument("new")
@_scope_option
@from_option
@_undo_option
def reassign(student: str, new: str, **options: Any) -> None:
    """Give work, with its marks, to the student whose it is."""
    show(api.correct(student, new, say=warn, **options))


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
    from autograder.course.folder import Course, choose_assignment
    from autograder.record.folder import GradingFolder
    from autograder.report import totals
    from autograder.settings import Settings

    course = Course.find()
    grading = GradingFolder((folder or course.grading_folder).resolve())
    if output.resolve() in (grading.database, grading.grades_csv, grading.history_csv):
        raise GraderError(f"{output} belongs to the grading folder. Give the totals another name.")
    given = Settings.of(course).weights
    weights = {choose_assignment(name, course.assignment_names()): given[name] for name in given}
    found = totals.totals(autograder.read_grades(folder, say=warn), weights, drop_lowest)
    totals.write_totals(found, output)
    show([f"Wrote {len(found)} totals to {output}.", *totals.cautions(found)])


@click.command()
@click.option("--assignment", metavar="NAME", help="Compare this assignment only.")
@from_option
def similar(assignment: str | None, folder: Path | None) -> None:
    """List work that may have been copied, for you to judge. It changes no score."""
    from autograder.course.folder import Course, choose_assignment
    from autograder.report.publish import publish
    from autograder.similar.compare import PAGE, TABLE, write_similar

    course = Course.find()
    with api.opened(folder, ".", warn) as (term, policy):
        standings = publish(term, policy).standings
        graded = {each.row.assignment for each in standings}
        names = [name for name in course.assignment_names() if name in graded]
        names = [choose_assignment(assignment, names)] if assignment else names
        found = write_similar(course, term, standings, names, warn)
    show(f"{each.name}: {each.compared} compared, {len(each.cases)} to look at." for each in found)
    root = nearby(term.folder.root)
    show([f"Side by side: {root / PAGE}", f"As a table:   {root / TABLE}"])


@click.command()
@click.option("--to", "platform", type=_PLATFORMS, required=True, help="The platform.")
@click.option("--roster", type=EXISTING_FILE, required=True, help="Its gradebook export.")
@click.option("--column", metavar="TITLE", help="The column to fill, if it is not clear.")
@click.option("--assignment", metavar="NAME", help="The assignment, if it is not clear.")
@from_option
@click.option("-o", "--output", type=FILE, required=True, help="The file to upload.")
@click.option(
    "--only-column",
    is_flag=True,
    help="Leave out other assignments' columns, so that the upload cannot undo their marks.",
)
@click.option("--feedback", type=FILE, metavar="ZIP", help="Also write the feedback as one zip.")
def export(
    platform: str,
    roster: Path,
    column: str | None,
    assignment: str | None,
    folder: Path | None,
    output: Path,
    only_column: bool,
    feedback: Path | None,
) -> None:
    """Fill one column of your own gradebook export, ready to upload."""
    from autograder.course.folder import Course, choose_assignment
    from autograder.export import fill_roster, write_feedback_zip
    from autograder.record.folder import GradingFolder

    if feedback and feedback.resolve() in (roster, output.resolve()):
        raise GraderError(f"{feedback} is the roster or the output. Give the zip another name.")
    rows = autograder.read_grades(folder, say=warn)
    if assignment:
        name = choose_assignment(assignment, sorted({row.assignment for row in rows}))
        rows = [row for row in rows if row.assignment == name]
    summary = fill_roster(rows, roster, platform, output, column=column, only_column=only_column)
    show(summary.lines())
    if feedback:
        grading = GradingFolder(folder or Course.find().grading_folder)
        pages = [
            (match, grading.feedback(match.row.student, summary.assignment))
            for match in summary.matches
            if match.row.status is not autograder.Status.EXCUSED
        ]
        by_hand = write_feedback_zip(pages, platform, feedback)
        show([f"Wrote {len(pages)} feedback pages to {feedback}."])
        if by_hand:
            where = "They are in the zip's by-hand/ folder, under each student's id."
            show([f"The platform cannot place {by_hand} of them, so send those yourself. {where}"])
