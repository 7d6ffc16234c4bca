"""Reads a date as people write one, and refuses any that has two meanings."""

import re
from datetime import datetime, timedelta, timezone, tzinfo

from dateutil import parser, tz

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def parse_time(text: str, zone: tzinfo) -> datetime:
    """The one time that the text can mean. A ValueError's words follow "which"."""
    # dateutil reads "UTC+2" as POSIX does, two hours behind.
    text = re.sub(r"(UTC|GMT) ?(?=[+-])", " ", text.strip())
    abbreviations = []

    def offset_only(name: str | None, seconds: int | None) -> tzinfo | None:
        if seconds is None:
            abbreviations.append(name)
        return None if seconds is None else timezone(timedelta(seconds=seconds))

    # A part that the text lacks comes from the default, and so differs between the two readings.
    try:
        time, other = (
            parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=offset_only)
            for default, dayfirst in (
                (datetime(2000, 1, 1, 0), False),
                (datetime(2004, 3, 2, 1), not re.match(r"\D*\d{4}", text)),
            )
        )
    except (ValueError, ArithmeticError) as error:
        raise ValueError("is not a date") from error
    if time.year != other.year or str(time.year) not in text or not 1970 < time.year < 3000:
        raise ValueError("lacks a four-digit year")
    if (time.day, time.month) == (other.month, other.day) != (time.month, time.day):
        raise ValueError(f"could be {time.day} {time:%B} or {other.day} {other:%B}")
    if time.date() != other.date():
        raise ValueError("lacks a day or a month")
    if set(re.findall(rf"\b({'|'.join(_WEEKDAYS)})", text.lower())) - {_WEEKDAYS[time.weekday()]}:
        raise ValueError(f"is a {time:%A}")
    if time.hour != other.hour:
        time = time.replace(hour=23, minute=59)
    if time.tzinfo:
        return time.astimezone(zone)

    time = time.replace(tzinfo=zone)
    if not tz.datetime_exists(time):
        raise ValueError("is skipped when the clocks go forward")
    if time.utcoffset() != time.replace(fold=1).utcoffset():
        raise ValueError("comes twice when the clocks go back")
    if set(abbreviations) - {None, time.tzname()}:
        raise ValueError(f"is not in {time.tzname()}, the time of {zone} on that day")
    return time
