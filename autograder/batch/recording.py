"""Puts one graded job on record."""

from autograder.batch.plan import Job
from autograder.output.files import write_whole
from autograder.record.folder import GradingFolder
from autograder.record.gradebook import Gradebook
from autograder.record.precedence import warnings_on_replacing
from autograder.score.write_up import as_json
from autograder.vocabulary.result import Graded
from autograder.vocabulary.submission import UNKNOWN_ASSIGNMENT


def record(job: Job, graded: Graded, folder: GradingFolder, gradebook: Gradebook) -> None:
    result = graded.result
    result.timeout, result.fingerprint = job.timeout, job.fingerprint
    result.tests_digest, result.work_digest = job.tests_digest, job.work_digest
    if job.previous:
        gradebook.mark_stale(job.previous)
        result.notes += warnings_on_replacing(result, job.previous)
    result.submission = folder.keep(result.submission)
    for name, path in folder.notebooks_of(result).items():
        write_whole(path, as_json(graded.notebooks[name]).encode())
    gradebook.record(result, job.previous)
    if result.notebooks:
        gradebook.forget((result.submission.student, UNKNOWN_ASSIGNMENT))
