"""Each written question's rubric: the items that the course ships, and those that markers add."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from autograder.store.facts import Item, Judgement, Wording

Rubric = dict[str, Item]
"""By their keys, in the order that they are offered."""


def rubrics_of(items: Iterable[Item]) -> dict[tuple[str, str], Rubric]:
    """By assignment and cell."""
    latest = {(item.assignment, item.cell, item.key): item for item in items}
    rubrics: dict[tuple[str, str], Rubric] = defaultdict(dict)
    for item in sorted(latest.values(), key=lambda item: (not item.shipped, item.rank)):
        rubrics[item.assignment, item.cell][item.key] = item
    return rubrics


def score_of(judgement: Judgement, rubric: Rubric, most: float) -> float | None:
    if not judgement.items and judgement.adjustment is None:
        return None
    points = sum(rubric[key].wording.points for key in judgement.items)
    return round(min(max(points + (judgement.adjustment or 0), 0.0), most), 4)


def signed(edits: dict[str, int], writer: str, serial: int) -> dict[str, int]:
    """The edits, with this one last."""
    return {other: edits[other] for other in edits if other != writer} | {writer: serial}


def shipped(assignment: str, cell: str, rubric: Rubric, given: Sequence[Wording]) -> Iterator[Item]:
    """The facts that make a rubric follow the course's items.

    A marker's edit of an item stands until the course changes that item.
    """
    old = [item for item in rubric.values() if item.shipped]
    if [item.shipped for item in old] == list(given):
        return
    by_text = {item.shipped.text: item for item in old if item.shipped}
    matched = [by_text.pop(wording.text, None) for wording in given]
    left = [item for item in old if item not in matched]
    # With as many new texts as lost ones, they have been reworded.
    if len(left) == matched.count(None):
        matched = [item or left.pop(0) for item in matched]
    for rank, (wording, item) in enumerate(zip(given, matched, strict=True)):
        key = item.key if item else f"course-{len(rubric)}-{rank}"
        new = Item(assignment=assignment, cell=cell, key=key, wording=wording, shipped=wording)
        if item and item.shipped == wording:
            kept = {"wording": item.wording, "edits": item.edits}
        else:
            kept = {"edits": signed(item.edits if item else {}, "course", 0)}
        yield new.model_copy(update={"rank": rank, **kept})
    for item in left:
        retired = item.wording.model_copy(update={"retired": True})
        yield Item(assignment=assignment, cell=cell, key=item.key, wording=retired, rank=item.rank)
