"""What each release wrote and promised. Never edit a stored folder to pass these."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import autograder
from autograder.commands import upgrade
from autograder.commands.term import open_term
from autograder.course.folder import Course
from autograder.marking.desk import Desk
from autograder.store.folder import FORMAT_VERSION
from tests.course import FIRST, command, grades

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*.[0-9]/graded"))
OF_OLDER_FORMATS = [
    path for path in RELEASES if int((path / "graded/format-version").read_text()) < FORMAT_VERSION
]


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def folder(release, tmp_path):
    return shutil.copytree(release / "graded", tmp_path / "graded")


@pytest.fixture
def course(release, tmp_path):
    """The course as that release had it, whatever has become of `solutions/` since."""
    return shutil.copytree(release.with_name("courses") / release.name, tmp_path / "course")


def handed_in(release, student):
    return release / "graded/submitted" / student / FIRST / "signal_spread.ipynb"


def test_the_first_release_is_stored():
    assert RELEASES[0].name == "1.0.0"


def test_a_stored_folder_opens_whole(release, folder, course):
    (folder / "grades.csv").unlink()
    autograder.read_grades(folder, course=course)
    assert grades(folder) == grades(release / "graded")
    page = (folder / "feedback/synthetic-marked" / FIRST / "feedback.html").read_text("utf-8")
    assert "Say what the weights do too." in page
    assert "Each ReLU halves it." in page


def test_stored_marks_comments_and_flags_reach_the_marking_page(release, folder, course):
    with closing(sqlite3.connect(folder / "gradebook.db")) as database, database:
        database.execute("UPDATE submitted_notebook SET flagged = 1")
    autograder.grade(out=folder, course=course, timeout=90)
    with open_term(Course.find(course), folder, print) as term:
        desk = Desk(term)
        papers = [desk.paper(flag["id"]) for flag in desk.flags()["flags"]]
    assert len(papers) == 2
    marks = [q for paper in papers for q in paper["questions"] if q["state"] == "marked"]
    assert 1.5 in [mark["score"] for mark in marks]
    assert [len(mark["history"]) for mark in marks] == [1] * len(marks)
    assert "Say what the weights do too." in [mark["judgement"]["comment"] for mark in marks]


def test_grading_its_notebooks_again_keeps_every_mark(release, folder, course):
    shutil.rmtree(folder / "autograded")
    summary = autograder.grade(out=folder, course=course, timeout=90)
    assert summary.graded == 2
    assert "Each ReLU halves it." in (
        folder / "feedback/synthetic-marked" / FIRST / "feedback.html"
    ).read_text("utf-8")
    assert summary.changes == []
    assert {s: (row["score"], row["status"]) for s, row in grades(folder).items()} == {
        "synthetic-marked": ("17.5", "graded"),
        "synthetic-waiting": ("7", "needs-marking"),
        "synthetic-unreadable": ("", "unreadable"),
    }


def test_work_with_no_recorded_limit_gets_the_one_that_stopped_it_or_else_a_long_one(tmp_path):
    folder = shutil.copytree(RELEASES[0] / "graded", tmp_path / "graded")
    with closing(sqlite3.connect(folder / "gradebook.db")) as database, database:
        database.execute(
            "UPDATE autograder_result SET result = json_set(result, '$.notes', json(?)) "
            "WHERE student = 'synthetic-waiting'",
            ['[["Code ran past its share of the 45 s limit.", true]]'],
        )
    course = shutil.copytree(RELEASES[0].with_name("courses") / "1.0.0", tmp_path / "course")
    with open_term(Course.find(course), folder, print) as term:
        ledger = term.ledger()
        bases = ledger.facts.bases()
        limits = {case.student: bases[case.attempt.id].timeout for case in ledger.filing.cases}
    assert (limits["synthetic-waiting"], limits["synthetic-marked"]) == (45, 600)


def test_a_released_notebook_can_still_be_checked(release, tmp_path):
    checked = command("check", handed_in(release, "synthetic-waiting"), cwd=tmp_path)
    assert (checked.returncode, "the ReLU is left out" in checked.stdout) == (1, True)


def test_a_later_format_is_refused_and_left_alone(folder, course):
    (folder / "format-version").write_text("999\n")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    with pytest.raises(autograder.GraderError, match="format version 999"):
        autograder.read_grades(folder, course=course)
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
def test_a_markers_file_still_merges_and_a_correction_can_be_undone(release, folder, course):
    def run(*arguments):
        command(*arguments, "--from", folder, cwd=course, check=True)
        return {student: (row["score"], row["status"]) for student, row in grades(folder).items()}

    merged = run("mark", "--merge", release / "unmerged-marks.json")
    assert merged["synthetic-waiting"] == ("8", "graded")
    undone = run("reassign", "synthetic-mistyped", "synthetic-waiting", "--undo")
    assert (undone["synthetic-mistyped"][0], undone["synthetic-waiting"]) == ("8", ("", "missing"))


@pytest.mark.parametrize("release", OF_OLDER_FORMATS, ids=lambda path: path.name)
def test_a_folder_is_copied_before_it_is_migrated(release, folder, course):
    autograder.read_grades(folder, course=course)
    assert (folder / "format-version").read_text() == f"{FORMAT_VERSION}\n"
    (copy,) = folder.glob("backups/before-upgrade-*-gradebook.db")
    assert dump(copy) == dump(shutil.copy(release / "graded/gradebook.db", folder / "as-stored.db"))
    shutil.copy(copy, folder / "gradebook.db")
    shutil.copy(release / "graded/format-version", folder)
    autograder.read_grades(folder, course=course)
    assert grades(folder) == grades(release / "graded")


@pytest.mark.parametrize("release", OF_OLDER_FORMATS, ids=lambda path: path.name)
def test_a_migration_that_is_cut_short_changes_no_table(release, folder, course, monkeypatch):
    before = dump(folder / "gradebook.db")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(upgrade, "add_changes", lambda *_: 1 / 0)
        autograder.read_grades(folder, course=course)
    assert dump(folder / "gradebook.db") == before
    autograder.read_grades(folder, course=course)
    assert grades(folder) == grades(release / "graded")


def dump(database):
    with closing(sqlite3.connect(database)) as connection:
        return list(connection.iterdump())
