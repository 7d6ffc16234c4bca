"""One run of `autograder grade`: collect, repair, run, score, record, report."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from autograder.collect import collect
from autograder.course.assignment import Assignment, load_assignment
from autograder.course.folder import Course, choose_assignment
from autograder.output.files import write_whole
from autograder.record.folder import GradingFolder
from autograder.record.gradebook import Gradebook, Key, key_of, open_gradebook
from autograder.record.policy import load_policy
from autograder.record.precedence import following, is_superseded, told_apart, warnings_on_replacing
from autograder.record.standing import read_standings
from autograder.repair.recognizing import Recognizer
from autograder.repair.sorting import sort_uploads
from autograder.report.publish import publish
from autograder.run.launch import Launcher
from autograder.score.grader import Grader
from autograder.score.pool import Pool
from autograder.score.write_up import as_json
from autograder.settings import Settings
from autograder.vocabulary.errors import GraderError
from autograder.vocabulary.result import Graded, Result
from autograder.vocabulary.submission import UNKNOWN_ASSIGNMENT, Submission
from autograder.vocabulary.summary import Summary


def run_batch(
    course: Course,
    launcher: Launcher,
    paths: Sequence[Path],
    folder: GradingFolder,
    *,
    assignment: str | None,
    jobs: int | None,
    timeout: float | None,
    shared_process: bool,
    say: Callable[[str], None],
    progress: Callable[[int, int], None],
) -> Summary:
    settings = Settings.of(course, timeout)
    policy = load_policy(course.deadlines_file)
    known = course.assignment_names()
    only = choose_assignment(assignment, known) if assignment else None
    recognizer = Recognizer.of(course.source_folder)
    collection = collect(
        paths,
        Path(tempfile.mkdtemp(dir=launcher.scratch_root)),
        skip=[folder.root, course.source_folder, course.release_folder],
        limits=settings.archive_limits,
        assignments={name for key in recognizer.keys for name in key},
    )
    submissions = sort_uploads(collection.uploads, recognizer, only, settings.limits.file_mb)
    if not submissions:
        skipped = "".join(f"\n  {name}: {reason}" for name, reason in collection.skipped[:10])
        raise GraderError(f"There is no submission in {', '.join(map(str, paths))}.{skipped}")
    names = sorted({item.assignment for item in submissions} & set(known))
    assignments = {name: load_assignment(course, name) for name in names}
    grader = settings.grader(launcher, [course.root, folder.root, *paths], shared_process)

    with folder.opened(say), open_gradebook(folder.database, course.course_id) as gradebook:
        earlier = read_standings(gradebook, policy)
        run = _Run(folder, gradebook, grader, assignments, [each.result for each in earlier])
        submissions = [run.identified(item) for item in submissions]
        pending = run.pending(submissions, say)
        for done in run.grade(pending, jobs or _cores(), say):
            progress(done, len(pending))
        rows = [standing.row for standing in publish(folder, gradebook, policy)]
        folder.unfinished.unlink(missing_ok=True)

    for warning in policy.warnings(known, {row.student for row in rows}):
        say(warning)
    concerned = {(item.student, item.assignment) for item in (*submissions, *pending)}
    before = [standing.row for standing in earlier]
    return Summary.of(folder.root, before, rows, concerned, len(pending), collection.skipped)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Run:
    def __init__(
        self,
        folder: GradingFolder,
        gradebook: Gradebook,
        grader: Grader,
        assignments: dict[str, Assignment],
        previous: list[Result],
    ) -> None:
        self._folder, self._gradebook, self._grader = folder, gradebook, grader
        self._assignments = assignments
        self._previous = {key_of(result): result for result in previous}
        self._work_digests: dict[Key, str] = {}
        self._fingerprints: dict[Key, str] = {}

    def identified(self, item: Submission) -> Submission:
        previous = self._previous.get((item.student, item.assignment))
        return told_apart(item, previous.submission) if previous else item

    def pending(
        self, submissions: list[Submission], say: Callable[[str], None]
    ) -> list[Submission]:
        """What is new or changed, and every earlier submission whose tests have changed."""
        current, superseded = {}, []
        for item in submissions:
            key = (item.student, item.assignment)
            if not (previous := self._previous.get(key)):
                current[key] = item
            elif is_superseded(item, previous.submission):
                superseded.append(item.student)
            else:
                current[key] = following(item, previous.submission, self._folder)
        if superseded:
            say(
                "Some files are older than the work on record, or repeat an earlier attempt. That "
                f"work was kept, for: {', '.join(superseded)}. To replace it, name the notebook "
                "<student>.ipynb and give it as a path of its own."
            )
        for key, result in self._previous.items():
            if key[1] in self._assignments and result.tests_digest != self._digest(key[1]):
                current.setdefault(key, self._folder.kept(result.submission))
        for key, item in current.items():
            self._work_digests[key] = _work_digest(item)
            self._fingerprints[key] = self._fingerprint(item, self._work_digests[key])
        return [item for key, item in current.items() if not self._is_done(key)]

    def grade(
        self, pending: list[Submission], jobs: int, say: Callable[[str], None]
    ) -> Iterator[int]:
        """Grade and record each submission, yielding how many are done."""
        runnable = [item for item in pending if not item.problem]
        workers = max(1, min(jobs, len(runnable)))
        with Pool(self._grader, self._assignments, workers) as pool:
            if runnable:
                self._check_solutions(pool.solution_faults(), say)
            self._folder.unfinished.touch()
            for assignment in self._assignments.values():
                self._gradebook.sync(assignment)
            for item in pending:
                if item.problem:
                    self._record(Graded(Result(submission=item, notes=item.notes), {}))
            for done, graded in enumerate(pool.grade(runnable), len(pending) - len(runnable) + 1):
                self._record(graded)
                yield done

    def _check_solutions(self, faults: list[str], say: Callable[[str], None]) -> None:
        if warning := self._grader.unconfined():
            say(warning)
        for fault in faults:
            if not self._grader.shared_process:
                raise GraderError(
                    f"{fault}\nNothing was graded. If the tests need the student's live objects, "
                    "add --shared-process; if the solution is slow, raise --timeout."
                )
            say(fault)

    def _record(self, graded: Graded) -> None:
        result, key = graded.result, key_of(graded.result)
        result.work_digest = self._work_digests[key]
        if previous := self._previous.get(key):
            self._gradebook.mark_stale(previous)
            result.notes += warnings_on_replacing(result, previous)
        result.fingerprint, result.tests_digest = self._fingerprints[key], self._digest(key[1])
        result.submission = self._folder.keep(result.submission)
        for name, path in self._folder.notebooks_of(result).items():
            write_whole(path, as_json(graded.notebooks[name]).encode())
        self._gradebook.record(result, previous)
        if result.notebooks and (key[0], UNKNOWN_ASSIGNMENT) in self._previous:
            self._gradebook.forget((key[0], UNKNOWN_ASSIGNMENT))

    def _is_done(self, key: Key) -> bool:
        previous = self._previous.get(key)
        return (
            previous is not None
            and previous.fingerprint == self._fingerprints[key]
            and all(path.exists() for path in self._folder.notebooks_of(previous).values())
        )

    def _digest(self, assignment: str) -> str:
        return self._assignments[assignment].digest if assignment in self._assignments else ""

    def _fingerprint(self, item: Submission, work_digest: str) -> str:
        settings = (self._grader.sandbox.limits, self._grader.shared_process)
        described = item.model_dump_json(exclude={"notebooks", "extras"})
        parts = f"{self._digest(item.assignment)}{settings}{described}{work_digest}"
        return hashlib.sha256(parts.encode()).hexdigest()


def _work_digest(item: Submission) -> str:
    digest = hashlib.sha256()
    for name, path in sorted([*item.notebooks.items(), *item.extras.items()]):
        content = path.read_bytes() if path.is_file() else b""
        digest.update(ascii(name).encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()
