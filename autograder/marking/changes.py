"""What the page sends, and the one place where it is applied.

A change says what its marker saw. If the record no longer holds that, the change is kept as a
dispute for someone to decide, and is not applied.
"""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from autograder.commands.term import Term
from autograder.grades.answers import Answer, Place
from autograder.grades.ledger import Ledger, Standing
from autograder.grades.rubric import score_of, signed
from autograder.report.marking_figures import papers
from autograder.store.facts import Decision, Fact, Flag, Item, Judgement, Mark, Wording

Outcome = Literal["repeated", "saved", "gone", "conflict", "changed"]
"""From the best to the worst. "gone" is for work or a question that no longer counts."""
_ORDER: tuple[Outcome, ...] = ("repeated", "saved", "gone", "conflict", "changed")

AttemptId = Annotated[int, Field(gt=0, lt=2**63)]


class _Change(BaseModel):
    author: str = Field(min_length=1, max_length=100)
    writer: str = Field(min_length=1, max_length=200)
    serial: int
    time: AwareDatetime

    def signature(self) -> dict[str, Any]:
        signed = self.model_dump(include={"author", "writer", "serial"})
        return signed | {"time": self.time.astimezone()}

    def is_in(self, history: Iterable[Decision]) -> bool:
        return any(each.writer == self.writer and each.serial >= self.serial for each in history)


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


Effect = tuple[Outcome, list[Fact]]


def apply(term: Term, change: Change) -> Outcome:
    with term.record.transaction():
        ledger = term.ledger()
        if isinstance(change, ItemChange):
            effects = [_change_item(ledger, change)]
        elif isinstance(change, FlagChange):
            found = (paper_of(ledger, read) for read in change.attempts)
            effects = [_change_flag(paper, change) for paper in found if paper]
        else:
            answers = {read: answer_at(ledger, read, change.place) for read in change.attempts}
            effects = [_change_mark(each, change, read) for read, each in answers.items() if each]
        term.record.add(*(fact for _, facts in effects for fact in facts))
    return max((outcome for outcome, _ in effects), key=_ORDER.index, default="gone")


def paper_of(ledger: Ledger, attempt: int) -> Standing | None:
    """The work that counts in this attempt's place: itself, or its student's later one."""
    return next(iter(papers(ledger, ledger.filing.by_attempt.get(attempt, []))), None)


def answer_at(ledger: Ledger, attempt: int, place: Place) -> Answer | None:
    """The notebook's name only tells cells of one id apart, since it may have changed."""
    paper = paper_of(ledger, attempt)
    answers = [each for each in (paper.answers if paper else ()) if each.question.id == place.cell]
    return next((each for each in answers if each.place == place or len(answers) == 1), None)


def _change_mark(answer: Answer, change: MarkChange, read: int) -> Effect:
    if change.is_in(answer.history):
        return "repeated", []
    if not answer.rubric.keys() >= set(change.judgement.items):
        return "gone", []
    question, judgement = answer.question, change.judgement
    applied = [mark for mark in answer.history if not mark.refused]
    is_own = bool(applied) and applied[-1].writer == change.writer
    refusal: Literal["conflict", "changed"] | None = None
    if change.version != question.answer_digest:
        refusal = "changed"
    elif not is_own and answer.judgement not in (change.seen, judgement):
        refusal = "conflict"
    mark = Mark(
        **change.signature(),
        attempt=answer.attempt.id,
        notebook=question.notebook,
        cell=question.id,
        answer=change.version,
        work="" if refusal else answer.attempt.work,
        read=read,
        judgement=judgement,
        score=score_of(judgement, answer.rubric, question.points),
        decided=change.decided,
        shared_with=answer.topic if change.shared else "",
        refused=refusal,
    )
    return refusal or "saved", [mark]


def flag_version(paper: Standing) -> str:
    """The work and the grader's reasons, and how many people's flags there have been."""
    return f"{paper.flag_version}-{len(paper.flag_history)}"


def _change_flag(paper: Standing, change: FlagChange) -> Effect:
    if change.is_in(paper.flag_history):
        return "repeated", []
    seen, _, known = change.version.partition("-")
    unseen = paper.flag_history[int(known) if known.isdecimal() else 0 :]
    if not change.flagged and seen != paper.flag_version:
        return "changed", []
    if not change.flagged and any(flag.writer != change.writer for flag in unseen):
        return "conflict", []
    said = change.signature() | change.model_dump(include={"flagged", "comment"})
    return "saved", [Flag(**said, seen=seen, attempt=paper.answers[0].attempt.id)]


def _change_item(ledger: Ledger, change: ItemChange) -> Effect:
    assignment, _, cell = change.place
    rubric = ledger.rubrics[assignment, cell]
    old = rubric.get(change.id)
    if old and old.edits.get(change.writer, -1) >= change.serial:
        return "repeated", []
    is_own = old and list(old.edits)[-1:] == [change.writer]
    if old and not is_own and old.wording not in (change.seen, change.wording):
        return "conflict", []
    item = Item(
        author=change.author,
        assignment=assignment,
        cell=cell,
        key=change.id,
        wording=change.wording,
        shipped=old.shipped if old else None,
        rank=old.rank if old else len(rubric),
        edits=signed(old.edits if old else {}, change.writer, change.serial),
    )
    return "saved", [item]
