"""Keeps the log of marks and nbgrader's tables in step, whoever has written to either."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from autograder.checks.catalogue import read_catalogue
from autograder.course.folder import Course
from autograder.record.answers import Answer, Paper, read_papers
from autograder.record.gradebook import Gradebook
from autograder.record.mark_log import Entry, in_force
from autograder.record.rubric import Place, Rubric, Wording, read_rubrics, ship

OUTSIDE = "formgrader"
"""The marker of whatever was written straight into nbgrader's tables."""
_FOUND = "found in nbgrader's tables"


class _Rehearsal:
    """Stands in for the database, to see whether anything would be written."""

    would_write = False

    def execute(self, *_: object) -> None:
        self.would_write = True


def reconcile(gradebook: Gradebook) -> list[Paper]:
    """Returns every paper, as it then stands. Markers are held up only if something is due."""
    papers, rehearsal = read_papers(gradebook), _Rehearsal()
    _bring_into_step(rehearsal, papers, read_rubrics(gradebook.db))
    if rehearsal.would_write:
        with gradebook.transaction(write=True) as db:
            papers = read_papers(gradebook)
            _bring_into_step(db, papers, read_rubrics(db))
    return papers


def _bring_into_step(db: Any, papers: list[Paper], rubrics: Mapping[Place, Rubric]) -> None:
    answers = [answer for paper in papers for answer in paper.answers]
    for paper in papers:
        adopt_flag(db, paper)
    for answer in answers:
        adopt(db, answer)
        rescore(db, answer, rubrics[answer.place])
    _share_with_identical(db, answers)


def adopt(db: Any, answer: Answer) -> None:
    """Log a mark or a comment that did not come through the log."""
    entry, judgement = answer.entry, answer.judgement
    if (judgement, answer.score) == (entry.judgement, entry.score):
        return
    found = Entry(judgement=judgement, score=answer.score, author=OUTSIDE, cause=_FOUND)
    # Which work an outdated mark was for is not known.
    scored = {"marker": OUTSIDE, "read": 0 if answer.waiting else answer.attempt.id}
    kept = {"marker": entry.marker, "read": entry.read}
    answer.log(db, found.model_copy(update=kept if answer.score == entry.score else scored))


def adopt_flag(db: Any, paper: Paper) -> None:
    """A flag for which the grader gives no reason was raised by hand."""
    entry = in_force(paper.flag_history)
    was_raised = bool(entry and entry.flagged)
    has_reason = any(note.flag for note in paper.attempt.result.notes)
    if paper.flagged != was_raised and (was_raised or not has_reason):
        found = Entry(flagged=paper.flagged, read=paper.attempt.id, author=OUTSIDE, cause=_FOUND)
        paper.log_flag(db, found)


def rescore(db: Any, answer: Answer, rubric: Rubric) -> None:
    if answer.entry.judgement.items and not answer.waiting:
        score = answer.entry.judgement.score(rubric, answer.question.points)
        if score != answer.score:
            answer.give(db, answer.entry.followed_by(score=score, cause="the rubric changed"))


def _share_with_identical(db: Any, answers: Iterable[Answer]) -> None:
    """An answer that nobody has read takes the mark that its twins agree on."""
    twins = defaultdict(list)
    for answer in answers:
        if answer.question.likeness:
            twins[answer.place, answer.question.likeness].append(answer)
    for group in twins.values():
        marked = [a.entry for a in group if a.state == "marked" and a.entry.is_shared]
        if len({entry.judgement for entry in marked}) == 1:
            for answer in (a for a in group if a.waiting and not a.history):
                same = {"read": answer.attempt.id, "cause": "identical to a marked answer"}
                answer.give(db, marked[0].followed_by(**same))


def follow_rubrics(gradebook: Gradebook, course: Course, assignments: Sequence[str]) -> None:
    """Take in the rubrics as each assignment's `questions.toml` now has them."""
    folders = {name: course.source_folder / name for name in assignments}
    given = {name: read_catalogue(folder) for name, folder in folders.items() if folder.is_dir()}
    with gradebook.transaction(write=True) as db:
        rubrics = read_rubrics(db)
        for place in map(Place._make, gradebook.graded_cells()):
            if place.assignment in given:
                asked = given[place.assignment].get(place.cell)
                items = [Wording(**item.model_dump()) for item in asked.rubric] if asked else []
                ship(db, place, rubrics[place], items)
