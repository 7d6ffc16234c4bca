"""An instructor's week, through the command line and a real browser, on a copy of the course."""

import csv
import shutil
import socket
import zipfile

from playwright.sync_api import expect

from tests.course import FIRST, ROOT, command, filled, grades, mistaken, process, save
from tests.marking.markers import served
from tests.records import give_mark, standing

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
MARKUP = """The factor is $a_1 * b_2 < c_3 * d$. ![sketch](attachment:sketch.png)

<script>window.ran = true</script><img src=x onerror="window.ran = true">

$</code><img src=x onerror="window.ran = true">$ [link](files/javascript:window.ran=true)
"""
OUT = "marks (week 1) 100%?"
DEADLINES = f"""timezone = "Europe/London"
penalty_per_day = 10
[assignments.{FIRST}]
due = "2026-03-06 17:00"
days_late = {{ "12" = 2 }}
"""


def copy_course(folder):
    shutil.copytree(ROOT / "solutions" / FIRST, folder / "solutions" / FIRST)
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    return folder


def hand_in(download):
    marked_up = filled(mistaken(), explain=MARKUP)
    answer = next(cell for cell in marked_up.cells if cell.source == MARKUP)
    answer["attachments"] = {"sketch.png": {"image/png": PIXEL}}
    marked_up.cells.append({"cell_type": "raw", "metadata": {}, "source": '<div id="explain">'})
    save(marked_up, download / "syntheticone_11_901_spread.ipynb")
    missing_package = "import no_such_package\n\ndef signal_spread(*_):\n    import no_such_package"
    save(filled(missing_package), download / "syntheticthree_13_903_spread.ipynb")
    save(filled(), download / "synthetictwo_LATE_12_902_spread.ipynb")


def check_only_marking_is_served(page, origin):
    assert page.request.get(f"{origin}/formgrader/api/assignments").status == 404
    assert page.request.get(f"{origin}/api/kernels").status == 404


def check_students_markup_is_text(page):
    answer = page.locator(".answer", has_text="The factor is")
    expect(answer).to_contain_text("<script>window.ran = true</script>")
    expect(answer.locator("math msub")).to_have_count(3)
    assert answer.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [1]
    expect(answer.locator("a[href]")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_marks_reach_the_grades_the_feedback_and_the_export(marker, browser, tmp_path):
    course, out = copy_course(tmp_path / "course"), tmp_path / OUT
    hand_in(tmp_path / "download")
    graded = command("grade", tmp_path / "download", "--out", out, "--timeout", 120, cwd=course)
    assert graded.returncode == 0, graded.stderr
    before = grades(out)
    assert [before[s]["status"] for s in ("11", "12", "13")] == ["needs-marking"] * 3

    assert "Check: " in before["13"]["note"]

    (home := tmp_path / "home").mkdir()
    with served(course, "--from", out, home=home) as server:
        origin = server.address.split("/?")[0]
        assert origin.startswith("http://127.0.0.1:")
        with browser.new_context() as stranger:
            for path in ["", "data/overview", "?token=wrong"]:
                assert stranger.request.get(f"{origin}/{path}").status == 403
        ada = marker(server.address)
        page = ada.page
        check_only_marking_is_served(page, origin)
        assert page.request.post(f"{origin}/data/change", data={}).status == 403
        ids = {student: standing(out, student, FIRST).case.attempt.id for student in before}
        give_mark(out, "12", FIRST, 4)
        give_mark(out, "13", FIRST, 1, "From another marker.")
        ada.visit(f"paper/{ids['13']}")
        ada.press("a")
        ada.saved()

        ada.visit(f"paper/{ids['11']}")
        page.get_by_label("Mark for Hidden: the signal through uneven").fill("1.5")
        page.get_by_role("link", name="explain the difference").click()
        expect(page.get_by_text("For the marker.")).to_be_visible()
        expect(page.get_by_text("Likely mistake: the ReLU is left out.")).to_be_visible()
        expect(page.get_by_alt_text("A plot that the notebook drew")).to_be_visible()
        check_students_markup_is_text(page)
        ada.type("234\tName the <ReLU>.")
        ada.saved()
        ada.visit("")
        expect(page.locator("main")).to_contain_text("3 of 3 marked")
    assert "Still to mark: 0." in server.said
    assert not list(home.rglob("*jupyter*"))

    after, total = grades(out), float(before["11"]["score"]) + 3 + 1.5
    assert [(float(after[s]["score"]), after[s]["status"]) for s in ("11", "12", "13")] == [
        (total, "graded"),
        (20, "graded"),
        (1, "graded"),
    ]
    assert "Name the <ReLU>." in after["11"]["note"]
    assert "From another marker." in after["13"]["note"]
    page.goto((out / "report.html").as_uri())
    expect(page.locator(".attention")).to_contain_text("Nothing.")
    page.get_by_text("Who", exact=True).click()
    page.locator(".made").get_by_role("link", name="syntheticone").click()
    check_students_markup_is_text(page)
    expect(page.locator(".score")).to_have_text(f"{total:g} / 20")
    expect(page.locator(".comment").first).to_have_text("Name the <ReLU>.")
    assert "For the marker" not in page.content()

    (course / "deadlines.toml").write_text(DEADLINES)
    roster, upload, feedback = (tmp_path / name for name in ("in.csv", "out.csv", "feedback.zip"))
    roster.write_text(
        "Student,ID,Section,Signal spread (5)\nPoints Possible,,,100\n"
        "Synthetic One,11,A,\nSynthetic Two,12,A,\nSynthetic Three,13,A,\n"
    )
    options = ["--roster", roster, "--from", out, "-o", upload, "--feedback", feedback]
    exported = command("export", "--to", "canvas", *options, cwd=course)
    assert exported.returncode == 0, exported.stderr
    rows = list(csv.reader(upload.read_text().splitlines()))[1:]
    assert [float(row[3]) for row in rows] == [total * 5, 80, 5]
    with zipfile.ZipFile(feedback) as archive:
        assert len(archive.namelist()) == 3
        late = archive.read(f"synthetictwo_12_902_feedback-{FIRST}.ipynb").decode()
    assert "16 / 20" in late
    assert "2 days late" in late

    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = process("mark", "--from", out, "--port", port, cwd=course, timeout=120)
    assert refused.returncode == 1
    assert f"Port {port} cannot be used" in refused.stderr


def test_there_must_be_something_to_mark(tmp_path):
    refused = process("mark", "--from", tmp_path, "--no-browser", timeout=120)
    assert refused.returncode == 1
    assert "Run `autograder grade` first" in refused.stderr
