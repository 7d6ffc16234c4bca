"""An instructor's week, through the command line and a real browser, on a copy of the course."""

import csv
import os
import shutil
import signal
import socket
import subprocess
import sys
import zipfile
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.course import FIRST, ROOT, command, filled, grades, mistaken, save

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


@contextmanager
def formgrader(course, out, home):
    """With no venv on PATH, and an empty home."""
    home.mkdir()
    environment = {"PATH": os.defpath, "HOME": str(home)}
    program = [sys.executable, "-m", "autograder", "mark", "--from", out, "--no-browser"]
    with subprocess.Popen(
        program, cwd=course, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().split()[-1]
            server.send_signal(signal.SIGINT)
            assert "Still to mark: 0." in server.communicate(timeout=120)[0]
            assert server.returncode == 0
        finally:
            server.kill()
    assert not list(home.rglob("*jupyter*"))


def open_submission(page, student):
    page.get_by_role("link", name="signal_spread", exact=True).click()
    page.wait_for_function("() => window.models?.loaded")
    page.get_by_role("button", name="Show All Names").click()
    page.get_by_role("link", name=student, exact=True).click()
    page.wait_for_function("() => window.formgrader?.comments?.loaded && formgrader.grades.loaded")


def enter(page, field, value):
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.fill(field, value)
        page.locator(field).blur()
    assert saved.value.ok


def check_only_marking_is_served(page, origin):
    for action in ["assignment/{}/assign", "assignment/{}/generate_feedback"]:
        assert page.request.post(f"{origin}/formgrader/api/{action.format(FIRST)}").status == 404
    assert (
        page.request.post(f"{origin}/formgrader/api/submission/{FIRST}/11/autograde").status == 404
    )
    assert page.request.get(f"{origin}/api/kernels").status == 404
    expect(page.get_by_text("Manage Assignments")).to_have_count(0)


def check_students_markup_is_text(page):
    answer = page.locator(".nbgrader_cell", has=page.locator("input#explain"))
    expect(answer).to_contain_text("<script>window.ran = true</script>")
    expect(answer).to_contain_text("a_1 * b_2 < c_3 * d")
    assert answer.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [1]
    assert answer.get_by_role("link").evaluate("link => link.protocol") == "http:"
    expect(page.locator("#explain")).to_have_count(1)
    assert page.evaluate("window.ran") is None


def test_marks_reach_the_grades_the_feedback_and_the_export(page, tmp_path):
    page.set_default_timeout(60_000)
    course, out = copy_course(tmp_path / "course"), tmp_path / OUT
    hand_in(tmp_path / "download")
    graded = command("grade", tmp_path / "download", "--out", out, "--timeout", 120, cwd=course)
    assert graded.returncode == 0, graded.stderr
    before = grades(out)
    assert [before[s]["status"] for s in ("11", "12", "13")] == ["needs-marking"] * 3

    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    with formgrader(course, out, tmp_path / "home") as address:
        origin = address.split("/formgrader")[0]
        assert origin.startswith("http://127.0.0.1:")
        for path in ["gradebook", "api/assignments", "gradebook?token=wrong"]:
            assert page.request.get(f"{origin}/formgrader/{path}").status == 403
        page.goto(address)
        check_only_marking_is_served(page, origin)
        page.get_by_role("link", name=FIRST).click()

        open_submission(page, "11")
        check_students_markup_is_text(page)
        expect(page.get_by_text("For the marker.")).to_be_visible()
        enter(page, "#explain", "3")
        enter(page, "#later_layers", "1.5")
        enter(page, "#explain-comment", "Name the <ReLU>.")
        for student, mark in [("12", "4"), ("13", "1")]:
            page.get_by_role("link", name=FIRST).click()
            open_submission(page, student)
            enter(page, "#explain", mark)
        assert "Check: " in before["13"]["note"]
        page.keyboard.press("Control+Shift+F")
        page.wait_for_function("() => statusmessage.textContent === 'Submission unflagged'")
    assert errors == []

    after, total = grades(out), float(before["11"]["score"]) + 3 + 1.5
    assert [(float(after[s]["score"]), after[s]["status"]) for s in ("11", "12", "13")] == [
        (total, "graded"),
        (20, "graded"),
        (1, "graded"),
    ]
    assert "Name the <ReLU>." in after["11"]["note"]
    page.goto((out / "report.html").as_uri())
    expect(page.locator(".attention")).to_contain_text("Nothing.")
    page.get_by_role("link", name="syntheticone").click()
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
    rows = list(csv.reader(upload.read_text().splitlines()))[2:]
    assert [float(row[3]) for row in rows] == [total * 5, 80, 5]
    with zipfile.ZipFile(feedback) as archive:
        assert len(archive.namelist()) == 3
        late = archive.read(f"synthetictwo_12_902_feedback-{FIRST}.ipynb").decode()
    assert "16 / 20" in late
    assert "2 days late" in late

    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = command("mark", "--from", out, "--port", port, cwd=course, timeout=120)
    assert refused.returncode == 1
    assert f"Port {port} cannot be used" in refused.stderr


def test_there_must_be_something_to_mark(tmp_path):
    refused = command("mark", "--from", tmp_path, "--no-browser", timeout=120)
    assert refused.returncode == 1
    assert "Run `autograder grade` first" in refused.stderr
