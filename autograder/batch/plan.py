"""What needs grading: new work, and old work whose result could now be different."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from autograder.course.assignment import Assignment
from autograder.course.packages import installed_version
from autograder.model.result import Result
from autograder.model.submission import Submission
from autograder.record.folder import GradingFolder
from autograder.record.gradebook import Key
from autograder.record.precedence import following, is_superseded
from autograder.settings import Settings


@dataclass(frozen=True)
class Job:
    submission: Submission
    previous: Result | None
    timeout: float
    tests_digest: str
    work_digest: str
    fingerprint: str

    @property
    def key(self) -> Key:
        return self.submission.student, self.submission.assignment


@dataclass(frozen=True)
class Planner:
    folder: GradingFolder
    assignments: dict[str, Assignment]
    recorded: dict[Key, Result]
    settings: Settings
    timeout: float | None
    """As given for this run. Without it, work keeps any longer limit that it has had."""
    force: bool

    def jobs(self, submissions: list[Submission], say: Callable[[str], None]) -> list[Job]:
        current = self._current(submissions, say)
        for key, result in self.recorded.items():
            if key[1] in self.assignments and self._is_outdated(result):
                current.setdefault(key, self.folder.kept(result.submission))
        jobs = [self._job(item, self.recorded.get(key)) for key, item in current.items()]
        return [job for job in jobs if not self._is_done(job)]

    def _current(
        self, submissions: list[Submission], say: Callable[[str], None]
    ) -> dict[Key, Submission]:
        current, superseded = {}, []
        for item in submissions:
            key = (item.student, item.assignment)
            if not (previous := self.recorded.get(key)):
                current[key] = item
            elif is_superseded(item, previous.submission):
                superseded.append(item.student)
            else:
                current[key] = following(item, previous.submission, self.folder)
        if superseded:
            say(
                "Some files are older than the work on record, or repeat an earlier attempt. That "
                f"work was kept, for: {', '.join(superseded)}. To replace it, name the notebook "
                "<student>.ipynb and give it as a path of its own."
            )
        return current

    def _job(self, item: Submission, previous: Result | None) -> Job:
        limits = self.settings.limits
        timeout = self.timeout or max(limits.timeout, previous.timeout if previous else 0)
        settings = replace(limits, timeout=float(timeout))
        tests, work = self._digest(item.assignment), _work_digest(item)
        described = item.model_dump_json(exclude={"notebooks", "extras", "student", "sender"})
        fingerprint = hashlib.sha256(f"{tests}{settings}{described}{work}".encode()).hexdigest()
        return Job(item, previous, timeout, tests, work, fingerprint)

    def _is_outdated(self, result: Result) -> bool:
        """Whether the tests, the grader or a package that the work imports has changed."""
        return (
            self.force
            or result.tests_digest != self._digest(result.submission.assignment)
            or any(installed_version(name) != then for name, then in result.packages.items())
        )

    def _is_done(self, job: Job) -> bool:
        return (
            job.previous is not None
            and job.previous.fingerprint == job.fingerprint
            and not self._is_outdated(job.previous)
            and all(path.exists() for path in self.folder.notebooks_of(job.previous).values())
        )

    def _digest(self, assignment: str) -> str:
        return self.assignments[assignment].digest if assignment in self.assignments else ""


def _work_digest(item: Submission) -> str:
    digest = hashlib.sha256()
    for name, path in sorted([*item.notebooks.items(), *item.extras.items()]):
        content = path.read_bytes() if path.is_file() else b""
        digest.update(ascii(name).encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()
