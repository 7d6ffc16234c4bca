"""What nobody has stated is held back, and no command replaces what it did not write."""

import shutil
from zipfile import ZipFile

import pytest

from tests.term.small_course import SmallCourse

DEADLINES = (
    'timezone = "UTC"\npenalty_per_day = 10\n[assignments.double]\ndue = "2026-03-06 17:00"\n'
)
LATE = "in/HW_s01_attempt_2026-03-08-09-00-00_a.ipynb"
BLANK = "YOUR ANSWER HERE"


@pytest.fixture
def course(tmp_path):
    course = SmallCourse(tmp_path)
    course.write("deadlines.toml", DEADLINES)
    return course


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = SmallCourse(tmp_path_factory.mktemp("graded"))
    for number in (1, 2):
        course.hand_in(f"in/synthetic_10{number}_700{number}_a.ipynb", words=f"Words {number}.")
    course.write("roster.csv", "Student,ID,Section,Double (1)\nA,101,x,\nB,102,x,\n")
    course.run("grade in --roster roster.csv")
    course.mark("101", "double", 3, "Good.")
    course.run("grade")
    return course.root


@pytest.fixture
def marked(graded, tmp_path):
    return SmallCourse(shutil.copytree(graded, tmp_path / "course"))


def test_the_same_work_keeps_its_time_and_other_work_needs_one(course):
    course.hand_in(LATE, words=BLANK)
    course.hand_in("s01.ipynb", words=BLANK)
    for paths in ("in", "s01.ipynb"):
        course.run(f"grade {paths}")
        assert course.grades() == {"s01": 4}
    course.hand_in("s01.ipynb", words=f"{BLANK}\n")
    assert "Nothing says when this was handed in" in course.run("grade s01.ipynb")
    assert course.grades() == {"s01": "flagged"}
    course.write("deadlines.toml", DEADLINES + "days_late = { s01 = 1 }")
    course.run("grade")
    assert course.grades() == {"s01": 5}
    report = (course.grading / "report.html").read_text("utf-8")
    assert "1 day late" in report.partition('id="changes"')[2].partition("</section>")[0]


def test_canvas_late_flag_holds_the_row_and_its_total_until_it_is_waived(course):
    course.hand_in("in/synthetic_LATE_101_7001_a.ipynb", words=BLANK)
    course.hand_in("in/synthetic_102_7002_a.ipynb", words=BLANK)
    course.run("grade in")
    assert "No total yet (1):\n  101" in course.run("totals -o totals.csv")
    assert course.grades() == {"101": "flagged", "102": 6}
    course.write("deadlines.toml", DEADLINES + "days_late = { 101 = 0 }")
    course.run("totals -o totals.csv")
    assert [row["total"] for row in course.table("totals.csv")] == ["6", "6"]


def test_renaming_a_source_changes_nothing(marked):
    before = marked.table("grading/grades.csv")
    (marked.root / "source/double/double.ipynb").rename(marked.root / "source/double/new.ipynb")
    for line in ("grade", "grade in --force"):
        marked.run(line)
        assert [r | {"note": ""} for r in marked.table("grading/grades.csv")] == [
            r | {"note": ""} for r in before
        ]
        assert "Good." in marked.feedback("101")


@pytest.mark.parametrize(
    "output",
    [
        *("grading/record.db", "grading/gradebook.db", "grading/format-version", "grading/work/a"),
        *("roster.csv", "link.csv", "in/synthetic_101_7001_a.ipynb"),
        *("nbgrader_config.py", "deadlines.toml", "source/double/data.csv"),
    ],
)
def test_no_output_replaces_the_record_an_input_or_the_course(marked, output):
    def files():
        return {path: path.read_bytes() for path in marked.root.rglob("*") if path.is_file()}

    (marked.root / "link.csv").symlink_to("roster.csv")
    before = files()
    for line in (
        "totals -o",
        "export --roster roster.csv -o",
        "export --roster roster.csv -o up.csv --feedback",
    ):
        assert "another name" in marked.run(f"{line} {output}", fails=True)
    assert files() == before


def test_reading_the_grades_changes_no_byte_of_the_record(marked):
    before = (marked.grading / "record.db").read_bytes()
    marked.write("deadlines.toml", DEADLINES + "days_late = { 101 = 1 }")
    for line in ("totals -o totals.csv", "similar", "totals -o totals.csv"):
        marked.run(line)
    assert marked.grades()["101"] == 8
    assert (marked.grading / "record.db").read_bytes() == before


def test_an_older_backup_loses_no_file_and_the_difference_is_reported(marked):
    older = max(marked.grading.glob("backups/record-*.db")).read_bytes()
    marked.hand_in("102.ipynb", words="By email.")
    marked.run("grade 102.ipynb")
    (marked.root / "102.ipynb").unlink()
    marked.write("grading/record.db", older)
    assert "work that the record lacks" in marked.run("totals -o totals.csv", fails=True)
    assert "102 (double). It is taken in now" in marked.run("grade in --force")
    assert "By email." in marked.feedback("102")
    assert marked.grades()["101"] == 9


def test_two_moodle_assignments_have_no_totals_without_a_roster(tmp_path):
    course = SmallCourse(tmp_path)
    for number, name in enumerate(["double", "triple"], 1):
        course.hand_in(
            f"{name}/Synthetic A_{number}_assignsubmission_file/a.ipynb", name, words=BLANK
        )
    course.run("grade double triple")
    assert "only a roster can join" in course.run("totals -o totals.csv", fails=True)
    course.write("roster.csv", "student,name\ns01,Synthetic A\n")
    course.run("grade --roster roster.csv")
    course.run("totals -o totals.csv")
    assert [(row["student"], row["total"]) for row in course.table("totals.csv")] == [("s01", "12")]


def test_canvas_gets_no_mark_for_a_team_whose_members_differ(course):
    course.hand_in("in/team1_101_7001_a.ipynb", words=BLANK)
    course.write("roster.csv", "Student,ID,Section,Double (1)\nA,101,x,\nB,102,x,\n")
    course.write("groups.csv", "team,members\nTeam 1,101 102\n")
    course.write("deadlines.toml", DEADLINES + "days_late = { 102 = 1 }")
    course.run("grade in --roster roster.csv --roster groups.csv")
    export = "export --roster roster.csv -o up.csv --feedback pages.zip"
    assert "Assign grades to each student individually" in course.run(export)
    assert course.table("up.csv") == []
    course.run(f"{export} --individually")
    assert [row["Double (1)"] for row in course.table("up.csv")] == ["6", "5"]
    assert ZipFile(course.root / "pages.zip").namelist() == [
        f"by-hand/double/{student}.html" for student in (101, 102)
    ]


def test_gradescopes_export_gives_ids_times_and_partners(course):
    people = {1: ["007"], 2: ["008", "009"]}
    metadata = "".join(
        f"submission_10{n}:\n  :submitters:\n"
        + "".join(
            f"  - :name: Synthetic {s}\n    :sid: '{s}'\n    :email: {s}@example.org\n" for s in ids
        )
        + f"  :created_at: 2026-03-0{5 + n} 12:00:00.123456000 Z\n  :results: !binary YQ==\n"
        for n, ids in people.items()
    )
    course.write("in/assignment_5_export/submission_metadata.yml", metadata)
    for number in people:
        course.hand_in(f"in/assignment_5_export/submission_10{number}/a.ipynb", words=BLANK)
    shutil.make_archive(course.root / "submissions", "zip", course.root / "in")
    assert "belong to no student" not in course.run("grade submissions.zip")
    assert course.grades() == {"007": 6, "008": 5, "009": 5}
