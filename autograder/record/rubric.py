"""Each written question's rubric: the items that the course ships, and those that markers add."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sql
from pydantic import BaseModel, Field

from autograder.record.tables import RUBRIC_ITEMS


class Place(NamedTuple):
    """Which question."""

    assignment: str
    notebook: str
    cell: str


class Wording(BaseModel, frozen=True):
    points: float = Field(allow_inf_nan=False)
    text: str = Field(min_length=1, max_length=2_000)
    retired: bool = False
    """No longer offered. An answer that has it keeps it."""


class Item(BaseModel, frozen=True):
    id: str
    wording: Wording
    shipped: Wording | None = None
    """As the course last gave it. None for a marker's own."""
    rank: int = 0
    edits: dict[str, int] = {}
    """The serial number of each writer's last change to it. The latest writer comes last."""

    @property
    def is_expected(self) -> bool:
        """Whether every answer should have it. A marker's own is often for a special case."""
        return bool(self.shipped) and not self.wording.retired and self.wording.points > 0


Rubric = dict[str, Item]
"""By id, in the order of their number keys."""


def read_rubrics(db: Any) -> dict[Place, Rubric]:
    rubrics: dict[Place, Rubric] = defaultdict(dict)
    rows = db.execute(sql.select(RUBRIC_ITEMS))
    found = [(Place(*row[:3]), Item.model_validate_json(row.item)) for row in rows]
    for place, item in sorted(found, key=lambda pair: (not pair[1].shipped, pair[1].rank)):
        rubrics[place][item.id] = item
    return rubrics


def save_item(db: Any, place: Place, item: Item) -> None:
    row = place._asdict() | {"id": item.id, "item": item.model_dump_json(exclude_defaults=True)}
    db.execute(RUBRIC_ITEMS.insert().prefix_with("OR REPLACE"), row)


def signed(edits: dict[str, int], writer: str, serial: int) -> dict[str, int]:
    return {other: edits[other] for other in edits if other != writer} | {writer: serial}


def ship(db: Any, place: Place, rubric: Rubric, given: Sequence[Wording]) -> None:
    """Follow the course's items. A marker's edit of one stands until the course changes it."""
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
        id_ = item.id if item else f"course-{len(rubric)}-{rank}"
        if item and item.shipped == wording:
            save_item(db, place, item.model_copy(update={"rank": rank}))
        else:
            edits = signed(item.edits if item else {}, "course", 0)
            save_item(
                db, place, Item(id=id_, wording=wording, shipped=wording, rank=rank, edits=edits)
            )
    for item in left:
        retired = item.wording.model_copy(update={"retired": True})
        save_item(db, place, Item(id=item.id, wording=retired, rank=item.rank))
