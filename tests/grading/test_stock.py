"""Beside stock nbgrader and a real kernel."""

import os
import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat import v4

from autograder.score.verdict import Verdict
from tests.course import FIRST, ROOT, command, filled, grades, mistaken, save, solution, template
from tests.grading.edits import cell
from tests.grading.foreign import KERNEL, answer, cell_scores, check, marked, nbgrader
from tests.records import automatic_scores

pytestmark = pytest.mark.slow


def test_stock_nbgrader_releases_and_scores_this_course_alike(tmp_path):
    shutil.copytree(ROOT / "solutions" / FIRST, tmp_path / "solutions" / FIRST)
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    students = {"right": filled(), "partly": filled(mistaken()), "blank": template().released}
    for name, notebook in students.items():
        save(notebook, tmp_path / "grading/submitted" / name / FIRST / "signal_spread.ipynb")
    nbgrader(tmp_path, "generate_assignment", FIRST)
    released = nbformat.read(tmp_path / "exercises" / FIRST / "signal_spread.ipynb", 4)
    assert released.cells == template().released.cells
    assert os.listdir(tmp_path / "exercises" / FIRST) == ["signal_spread.ipynb"]  # noqa: PTH208
    assert "Success" in nbgrader(tmp_path, "validate", f"solutions/{FIRST}/signal_spread.ipynb")

    nbgrader(tmp_path, "autograde", FIRST)
    command(
        "grade", "grading/submitted", "--out", "ours", "--timeout", 90, cwd=tmp_path, check=True
    )
    stock = cell_scores(tmp_path / "grading/gradebook.db", FIRST)
    assert automatic_scores(tmp_path / "ours", FIRST) == stock
    assert [grades(tmp_path / "ours")[name]["score"] for name in students] == ["16", "7", "0"]


def test_the_released_notebook_stands_alone_in_a_real_kernel(tmp_path, grade):
    notebook = nbformat.read(ROOT / "exercises" / FIRST / "signal_spread.ipynb", 4)
    for name, written in {**template().solutions, "signal_spread": solution()}.items():
        cell(notebook, name).source = written
    absent = "import sys; sys.modules.update(initlab=None, autograder=None, nbgrader=None)"
    notebook.cells.insert(0, v4.new_code_cell(absent))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    del notebook.cells[0]
    assert cell(notebook, "small_stacks").outputs[0].text.startswith("✓")
    assert grade(notebook).result.automatic_score == 16


STACK = "class Stack(list):\n    def push(self, item):\n        self.append({})"
TOTAL = "total = sum(read_numbers('data/numbers.txt')){}\nopen('total.txt', 'w').write(str(total))"


def foreign_notebooks(item="item", error="", essay="Last in, first out."):
    hidden = "### BEGIN HIDDEN TESTS\ns.push(4242)\nassert s[-1] == 4242\n### END HIDDEN TESTS"
    first = [
        v4.new_code_cell("from helpers import read_numbers"),
        answer("stack", STACK.format(item)),
        check("pushes", 2, f"s = Stack()\ns.push(1)\nassert s == [1]\n{hidden}"),
        check("partial", 3, "3 * sum(x == y for x, y in zip(s, [1, 4242])) / 2"),
        answer("total", TOTAL.format(error)),
        check("adds", 1, "assert total == 6"),
    ]
    second = [
        answer("double", "double = 2 * int(open('total.txt').read())"),
        check("doubles", 1, "assert double == 12"),
        marked(v4.new_markdown_cell, "essay", essay, grade=True, solution=True, points=2),
        marked(v4.new_markdown_cell, "style", "Be tidy.", task=True, locked=True, points=1),
    ]
    return {
        name: v4.new_notebook(cells=cells, metadata=KERNEL)
        for name, cells in [("part1", first), ("part2", second)]
    }


def test_another_course_gets_stocks_scores(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text("c = get_config()")
    source = tmp_path / "source/ps1"
    for name, notebook in foreign_notebooks().items():
        save(notebook, source / f"{name}.ipynb")
    (source / "data").mkdir()
    (source / "data/numbers.txt").write_text("1 2 3")
    (source / "helpers.py").write_text(
        "def read_numbers(p): return map(int, open(p).read().split())"
    )
    nbgrader(tmp_path, "generate_assignment", "ps1")

    students = {
        "right": foreign_notebooks(),
        "partly": foreign_notebooks("min(item, 9)", " + 1", "YOUR ANSWER HERE"),
        "half": {"part1": foreign_notebooks()["part1"]},
    }
    for student, notebooks in students.items():
        home = tmp_path / "submitted" / student / "ps1"
        for name, written in notebooks.items():
            notebook = nbformat.read(tmp_path / f"release/ps1/{name}.ipynb", 4)
            for ours, theirs in zip(notebook.cells, written.cells, strict=True):
                if theirs.metadata.get("nbgrader", {}).get("solution"):
                    ours.source = theirs.source
            save(notebook, home / f"{name}.ipynb")
        (home / "helpers.py").write_text("def read_numbers(p): return [0]")

    said = command("grade", "submitted", cwd=tmp_path, check=True).stderr
    assert "could tamper with them: pushes, partial." in said
    nbgrader(tmp_path, "autograde", "ps1")
    stock = cell_scores(tmp_path / "gradebook.db", "ps1")
    assert automatic_scores(tmp_path / "grading", "ps1") == stock
    assert stock["partly", "part1", "partial"] == 1.5
    assert "not handed in" in grades(tmp_path / "grading")["half"]["note"]
    assert "4242" not in (tmp_path / "grading/feedback/right/ps1/feedback.html").read_text()[:-80]


@pytest.mark.parametrize(
    ("last_value", "points"),
    [
        *[
            ("None", 2),
            ("True", 2),
            ("'done'", 2),
            ("1.5", 1.5),
            ("np.float64(0.5)", 0.5),
            ("9", 2),
        ],
        *[("False", 0), ("np.False_", 0), ("-1.0", 0), ("np.float64(0)", 0), ("np.nan", 0)],
    ],
)
def test_a_tests_last_value_is_its_score(last_value, points):
    value = eval(last_value, {"np": pytest.importorskip("numpy")})
    assert Verdict("a warning", value).earned(2) == points
