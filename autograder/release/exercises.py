"""Writes the students' notebooks from the source notebooks."""

from pathlib import Path

import nbformat

from autograder.course.assignment import Assignment
from autograder.score.grader import Grader
from autograder.score.proof import Proof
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


def verify(assignment: Assignment, grader: Grader) -> Proof:
    """The solution must earn every automatic mark, and the notebook as released none."""
    proof = grader.prove(assignment)
    if proof.faults:
        raise GraderError(f"{proof.faults[0]}\nNothing was released.")
    blank = {template.name: template.released for template in assignment.templates}
    proved = assignment.with_manifests(proof.manifests)
    for question in grader.grade_notebooks(blank, proved).questions:
        if question.score:
            raise GraderError(
                f"The blank notebook of {assignment.name} earns marks in {question.id!r}. Make "
                "that test check something that the student writes, or give it 0 points.\n"
                "Nothing was released."
            )
    return proof
