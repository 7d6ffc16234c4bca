"""One thing for an instructor to look at."""

from typing import NamedTuple

SOLUTION = "solution"

Span = tuple[int, int]


class Side(NamedTuple):
    who: str
    """A student, or `SOLUTION`."""
    text: str
    marked: tuple[Span, ...] = ()
    """The shared stretches of the text, in order."""

    def parts(self) -> list[tuple[str, bool]]:
        """The whole text in pieces, each with whether it is shared."""
        edges = [0, *(edge for span in self.marked for edge in span), len(self.text)]
        return [(self.text[edges[i] : edges[i + 1]], i % 2 == 1) for i in range(len(edges) - 1)]


class Evidence(NamedTuple):
    question: str
    words: str
    one: Side
    other: Side
    weight: float
    """For sorting alone: about how many words or symbols are shared."""
    is_code: bool = True
