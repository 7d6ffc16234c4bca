"""What each learning platform gives and takes. To add one, write its file and list it here."""

from collections.abc import Sequence
from pathlib import Path

from autograder.lms.blackboard import Blackboard
from autograder.lms.brightspace import Brightspace
from autograder.lms.canvas import Canvas
from autograder.lms.gradescope import Gradescope
from autograder.lms.moodle import Moodle
from autograder.lms.platform import Label, Platform, Sheet
from autograder.lms.table import read_table
from autograder.model.errors import GraderError
from autograder.model.tree import Node

# Canvas's file names are the loosest, so it is asked last.
PLATFORMS = {p.name: p for p in (Moodle(), Blackboard(), Brightspace(), Gradescope(), Canvas())}


def read_labels(siblings: Sequence[Node]) -> dict[Node, Label]:
    """Label those of one folder's entries that a platform named.

    They are read together because one name alone can be ambiguous.
    """
    labels: dict[Node, Label] = {}
    for platform in PLATFORMS.values():
        labels |= platform.labels([node for node in siblings if node not in labels])
    return labels


def read_sheet(path: Path, wanted: str | None = None) -> Sheet:
    """A platform's gradebook file or, failing that, the instructor's own table."""
    plain = Platform()
    offered = [PLATFORMS[wanted]] if wanted else [*PLATFORMS.values(), plain]
    table = read_table(path, lambda *rows: any(each.is_header(*rows) for each in offered))
    if not table:
        raise GraderError(f"{path} {offered[-1].lacks}.")
    fitting = (each for each in offered if each.is_header(table.header, table.rows[:1]))
    platform = next((each for each in fitting if wanted or each.is_plainly_ours(table)), plain)
    sheet = Sheet(platform, table, platform.lines(table))
    if not sheet.lines:
        raise GraderError(f"{path} has titles but no students.")
    return sheet
