"""Grades one submission: repair, run, score."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from autograder.course.assignment import Assignment
from autograder.notebooks.cells import Notebook, working_in
from autograder.repair.reading import Unreadable, read_notebook
from autograder.repair.steps import repair
from autograder.run.clock import Clock
from autograder.run.kernel import Kernel, Sandbox
from autograder.run.session import Budget
from autograder.score import write_up
from autograder.score.trial import Trial
from autograder.vocabulary.note import Kind, Note
from autograder.vocabulary.result import Graded, Result
from autograder.vocabulary.row import Status
from autograder.vocabulary.submission import Submission


@dataclass(frozen=True)
class Grader:
    sandbox: Sandbox
    shared_process: bool = False

    def with_timeout(self, seconds: float) -> "Grader":
        limits = replace(self.sandbox.limits, timeout=seconds)
        return replace(self, sandbox=replace(self.sandbox, limits=limits))

    def unconfined(self) -> str:
        """A warning if this system cannot confine students' code, and otherwise ""."""
        with self.sandbox.scratch({}) as folder:
            kernel = Kernel(self.sandbox, folder)
            kernel.close()
        if not kernel.gaps:
            return ""
        return (
            f"This system cannot fully confine students' code: it can {'; '.join(kernel.gaps)}. "
            "Grade work that you do not trust on a recent Linux."
        )

    def grade(self, submission: Submission, assignment: Assignment) -> Graded:
        result = Result(submission=submission, notes=[*submission.notes])
        files = submission.extras | assignment.support
        budget = Budget(Clock(self.sandbox.limits.timeout))
        given = {PurePosixPath(name).name for name in assignment.support}
        own = [name for name in submission.other_files if PurePosixPath(name).name not in given]
        trials = {}
        for template in assignment.templates:
            if path := submission.notebooks.get(template.name):
                try:
                    draft = repair(read_notebook(path, self.sandbox.limits.file_mb), template, own)
                except Unreadable as cause:
                    return failed(submission, Kind.BAD_FILE.note(file=path.name, cause=str(cause)))
                trials[template.name] = Trial(
                    draft, self.sandbox, budget, self.shared_process, files
                )

        # Tests find the supporting files in a folder that no student's code can write.
        with self.sandbox.scratch(assignment.support) as ours, working_in(ours):
            for step in (Trial.score, Trial.explain):
                # In a shared process a notebook may read what the one before it wrote.
                together = self.sandbox.scratch(files) if self.shared_process else None
                with together or contextlib.nullcontext() as folder:
                    for trial in trials.values():
                        step(trial, folder)

        notebooks = {}
        for template in assignment.templates:
            if template.name in trials:
                written = write_up.of_trial(trials[template.name])
            else:
                written = write_up.of_missing(template)
            notebooks[template.name] = written.notebook
            result.notebooks.append(template.name)
            result.questions += written.questions
            about = template.name if len(assignment.templates) > 1 else ""
            result.notes += [note.model_copy(update={"notebook": about}) for note in written.notes]
        return Graded(result, notebooks)

    def grade_notebooks(self, notebooks: dict[str, Notebook], assignment: Assignment) -> Result:
        """Grade notebooks that exist only in memory, such as the solution."""
        with self.sandbox.scratch({}) as folder:
            paths = {name: folder / f"{name}.ipynb" for name in notebooks}
            for name, path in paths.items():
                path.write_text(write_up.as_json(notebooks[name]), "utf-8")
            submission = Submission(student="", assignment=assignment.name, notebooks=paths)
            return self.grade(submission, assignment).result

    def solution_fault(self, assignment: Assignment) -> str:
        """Why the instructor's own solution loses marks here, or "" if it does not."""
        solved = {template.name: template.solved() for template in assignment.templates}
        for question in self.grade_notebooks(solved, assignment).questions:
            if not question.by_hand and question.score != question.points:
                reason = question.failure and (question.failure.actual, question.failure.difference)
                return (
                    f"The solution of {assignment.name} fails its own test {question.id!r}. "
                    + " ".join(reason or ())
                ).strip()
        return ""


def failed(submission: Submission, cause: Note) -> Graded:
    unreadable = submission.model_copy(update={"problem": Status.UNREADABLE})
    return Graded(Result(submission=unreadable, notes=[*submission.notes, cause]), {})
