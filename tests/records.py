"""Reading and marking a grading folder from a test, and making one without running a notebook."""

from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count

from autograder.commands.term import Term, open_term
from autograder.course.folder import Course
from autograder.grades.policy import Policy
from autograder.marking.changes import MarkChange, apply
from autograder.model.result import Question, Result
from autograder.model.submission import Sender
from autograder.store.facts import Attempt, Basis, Grading, Judgement, Mark, Maximum
from autograder.store.folder import GradingFolder
from autograder.store.record import open_record

SERIALS = count(1)


@contextmanager
def reading(folder):
    """The folder as the marking server has it: without the lock, and with no late policy."""
    with open_record(GradingFolder(folder).database) as record:
        yield Term(None, GradingFolder(folder), record, Policy())


def standing(folder, student, assignment):
    with reading(folder) as term:
        ledger = term.ledger()
        return ledger.standing(ledger.filing.assignments[assignment].cases[student])


def mark_change(answer, points, comment=None, author="synthetic-marker"):
    """What the marking page sends when a mark is typed for one answer."""
    return MarkChange(
        kind="mark",
        author=author,
        writer=f"tab:{author}",
        serial=next(SERIALS),
        time=datetime.now(UTC),
        place=answer.place,
        attempts=[answer.attempt.id],
        version=answer.question.answer_digest,
        seen=answer.judgement,
        judgement=Judgement(adjustment=points, comment=comment or ""),
        decided=True,
        shared=False,
    )


def give_mark(folder, student, assignment, points, comment=None):
    """To the first written answer."""
    answer = next(a for a in standing(folder, student, assignment).answers if a.question.by_hand)
    with reading(folder) as term:
        assert apply(term, mark_change(answer, points, comment)) == "saved"


def automatic_scores(folder, assignment):
    with reading(folder) as term:
        standings = [s for s in term.ledger().standings if s.row.assignment == assignment]
    return {(s.row.student, *a.place[1:]): a.question.score for s in standings for a in s.answers}


@contextmanager
def made_up(root, *assignments):
    """An open term of a course that has only these assignments' names."""
    for name in assignments:
        (root / "source" / name).mkdir(parents=True, exist_ok=True)
        (root / "source" / name / "work.ipynb").touch()
    (root / "nbgrader_config.py").touch()
    with open_term(Course.find(root), None, lambda _: None, to_grade=True) as term:
        yield term


def add_work(term, student, assignment, score=None, comment="", problem=None, notes=(), **sender):
    """An attempt with one question out of 10. With no score, it awaits its mark."""
    name = f"{next(SERIALS):016}"
    (term.folder.work / name).mkdir(parents=True)
    attempt = Attempt(
        assignment=assignment,
        sender=Sender(id=student, **sender),
        folder=name,
        work=name,
        files=(name,),
        problem=problem,
    )
    term.record.add(attempt, Maximum(assignment=assignment, points=10))
    id_ = term.record.facts().last_id - 1
    question = Question(
        notebook="n",
        id="q",
        title="Part 1",
        points=10,
        score=score,
        by_hand=True,
        answer_digest=name,
    )
    result = Result(notebooks=["n"], questions=[question], notes=list(notes))
    if not problem:
        term.record.add(
            Grading(attempt=id_, assignment=assignment, basis=Basis(tests=""), result=result)
        )
    if comment:
        said = Judgement(comment=comment)
        term.record.add(Mark(attempt=id_, notebook="n", cell="q", answer=name, judgement=said))
    return id_
