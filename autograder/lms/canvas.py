"""Canvas: its download of submissions, its gradebook's export, and "Re-Upload Submissions"."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.grades.people import CANVAS
from autograder.lms.platform import (
    Column,
    Label,
    Line,
    Platform,
    matching,
    other_columns,
    read_lines,
)
from autograder.lms.table import Table, TableRow
from autograder.model.names import plain_name
from autograder.model.submission import ANONYMOUS, Sender
from autograder.model.tree import Node

_DATE_NOT_IDS = re.compile(r"20[0-9]{2}_[0-9]{1,2}_|[0-9]{1,2}_[0-9]{1,2}_20[0-9]{2}\b")
_THREE_NUMBERS = re.compile(r"([0-9]{1,20})_([0-9]{1,20})_([1-9][0-9]{0,19})_.", re.DOTALL)
_ASSIGNMENT_TITLE = re.compile(r"(.*)\([0-9]+\)", re.DOTALL)


def _pattern(name: str = r"[^\s.]*?") -> re.Pattern[str]:
    return re.compile(
        r"(?:(?P<anonymous>(?:LATE_)?anon)_(?P<code>[A-Za-z0-9]{5})"
        rf"|(?P<name>{name})(?P<late>_LATE|_late)?_(?P<id>[0-9]+))"
        r"_(?:(?P<attachment>[0-9]{1,20})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))",
        re.DOTALL,
    )


class Canvas(Platform):
    name = "canvas"
    lacks = 'is not Canvas\'s gradebook export: it lacks the columns "Student" and "ID"'
    upload_titles = frozenset({"section", "rootaccount"})
    one_mark_a_team = True

    def labels(self, nodes: Sequence[Node]) -> dict[Node, Label]:
        """The pattern is loose enough to fit names that people type, so those are weeded out."""
        labels, names = {}, defaultdict(set)
        for node, first in matching(_pattern(), nodes).items():
            match, *others = _readings(first)
            if not (match["id"] and _DATE_NOT_IDS.match(node.name, match.start("id"))):
                labels[node] = label = _label(match, others[0]["id"] if others else "")
                names[label.student].add(label.name)
        # A number that two people share is no user id, and Canvas itself makes no folders.
        labels = {node: label for node, label in labels.items() if len(names[label.student]) == 1}
        return {} if all(node.is_folder for node in labels) else labels

    def is_header(self, row: TableRow, below: Sequence[TableRow]) -> bool:
        return "id" in row.slugs and not {"student", "lastname"}.isdisjoint(row.slugs)

    def is_plainly_ours(self, table: Table) -> bool:
        titles = table.header
        return "section" in titles.slugs or any(map(_ASSIGNMENT_TITLE.fullmatch, titles.cells))

    def lines(self, table: Table) -> list[Line]:
        """Its rows of points and settings have no id. Nor is its own "Test Student" a student."""
        return [
            Line(line.row, {CANVAS: id_} | line.ids, line.name, id_)
            for line in read_lines(table, student_is_name=True)
            if (id_ := line.ids.pop("id", "")) and plain_name(line.name) != "student test"
        ]

    def columns(self, table: Table) -> list[Column]:
        rows = (row for row in table.rows[:5] if "pointspossible" in row.slugs)
        points, columns = next(rows, TableRow(0, [])), []
        for column in other_columns(table, *self.upload_titles):
            if points[column.index].lower() != "(read only)":
                match = _ASSIGNMENT_TITLE.fullmatch(column.title)
                known = replace(column, short_title=match[1], is_known=True) if match else column
                columns.append(replace(known, points=points[column.index]))
        return columns

    def upload(self, table: Table, rows: Sequence[Sequence[str]]) -> tuple[bytes, list[str]]:
        """It transcodes nothing, and takes only commas or semicolons."""
        is_refused = not {"ID", "Section"} <= set(rows[0])
        warning = 'Warning: Canvas refuses a file without the titles "ID" and "Section".'
        separator = ";" if table.separator == ";" else ","
        plain = replace(table, separator=separator, encoding="utf-8", start=b"")
        return plain.written(rows), [warning] if is_refused else []

    def feedback(
        self, address: Sender | None, line: Line, is_team: bool, stem: str, page: bytes
    ) -> tuple[str, bytes] | None:
        """Canvas hands the file back as the student's own, so it has to be of the same kind."""
        parts = address.origin.split("/") if address and address.platform == self.name else []
        for first in filter(None, map(_pattern().fullmatch, parts)):
            for label in map(_label, _readings(first)):
                suffix = PurePosixPath(label.filename).suffix.lower()
                is_theirs = label.student == line.key or (is_team and label.student.isdigit())
                if is_theirs and label.serial and suffix in _CONTAINERS:
                    # It takes the first two numbers between underscores for the user and the file.
                    name = re.sub(r"^(?=[0-9]*$)", "group", label.name.replace("_", ""))
                    name = f"{name}_{label.student}_{label.serial}_{stem}{suffix}"
                    return name, _CONTAINERS[suffix](page)
        return None


def _readings(match: re.Match[str]) -> list[re.Match[str]]:
    """Of three numbers in a row, the first ends a team's name or the last starts a file's.

    The likelier reading comes first: teams have small numbers, and Canvas's ids are large.
    """
    name = match.string
    numbers = match["id"] and not match["late"] and _THREE_NUMBERS.match(name, match.start("id"))
    if not numbers or not (other := _pattern(f".{{{match.end('id')}}}").fullmatch(name)):
        return [match]
    first, second, third = map(int, numbers.groups())
    return [other, match] if first < 100 <= second < third else [match, other]


def _label(match: re.Match[str], other_id: str = "") -> Label:
    return Label(
        student=match["id"] or ANONYMOUS + match["code"],
        name=match["name"] or "",
        platform=Canvas.name,
        filename=match["file"] or match["entry"],
        serial=int(match["attachment"] or 0),
        late=bool(match["late"]) or match["anonymous"] == "LATE_anon",
        other_id=other_id,
    )


def _as_notebook(page: bytes) -> bytes:
    """One text cell of HTML. A blank line would end the HTML, and a dollar start mathematics."""
    from bs4 import BeautifulSoup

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
