"""Puts one graded job on record."""

from autograder.batch.plan import Job
from autograder.model.result import Graded
from autograder.model.submission import UNKNOWN_ASSIGNMENT
from autograder.output.files import write_whole
from autograder.record.attempt import Attempt
from autograder.record.precedence import warnings_on_replacing
from autograder.record.term import Term
from autograder.record.versions import identify_answers
from autograder.score.write_up import as_json


def record(job: Job, graded: Graded, previous: Attempt | None, term: Term) -> None:
    result, folder, gradebook = graded.result, term.folder, term.gradebook
    result.timeout, result.fingerprint = job.timeout, job.fingerprint
    result.tests_digest, result.work_digest = job.tests_digest, job.work_digest
    identify_answers(graded)
    if previous:
        if not previous.is_same_work(result):
            folder.shelve(previous.id, previous.result)
        gradebook.mark_stale(previous)
        result.notes += warnings_on_replacing(result, previous.result)
    result.submission = folder.keep(result.submission)
    for name, path in folder.notebooks_of(result).items():
        write_whole(path, as_json(graded.notebooks[name]).encode())
    gradebook.record(result, previous)
    if result.notebooks:
        gradebook.forget((result.submission.student, UNKNOWN_ASSIGNMENT))
