"""Makes the gradebook's list of cells match the assignment, even after grading has begun.

nbgrader refuses to add or remove a cell once there are submissions, so this uses its tables.
"""

import json
from collections.abc import Callable
from typing import Any

from nbgrader import api, utils

from autograder.course.assignment import Assignment
from autograder.course.template import Template
from autograder.notebooks import cells


def sync_assignment(book: Any, assignment: Assignment, before_removing: Callable[[], None]) -> None:
    db = book.db
    stored = db.query(api.Assignment).filter_by(name=assignment.name).one_or_none()
    if stored is None:
        db.add(stored := api.Assignment(assignment.name, course_id=book.course_id))
    notebooks = {notebook.name: notebook for notebook in stored.notebooks}
    obsolete = []
    for template in assignment.templates:
        notebook = notebooks.pop(template.name, None)
        if notebook is None:
            db.add(notebook := api.Notebook(name=template.name, assignment=stored))
        obsolete += _sync_notebook(db, notebook, template)
    for notebook in notebooks.values():
        obsolete += [notebook, *notebook.submissions, *_rows_of(notebook)]
    if obsolete:
        before_removing()
    with db.no_autoflush:
        marks = [
            mark
            for row in obsolete
            if isinstance(row, api.BaseCell)
            for mark in [*(row.grades or []), *(row.comments or [])]
        ]
        for row in marks + obsolete:
            db.delete(row)
    db.commit()


def _rows_of(notebook: Any) -> list[Any]:
    kinds = ("grade_cells", "solution_cells", "task_cells", "source_cells")
    return [row for kind in kinds for row in getattr(notebook, kind)]


def _sync_notebook(db: Any, notebook: Any, template: Template) -> list[Any]:
    """Returns the rows of cells that the notebook no longer has."""
    notebook.kernelspec = json.dumps(template.master.metadata.get("kernelspec", {}))
    existing = {(type(row), row.name): row for row in _rows_of(notebook)}
    for cell in template.master.cells:
        graded = {"max_score": cells.points(cell), "cell_type": cell.cell_type}
        source = {
            "cell_type": cell.cell_type,
            "locked": utils.is_locked(cell),
            "source": cell.source,
            "checksum": cell.metadata.get("nbgrader", {}).get("checksum"),
        }
        for applies, table, values in [
            (utils.is_grade(cell), api.GradeCell, graded),
            (utils.is_task(cell), api.TaskCell, graded),
            (utils.is_solution(cell), api.SolutionCell, {}),
            (cells.is_answer(cell) or cells.is_read_only(cell), api.SourceCell, source),
        ]:
            if not applies:
                continue
            name = cells.grade_id(cell)
            if row := existing.pop((table, name), None):
                for column, value in values.items():
                    setattr(row, column, value)
            else:
                db.add(table(name=name, notebook=notebook, **values))
    return list(existing.values())
