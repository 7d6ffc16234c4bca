"""An author's own exercise: its values survive freezing, and each error says what to do."""

import re
import shutil
import subprocess
import sys

import pytest
from nbformat import v4

import autograder
from autograder.course.assignment import load_assignment
from autograder.course.folder import Course
from autograder.model.errors import GraderError
from tests.course import ROOT, grades, save

CHECKER = "from autograder.checks import load_checker\nchecker = load_checker(globals())"
MISTAKE = '[f]\nexamples = ["f(1)"]\n[[f.mistakes]]\nname = "m"\nhint = "h"\nsection = "s"\n'
ITEM = '[[{}.rubric]]\npoints = {}\ntext = "You say why."\n'
KINDS = {
    "set": ("{0, 8}", "{8, 0}", "[0, 8]"),
    "large": ("10**10", "1e10", "10**10 + 5"),
    "huge": ("math.factorial(200)", "math.prod(range(1, 201))", "math.factorial(200) - 1"),
    "small": ("1 / 30", "0.1 / 3", "0.0333333"),
    "tiny": ("1e-20 / 3", "1 / 3e20", "0.0"),
    "keys": ("{1: 2, (3, 4): 5}", "{(3, 4): 5, 1: 2.0}", "{'1': 2, '(3, 4)': 5}"),
    "fraction": ("Fraction(1, 3)", "Fraction(2, 6)", "Fraction(333_333_333_333, 10**12)"),
    "rest": ('[1j / 3, math.nan, math.inf, b"\'"]',) * 2 + ('[1j / 3, 0, math.inf, b"\'"]',),
}


def marked(source, name, *, answer=False, points=None):
    data = {"schema_version": 3, "grade_id": name, "solution": answer, "locked": not answer}
    data |= {"grade": points is not None} | ({} if points is None else {"points": points})
    return v4.new_code_cell(source, metadata={"nbgrader": data})


def function(name, body):
    return f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION"


def hidden(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


def written(name, points):
    data = marked("", name, answer=True, points=points).metadata
    return v4.new_markdown_cell("Because.", metadata=data)


def course_with(root, own_cells, questions):
    setup = marked("import math\nfrom fractions import Fraction", "setup")
    notebook = v4.new_notebook(cells=[setup, marked(CHECKER, "checker"), *own_cells])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    path = save(notebook, root / "solutions/mine/mine.ipynb")
    path.with_name("questions.toml").write_text(questions)
    shutil.copy(ROOT / "nbgrader_config.py", root)
    return load_assignment(Course.find(root), "mine")


def test_each_kind_of_value_is_marked_by_its_type(tmp_path):
    own, questions = [], ""
    for kind, (body, _, _) in KINDS.items():
        name = f"give_{kind}"
        test = hidden(f'checker.check_against_solution("{name}", ["{name}(1)"])')
        test = f'checker.check_examples("{name}")\n{test}'
        own += [marked(function(name, body), name, answer=True), marked(test, kind, points=1)]
        questions += f'[{name}]\nexamples = ["{name}(0)"]\n'
    (template,) = course_with(tmp_path, own, questions).templates
    for student, column in [("right", 1), ("wrong", 2)]:
        answers = {f"give_{k}": function(f"give_{k}", ways[column]) for k, ways in KINDS.items()}
        save(template.solved(answers), tmp_path / f"submitted/{student}/mine/mine.ipynb")
    autograder.grade(tmp_path / "submitted", out=tmp_path / "out", course=tmp_path, timeout=90)
    scores = {student: row["score"] for student, row in grades(tmp_path / "out").items()}
    assert scores == {"right": str(len(KINDS)), "wrong": "0"}


@pytest.mark.parametrize(
    ("test", "questions", "cause", "remedy"),
    [
        ("", "[ff]", "[ff], but no cell has that id", "Give the table the id"),
        ("", "[f]\nexample = []", "f.example is no known key", "Correct its spelling"),
        ("", "[f", "is not valid TOML", "Correct it"),
        ("", '[f]\nexamples = ["f()"]', "stops on f() with TypeError", "Correct the call"),
        ("", '[f]\nexamples = ["range(2)"]', "of type range", "Make the call give"),
        ("", MISTAKE + 'edits = [["y", "z"]]', "occurs 0 times", "Quote text"),
        ("", MISTAKE + 'edits = [["2 *", "2 * 1 *"]]', "right on each", "Add an example"),
        ("", MISTAKE + 'edits = [["2 *", "y *"]]', "raises an error on each", "`says`"),
        ("", MISTAKE + 'edits = [["2 *", "2 * )"]]', "not valid Python", "Correct its edits"),
        ("", MISTAKE + 'source = "1 / 0"', "stops its cell", "Change it"),
        ("", ITEM.format("f", 1), "that no person marks", "Give it the id"),
        ("", ITEM.format("why", 1), "adds up to 1, and its cell is worth 2", "Change the points"),
        ("", ITEM.format("why", -1), "why.rubric.1.points is wrong", "Correct it"),
        ('checker.check("f", {"f(1)": 3})', "", "gives 2 for f(1), where", "Correct the solution"),
        ('checker.check("f", {"g(1)": 3})', "", "name 'g' is not defined", "Correct the call"),
        ('checker.check("f", {f(1): 2})', "", "are not calls", "Write each as text"),
        ('checker.check("f", {"f(1)": 2}, rtol=1)', "", "has no rtol=", "Use absolute="),
        ('checker.check_against_solution("f", ["f(1)"])', "", "is visible", "Move it"),
        ("assert f(1) == 3", "", "cell 'test', at line 1", "correct that line"),
    ],
)
def test_an_author_is_told_the_cause_and_the_remedy(tmp_path, test, questions, cause, remedy):
    own = [marked(function("f", "2 * x"), "f", answer=True), marked(test, "test", points=1)]
    own.append(written("why", 2))
    with pytest.raises(GraderError, match=f"{re.escape(cause)}.*{re.escape(remedy)}") as refused:
        course_with(tmp_path, own, questions)
    assert "run this check again" not in str(refused.value)


def test_a_table_may_be_for_another_notebook_in_the_folder(tmp_path):
    other = v4.new_notebook(cells=[marked(function("g", "x"), "g", answer=True)])
    save(other, tmp_path / "solutions/mine/other.ipynb")
    assert course_with(tmp_path, [marked(function("f", "x"), "f", answer=True)], "[g]")


def test_a_rubric_is_read_by_its_cells_id_and_never_released(tmp_path):
    items = ITEM.format("why", 0.5) + ITEM.format("why", 1.5)
    mine = course_with(tmp_path, [written("why", 2), written("how", 1)], items)
    read = {name: [(i.points, i.text) for i in rubric] for name, rubric in mine.rubrics.items()}
    assert read == {"why": [(0.5, "You say why."), (1.5, "You say why.")]}
    exec(mine.templates[0].released.cells[1].source, names := {})
    assert "You say why." not in str(names["checker"].questions)


def test_the_released_checker_is_a_few_lines_that_need_no_package(tmp_path):
    mine = course_with(tmp_path, [marked(function("f", "x"), "f", answer=True)], "")
    source = mine.templates[0].released.cells[1].source
    assert source.count("\n") < 8
    program = source + '\nf = abs\nchecker.check("f", {"f(-2)": 2})'
    ran = subprocess.run(
        [sys.executable, "-I", "-S", "-Xutf8"], input=program, capture_output=True, encoding="utf-8"
    )
    assert (ran.stdout, ran.stderr) == ("✓ f: 1 of 1 checks passed.\n", "")
