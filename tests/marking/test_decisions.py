"""The mark saved is the mark meant, for the work that was seen. In a real browser."""

from zipfile import ZipFile

import nbformat
import pytest
from playwright.sync_api import expect

from tests.course import save
from tests.marking.markers import RUBRIC, MarkedCourse, eventually, served
from tests.site.accessibility import violations
from tests.term.small_course import notebook

STUDENTS = "rival passing paused typed kept retired undone twice regraded".split()
IDS = {student: str(number) for number, student in enumerate([*STUDENTS, "absent", "pdf"], 501)}
EXPORT = "export --to canvas --assignment double --roster roster.csv -o up.csv --feedback up.zip"


def send_broken(course, student, line):
    work = notebook("double", "return 2 * x", f"Words of {student[::-1]}.")
    work.cells.insert(1, nbformat.v4.new_code_cell(line))
    save(work, course.root / "in" / student / "double.ipynb")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = MarkedCourse(tmp_path_factory.mktemp("course"))
    course.write("source/triple/questions.toml", RUBRIC)
    ids = IDS | {"accepted": "601", "refused": "602", "other": "603"}
    lines = [f"Synthetic {name.title()},{id_},,{name},A," for name, id_ in ids.items()]
    header = ["Student,ID,SIS User ID,SIS Login ID,Section,double (7)", "Points Possible,,,,,10"]
    course.write("roster.csv", "\n".join([*header, *lines]))
    for student in STUDENTS:
        course.send(student)
    for student in ("rival", "passing", "other"):
        course.send(student, name="triple")
    for student in ("accepted", "refused"):
        send_broken(course, student, "double = double(3)")
    course.write("pdfs/pdf/work.pdf", "%PDF of the whole work")
    course.run("grade in --roster roster.csv")
    course.run("grade pdfs --assignment double")
    with served(course.root) as server:
        course.address, course.ids = server.address, ids
        yield course


@pytest.fixture
def ada(marker, course):
    return marker(course.address, "ada")


def test_a_refused_mark_waits_whole_in_a_queue_and_holds_the_row(marker, course, ada):
    student, ben = IDS["rival"], marker(course.address, "ben")
    for who in (ada, ben):
        who.open(course, student)
    ada.type("12")
    ada.saved()
    ben.type("1")
    expect(ben.page.locator("#problems")).to_contain_text("It is kept as a dispute.")
    # The second key makes it ada's very mark, for a moment.
    ben.type("2")
    ben.saved()
    ben.type("3\tfine, 0 faults")
    expect(ben.comment).to_have_value("fine, 0 faults")
    ben.press("Escape")
    ada.type("\tGood.")
    ada.saved()
    ben.click("Look at it")
    expect(ben.warning).to_contain_text("ben's 4 (“fine, 0 faults”). Meanwhile, ada had given 3")
    assert course.stored(student) == (3, "Good.")
    assert "is in dispute" in course.run(EXPORT)

    ada.visit("")
    ada.page.get_by_role("link", name="Settle 1 dispute").click()
    ada.click("Keep 3")
    ada.saved()
    assert course.standing(student).row.status == "graded"
    ada.press("z")
    ada.saved()
    assert course.standing(student).row.status == "flagged"
    ada.click("Use ben's 4")
    ada.saved()
    assert course.stored(student) == (4, "fine, 0 faults")


def test_next_unmarked_passes_what_another_has_just_marked(course, ada):
    students = [IDS["rival"], IDS["passing"], course.ids["other"]]
    ada.open(course, students[0], "triple")
    ada.page.wait_for_load_state("networkidle")
    for student in students[1:]:
        course.mark(student, "triple", 2)
    ada.type("1\n")
    expect(ada.page.locator("h1")).to_have_text("All questions")


def test_a_pause_does_not_split_a_typed_mark(course, ada):
    student = IDS["paused"]
    ada.open(course, student)
    ada.type("2")
    ada.page.wait_for_timeout(1100)
    ada.type(",5\t")
    ada.saved()
    assert course.standing(student).answers[-1].judgement.items == ()
    assert course.stored(student)[0] == 2.5
    for typed in ("m,5", "12,5"):
        ada.press("Escape")
        ada.type(f"{typed}\n")
        expect(ada.page.locator(".error")).to_contain_text("is not a number")
        ada.press("Escape")
        ada.saved()
        assert course.stored(student)[0] == 2.5


def test_a_typed_mark_stays_and_its_difference_has_a_line(course, ada):
    student = IDS["typed"]
    ada.open(course, student)
    ada.type("3.5")
    ada.press("Tab", "Escape", "n")
    ada.type("A remark.\t0\n")
    expect(ada.box).to_have_value("3.5")
    ada.type("1")
    ada.saved()
    assert course.stored(student)[0] == 3.5
    eventually(lambda: "+1.5</span> <div>Your marker's adjustment" in course.feedback(student))
    ada.box.fill("")
    ada.press("Tab")
    expect(ada.box).to_have_value("2")


