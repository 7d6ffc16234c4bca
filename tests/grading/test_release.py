"""`autograder release` and `autograder check`."""

import base64
import re
import shutil
import zlib

import nbformat
import pytest

from autograder.course.source import read_source
from autograder.notebooks import cells
from tests.course import FIRST, ROOT, command, filled, mistaken, save
from tests.grading.edits import cell, stripped

pytestmark = pytest.mark.slow

SOURCES = sorted(ROOT.glob("solutions/*/*.ipynb"))
REGION = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)(.*?)END \1", re.DOTALL)


def test_the_committed_exercises_are_up_to_date():
    ran = command("release", "--check")
    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.parent.name)
def test_no_secret_is_released(source):
    folder = ROOT / "exercises" / source.parent.name
    assert [path.name for path in folder.iterdir() if path.is_file()] == [source.name]
    released = "\n".join(each.source for each in read_source(folder / source.name).cells)
    (packed,) = re.findall(r'b64decode\("(.*)"\)', released)
    released += zlib.decompress(base64.b64decode(packed)).decode()
    public, secret = "", ""
    for each in read_source(source).cells:
        regions = "\n".join(body for _, body in REGION.findall(each.source))
        if cells.is_answer(each) and not regions:
            secret += each.source
        else:
            public, secret = public + REGION.sub("", each.source), secret + regions
    lines = {line.strip() for line in secret.split("\n") if len(line.strip()) > 30}
    lines = {line for line in lines if line not in public}
    assert len(lines) > 10
    assert [line for line in lines if line in released] == []
    assert "solution_values = checker.thaw" not in released


def test_release_is_deterministic_and_refuses_bad_tests(tmp_path):
    shutil.copytree(ROOT / "solutions" / FIRST, tmp_path / "solutions" / FIRST)
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    (leftover := tmp_path / "exercises/gone/old.ipynb").parent.mkdir(parents=True)
    leftover.touch()
    stale = command("release", "--check", cwd=tmp_path)
    assert (stale.returncode, "gone/old.ipynb" in stale.stderr) == (1, True)

    command("release", cwd=tmp_path, check=True)
    name = f"exercises/{FIRST}/signal_spread.ipynb"
    assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()
    assert not leftover.parent.exists()

    path = tmp_path / "solutions" / FIRST / "signal_spread.ipynb"
    path.with_suffix(".source.md").unlink()
    for test, cause in [("assert True", "blank notebook"), ("False", "fails its own test")]:
        source = nbformat.read(path, 4)
        cell(source, "worked_example").source = test
        nbformat.write(source, path)
        refused = command("release", cwd=tmp_path)
        assert (refused.returncode, cause in refused.stderr) == (1, True)
        assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()


def test_check_needs_no_solutions(tmp_path):
    shutil.copytree(ROOT / "exercises", tmp_path / "exercises")
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    right = command("check", save(filled(), tmp_path / "mine.ipynb"), cwd=tmp_path)
    assert (right.returncode, "3 of 3 visible tests pass" in right.stdout) == (0, True)


def test_check_gives_the_hint_even_away_from_the_course(tmp_path):
    path = save(stripped(filled(mistaken())), tmp_path / "from colab.ipynb")
    wrong = command("check", path, cwd=tmp_path)
    assert wrong.returncode == 1
    assert wrong.stdout.count("Likely mistake: the ReLU is left out") == 1
    assert "1 of 3 visible tests pass" in wrong.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "LICENSE"], "is not a notebook"),
        (["grade", "no such folder"], "does not exist"),
        (["grade", "exercises", "--assignment", "0"], "Choose from 01-signal-spread"),
        (["grade", "exercises", "--timeout", "nan"], "timeout"),
        ("export --roster LICENSE -o up.csv --from ungraded".split(), "There are no grades in"),
    ],
)
def test_bad_input_gets_a_message(tmp_path, arguments, message):
    ran = command(*arguments, *["--out", tmp_path] * (arguments[0] == "grade"))
    assert ran.returncode != 0
    assert message in ran.stderr
    assert "Traceback" not in ran.stderr


def test_check_says_that_an_endless_loop_was_stopped(tmp_path):
    path = save(filled("def signal_spread(*_):\n    while True: pass"), tmp_path / "mine.ipynb")
    said = command("check", path, "--timeout", 1, cwd=tmp_path).stdout
    assert "did not finish in time" in said
    assert "attribute" not in said


def test_check_away_from_the_course_says_why_a_cell_defined_nothing(tmp_path):
    path = save(filled(f"while True: pass\n{mistaken()}"), tmp_path / "mine.ipynb")
    said = " ".join(command("check", path, "--timeout", 1, cwd=tmp_path).stdout.split())
    assert "signal_spread was never defined, because its cell failed. Out of time" in said
    assert "No answer" not in said
