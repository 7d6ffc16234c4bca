"""A student's grade as it stands: automatic scores, manual marks and any late penalty."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.record.gradebook import Mark, Marks
from autograder.record.policy import Policy
from autograder.vocabulary.result import Question, Result
from autograder.vocabulary.row import Row, Status


@dataclass(frozen=True)
class Standing:
    row: Row
    result: Result
    marks: Marks
    lateness: str = ""
    attempt: int | None = None
    """The id of the attempt that counts, which a group's members share."""
    aliases: tuple[str, ...] = ()
    """What deadlines.toml may call the student."""

    def mark(self, question: Question) -> Mark:
        unrecorded = Mark(question.score or 0, question.score is None, False)
        return self.marks.scores.get((question.notebook, question.id), unrecorded)

    def comment(self, notebook: str, cell: str) -> str:
        return self.marks.comments.get((notebook, cell), "")


def standing(
    result: Result, marks: Marks, max_score: float, policy: Policy, aliases: Sequence[str] = ()
) -> Standing:
    sent = result.submission
    student, *others = aliases or [sent.student]
    late = policy.lateness(sent.assignment, student, sent.submitted_at, sent.late, others)
    if sent.problem:
        score, status = None, sent.problem
    else:
        earned = sum(mark.score for _, mark in sorted(marks.scores.items()))
        score = round(max(0.0, earned - late.fraction * max_score), 4)
        status = Status.FLAGGED if marks.flagged else Status.GRADED
        if any(mark.waiting for mark in marks.scores.values()):
            status = Status.NEEDS_MARKING
    comments = " ".join(text for _, text in sorted(marks.comments.items()))
    notes = [f"Check: {note.text}" for note in result.notes if note.flag and marks.flagged]
    lateness = late.note and f"{late.note[0].upper()}{late.note[1:]}."
    notes += [lateness, *(n.text for n in result.notes if not (n.flag and marks.flagged))]
    notes += [f"Marker: {comments}"] if comments else []
    note = " ".join(filter(None, notes))
    where = (sent.student, sent.name, sent.assignment)
    row = Row(
        *where,
        score,
        max_score,
        status,
        note,
        comments,
        sent.platform,
        sent.origin,
        is_flagged=marks.flagged,
    )
    return Standing(row, result, marks, lateness)
