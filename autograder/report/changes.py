"""What has changed since the run before the last: scores, and written answers word by word."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from autograder.grades.history import Change
from autograder.grades.ledger import Ledger, Standing, replaced_attempt
from autograder.model.result import Question, Result
from autograder.notebooks import cells
from autograder.report.work import notebooks_as_run
from autograder.store.facts import Attempt
from autograder.store.folder import GradingFolder

_MOST_WORDS = 1_000


class Rewrite(NamedTuple):
    title: str
    pieces: list[tuple[str, str]]
    """Each "same", "old" or "new", with its words."""


class Recent(NamedTuple):
    change: Change
    rewrites: list[Rewrite]


def with_rewrites(
    changes: Sequence[Change], ledger: Ledger, folder: GradingFolder
) -> Iterator[Recent]:
    """Each change, with the written answers that differ where other work has come to count."""
    for change in changes:
        ids = (change.before and change.before.attempt, change.state.attempt)
        old, new = (ledger.filing.attempts.get(id_ or 0) for id_ in ids)
        rewrites = []
        if old and new and old is not new:
            for question in _differing(ledger.result(old), ledger.result(new)):
                texts = (answer_text(each, question, ledger, folder) for each in (old, new))
                rewrites.append(Rewrite(question.title, list(compared(*texts))))
        yield Recent(change, rewrites)


def rewritten_questions(standing: Standing, ledger: Ledger) -> list[Question]:
    """The written answers that differ from those of the work that this replaces."""
    return _differing(ledger.result(replaced_attempt(standing.case)), standing.result)


def _differing(old: Result, new: Result) -> list[Question]:
    before = {(q.notebook, q.id): q.answer_digest for q in old.questions}
    written = (question for question in new.questions if question.by_hand)
    return [
        q for q in written if before.get((q.notebook, q.id), q.answer_digest) != q.answer_digest
    ]


def answer_text(attempt: Attempt, question: Question, ledger: Ledger, folder: GradingFolder) -> str:
    notebooks = notebooks_as_run(folder, attempt, ledger.result(attempt))
    found = notebooks.get(question.notebook, {}).get("cells", [])
    return " ".join("".join(c["source"]) for c in found if cells.grade_id(c) == question.id)


def compared(before: str, after: str) -> Iterator[tuple[str, str]]:
    old, new = before.split()[:_MOST_WORDS], after.split()[:_MOST_WORDS]
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if end > start:
            yield "same" if tag == "equal" else "old", " ".join(old[start:end])
        if new_end > new_start and tag != "equal":
            yield "new", " ".join(new[new_start:new_end])
