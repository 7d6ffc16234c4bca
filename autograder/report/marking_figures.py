"""What the marking of each written question shows: the items that were missed, and the markers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from autograder.record.answers import Answer, Paper
from autograder.record.rubric import Item, Place, Rubric
from autograder.record.shares import Progress, Shares, progress


class Marking(NamedTuple):
    place: Place
    title: str
    points: float
    by_rubric: int
    """How many answers were marked by the rubric."""
    items: list[tuple[Item, int]]
    """Each with how many of those have it."""
    markers: list[Progress]
    disputed: int


def by_question(papers: Iterable[Paper]) -> dict[Place, list[Answer]]:
    """The written ones, by assignment and then as they stand in the notebook."""
    questions = defaultdict(list)
    for paper in sorted(papers, key=lambda paper: paper.attempt.assignment):
        for answer in (answer for answer in paper.answers if answer.question.by_hand):
            questions[answer.place].append(answer)
    return questions


def marking_figures(
    papers: Iterable[Paper], rubrics: Mapping[Place, Rubric], shares: Shares
) -> list[Marking]:
    figures = []
    for place, answers in by_question(papers).items():
        marked = [a.judgement.items for a in answers if not a.waiting and a.entry.is_by_rubric]
        counts = [(item, sum(id_ in m for m in marked)) for id_, item in rubrics[place].items()]
        question = answers[0].question
        figures.append(
            Marking(
                place,
                question.title,
                question.points,
                len(marked),
                [(item, count) for item, count in counts if count or item.is_expected],
                progress(answers, shares),
                sum(answer.state == "disputed" for answer in answers),
            )
        )
    return figures
