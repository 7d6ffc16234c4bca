"""What each platform's importer needs of a file, and what it does without a word."""

import csv
import io
from collections.abc import Mapping

from autograder.roster.exports import ID_TITLES, NAME_TITLES, Column, Roster, slug
from autograder.roster.sheet import Sheet

_IDENTITY = ID_TITLES | NAME_TITLES | {"section", "rootaccount", "endoflineindicator"}
_BLACKBOARD_COMMENTS = {"gradingnotes", "notesformat", "feedbacktolearner", "feedbackformat"}
_MOODLES_ORDER = (
    "Upload this worksheet first and any feedback zip second. Moodle skips a row whose grade or "
    "feedback changed after the worksheet was downloaded, so for a second upload download it "
    'afresh, or tick "Allow updating records that have been modified more recently".'
)


def upload_file(
    roster: Roster,
    platform: str,
    column: Column,
    changes: Mapping[int, Mapping[int, str]],
    only_column: bool,
) -> tuple[bytes, list[str]]:
    """The filled roster as the platform takes it, and what to know before uploading it."""
    notes = []
    # A Moodle worksheet is of one assignment, and its importer needs more than the grade.
    only = _kept(roster, column) if only_column and platform != "moodle" else None
    sheet = roster.sheet.with_changes(changes, only)
    if only is None and platform != "moodle" and len(roster.columns) > 1:
        notes.append(
            "Warning: the file holds other assignments' marks as they stood when you downloaded "
            "it, and uploading it can undo any entered since. Add --only-column to leave them out."
        )
    if platform == "canvas":
        if not _canvas_reads(sheet, roster):
            sheet = _as_plain_csv(sheet, roster)
            notes.append(
                "Saved as UTF-8 with commas and its titles first, so that Canvas reads it."
            )
        if not {"ID", "Section"} <= set(roster.header.cells()):
            notes.append('Warning: Canvas refuses a file without the titles "ID" and "Section".')
    elif roster.header.line > 1:
        notes.append("The file has lines above its titles, which the platform may refuse.")
    if platform == "moodle":
        notes.append(_MOODLES_ORDER)
        if (sheet.separator, _is_utf8(sheet)) != (",", True):
            form = f"the encoding {sheet.encoding} and the separator {sheet.separator!r}"
            notes.append(f"In Moodle's upload form, choose {form}.")
    return sheet.to_bytes(), notes


def _kept(roster: Roster, column: Column) -> list[int]:
    titles = _IDENTITY | (set() if column.comments is None else _BLACKBOARD_COMMENTS)
    cells = enumerate(roster.header.cells())
    return [index for index, title in cells if index == column.index or slug(title) in titles]


def _is_utf8(sheet: Sheet) -> bool:
    return sheet.encoding in ("utf-8", "ascii")


def _canvas_reads(sheet: Sheet, roster: Roster) -> bool:
    """It takes a file for semicolon-separated only if its first lines are equally wide."""
    widths = {len(record.raw) for record in sheet.records() if record.line <= 3 and record.ending}
    is_split = sheet.separator == "," or (sheet.separator == ";" and len(widths) == 1)
    return is_split and _is_utf8(sheet) and roster.header.line == 1


def _as_plain_csv(sheet: Sheet, roster: Roster) -> Sheet:
    text = io.StringIO()
    records = (record for record in sheet.records() if record.line >= roster.header.line)
    csv.writer(text).writerows(record.cells() for record in records if any(record.cells()))
    return Sheet(text.getvalue(), ",", "utf-8", b"")
