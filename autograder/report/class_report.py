"""report.html: one self-contained page on the whole class, for the instructor."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from urllib.parse import quote

from autograder.grades.ledger import Standing
from autograder.grades.policy import Policy
from autograder.model.row import Row, Status
from autograder.report import statistics
from autograder.report.changes import Recent
from autograder.report.marking_figures import Marking
from autograder.report.pages import script, template
from autograder.store.folder import GradingFolder


@dataclass(frozen=True)
class _Section:
    """One assignment."""

    name: str
    rows: list[Row]
    scores: list[float]
    median: float | None
    max_score: float
    waiting: int
    missing: list[Row]
    bars: list[statistics.Bar]
    questions: list[statistics.QuestionFigures]
    mistakes: list[statistics.Mistake]


def _section(name: str, standings: list[Standing]) -> _Section:
    rows = [standing.row for standing in standings]
    scored = [standing for standing in standings if standing.row.score is not None]
    scores = [row.score for row in rows if row.score is not None]
    return _Section(
        name=name,
        rows=rows,
        scores=scores,
        median=median(scores) if scores else None,
        max_score=rows[0].max_score,
        waiting=sum(row.status is Status.NEEDS_MARKING for row in rows),
        missing=[row for row in rows if row.status is Status.MISSING],
        bars=statistics.distribution(scores, rows[0].max_score),
        questions=statistics.question_figures(scored),
        mistakes=statistics.common_mistakes(scored),
    )


def _fragment(standing: Standing) -> str:
    """Where the marking page has it."""
    case = standing.case
    if case.attempt and standing.answers:
        return f"paper/{case.attempt.id}"
    return "/".join(quote(os.fsencode(part), "") for part in ("student", *case.key[::-1]))


def render_report(
    folder: GradingFolder,
    standings: Sequence[Standing],
    policy: Policy,
    recent: Sequence[Recent] = (),
    marking: Sequence[Marking] = (),
) -> str:
    def link(row: Row) -> str:
        page = folder.feedback(row.student, row.assignment)
        return "/".join(quote(os.fsencode(part)) for part in page.parts[len(folder.root.parts) :])

    by_assignment = defaultdict(list)
    for standing in standings:
        by_assignment[standing.row.assignment].append(standing)
    return template("report.html").render(
        sections=[_section(name, by_assignment[name]) for name in sorted(by_assignment)],
        ungraded=[
            s.row for s in standings if s.row.status in (Status.UNREADABLE, Status.NO_NOTEBOOK)
        ],
        strangers=[s.row for s in standings if not s.case.is_placed],
        changes=[each for each in reversed(recent) if each.change.is_news],
        arrivals=[
            each for each in recent if not each.change.is_news and each.change.command == "grade"
        ],
        names={s.row.student: s.row.name for s in standings},
        with_page={s.case.key for s in standings if s.case.attempt or s.override},
        deadlines=policy.understood,
        flagged=[s.row for s in standings if s.row.is_flagged and not s.result.problem],
        link=link,
        fewest=statistics.FEWEST_TO_CORRELATE,
        marking=marking,
        to_mark={s.case.key: f"{folder.signpost.name}#{_fragment(s)}" for s in standings},
        signpost=folder.signpost.name,
        script=script("report.js"),
    )
