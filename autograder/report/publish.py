"""Brings everything that people read into step with the gradebook."""

from typing import NamedTuple

from pygments.lexers.python import PythonLexer

from autograder.record.class_standing import read_standings
from autograder.record.history import BY_HAND, note_changes
from autograder.record.policy import Policy
from autograder.record.reconcile import reconcile
from autograder.record.rubric import read_rubrics
from autograder.record.shares import read_shares
from autograder.record.standing import Standing
from autograder.record.term import Term
from autograder.report.changes import Recent, recent_changes
from autograder.report.class_report import write_report
from autograder.report.feedback import write_feedback
from autograder.report.marking_figures import Marking, marking_figures
from autograder.report.pages import template
from autograder.report.prose import prose
from autograder.report.signpost import write_signpost
from autograder.report.tables import write_grades_csv, write_history_csv


class Published(NamedTuple):
    standings: list[Standing]
    recent: list[Recent]
    marking: list[Marking]


def compile_pages() -> None:
    """What `publish` would spend its first moments on, for a caller that is only waiting."""
    PythonLexer()
    prose("Text")
    for name in ("feedback.html", "report.html"):
        template(name)


def catch_up(term: Term, policy: Policy) -> list[Standing]:
    """Before a command changes anything, so that the history does not lay others' changes to it."""
    reconcile(term.gradebook)
    standings = read_standings(term, policy)
    note_changes(
        term.gradebook.db, standings, "grade" if term.folder.unfinished.exists() else BY_HAND
    )
    return standings


def publish(term: Term, policy: Policy, command: str = BY_HAND) -> Published:
    folder, db = term.folder, term.gradebook.db
    marking = marking_figures(reconcile(term.gradebook), read_rubrics(db), read_shares(db))
    standings = read_standings(term, policy)
    history = note_changes(db, standings, command)
    with_work = [standing for standing in standings if standing.attempt]
    for standing in with_work:
        write_feedback(folder, standing)
    folder.keep_feedback_of({(each.row.student, each.row.assignment) for each in with_work})
    write_grades_csv(folder, [standing.row for standing in standings])
    write_history_csv(folder, history)
    attempts = {attempt.id: attempt for attempt in term.gradebook.attempts()}
    recent = recent_changes(history, attempts, folder)
    write_report(folder, standings, recent, policy, marking)
    if not folder.signpost.exists():
        write_signpost(folder)
    return Published(standings, recent, marking)
