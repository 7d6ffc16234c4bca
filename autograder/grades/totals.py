"""The term's totals: one row a person."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass

from autograder.grades.filing import Case
from autograder.model.errors import GraderError
from autograder.model.row import Row, Status
from autograder.model.submission import UNKNOWN_ASSIGNMENT
from autograder.output.tables import as_csv

_SETTLED = (Status.GRADED, Status.MISSING, Status.EXCUSED)
_NUMBERED_AFRESH = ("moodle", "brightspace")
"""These platforms give a student another number for each assignment."""


@dataclass(frozen=True)
class Total:
    student: str
    name: str
    rows: dict[str, Row]
    """By assignment."""
    dropped: list[str]
    total: float | None
    """None while any of their work is held back, awaits a mark or could not be graded."""
    max_total: float


def unplaced_work(cases: Sequence[Case], has_roster: bool) -> set[tuple[str, str]]:
    """The id and the assignment of work that fits nobody, and so may be a missing student's."""
    platforms = {case.address.platform for case in cases if case.address}
    names = {case.assignment for case in cases} - {UNKNOWN_ASSIGNMENT}
    if not has_roster and len(names) > 1 and (afresh := platforms.intersection(_NUMBERED_AFRESH)):
        raise GraderError(
            f"{min(afresh).title()} gives a student another number for each assignment, so only a "
            "roster can join their rows. Give one: autograder grade --roster FILE"
        )
    return {case.key for case in cases if not case.is_placed}


def totals(
    rows: Sequence[Row],
    weights: Mapping[str, float],
    drop_lowest: int,
    unplaced: Set[tuple[str, str]] = frozenset(),
) -> list[Total]:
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

    by_student, found = defaultdict(list), []
    in_doubt = {assignment for _, assignment in unplaced}
    for row in rows:
        by_student[row.student].append(row)
    for theirs in by_student.values():
        student, name = theirs[0].student, next((row.name for row in theirs if row.name), "")
        every = {a: Row(student, name, a, None, maxima[a], Status.MISSING) for a in sorted(maxima)}
        every |= {row.assignment: row for row in theirs}
        counting = [a for a, row in every.items() if worth[a] and row.status is not Status.EXCUSED]
        shares = {a: (every[a].score or 0) / (maxima[a] or 1) for a in counting}
        is_in_doubt = any(
            every[a].status is Status.MISSING or (student, a) in unplaced
            for a in counting
            if a in in_doubt
        )
        is_final = all(every[a].status in _SETTLED for a in counting) and not is_in_doubt
        # Of equal shares, losing the heavier low one helps more.
        lowest = sorted(counting, key=lambda a: (shares[a], -worth[a], every[a].score is not None))
        dropped = lowest[: max(0, min(drop_lowest, len(lowest) - 1))]
        kept = lowest[len(dropped) :]
        total = round(sum(shares[a] * worth[a] for a in kept), 4) if is_final else None
        most = sum(worth[a] for a in kept)
        found.append(Total(student, name, every, dropped if is_final else [], total, most))
    return sorted(found, key=lambda each: each.student)


def totals_csv(found: Sequence[Total]) -> bytes:
    """A cell holds a final score, or else the status that says why there is none."""
    lines = []
    for each in found:
        cells = [r.score if r.status is Status.GRADED else r.status for r in each.rows.values()]
        lines.append([each.student, each.name, *cells, each.total, each.max_total])
    return as_csv(["student", "name", *found[0].rows, "total", "max_total"], lines)


def cautions(found: Sequence[Total], unplaced: Set[tuple[str, str]] = frozenset()) -> list[str]:
    sections: dict[str, Callable[[Total, Row], bool]] = {
        "No total yet": lambda each, row: each.total is None and row.status not in _SETTLED,
        "Missing, and counted as 0": lambda each, row: (
            row.status is Status.MISSING
            and each.total is not None
            and row.assignment not in each.dropped
        ),
    }
    lines = []
    for title, applies in sections.items():
        cases = [
            f"  {each.student}{f' ({each.name})' if each.name else ''}: {', '.join(names)}"
            for each in found
            if (names := [name for name, row in each.rows.items() if applies(each, row)])
        ]
        lines += [f"{title} ({len(cases)}):", *cases] if cases else []
    for name in sorted({assignment for _, assignment in unplaced}):
        lines.append(
            f"Some work on {name} fits nobody on the roster, so whoever is missing there has no "
            "total. Give a newer roster, or use `autograder reassign` or `autograder remove`."
        )
    return lines
