"""One question of one piece of work, with the mark that holds for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from autograder.grades.rubric import Rubric, score_of
from autograder.model.result import Question, Result
from autograder.store.facts import Attempt, Judgement, Mark, Wording, twins
from autograder.store.record import Facts

_NOTHING = Judgement()


class Place(NamedTuple):
    """Which question."""

    assignment: str
    notebook: str
    cell: str


@dataclass(frozen=True, slots=True)
class Answer:
    attempt: Attempt
    question: Question
    rubric: Rubric
    history: Sequence[Mark] = ()
    """Every mark that anyone has given to any version of this answer, applied or not."""
    mark: Mark | None = None
    """The one that decided its score."""
    judgement: Judgement = _NOTHING
    given: float | None = None
    """The score that a person gave."""
    is_outdated: bool = False
    """Whether that was for another version of the answer, or is more than it is now worth."""

    @property
    def place(self) -> Place:
        return Place(self.attempt.assignment, self.question.notebook, self.question.id)

    @property
    def topic(self) -> str:
        """Of the marks that it shares with identical answers."""
        question = self.question
        return question.likeness and twins(self.attempt.assignment, question.id, question.likeness)

    @property
    def waiting(self) -> bool:
        return self.is_outdated or (self.given is None and self.question.score is None)

    @property
    def score(self) -> float:
        """What it adds to the total so far."""
        extra = (self.mark and self.mark.extra_credit) or 0
        return (self.question.score or 0 if self.given is None else self.given) + extra

    @property
    def marker(self) -> str:
        return self.mark.author if self.mark else ""

    @property
    def disputes(self) -> list[Mark]:
        """Each writer's mark that was not applied, until someone who has seen it decides."""
        still: dict[str, Mark] = {}
        last_open = still
        for mark in self.history:
            others = {writer: each for writer, each in still.items() if writer != mark.writer}
            if mark.refused:
                still = others | {mark.writer: mark}
            else:
                still = last_open if mark.reopens else others if mark.is_unaware else {}
            last_open = still or last_open
        return list(still.values())

    @property
    def state(self) -> Literal["disputed", "outdated", "unmarked", "automatic", "marked"]:
        if self.disputes:
            return "disputed"
        if self.waiting:
            return "outdated" if self.is_outdated else "unmarked"
        return "automatic" if self.given is None else "marked"

    @property
    def is_by_rubric(self) -> bool:
        """A mark that no item adds to says nothing about the items, unless it is 0."""
        return not self.waiting and (any(item.points for item in self.earned) or self.given == 0)

    @property
    def earned(self) -> list[Wording]:
        keys = () if self.waiting else self.judgement.items
        return [item.wording for key, item in self.rubric.items() if key in keys]

    @property
    def difference(self) -> float:
        """What a typed mark adds to the items that stand beside it."""
        if not (self.earned and self.judgement.adjustment):
            return 0
        return round((self.given or 0) - sum(item.points for item in self.earned), 4)

    @property
    def missed(self) -> list[Wording]:
        """The course's items that a mark by the rubric lacks."""
        expected = (item for item in self.rubric.values() if item.is_expected and self.is_by_rubric)
        return [item.wording for item in expected if item.key not in self.judgement.items]


def marks_for(question: Question, result: Result, marks: Sequence[Mark]) -> list[Mark]:
    """By the cell's id. A notebook's name only tells two such cells apart, as it may change."""
    is_only = sum(other.id == question.id for other in result.questions) == 1
    return [
        mark
        for mark in marks
        if mark.cell == question.id
        if is_only
        or mark.notebook == question.notebook
        or (mark.notebook not in result.notebooks and mark.answer == question.answer_digest)
    ]


def answer_of(
    attempt: Attempt, question: Question, rubric: Rubric, history: Sequence[Mark], facts: Facts
) -> Answer:
    """A mark holds for the answer that was read, whichever of the student's attempts has it."""
    blank = Answer(attempt, question, rubric)
    is_unread = not any(mark.decided and not mark.refused for mark in history)
    if is_unread and question.score is None and blank.topic:
        others = [mark for mark in facts.on(Mark, blank.topic) if mark not in history]
        history = [*_agreed(others), *history]
    if not history:
        return blank
    applied = [mark for mark in history if not mark.refused]
    current = [m for m in applied if m.answer == question.answer_digest or m.work == attempt.work]
    # A written answer goes back to its marker when it changes. A test's override just lapses.
    shown = applied if question.by_hand else current
    mark = _last_decided(current) or _last_decided(shown)
    comment = (current or shown)[-1].judgement.comment if shown else ""
    judgement = (mark.judgement if mark else _NOTHING).model_copy(update={"comment": comment})
    given = score_of(judgement, rubric, question.points)
    is_outdated = False
    if mark and mark.score is not None and (mark not in current or mark.score > question.points):
        given, is_outdated = mark.score, True
    return Answer(attempt, question, rubric, history, mark, judgement, given, is_outdated)


def _last_decided(marks: Sequence[Mark]) -> Mark | None:
    return next((mark for mark in reversed(marks) if mark.decided), None)


def _agreed(shared: Sequence[Mark]) -> list[Mark]:
    """The marks of an identical answer, if all that have been marked agree."""
    applied = [mark for mark in shared if not mark.refused]
    latest = {mark.attempt: mark for mark in applied}
    if len({mark.judgement for mark in latest.values()}) != 1:
        return []
    cause = {"cause": "identical to a marked answer", "writer": ""}
    return [
        mark.model_copy(update=cause) for mark in applied if mark.attempt == applied[-1].attempt
    ]
