"""The handout's zip, with a stand-in for the book. test_installed.py uses the real one."""

import os
import sys
import zipfile
from pathlib import Path

import pytest

from autograder.course.folder import Course
from autograder.model.errors import GraderError
from autograder.release.handout import write_handout
from autograder.settings import Handout


@pytest.fixture
def course(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text("")
    for name in ("source/a/answer.txt", "grading/grades.csv", "notes/one.txt"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / "innocent.txt").symlink_to(tmp_path / "source/a/answer.txt")
    return Course.find(tmp_path)


def write(course, **settings):
    output = course.root / "handout.zip"
    write_handout(course, Handout(**settings), {Path("a/a.ipynb"): b"{}"}, output)
    return output


def test_the_same_files_give_the_same_zip(course):
    first = write(course, files={"reading": "notes"}).read_bytes()
    os.utime(course.root / "notes" / "one.txt", (1e9, 1e9))
    output = write(course, files={"reading": "notes"})
    assert output.read_bytes() == first
    with zipfile.ZipFile(output) as archive:
        assert archive.read("course-handout/reading/one.txt") == b"notes/one.txt"
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"files": {"all": "."}}, "private"),
        ({"files": {"x": "source/a"}}, "private"),
        ({"files": {"x": "grading/grades.csv"}}, "private"),
        ({"files": {"x": "linked"}}, "private"),
        ({"files": {"x": "nowhere"}}, "missing"),
        ({"packages": ["no_such_package"]}, "no installed package"),
        ({"build": [sys.executable, "-c", "exit('out of ink')"]}, "out of ink"),
    ],
)
def test_a_refusal_leaves_the_last_handout_as_it_was(course, settings, cause):
    output = write(course)
    before = output.read_bytes()
    with pytest.raises(GraderError, match=cause):
        write(course, **settings)
    assert output.read_bytes() == before
