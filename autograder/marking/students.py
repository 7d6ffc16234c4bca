"""One student, by name: for a final mark, or for a regrade request."""

from dataclasses import replace

from autograder.commands.term import Term
from autograder.grades.filing import Case
from autograder.grades.ledger import Ledger
from autograder.marking import reading
from autograder.marking.anonymous import Disguise
from autograder.marking.changes import Verdict, standing_of
from autograder.marking.desk import Data, Desk, Missing
from autograder.model.names import squashed, words
from autograder.report.feedback import render_feedback
from autograder.report.work import notebooks_as_run
from autograder.store.facts import Sent

_MOST_FOUND = 50


def find(ledger: Ledger, text: str) -> Data:
    """Whoever has this id, or else all its words in their name and ids.

    Each comes with the assignment to open: their last that is final, or else their last.
    """
    cases: dict[str, list[Case]] = {}
    for case in ledger.filing.cases:
        cases.setdefault(case.student, []).append(case)

    def fits(case: Case) -> bool:
        known = squashed(" ".join([case.name, *ledger.aliases(case)]))
        return all(squashed(word) in known for word in words(text))

    def latest(case: Case) -> tuple[bool, int]:
        return ledger.standing(case).row.status == "graded", case.attempt.id if case.attempt else 0

    exact = cases.get(ledger.filing.student(text.strip()))
    found = [exact] if exact else [theirs for theirs in cases.values() if any(map(fits, theirs))]
    rows = (ledger.standing(max(theirs, key=latest)).row for theirs in found[:_MOST_FOUND])
    listed = [{"student": r.student, "who": r.who, "assignment": r.assignment} for r in rows]
    return {"students": listed, "count": len(found)}


def student(term: Term, assignment: str, id_: str) -> Data:
    desk = Desk(term)
    if not (standing := standing_of(desk.ledger, assignment, id_)):
        raise Missing
    case, row = standing.case, standing.row
    return {
        "student": case.student,
        "who": f"{case.name} ({case.student})" if case.name else case.student,
        "team": case.team,
        "assignments": [c.assignment for c in desk.ledger.filing.cases if c.student == row.student],
        "status": row.status,
        "score": row.score,
        "points": row.max_score,
        "lateness": standing.lateness,
        "notes": [note.text for note in (*standing.holds, *standing.notes)],
        "version": case.attempt.work if case.attempt else "",
        "verdict": Verdict.of(standing).model_dump(),
        "paper": desk.paper(case.attempt.id) if case.attempt and standing.answers else None,
        "files": list(reading.files(term.folder, case.attempt, Disguise([], [])))
        if case.attempt
        else [],
    } | _feedback(term, desk.ledger, case)


def _feedback(term: Term, ledger: Ledger, case: Case) -> Data:
    """Their page as the record gave it when it last left for a platform, or else as it is now."""
    filing = ledger.filing.assignments[case.assignment]
    alone = [] if case.team else [attempt.id for attempt in case.attempts]
    deliveries = [
        (sent, delivery)
        for sent in ledger.facts.of(Sent)
        if sent.assignment == case.assignment
        for key, delivery in sent.deliveries.items()
        if filing.participant(sent.platform, key) == case.student or delivery.attempt in alone
    ]
    standing = ledger.standing(case)
    about: Data | None = None
    if deliveries:
        sent, delivery = ([each for each in deliveries if each[1].page] or deliveries)[-1]
        then = Ledger(replace(ledger.facts, last_id=sent.id), ledger.policy)
        if earlier := standing_of(then, case.assignment, case.student):
            standing = earlier
            about = {"platform": sent.platform.title(), "time": sent.time.isoformat()}
            about |= {"mark": delivery.mark, "withPage": bool(delivery.page)}
    if not (standing.case.attempt or standing.override):
        return {"sent": None, "feedback": ""}
    notebooks = notebooks_as_run(term.folder, standing.case.attempt, standing.result)
    return {"sent": about, "feedback": render_feedback(standing, notebooks)}
