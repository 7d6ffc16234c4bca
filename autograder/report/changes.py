"""What has changed since the run before the last: scores, and written answers word by word."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from autograder.model.result import Question
from autograder.notebooks import cells
from autograder.record.attempt import Attempt
from autograder.record.folder import GradingFolder
from autograder.record.history import Change
from autograder.report.work import notebooks_as_run

_MOST_WORDS = 1_000


class Rewrite(NamedTuple):
    title: str
    pieces: list[tuple[str, str]]
    """Each "same", "old" or "new", with its words."""


class Recent(NamedTuple):
    change: Change
    rewrites: list[Rewrite]


def recent_changes(
    history: Sequence[Change], attempts: Mapping[int, Attempt], folder: GradingFolder
) -> list[Recent]:
    """Those of the last `grade` that changed anything, and all since."""
    start = max((entry.run for entry, _ in history if entry.command == "grade"), default=0)
    recent = []
    for change in history:
        if change.entry.run >= start:
            old = attempts.get((change.before and change.before.attempt) or 0)
            new = attempts.get(change.entry.state.attempt or 0)
            is_other_work = old and new and old.id != new.id
            rewrites = list(_rewrites(old, new, folder)) if old and new and is_other_work else []
            recent.append(Recent(change, rewrites))
    return recent


def _rewrites(old: Attempt, new: Attempt, folder: GradingFolder) -> Iterator[Rewrite]:
    before = {(q.notebook, q.id): q.answer_digest for q in old.result.questions}
    for question in new.result.questions:
        digest = before.get((question.notebook, question.id), question.answer_digest)
        if question.by_hand and digest != question.answer_digest:
            texts = (answer_text(attempt, question, folder) for attempt in (old, new))
            yield Rewrite(question.title, list(compared(*texts)))


def answer_text(attempt: Attempt, question: Question, folder: GradingFolder) -> str:
    notebooks = notebooks_as_run(folder, attempt.result, None if attempt.student else attempt.id)
    found = notebooks.get(question.notebook, {}).get("cells", [])
    return " ".join("".join(c["source"]) for c in found if cells.grade_id(c) == question.id)


def compared(before: str, after: str) -> Iterator[tuple[str, str]]:
    old, new = before.split()[:_MOST_WORDS], after.split()[:_MOST_WORDS]
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if end > start:
            yield "same" if tag == "equal" else "old", " ".join(old[start:end])
        if new_end > new_start and tag != "equal":
            yield "new", " ".join(new[new_start:new_end])
