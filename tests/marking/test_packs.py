"""A team with no server: packs opened as files, and their marks merged."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from autograder.marking.packs import MarksFile
from tests.firefox import firefox
from tests.marking.markers import RUBRIC, MarkedCourse, served
from tests.records import mark_change, reading

IDS = [str(id_) for id_ in range(70_001, 70_007)]


def hand_in(course, id_, words, serial=1):
    path = f"in/student{'abcdef'[IDS.index(id_)]}synthetic_{id_}_{serial}{id_}_{id_}.ipynb"
    course.hand_in(path, words=words)


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    course = MarkedCourse(tmp_path_factory.mktemp("packed"))
    for id_, letter in zip(IDS, "ABCDEF", strict=True):
        hand_in(course, id_, f"Answer {letter}: $k = 2$. By Synthetic Student{letter}, {id_}.")
    course.run("grade in")
    assert course.run("mark --pack ada,ben -o packs").count("with 3 to mark") == 2
    return course.root


@pytest.fixture
def course(packed, tmp_path):
    return MarkedCourse(shutil.copytree(packed, tmp_path / "course"))


def pack(course, name):
    return (course.root / "packs" / f"{name}.html").as_uri()


def mark_all(who, *keys):
    """By keyboard alone. Returns the students, in the order that they came."""
    students = []
    who.press("Enter")
    for typed in keys:
        expect(who.answer.locator("math")).to_be_visible()
        students.append(IDS["ABCDEF".index(re.search(r"Answer (.):", who.answer.inner_text())[1])])
        who.type(typed)
        who.press("Enter")
    return students


def test_a_pack_names_no_student(course):
    for name in ("ada", "ben"):
        page = (course.root / "packs" / f"{name}.html").read_text("utf-8")
        assert page.count("By [name], [id].") == 3
        assert not re.search("|".join([*IDS, "synthetic"]), page, re.IGNORECASE)


def test_two_markers_work_offline_and_merging_twice_is_harmless(marker, course):
    ada, ben = (marker(pack(course, name), offline=True) for name in ("ada", "ben"))
    hers, his = mark_all(ada, "123", "12", "1nNeat.\t0.5\n"), mark_all(ben, "0", "2")
    ben.page.reload()
    expect(ben.status).to_contain_text("Not yet in your file: 2 changes")
    expect(ben.page.locator("main")).to_contain_text("2 of 3 marked")
    ada.save_file(course.root / "ada.json")
    ben.save_file(course.root / "ben.json")
    expect(ada.status).to_contain_text("in your file")

    said = course.run("mark --merge ada.json ben.json")
    assert "ada: 3 marked, average 3.17\n  ben: 2 marked, 1 left, average 0.50" in said
    merged = course.grades()
    assert [merged[student] for student in hers + his] == [10, 9, 8.5, 6, 7]
    assert "Neat." in course.feedback(hers[2])
    history = course.table("grading/history.csv")
    assert "ada.json: 0 taken in, 4 known already" in course.run("mark --merge ada.json ben.json")
    assert (course.grades(), course.table("grading/history.csv")) == (merged, history)

    ben.press("ArrowLeft")
    ben.type("3")
    ben.save_file(course.root / "later.json")
    course.run("mark --merge later.json ben.json")
    assert course.grades() == merged | {his[1]: 8}


def test_a_stale_or_rival_mark_is_kept_for_a_decision(marker, course):
    ada = marker(pack(course, "ada"))
    changed, rival, sound = mark_all(ada, "1", "1", "1")
    ada.save_file(course.root / "ada.json")
    hand_in(course, changed, "Second thoughts.", serial=2)
    course.run("grade in")
    course.mark(rival, "double", 4)
    said = course.run("mark --merge ada.json")
    assert f"for {changed}; the student's work has changed since" in said
    assert f"for {rival}; someone else has changed it since" in said
    assert [course.grades()[s] for s in (changed, rival, sound)] == ["needs-marking", "flagged", 8]
    assert course.stored(rival) == (4, None)
    assert "2 marks not applied" in (course.grading / "report.html").read_text("utf-8")


def test_the_courses_rubric_may_change_under_the_marks(marker, course):
    ada = marker(pack(course, "ada"))
    first, second = mark_all(ada, "1", "3")
    ada.save_file(course.root / "ada.json")
    course.run("mark --merge ada.json")
    *_, one, two, three = RUBRIC.split("[[why.rubric]]")
    one, three = one.replace("= 2", "= 2.5"), three.replace("= 1", "= 0.5").replace("try", "test")
    course.write("source/double/questions.toml", "[[why.rubric]]".join(["", two, three, one]))
    course.run("grade in")
    assert [course.grades()[student] for student in (first, second)] == [8.5, 6.5]
    assert "You test a negative" in course.feedback(second).split("A full answer")[0]


def test_a_second_pack_has_todays_points_and_nobody_elses_answers(marker, course):
    ada = marker(pack(course, "ada"))
    (first,) = mark_all(ada, "3")
    ada.click("Edit item 1")
    ada.page.get_by_label("Points").fill("1")
    ada.press("Enter")
    ada.save_file(course.root / "ada.json")
    course.run("mark --merge ada.json")
    course.write("source/double/questions.toml", RUBRIC.replace("points = 2", "points = 3"))
    said = course.run("mark --pack cy,Ada -o again") + course.run("mark --pack ada -o packs")
    assert re.findall(r"(\w+).html, with (\d)", said) == [("cy", "0"), ("Ada", "2"), ("ada", "2")]
    assert "3 stay in ben's pack" in said

    ada.page.goto("about:blank")
    ada.page.goto(pack(course, "ada"))
    ada.ready()
    expect(ada.page.locator("main")).to_contain_text("0 of 2 marked")
    (second,) = mark_all(ada, "1")
    ada.press("ArrowLeft")
    expect(ada.box).to_have_value("3")
    ada.save_file(course.root / "ada.json")
    course.run("mark --merge ada.json")
    assert [course.stored(student)[0] for student in (first, second)] == [1, 3]
    assert "with 4 to mark" in course.run("mark --pack cy -o again --afresh")


def test_merging_says_not_applied_only_of_the_twin_whose_work_changed(course):
    for id_ in IDS[:2]:
        hand_in(course, id_, "The same words.", serial=2)
    course.run("grade in")
    change = mark_change(course.standing(IDS[0]).answers[-1], 3)
    change.attempts = [course.attempt(id_) for id_ in IDS[:2]]
    with reading(course.grading) as term:
        file = MarksFile(format="autograder-marks-1", gradebook=term.identity(), changes=[change])
    course.write("marks.json", file.model_dump_json())
    hand_in(course, IDS[1], "Second thoughts.", serial=3)
    course.run("grade in")
    said = course.run("mark --merge marks.json")
    assert "1 taken in, 0 known already, 1 not applied" in said
    assert (IDS[0] in said, IDS[1] in said, course.grades()[IDS[0]]) == (False, True, 9)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--merge packs/ada.html", "Save my marks"),
        ("--merge cut.json", "is damaged"),
        ("--merge foreign.json", "another grading folder"),
        ("--merge", "go together"),
        ("--pack ada", "go together"),
        ("--pack ada,Ada -o new", "each marker once"),
        ("--pack ../ada -o new", "cannot name a file"),
    ],
)
def test_a_mistaken_command_is_refused(course, line, cause):
    foreign = json.dumps({"format": "autograder-marks-1", "gradebook": "x", "changes": []})
    course.write("foreign.json", foreign)
    course.write("cut.json", foreign[:30])
    assert cause in course.run(f"mark {line}", fails=True)


def test_firefox_marks_in_a_pack_and_on_the_served_page(course, tmp_path):
    with firefox(tmp_path / "profile") as fox, served(course.root) as server:
        fox.goto(pack(course, "ada"))
        fox.wait_for("0 of 3 marked")
        fox.type("\n")
        fox.wait_for("Answer 1 of 3")
        assert fox.evaluate("document.querySelector('.theirs mi') instanceof MathMLElement")
        fox.type("12\n")
        fox.goto("about:blank")
        fox.goto(pack(course, "ada"))
        fox.wait_for("1 of 3 marked")

        fox.goto(server.address)
        fox.wait_for("0 of 6 marked")
        students = []
        for number, keys in enumerate(["13", "2,5\tThin."], 1):
            fox.type("\n")
            text = fox.wait_for(f"Answer {number} of 6")
            students.append(IDS["ABCDEF".index(re.search(r"Answer (.):", text)[1])])
            fox.type(keys)
        fox.wait_for("✓ Saved")
        fox.evaluate("history.back()")
        fox.wait_for("Answer 1 of 6")
        assert fox.evaluate("document.querySelector('.score input').value") == "3"
    assert [course.stored(student) for student in students] == [(3, None), (2.5, "Thin.")]
