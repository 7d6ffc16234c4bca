"""Finds the attempts whose results are missing or could now differ, and grades them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from autograder.commands.term import Say, Term
from autograder.course.assignment import Assignment
from autograder.course.packages import installed_version
from autograder.grades.ledger import replaced_attempt
from autograder.model.errors import GraderError
from autograder.model.submission import Submission
from autograder.output.files import write_whole
from autograder.report.publish import compile_pages
from autograder.sandbox.launch import Launcher
from autograder.settings import Settings
from autograder.store.facts import Attempt, Basis, Grading, Maximum


class Job(NamedTuple):
    attempt: Attempt
    student: str
    basis: Basis


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    timeout: float | None = None
    """As given for this run. Without it, work keeps any longer limit that it has had."""
    force: bool = False
    unconfined: bool = False


def plan(
    term: Term, assignments: Mapping[str, Assignment], arrived: Set[str], options: Options
) -> Iterator[Job]:
    """The attempts that count, and those that they replace and are compared with.

    New limits apply only to the work that `arrived`, which is named by its folders.
    """
    ledger, limits = term.ledger(), Settings.of(term.course, options.timeout).limits
    bases, planned = ledger.facts.bases(), set()
    described = repr(replace(limits, timeout=1))
    for case in (case for case in ledger.filing.cases if case.assignment in assignments):
        longest = max((bases[a.id].timeout for a in case.attempts if a.id in bases), default=0)
        timeout = options.timeout or max(limits.timeout, longest)
        tests = assignments[case.assignment].digest
        for attempt in filter(None, [case.attempt, replaced_attempt(case)]):
            old = bases.get(attempt.id)
            is_due = (
                options.force
                or not old
                or old.tests != tests
                or any(installed_version(name) != then for name, then in old.packages.items())
                or (attempt.folder in arrived and (old.limits, old.timeout) != (described, timeout))
            )
            can_run = attempt.notebooks and attempt.id not in planned
            if is_due and can_run and term.folder.handed_in(attempt).exists():
                planned.add(attempt.id)
                yield Job(
                    attempt, case.student, Basis(tests=tests, limits=described, timeout=timeout)
                )


def grade_jobs(
    term: Term,
    jobs: list[Job],
    assignments: dict[str, Assignment],
    launcher: Launcher,
    private: Iterable[Path],
    options: Options,
    say: Say,
    progress: Callable[[int, int], None],
) -> None:
    """Each result goes on record as it comes, so a run that is cut short loses none."""
    maxima = term.ledger().maxima
    changed = [each for each in assignments.values() if maxima.get(each.name) != each.max_score]
    if jobs:
        from autograder.score.pool import Pool  # Slow, and a run with nothing new needs none of it.
        from autograder.score.write_up import as_json

        hidden = [term.course.root, term.folder.root, *private]
        grader = Settings.of(term.course, options.timeout).grader(launcher, hidden)
        workers = min(options.jobs or _cores(), len(jobs))
        with Pool(grader, assignments, workers) as pool, ThreadPoolExecutor(1) as aside:
            if warning := grader.confinement(required=not options.unconfined):
                say(warning)
            names = sorted({job.attempt.assignment for job in jobs})
            for proof in pool.prove(names):
                tests = [test for manifest in proof.manifests for test in manifest.tests.values()]
                if tests and not any(test.proved for test in tests):
                    fault = proof.faults[0]
                    raise GraderError(f"{fault}\nIt passes no test at all, so nothing was graded.")
                for line in [
                    f"{fault}\nWork that fails this test is flagged." for fault in proof.faults
                ]:
                    say(line)
                if proof.exposed:
                    say(proof.exposed)
            work = [(_submission(term, job, assignments), job.basis.timeout) for job in jobs]
            aside.submit(compile_pages)  # This process now mostly waits.
            for done, (index, graded) in enumerate(pool.grade(work), 1):
                attempt, _, basis = jobs[index]
                for name, notebook in graded.notebooks.items():
                    write_whole(term.folder.as_run(attempt, name), as_json(notebook).encode())
                basis = basis.model_copy(update={"packages": graded.packages})
                term.record.add(
                    Grading(
                        attempt=attempt.id,
                        assignment=attempt.assignment,
                        basis=basis,
                        result=graded.result,
                    )
                )
                progress(done, len(jobs))
    term.record.add(*(Maximum(assignment=each.name, points=each.max_score) for each in changed))


def _submission(term: Term, job: Job, assignments: Mapping[str, Assignment]) -> Submission:
    """With its notebooks under the names that their sources have now."""
    from autograder.repair.reading import read_notebook
    from autograder.repair.recognizing import Recognizer

    submission = term.folder.submission(job.attempt, job.student)
    names = [template.name for template in assignments[submission.assignment].templates]
    for name in [name for name in submission.notebooks if name not in names]:
        recognizer = Recognizer.of(term.course.source_folder, submission.assignment)
        key = recognizer.recognize(
            read_notebook(submission.notebooks[name], float("inf")).cells, name
        )
        submission.notebooks.setdefault(
            key.notebook if key else name, submission.notebooks.pop(name)
        )
    return submission


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
