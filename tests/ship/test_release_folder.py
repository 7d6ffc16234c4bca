"""Releasing one week at a time, into a folder where someone may have worked."""

import copy
import shutil
from zipfile import ZipFile

import pytest

from autograder.model.errors import GraderError
from autograder.release.exercises import released_files
from autograder.release.folder import changes, write_release
from tests.course import FIRST, ROOT, assignment, command, filled, save, template
from tests.grading.edits import append

NOTEBOOK = f"{FIRST}/signal_spread.ipynb"


def release(root):
    files = released_files([assignment()])
    plan = changes(files, root / "exercises")
    write_release(files, root / "exercises", plan, root / "attic")
    return plan


def test_answers_are_never_overwritten(tmp_path):
    path = save(filled(), tmp_path / "exercises" / NOTEBOOK)
    before = path.read_bytes()
    with pytest.raises(GraderError, match=r"overwrite answers in:\n.*signal_spread.ipynb"):
        release(tmp_path)
    assert path.read_bytes() == before

    mine = path.rename(path.with_name("mine.ipynb"))
    (notes := path.with_name("notes.txt")).write_text("Ask about He.")
    blank = save(template().released, tmp_path / "exercises/renamed/old.ipynb")
    assert [name.name for name in release(tmp_path).foreign] == ["mine.ipynb", "notes.txt"]
    assert (mine.read_bytes(), notes.read_text()) == (before, "Ask about He.")
    assert (path.exists(), blank.parent.exists()) == (True, False)


def test_any_other_edit_is_copied_before_it_is_replaced(tmp_path):
    edited = append(copy.deepcopy(template().released), "my_notes = 1")
    before = save(edited, tmp_path / "exercises" / NOTEBOOK).read_bytes()
    release(tmp_path)
    assert [kept.read_bytes() for kept in tmp_path.glob("attic/*/*")] == [before]
    assert release(tmp_path).written == []


def test_one_assignment_is_released_and_handed_out_alone(tmp_path):
    for name in (FIRST, "03-gradient-spread"):
        shutil.copytree(ROOT / "solutions" / name, tmp_path / "solutions" / name)
    config = (ROOT / "nbgrader_config.py").read_text() + "\nc.Autograder.handout = {}"
    (tmp_path / "nbgrader_config.py").write_text(config)
    (other := tmp_path / "exercises/03-gradient-spread/old.ipynb").parent.mkdir(parents=True)
    other.touch()
    command("release", "--assignment", "01", "--zip", "week1.zip", cwd=tmp_path, check=True)
    assert sorted(tmp_path.glob("exercises/*/*")) == [tmp_path / "exercises" / NOTEBOOK, other]
    names = ZipFile(tmp_path / "week1.zip").namelist()
    assert [name for name in names if "/exercises/" in name] == [
        f"initlab-handout/exercises/{NOTEBOOK}"
    ]
