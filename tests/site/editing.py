"""What a student does in an assignment's page, and what their instructor does with the download."""

import json
from pathlib import Path

from tests.course import ROOT, command, grades

ALL_PASSED = "Every visible check passed"


def open_page(page, address):
    page.goto(f"{address}.html")
    page.wait_for_selector(".editor-intro")


def box(page, name):
    return page.locator(f"#editor-{name}").locator(".cm-content, textarea")


def write(page, name, text):
    box(page, name).press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def run(page, name, code=None):
    """Press a part's Run, with this code in its box, and return its panel when it is done."""
    if code is not None:
        write(page, name, code)
    part = page.locator(f"#editor-{name}")
    part.get_by_role("button", name="Run", exact=True).press("Enter")
    part.locator('[data-action="run"][aria-disabled="false"]').wait_for(timeout=120_000)
    return part


def download(page, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download your notebook").last.click()
    started.value.save_as(saved := folder / started.value.suggested_filename)
    return saved


def open_saved(page, path):
    """Returns what the page says of the file."""
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open a saved notebook").first.click()
    chooser.value.set_files(path)
    return page.locator(".editor-files .editor-status").first


def graded(notebook, course=ROOT):
    """Its row of grades.csv."""
    out = Path(f"{notebook}.grading")
    command("grade", notebook, "--out", out, cwd=course, check=True)
    (row,) = grades(out).values()
    return row


def automatic_marks(notebook):
    cells = json.loads(notebook.read_bytes())["cells"]
    marks = [cell["metadata"].get("nbgrader", {}) for cell in cells]
    return sum(each["points"] for each in marks if each.get("grade") and not each["solution"])
