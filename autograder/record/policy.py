"""Due dates, extensions and late penalties, from the instructor's deadlines.toml."""

import math
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, tzinfo
from difflib import get_close_matches
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from autograder.record.times import parse_time
from autograder.vocabulary.errors import GraderError

__all__ = ["Lateness", "Policy", "load_policy"]

_MOST_DAYS = 3650


@dataclass(frozen=True)
class Lateness:
    fraction: float = 0.0
    """The share of the maximum score to deduct, from 0 to 1."""
    note: str = ""


@dataclass(frozen=True)
class _Terms:
    """One assignment's. Students are keyed by their folded ids."""

    due: datetime | None = None
    percent_per_day: float = 0.0
    extensions: Mapping[str, datetime] = field(default_factory=dict)
    days_late: Mapping[str, int] = field(default_factory=dict)
    excused: tuple[str, ...] = ()


@dataclass(frozen=True)
class Policy:
    zone: tzinfo = UTC
    terms: Mapping[str, _Terms] = field(default_factory=dict)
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
        terms = self.terms.get(assignment, _Terms())
        ids = [_folded(name) for name in (student, *aliases)]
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
        return not set(self.terms.get(assignment, _Terms()).excused).isdisjoint(map(_folded, ids))

    def understood(self, assignment: str) -> list[str]:
        """The assignment's deadlines, spelled so that a slip of the pen shows."""
        if not (terms := self.terms.get(assignment)):
            return [f"{self.source} has no deadline for {assignment}."] if self.terms else []
        due = f"is due on {_spelled(terms.due)}" if terms.due else "has no due date"
        cost = f"{terms.percent_per_day:g}% a day" if terms.percent_per_day else "nothing"
        return [
            f"{assignment} {due}. Lateness costs {cost}.",
            *(f"  {who} has until {_spelled(time)}." for who, time in terms.extensions.items()),
        ]

    def warnings(self, assignments: Iterable[str], students: Iterable[str]) -> list[str]:
        """About the file as a whole, and about names in it that match nothing."""
        names, ids = list(assignments), set(map(_folded, students))
        warnings = [self.caution] if self.caution else []
        for assignment, terms in self.terms.items():
            if assignment not in names:
                hint = _suggestion(assignment, names)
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
    while days < _MOST_DAYS:
        end = due + timedelta(days) if days else due
        if submitted.timestamp() <= end.timestamp():
            break
        days += 1
    return days


def _penalty(days: int, terms: _Terms, evidence: str) -> Lateness:
    """For work that came after the assignment's own due date."""
    if days <= 0:
        return Lateness(0.0, f"on time by an extension ({evidence})")
    percent = min(100.0, days * terms.percent_per_day)
    cost = f"{percent:g}% of the maximum deducted" if percent else "no penalty"
    return Lateness(percent / 100, f"{_counted(days)} late ({evidence}): {cost}")


