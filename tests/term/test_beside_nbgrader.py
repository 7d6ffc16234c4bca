"""A course that stock nbgrader has been running, and one that it is handed back."""

import csv
import json
import shutil
from datetime import datetime, timedelta

import nbformat
import pytest
from nbgrader.api import Gradebook

from autograder.course.folder import Course
from tests.course import save
from tests.grading.foreign import nbgrader
from tests.term.small_course import SmallCourse

ZERO = "c.LateSubmissionPlugin.penalty_method = 'zero'\n"
OWN_PLUGIN = """from nbgrader.plugins import BasePlugin
class Hourly(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600
"""


def configure(course, text):
    course.write("nbgrader_config.py", f"c.Autograder.limits = {{'timeout': 90}}\n{text}")


def stock_scores(folder):
    nbgrader(folder, "export", "--to", "stock.csv")
    lines = (folder / "stock.csv").read_text().splitlines()
    return {r["student_id"]: float(r["score"]) for r in csv.DictReader(lines)}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """Two hours late, but for the first. One has an extension, and one is excluded."""
    course = SmallCourse(tmp_path_factory.mktemp("running"))
    configure(course, ZERO + "c.CourseDirectory.student_id_exclude = 'staff'")
    nbgrader(course.root, "generate_assignment", "double")
    for student in ("prompt", "late", "extended", "staff"):
        work = nbformat.read(course.root / "release/double/double.ipynb", 4)
        work.cells[0].source = "def double(x):\n    return 2 * x"
        work.cells[-1].source = "Words." if student == "prompt" else work.cells[-1].source
        save(work, course.root / f"submitted/{student}/double/double.ipynb")
        hour = 16 if student == "prompt" else 19
        course.write(f"submitted/{student}/double/timestamp.txt", f"2026-03-06 {hour}:00:00 UTC")
    with Gradebook(f"sqlite:///{course.root}/gradebook.db") as book:
        book.update_or_create_assignment("double", duedate=datetime(2026, 3, 6, 17))
        book.add_student("extended", first_name="Synthetic", last_name="E")
        book.add_submission("double", "extended").extension = timedelta(days=1)
        book.db.commit()
    nbgrader(course.root, "autograde", "double")
    with Gradebook(f"sqlite:///{course.root}/gradebook.db") as book:
        grade = book.find_grade("why", "double", "double", "prompt")
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = 3, 2, False
        book.find_comment("why", "double", "double", "prompt").manual_comment = "From nbgrader."
        book.db.commit()
    return course.root


@pytest.fixture
def course(running, tmp_path):
    course = SmallCourse(tmp_path)
    shutil.copytree(running, tmp_path, dirs_exist_ok=True)
    return course


def test_its_dates_plugin_exclusions_and_marks_go_in_and_come_out_again(course):
    before = (course.root / "gradebook.db").read_bytes()
    assert "student_id_exclude: staff" in course.run("grade submitted")
    assert course.grades() == {"prompt": 11, "late": 0, "extended": 6}
    assert (course.root / "gradebook.db").read_bytes() == before
    assert stock_scores(course.root) == course.grades()
    assert "From nbgrader." in course.feedback("prompt")

    course.mark("prompt", "double", 1, "Ours.")
    course.run("grade submitted")
    assert course.grades()["prompt"] == 7
    course.run("export --to nbgrader -o back")
    assert stock_scores(course.root / "back") == course.grades()
    nbgrader(course.root / "back", "generate_feedback", "double")
    assert "Ours." in (course.root / "back/feedback/prompt/double/double.html").read_text("utf-8")
    assert "exists already" in course.run("export --to nbgrader -o back", fails=True)


def test_the_courses_own_plugin_is_asked(course):
    course.write("hourly.py", OWN_PLUGIN)
    configure(course, "c.AssignLatePenalties.plugin_class = 'hourly.Hourly'")
    course.run("grade submitted")
    assert course.grades()["late"] == 4


@pytest.mark.parametrize(
    "setting",
    [
        "Autograde.autograde_preprocessors = []",
        "OverwriteCells.enabled = False",
        "CourseDirectory.db_url = 'postgresql://localhost/grades'",
    ],
)
def test_a_setting_that_cannot_be_honoured_stops_the_command(tmp_path, setting):
    configure(course := SmallCourse(tmp_path), f"c.{setting}")
    assert f"c.{setting.split()[0]} changes how" in course.run("grade", fails=True)


def test_settings_come_from_where_nbgrader_finds_them(tmp_path, monkeypatch):
    course, elsewhere = SmallCourse(tmp_path / "course"), tmp_path / "elsewhere"
    configure(course, "c.CourseDirectory.release_directory = 'out'")
    course.write(
        "../jupyter/nbgrader_config.py",
        f"c.CourseDirectory.root = {str(course.root)!r}\nc.NbGrader.course_id = 'old-spelling'\n"
        "c.CourseDirectory.release_directory = 'loses'\n"
        "c.ClearHiddenTests.begin_test_delimeter = 'SECRET'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'PUBLIC'\n",
    )
    elsewhere.mkdir()
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    found = Course.find(elsewhere)
    assert (found.release_folder, found.course_id) == (course.root / "out", "old-spelling")

    course.set_source("double", "### SECRET\nassert double(4242) == 8484\n### PUBLIC")
    nbgrader(elsewhere, "generate_assignment", "double")
    path = course.root / "out/double/double.ipynb"
    stocks = [cell.source for cell in nbformat.read(path, 4).cells]
    shutil.rmtree(course.root / "out")
    course.run("release --assignment double")
    assert [cell.source for cell in nbformat.read(path, 4).cells] == stocks
    assert "4242" not in json.dumps(stocks)


def test_a_changed_header_regrades(tmp_path):
    course = SmallCourse(tmp_path)
    configure(course, "c.IncludeHeaderFooter.header = 'header.ipynb'")
    course.hand_in("in/s01.ipynb")
    for text, graded in [("One.", 1), ("One.", 0), ("Two.", 1)]:
        cell = nbformat.v4.new_markdown_cell(text, id="header")
        save(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "header.ipynb")
        assert f"{graded} new or changed" in course.run("grade in")
