"""Two weeks that version 1.1.0 graded and marked, with every kind of thing that it stored."""

import csv
import shutil
from pathlib import Path

import pytest

from autograder.report.marking_figures import marking_figures
from tests.records import reading
from tests.term.small_course import SmallCourse

STORED = Path(__file__).with_name("1.1.0-term")


@pytest.fixture
def course(tmp_path):
    course = SmallCourse(tmp_path)
    shutil.copytree(STORED.with_name("courses") / STORED.name, tmp_path, dirs_exist_ok=True)
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    (tmp_path / "graded").rename(course.grading)
    assert "triple is teamwork" in course.run("totals -o now.csv")
    return course


def as_stored(name):
    with (STORED / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def essence(rows):
    return {(r["student"], r["assignment"]): (r["name"], r["score"], r["status"]) for r in rows}


def expected():
    """A mark in dispute now holds its row back."""
    return essence(as_stored("graded/grades.csv")) | {
        ("1003", "double"): ("Gamma, Synthetic", "7", "flagged")
    }


def test_every_grade_and_the_history_are_as_they_were(course):
    assert essence(course.table("grading/grades.csv")) == expected()
    history = as_stored("graded/history.csv")
    assert course.table("grading/history.csv")[: len(history)] == history


def test_items_comments_flags_disputes_and_packs_are_as_they_were(course):
    *_, alpha = course.standing("1001").answers
    assert [item.text for item in alpha.earned][-1] == "Too long."
    assert (alpha.given, alpha.judgement.comment, alpha.marker) == (3, "Trim it.", "synthetic-a")
    assert [course.standing(s).answers[-1].state for s in ("1002", "1003")] == [
        "outdated",
        "disputed",
    ]
    assert course.standing("1004").raised[0].comment == "Copied?"
    assert "Half for this." in course.feedback("1004")
    assert "Do not reuse the name." in course.feedback("1005")
    assert "From a script." in course.feedback("1007")
    assert "Good teamwork." in course.feedback("1002", "triple")
    with reading(course.grading) as term:
        assert sum(each.left for each in marking_figures(term.ledger())[0].markers) == 1


def test_the_same_downloads_change_nothing(course):
    course.run("grade week1 1008.ipynb")
    course.run("grade")
    assert essence(course.table("grading/grades.csv")) == expected()


def test_its_corrections_can_be_undone_and_its_pack_merged(course):
    course.run("reassign 1008 1009 --undo")
    assert "For the emailed file." in course.feedback("1008")
    assert course.grades()["1009"] == "missing"
    course.run("remove 1006 --assignment triple --undo")
    course.run("mark --merge unmerged-marks.json")
    assert [course.grades("triple")[student] for student in ("1005", "1006")] == [7.5, 8]
