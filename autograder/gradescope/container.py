"""What the two scripts run inside Gradescope's container."""

import json
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from autograder.course.assignment import Assignment, load_assignment
from autograder.course.folder import Course
from autograder.gradescope.results import as_results, not_graded
from autograder.intake import collect
from autograder.intake.sorting import sort_uploads
from autograder.model.errors import GraderError
from autograder.model.result import Result
from autograder.output.files import write_whole
from autograder.release.exercises import verify
from autograder.repair.recognizing import Recognizer
from autograder.sandbox.guard.linux import needs_own_user
from autograder.sandbox.launch import launcher
from autograder.score.grader import Grader
from autograder.settings import Settings

_PRIVATE = ("source", "submission", "results", "submission_metadata.json")


@click.command()
@click.argument("root", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--verify", "only_verify", is_flag=True, help="Grade the solution, as a check.")
def main(root: Path, only_verify: bool) -> None:
    """A fault of the grader's own writes no results, so that Gradescope reports it as one."""
    try:
        course = Course.find(root / "source" / "course")
        private = [root / name for name in _PRIVATE]
        for path in filter(Path.exists, private if needs_own_user() else []):
            os.chown(path, 0, 0)
            path.chmod(0o700)
        with launcher() as children:
            grader = Settings.of(course).grader(children, private)
            assignment = load_assignment(course, course.assignment_names()[0])
            if only_verify:
                verify(assignment, grader)
                click.echo(f"The solution of {assignment.name} passes its tests.")
                return
            proved = assignment.with_manifests(grader.prove(assignment).manifests)
            results = _grade(root / "submission", course, proved, grader)
    except GraderError as error:
        raise click.ClickException(str(error)) from None
    write_whole(root / "results" / "results.json", json.dumps(results, indent=1).encode())


def _grade(folder: Path, course: Course, assignment: Assignment, grader: Grader) -> dict[str, Any]:
    settings = Settings.of(course)
    with tempfile.TemporaryDirectory(dir=grader.sandbox.launcher.scratch_root) as scratch:
        # Two folders side by side are a class, and each of them is one student's.
        group = Path(scratch, "class")
        shutil.copytree(folder, group / "student", symlinks=True)
        (group / "absent").mkdir()
        try:
            found = collect([group], Path(scratch), limits=settings.archive_limits).uploads
        except GraderError as error:
            return not_graded([str(error)])
        uploads = [replace(upload, student="student") for upload in found]
        recognizer = Recognizer.of(course.release_folder)
        (submission,) = sort_uploads(uploads, recognizer, assignment.name, settings.limits.file_mb)
        if submission.problem:
            return as_results(Result(problem=submission.problem, notes=submission.notes))
        result = grader.grade(submission, assignment).result
        for note in result.notes:  # Only staff see what is printed.
            click.echo(f"Check: {note.text}" if note.flag else note.text)
        return as_results(result)


if __name__ == "__main__":
    # jsonschema would spend seconds importing this, for a format that notebooks do not use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    main()
