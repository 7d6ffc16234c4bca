"""Which counts, when a student's work is on record and a run brings some again."""

from autograder.model.note import Kind, Note
from autograder.model.result import Result
from autograder.model.row import Status
from autograder.model.submission import Submission
from autograder.record.folder import GradingFolder


def is_superseded(new: Submission, old: Submission) -> bool:
    """Whether an older, emptier or repeated download would undo the work on record."""
    if old.problem or new.given_alone:
        return False
    if new.problem is Status.NO_NOTEBOOK or (new.problem and old.given_alone):
        return True
    then, now = old.submitted_at, new.submitted_at
    if then and now and bool(then.tzinfo) == bool(now.tzinfo) and now < then:
        return True
    if 0 < new.serial < old.serial:
        return True
    # A plain folder is the instructor's own, so an earlier file that is put back there counts.
    is_repeat = set(new.seen) <= set(old.seen) and new.upload_id != old.upload_id
    return is_repeat and bool(new.platform or old.given_alone)


def following(new: Submission, old: Submission, folder: GradingFolder) -> Submission:
    """The new submission, with what only the record knows of its sender and their earlier files."""
    if old.platform and new.notebooks and new.notebooks == folder.kept(old).notebooks:
        return folder.kept(old)
    history = {"seen": sorted({*new.seen, *old.seen}), "serial": max(new.serial, old.serial)}
    sender = old.model_dump(include={"name", "platform", "origin"})
    return new.model_copy(update=history | (sender if old.platform and not new.platform else {}))


def warnings_on_replacing(new: Result, old: Result) -> list[Note]:
    """Work that is worse than what it replaces may be the wrong file."""
    if new.work_digest == old.work_digest:
        return [note for note in old.notes if note.is_a(Kind.REPLACES_BETTER)]
    if new.submission.problem or new.automatic_score >= old.automatic_score:
        return []
    return [Kind.REPLACES_BETTER.note(flag=True, score=old.automatic_score)]
