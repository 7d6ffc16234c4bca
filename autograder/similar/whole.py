"""Whole submissions that are one piece of work, however plain it is and however many have it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from autograder.similar.evidence import Evidence, Side
from autograder.similar.overlap import many
from autograder.similar.sources import Work

WHOLE = "whole submission"
_NEARLY = 0.9
"""Of the runs that either has, the share that both have."""
_FEWEST_RUNS = 60
"""Less than this, about a short function and a sentence, may well be written twice."""
_BANDS, _BAND = 10, 4
_WEIGHT = 1_000


def whole_copies(works: list[Work], given: set[int]) -> Iterator[Evidence]:
    """Each member of a ring is set beside one other, for the strongest reason that there is."""
    by_files: dict[Hashable, list[Work]] = defaultdict(list)
    by_id: dict[str, list[Work]] = defaultdict(list)
    for work in works:
        by_files[work.files or work].append(work)
        for id_ in work.added_ids:
            by_id[id_].append(work)
    # An id that most of the class has came with some other copy of the handout.
    most = max(many(len(works)), len(works) // 2)
    listed: set[Work] = set()
    for words, rings in [
        ("The files are the same, byte for byte.", by_files.values()),
        ("Nearly all of what they wrote is the same, name for name.", _near_rings(works, given)),
        (
            "A cell that was added to the handout has the same random id in both, so one "
            "notebook was made from the other, or both from a third.",
            [ring for ring in by_id.values() if len(ring) <= most],
        ),
    ]:
        for ring in rings:
            told = f"{words} {len(ring)} submissions are alike in this." if ring[2:] else words
            for at, work in enumerate(ring):
                first = next((other for other in ring[:at] if other.is_apart_from(work)), None)
                if first and work not in listed:
                    listed.add(work)
                    yield Evidence(WHOLE, told, _side(first, work), _side(work, first), _WEIGHT)


def _near_rings(works: list[Work], given: set[int]) -> Iterable[list[Work]]:
    """A work meets only the first of each ring that shares a band of its least hashes."""
    rings: dict[Work, list[Work]] = {}
    runs = {work: work.named_runs(given) for work in works}
    firsts: dict[Hashable, list[Work]] = defaultdict(list)
    for work in (work for work in works if len(runs[work]) >= _FEWEST_RUNS):
        own = runs[work]
        least = {run % (_BANDS * _BAND): run for run in sorted(own, reverse=True)}
        bands = [(at, *map(least.get, range(at, _BANDS * _BAND, _BANDS))) for at in range(_BANDS)]
        met = dict.fromkeys(first for band in bands for first in firsts[band])
        alike = (f for f in met if len(own & runs[f]) >= _NEARLY * len(own | runs[f]))
        first = next(alike, work)
        rings.setdefault(first, []).append(work)
        for band in bands if first is work else ():
            firsts[band].append(work)
    return rings.values()


def _side(work: Work, other: Work) -> Side:
    """All of its cells, with the lines that the other has too marked."""
    text = "\n\n".join(cell.text for cell in work.cells)
    theirs = {line for cell in other.cells for line in cell.text.split("\n")}
    lines = re.finditer(r"[^\n]+", text)
    return Side(work.student, text, tuple(line.span() for line in lines if line[0] in theirs))
