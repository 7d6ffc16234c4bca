"""Due dates, extensions and late penalties, from the instructor's deadlines.toml."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

from autograder.model.errors import GraderError
from autograder.record.deadline_file import MOST_DAYS, Terms, folded, read_deadlines, suggestion

__all__ = ["Lateness", "Policy", "load_policy"]


@dataclass(frozen=True)
class Lateness:
    fraction: float = 0.0
    """The share of the maximum score to deduct, from 0 to 1."""
    note: str = ""


@dataclass(frozen=True)
class Policy:
    zone: tzinfo = UTC
    terms: Mapping[str, Terms] = field(default_factory=dict)
    source: str = "deadlines.toml"
    caution: str = ""
    """Why nothing is deducted, though the instructor may think that it is."""

    def lateness(
        self,
        assignment: str,
        student: str,
        submitted_at: datetime | None,
        flagged_late: bool,
        aliases: Sequence[str] = (),
    ) -> Lateness:
        """Days that the instructor states come first, then the time, then the platform's flag."""
        terms = self.terms.get(assignment, Terms())
        ids = [folded(name) for name in (student, *aliases)]
        extended = next((terms.extensions[i] for i in ids if i in terms.extensions), None)
        stated = next((terms.days_late[i] for i in ids if i in terms.days_late), None)
        due = extended or terms.due
        deadline = f"{'extended to' if extended else 'due'} {self._shown(due)}" if due else ""
        submitted = submitted_at and submitted_at.replace(tzinfo=submitted_at.tzinfo or self.zone)
        overdue = _days_late(terms.due, submitted) if terms.due and submitted else 0

        if stated == 0:
            return Lateness(
                0.0, "lateness waived by the instructor" * (flagged_late or overdue > 0)
            )
        if stated and extended and terms.due:
            evidence = f"{_counted(stated)} past the due date, as the instructor states; {deadline}"
            return _penalty(stated - _days_late(terms.due, extended), terms, evidence)
        if stated:
            return _penalty(stated, terms, "as the instructor states")
        if due and submitted:
            evidence = f"submitted {self._shown(submitted, beside=due)}, {deadline}"
            return _penalty(_days_late(due, submitted), terms, evidence) if overdue else Lateness()
        if not flagged_late:
            return Lateness()
        extension = f" ({deadline})" if extended else ""
        cause = "no due date is set" if submitted else "it gives no time"
        return Lateness(0.0, f"flagged late by the platform{extension}; {cause}, so no penalty")

    def excuses(self, assignment: str, ids: Iterable[str]) -> bool:
        return not set(self.terms.get(assignment, Terms()).excused).isdisjoint(map(folded, ids))

    def understood(self, assignment: str) -> list[str]:
        """The assignment's deadlines, spelled so that a slip of the pen shows."""
        if not (terms := self.terms.get(assignment)):
            return [f"{self.source} has no deadline for {assignment}."] if self.terms else []
        due = f"is due on {_spelled(terms.due)}" if terms.due else "has no due date"
        cost = f"{terms.penalty_per_day:g}% a day" if terms.penalty_per_day else "nothing"
        return [
            f"{assignment} {due}. Lateness costs {cost}.",
            *(f"  {who} has until {_spelled(time)}." for who, time in terms.extensions.items()),
        ]

    def warnings(self, assignments: Iterable[str], students: Iterable[str]) -> list[str]:
        """About the file as a whole, and about names in it that match nothing."""
        names, ids = list(assignments), set(map(folded, students))
        warnings = [self.caution] if self.caution else []
        for assignment, terms in self.terms.items():
            if assignment not in names:
                hint = suggestion(assignment, names)
                warnings.append(f"{self.source}: no assignment is called {assignment!r}.{hint}")
            warnings += [
                f"{self.source}: {assignment} names {student!r}, which is no student's id so far."
                for student in dict.fromkeys([*terms.extensions, *terms.days_late, *terms.excused])
                if student not in ids
            ]
        return warnings

    def _shown(self, time: datetime, beside: datetime | None = None) -> str:
        # At the very ends of the calendar a change of zone overflows.
        local = time.astimezone(self.zone) if 1 < time.year < 9999 else time
        seconds_decide = beside and f"{local:%H:%M}" == f"{beside:%H:%M}" and local.second
        return f"{local:%Y-%m-%d %H:%M}{f':{local:%S}' if seconds_decide else ''} {local:%Z}"


def _spelled(time: datetime) -> str:
    clock = f"{time.hour % 12 or 12}:{time:%M} {'am' if time.hour < 12 else 'pm'}"
    return f"{time:%A} {time.day} {time:%B %Y} at {time:%H:%M %Z} ({clock})"


def _counted(days: int) -> str:
    return f"{days} day{'s' * (days != 1)}"


def _days_late(due: datetime, submitted: datetime) -> int:
    """Days begun since `due`. Each ends at the same clock time, so may have 23 or 25 hours."""
    # Timestamps, since Python compares two times of one zone by their clocks alone.
    days = max(0, int((submitted.timestamp() - due.timestamp()) // 86400) - 1)
    while days < MOST_DAYS:
        end = due + timedelta(days) if days else due
        if submitted.timestamp() <= end.timestamp():
            break
        days += 1
    return days


def _penalty(days: int, terms: Terms, evidence: str) -> Lateness:
    """For work that came after the assignment's own due date."""
    if days <= 0:
        return Lateness(0.0, f"on time by an extension ({evidence})")
    percent = min(100.0, days * terms.penalty_per_day)
    cost = f"{percent:g}% of the maximum deducted" if percent else "no penalty"
    return Lateness(percent / 100, f"{_counted(days)} late ({evidence}): {cost}")


def load_policy(path: Path) -> Policy:
    """Read a deadlines file. Without one, nothing is ever deducted."""
    try:
        found = read_deadlines(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except FileNotFoundError:
        for other in sorted(path.parent.glob("[Dd][Ee][Aa][Dd][Ll]*")):
            if ".toml" in other.name.lower() or other.suffix.lower() == ".txt":
                advice = f"Rename it to {path.name}"
                return Policy(
                    caution=f"{other.name} is not read, so nothing is deducted. {advice}."
                )
        return Policy()
    except OSError as error:
        raise GraderError(f"Could not read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise GraderError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        advice = 'Put dates and names in quotes: due = "2026-03-06 17:00".'
        raise GraderError(f"{path} is not valid TOML: {error}. {advice}") from error
    except GraderError as error:
        raise GraderError(f"{path}: {error}") from error
    caution = f"{path.name} names no assignment, so nothing is deducted." * (not found.assignments)
    return Policy(found.timezone or UTC, found.assignments, path.name, caution)
