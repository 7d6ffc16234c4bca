"""The served page, in a real browser. One server runs throughout; each test has its students."""

from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from playwright.sync_api import expect

from tests.course import command, save
from tests.marking.markers import ITEMS, MarkedCourse, eventually, served
from tests.site.accessibility import violations
from tests.term.small_course import notebook

BLANK = "YOUR ANSWER HERE"
WITH_RUBRIC = "both typed blanked replaced tabbed back flagged item1 item2 edit1 edit2 axe".split()
BUSY = [f"busy{n}" for n in range(6)]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = MarkedCourse(tmp_path_factory.mktemp("course"))
    for student in WITH_RUBRIC:
        course.send(student)
    for student in ["typed", "tabbed"]:
        course.send(student, name="triple")
    for student in BUSY:
        course.send(student, name="quadruple")
    for student in ["twin1", "twin2"]:
        course.send(student, "The very same words.")
    for student in ["pdf1", "pdf2"]:
        course.send(student, BLANK)
        course.write(f"in/{student}/explanation.pdf", f"%PDF of {student}")
    for student in ["rescued1", "rescued2"]:
        work = notebook("double", "return 2 * x", f"Words of {student[::-1]}.")
        work.cells.insert(1, nbformat.v4.new_code_cell("double = double(3)"))
        save(work, course.root / "in" / student / "double.ipynb")
    course.run("grade in")
    with served(course.root) as server:
        course.address = server.address
        yield course


@pytest.fixture
def ada(marker, course):
    return marker(course.address, "ada")


def test_paging_past_an_answer_erases_nothing_and_a_rival_mark_is_shown(marker, course, ada):
    ben = marker(course.address, "ben")
    ada.open(course, "both")
    ben.open(course, "both")
    ada.type("12")
    ada.saved()
    ben.press("Control+.")
    assert course.stored("both") == (3, None)

    ben.page.go_back()
    expect(ben.box).to_have_value("3")
    ada.type("3")
    ada.saved()
    ben.type("0")
    ben.click("Look at it")
    expect(ben.warning).to_contain_text("Not applied: ben's 0. Meanwhile, ada had given 4.")
    expect(ben.status).to_contain_text("Not saved")
    ben.type("1")
    assert course.stored("both") == (4, None)
    assert violations(ben.page) == []
    ben.click("Use ben's 0")
    ben.saved()
    assert course.stored("both") == (0, None)
    ben.page.reload()
    ben.page.get_by_text("History").click()
    expect(ben.page.locator(".history li")).to_contain_text(["ada: 4", "not applied", "ben: 0"])


@pytest.mark.parametrize("name", ["double", "triple"], ids=["with a rubric", "with none"])
def test_a_typed_mark_is_that_mark_or_is_refused(course, ada, name):
    for typed, expected in [("0", 0), ("3,5", 3.5), ("3/4", 2), ("40", 2), ("7", 2)]:
        course.mark("typed", name, 2)
        ada.visit("nowhere")
        ada.open(course, "typed", name)
        expect(ada.box).to_have_value("2")
        address = ada.page.url
        ada.type(typed)
        ada.press("Enter")
        if expected == 2:
            expect(ada.page.locator(".error")).to_contain_text(f"“{typed}” is not a number from 0")
            expect(ada.status).to_contain_text("Not saved")
            assert ada.page.url == address
            ada.press("Escape")
        ada.saved()
        assert course.stored("typed", name) == (expected, None)


def test_a_changed_answer_awaits_a_mark_and_one_that_nobody_read_gets_none(marker, course, ada):
    ada.open(course, "blanked")
    ada.type("123")
    ada.saved()
    ben = marker(course.address, "ben")
    ben.open(course, "replaced")
    course.send("blanked", BLANK)
    course.send("replaced", "Words of another kind.")
    course.run("grade in")

    ada.visit("nowhere")
    ada.open(course, "blanked")
    expect(ada.warning).to_contain_text("This answer has changed since ada gave it 4.")
    expect(ada.page.locator("del")).to_contain_text("Words of number")
    ada.press("Tab")
    ada.type("Where is it?")
    ada.press("Control+Enter")
    ada.saved()
    assert course.stored("blanked") == ("waits", "Where is it?")
    eventually(lambda: "Where is it?" in course.row("blanked")["note"])
    assert course.grades()["blanked"] == "needs-marking"
    ada.open(course, "blanked")
    ada.type("0")
    ada.saved()
    eventually(lambda: course.grades()["blanked"] == 6)
    assert "earlier work" not in course.row("blanked")["note"]

    ben.type("123")
    ben.click("Look at it")
    expect(ben.warning).to_contain_text("The student's work has changed since it was read.")
    expect(ben.answer).to_have_text("Words of another kind.")
    expect(ben.page.locator("ins")).to_have_text("another kind.")
    assert course.stored("replaced") == ("waits", None)
    ben.click("Discard it")
    ben.saved()
    assert course.stored("replaced") == ("waits", None)


