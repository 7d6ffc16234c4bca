"""Compares the times in Moodle's worksheet with those in its zip, to see if one is out of date.

The two are in different zones, neither of which is named.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from autograder.store.facts import Attempt, Statement

MOST_BETWEEN_ZONES = timedelta(hours=26)
SLACK = timedelta(minutes=70)
"""One zone may have changed its clocks, and the other not."""
_QUARTER = timedelta(minutes=15)


def gap(statement: Statement, attempt: Attempt) -> timedelta | None:
    """From the saving of the files to the submission's last change, if both are known."""
    saved = _saved(attempt)
    return statement.modified - saved if statement.modified and saved else None


def between_zones(pairs: Iterable[tuple[Statement, Attempt]]) -> timedelta:
    """How far the worksheet's clock is ahead of the zip's. Most students submit as they save."""
    gaps = (found for pair in pairs if (found := gap(*pair)) is not None)
    # The worksheet drops the seconds, and zones differ by quarters of an hour.
    counts = Counter(
        (each + timedelta(minutes=1)) // _QUARTER
        for each in gaps
        if abs(each) <= MOST_BETWEEN_ZONES
    )
    return max(counts, key=lambda n: (counts[n], -abs(n)), default=0) * _QUARTER


def last_known_moment(pairs: Sequence[tuple[Statement, Attempt]]) -> datetime:
    """By the worksheet's clock, when whoever saved the zip's last file will have submitted it."""
    saved = [time for _, attempt in pairs if (time := _saved(attempt))]
    return max(saved) + between_zones(pairs) + _QUARTER if saved else datetime.max


def _saved(attempt: Attempt) -> datetime | None:
    if attempt.sender.platform != "moodle":
        return None
    try:
        return datetime.strptime(str(attempt.sender.serial), "%Y%m%d%H%M%S")
    except ValueError:
        return None
