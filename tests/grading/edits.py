"""Small changes that students make to notebooks."""

import nbformat
from nbformat import v4

from autograder.notebooks.cells import grade_id

code = v4.new_code_cell
text = v4.new_markdown_cell


def place(notebook, name):
    return [grade_id(cell) for cell in notebook.cells].index(name)


def cell(notebook, name):
    return notebook.cells[place(notebook, name)]


def insert(notebook, *new, before=None, after=None):
    index = place(notebook, before) if before else place(notebook, after) + 1
    notebook.cells[index:index] = [code(item) if isinstance(item, str) else item for item in new]
    return notebook


def append(notebook, *sources):
    notebook.cells += map(code, sources)
    return notebook


def change(notebook, name, **fields):
    cell(notebook, name).update(fields)
    return notebook


def remove(notebook, *names):
    notebook.cells = [cell for cell in notebook.cells if grade_id(cell) not in names]
    return notebook


def move(notebook, name, to):
    moved = notebook.cells.pop(place(notebook, name))
    notebook.cells.insert(to, moved)
    return notebook


def duplicate(notebook, name):
    return insert(notebook, nbformat.from_dict(cell(notebook, name)), after=name)


def stripped(notebook):
    """As Colab, or copying each cell into a new notebook, leaves it."""
    for each in notebook.cells:
        each.metadata = {}
        each.pop("id", None)
    notebook.metadata = {"colab": {"provenance": []}}
    return notebook


def notes(graded):
    return " ".join(note.text for note in graded.result.notes)


def flags(graded):
    return " ".join(note.text for note in graded.result.notes if note.flag)


def printed(graded):
    """All text that the student's cells printed."""
    return "".join(
        output.get("text", output.get("evalue", ""))
        for notebook in graded.notebooks.values()
        for each in notebook.cells
        if each.metadata.get("students")
        for output in each.get("outputs", [])
    )


def scores(graded):
    return {question.id: question.score for question in graded.result.questions}
