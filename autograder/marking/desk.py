"""What the page asks for, as plain data. A pack holds the same answers, made in advance."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from autograder.commands.term import Term
from autograder.grades.answers import Answer, Place
from autograder.grades.ledger import Standing
from autograder.grades.rubric import Rubric
from autograder.marking import reading
from autograder.marking.anonymous import Disguise
from autograder.marking.changes import answer_at, flag_version, paper_of
from autograder.model.row import Status
from autograder.report.marking_figures import marking_figures, papers
from autograder.report.prose import prose
from autograder.store.facts import Flag, Item, Mark

Data = dict[str, Any]


class Missing(Exception):
    """What was asked for no longer counts."""


def stacks(answers: Sequence[Answer], marker: str = "") -> list[list[Answer]]:
    """Identical answers together, in an order that tells nothing of whose they are.

    Each marker has an order of their own, so that two seldom meet on one answer.
    """

    def rank(answer: Answer) -> bytes:
        return hashlib.sha256(
            ascii((marker, answer.attempt.sender.id, answer.place)).encode()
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


class Desk:
    """The record at one moment."""

    def __init__(self, term: Term) -> None:
        self.folder, self.course, self.ledger = term.folder, term.course, term.ledger()

    def overview(self) -> Data:
        questions = [
            _heading(each.answers[0])
            | {
                "stacks": _listed(stacks(each.answers)),
                "markers": [progress._asdict() for progress in each.markers],
            }
            for each in marking_figures(self.ledger)
        ]
        ungraded = [
            {"assignment": each.row.assignment, "student": each.row.student, "who": each.row.who}
            | {"status": each.row.status}
            for each in self.ledger.standings
            if not each.answers and each.row.status not in (Status.GRADED, Status.EXCUSED)
        ]
        return {"questions": questions, "ungraded": ungraded} | self.flags()

    def flags(self) -> Data:
        """Also work with a refused override, which no question's queue would show."""
        found = [
            paper.answers[0].attempt
            for paper in papers(self.ledger, self.ledger.filing.cases)
            if paper.is_flagged
            or any(a.disputes or a.is_outdated for a in paper.answers if not a.question.by_hand)
        ]
        found.sort(key=lambda attempt: (attempt.assignment, attempt.folder))
        return {"flags": [{"id": each.id, "assignment": each.assignment} for each in found]}

    def queue(self, place: Place, marker: str = "") -> Data:
        cases = self.ledger.filing.assignments[place.assignment].cases.values()
        answers = [
            a for paper in papers(self.ledger, cases) for a in paper.answers if a.place == place
        ]
        if not answers:
            raise Missing
        return self.queue_of(stacks(answers, marker))

    def queue_of(self, found: list[list[Answer]]) -> Data:
        first = found[0][0]
        brief = reading.brief(self.folder, self.course, first.place, self._paper(first.attempt.id))
        return _heading(first) | brief | {"stacks": _listed(found), "rubric": _rubric(first.rubric)}

    def card(self, place: Place, attempts: Sequence[int]) -> Data:
        """The first attempt's answer, with those of the others that are still identical to it."""
        first, *others = (answer_at(self.ledger, id_, place) for id_ in attempts)
        if not first:
            raise Missing
        twins = {
            a.attempt.id: a for a in (first, *others) if a and _sameness(a) == _sameness(first)
        }
        about = {"who": _who(self._paper(first.attempt.id)), "rubric": _rubric(first.rubric)}
        return self.card_of(list(twins.values())) | about

    def card_of(self, stack: list[Answer]) -> Data:
        answer = stack[0]
        paper = self._paper(answer.attempt.id)
        hide = self._disguise(paper)
        card = self._mark(answer, hide) | reading.work(self.folder, paper, hide, answer.question)
        card |= {"attempts": [each.attempt.id for each in stack], "flagged": paper.is_flagged}
        card["raised"] = [_flag(flag, hide) for flag in paper.raised]
        stale = (mark for mark in answer.disputes if mark.refused == "changed")
        earlier = next(stale, answer.mark if answer.waiting else None)
        old = earlier and self.ledger.filing.attempts.get(earlier.read)
        if old and old.id != answer.attempt.id:
            card["difference"] = reading.difference(self.folder, self.ledger, old, answer, hide)
        return card

    def paper(self, attempt: int) -> Data:
        paper = self._paper(attempt)
        id_ = paper.answers[0].attempt.id
        return reading.work(self.folder, paper, self._disguise(paper), None) | {
            "id": id_,
            "assignment": paper.case.assignment,
            "who": _who(paper),
            "flagged": paper.is_flagged,
            "version": flag_version(paper),
            "student": paper.case.student,
            "raised": [_flag(flag, str) for flag in paper.raised],
            "clearing": paper.clearing and _flag(paper.clearing, str),
            "final": paper.override and paper.override.score,
            "questions": [
                _heading(answer)
                | self._mark(answer, str)
                | {
                    "attempts": [id_],
                    "byHand": answer.question.by_hand,
                    "asWritten": answer.question.as_written,
                    "rubric": _rubric(answer.rubric),
                }
                for answer in paper.answers
            ],
        }

    def _mark(self, answer: Answer, hide: Callable[[str], str]) -> Data:
        # An upgraded folder has one mark on each of the attempts that it was carried to.
        history = {(mark.time, mark.judgement, mark.score): mark for mark in answer.history}
        return {
            "moment": self.ledger.facts.last_id,
            "version": answer.question.answer_digest,
            "judgement": answer.judgement.model_dump(),
            "state": answer.state,
            "waiting": answer.waiting,
            "score": answer.given,
            "automatic": answer.question.score,
            "extraCredit": answer.mark and answer.mark.extra_credit,
            "marker": answer.marker,
            "disputes": [_told(mark, str) for mark in answer.disputes],
            "history": [_told(mark, hide) for mark in history.values()],
        }

    def _paper(self, attempt: int) -> Standing:
        if not (paper := paper_of(self.ledger, attempt)):
            raise Missing
        return paper

    def _disguise(self, paper: Standing) -> Disguise:
        attempt = paper.answers[0].attempt
        cases = self.ledger.filing.by_attempt[attempt.id]
        ids = [alias for case in cases for alias in self.ledger.aliases(case)]
        ids += [attempt.sender.id, *([paper.result.version.id] if paper.result.version else [])]
        return Disguise([attempt.sender.name, *(case.name for case in cases)], ids)