def test_keep_saves_the_number_on_the_button(course, ada):
    student = IDS["kept"]
    ada.open(course, student)
    ada.type("n")
    ada.type("Nearly.\t2.5\n")
    ada.saved()
    course.send("kept", "Other words.")
    course.run("grade in")
    ada.visit("")
    ada.open(course, student)
    ada.page.locator("li", has_text="Nearly.").get_by_role("button").click()
    ada.page.get_by_label("Points").fill("3")
    ada.press("Enter")
    ada.click("Keep 2.5")
    ada.saved()
    assert course.stored(student)[0] == 2.5


def test_keys_stay_put_when_an_item_is_no_longer_offered(course, ada):
    student = IDS["retired"]
    ada.open(course, student)
    ada.click("Edit item 1")
    ada.click("Stop offering it")
    ada.type("12")
    ada.saved()
    assert [item.points for item in course.standing(student).answers[-1].earned] == [1]
    assert violations(ada.page) == []
    ada.press("z", "z", "1")
    ada.saved()
    assert course.stored(student)[0] == 2


def test_undo_goes_back_through_comments_and_marks(course, ada):
    student = IDS["undone"]
    ada.open(course, student)
    ada.type("12\tThin.")
    ada.press("Control+Enter")
    for expected in [(3, None), (2, None), ("waits", None)]:
        ada.press("z")
        ada.saved()
        assert course.stored(student) == expected
        expect(ada.answer).to_contain_text("enodnu")


def test_every_open_flag_shows_and_one_can_be_undone(course, ada):
    student = IDS["twice"]
    ada.open(course, student)
    for reason in ("Copied?", "Late?", "A slip."):
        ada.type(f"f{reason}\n")
    ada.press("z")
    ada.open_paper(course, student)
    expect(ada.page.locator("main .notice li")).to_have_text(
        ["ada flagged it: Copied?", "ada flagged it: Late?"]
    )
    ada.click("Show name")
    expect(ada.page.locator("main")).to_contain_text("Synthetic Twice")


def test_an_accepted_flag_does_not_cover_other_work(course, ada):
    student = course.ids["accepted"]
    ada.open_paper(course, student)
    for key, is_flagged in [("a", False), ("z", True), ("a", False)]:
        ada.press(key)
        ada.saved()
        assert course.standing(student).is_flagged == is_flagged
    send_broken(course, "accepted", "double = double(4)")
    course.run("grade in")
    ada.open_paper(course, student)
    expect(ada.page.locator("main")).to_contain_text("Why it is flagged")


def test_a_refused_rescue_does_not_hold_down_a_mended_notebook(course, ada):
    student = course.ids["refused"]
    ada.open_paper(course, student)
    for key, score in [("w", 0), ("z", 6), ("w", 0)]:
        ada.press(key)
        ada.saved()
        assert course.standing(student).row.score == score
    course.send("refused")
    course.run("grade in")
    ada.open_paper(course, student)
    expect(ada.page.locator(".figures dd").last).to_have_text("6 / 10")
    expect(ada.warning).to_have_count(0)


@pytest.mark.parametrize(("name", "mark"), [("absent", 0), ("pdf", 7.5)])
def test_anyone_can_be_given_a_final_mark_with_a_reason(course, ada, name, mark):
    student, page = IDS[name], ada.page
    ada.find(f"{name} synth")
    expect(page.get_by_role("button", name="Download")).to_have_count(int(name == "pdf"))
    page.get_by_label("Final mark").fill(str(mark).replace(".", ","))
    ada.click("Save")
    expect(page.locator(".verdict .error")).to_contain_text("Give the reason")
    page.get_by_label("Its reason").fill("Agreed in person.")
    ada.click("Save")
    ada.saved()

    def last_change():
        rows = [row for row in course.table("grading/history.csv") if row["student"] == student]
        return [(row["who"], row["change"]) for row in rows[-1:]]

    eventually(lambda: course.grades()[student] == mark)
    assert last_change() == [("ada", "final mark set: Agreed in person.")]
    assert "Agreed in person." in course.feedback(student)
    assert violations(page) == []
    ada.click("Undo")
    ada.saved()
    eventually(lambda: course.grades()[student] in ("missing", "no-notebook"))


def test_a_regrade_shows_what_was_sent_and_the_next_export_has_just_that(course, ada):
    student, page = IDS["regraded"], ada.page
    course.mark(student, "double", 1)
    course.run(EXPORT)
    ada.find("synthetic")
    page.get_by_role("link", name="Synthetic Regraded").click()
    page.get_by_label("Mark for why").fill("3")
    page.get_by_label("Reply to the student").fill("You are right about the sign.")
    ada.click("Save")
    ada.saved()
    ada.visit("")
    ada.find(student)
    expect(page.locator(".figures dd").last).to_have_text("9 / 10")
    expect(page.locator(".seen")).to_contain_text("when 7 left for Canvas with this page")
    expect(page.frame_locator("iframe").locator(".score")).to_have_text("7 / 10")

    course.write("uploaded.csv", (course.root / "up.csv").read_bytes())
    course.run(EXPORT.replace("roster.csv", "uploaded.csv"))
    with ZipFile(course.root / "up.zip") as pages:
        (sent,) = (pages.read(name).decode() for name in pages.namelist())
    assert ("9 / 10" in sent, "You are right about the sign." in sent) == (True, True)
    report = (course.grading / "report.html").read_text("utf-8")
    assert "why: 1 → 3" not in report.lower()