@pytest.mark.parametrize(("name", "key", "mark"), [("double", "1", 2), ("triple", "4", 4)])
def test_a_comment_after_tab_is_only_a_comment(course, ada, name, key, mark):
    ada.open(course, "tabbed", name)
    ada.type(key)
    ada.press("Tab")
    ada.type("Good, but 3 is thin")
    ada.saved()
    assert course.stored("tabbed", name) == (mark, "Good, but 3 is thin")


def test_two_keys_mark_an_answer_and_back_shows_the_mark(course, ada):
    ada.open(course, "back")
    words = ada.answer.inner_text()
    ada.press("2", "Enter")
    expect(ada.answer).not_to_have_text(words)
    ada.page.go_back()
    expect(ada.answer).to_have_text(words)
    expect(ada.box).to_have_value("1")
    expect(ada.page.get_by_role("checkbox").nth(1)).to_be_checked()
    ada.press("Enter")
    ada.saved()
    eventually(lambda: course.grades()["back"] == 7)
    assert ITEMS[0] not in course.feedback("back")
    course.run("close double")
    given, missed = course.feedback("back").split("A full answer would also have:")
    assert ("You name the factor, <math" in given, ITEMS[0] in missed) == (True, True)

    def last_change():
        rows = [row for row in course.table("grading/history.csv") if row["student"] == "back"]
        return rows[-1]["who"], rows[-1]["command"]

    eventually(lambda: last_change() == ("ada", "mark"))  # It is written after grades.csv.


def test_an_answer_in_a_file_comes_with_the_note_and_the_file(course, ada):
    ada.open(course, "pdf1")
    expect(ada.page.locator("main .notice")).to_contain_text("may be in explanation.pdf")
    with ada.page.expect_download() as download:
        ada.click("Download explanation.pdf")
    assert download.value.path().read_text() == "%PDF of pdf1"
    ada.type("1")
    ada.saved()
    assert [course.stored(s)[0] for s in ("pdf1", "pdf2")] == [2, "waits"]
    course.write("in/pdf1/explanation.pdf", "%PDF that nobody has read")
    course.run("grade in")
    assert course.stored("pdf1")[0] == "waits"


def test_a_flag_by_hand_outlasts_resubmissions(course, ada):
    ada.open(course, "flagged")
    ada.type("1f")
    ada.type("Copied?\n")
    expect(ada.page.locator("main")).to_contain_text("This submission is flagged")
    ada.saved()
    # The grader flags the first for a reason of its own, which the second takes away.
    for kind in ("wrong", "right"):
        course.send("flagged", kind=kind)
        course.run("grade in")
        assert course.row("flagged")["status"] == "flagged"
    assert "Check: Copied?" in course.row("flagged")["note"]
    assert ("Copied?" in course.feedback("flagged"), ITEMS[0] in course.feedback("flagged")) == (
        False,
        True,
    )
    ada.open_paper(course, "flagged")
    expect(ada.page.locator("main .notice")).to_contain_text("ada flagged it: Copied?")


@pytest.mark.parametrize(("student", "key", "score"), [("rescued1", "a", 8), ("rescued2", "w", 2)])
def test_a_flag_shows_both_readings_and_the_feedback_follows(course, ada, student, key, score):
    ada.open(course, student)
    expect(ada.page.locator("main .notice")).to_contain_text("As written, the code earns 0.")
    ada.type("1")
    assert "has been asked to check this" in course.feedback(student)
    ada.open_paper(course, student)
    expect(ada.page.locator(".figures dd")).to_have_text(["0", "6", "8 / 10"])
    ada.press("Tab")
    ada.type("Do not reuse the name.")
    ada.press("Escape", key)
    ada.saved()
    eventually(lambda: course.row(student)["status"] == "graded")
    page = course.feedback(student)
    assert course.grades()[student] == score
    assert ("has been asked" in page, "Do not reuse the name." in page) == (False, True)
    assert ("which counts" in page) == (key == "a")


