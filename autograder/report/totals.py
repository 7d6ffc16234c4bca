"""The term's totals: one row a person."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.model.errors import GraderError
from autograder.model.row import Row, Status
from autograder.model.submission import UNKNOWN_ASSIGNMENT
from autograder.report.tables import write_table

_FINAL = (Status.GRADED, Status.FLAGGED)
_SETTLED = (*_FINAL, Status.MISSING, Status.EXCUSED)


@dataclass(frozen=True)
class Total:
    student: str
    name: str
    rows: dict[str, Row]
    """By assignment."""
    dropped: list[str]
    total: float | None
    """None while any of their work awaits a mark or could not be graded."""
    max_total: float


def totals(rows: Sequence[Row], weights: Mapping[str, float], drop_lowest: int) -> list[Total]:
    """A weight is what an assignment is worth in the total. Without one it is worth its points."""
    rows = [row for row in rows if row.assignment != UNKNOWN_ASSIGNMENT]
    maxima = {row.assignment: row.max_score for row in rows}
    if not maxima:
        raise GraderError("There are no grades to total. Run `autograder grade` first.")
    if weights and (unweighted := sorted(maxima.keys() - weights.keys())):
        raise GraderError(
            f"There is no weight for {', '.join(unweighted)}. Give each one, or none."
        )
    worth = {name: weights.get(name, maximum) for name, maximum in maxima.items()}
    if not 0 <= drop_lowest < max(1, counted := sum(map(bool, worth.values()))):
        raise GraderError(
            f"Cannot drop {drop_lowest} of {counted} assignments, since one must be left to count. "
            "Leave out --drop-lowest until more are graded."
        )

    found = []
    for theirs in _by_person(rows):
        student, name = theirs[0].student, next((row.name for row in theirs if row.name), "")
        every = {a: Row(student, name, a, None, maxima[a], Status.MISSING) for a in sorted(maxima)}
        every |= {row.assignment: row for row in theirs}
        counting = [a for a, row in every.items() if worth[a] and row.status is not Status.EXCUSED]
        shares = {a: (every[a].score or 0) / (maxima[a] or 1) for a in counting}
        is_final = all(every[a].status in _SETTLED for a in counting)
        # Of equal shares, losing the heavier low one helps more.
        lowest = sorted(counting, key=lambda a: (shares[a], -worth[a], every[a].score is not None))
        dropped = lowest[: max(0, min(drop_lowest, len(lowest) - 1))]
        kept = lowest[len(dropped) :]
        total = round(sum(shares[a] * worth[a] for a in kept), 4) if is_final else None
        most = sum(worth[a] for a in kept)
        found.append(Total(student, name, every, dropped if is_final else [], total, most))
    return sorted(found, key=lambda each: each.student)


def _by_person(rows: Sequence[Row]) -> Iterable[list[Row]]:
    """With no roster, Brightspace's rows are one person's if they share the name and a number."""
    people: dict[str, list[Row]] = defaultdict(list)
    seen: dict[tuple[str, str], str] = {}
    for row in rows:
        student = row.student
        if row.platform == "brightspace" and not row.ids:
            keys = [(row.name, number) for number in student.split("-")]
            earlier = next((seen[key] for key in keys if key in seen), student)
            if all(other.assignment != row.assignment for other in people.get(earlier, [])):
                student = earlier
            seen |= dict.fromkeys(keys, student)
        people[student].append(row)
    return people.values()


def write_totals(found: Sequence[Total], output: Path) -> None:
    """A cell holds a final score, or else the status that says why there is none."""
    lines = [
        [
            each.student,
            each.name,
            *(row.score if row.status in _FINAL else row.status for row in each.rows.values()),
            each.total,
            each.max_total,
        ]
        for each in found
    ]
    write_table(output, ["student", "name", *found[0].rows, "total", "max_total"], lines)


def cautions(found: Sequence[Total]) -> list[str]:
    sections: dict[str, Callable[[Total, Row], bool]] = {
        "No total yet": lambda each, row: each.total is None and row.status not in _SETTLED,
        "Missing, and counted as 0": lambda each, row: (
            row.status is Status.MISSING
            and each.total is not None
            and row.assignment not in each.dropped
        ),
        "Flagged, and counted as it stands": lambda each, row: row.status is Status.FLAGGED,
    }
    lines = []
    for title, applies in sections.items():
        cases = [
            f"  {each.student}{f' ({each.name})' if each.name else ''}: {', '.join(names)}"
            for each in found
            if (names := [name for name, row in each.rows.items() if applies(each, row)])
        ]
        lines += [f"{title} ({len(cases)}):", *cases] if cases else []
    rows = [row for each in found for row in each.rows.values()]
    if len(found[0].rows) > 1 and any(row.platform == "moodle" and not row.ids for row in rows):
        lines.append(
            "Moodle's ids change with each assignment, so one person may have several rows. "
            "Grade again with --roster to join them."
        )
    return lines
