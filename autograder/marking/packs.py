"""Marking as a team with no server: shares the answers out as files, and takes the marks in."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from autograder.commands.term import Term
from autograder.grades.answers import Answer
from autograder.grades.ledger import Ledger
from autograder.marking.changes import (
    Change,
    ItemChange,
    MarkChange,
    Outcome,
    VerdictChange,
    apply_to_each,
)
from autograder.model.errors import GraderError
from autograder.report.marking_figures import marking_figures, packed_for
from autograder.store.facts import Mark, Share

_NAME = re.compile(r"\w[\w .'-]{0,59}")
_LARGEST_FILE = 50 * 2**20
_REFUSALS: dict[Outcome, str] = {
    "conflict": "someone else has changed it since",
    "changed": "the student's work has changed since",
    "gone": "that work or question no longer counts",
}


class MarksFile(BaseModel):
    format: Literal["autograder-marks-1"]
    gradebook: str
    changes: list[Change]


def marker_names(text: str) -> list[str]:
    names = [name for part in re.split("[,;]", text) if (name := part.strip())]
    if bad := [name for name in names if not _NAME.fullmatch(name)]:
        raise GraderError(f"{bad[0]!r} cannot name a file. Use letters, digits and hyphens.")
    if not names or len({name.casefold() for name in names}) < len(names):
        raise GraderError("Name each marker once, as in --pack ada,ben,cy.")
    return names


def write_packs(
    term: Term, markers: Sequence[str], folder: Path, *, afresh: bool = False
) -> Iterator[str]:
    """Every marker gets a like share of every question, so that their averages can be compared.

    An answer that is in someone's pack stays theirs, since they may have marked it already.
    """
    from autograder.marking.desk import Desk, stacks
    from autograder.marking.page import render_page

    desk, turns, outputs = Desk(term), cycle(markers), term.outputs()
    outputs.check(*(folder / f"{marker}.html" for marker in markers))
    holders = {} if afresh else packed_for(desk.ledger)
    spelled = {marker.casefold(): marker for marker in markers}
    dealt: dict[str, dict[object, list[list[Answer]]]] = defaultdict(lambda: defaultdict(list))
    for question in marking_figures(desk.ledger):
        for stack in stacks([a for a in question.answers if a.state in ("unmarked", "outdated")]):
            held = (holders.get((answer.attempt.id, question.place.cell)) for answer in stack)
            holder = next(filter(None, held), None) or next(turns)
            dealt[spelled.get(holder.casefold(), holder)][question.place].append(stack)
    if not dealt:
        raise GraderError("No written answer awaits a mark, so there is nothing to pack.")

    for marker in dict.fromkeys([*markers, *dealt]):
        questions = dealt[marker]
        theirs = [stack for found in questions.values() for stack in found]
        if marker not in markers:
            yield f"{len(theirs)} stay in {marker}'s pack. Add --afresh to deal those out too."
            continue
        cards = [desk.card_of(stack) | {"place": stack[0].place} for stack in theirs]
        # Their browser still holds what was merged, and must not show it over this pack.
        merged = (m.serial for m in desk.ledger.facts.of(Mark) if m.writer == f"pack:{marker}")
        queues = list(map(desk.queue_of, questions.values()))
        pack = {"queues": queues, "cards": cards, "merged": max(merged, default=0)}
        setup = {"gradebook": term.identity(), "marker": marker, "pack": pack}
        outputs.write(path := folder / f"{marker}.html", render_page(setup))
        for found in questions.values():
            assignment, _, cell = found[0][0].place
            attempts = tuple(answer.attempt.id for stack in found for answer in stack)
            term.record.add(
                Share(assignment=assignment, cell=cell, marker=marker, attempts=attempts)
            )
        yield f"Wrote {path}, with {len(theirs)} to mark."


def read_marks(path: Path, identity: str) -> list[Change]:
    if path.stat().st_size > _LARGEST_FILE or path.suffix.lower() == ".html":
        raise GraderError(
            f'{path} is no file of marks. In a pack, "Save my marks" writes the one to merge.'
        )
    try:
        file = MarksFile.model_validate_json(path.read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise GraderError(
            f"{path} is no file of marks, or is damaged ({cause}). Nothing was merged."
        ) from None
    if file.gradebook != identity:
        raise GraderError(f"{path} is from another grading folder. Nothing was merged.")
    return file.changes


def merge(term: Term, paths: Sequence[Path]) -> Iterator[str]:
    """Every file is read before any is applied."""
    for path, changes in [(path, read_marks(path, term.identity())) for path in paths]:
        # A mark may use an item that the same file adds.
        ordered = sorted(changes, key=lambda c: (not isinstance(c, ItemChange), c.serial))
        with term.record.transaction():
            outcomes = [
                (change, read, outcome)
                for change in ordered
                for read, outcome in apply_to_each(term, change).items()
            ]
        counts = Counter(outcome for *_, outcome in outcomes)
        refused = sum(counts[outcome] for outcome in _REFUSALS)
        yield (
            f"{path.name}: {counts['saved']} taken in, {counts['repeated']} known already, "
            f"{refused} not applied."
        )
        for change, read, outcome in outcomes:
            if outcome in _REFUSALS:
                yield f"  Not applied: {_described(term, change, read)}; {_REFUSALS[outcome]}."
            elif outcome == "saved" and isinstance(change, ItemChange):
                yield f"  For everyone: {_described(term, change, read)}."


def _described(term: Term, change: Change, read: int) -> str:
    if isinstance(change, ItemChange):
        wording = change.wording
        return f"{change.author}'s item “{wording.text}”, worth {wording.points:g}"
    if isinstance(change, VerdictChange):
        return f"{change.author}'s final mark or reply on {change.assignment} for {change.student}"
    students = [case.student for case in term.ledger().filing.by_attempt.get(read, [])]
    whose = ", ".join(students) or "work that was removed"
    what = f"mark on {change.place.assignment}" if isinstance(change, MarkChange) else "flag"
    return f"{change.author}'s {what} for {whose}"


def team_lines(ledger: Ledger) -> Iterator[str]:
    for question in (each for each in marking_figures(ledger) if each.markers):
        yield f"{question.place.assignment}, {question.title}:"
        for each in question.markers:
            average = "" if each.average is None else f", average {each.average:.2f}"
            left = f", {each.left} left" if each.left else ""
            yield f"  {each.marker}: {each.marked} marked{left}{average}"
        if question.disputed:
            yield f"  {question.disputed} to decide about: run `autograder mark`."
