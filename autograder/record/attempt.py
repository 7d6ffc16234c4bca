"""One version of someone's work. None is ever deleted; at most one of each student's counts."""

from dataclasses import dataclass

from autograder.model.result import Result
from autograder.model.submission import Sender
from autograder.record.manual_marks import ManualMarks


@dataclass(frozen=True)
class Attempt:
    id: int
    student: str | None
    """Whose grade it gives. None if it was replaced or removed."""
    result: Result
    uploads: list[str]
    """Each upload that has brought this very work."""
    marks: ManualMarks
    """As they stood when it last ceased to count."""

    @property
    def assignment(self) -> str:
        return self.result.submission.assignment

    @property
    def sender(self) -> Sender:
        return self.result.submission.sent_by

    def is_same_work(self, result: Result) -> bool:
        """Whether the result is of this attempt, graded again."""
        old, new = self.result.submission, result.submission
        was, now = old.sent_by, new.sent_by
        return (
            self.result.work_digest == result.work_digest
            and old.submitted_at == new.submitted_at
            and (not new.problem or old.upload_id == new.upload_id)
            # The grading folder's own copy of the work comes as a plain folder.
            and ((was.id, was.channel) == (now.id, now.channel) or now.channel == Sender.FOLDER)
        )
