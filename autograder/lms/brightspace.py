"""Brightspace: its download of submissions, its export from Grades, and "Add Feedback Files"."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from dateutil import parser

from autograder.lms.platform import Column, Label, Line, Platform, matching, read_lines
from autograder.lms.table import Table, TableRow
from autograder.model.submission import Sender
from autograder.model.tree import Node

_NAME = re.compile(
    r"(?P<id>[0-9]+-[0-9]+) - (?P<name>.+?) - "
    r"(?P<day>(?:(?! - ).){0,25}?[0-9]{4}(?:(?! - ).){0,12}?),? "
    r"(?P<hour>[0-9]{1,2})[:_.h]?(?P<minute>[0-9]{2})(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
    r"(?: ?\([0-9]+\))?(?: - (?P<file>.+))?",
    re.DOTALL,
)
_GRADE_TITLE = re.compile(r"(.*)Points Grade(?: *<(.*)>)?", re.IGNORECASE | re.DOTALL)


class Brightspace(Platform):
    name = "brightspace"
    lacks = 'is not Brightspace\'s export from Grades: it lacks "OrgDefinedId" and "Username"'
    clutter = "index.html"
    upload_titles = frozenset({"endoflineindicator"})

    def labels(self, nodes: Sequence[Node]) -> dict[Node, Label]:
        """One number is the student's and one the assignment's. No name says which: keep both."""
        return {
            node: Label(match["id"], match["name"], self.name, match["file"] or "", _time(match))
            for node, match in matching(_NAME, nodes).items()
        }

    def is_header(self, row: TableRow, below: Sequence[TableRow]) -> bool:
        return not {"orgdefinedid", "username"}.isdisjoint(row.slugs)

    def is_plainly_ours(self, table: Table) -> bool:
        return table.column("orgdefinedid", "endoflineindicator") is not None

    def lines(self, table: Table) -> list[Line]:
        named = (line for line in read_lines(table) if line.ids and "name" not in line.ids)
        return [replace(line, key=next(iter(line.ids.values()))) for line in named]

    def columns(self, table: Table) -> list[Column]:
        columns = []
        for at, title in enumerate(map(str.strip, table.header.cells)):
            if match := _GRADE_TITLE.fullmatch(title):
                points = re.search(r"Max ?Points: *([0-9][0-9.,]*)", match[2] or "", re.IGNORECASE)
                columns.append(Column(at, title, match[1], points[1] if points else ""))
        return columns

    def feedback(
        self, address: Sender | None, line: Line, is_team: bool, stem: str, page: bytes
    ) -> tuple[str, bytes] | None:
        for match in filter(
            None, map(_NAME.fullmatch, address.origin.split("/") if address else ())
        ):
            prefix = match.string.removesuffix(match["file"]) if match["file"] else f"{match[0]}/"
            return f"{prefix}{stem}.html", page
        return None


def _time(match: re.Match[str]) -> datetime | None:
    """None unless the month is a word, or the year comes first: 03-04-2026 has two meanings."""
    half = f"{match['half']}m" if match["half"] else ""
    if re.search(r"^[0-9]{4}|[A-Za-z]{3}", match["day"]):
        with suppress(ValueError, OverflowError):
            return parser.parse(f"{match['day']} {match['hour']}:{match['minute']} {half}")
    return None
