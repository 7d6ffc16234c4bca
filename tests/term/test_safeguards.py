"""Nothing that an instructor loses, edits or forgets changes a grade unnoticed."""

import shutil

import pytest

from tests.term.small_course import SmallCourse

EXCUSED = '[assignments.double]\nexcused = ["s1"]\n'


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = SmallCourse(tmp_path_factory.mktemp("safeguards"))
    course.hand_in("in/s1.ipynb", words="YOUR ANSWER HERE")
    course.write("deadlines.toml", EXCUSED)
    course.run("grade in")
    return course.root


@pytest.fixture
def course(graded, tmp_path):
    return SmallCourse(shutil.copytree(graded, tmp_path / "course"))


def test_lost_deadlines_are_refused_and_the_grading_folder_has_them(course):
    (course.root / "deadlines.toml").unlink()
    for line in ("grade", "totals -o totals.csv"):
        assert "backups/deadlines.toml" in course.run(line, fails=True)
    shutil.copy(course.grading / "backups/deadlines.toml", course.root)
    assert "change" not in course.run("totals -o totals.csv")
    assert course.grades() == {"s1": "excused"}


def test_an_empty_file_lifts_the_deadlines_and_lists_the_change(course):
    course.write("deadlines.toml", "")
    assert "s1, double: no score (excused) → 6 (graded)" in course.run("totals -o totals.csv")


def test_other_deadlines_list_what_they_change_once_and_the_old_ones_stay(course):
    course.write("deadlines.toml", "[assignments.double]\n")
    assert "s1, double: no score (excused) → 6 (graded)" in course.run("totals -o totals.csv")
    assert "→" not in course.run("totals -o totals.csv")
    (earlier,) = course.grading.glob("backups/deadlines-until-*.toml")
    assert earlier.read_text() == EXCUSED


def test_an_edited_table_of_grades_is_kept(course):
    course.write("grading/grades.csv", "s1,my own mark")
    assert "was edited" in course.run("totals -o totals.csv")
    (kept,) = course.grading.glob("backups/edited-grades-*.csv")
    assert (kept.read_text(), course.grades()) == ("s1,my own mark", {"s1": "excused"})
    assert "was edited" not in course.run("close double")


def test_a_forgotten_folder_is_asked_for(course):
    course.grading.rename(course.root / "other")
    assert "--from DIR" in course.run("close double", fails=True)
    assert not course.grading.exists()
    course.run("close double --from other")


def test_a_folder_with_no_work_says_so(course):
    course.run("grade --out empty")
    assert "has been graded" in course.run("close double --from empty", fails=True)


def test_a_faulty_limit_is_refused_before_anything_is_stored(course):
    course.run("grade in --out new --timeout nan", fails=True)
    assert not (course.root / "new").exists()
