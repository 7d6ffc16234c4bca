"""The files that a real Moodle wrote. files/README.md says what is true of each."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.course import FIRST, ROOT
from tests.term.small_course import SmallCourse

SECOND, THIRD = "02-simulation", "03-gradient-spread"
DEADLINES = f"""timezone = "Europe/London"
penalty_per_day = 10
[assignments.{FIRST}]
due = "2026-12-11 17:00"
[assignments.{SECOND}]
due = "2026-12-18 17:00"
[assignments.{THIRD}]
due = "2026-12-22 17:00"
"""


class Moodled(SmallCourse):
    def __init__(self, root):
        self.root, self.grading = root, root / "grading"

    def grade(self, files):
        return self.run(f"grade {files}-folders.zip --roster {files}-worksheet.csv --timeout 90")

    def finish(self, name):
        """Give 1 for each written answer. Returns the grades by the students' numbers."""
        for student in self.grades(name):
            if any(answer.waiting for answer in self.standing(student, name).answers):
                self.mark(student, name, 1)
        self.run("grade")
        return {student.partition("@")[0]: grade for student, grade in self.grades(name).items()}

    def export(self, worksheet, more=""):
        return self.run(
            f"export --roster {worksheet}-worksheet.csv -o up.csv --feedback f.zip {more}"
        )

    def uploaded(self, path="up.csv"):
        return {row["Identifier"].split()[1]: float(row["Grade"]) for row in self.table(path)}


@pytest.fixture(scope="module")
def first_round(tmp_path_factory):
    course = Moodled(tmp_path_factory.mktemp("moodle"))
    shutil.copytree(Path(__file__).with_name("files"), course.root, dirs_exist_ok=True)
    for name in (FIRST, SECOND, THIRD):
        shutil.copytree(ROOT / "solutions" / name, course.root / "solutions" / name)
    shutil.copy(ROOT / "nbgrader_config.py", course.root)
    course.write("deadlines.toml", DEADLINES)
    course.grade("lab1-round1")
    return course.root


@pytest.fixture
def course(first_round, tmp_path):
    return Moodled(shutil.copytree(first_round, tmp_path / "course"))


def test_lateness_extensions_drafts_and_a_second_upload(course):
    first = {"s01": 17, "s02": 8, "s03": 17, "s04": 17, "s05": 6, "s06": "missing", "s07": 13}
    first |= {"s08": 17, "s09": 9, "s10": "flagged", "s11": "no-notebook", "s12": "missing"}
    assert course.finish(FIRST) == first
    assert "a draft, which was not submitted" in course.export("lab1-round1")
    assert course.uploaded() == {
        "1": 85,
        "3": 40,
        "4": 85,
        "2": 85,
        "5": 30,
        "6": 65,
        "7": 85,
        "8": 45,
    }
    late = next(row for row in course.table("up.csv") if row["Full name"] == "Leo Late")
    assert late["Last modified (grade)"] == "Saturday, 12 December 2026, 6:30 PM"
    assert "13/20, which is 65/100 here." in late["Feedback comments"]
    assert "20% of the maximum deducted" in late["Feedback comments"]

    said = course.export("lab1-round2")
    assert (
        "(Rita Resubmit): flagged. Check: The platform has work of theirs that is not here" in said
    )
    course.grade("lab1-round2")
    # Dan pressed Submit after every file was saved, which is also how an older zip looks.
    second = first | {"s02": 2, "s04": "flagged", "s09": 9, "s10": "flagged", "s11": 13, "s12": 9}
    assert course.finish(FIRST) == second
    said = course.export("lab1-round2")
    assert course.uploaded() == {"8": 45, "9": 65, "36": 45}
    assert "s05@example.org (Alex Smith): 55 there, 30 here" in said
    assert "reopened, and nothing new has come" in said
    course.grade("lab1-round1")
    assert course.finish(FIRST) == second


