"""report.html: one self-contained page on the whole class, for the instructor."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from urllib.parse import quote

from autograder.model.note import Kind
from autograder.model.row import Row, Status
from autograder.output.files import write_whole
from autograder.record.folder import GradingFolder
from autograder.record.policy import Policy
from autograder.record.standing import Standing
from autograder.report import statistics
from autograder.report.changes import Recent
from autograder.report.marking_figures import Marking
from autograder.report.pages import script, template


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


def render_report(
    folder: GradingFolder,
    standings: Sequence[Standing],
    recent: Sequence[Recent],
    policy: Policy,
    marking: Sequence[Marking],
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
        strangers=[
            s.row for s in standings if any(n.is_a(Kind.NOT_ON_ROSTER) for n in s.result.notes)
        ],
        changes=[each for each in reversed(recent) if each.change.is_news],
        arrivals=[e for (e, before), _ in recent if not before and e.command == "grade"],
        names={s.row.student: s.row.name for s in standings},
        with_page={
            (s.row.student, s.row.assignment)
            for s in standings
            if s.result.submission.problem is not Status.MISSING
        },
        deadlines=policy.understood,
        flagged=[s.row for s in standings if s.marks.flagged and s.row.score is not None],
        link=link,
        fewest=statistics.FEWEST_TO_CORRELATE,
        marking=marking,
        to_mark={
            (s.row.student, s.row.assignment): f"{folder.signpost.name}#paper/{s.attempt}"
            for s in standings
            if s.attempt and s.result.questions
        },
        signpost=folder.signpost.name,
        script=script("report.js"),
    )


def write_report(
    folder: GradingFolder,
    standings: Sequence[Standing],
    recent: Sequence[Recent] = (),
    policy: Policy | None = None,
    marking: Sequence[Marking] = (),
) -> None:
    page = render_report(folder, standings, recent, policy or Policy(), marking)
    write_whole(folder.report, page.encode("utf-8", "replace"))
