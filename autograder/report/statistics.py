"""What a class's results on one assignment say about the class, and about the questions."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import correlation, fmean
from typing import NamedTuple

from autograder.checks.checker import Failure
from autograder.grades.ledger import Standing
from autograder.model.result import Question
from autograder.model.row import Row

FEWEST_TO_CORRELATE = 5
_MOST_BARS = 21


class Bar(NamedTuple):
    start: int
    end: int
    """The bar counts scores from `start` up to, but not including, this."""
    students: int


class QuestionFigures(NamedTuple):
    question: Question
    marked: int
    pass_rate: float | None
    """The share of marked answers that have full marks."""
    mean: float | None
    discrimination: float | None

    @property
    def doubt(self) -> str:
        """Why the question itself may be at fault."""
        if self.marked >= FEWEST_TO_CORRELATE and not self.pass_rate and not self.question.by_hand:
            return "Nobody passed it."
        if self.discrimination is not None and self.discrimination <= -0.2:
            return "Students who did better on the rest did worse on it."
        return ""


class Mistake(NamedTuple):
    failure: Failure
    rows: list[Row]


def distribution(scores: Sequence[float], max_score: float) -> list[Bar]:
    """Bars that are a whole number of marks wide, and reach past any extra credit."""
    top = math.floor(max([max_score, *scores]))
    width = top // _MOST_BARS + 1
    counts = Counter(int(score // width) for score in scores)
    return [Bar(n * width, (n + 1) * width, counts[n]) for n in range(top // width + 1)]


def discrimination(marks: Sequence[float], rest: Sequence[float]) -> float | None:
    """The correlation of a question's marks with the same students' marks on the rest."""
    varies = all(len({round(value, 6) for value in values}) > 1 for values in (marks, rest))
    return correlation(marks, rest) if varies and len(marks) >= FEWEST_TO_CORRELATE else None


def question_figures(standings: Sequence[Standing]) -> list[QuestionFigures]:
    questions: dict[tuple[str, str], Question] = {}
    marks: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    unfinished = set()
    for student, standing in enumerate(standings):
        for answer in standing.answers:
            questions.setdefault(place := answer.place[1:], answer.question)
            if answer.waiting:
                unfinished.add(place)
            else:
                marks[place][student] = answer.score

    # A half-marked question stays out of the totals, or being marked early would look like skill.
    totals: dict[int, float] = defaultdict(float)
    for place in (place for place in questions if place not in unfinished):
        for student, score in marks[place].items():
            totals[student] += score

    figures = []
    for place, question in questions.items():
        scores = list(marks[place].values())
        rest = [totals[s] - score * (place not in unfinished) for s, score in marks[place].items()]
        passed = fmean(score >= question.points for score in scores) if scores else None
        mean = fmean(scores) if scores else None
        figures.append(
            QuestionFigures(question, len(scores), passed, mean, discrimination(scores, rest))
        )
    return figures


def common_mistakes(standings: Sequence[Standing]) -> list[Mistake]:
    """Commonest first. A student counts once for a mistake, however many tests it fails."""
    made: dict[Failure, list[Row]] = defaultdict(list)
    for standing in standings:
        for mistake in {
            Failure(mistake=failure.mistake, section=failure.section)
            for answer in standing.answers
            if (failure := answer.question.failure) and failure.mistake
            if answer.score < answer.question.points
        }:
            made[mistake].append(standing.row)
    found = map(Mistake._make, made.items())
    return sorted(found, key=lambda mistake: (-len(mistake.rows), mistake.failure))
