import io
from zipfile import ZipFile

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html

from autograder.export import write_feedback_zip
from autograder.export.matching import Match
from autograder.model.errors import GraderError
from tests.export.rosters import row

PAGE = "feedback-01-signal-spread.html"
BY_HAND = "by-hand/01-signal-spread/101.html"
STAMP = "101-9 - Synthetic - Sep 24, 2026 926 PM"
CODE = "cost = '$1 or $2'\n\n# *not* a heading"
HTML = f"<style>p {{}}</style><main><h1>Très bien</h1>\n\n<pre>{CODE}</pre></main>".encode()


@pytest.fixture
def packed(tmp_path):
    def run(platform, origin):
        (tmp_path / "page.html").write_bytes(HTML)
        match = Match(row("101", platform=platform, origin=origin), None)
        write_feedback_zip([(match, tmp_path / "page.html")], platform, tmp_path / "feedback.zip")
        with ZipFile(tmp_path / "feedback.zip") as archive:
            (name,) = archive.namelist()
            return name, archive.read(name)

    return run


@pytest.mark.parametrize(
    ("platform", "origin", "name"),
    [
        ("canvas", "synthetic_101_5001_a.html", f"synthetic_101_5001_{PAGE}"),
        ("canvas", "synthetic_101_5001_a.pdf", BY_HAND),
        ("canvas", "synthetic_101_text.html", BY_HAND),
        ("canvas", "101/a.ipynb", BY_HAND),
        ("moodle", "Unmatched_101_assignsubmission_file/a.ipynb", BY_HAND),
        ("brightspace", f"wrap/{STAMP}/a.ipynb", f"{STAMP}/{PAGE}"),
        ("brightspace", f"{STAMP} - a.ipynb", f"{STAMP} - {PAGE}"),
        ("blackboard", "HW_101_attempt_2026-01-31-02-51-33_a.ipynb", BY_HAND),
    ],
)
def test_layout(packed, platform, origin, name):
    assert packed(platform, origin) == (name, HTML)


def test_canvas_gets_a_notebook_in_return_for_a_notebook(packed):
    name, data = packed("canvas", "team_1_LATE_101_5001_a.ipynb")
    assert name == "team1_101_5001_feedback-01-signal-spread.ipynb"
    notebook = nbformat.reads(data.decode(), 4)
    nbformat.validate(notebook)
    shown = BeautifulSoup(markdown2html(notebook.cells[0].source), "html.parser")
    assert (shown.h1.text, shown.pre.text, shown.style) == ("Très bien", CODE, None)


def test_canvas_gets_a_zip_in_return_for_a_zip(packed):
    name, data = packed("canvas", "cs_1_2_a/名_LATE_101_5001_a.zip/b.ipynb")
    assert name == "名_101_5001_feedback-01-signal-spread.zip"
    assert ZipFile(io.BytesIO(data)).read("feedback.html") == HTML


def test_a_missing_page_leaves_the_old_zip(tmp_path):
    (tmp_path / "feedback.zip").write_text("old")
    pages = [(Match(row("101"), None), tmp_path / "no.html")]
    with pytest.raises(GraderError, match="feedback for 101 is missing"):
        write_feedback_zip(pages, "canvas", tmp_path / "feedback.zip")
    assert (tmp_path / "feedback.zip").read_text() == "old"
