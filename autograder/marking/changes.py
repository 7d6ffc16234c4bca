"""What the page sends, and the one place where it is applied.

A change says what its marker saw. If the record no longer holds that, the change is kept as a
dispute for someone to decide, and is not applied.
"""

import hashlib
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from autograder.record.answers import Answer, Paper, counting_for, read_papers
from autograder.record.gradebook import Gradebook
from autograder.record.mark_log import Entry, Judgement, Refusal
from autograder.record.reconcile import adopt, adopt_flag, rescore
from autograder.record.rubric import Item, Place, Rubric, Wording, read_rubrics, save_item, signed
from autograder.record.tables import ATTEMPTS

Outcome = Literal["repeated", "saved", "gone", "conflict", "changed"]
"""From the best to the worst. "gone" is for work or a question that no longer counts."""
_ORDER: tuple[Outcome, ...] = ("repeated", "saved", "gone", "conflict", "changed")

AttemptId = Annotated[int, Field(gt=0, lt=2**63)]


class _Change(BaseModel):
    author: str = Field(min_length=1, max_length=100)
    writer: str = Field(min_length=1, max_length=200)
    serial: int
    time: AwareDatetime

    def entry(self, **fields: Any) -> Entry:
        signed = self.model_dump(include={"author", "writer", "serial"})
        return Entry(time=self.time.astimezone(), **signed, **fields)

    def is_in(self, history: list[Entry]) -> bool:
        return any(e.writer == self.writer and e.serial >= self.serial for e in history)


class MarkChange(_Change):
    kind: Literal["mark"]
    place: Place
    attempts: list[AttemptId] = Field(min_length=1)
    version: str
    seen: Judgement
    judgement: Judgement
    decided: bool
    """False if only the comment was touched, which confirms no mark."""
    shared: bool


class FlagChange(_Change):
    kind: Literal["flag"]
    attempts: list[AttemptId] = Field(min_length=1)
    flagged: bool
    comment: str = ""
    version: str = ""
    """Needed to clear a flag."""


class ItemChange(_Change):
    kind: Literal["item"]
    place: Place
    id: str = Field(min_length=1, max_length=100)
    seen: Wording | None
    wording: Wording


Change = Annotated[MarkChange | FlagChange | ItemChange, Field(discriminator="kind")]


def apply(gradebook: Gradebook, change: Change) -> Outcome:
    with gradebook.transaction(write=True) as db:
        if isinstance(change, ItemChange):
            return _change_item(gradebook, change)
        counting = counting_for(gradebook, change.attempts)
        place = change.place if isinstance(change, MarkChange) else None
        found = read_papers(gradebook, ATTEMPTS.c.id.in_(counting.values()), only=place)
        read = {now: then for then, now in counting.items()}
        if isinstance(change, FlagChange):
            outcomes = [_change_flag(db, paper, change) for paper in found]
        else:
            rubric = read_rubrics(db)[change.place]
            outcomes = [
                _change_mark(db, paper.answers[0], change, rubric, read[paper.attempt.id])
                for paper in found
            ]
        return max(outcomes, key=_ORDER.index, default="gone")


def _change_mark(db: Any, answer: Answer, change: MarkChange, rubric: Rubric, read: int) -> Outcome:
    if change.is_in(answer.history):
        return "repeated"
    if not rubric.keys() >= set(change.judgement.items):
        return "gone"
    adopt(db, answer)
    old, new = answer.entry, change.judgement
    scored = {"score": new.score(rubric, answer.question.points), "marker": change.author}
    entry = change.entry(judgement=new, read=read, is_shared=change.shared, **scored)
    if refusal := _refusal(answer, change):
        answer.log(db, entry.model_copy(update={"refused": refusal}))
        return refusal
    if change.decided:
        answer.give(db, entry)
        answer.drop_extra_credit(db)
    else:
        kept = old.model_dump(include={"score", "marker", "read"})
        judgement = old.judgement.model_copy(update={"comment": new.comment})
        answer.give(db, entry.model_copy(update=kept | {"judgement": judgement}), with_score=False)
    return "saved"


def _refusal(answer: Answer, change: MarkChange) -> Refusal | None:
    if change.version != answer.question.answer_digest:
        return "changed"
    is_own = answer.entry.writer == change.writer
    return None if is_own or answer.judgement in (change.seen, change.judgement) else "conflict"


def flag_version(paper: Paper) -> str:
    """Of all that someone who clears the flag should have read."""
    result = paper.attempt.result
    reasons = [note.text for note in result.notes if note.flag]
    described = ascii((result.work_digest, result.automatic_score, reasons))
    return hashlib.sha256(described.encode()).hexdigest()[:16] + f"-{len(paper.flag_history)}"


def _change_flag(db: Any, paper: Paper, change: FlagChange) -> Outcome:
    if change.is_in(paper.flag_history):
        return "repeated"
    work, _, known = change.version.partition("-")
    unseen = paper.flag_history[int(known) if known.isdecimal() else 0 :]
    if not change.flagged and work != flag_version(paper).partition("-")[0]:
        return "changed"
    if not change.flagged and any(entry.writer != change.writer for entry in unseen):
        return "conflict"
    adopt_flag(db, paper)
    said = Judgement(comment=change.comment)
    paper.set_flag(db, change.entry(judgement=said, flagged=change.flagged, read=paper.attempt.id))
    return "saved"


def _change_item(gradebook: Gradebook, change: ItemChange) -> Outcome:
    db, place = gradebook.db, change.place
    rubric = read_rubrics(db)[place]
    old = rubric.get(change.id)
    if old and old.edits.get(change.writer, -1) >= change.serial:
        return "repeated"
    is_own = old and list(old.edits)[-1:] == [change.writer]
    if old and not is_own and old.wording not in (change.seen, change.wording):
        return "conflict"
    item = old or Item(id=change.id, wording=change.wording, rank=len(rubric))
    changed = {"wording": change.wording, "edits": signed(item.edits, change.writer, change.serial)}
    rubric[change.id] = item.model_copy(update=changed)
    save_item(db, place, rubric[change.id])
    for paper in read_papers(gradebook, only=place) if old else []:
        adopt(db, paper.answers[0])
        rescore(db, paper.answers[0], rubric)
    return "saved"
