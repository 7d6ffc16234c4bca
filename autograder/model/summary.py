"""What a run of grading did, in a few lines."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.model.row import Row, Status

_MOST_LISTED = 10
_UNGRADABLE = (Status.UNREADABLE, Status.NO_NOTEBOOK)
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
    rewritten: list[tuple[Row, str]] = field(default_factory=list)
    """Written answers that differ from the attempt before, each by its question's title."""
    remarks: list[str] = field(default_factory=list)
    """The deadlines as they were understood, and what the roster changed."""

    def lines(self) -> list[str]:
        counts = Counter(row.status for row in self.rows)
        states = ", ".join(f"{counts[state]} {_WORDS[state]}" for state in Status if counts[state])
        total = f"{len(self.rows)} submission{'s' * (len(self.rows) != 1)}"
        given = f"{total}, {self.graded} new or changed: {states}."
        lines = [given if self.rows else "No work needed grading."]
        lines += self.remarks
        attention = [row for row in self.rows if row.status in _UNGRADABLE or row.is_flagged]
        lines += _section("Needs a look", [f"{_who(row)}: {row.note}" for row in attention])
        changed = [f"{_who(new)}: {_score(old)} → {_score(new)}" for old, new in self.changes]
        lines += _section("Scores that changed", changed, len(changed))
        rewritten = [f"{_who(row)}: {title}" for row, title in self.rewritten]
        lines += _section("Written answers that changed", rewritten)
        skipped = [f"{name}: {reason}" for name, reason in self.skipped]
        return lines + _section("Files that belong to no student", skipped, len(skipped))


def differences(before: Sequence[Row], after: Sequence[Row]) -> list[str]:
    """A line for each row that came, went or changed its score or status."""
    was, now = ({(row.student, row.assignment): row for row in rows} for rows in (before, after))

    def state(row: Row | None) -> str:
        if row is None or row.score is None:
            return row.status.value if row else "no row"
        return f"{row.score:g}" if row.status is Status.GRADED else f"{row.score:g} ({row.status})"

    return [
        f"{_who(row)}: {state(was.get(key))} → {state(now.get(key))}"
        for key, row in sorted((was | now).items())
        if state(was.get(key)) != state(now.get(key))
    ]


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def _who(row: Row) -> str:
    return f"{row.who}, {row.assignment}"


def _score(row: Row) -> str:
    return "none" if row.score is None else f"{row.score:g}"


def _section(title: str, items: list[str], most: int = _MOST_LISTED) -> list[str]:
    more = [f"and {len(items) - most} more, in the report"] if len(items) > most else []
    return [f"{title}:", *(f"  {item[:240]}" for item in items[:most] + more)] if items else []