def test_changing_an_item_changes_every_answer_that_has_it(course, ada):
    ada.open(course, "edit1")
    ada.type("1n")
    ada.type("Too long.\t-1\n")
    ada.open(course, "edit2")
    ada.type("124")
    ada.saved()
    assert [course.stored(s)[0] for s in ("edit1", "edit2")] == [1, 2]
    ada.click("Edit item 4")
    ada.page.get_by_label("A sentence").fill("A little long.")
    ada.page.get_by_label("Points").fill("-0,5")
    assert violations(ada.page) == []
    ada.press("Enter")
    expect(ada.box).to_have_value("2.5")
    ada.saved()
    assert [course.stored(s)[0] for s in ("edit1", "edit2")] == [1.5, 2.5]
    eventually(lambda: "A little long." in course.feedback("edit1"))
    assert "A little long." not in course.feedback("item1")


def test_identical_answers_are_marked_once(course, ada):
    ada.open(course, "twin2")
    expect(ada.page.locator("main")).to_contain_text("2 identical answers")
    expect(ada.page.locator("#position")).to_contain_text("different ones")
    ada.type("13")
    ada.saved()
    course.send("twin3", "The very same words.")
    course.run("grade in")
    assert [course.grades()[f"twin{n}"] for n in (1, 2, 3)] == [9, 9, 9]
    ada.open_paper(course, "twin1")
    ada.page.get_by_label("Mark for why").fill("1")
    ada.press("Enter")
    ada.saved()
    assert [course.stored(f"twin{n}")[0] for n in (1, 2, 3)] == [1, 3, 3]


def test_two_markers_lose_nothing_during_a_regrade(marker, course, ada):
    ben, given, rounds = marker(course.address, "ben"), {}, 0
    with ThreadPoolExecutor() as pool:
        regrade = pool.submit(command, "grade", "in", "--force", cwd=course.root)
        while not regrade.done() or not rounds:
            rounds += 1
            for number, student in enumerate(BUSY):
                who, given[student] = (ada, ben)[number % 2], (rounds + number) % 4 + 0.5
                who.open(course, student, "quadruple")
                who.type(f"{given[student]}\t")
            ada.saved()
            ben.saved()
    assert regrade.result().returncode == 0, regrade.result().stderr
    assert {student: course.stored(student, "quadruple")[0] for student in BUSY} == given
    eventually(lambda: course.grades("quadruple") == {s: 6 + mark for s, mark in given.items()})
    ada.visit("")
    markers = ada.page.locator(".card", has_text="ben").filter(has_text="6 of 6")
    average = sum(given[student] for student in BUSY[1::2]) / 3
    expect(markers.locator("tbody tr").last).to_have_text(f"ben3{average:.2f} / 4")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_every_view_passes_axe_and_fits(marker, course, scheme, width):
    viewport = {"width": width, "height": 800}
    ada = marker(course.address, color_scheme=scheme, viewport=viewport)

    def check():
        assert violations(ada.page) == []
        assert ada.page.evaluate("document.documentElement.scrollWidth") == width

    check()
    ada.open(course, "axe")
    ada.type("2")
    check()
    ada.open_paper(course, "rescued1")
    ada.page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
    check()
    ada.press("?")
    check()


def test_the_report_leads_to_marking_and_keeps_its_filter(course, ada):
    ada.open(course, "item1")
    ada.type("1")
    ada.saved()
    eventually(lambda: course.grades()["item1"] == 8)
    report = course.grading / "report.html"
    eventually(lambda: ITEMS[2] in report.read_text("utf-8"))
    page = ada.page
    page.goto(report.as_uri())
    expect(page.locator(".rubric tr", has_text=ITEMS[2])).to_contain_text("Missed by")
    students = page.locator(".students").first
    students.get_by_label("Find").fill("item2")
    students.get_by_role("link", name="Open item2").click()
    expect(page.locator(".answer")).to_have_text("Words of number 2meti.")
    expect(page.locator("main")).not_to_contain_text("item2")
    ada.click("Show name")
    expect(page.locator("main")).to_contain_text("item2")
    page.go_back()
    expect(students.get_by_label("Find")).to_have_value("item2")
    expect(students.locator("tbody tr")).to_have_count(1)
