"""The name and the form in which each platform takes a feedback page back."""

import io
from zipfile import ZipFile

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html

from autograder.lms import PLATFORMS
from autograder.lms.platform import Line
from autograder.model.submission import Sender

STAMP = "101-9 - Synthetic - Sep 24, 2026 926 PM"
CODE = "cost = '$1 or $2'\n\n# *not* a heading"
HTML = f"<style>p {{}}</style><main><h1>Très bien</h1>\n\n<pre>{CODE}</pre></main>".encode()


def placed(platform, origin):
    address = Sender(id="101", platform=platform, origin=origin)
    return PLATFORMS[platform].feedback(
        address, Line(None, {}, "Ö'Synthetic", "101"), False, "f", HTML
    )


@pytest.mark.parametrize(
    ("platform", "origin", "name"),
    [
        ("canvas", "synthetic_101_5001_a.html", "synthetic_101_5001_f.html"),
        ("canvas", "group_2026_101_5001_a.html", "group2026_101_5001_f.html"),
        ("canvas", "synthetic_102_5001_a.html", None),
        ("canvas", "synthetic_101_5001_a.pdf", None),
        ("canvas", "synthetic_101_text.html", None),
        ("canvas", "101/a.ipynb", None),
        ("moodle", "101/a.ipynb", "Ö Synthetic_101_assignsubmission_file/f.html"),
        ("brightspace", f"wrap/{STAMP}/a.ipynb", f"{STAMP}/f.html"),
        ("brightspace", f"{STAMP} - a.ipynb", f"{STAMP} - f.html"),
        ("blackboard", "HW_101_attempt_2026-01-31-02-51-33_a.ipynb", None),
    ],
)
def test_layout(platform, origin, name):
    assert placed(platform, origin) == (name and (name, HTML))


def test_canvas_gets_a_notebook_in_return_for_a_notebook():
    name, data = placed("canvas", "team_1_LATE_101_5001_a.ipynb")
    assert name == "team1_101_5001_f.ipynb"
    notebook = nbformat.reads(data.decode(), 4)
    nbformat.validate(notebook)
    shown = BeautifulSoup(markdown2html(notebook.cells[0].source), "html.parser")
    assert (shown.h1.text, shown.pre.text, shown.style) == ("Très bien", CODE, None)


def test_canvas_gets_a_zip_in_return_for_a_zip():
    name, data = placed("canvas", "cs_1_2_a/名_LATE_101_5001_a.zip/b.ipynb")
    assert name == "名_101_5001_f.zip"
    assert ZipFile(io.BytesIO(data)).read("feedback.html") == HTML
