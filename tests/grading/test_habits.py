"""Right work with an ordinary habit in it is mended and flagged, or flagged: never a silent 0."""

from functools import cache

import nbformat
import pytest

from autograder.course.assignment import load_assignment
from autograder.course.folder import Course
from autograder.model.errors import GraderError
from autograder.model.submission import Submission
from autograder.settings import Settings
from tests.course import AUTOMATIC_POINTS, command, filled, save, solution
from tests.grading.edits import flags
from tests.grading.foreign import answer, check, write_course

pytestmark = pytest.mark.slow

R_KERNEL = {"kernelspec": {"name": "ir", "language": "R", "display_name": "R"}}


@pytest.fixture(scope="module")
def grade_answer(children, tmp_path_factory):
    """Grades one answer, and files sent with it, in a course that supplies data/n.txt."""
    root = tmp_path_factory.mktemp("course")
    cells = answer("f", "def f():\n    return 7"), check("t", 1, "assert f() == 7")
    write_course(root, *cells, config="c.Autograde.exclude_overwriting = {'ps1': ['work.py']}")
    (root / "source/ps1/data").mkdir()
    (root / "source/ps1/data/n.txt").write_text("7")
    (root / "source/ps1/work.py").write_text("n = None")
    course = Course.find(root)
    grader = Settings.of(course, 90).grader(children, [root])

    @cache
    def proved():
        work = load_assignment(course, "ps1")
        return work.with_manifests(grader.prove(work).manifests)

    def run(code, sent=None):
        folder, sent = tmp_path_factory.mktemp("sent"), sent or {"work.py": ""}
        path = save(proved().templates[0].solved({"f": code}), folder / "work.ipynb")
        for name, text in sent.items():
            (folder / name).write_text(text)
        extras = {name: folder / name for name in sent}
        work = Submission(student="s", assignment="ps1", notebooks={"work": path}, extras=extras)
        return grader.grade(work, proved())

    return run


@pytest.mark.parametrize(
    "reading",
    [
        'open("/content/data/n.txt").read()',
        r'open(r"data\n.txt").read()',
        'open("Data/N.txt").read()',
        r'open("C:\\Users\\me\\ps1\\Data\\n.txt").read()',
        'open("/content/n.txt").read()',
        '(Path("/content") / "DATA" / ("n" + ".txt")).read_text()',
        'np.loadtxt("/content/drive/MyDrive/data/n.txt")',
        'np.genfromtxt("Data/n.txt")',
        'open("Data/n.txt").read() if Path("Data/n.txt").exists() else 0',
    ],
)
@pytest.mark.parametrize("form", ["def f():\n    return int({})", "n = int({})\nf = lambda: n"])
def test_a_path_from_the_students_machine_is_mended_and_flagged(grade_answer, reading, form):
    graded = grade_answer(f"import numpy as np\nfrom pathlib import Path\n{form.format(reading)}")
    assert graded.result.automatic_score == 1
    assert "It earns 1, which counts, with each file found by its name" in flags(graded)


def test_a_right_path_is_not_flagged_and_a_file_that_nobody_has_is(grade_answer):
    assert flags(grade_answer('f = lambda: int(open("data/n.txt").read()) + 1')) == ""
    graded = grade_answer('f = lambda: int(open("mine.txt").read())')
    assert (graded.result.automatic_score, "is not there" in flags(graded)) == (0, True)


@pytest.mark.parametrize("name", ["work-1.py", "work (1).py", "work(2).py", "Work (1)-3.py"])
def test_a_renamed_file_is_used_and_flagged(grade_answer, name):
    graded = grade_answer("from work import n\nf = lambda: n", {name: "n = 7"})
    assert (graded.result.automatic_score, flags(graded)) == (1, f"{name} was taken to be work.py.")


def test_of_several_copies_the_latest_is_used_and_the_choice_is_told(grade_answer):
    code = "from work import n\nimport helper\nf = lambda: n + helper.m"
    sent = {"work-2.py": "n = 0", "work-10.py": "n = 3", "helper (1).py": "m = 4"}
    assert grade_answer(code, sent).result.automatic_score == 1
    both = grade_answer("from work import n\nf = lambda: n", {"work.py": "n = 0", "work-1.py": ""})
    assert "work.py was graded and not work-1.py" in flags(both)


def test_numbered_files_that_the_code_names_are_left_as_they_are(grade_answer):
    graded = grade_answer(
        'f = lambda: int(open("run-1.txt").read())', {"work.py": "", "run-1.txt": "7"}
    )
    assert (graded.result.automatic_score, flags(graded)) == (1, "")


def test_the_stubs_line_above_right_code_is_flagged_with_what_to_do(grade):
    line = "    weight_spreads, signal_spreads = [], []"
    graded = grade(filled(solution().replace(line, f"    raise NotImplementedError()\n{line}")))
    assert "above other code, which never runs. Delete that line." in flags(graded)
    assert "Delete that line: nothing below it runs" in " ".join(
        str(graded.result.questions[0].failure).split()
    )


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (f"round = 4\n{solution()}", "needs the old round, call yours something else"),
        (f"{solution()}\ndef signal_spread(*given):\n    return 0", "Keep one"),
        (f"{solution()}\nsignal_spread = signal_spread([6, 3], 'he', 1)", "another name"),
        (f"from numpy import *\n{solution().replace('2 / fan_in', '2 / max(fan_in, 1)')}", "only"),
    ],
    ids=["built-in", "twice", "result", "star"],
)
def test_what_no_rescue_may_mend_is_told_what_to_change(grade, answer, advice):
    graded = grade(filled(answer))
    assert graded.result.automatic_score < AUTOMATIC_POINTS
    assert advice in " ".join(note.text for note in graded.result.notes if note.for_student)


def test_an_r_notebook_is_told_that_only_python_is_graded(grade, tmp_path):
    notebook = filled("signal_spread <- function(sizes, scheme, spread) {\n  list(1, 2)\n}")
    notebook.metadata = R_KERNEL
    result = grade(notebook).result
    assert result.problem
    assert result.notes[-1].text.endswith("is a notebook in R, and only Python is graded.")
    assert "only Python" in command("check", save(notebook, tmp_path / "r.ipynb")).stderr

    in_python = filled()
    in_python.metadata = R_KERNEL
    assert grade(in_python).result.automatic_score == AUTOMATIC_POINTS


def test_so_is_the_author_of_one(tmp_path):
    write_course(tmp_path, answer("f", "f <- function() { 7 }"), check("t", 1, "stopifnot(f())"))
    notebook = nbformat.read(path := tmp_path / "source/ps1/work.ipynb", 4)
    notebook.metadata = R_KERNEL
    save(notebook, path)
    with pytest.raises(GraderError, match="in R, and only Python is graded"):
        load_assignment(Course.find(tmp_path), "ps1")
