"""The stability table as AnyInit publishes it (jmiravet/AnyInit, MIT licence)."""

import csv
from importlib.resources import files
from typing import NamedTuple

__all__ = ["PublishedRow", "published_table"]


class PublishedRow(NamedTuple):
    """One row, each cell as printed. `max_depth` is a number, "any" or empty."""

    activation: str
    chi: str
    verdict: str
    max_depth: str


def published_table() -> list[PublishedRow]:
    """AnyInit's eleven rows, in its order."""
    text = (files("initlab") / "data" / "anyinit-table.csv").read_text(encoding="utf-8")
    lines = (line for line in text.splitlines() if not line.startswith("#"))
    return [PublishedRow(**row) for row in csv.DictReader(lines)]
