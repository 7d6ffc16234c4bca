"""Pack feedback pages under the names by which a platform hands them back to students."""

import io
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

from bs4 import BeautifulSoup

from autograder.export.matching import Match
from autograder.intake.platforms import labels_in
from autograder.model.errors import GraderError
from autograder.model.row import Row
from autograder.output.files import replacing
from autograder.roster.exports import check_platform


def write_feedback_zip(pages: Sequence[tuple[Match, Path]], platform: str, output: Path) -> int:
    """Write one zip of the pages, and return how many of them the platform cannot place.

    Those go to `by-hand/<assignment>/<student>.html`.
    """
    check_platform(platform)
    if not pages:
        raise GraderError("There is no feedback to pack. Run `autograder grade` first.")
    for match, page in pages:
        if not page.is_file():
            student = match.row.student
            raise GraderError(f"The feedback for {student} is missing: {page}. Grade again.")
    by_hand, written = 0, set()
    with replacing(output) as draft, ZipFile(draft, "w", ZIP_DEFLATED) as archive:
        for match, page in pages:
            row, data = match.row, page.read_bytes()
            placed = _PLACES[platform](match, data)
            by_hand += placed is None
            name, data = placed or (f"by-hand/{row.assignment}/{row.student}.html", data)
            # A group's members share a name where the platform passes one file to them all.
            if name not in written:
                archive.writestr(name, data)
                written.add(name)
    return by_hand


def _canvas(match: Match, page: bytes) -> tuple[str, bytes] | None:
    """Canvas names the file as the student's own was named, so it has to be of that kind."""
    row = match.row
    for _, label in labels_in(row.origin, "canvas") if row.platform == "canvas" else ():
        suffix = PurePosixPath(label.filename).suffix.lower()
        is_theirs = (
            row.group or label.student == row.student or ("canvas", label.student) in row.ids
        )
        if is_theirs and label.serial and label.student.isdigit() and suffix in _CONTAINERS:
            # Canvas takes the first two numbers between underscores for the user and the file.
            name = re.sub(r"^(?=[0-9]*$)", "group", label.name.replace("_", ""))
            prefix = f"{name}_{label.student}_{label.serial}_"
            return prefix + _name(row, suffix), _CONTAINERS[suffix](page)
    return None


def _moodle(match: Match, page: bytes) -> tuple[str, bytes] | None:
    """By the worksheet's number for the person: Moodle would take a group's for a person's."""
    if not match.person:
        return None
    name = re.sub(r"[\W_]+", " ", match.person.name).strip() or "Participant"
    return f"{name}_{match.person.key}_assignsubmission_file/{_name(match.row)}", page


def _brightspace(match: Match, page: bytes) -> tuple[str, bytes] | None:
    row = match.row
    for part, label in labels_in(row.origin, "brightspace"):
        prefix = part.removesuffix(label.filename) if label.filename else f"{part}/"
        return prefix + _name(row), page
    return None


def _name(row: Row, suffix: str = ".html") -> str:
    return f"feedback-{row.assignment}{suffix}"


def _as_notebook(page: bytes) -> bytes:
    """One text cell of HTML. A blank line would end the HTML, and a dollar start mathematics."""
    document = BeautifulSoup(page, "html.parser", from_encoding="utf-8")
    for formula in document.select("math"):  # Jupyter drops MathML, and would leave a jumble.
        formula.name, formula.string, formula.attrs = "code", str(formula.get("alttext")), {}
    body = (document.main or document).decode_contents().replace("$", "&#36;")
    source = "<div>" + re.sub(r"\r\n?|\n", "&#10;", body) + "</div>"
    cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": source}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()


def _as_zip(page: bytes) -> bytes:
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        archive.writestr("feedback.html", page)
    return data.getvalue()


_CONTAINERS: dict[str, Callable[[bytes], bytes]] = {
    ".ipynb": _as_notebook,
    ".zip": _as_zip,
    ".html": bytes,
}
_PLACES: dict[str, Callable[[Match, bytes], tuple[str, bytes] | None]] = {
    "canvas": _canvas,
    "moodle": _moodle,
    "blackboard": lambda match, page: None,
    "brightspace": _brightspace,
}
