"""Reads a student's file for its cells alone, so that no other damage to it matters."""

import codecs
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.model.note import Kind, Note
from autograder.notebooks.cells import other_language

MOST_CELLS = 2000


class Unreadable(Exception):
    """The message is the cause, to follow the file's name."""


@dataclass(frozen=True)
class SavedCell:
    kind: str
    """"code", or "markdown" for any kind of text."""
    source: str
    cell_id: str
    marks: dict[str, Any]
    """Its nbgrader metadata, unchecked."""
    attachments: dict[str, Any]
    printed: str = ""
    """The start of its saved output."""

    @cached_property
    def grade_id(self) -> str:
        return _text(self.marks.get("grade_id"))


@dataclass(frozen=True)
class SavedNotebook:
    cells: list[SavedCell]
    notes: list[Note]
    not_python: str = ""
    """Why it may earn nothing, to follow the file's name, if it names another language."""


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    text = "".join(part for part in parts if isinstance(part, str))
    return text.encode("utf-8", "replace").decode().replace("\r\n", "\n")


def read_notebook(path: Path, most_megabytes: float) -> SavedNotebook:
    try:
        if path.stat().st_size > most_megabytes * 1024 * 1024:
            raise Unreadable(
                f"is larger than the limit of {most_megabytes:g} MB. Clear all of its outputs, "
                "save it, and hand it in again"
            )
        return parse_notebook(path.read_bytes())
    except OSError as error:
        raise Unreadable(f"cannot be opened: {error.strerror}") from None


def parse_notebook(data: bytes) -> SavedNotebook:
    try:
        document = _table(json.loads(data, strict=False))
    except (ValueError, RecursionError) as error:
        raise Unreadable(_cause(data, error)) from None

    notes = []
    saved = document.get("cells")
    if isinstance(sheets := document.get("worksheets"), list) and sheets:
        saved = _table(sheets[0]).get("cells")
        notes.append(Kind.OLD_FORMAT.note())
    if not isinstance(saved, list):
        raise Unreadable("is JSON, but not a notebook")
    if len(saved) > MOST_CELLS:
        raise Unreadable(f"has more than the limit of {MOST_CELLS} cells")
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        notes.append(Kind.BYTE_ORDER_MARK.note())
    kernel = _text(_table(_table(document.get("metadata")).get("kernelspec")).get("name"))
    if kernel not in ("", "python3"):
        notes.append(Kind.OTHER_KERNEL.note(kernel=kernel[:40]))
    language = _text(other_language(document.get("metadata")))
    not_python = language and f"is a notebook in {language}, and only Python is graded"
    return SavedNotebook([_cell(_table(cell)) for cell in saved], notes, not_python)


def _cell(cell: dict[str, Any]) -> SavedCell:
    metadata, outputs = _table(cell.get("metadata")), cell.get("outputs") or None
    return SavedCell(
        "code" if cell.get("cell_type") == "code" else "markdown",
        _text(cell.get("source", cell.get("input"))),
        _text(cell.get("id") or metadata.get("id")),
        _table(metadata.get("nbgrader")),
        _pictures(_table(cell.get("attachments"))),
        _text(_table(outputs[0]).get("text"))[:200] if isinstance(outputs, list) else "",
    )


def _pictures(attachments: dict[str, Any]) -> dict[str, Any]:
    """Pictures pasted into a written answer, which the marker needs to see."""
    return {
        _text(name): {kind: _text(data)}
        for name, bundle in attachments.items()
        for kind, data in _table(bundle).items()
        if kind in ("image/png", "image/jpeg")
    }


def _cause(data: bytes, error: Exception) -> str:
    start = data.removeprefix(codecs.BOM_UTF8).lstrip()[:5]
    if not start:
        return "is empty"
    for opening, kind in [(b"<", "a web page"), (b"%PDF", "a PDF"), (b"PK", "a zip archive")]:
        if start.startswith(opening):
            return f"is {kind}, not a notebook"
    if isinstance(error, UnicodeError):
        return "is not UTF-8 text, as a notebook must be"
    if start.startswith(b"{") and isinstance(error, json.JSONDecodeError):
        return f"is cut short or damaged at line {error.lineno}"
    return "is not a notebook"
