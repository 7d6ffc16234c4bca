"""What the page asks for, as plain data. A pack holds the same answers, made in advance."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql

from autograder.course.folder import Course
from autograder.marking import reading
from autograder.marking.anonymous import Disguise
from autograder.marking.changes import flag_version
from autograder.record.answers import Answer, Paper, counting_for, read_papers
from autograder.record.attempt import Attempt
from autograder.record.folder import GradingFolder
from autograder.record.gradebook import Gradebook
from autograder.record.groups import read_groups
from autograder.record.mark_log import Entry, in_dispute, in_force
from autograder.record.rubric import Place, read_rubrics
from autograder.record.shares import progress, read_shares
from autograder.record.tables import ATTEMPTS, PEOPLE
from autograder.report.marking_figures import by_question
from autograder.report.prose import prose

Data = dict[str, Any]


class Missing(Exception):
    """What was asked for no longer counts."""


def stacks(answers: Sequence[Answer], marker: str = "") -> list[list[Answer]]:
    """Identical answers together, in an order that tells nothing of whose they are.

    Each marker has an order of their own, so that two seldom meet on one answer.
    """

    def rank(answer: Answer) -> bytes:
        return hashlib.sha256(
            ascii((marker, answer.attempt.student, answer.place)).encode()
        ).digest()

    found = defaultdict(list)
    for answer in sorted(answers, key=rank):
        found[_sameness(answer)].append(answer)
    return list(found.values())


def _sameness(answer: Answer) -> object:
    # A changed answer is read against its own earlier version.
    is_alone = not answer.question.likeness or answer.state == "outdated"
    return (
        answer.attempt.id
        if is_alone
        else (answer.question.likeness, answer.judgement, answer.state)
    )


@dataclass
class Desk:
    folder: GradingFolder
    course: Course
    gradebook: Gradebook

    def papers(self, *where: Any, only: Place | None = None) -> list[Paper]:
        with self.gradebook.transaction(write=False):
            return read_papers(self.gradebook, *where, only=only)

    def overview(self) -> Data:
        papers, shares = self.papers(), read_shares(self.gradebook.db)
        questions = [
            _heading(answers[0])
            | {
                "stacks": _listed(stacks(answers)),
                "markers": [each._asdict() for each in progress(answers, shares)],
            }
            for answers in by_question(papers).values()
        ]
        return {"questions": questions, "flags": self._flags(papers)}

    def flags(self) -> Data:
        return {"flags": self._flags(self.papers())}

    def queue(self, place: Place, marker: str = "") -> Data:
        answers = [paper.answers[0] for paper in self.papers(only=place)]
        if not answers:
            raise Missing
        return self.queue_of(stacks(answers, marker))

    def queue_of(self, found: list[list[Answer]]) -> Data:
        first = found[0][0]
        brief = reading.brief(self.folder, self.course, first.place, first.attempt)
        return (
            _heading(first)
            | brief
            | {"stacks": _listed(found), "rubric": self._rubric(first.place)}
        )

    def card(self, place: Place, attempts: Sequence[int]) -> Data:
        """The first attempt's answer, with those of the others that are still identical to it."""
        counting = counting_for(self.gradebook, attempts)
        papers = self.papers(ATTEMPTS.c.id.in_(counting.values()), only=place)
        first = next((p for p in papers if p.attempt.id == counting.get(attempts[0])), None)
        if not first:
            raise Missing
        same = _sameness(first.answers[0])
        twins = [p.answers[0] for p in papers if p is not first and _sameness(p.answers[0]) == same]
        card = self.card_of([first.answers[0], *twins], first.flagged)
        return card | {"who": _who(first.attempt), "rubric": self._rubric(place)}

    def card_of(self, stack: list[Answer], flagged: bool) -> Data:
        answer = stack[0]
        attempt, hide = answer.attempt, self._disguise(answer.attempt)
        card = _mark(answer, hide) | reading.work(self.folder, attempt, hide, answer.question)
        card |= {"attempts": [each.attempt.id for each in stack], "flagged": flagged}
        dispute = in_dispute(answer.history)
        is_other_work = dispute and dispute.refused == "changed"
        read = dispute.read if dispute and is_other_work else answer.entry.read * answer.waiting
        for old in self.gradebook.attempts(ATTEMPTS.c.id == read, ATTEMPTS.c.id != attempt.id):
            card["difference"] = reading.difference(
                self.folder, old, attempt, answer.question, hide
            )
        return card

    def paper(self, attempt: int) -> Data:
        counting = counting_for(self.gradebook, [attempt]).get(attempt)
        if not (papers := self.papers(ATTEMPTS.c.id == counting)):
            raise Missing
        (paper,), hide = papers, self._disguise(papers[0].attempt)
        remark = in_force(paper.flag_history)
        return reading.work(self.folder, paper.attempt, hide, None) | {
            "id": paper.attempt.id,
            "assignment": paper.attempt.assignment,
            "who": _who(paper.attempt),
            "flagged": paper.flagged,
            "version": flag_version(paper),
            "remark": _told(remark, str) if remark and remark.flagged == paper.flagged else None,
            "questions": [
                _heading(answer)
                | _mark(answer, str)
                | {
                    "attempts": [paper.attempt.id],
                    "byHand": answer.question.by_hand,
                    "asWritten": answer.question.as_written,
                    "rubric": self._rubric(answer.place),
                }
                for answer in paper.answers
            ],
        }

    def _flags(self, papers: list[Paper]) -> list[Data]:
        """Also work with a refused override, which no question's queue would show."""
        return [
            {"id": paper.attempt.id, "assignment": paper.attempt.assignment}
            for paper in sorted(papers, key=lambda p: (p.attempt.assignment, min(p.row_ids)))
            if paper.flagged
            or any(
                a.state in ("disputed", "outdated") for a in paper.answers if not a.question.by_hand
            )
        ]

    def _rubric(self, place: Place) -> list[Data]:
        return [
            {"id": id_, "wording": item.wording.model_dump(), "html": prose(item.wording.text)}
            for id_, item in read_rubrics(self.gradebook.db)[place].items()
        ]

    def _disguise(self, attempt: Attempt) -> Disguise:
        db, sent = self.gradebook.db, attempt.result.submission
        groups = read_groups(db, attempt.assignment)[attempt.assignment]
        theirs = {groups.get(sent.student), sent.name}
        students = [sent.student, *(member for member in groups if groups[member] in theirs)]
        people = db.execute(sql.select(PEOPLE).where(PEOPLE.c.id.in_(students))).all()
        ids = [*students, attempt.sender.id, *(id_ for person in people for _, id_ in person.ids)]
        ids += [attempt.result.version.id] if attempt.result.version else []
        return Disguise([sent.name, attempt.sender.name, *(person.name for person in people)], ids)


def _heading(answer: Answer) -> Data:
    return {"place": answer.place, "title": answer.question.title, "points": answer.question.points}


def _listed(found: list[list[Answer]]) -> list[Data]:
    return [{"attempts": [a.attempt.id for a in stack], "state": stack[0].state} for stack in found]


def _who(attempt: Attempt) -> str:
    name = attempt.result.submission.name
    return f"{name} ({attempt.student})" if name else str(attempt.student)


def _mark(answer: Answer, hide: Any) -> Data:
    dispute = in_dispute(answer.history)
    return {
        "version": answer.question.answer_digest,
        "judgement": answer.judgement.model_dump(),
        "state": answer.state,
        "waiting": answer.waiting,
        "score": answer.score,
        "automatic": answer.question.score,
        "extraCredit": answer.extra_credit,
        "marker": answer.entry.marker,
        "dispute": dispute and _told(dispute, str) | {"judgement": dispute.judgement.model_dump()},
        "history": [_told(entry, hide) for entry in answer.history],
    }


def _told(entry: Entry, hide: Any) -> Data:
    told = entry.model_dump(mode="json", include={"author", "time", "score", "cause", "refused"})
    return told | {"comment": hide(entry.judgement.comment)}
