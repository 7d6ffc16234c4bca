"""Something to tell the student and the instructor about a submission."""

from typing import NamedTuple


class Note(NamedTuple):
    text: str
    flag: bool = False
    """Whether the grade rests on a guess, which the instructor should look at."""