def load_policy(path: Path) -> Policy:
    """Read a deadlines file. Without one, nothing is ever deducted."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return _read_policy(document, path.name)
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


def _read_policy(document: object, source: str) -> Policy:
    settings = _settings(document, "the file", "timezone", "penalty_per_day", "assignments")
    zone = _zone(settings["timezone"]) if "timezone" in settings else None
    percent = _percent(settings.get("penalty_per_day", 0), "penalty_per_day")
    terms = {
        name: _read_terms(table, f"assignments.{name}", zone, percent)
        for name, table in _table(settings.get("assignments", {}), "assignments").items()
    }
    caution = "" if terms else f"{source} names no assignment, so nothing is deducted."
    return Policy(zone or UTC, terms, source, caution)


def _read_terms(table: object, where: str, zone: tzinfo | None, percent: float) -> _Terms:
    settings = _settings(
        table, where, "due", "penalty_per_day", "extensions", "days_late", "excused"
    )
    due = _deadline(settings["due"], f"{where}.due", zone) if "due" in settings else None
    if "penalty_per_day" in settings:
        percent = _percent(settings["penalty_per_day"], f"{where}.penalty_per_day")

    extensions = {}
    for student, value, place in _students(settings.get("extensions", {}), f"{where}.extensions"):
        if due is None:
            raise GraderError(f"{place} extends nothing: {where} has no due date.")
        if isinstance(value, date) or re.search(
            r"\d\D+\d", value if isinstance(value, str) else ""
        ):
            extensions[student] = _deadline(value, place, zone)
        else:
            extensions[student] = due + timedelta(_days(value, place))
        if extensions[student].timestamp() < due.timestamp():
            raise GraderError(f"{place} is {value}, which is before the due date.")
    stated = _students(settings.get("days_late", {}), f"{where}.days_late")
    days_late = {student: _days(value, place) for student, value, place in stated}
    excused = settings.get("excused", [])
    if not isinstance(excused, list):
        raise GraderError(f'{where}.excused must be a list of ids, such as ["3143"].')
    return _Terms(due, percent, extensions, days_late, tuple(_folded(str(i)) for i in excused))


def _table(value: object, where: str) -> dict[str, object]:
    if not isinstance(value, dict):
        raise GraderError(f"{where} must be a table, under a heading such as [{where}].")
    return value


def _settings(value: object, where: str, *known: str) -> dict[str, object]:
    spellings = {name.replace("_", ""): name for name in known}
    settings = {}
    for key, setting in _table(value, where).items():
        name = spellings.get(re.sub(r"[-_ ]", "", key).lower())
        if name is None:
            raise GraderError(
                f"{where} has an unknown key {key!r}.{_suggestion(key, known)} "
                f"It may have {', '.join(known)}."
            )
        if name in settings:
            raise GraderError(f"{where} gives {name} twice.")
        settings[name] = setting
    return settings


def _students(value: object, where: str) -> Iterator[tuple[str, object, str]]:
    """Each student's folded id, value and place in the file."""
    seen = set()
    entries = list(_table(value, where).items())
    while entries:
        student, entry = entries.pop(0)
        if isinstance(entry, dict):
            # TOML reads an unquoted first.last as a table inside a table.
            entries += [(f"{student}.{rest}", inner) for rest, inner in entry.items()]
        elif _folded(student) in seen:
            raise GraderError(f"{where} names {student!r} twice.")
        else:
            seen.add(_folded(student))
            yield _folded(student), entry, f"{where}.{student}"


def _zone(value: object) -> tzinfo:
    # "EST" is a real zone, but one without daylight saving: seldom what its writer means.
    names = {name.lower(): name for name in available_timezones() if "/" in name or name == "UTC"}
    key = str(value).strip().replace(" ", "_").lower()
    if key not in names:
        raise GraderError(
            f'timezone {value!r} is not a name such as "Europe/London" or "UTC".'
            + _suggestion(str(value), names.values())
        )
    return ZoneInfo(names[key])


def _percent(value: object, where: str) -> float:
    text = str(value).strip()
    try:
        percent = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        percent = math.nan
    if not 0 <= percent <= 100:
        raise GraderError(f"{where} is {value!r}, but must be a percentage from 0 to 100.")
    if 0 < percent < 1 and not text.endswith("%"):
        raise GraderError(f'{where} is {value}: write "{percent * 100:g}%" or "{percent:g}%".')
    return percent


def _days(value: object, where: str) -> int:
    match = re.fullmatch(r"\+?([0-9]{1,4})(?:\.0)? *(?:d|days?)?", str(value).strip().lower())
    if match is None or int(match[1]) > _MOST_DAYS:
        raise GraderError(f"{where} is {value!r}, but must be a whole number of days.")
    return int(match[1])


def _deadline(value: object, where: str, zone: tzinfo | None) -> datetime:
    if zone is None:
        raise GraderError(f'{where} needs a zone. Start the file with timezone = "Europe/London".')
    try:
        time = parse_time(str(value), zone)
    except ValueError as error:
        advice = 'Write it as "2026-03-06 17:00", with an offset such as +01:00 if need be.'
        raise GraderError(f"{where} is {str(value)!r}, which {error}. {advice}") from error
    # "23:59" means the end of the day, so its last minute counts whole.
    if time.minute == 59 and time.second in (0, 59):
        return time.replace(second=59, microsecond=999_999)
    return time


def _folded(student: str) -> str:
    return unicodedata.normalize("NFC", student.strip()).casefold()


def _suggestion(word: str, choices: Iterable[str]) -> str:
    return "".join(f" Did you mean {c!r}?" for c in get_close_matches(word, list(choices), n=1))
