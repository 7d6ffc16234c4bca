"""Blackboard: its download of attempts, and the Grade Center's Work Offline file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

from autograder.lms.platform import (
    Column,
    Label,
    Line,
    Platform,
    matching,
    other_columns,
    read_lines,
)
from autograder.lms.table import Table, TableRow, slug
from autograder.model.tree import Node

_NAME = re.compile(
    r"(?P<prefix>.+?_.+?)_attempt_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})"
    r"(?:(?P<receipt>\.txt)|_(?P<file>.+)|(?P<suffix>\..+))",
    re.DOTALL,
)
_RECEIPT = re.compile(r"[^:：\n]*[:：] *(?P<name>.*)\((?P<user>[^()\n]+)\)\s*$", re.MULTILINE)
_POINTS = re.compile(r"[^:]*: *([0-9][0-9.,]*+)([^\]]*)\](?: *\|[0-9]+)?")
_FOR_COMMENTS = ("gradingnotes", "notesformat", "feedbacktolearner", "feedbackformat")


class Blackboard(Platform):
    name = "blackboard"
    lacks = (
        'is not Blackboard\'s Work Offline download: it lacks a column "Username". Make it with '
        "Blackboard's language set to English, since translated titles cannot be read"
    )

    def labels(self, nodes: Sequence[Node]) -> dict[Node, Label]:
        matches = matching(_NAME, [node for node in nodes if "_attempt_" in node.name])
        people: dict[str, tuple[str, str]] = {}
        for node, match in matches.items():
            receipt = _RECEIPT.match(node.head()) if match["receipt"] else None
            if receipt and match["prefix"].endswith(f"_{receipt['user']}"):
                people[match["prefix"]] = receipt["user"], receipt["name"].strip()

        # A title and a username may both hold "_". Receipts, or a shared start, part them.
        titles = {prefix.removesuffix(user) for prefix, (user, _) in people.items()}
        prefixes = {match["prefix"] for match in matches.values()}
        if not titles and len(prefixes) > 1:
            pairs = zip(min(prefixes).split("_")[:-1], max(prefixes).split("_")[:-1], strict=False)
            shared = takewhile(lambda two: two[0] == two[1], pairs)
            titles = {"".join(f"{word}_" for word, _ in shared)}

        labels = {}
        for node, match in matches.items():
            user, name = people.get(match["prefix"]) or (_username(match["prefix"], titles), "")
            filename = match["file"] or f"attempt{match['suffix'] or match['receipt']}"
            no_work = "is a receipt with no file" if match["receipt"] else ""
            labels[node] = Label(user, name, self.name, filename, no_work=no_work)
            with suppress(ValueError):
                time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
                labels[node] = replace(labels[node], submitted_at=time)
        return labels

    def is_header(self, row: TableRow, below: Sequence[TableRow]) -> bool:
        return "username" in row.slugs

    def is_plainly_ours(self, table: Table) -> bool:
        return any(re.search(r"\|[0-9]+$|\[.*:.*\]", title) for title in table.header.cells)

    def lines(self, table: Table) -> list[Line]:
        named = (line for line in read_lines(table) if "username" in line.ids)
        return [replace(line, key=line.ids["username"]) for line in named]

    def columns(self, table: Table) -> list[Column]:
        columns = []
        for column in other_columns(table, "lastaccess", "availability", *_FOR_COMMENTS):
            short_title, bracket, rest = column.title.rpartition("[")
            # A total reads "[Total Pts: up to 100 Score]", and takes no grade.
            match = _POINTS.fullmatch(rest)
            if bracket and match and slug(short_title) not in ("total", "weightedtotal"):
                obstacle = (
                    f'"{column.title}" is shown as {match[2].strip()}, not in points. In '
                    "Blackboard, set the column's Primary Display to Score, and download it again."
                )
                obstacle = "" if slug(match[2]) in ("", "score") else obstacle
                columns.append(
                    Column(column.index, column.title, short_title, match[1], None, True, obstacle)
                )
            elif not bracket:
                title, bar, _ = column.title.partition("|")
                columns.append(replace(column, short_title=title, is_known=bool(bar)))
        # Only a download of one column has a place for comments.
        is_one = sum(column.is_known for column in columns) == 1
        comments = table.column("feedbacktolearner") if is_one else None
        return [replace(column, comments=comments) for column in columns]

    def kept_columns(self, table: Table, column: Column) -> list[int]:
        others = {table.column(title) for title in _FOR_COMMENTS if column.comments is not None}
        return sorted({*super().kept_columns(table, column), *filter(None, others)})


def _username(prefix: str, titles: set[str]) -> str:
    cuts = [at + 1 for at, letter in enumerate(prefix[:-1]) if letter == "_"]
    known = [cut for cut in cuts if prefix[:cut] in titles]
    # A title that has spaces is unlikely to have underscores too.
    after_spaces = [cut for cut in cuts if 0 <= prefix.rfind(" ") < cut]
    return prefix[(known[-1:] or after_spaces[:1] or cuts[-1:])[0] :]
