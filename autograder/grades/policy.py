"""Due dates, extensions and late penalties, from the instructor's deadlines.toml."""

import math
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

from autograder.grades.deadline_file import MOST_DAYS, Terms, folded, read_deadlines, suggestion
from autograder.model.errors import GraderError

Plugin = Callable[[str, float, float], float | None]
"""nbgrader's late penalty: from the student, a notebook's score and the seconds late."""
_DAY = 86_400


@dataclass(frozen=True)
class Timing:
    """What is known of when some work came in."""

    submitted_at: tuple[datetime, ...] = ()
    """Each time at which these very files were handed in."""
    seconds_late: float | None = None
    """As the platform reckons it, with its own extensions."""
    flagged_late: bool = False
    arrived_at: datetime | None = None
    """When the grader first had it, for work that nothing says was on time."""
    due: datetime | None = None
    """The platform's due date."""
    extension: datetime | None = None
    """The platform's, for this student."""
    platform_deducts: bool = False


@dataclass(frozen=True)
class Lateness:
    fraction: float = 0.0
    """The share of the maximum score to deduct, from 0 to 1."""
    note: str = ""
    doubt: str = ""
    """Why the penalty cannot be known."""
    seconds: float = field(default=0, compare=False)
    """How late it is, where nbgrader's plugin is to set the penalty."""

    @property
    def sentence(self) -> str:
        return self.note and f"{self.note[0].upper()}{self.note[1:]}."


@dataclass(frozen=True)
class Policy:
    zone: tzinfo = UTC
    terms: Mapping[str, Terms] = field(default_factory=dict)
    source: str = "deadlines.toml"
    caution: str = ""
    """Why nothing is deducted, though the instructor may think that it is."""
    plugin: Plugin | None = field(default=None, repr=False)
    """For the assignments that have no penalty in the file."""
    plugin_settings: str = ""

    def lateness(self, assignment: str, aliases: Sequence[str], timing: Timing) -> Lateness:
        """Days that the instructor states come first, then the platform's word, then the time."""
        if timing.platform_deducts:
            note = "late by the platform's reckoning, and its own late policy applies"
            return Lateness(0.0, note if timing.seconds_late else "")
        terms, ids = self.terms.get(assignment, Terms()), list(map(folded, aliases))
        stated = next((terms.days_late[i] for i in ids if i in terms.days_late), None)
        own = next((terms.extensions[i] for i in ids if i in terms.extensions), None)
        extended, usual = own or timing.extension, terms.due or timing.due
        due = extended or usual
        deadline = f"{'extended to' if extended else 'due'} {self._shown(due)}" if due else ""
        times = (time.replace(tzinfo=time.tzinfo or self.zone) for time in timing.submitted_at)
        submitted = min(times, default=None)
        overdue = _days_late(usual, submitted) if usual and submitted else 0

        if stated == 0:
            is_late = timing.flagged_late or overdue or timing.seconds_late
            return Lateness(0.0, "lateness waived by the instructor" if is_late else "")
        if stated or timing.seconds_late:
            days = stated or math.ceil((timing.seconds_late or 0) / _DAY)
            evidence = f"as the {'instructor' if stated else 'platform'} states"
            if own and usual:
                evidence = f"{_counted(days)} past the due date, {evidence}; {deadline}"
                days -= _days_late(usual, own)
            return self._late(days, days * _DAY, terms, evidence)
        if timing.seconds_late == 0:
            return Lateness()
        if due and submitted:
            evidence = f"submitted {self._shown(submitted, beside=due)}, {deadline}"
            seconds = submitted.timestamp() - due.timestamp()
            late = self._late(_days_late(due, submitted), seconds, terms, evidence)
            return late if overdue else Lateness()

        costs = bool(terms.penalty_per_day or (self.plugin and due))
        if timing.flagged_late:
            note = "late according to the platform" + (f" ({deadline})" if extended else "")
            return Lateness(0.0, note, "The platform does not say how late it is" if costs else "")
        arrived = None if submitted else timing.arrived_at
        if costs and arrived and not (due and arrived <= due):
            return Lateness(doubt="Nothing says when this was handed in, and it may be late")
        return Lateness()

    def _late(self, days: int, seconds: float, terms: Terms, evidence: str) -> Lateness:
        """For work that came after the assignment's own due date."""
        if days <= 0:
            return Lateness(0.0, f"on time by an extension ({evidence})")
        late = f"{_counted(days)} late ({evidence})"
        if self.plugin and not terms.penalty_per_day:
            return Lateness(0.0, f"{late}: the course's late penalty applies", seconds=seconds)
        percent = min(100.0, days * terms.penalty_per_day)
        cost = f"{percent:g}% of the maximum deducted" if percent else "no penalty"
        return Lateness(percent / 100, f"{late}: {cost}")

    def penalty(self, late: Lateness, student: str, most: float, scores: list[float]) -> float:
        """In marks. As in nbgrader, a plugin is asked about each notebook's score."""
        if not (late.seconds and self.plugin):
            return late.fraction * most
        asked = ((self.plugin(student, score, late.seconds) or 0, score) for score in scores)
        return sum(min(max(penalty, 0), score) for penalty, score in asked)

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
    days = max(0, int((submitted.timestamp() - due.timestamp()) // _DAY) - 1)
    while days < MOST_DAYS:
        end = due + timedelta(days) if days else due
        if submitted.timestamp() <= end.timestamp():
            break
        days += 1
    return days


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
