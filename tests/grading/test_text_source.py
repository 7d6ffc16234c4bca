"""An assignment written as one Markdown file."""

import shutil

import nbformat
import pytest

from autograder.course.folder import Course
from autograder.course.text_source import start_assignment, write_notebooks
from autograder.model.errors import GraderError
from tests.course import ROOT, command, grades
from tests.grading.foreign import nbgrader

pytestmark = pytest.mark.slow


@pytest.fixture
def text(tmp_path):
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    return start_assignment(Course.find(tmp_path), "08-mine")[0]


def test_a_new_assignment_releases_grades_and_suits_stock_nbgrader(tmp_path):
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    command("new", "08-mine", cwd=tmp_path, check=True)
    assert "exists already" in command("new", "08-mine", cwd=tmp_path).stderr
    assert "Out of date" in command("release", "--check", cwd=tmp_path).stderr
    command("release", "--assignment", "08", cwd=tmp_path, check=True)
    (released,) = (tmp_path / "exercises/08-mine").iterdir()
    ours = [cell.source for cell in nbformat.read(released, 4).cells]
    assert not any(secret in "".join(ours) for secret in ("3**0.5", "(250)", "typical"))
    nbgrader(tmp_path, "generate_assignment", "08-mine", "--force")
    assert list(released.parent.iterdir()) == [released]
    assert [cell.source for cell in nbformat.read(released, 4).cells] == ours

    source = tmp_path / "solutions/08-mine/mine.source.md"
    shutil.copy(source.with_name("mine.ipynb"), tmp_path / "s1.ipynb")
    source.write_text(source.read_text().replace("points=2", "points=5"))
    command("grade", "s1.ipynb", cwd=tmp_path, check=True)
    row = grades(tmp_path / "grading")["s1"]
    assert (row["score"], row["max_score"], row["status"]) == ("5", "6", "needs-marking")


@pytest.mark.parametrize("body", ["3**0.5", "3**0.5 * float(Fraction(1))"])
def test_a_line_added_to_the_checkers_cell_is_not_dropped_in_silence(text, body):
    course, line = text.parents[2], "from fractions import Fraction"
    assert "is replaced" not in command("release", cwd=course, check=True).stderr
    source = text.read_text().replace("3**0.5", body)
    text.write_text(source.replace("checker = load", f"{line}\nchecker = load"))
    assert f"08-mine: `{line}` reaches neither" in command("release", cwd=course).stderr
    text.write_text(source.replace("import math", line))
    assert "is replaced" not in command("release", cwd=course, check=True).stderr
    assert line in (course / "exercises/08-mine/mine.ipynb").read_text()


def test_windows_line_ends_and_a_bom_make_the_same_notebook(text):
    write_notebooks(course := Course.find(text.parent))
    text.write_bytes(b"\xef\xbb\xbf" + text.read_bytes().replace(b"\n", b"\r\n"))
    write_notebooks(course, check=True)


def test_an_edit_to_the_notebook_is_never_overwritten(text):
    write_notebooks(course := Course.find(text.parent))
    notebook = text.with_name("mine.ipynb")
    notebook.write_text(edited := notebook.read_text().replace("3.4641", "3.46410"))
    with pytest.raises(GraderError, match="has been edited itself"):
        write_notebooks(course)
    assert notebook.read_text() == edited


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ('test="edge" points=2', 'test="edge"', "must have points"),
        ('test="edge"', 'tests="edge"', "needs one of"),
        ('test="edge"', "test=edge", "with the quotes"),
        (' answer="uniform_edge"', "", "may hold a secret"),
        ('```python answer="uniform_edge"', "```", "may hold a secret"),
        ("#region answer", "region answer", "may hold a secret"),
        ('answer="explain" points=1', 'answer="explain"', "must have points"),
    ],
)
def test_a_slip_is_refused_before_it_gives_an_answer_away(text, old, new, told):
    text.write_text(text.read_text().replace(old, new))
    with pytest.raises(GraderError, match=told):
        write_notebooks(Course.find(text.parent))


@pytest.mark.parametrize(
    "damaged", ["{", "[]", '{"metadata": {}}', '{"metadata": {}, "cells": [{}]}']
)
def test_a_damaged_notebook_is_refused_with_the_way_to_make_it_again(text, damaged):
    text.with_name("mine.ipynb").write_text(damaged)
    with pytest.raises(GraderError, match=r"is not a notebook.*made again from mine\.source\.md"):
        write_notebooks(Course.find(text.parent))
