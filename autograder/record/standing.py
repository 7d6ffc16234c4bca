"""A student's grade as it stands: automatic scores, manual marks and any late penalty."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.model.note import Kind, Note
from autograder.model.result import Question, Result
from autograder.model.row import Row, Status
from autograder.record.gradebook import Mark, Marks
from autograder.record.policy import Policy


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
    result = result.model_copy(update={"notes": list(_still_true(result, marks))})
    remarks = [text for _, text in sorted(marks.comments.items())]
    remarks += [marks.flag_remark] if marks.flag_remark and not marks.flagged else []
    sentences = [item.text for _, items in sorted(marks.earned.items()) for item in items]
    comments = " ".join([*sentences, *remarks])
    notes = [f"Check: {note.text}" for note in result.notes if note.flag and marks.flagged]
    notes += [f"Check: {marks.flag_remark}"] if marks.flag_remark and marks.flagged else []
    lateness = late.note and f"{late.note[0].upper()}{late.note[1:]}."
    notes += [lateness, *(n.text for n in result.notes if not (n.flag and marks.flagged))]
    notes += [f"Marker: {' '.join(remarks)}"] if remarks else []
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


def _still_true(result: Result, marks: Marks) -> Iterator[Note]:
    """Less the notes that a marker has since dealt with."""
    waiting = {cell for (_, cell), mark in marks.scores.items() if mark.waiting}
    by_hand = {place for place, mark in marks.scores.items() if mark.by_hand}
    rescued = {(q.notebook, q.id) for q in result.questions if q.as_written is not None}
    for note in result.notes:
        if note.is_a(Kind.MARK_OUTDATED) or note.is_a(Kind.MARK_TOO_HIGH):
            if note.data["cell"] in waiting:
                yield note
        elif not (note.is_a(Kind.RESCUED) and rescued & by_hand):
            yield note
