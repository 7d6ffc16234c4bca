"""Writes the students' notebooks from the source notebooks."""

from pathlib import Path

import nbformat

from autograder.course.assignment import Assignment
from autograder.output.files import write_whole
from autograder.score.grader import Grader
from autograder.vocabulary.errors import GraderError


def released_files(assignments: list[Assignment]) -> dict[Path, bytes]:
    """Every file of the release, by its path within the release folder."""
    files = {}
    for assignment in assignments:
        for template in assignment.templates:
            text = nbformat.writes(template.released) + "\n"
            files[Path(assignment.name, f"{template.name}.ipynb")] = text.encode()
        for name, source in assignment.support.items():
            files[Path(assignment.name, name)] = source.read_bytes()
    return files


def stale_files(files: dict[Path, bytes], folder: Path) -> list[Path]:
    """Those that are missing or different, and those in an assignment's folder that are extra."""
    present = {path.relative_to(folder): path for path in folder.glob("*/**/*") if path.is_file()}
    extra = [
        name
        for name in present.keys() - files.keys()
        if not any(part.startswith((".", "__pycache__")) for part in name.parts)
    ]
    wrong = [n for n, data in files.items() if n not in present or present[n].read_bytes() != data]
    return sorted(extra + wrong)


def verify(assignment: Assignment, grader: Grader) -> None:
    """The solution must earn every automatic mark, and the notebook as released none."""
    if fault := grader.solution_fault(assignment):
        raise GraderError(f"{fault}\nNothing was released.")
    blank = {template.name: template.released for template in assignment.templates}
    for question in grader.grade_notebooks(blank, assignment).questions:
        if question.score:
            raise GraderError(
                f"The blank notebook of {assignment.name} earns marks in {question.id!r}.\n"
                "Nothing was released."
            )


def write_release(files: dict[Path, bytes], folder: Path) -> list[Path]:
    """Each file changes in one step, and only after all of them are made and verified."""
    changed = stale_files(files, folder)
    for name in changed:
        if name in files:
            write_whole(folder / name, files[name])
            continue
        (folder / name).unlink()
        for parent in name.parents[:-1]:
            if not any((folder / parent).iterdir()):
                (folder / parent).rmdir()
    return changed
