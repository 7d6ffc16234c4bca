"""Grades many submissions side by side."""

import multiprocessing
import signal
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextvars import ContextVar
from itertools import islice
from types import TracebackType

from autograder.course.assignment import Assignment
from autograder.course.manifest import Manifest
from autograder.model.errors import GraderError, is_disk_full
from autograder.model.note import Kind
from autograder.model.result import Graded
from autograder.model.submission import Submission
from autograder.sandbox.launch import can_fork, exit_with_parent
from autograder.score.grader import Grader, failed
from autograder.score.proof import Proof

_WORK: ContextVar[tuple[Grader, dict[str, Assignment]]] = ContextVar("work")


def _start_worker(grader: Grader, assignments: dict[str, Assignment]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    exit_with_parent()
    _WORK.set((grader, assignments))


def _grade(submission: Submission, timeout: float, manifests: list[Manifest]) -> Graded:
    grader, assignments = _WORK.get()
    grader = grader.with_timeout(timeout)
    try:
        return grader.grade(
            submission, assignments[submission.assignment].with_manifests(manifests)
        )
    except Exception as error:  # One odd file must not stop the class, nor score a silent zero.
        if isinstance(error, GraderError) or is_disk_full(error):
            raise
        return failed(submission, Kind.GRADER_FAILED.note(error=f"{type(error).__name__}: {error}"))


def _prove(assignment: str) -> Proof:
    grader, assignments = _WORK.get()
    return grader.prove(assignments[assignment])


class Pool:
    def __init__(self, grader: Grader, assignments: dict[str, Assignment], jobs: int) -> None:
        self._jobs = jobs
        self._manifests: dict[str, list[Manifest]] = {}
        context = multiprocessing.get_context("fork" if can_fork() else "spawn")
        self._executor = ProcessPoolExecutor(jobs, context, _start_worker, (grader, assignments))

    def __enter__(self) -> "Pool":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._executor.shutdown(cancel_futures=True)
        if isinstance(error, BrokenProcessPool):
            raise GraderError("A grading process was killed. Run the same command to finish.")

    def prove(self, assignments: list[str]) -> list[Proof]:
        """Before any of their submissions is graded."""
        proofs = list(self._executor.map(_prove, assignments))
        self._manifests |= {proof.name: proof.manifests for proof in proofs}
        return proofs

    def grade(self, work: list[tuple[Submission, float]]) -> Iterator[tuple[int, Graded]]:
        """Each submission within its time limit. Yields its index and result as it finishes.

        Few are under way at once, so memory does not grow with the class.
        """
        waiting = enumerate(work)
        running: dict[Future[Graded], int] = {}
        while True:
            for index, (item, timeout) in islice(waiting, 3 * self._jobs - len(running)):
                manifests = self._manifests[item.assignment]
                running[self._executor.submit(_grade, item, timeout, manifests)] = index
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
