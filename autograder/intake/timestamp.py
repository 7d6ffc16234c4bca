"""Read nbgrader's timestamp.txt."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_STAMP = re.compile(r"(?P<time>.*?\d)(?:\s+(?P<zone>[A-Za-z][\w/+-]*))?", re.DOTALL)


def read_timestamp(text: str) -> datetime | None:
    """The time in `2026-02-02 14:58:23.948203 UTC`, or None if the text is no time.

    With no zone it is UTC, as in nbgrader. A zone such as "PST" names no one place, so the time
    stays naive and is later taken to be in the course's own zone.
    """
    match = _STAMP.fullmatch(text.strip().removesuffix("Z"))
    try:
        time = datetime.fromisoformat(match["time"] if match else "")
    except ValueError:
        return None
    if match is None or time.tzinfo:
        return time
    try:
        return time.replace(tzinfo=ZoneInfo(match["zone"]) if match["zone"] else UTC)
    except (ZoneInfoNotFoundError, OSError, ValueError):
        return time
