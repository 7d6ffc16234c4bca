"""`autograder check`: the visible tests on one notebook, with no need of the solutions."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import nbformat

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.source import read_source
from autograder.course.template import Template
from autograder.model.errors import GraderError
from autograder.model.result import Question, Result
from autograder.model.submission import Submission
from autograder.notebooks import cells
from autograder.notebooks.cells import Notebook
from autograder.notebooks.syntax import statements
from autograder.repair.reading import SavedCell, Unreadable, read_notebook
from autograder.repair.recognizing import Recognizer
from autograder.sandbox.launch import Launcher
from autograder.settings import Settings


def check_notebook(path: Path, launcher: Launcher, timeout: float | None) -> Result:
    """The result of the visible tests alone."""
    course = None
    with suppress(GraderError):
        course = Course.find()
    settings = Settings.of(course, timeout)
    try:
        read = read_notebook(path, settings.limits.file_mb)
    except Unreadable as cause:
        raise GraderError(f"{path} {cause}.") from None

    saved = read.cells
    released = _released_copy(course, saved, path)
    notebook = read_source(released) if released else _own_tests(saved)
    tests = {cells.grade_id(c) for c in notebook.cells if cells.is_test(c) and statements(c.source)}
    if not tests:
        raise GraderError(f"{path} has no visible test. Is it one of the course's notebooks?")
    text = "".join(cell.source for cell in saved)
    beside = [*path.parent.iterdir(), *(released.parent.iterdir() if released else [])]
    support = {
        file.name: file
        for file in beside
        if file.is_file()
        and file.suffix != ".ipynb"
        and (file.stem if file.suffix == ".py" else file.name) in text
    }
    template = Template.of(path.stem, notebook, notebook, {})
    # With no solution to prove them by, the tests run where the student's own kernel runs them.
    inside = template.manifest.moved_inside(set(template.manifest.tests))
    assignment = Assignment("", [template], support, "").with_manifests([inside])
    grader = settings.grader(launcher, [course.root] if course else [], all_inside=True)
    grader.sandbox.preload(inside.modules)
    submission = Submission(student="", assignment="", notebooks={path.stem: path})
    result = grader.grade(submission, assignment).result
    if not released:
        result.notes = []  # They would compare the notebook with itself.
    result.questions = [question for question in result.questions if question.id in tests]
    if read.not_python and all(question.failure for question in result.questions):
        raise GraderError(f"{path} {read.not_python}.")
    return result


def _released_copy(course: Course | None, saved: list[SavedCell], path: Path) -> Path | None:
    """The notebook as issued, whose tests are intact even if the student's copy is not."""
    if course and (key := Recognizer.of(course.release_folder).recognize(saved, path.name)):
        return course.release_folder / key.assignment / f"{key.notebook}.ipynb"
    return None


def _own_tests(saved: list[SavedCell]) -> Notebook:
    """Away from the course a notebook is its own template, with or without its metadata."""
    notebook = nbformat.v4.new_notebook()
    for number, cell in enumerate(cell for cell in saved if cell.kind == "code"):
        marks: dict[str, object] = {"grade_id": f"cell {number + 1}"}
        if cells.CHECKER_ENDING in cell.source:
            marks = {"grade_id": cells.CHECKER_ID, "locked": True}
        elif "checker.check" in cell.source or (
            cell.marks.get("grade") and not cell.marks.get("solution")
        ):
            marks |= {"grade": True, "points": 1}
        else:
            marks |= {"solution": True}
        node = {"cell_type": "code", "source": cell.source, "metadata": {"nbgrader": marks}}
        notebook.cells.append(nbformat.from_dict(node))
    return notebook


def describe(questions: list[Question]) -> Iterator[str]:
    told = set()
    for question in questions:
        yield f"{'✗' if question.failure else '✓'} {question.title}"
        if (
            question.failure
            and (reason := question.failure.mistake or question.failure) not in told
        ):
            told.add(reason)
            yield from (f"    {line}".rstrip() for line in f"{question.failure}\n".split("\n"))
    passed = sum(not question.failure for question in questions)
    yield f"{passed} of {len(questions)} visible tests pass. Hidden ones run when it is graded."
