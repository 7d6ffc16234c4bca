"""Any nbgrader course grades with no flag, and each of its tests can fail."""

import base64

import nbformat
import pytest
from nbformat import v4

from tests.course import command, grades, process
from tests.grading.foreign import (
    answer,
    cell_scores,
    check,
    given,
    hand_in,
    marked,
    nbgrader,
    write_course,
)
from tests.records import automatic_scores

pytestmark = pytest.mark.slow

# For each kind of test: the right answer, a wrong one, and the test.
KINDS = {
    "plain": ("def twice(x): return 2 * x", "def twice(x): return x", "assert twice(4) == 8"),
    "in_place": (
        "def srt(xs): return sorted(xs)",
        "def srt(xs): xs.sort(); return xs",
        "xs = [3, 1]; srt(xs); assert xs == [3, 1]",
    ),
    "must_change": (
        "def fill(a): a[:] = 1",
        "def fill(a): return a + 1",
        "a = np.zeros(2); fill(a); assert a.sum() == 2",
    ),
    "mock": (
        "def avg(xs): return sum(xs) / len(xs)",
        "def avg(xs): return np.mean(xs)",
        "with patch('numpy.mean') as m:\n    avg([1, 2])\nm.assert_not_called()",
    ),
    "own_class": (
        "class Box:\n    def size(self): return 1",
        "class Box:\n    def size(self): return 2",
        "assert Box().size() == 1",
    ),
    "frame": (
        "def table(): return pd.DataFrame({'a': [1, 2]})",
        "def table(): return pd.DataFrame({'a': [1, 3]})",
        "pd.testing.assert_frame_equal(table(), pd.DataFrame({'a': [1, 2]}))",
    ),
    "plot": (
        "def draw(): plt.plot([1, 2]); plt.xlabel('x')",
        "def draw(): plt.plot([1, 2])",
        "draw(); assert plt.gca().get_xlabel() == 'x'",
    ),
    "deleted": (
        "def one(): return 1\ndef two(): return 2 * one()",
        "def one(): return 1\ndef two(): return 2",
        "kept = one\ndel one\ntry:\n    two()\nexcept NameError:\n    pass\n"
        "else:\n    raise AssertionError\nfinally:\n    one = kept",
    ),
    "timed": (
        "def quick(n): return n",
        "def quick(n): return n.no",
        "t = %timeit -o -q -n 3 -r 2 quick(5)\nassert (t.loops, t.repeat) == (3, 2)",
    ),
    "printed": (
        "def greet(): print('hi')",
        "def greet(): return 'hi'",
        "with redirect_stdout(io.StringIO()) as out:\n    greet()\n"
        "assert out.getvalue() == 'hi\\n'",
    ),
    "counted": (
        "import itertools\ntick = itertools.count(1).__next__",
        "def tick(): return 1",
        "assert [tick(), tick()] == [1, 2]",
    ),
}
IMPORTS = """import io
from contextlib import redirect_stdout
from unittest.mock import patch
import matplotlib.pyplot as plt, numpy as np, pandas as pd"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("kinds")
    cells = [given("imports", IMPORTS)]
    for name, (right, _, test) in KINDS.items():
        cells += [answer(name, right), check(f"test_{name}", 1, test)]
    cells += [
        check("free", 0, "assert Box().size()"),
        given("handed_out", "def twice(x): return 2 * x"),
        answer("uses_file", "import work"),
        check("test_file", 1, "import work\nassert work.three() == 3"),
    ]
    write_course(root, *cells, config="c.Autograde.exclude_overwriting = {'ps1': ['work.py']}")
    (root / "source/ps1/work.py").write_text("def three(): return 3")
    released = process("release", cwd=root, check=True)
    nbgrader(root, "generate_assignment", "ps1", "--force")
    for index, student in enumerate(["right", "wrong"]):
        answers = {name: kind[index] for name, kind in KINDS.items()}
        home = hand_in(root, student, "release", uses_file="import work", **answers)
        (home / "work.py").write_text(f"def three(): return {3 + index}")
    hand_in(root, "blank", "release")
    return root, released.stderr, command("grade", "submitted", cwd=root, check=True).stderr


def test_every_kind_of_test_gets_stocks_scores(graded):
    root = graded[0]
    nbgrader(root, "autograde", "ps1")
    ours = automatic_scores(root / "grading", "ps1")
    assert ours == cell_scores(root / "gradebook.db", "ps1")
    rows = grades(root / "grading")
    assert [(rows[s]["score"], rows[s]["status"]) for s in ("right", "wrong")] == [
        (str(len(KINDS) + 1), "graded"),
        ("0", "graded"),
    ]
    assert "work.py is the student's to write" in rows["blank"]["note"]


def test_release_and_grade_say_which_tests_lose_isolation(graded):
    exposed = "test_own_class, test_frame, test_plot, test_deleted, test_timed, test_printed, free"
    assert all(f"tamper with them: {exposed}, test_file." in said for said in graded[1:])


def test_right_work_shows_no_test_as_failed(graded):
    page = (graded[0] / "grading/feedback/right/ps1/feedback.html").read_text()
    assert (page.count("✓ Passed"), page.count("✗")) == (len(KINDS) + 2, 0)


ALWAYS_EQUAL = "class Yes:\n    __eq__ = lambda *_: True\ndef twice(x): return Yes()"


def test_what_a_plain_test_tells_and_flags(tmp_path):
    write_course(
        tmp_path,
        v4.new_code_cell("def twice(x): return x + x  # An example."),
        v4.new_code_cell("def twice(x): return x * 2  # Another."),
        answer(
            "twice", "def twice(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
        ),
        check("doubles", 1, "assert twice(4) == 8"),
        check("counts", 2, "sum(twice(x) == 2 * x for x in (1, 2))"),
        check("mistyped", 1, "assert twice(1) == 3"),
    )
    notebook = nbformat.read(tmp_path / "source/ps1/work.ipynb", 4)
    hand_in(tmp_path, "equal", twice=ALWAYS_EQUAL)
    hand_in(tmp_path, "wrong", twice="def twice(x): return x")
    said = command("grade", "submitted", cwd=tmp_path, check=True).stderr
    assert "fails its own test 'mistyped'" in said
    rows = grades(tmp_path / "grading")
    assert "Check: doubles passes in the notebook, but not on a plain copy" in rows["equal"]["note"]
    assert "Check: The solution fails mistyped too" in rows["wrong"]["note"]
    page = (tmp_path / "grading/feedback/wrong/ps1/feedback.html").read_text()
    assert "<code>twice(4)</code>" in page
    assert "gave 0 of its 2" in page
    assert "hidden" not in page.partition("<body")[2]
    assert "solution fails" not in page

    del notebook.cells[-1]
    nbformat.write(notebook, tmp_path / "source/ps1/work.ipynb")
    stub = "def twice(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    hand_in(tmp_path, "blank", twice=stub)
    command("grade", "submitted", cwd=tmp_path, check=True)
    rows = grades(tmp_path / "grading")
    assert (rows["blank"]["status"], rows["blank"]["note"]) == ("graded", "")
    assert [row["score"] for row in rows.values()] == ["0"] * 3


@pytest.mark.parametrize(
    ("solution", "test", "told"),
    [
        ("x = 1", "assert x == 2", "AssertionError. It stopped in <module>, at line 1: assert x"),
        ("x = 1", "x - 1", "ends in 0, which counts as its marks out of 1"),
        ("x = open('data.txt')", "assert x", "'x' failed: FileNotFoundError"),
        ("import nowhere\nx = 1", "assert x", "ps1 needs nowhere, which this Python does not have"),
    ],
)
def test_release_gives_the_author_the_cause(tmp_path, solution, test, told):
    write_course(tmp_path, answer("x", solution), check("t", 1, test))
    refused = command("release", cwd=tmp_path)
    assert (refused.returncode, told in refused.stderr) == (1, True), refused.stderr
    assert "our answer" not in refused.stderr


def test_a_model_answers_picture_is_not_released(tmp_path):
    def pictured(cell, *names):
        encoded = {name: base64.b64encode(name.encode()).decode() for name in names}
        cell.attachments = {name: {"image/png": data} for name, data in encoded.items()}
        return cell

    question = v4.new_markdown_cell("![](attachment:the%20graph.png)")
    model = "![](attachment:secret.png)"
    essay = marked(v4.new_markdown_cell, "essay", model, grade=True, solution=True, points=1)
    write_course(tmp_path, pictured(question, "the graph.png"), pictured(essay, "secret.png"))
    command("release", cwd=tmp_path, check=True)
    released = nbformat.read(tmp_path / "release/ps1/work.ipynb", 4)
    assert [list(cell.get("attachments", [])) for cell in released.cells] == [["the graph.png"], []]
