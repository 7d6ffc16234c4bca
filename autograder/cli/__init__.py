"""The `autograder` command. Each subcommand imports what it needs, so `--help` answers at once."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path
from typing import Any

import click

import autograder
from autograder.cli import export, mark, site, term
from autograder.cli.shared import (
    EXISTING_FILE,
    FILE,
    grading_options,
    nearby,
    progress_bar,
    show,
    show_summary,
    tame,
    timeout_option,
    warn,
)
from autograder.model.errors import GraderError, cause_of
from autograder.sandbox.launch import launcher

__all__ = ["main"]


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # jsonschema would spend seconds importing these, for formats that notebooks do not use.
        for unused in ("rfc3987_syntax", "rfc3986_validator", "isoduration"):
            sys.modules.setdefault(unused, None)  # type: ignore[arg-type]
        # pydantic would search every installed package for plug-ins.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
        # Importing makes a great many objects and no garbage, so looking for it is time lost.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)  # As is taking them all apart at the end.
        # On Windows, output that goes to a file or a pipe would have no "→" and few names.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except GraderError as error:
            raise click.ClickException(tame(str(error))) from None
        except OSError as error:
            task = f"use {error.filename}" if error.filename else "go on"
            raise click.ClickException(tame(f"Could not {task}: {cause_of(error)}.")) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="initlab")
def main() -> None:
    """Release, check and grade the assignments of an nbgrader course.

    Run it in the folder that holds nbgrader_config.py, or in one below.
    """


for _command in (mark.mark, term.remove, term.reassign, term.close, term.totals, term.similar):
    main.add_command(_command)
for _command in (export.export, site.connect, site.pull, site.push):
    main.add_command(_command)


@main.command()
@click.option("--check", is_flag=True, help="Write nothing; fail if the release is out of date.")
@click.option("--zip", "handout", type=FILE, help="Also write the students' handout.")
@click.option(
    "--assignment", "wanted", multiple=True, metavar="NAME", help="Only this one. May be repeated."
)
def release(check: bool, handout: Path | None, wanted: tuple[str, ...]) -> None:
    """Write the students' notebooks from the solutions."""
    if check and handout:
        raise click.UsageError("--check writes nothing, so it cannot go with --zip.")
    with launcher() as children:
        from autograder.course.assignment import load_assignment, runnable_here
        from autograder.course.folder import Course, choose_assignment
        from autograder.course.seed import require_released_seed
        from autograder.course.text_source import write_notebooks
        from autograder.release import exercises
        from autograder.release.folder import changes, write_release
        from autograder.release.leaks import check_assignment
        from autograder.settings import Settings

        course = Course.find()
        write_notebooks(course, check=check)
        folder = course.release_folder
        only = sorted({choose_assignment(name, course.assignment_names()) for name in wanted})
        asked = only or course.assignment_names()
        names = runnable_here(course, asked, warn)
        only = only if names == asked else names
        for line in exercises.dropped_lines(course, names):
            warn(line)
        assignments = [load_assignment(course, name, afresh=True) for name in names]
        for assignment in assignments:
            require_released_seed(course, assignment, adding=True)
            check_assignment(course, assignment)
        files = exercises.released_files(assignments)
        plan = changes(files, folder, only)
        if check:
            if stale := plan.written + plan.removed:
                listed = "".join(f"\n  {nearby(folder / name)}" for name in stale)
                raise GraderError(f"Out of date; run `autograder release`:{listed}")
        else:
            grader = Settings.of(course).grader(children, [course.root])
            for assignment in assignments:
                if exposed := exercises.verify(assignment, grader).exposed:
                    warn(exposed)
            attic = course.grading_folder / "replaced-exercises"
            has_copied = write_release(files, folder, plan, attic)
            show(f"Wrote {nearby(folder / name)}" for name in plan.written)
            show(f"Removed {nearby(folder / name)}" for name in plan.removed)
            show([f"The files as they were are in {nearby(attic)}."] * has_copied)
    show(f"Left alone, as no part of the release: {nearby(folder / n)}" for n in plan.foreign)
    show(f"{nearby(folder / name)} is up to date." for name in only or [""])
    if handout:
        from autograder.release.handout import write_handout

        warn("Building the handout. The first time can take a few minutes.")
        write_handout(course, Settings.of(course).handout, files, handout)
        show([f"Wrote {handout}."])


@main.command()
@click.argument("name")
def new(name: str) -> None:
    """Start an assignment, as a Markdown file that already releases."""
    from autograder.course.folder import PRIVATE_NAMES, Course
    from autograder.course.text_source import start_assignment
    from autograder.release.leaks import require_ignored

    course = Course.find()
    require_ignored(course, PRIVATE_NAMES)
    show(f"Wrote {nearby(path)}" for path in start_assignment(course, name))
    show([f"Edit it, and try it with: autograder release --assignment {name}"])


@main.command()
@click.argument("notebook", type=EXISTING_FILE)
@timeout_option
def check(notebook: Path, timeout: float | None) -> None:
    """Run a notebook's visible tests. Exits with 1 if one fails."""
    with launcher() as children:
        from autograder.release.self_check import check_notebook, describe

        result = check_notebook(notebook, children, timeout)
    show([*(f"Note: {note.text}" for note in result.notes), *describe(result.questions)])
    sys.exit(any(question.failure for question in result.questions))


@main.command()
@click.argument(
    "paths",
    nargs=-1,
    metavar="[PATH]...",
    type=click.Path(exists=True, path_type=Path),
)
@click.option("--assignment", metavar="NAME", help="Grade this assignment only.")
@click.option(
    "--roster",
    type=EXISTING_FILE,
    multiple=True,
    help="Who is in the class, or in which group. It is remembered. May be repeated.",
)
@click.option("--teams/--no-teams", default=None, help="The groups in the roster share their work.")
@grading_options
def grade(paths: tuple[Path, ...], **options: Any) -> None:
    """Grade LMS downloads, folders or notebooks.

    Running it again grades only what has changed, and keeps manual marks. With no PATH, it
    brings the work that it has already up to date.
    """
    with progress_bar("Grading") as progress:
        summary = autograder.grade(paths, say=warn, progress=progress, **options)
    show_summary(summary)


@main.command()
@click.argument("assignment")
@click.option("-o", "--output", type=FILE, help="[default: grading/gradescope-ASSIGNMENT.zip]")
def gradescope(assignment: str, output: Path | None) -> None:
    """Write one assignment's autograder zip, to upload to Gradescope."""
    from autograder.course.folder import Course, choose_assignment
    from autograder.course.text_source import write_notebooks
    from autograder.gradescope.archive import write_archive

    course = Course.find()
    write_notebooks(course)
    name = choose_assignment(assignment, course.assignment_names())
    output = output or course.grading_folder / f"gradescope-{name}.zip"
    automatic, by_hand = write_archive(course, name, output)
    show([f"Wrote {nearby(output)}. It holds the solution: keep it from students."])
    show([f"On Gradescope, set the autograder's points to {automatic:g}."])
    if by_hand:
        show([f"Enable manual grading for the written questions, worth {by_hand:g}."])
