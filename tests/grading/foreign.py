"""Small courses that use nothing but nbgrader, and stock nbgrader to compare with."""

import os
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat import v4
from nbgrader.api import Gradebook

from autograder.notebooks.cells import grade_id
from tests.course import save

KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}


def nbgrader(course, *arguments):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    program = [sys.executable, "-m", "nbgrader", *arguments]
    ran = subprocess.run(program, cwd=course, env={**os.environ, "PATH": path}, capture_output=True)
    assert ran.returncode == 0, ran.stderr.decode()
    return ran.stdout.decode()


def cell_scores(database, assignment):
    with Gradebook(f"sqlite:///{database}") as book:
        return {
            (submission.student_id, notebook.name, grade.name): grade.auto_score
            for submission in book.assignment_submissions(assignment)
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


def marked(make, name, source, **marks):
    flags = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return make(source, metadata={"nbgrader": {**flags, "grade_id": name, **marks}})


def given(name, source):
    return marked(v4.new_code_cell, name, source, locked=True)


def answer(name, source):
    return marked(v4.new_code_cell, name, source, solution=True)


def check(name, points, source):
    return marked(v4.new_code_cell, name, source, grade=True, locked=True, points=points)


def write_course(root, *cells, config=""):
    """One assignment, ps1, of one notebook."""
    save(v4.new_notebook(cells=list(cells), metadata=KERNEL), root / "source/ps1/work.ipynb")
    (root / "nbgrader_config.py").write_text(f"c = get_config()\n{config}")


def hand_in(root, student, start="source", **answers):
    """The notebook from `start`, with these answers in place of its own."""
    notebook = nbformat.read(root / start / "ps1/work.ipynb", 4)
    for cell in notebook.cells:
        cell.source = answers.get(grade_id(cell), cell.source)
    return save(notebook, root / "submitted" / student / "ps1/work.ipynb").parent
