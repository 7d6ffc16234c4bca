"""Grades a plan's jobs."""

import contextlib
import os
from collections.abc import Callable, Iterator
from itertools import chain

from autograder.batch.plan import Job
from autograder.course.assignment import Assignment
from autograder.model.errors import GraderError
from autograder.model.result import Graded, Result
from autograder.report.publish import compile_pages
from autograder.score.grader import Grader
from autograder.score.pool import Pool
from autograder.score.proof import Proof


@contextlib.contextmanager
def grading(
    jobs: list[Job],
    grader: Grader,
    assignments: dict[str, Assignment],
    workers: int | None,
    say: Callable[[str], None],
) -> Iterator[Iterator[tuple[Job, Graded]]]:
    """Each job with its result, as they finish. What would stop the run is raised on entry."""
    runnable = [job for job in jobs if not job.submission.problem]
    hopeless = (
        (job, Graded(Result(submission=job.submission, notes=job.submission.notes), {}))
        for job in jobs
        if job.submission.problem
    )
    with Pool(grader, assignments, max(1, min(workers or _cores(), len(runnable)))) as pool:
        if runnable and (warning := grader.unconfined()):
            say(warning)
        names = sorted({job.submission.assignment for job in runnable})
        for proof in pool.prove(names, meanwhile=compile_pages):
            _judge(proof, say)
        finished = pool.grade([(job.submission, job.timeout) for job in runnable])
        yield chain(hopeless, ((runnable[index], graded) for index, graded in finished))


def _judge(proof: Proof, say: Callable[[str], None]) -> None:
    tests = [test for manifest in proof.manifests for test in manifest.tests.values()]
    if tests and not any(test.proved for test in tests):
        raise GraderError(f"{proof.faults[0]}\nIt passes no test at all, so nothing was graded.")
    for fault in proof.faults:
        say(f"{fault}\nWork that fails this test is flagged.")
    if proof.exposed:
        say(proof.exposed)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
