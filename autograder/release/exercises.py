"""Writes the students' notebooks from the source notebooks."""

import ast
from collections.abc import Iterator
from pathlib import Path

import nbformat

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.source import read_source
from autograder.course.template import Template
from autograder.model.errors import GraderError
from autograder.model.result import Question
from autograder.notebooks import cells, syntax
from autograder.notebooks.cells import Notebook
from autograder.score.grader import Grader
from autograder.score.proof import Proof


def dropped_lines(course: Course, names: list[str]) -> Iterator[str]:
    """A warning for each line of the author's own in the cell that release rewrites."""
    paths = (p for name in names for p in course.source_files(name) if p.suffix == ".ipynb")
    for path in paths:
        checkers = filter(cells.is_source_checker, read_source(path).cells)
        lines = (ast.unparse(node) for cell in checkers for node in syntax.statements(cell.source))
        yield from (
            f"{path.parent.name}: `{line.splitlines()[0]}` reaches neither students nor the "
            "grader, since the cell 'checker' is replaced. Move it to another read-only cell, "
            'such as given="setup".'
            for line in lines
            if "load_checker" not in line
        )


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
    for template in (template for template in proved.templates if template.personal):
        _verify_versions(template, proved, grader)
    return proof


def _verify_versions(template: Template, assignment: Assignment, grader: Grader) -> None:
    """Each version's solution earns all of the personal marks, and the public text none."""
    personal = template.personal
    assert personal
    others = {each.name: each.solved() for each in assignment.templates}

    def personal_part(notebook: Notebook) -> list[Question]:
        result = grader.grade_notebooks(others | {template.name: notebook}, assignment)
        return [question for question in result.questions if question.id in personal.test_ids]

    for number, choice in enumerate(personal.choices):
        for question in personal_part(template.solved(version=number)):
            if question.score != question.points:
                raise GraderError(
                    f"The solution of {personal.name} fails {question.title!r} in the version "
                    f"with {choice}:\n{question.failure}\nNothing was released."
                )
    pasted = template.solved({personal.name: personal.part.solution})
    if any(question.score for question in personal_part(pasted)):
        raise GraderError(
            f"The solution of {personal.name} earns marks when it is pasted as it stands. Make "
            "every test depend on a {{ choice }}.\nNothing was released."
        )
