from zipfile import ZipFile

import pytest

from autograder.export import write_feedback_zip
from autograder.vocabulary.errors import GraderError
from tests.export.rosters import row

PAGE = "feedback-01-signal-spread.html"
BY_HAND = "by-hand/01-signal-spread/101.html"
STAMP = "101-9 - Synthetic - Sep 24, 2026 926 PM"


@pytest.mark.parametrize(
    ("platform", "origin", "name"),
    [
        ("canvas", "cs_1_2_a/名_LATE_101_5001_a.zip/b.ipynb", f"名_LATE_101_5001_{PAGE}"),
        ("canvas", "synthetic_101_text.html", BY_HAND),
        ("canvas", "101/a.ipynb", BY_HAND),
        ("moodle", "S_101_assignsubmission_file/a/b.ipynb", f"S_101_assignsubmission_file/{PAGE}"),
        ("moodle", "S_101_assignsubmission_file_b.ipynb", f"S_101_assignsubmission_file_{PAGE}"),
        ("brightspace", f"wrap/{STAMP}/a.ipynb", f"{STAMP}/{PAGE}"),
        ("brightspace", f"{STAMP} - a.ipynb", f"{STAMP} - {PAGE}"),
        ("blackboard", "HW_101_attempt_2026-01-31-02-51-33_a.ipynb", BY_HAND),
    ],
)
def test_layout(tmp_path, platform, origin, name):
    (tmp_path / "page.html").write_text("<p>Well done")
    pages = [(row("101", platform=platform, origin=origin), tmp_path / "page.html")]
    write_feedback_zip(pages, platform, tmp_path / "feedback.zip")
    with ZipFile(tmp_path / "feedback.zip") as archive:
        assert {n: archive.read(n) for n in archive.namelist()} == {name: b"<p>Well done"}


def test_a_missing_page_leaves_the_old_zip(tmp_path):
    (tmp_path / "feedback.zip").write_text("old")
    with pytest.raises(GraderError, match="feedback for 101 is missing"):
        write_feedback_zip(
            [(row("101"), tmp_path / "no.html")], "canvas", tmp_path / "feedback.zip"
        )
    assert (tmp_path / "feedback.zip").read_text() == "old"
