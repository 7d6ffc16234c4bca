"""Grades one submission: repair, decide, explain."""

import contextlib
import os
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from autograder.course.assignment import Assignment
from autograder.course.packages import installed_version, packages_in
from autograder.model.errors import Unconfined
from autograder.model.note import Kind, Note
from autograder.model.result import Graded, Result
from autograder.model.row import Status
from autograder.model.submission import Submission
from autograder.notebooks.cells import Notebook, working_in
from autograder.repair.draft import Draft
from autograder.repair.files import with_usual_names
from autograder.repair.reading import Unreadable, read_notebook
from autograder.repair.steps import repair
from autograder.sandbox import probe
from autograder.sandbox.guard.policy import Gap, Policy
from autograder.sandbox.renamed import SCIPY
from autograder.sandbox.sandbox import Sandbox, files_left_in
from autograder.score import write_up
from autograder.score.decide import decide
from autograder.score.explain import explain
from autograder.score.notes import scoring_notes
from autograder.score.proof import Proof, prove
from autograder.score.trial import Trial
from autograder.score.versions import identify_answers


@dataclass(frozen=True)
class Grader:
    sandbox: Sandbox
    all_inside: bool = False
    """Run every test in the notebook's own process, as a student's kernel does."""

    def under(self, policy: Policy) -> "Grader":
        return replace(self, sandbox=replace(self.sandbox, policy=policy))

    def with_timeout(self, seconds: float) -> "Grader":
        policy = self.sandbox.policy
        return self.under(replace(policy, limits=replace(policy.limits, timeout=seconds)))

    def confinement(self, *, required: bool = True) -> str:
        """A warning if this machine cannot fully confine students' code, and otherwise "".

        If it is `required`, refuses one on which that code could reach files or the network.
        """
        gaps = probe.gaps(self.sandbox)
        grave = [gap for gap in gaps if gap not in (Gap.MEMORY, Gap.PROCESSES)]
        # The variable is for `make` and the tests, where all work is ours.
        if grave and required and not os.environ.get("AUTOGRADER_UNCONFINED"):
            raise Unconfined(
                f"Nothing was graded, because on this machine students' code could "
                f"{'; '.join(grave)}. Grade in the container, as docs/laptops.md describes:\n"
                "  docker compose run --rm --build autograder grade\n"
                "The work is kept in the grading folder, so that command finishes the job. "
                "If you trust every submission, add --unconfined."
            )
        warning = f"This machine cannot fully confine students' code: it can {'; '.join(gaps)}."
        return warning if gaps else ""

    def prove(self, assignment: Assignment) -> Proof:
        """Do this once, and grade with the manifests that it gives."""
        return prove(assignment, self.sandbox, all_inside=self.all_inside)

    def grade(self, submission: Submission, assignment: Assignment) -> Graded:
        given = {PurePosixPath(name).name for name in assignment.support}
        own = [name for name in submission.other_files if PurePosixPath(name).name not in given]
        drafts, not_python = {}, None
        for template in assignment.templates:
            if path := submission.notebooks.get(template.name):
                try:
                    saved = read_notebook(path, self.sandbox.policy.limits.file_mb)
                except Unreadable as cause:
                    return failed(submission, Kind.BAD_FILE.note(file=path.name, cause=str(cause)))
                drafts[template.name] = repair(saved, template, own, submission.student)
                if saved.not_python:
                    not_python = Kind.BAD_FILE.note(file=path.name, cause=saved.not_python)
        code = "\n".join(cell.fullest for draft in drafts.values() for cell in draft.cells)
        files = [*submission.extras, *assignment.support]
        if "scipy" in code or any(name.endswith(".py") for name in files):
            self.sandbox.preload(SCIPY)  # Once a class, and with its old names.
        # Tests find the supporting files in a folder that no student's code can write.
        with self.sandbox.scratch(assignment.given) as ours, working_in(ours):
            graded = self._grade(submission, assignment, drafts, code)
        # Python under another language's kernel is graded as any other, and earns its marks.
        if not_python and not graded.result.automatic_score:
            return failed(submission, not_python)
        return graded

    def grade_notebooks(self, notebooks: dict[str, Notebook], assignment: Assignment) -> Result:
        """Grade notebooks that exist only in memory."""
        with self.sandbox.scratch({}) as folder:
            paths = {name: folder / f"{name}.ipynb" for name in notebooks}
            for name, path in paths.items():
                path.write_text(write_up.as_json(notebooks[name]), "utf-8")
            submission = Submission(student="", assignment=assignment.name, notebooks=paths)
            return self.grade(submission, assignment).result

    def _grade(
        self, submission: Submission, assignment: Assignment, drafts: dict[str, Draft], code: str
    ) -> Graded:
        theirs, renamings = with_usual_names(
            submission.extras, assignment.students_files, assignment.given, code
        )
        result = Result(notes=[*submission.notes, *renamings])
        absent = sorted(assignment.students_files - theirs.keys())
        result.notes += [Kind.FILE_MISSING.note(flag=True, file=name) for name in absent]
        notebooks = {}
        # A notebook may read what the one before it wrote. Hidden tests' traces stay in `files`.
        files = safe_files = theirs | assignment.given
        limit = self.sandbox.policy.limits.timeout
        with contextlib.ExitStack() as folders:
            for template in assignment.templates:
                if draft := drafts.get(template.name):
                    result.version = draft.version or result.version
                    trial = Trial(template, self.sandbox, folders)
                    decision = decide(draft, trial, files)
                    feedback = explain(draft, trial, decision, safe_files)
                    written = write_up.of_decision(draft, decision, feedback)
                    notes = [*draft.notes, *scoring_notes(draft, decision, feedback, limit)]
                    if template is not assignment.templates[-1]:
                        files = files_left_in(decision.counted.folder)
                        safe_files = files_left_in(feedback.shown.folder)
                else:
                    written = write_up.of_missing(template)
                    notes = [Kind.NOTEBOOK_MISSING.note(flag=True)]
                notebooks[template.name] = written.notebook
                result.notebooks.append(template.name)
                result.questions += written.questions
                about = template.name if len(assignment.templates) > 1 else ""
                result.notes += [note.model_copy(update={"notebook": about}) for note in notes]
        own = (cell.fullest for draft in drafts.values() for cell in draft.students_code)
        packages = {name: installed_version(name) for name in sorted(packages_in(own))}
        identify_answers(result, notebooks, submission)
        return Graded(result, notebooks, packages)


def failed(submission: Submission, cause: Note) -> Graded:
    return Graded(Result(problem=Status.UNREADABLE, notes=[*submission.notes, cause]), {})
