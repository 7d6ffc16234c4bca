"""What the marking of each written question shows: the items that were missed, and the markers."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from autograder.grades.answers import Answer, Place
from autograder.grades.filing import Case
from autograder.grades.ledger import Ledger, Standing
from autograder.store.facts import Item, Share


class Progress(NamedTuple):
    marker: str
    marked: int
    left: int
    """Of those in their pack."""
    average: float | None


class Marking(NamedTuple):
    place: Place
    title: str
    points: float
    answers: list[Answer]
    by_rubric: int
    """How many answers were marked by the rubric."""
    items: list[tuple[Item, int]]
    """Each with how many of those have it."""
    markers: list[Progress]
    disputed: int


def papers(ledger: Ledger, cases: Iterable[Case]) -> list[Standing]:
    """One standing for each piece of work that can be marked. Of a team's, any flagged one."""
    found: dict[int, Standing] = {}
    for standing in (each for each in map(ledger.standing, cases) if each.answers):
        if (id_ := standing.answers[0].attempt.id) not in found or standing.is_flagged:
            found[id_] = standing
    return list(found.values())


def packed_for(ledger: Ledger) -> dict[tuple[int, str], str]:
    """The marker in whose pack an answer is, by the attempt that counts now and the cell."""
    return {
        (case.attempts[-1].id, share.cell): share.marker
        for share in ledger.facts.of(Share)
        for id_ in share.attempts
        for case in ledger.filing.by_attempt.get(id_, [])
    }


def marking_figures(ledger: Ledger) -> list[Marking]:
    """By assignment, and then as the questions stand in the notebook."""
    questions, shares = defaultdict(list), packed_for(ledger)
    for paper in papers(ledger, ledger.filing.cases):
        for answer in (answer for answer in paper.answers if answer.question.by_hand):
            questions[answer.place].append(answer)
    figures = []
    for place, answers in questions.items():
        marked = [answer.judgement.items for answer in answers if answer.is_by_rubric]
        rubric, question = answers[0].rubric, answers[0].question
        counts = [(item, sum(key in each for each in marked)) for key, item in rubric.items()]
        items = [(item, count) for item, count in counts if count or item.is_expected]
        markers, disputed = _progress(answers, shares), sum(bool(a.disputes) for a in answers)
        about = (place, question.title, question.points)
        figures.append(Marking(*about, answers, len(marked), items, markers, disputed))
    return figures


def _progress(answers: Iterable[Answer], shares: dict[tuple[int, str], str]) -> list[Progress]:
    scores: dict[str, list[float]] = defaultdict(list)
    left: dict[str, int] = defaultdict(int)
    for answer in answers:
        if marker := shares.get((answer.attempt.id, answer.question.id)):
            left[marker] += answer.waiting
        if not answer.waiting and answer.given is not None:
            scores[answer.marker].append(answer.given)
    return [
        Progress(name, len(scores[name]), left[name], fmean(scores[name]) if scores[name] else None)
        for name in sorted({*scores, *left})
    ]