def _heading(answer: Answer) -> Data:
    return {"place": answer.place, "title": answer.question.title, "points": answer.question.points}


def _listed(found: list[list[Answer]]) -> list[Data]:
    return [{"attempts": [a.attempt.id for a in stack], "state": stack[0].state} for stack in found]


def _who(paper: Standing) -> str:
    case = paper.case
    return case.team or (f"{case.name} ({case.student})" if case.name else case.student)


def _rubric(rubric: Rubric) -> list[Data]:
    """Those that the course has dropped come last, since they show only where they were given."""

    def is_dropped(item: Item) -> bool:
        return item.wording.retired and not (item.shipped or item.edits)

    return [
        {"id": item.key, "wording": item.wording.model_dump(), "html": prose(item.wording.text)}
        | {"edits": list(item.edits.items()), "dropped": is_dropped(item)}
        for item in sorted(rubric.values(), key=is_dropped)
    ]


def _told(mark: Mark, hide: Callable[[str], str]) -> Data:
    told = mark.model_dump(mode="json", include={"author", "time", "score", "cause", "refused"})
    judgement = mark.judgement.model_dump() | {"comment": hide(mark.judgement.comment)}
    return told | {"judgement": judgement}


def _flag(flag: Flag, hide: Callable[[str], str]) -> Data:
    return {"author": flag.author, "comment": hide(flag.comment)}
