"""What deadlines.toml may hold, in any spelling that leaves no doubt."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from difflib import get_close_matches
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    BaseModel,
    BeforeValidator,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from autograder.grades.times import parse_time
from autograder.model.errors import GraderError

MOST_DAYS = 3650
_CAUSES = {
    "dict_type": "must be a table, under a heading in square brackets",
    "model_type": "must be a table, under a heading in square brackets",
    "list_type": 'must be a list of ids, such as ["3143"]',
}


def folded(student: object) -> str:
    return unicodedata.normalize("NFC", str(student).strip()).casefold()


def suggestion(word: str, choices: Iterable[str]) -> str:
    return "".join(f" Did you mean {c!r}?" for c in get_close_matches(word, list(choices), n=1))


def _zone(value: object, info: ValidationInfo) -> ZoneInfo:
    """Also leaves it in the context, for the dates that follow."""
    # "EST" is a real zone, but one without daylight saving: seldom what its writer means.
    names = {name.lower(): name for name in available_timezones() if "/" in name or name == "UTC"}
    if not (name := names.get(str(value).strip().replace(" ", "_").lower())):
        hint = suggestion(str(value), names.values())
        raise ValueError(f'{value!r} is not a name such as "Europe/London" or "UTC".{hint}')
    assert info.context is not None
    info.context["zone"] = ZoneInfo(name)
    return ZoneInfo(name)


def _percent(value: object) -> float:
    text = str(value).strip()
    try:
        percent = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        percent = math.nan
    if not 0 <= percent <= 100:
        raise ValueError(f"is {value!r}, but must be a percentage from 0 to 100.")
    if 0 < percent < 1 and not text.endswith("%"):
        raise ValueError(f'is {value}: write "{percent * 100:g}%" or "{percent:g}%".')
    return percent


def _days(value: object) -> int:
    match = re.fullmatch(r"\+?([0-9]{1,4})(?:\.0)? *(?:d|days?)?", str(value).strip().lower())
    if match is None or int(match[1]) > MOST_DAYS:
        raise ValueError(f"is {value!r}, but must be a whole number of days.")
    return int(match[1])


def _deadline(value: object, info: ValidationInfo) -> datetime:
    if not info.context:
        raise ValueError('needs a zone. Start the file with timezone = "Europe/London".')
    try:
        time = parse_time(str(value), info.context["zone"])
    except ValueError as error:
        advice = 'Write it as "2026-03-06 17:00", with an offset such as +01:00 if need be.'
        raise ValueError(f"is {str(value)!r}, which {error}. {advice}") from None
    # "23:59" means the end of the day, so its last minute counts whole.
    if time.minute == 59 and time.second in (0, 59):
        return time.replace(second=59, microsecond=999_999)
    return time


def _extension(value: object, info: ValidationInfo) -> datetime:
    """A date, or a number of days."""
    if not (due := info.data.get("due")):
        raise ValueError("extends nothing: the assignment has no due date.")
    is_date = isinstance(value, date) or (isinstance(value, str) and re.search(r"\d\D+\d", value))
    time: datetime = _deadline(value, info) if is_date else due + timedelta(_days(value))
    if time.timestamp() < due.timestamp():
        raise ValueError(f"is {value}, which is before the due date.")
    return time


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads an unquoted first.last as a table inside a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield folded(prefix + key), value


def _once_each(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    table = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"gives {key} twice.")
        table[key] = value
    return table


Percent = Annotated[float, PlainValidator(_percent)]


class _Table(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _in_any_spelling(cls, given: Any) -> Any:
        def known(key: str) -> str:
            for name in cls.model_fields:
                if name.replace("_", "") == re.sub(r"[-_ ]", "", key).lower():
                    return name
            raise ValueError(
                f"has an unknown key {key!r}.{suggestion(key, cls.model_fields)} "
                f"It may have {', '.join(cls.model_fields)}."
            )

        if not isinstance(given, dict):
            return given
        return _once_each((known(key), value) for key, value in given.items())


class Terms(_Table):
    """One assignment's. Students are known by their folded ids."""

    due: Annotated[datetime | None, PlainValidator(_deadline)] = None
    penalty_per_day: Percent = 0.0
    extensions: dict[str, Annotated[datetime, PlainValidator(_extension)]] = {}
    days_late: dict[str, Annotated[int, PlainValidator(_days)]] = {}
    excused: list[Annotated[str, BeforeValidator(folded)]] = []

    @field_validator("extensions", "days_late", mode="before")
    @classmethod
    def _by_student(cls, given: Any) -> Any:
        return _once_each(_flattened(given)) if isinstance(given, dict) else given


class DeadlineFile(_Table):
    timezone: Annotated[ZoneInfo | None, PlainValidator(_zone)] = None
    penalty_per_day: Percent = 0.0
    assignments: dict[str, Terms] = {}


def read_deadlines(document: dict[str, Any]) -> DeadlineFile:
    try:
        found = DeadlineFile.model_validate(document, context={})
    except ValidationError as error:
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error") or f"{_CAUSES.get(first['type'], first['msg'])}."
        raise GraderError(f"{'.'.join(map(str, first['loc'])) or 'the file'} {cause}") from None
    for terms in found.assignments.values():
        if "penalty_per_day" not in terms.model_fields_set:
            terms.penalty_per_day = found.penalty_per_day
    return found