def test_without_its_worksheet_or_in_another_language_lateness_is_held(course):
    shutil.rmtree(course.grading)
    worksheet = (course.root / "lab1-round1-worksheet.csv").read_text("utf-8")
    course.write("french.csv", worksheet.replace("Submitted for grading", "Remis pour évaluation"))
    for roster in ("", "--roster french.csv"):
        course.run(f"grade lab1-round1-folders.zip --timeout 90 {roster}")
        assert not [each for each in course.finish(FIRST).values() if isinstance(each, float)]
    course.run("grade --roster lab1-round1-worksheet.csv")
    assert course.finish(FIRST)["s07"] == 13


def test_teams_get_one_page_each_and_no_other_weeks_marks(course):
    course.grade("lab2-group")
    grades = course.finish(SECOND)
    teams = {17: "s01 s02 s04", 10: "s03 s05 s06 s07 s08 s09"}
    assert grades.pop("s12") not in ("missing", "flagged")
    assert grades == {"s10": "missing", "s11": "missing"} | {
        student: grade for grade, members in teams.items() for student in members.split()
    }
    line = f"export --roster lab2-group-worksheet.csv --assignment {FIRST} -o up.csv"
    assert f"is not the worksheet of {FIRST}. It is that of {SECOND}" in course.run(
        line, fails=True
    )
    course.export("lab2-group")
    assert len(course.uploaded()) == 10
    assert sorted(
        name.split("_assign")[0] for name in ZipFile(course.root / "f.zip").namelist()
    ) == [
        "Default group_0",
        "Team 1_4",
        "Team 2 Ü_5",
        "Team 3_6",
    ]


def test_blind_work_joins_its_students_when_they_are_named(course):
    course.finish(FIRST)
    course.grade("lab3-blind")
    course.finish(THIRD)
    course.export("lab3-blind")
    assert course.uploaded() == {"26": 17, "24": 12, "30": 17, "33": 6, "23": 15}
    course.run("totals -o totals.csv")
    assert {row["total"] for row in course.table("totals.csv")} == {""}
    course.grade("lab3-revealed")
    course.run("totals -o totals.csv")
    totals = {row["student"][:3]: row["total"] for row in course.table("totals.csv")}
    assert (len(totals), totals["s01"], totals["s05"], totals["s07"]) == (12, "34", "12", "28")


def test_an_override_a_scale_and_an_empty_online_text(course):
    shutil.rmtree(course.grading)
    course.grade("lab1s-scale")
    assert course.grades(FIRST)["s04@example.org"] == 12
    assert course.finish(FIRST)["s07"] == 17
    line = "export --roster lab1s-scale-worksheet.csv -o up.csv"
    assert "graded on a scale" in course.run(line, fails=True)


@pytest.mark.parametrize(
    "roster", ["gradebook-after.xlsx", "gradebook-before.csv", "participants.csv"]
)
def test_its_other_lists_are_the_same_twelve_people(course, roster):
    before = course.grades(FIRST)
    course.run(f"grade --roster {roster}")
    assert course.grades(FIRST) == before


def test_a_zip_that_is_older_than_its_worksheet_is_named_as_the_cause(course):
    shutil.rmtree(course.grading)
    course.run("grade lab1-round1-folders.zip --roster lab1-round2-worksheet.csv --timeout 90")
    rows = course.table("grading/grades.csv")
    held = [row["student"][:3] for row in rows if row["note"].startswith("Check: The zip may be")]
    assert held == ["s02", "s09", "s10", "s11"]


def test_work_that_is_newer_than_its_worksheet_does_not_pass_for_on_time(course):
    with (
        ZipFile(course.root / "lab1-round2-folders.zip") as old,
        ZipFile(course.root / "new.zip", "w") as new,
    ):
        for entry in old.infolist():
            data = old.read(entry)
            if "_3_assignsubmission_file" in entry.filename:
                entry.date_time = (2026, 12, 11, 20, 0, 0)
            new.writestr(entry, data)
    course.run("grade new.zip --roster lab1-round1-worksheet.csv")
    rows = course.table("grading/grades.csv")
    assert "it may be late" in next(row["note"] for row in rows if row["student"][:3] == "s02")
