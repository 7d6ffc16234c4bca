"""What a run of grading did, in a few lines."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from autograder.vocabulary.row import Row, Status

_MOST_LISTED = 10
_WORDS = {
    Status.GRADED: "graded",
    Status.NEEDS_MARKING: "awaiting a written mark",
    Status.FLAGGED: "flagged",
    Status.UNREADABLE: "unreadable",
    Status.NO_NOTEBOOK: "with no notebook",
    Status.MISSING: "missing",
    Status.EXCUSED: "excused",
}


@dataclass(frozen=True)
class Summary:
    folder: Path
    rows: list[Row]
    """One for each submission that this run was given, or graded again."""
    graded: int
    """How many of them were new or changed."""
    changes: list[tuple[Row, Row]]
    """Rows whose score changed, as they were and as they are."""
    skipped: list[tuple[str, str]]
    """Files that belong to no student, each with the reason."""

    @classmethod
    def of(
        cls,
        folder: Path,
        before: Sequence[Row],
        after: Sequence[Row],
        concerned: Set[tuple[str, str]],
        graded: int,
        skipped: list[tuple[str, str]],
    ) -> "Summary":
        was = {(row.student, row.assignment): row for row in before}
        rows = [row for row in after if (row.student, row.assignment) in concerned]
        pairs = [(was.get((row.student, row.assignment), row), row) for row in rows]
        changes = [(old, new) for old, new in pairs if old.score != new.score]
        return cls(folder, rows, graded, changes, skipped)

    def lines(self) -> list[str]:
        counts = Counter(row.status for row in self.rows)
        states = ", ".join(f"{counts[state]} {_WORDS[state]}" for state in Status if counts[state])
        total = f"{len(self.rows)} submission{'s' * (len(self.rows) != 1)}"
        lines = [f"{total}, {self.graded} new or changed: {states}."]
        attention = [row for row in self.rows if row.score is None or "Check: " in row.note]
        lines += _section("Needs a look", [f"{_who(row)}: {row.note}" for row in attention])
        # All of these are listed, since no file keeps them.
        changed = [f"{_who(new)}: {_score(old)} → {_score(new)}" for old, new in self.changes]
        lines += _section("Scores that changed", changed, len(changed))
        skipped = [f"{name}: {reason}" for name, reason in self.skipped]
        return lines + _section("Files that belong to no student", skipped, len(skipped))


def _who(row: Row) -> str:
    return f"{row.student}{f' ({row.name})' if row.name else ''}, {row.assignment}"


def _score(row: Row) -> str:
    return "none" if row.score is None else f"{row.score:g}"


def _section(title: str, items: list[str], most: int = _MOST_LISTED) -> list[str]:
    more = [f"and {len(items) - most} more, in the report"] if len(items) > most else []
    return [f"{title}:", *(f"  {item[:240]}" for item in items[:most] + more)] if items else []
