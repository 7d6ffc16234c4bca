"""`remove` and `reassign`, and whatever else moves work from one id to another."""

import shutil

import pytest

from autograder.store.record import open_record
from tests.term.small_course import SmallCourse


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    course = SmallCourse(tmp_path_factory.mktemp("marked"))
    course.hand_in("in/alphasynthetic_1025_7001_a.ipynb", kind="wrong", words="Alpha's words.")
    course.hand_in("in/betasynthetic_1052_7002_a.ipynb", kind="half", words="Beta's words.")
    course.run("grade in")
    course.mark("1025", "double", 1, "For Alpha.")
    course.mark("1052", "double", 2, "For Beta.")
    course.run("grade")
    return course.root


@pytest.fixture
def course(marked, tmp_path):
    return SmallCourse(shutil.copytree(marked, tmp_path / "course"))


AS_MARKED = {"1025": 1, "1052": 4}


def test_a_removal_lasts_and_can_be_undone(course):
    assert "1052 (betasynthetic), double: 4 → no row" in course.run("remove 1052")
    assert "Left out, as removed: 1052" in course.run("grade in")
    assert course.grades() == {"1025": 1}
    assert list(course.grading.glob("*/1052")) == []
    course.run("remove 1052 --undo")
    assert course.grades() == AS_MARKED
    assert "For Beta." in course.feedback("1052")
    assert "Beta's words." in (course.files("1052") / "double.ipynb").read_text()


def test_a_removed_file_gives_way_to_a_later_one(course):
    course.run("remove 1052 --assignment double")
    course.hand_in("in/betasynthetic_1052_7003_a.ipynb")
    course.run("grade in")
    course.mark("1052", "double", 4)
    course.run("totals -o totals.csv")
    assert course.grades() == {"1025": 1, "1052": 10}


def test_a_file_under_another_students_id_gives_that_student_their_work_back(course):
    course.hand_in("1052.ipynb", words="Alpha's words.")
    course.run("grade 1052.ipynb")
    course.mark("1052", "double", 3, "For the emailed file.")
    course.run("reassign 1052 1025")
    assert "0 new or changed" in course.run("grade in 1052.ipynb")
    assert course.grades() == {"1025": 9, "1052": 4}
    assert "For the emailed file." in course.feedback("1025")
    assert (
        "alphasynthetic" in course.feedback("1025"),
        "For Beta." in course.feedback("1052"),
    ) == (True, True)

    course.run("reassign 1025 1052")
    assert course.grades() == {"1025": 1, "1052": 9}
    course.run("remove 1052 --assignment double")
    assert course.grades() == AS_MARKED


def test_a_misnamed_file_given_beside_the_download_hides_nobodys_work(course):
    course.hand_in("in/gammasynthetic_1060_7003_a.ipynb", kind="half")
    course.hand_in("1060.ipynb")
    course.run("grade in 1060.ipynb")
    course.run("reassign 1060 1006")
    course.run("grade in 1060.ipynb")
    assert [course.standing(student).row.score for student in ("1060", "1006")] == [2, 6]


def test_reassigned_work_is_exported_to_its_new_owner_alone(course):
    course.write("roster.csv", "Student,ID,Section,Double (1)\nA,1025,x,\nB,1052,x,\nC,1060,x,\n")
    course.run("reassign 1052 1060")
    said = course.run("export --to canvas --roster roster.csv -o up.csv --feedback feedback.zip")
    assert [row["Double (1)"] for row in course.table("up.csv")] == ["1", "4"]
    assert [row["ID"] for row in course.table("up.csv")] == ["1025", "1060"]
    assert "cannot place 1 of them" in said


def test_restored_work_meets_the_tests_as_they_now_are(course):
    course.run("remove 1052")
    course.set_source("double", "assert double(5) == 10")
    course.run("grade in")
    assert "no row → 8" in course.run("remove 1052 --undo")


def test_a_roster_that_comes_late_moves_the_marks(course):
    course.write("class.csv", "login,name\nalpha,Synthetic Alpha\nbeta,Synthetic Beta\n")
    assert "0 new or changed" in course.run("grade in --roster class.csv")
    assert course.grades() == {"alpha": 1, "beta": 4}


def test_marks_on_an_anonymous_download_move_to_the_named_one(course):
    course.hand_in("hidden/anon_Ab12C_8001_a.ipynb", "triple")
    assert "turn off anonymous grading" in course.run("grade hidden")
    course.mark("anon_Ab12C", "triple", 3)
    course.hand_in("named/alphasynthetic_1025_8001_a.ipynb", "triple")
    course.run("grade named")
    assert course.grades("triple") == {"1025": 9}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("reassign 1052 1060", {"1025": 1, "1052": 4, "1060": 9}),
        ("remove 1052 --assignment double", AS_MARKED),
    ],
)
def test_a_correction_that_is_run_twice_takes_effect_once(course, line, expected):
    course.hand_in("1052.ipynb")
    course.run("grade 1052.ipynb")
    course.mark("1052", "double", 3)
    course.run(line)
    course.run("totals -o totals.csv")
    assert "That was done already" in course.run(line)
    assert course.grades() == expected
    course.run(f"{line} --again")
    assert "1052" not in course.grades()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("remove 1053", "no work of 1053's. Did you mean 1052"),
        ("remove 1052 --assignment triple", "Choose from double"),
        ("remove 1052 --undo", "Nothing to undo"),
        ("reassign 1052 1052", "Both ids"),
        ("reassign 1052 ../up", "cannot be an id"),
        ("totals --drop-lowest 1 -o totals.csv", "Cannot drop 1 of 1"),
    ],
)
def test_a_mistaken_command_changes_nothing(course, line, message):
    assert message in course.run(line, fails=True)
    course.run("totals -o totals.csv")
    assert course.grades() == AS_MARKED


@pytest.mark.parametrize("fault", ["missing", "empty", "damaged", "cut short", "new"])
def test_a_lost_gradebook_is_refused_and_the_backup_restores_it(course, fault):
    course.run("totals -o totals.csv")
    database, table = course.grading / "record.db", course.table("grading/grades.csv")
    data = database.read_bytes()
    database.unlink()
    if fault == "new":
        with open_record(database, create=True):
            pass
    elif fault != "missing":
        database.write_bytes({"empty": b"", "damaged": b"x" * 9000}.get(fault, data[:20_000]))
    for line in ("grade in", "totals -o totals.csv"):
        said = course.run(line, fails=True)
        assert "this folder has held grades" in said
    assert course.table("grading/grades.csv") == table
    shutil.copy(said.split("Copy ")[1].split(" over it")[0], database)
    course.run("totals -o totals.csv")
    assert course.grades() == AS_MARKED


def test_only_changes_are_backed_up_and_only_the_last_five(course):
    for points in (0, 1, 2, 3, 4):
        course.mark("1025", "double", points)
        for _ in range(2):
            course.run("totals -o totals.csv")
    kept = sorted(path.name for path in course.grading.glob("backups/*"))
    assert kept == [f"record-{number:06}.db" for number in range(3, 8)]
