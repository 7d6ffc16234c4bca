"""What the page sends, and the one place where it is applied.

A change says what its marker saw. If the record no longer holds that, the change is kept as a
dispute for someone to decide, and is not applied.
"""

from collections.abc import Iterable
from itertools import groupby
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from autograder.commands.term import Term
from autograder.grades.answers import Answer, Place
from autograder.grades.ledger import Ledger, Standing
from autograder.grades.rubric import score_of, signed
from autograder.report.marking_figures import papers
from autograder.store.facts import (
    Decision,
    Fact,
    Flag,
    Item,
    Judgement,
    Mark,
    Override,
    Reply,
    Wording,
)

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
    settles: int = 0
    """It decides the disputes up to this fact, which its marker had in view."""
    reopens: bool = False


class FlagChange(_Change):
    kind: Literal["flag"]
    attempts: list[AttemptId] = Field(min_length=1)
    flagged: bool
    comment: str = ""
    version: str = ""
    """Needed to clear a flag."""
    undoes: int = 0


class ItemChange(_Change):
    kind: Literal["item"]
    place: Place
    id: str = Field(min_length=1, max_length=100)
    seen: Wording | None
    wording: Wording


class Verdict(BaseModel, frozen=True):
    """What is said of a student's whole assignment: a final mark with its reason, and a reply."""

    score: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    reason: str = ""
    reply: str = ""

    @classmethod
    def of(cls, standing: Standing) -> "Verdict":
        final = (
            standing.override.model_dump(include={"score", "reason"}) if standing.override else {}
        )
        return cls(**final, reply=standing.reply.text if standing.reply else "")


class VerdictChange(_Change):
    kind: Literal["verdict"]
    assignment: str
    student: str
    version: str
    """The work that counted, if any."""
    seen: Verdict
    verdict: Verdict


Change = Annotated[
    MarkChange | FlagChange | ItemChange | VerdictChange, Field(discriminator="kind")
]


Effect = tuple[Outcome, list[Fact]]


def apply(term: Term, change: Change) -> Outcome:
    """The worst of its outcomes."""
    return max(apply_to_each(term, change).values(), key=_ORDER.index)


def apply_to_each(term: Term, change: Change) -> dict[int, Outcome]:
    """By the attempt that was read, or 0 for a change that names none."""
    with term.record.transaction():
        ledger = term.ledger()
        if isinstance(change, ItemChange):
            effects = {0: _change_item(ledger, change)}
        elif isinstance(change, VerdictChange):
            effects = {0: _change_verdict(ledger, change)}
        elif isinstance(change, FlagChange):
            effects = {read: _change_flag(ledger, change, read) for read in change.attempts}
        else:
            effects = {read: _change_mark(ledger, change, read) for read in change.attempts}
        term.record.add(*(fact for _, facts in effects.values() for fact in facts))
    return {read: outcome for read, (outcome, _) in effects.items()}


def standing_of(ledger: Ledger, assignment: str, student: str) -> Standing | None:
    filing = ledger.filing.assignments.get(assignment)
    case = filing.cases.get(ledger.filing.student(student)) if filing else None
    return ledger.standing(case) if case else None


def paper_of(ledger: Ledger, attempt: int) -> Standing | None:
    """The work that counts in this attempt's place: itself, or its student's later one."""
    return next(iter(papers(ledger, ledger.filing.by_attempt.get(attempt, []))), None)


def answer_at(ledger: Ledger, attempt: int, place: Place) -> Answer | None:
    """The notebook's name only tells cells of one id apart, since it may have changed."""
    paper = paper_of(ledger, attempt)
    answers = [each for each in (paper.answers if paper else ()) if each.question.id == place.cell]
    return next((each for each in answers if each.place == place or len(answers) == 1), None)


def _change_mark(ledger: Ledger, change: MarkChange, read: int) -> Effect:
    if not (answer := answer_at(ledger, read, change.place)):
        return "gone", []
    if change.is_in(answer.history):
        return "repeated", []
    if not answer.rubric.keys() >= set(change.judgement.items):
        return "gone", []
    question, judgement = answer.question, change.judgement
    # A judgement belongs to whoever first gave it, and not to one who has agreed with it since.
    applied = (mark for mark in answer.history if not mark.refused)
    owners = [next(run).writer for _, run in groupby(applied, lambda mark: mark.judgement)]
    is_own = owners[-1:] == [change.writer]
    rivals = [mark for mark in answer.disputes if mark.writer != change.writer]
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
        reopens=change.reopens,
        is_unaware=any(mark.id > change.settles for mark in rivals),
    )
    return refusal or "saved", [mark]


def flag_version(paper: Standing) -> str:
    """The work and the grader's reasons, and how many people's flags there have been."""
    return f"{paper.flag_version}-{len(paper.flag_history)}"


def _change_flag(ledger: Ledger, change: FlagChange, read: int) -> Effect:
    if not (paper := paper_of(ledger, read)):
        return "gone", []
    if change.is_in(paper.flag_history):
        return "repeated", []
    seen, _, known = change.version.partition("-")
    unseen = paper.flag_history[int(known) if known.isdecimal() else 0 :]
    clears = not (change.flagged or change.undoes)
    if clears and seen != paper.flag_version:
        return "changed", []
    if clears and any(flag.writer != change.writer for flag in unseen):
        return "conflict", []
    said = change.signature() | change.model_dump(include={"flagged", "comment", "undoes"})
    return "saved", [Flag(**said, seen=seen, attempt=paper.answers[0].attempt.id)]


def _change_verdict(ledger: Ledger, change: VerdictChange) -> Effect:
    if not (standing := standing_of(ledger, change.assignment, change.student)):
        return "gone", []
    case, old, new = standing.case, Verdict.of(standing), change.verdict
    if change.version != (case.attempt.work if case.attempt else ""):
        return "changed", []
    if old != change.seen:
        return "repeated" if old == new else "conflict", []
    about: dict[str, Any] = change.model_dump(include={"author", "assignment"})
    about |= {"student": case.student, "work": change.version}
    facts: list[Fact] = []
    if (old.score, old.reason) != (new.score, new.reason):
        facts.append(Override(**about, score=new.score, reason=new.reason))
    if old.reply != new.reply:
        facts.append(Reply(**about, text=new.reply))
    return "saved", facts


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
