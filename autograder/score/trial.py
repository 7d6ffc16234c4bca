"""Runs one reading of a notebook, in a fresh process."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.manifest import Place
from autograder.course.template import Template
from autograder.notebooks import cells
from autograder.repair.draft import Placed
from autograder.sandbox.clock import SHORTEST, Clock
from autograder.sandbox.reply import ErrorReport
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.session import CellRun, Session
from autograder.score.outside import Outside
from autograder.score.readings import Reading, Step
from autograder.score.verdict import Verdict


def points(test: Placed) -> float:
    return cells.points(test.master) or 0.0


@dataclass
class Outcome:
    reading: Reading
    folder: Path
    """With the files that the code wrote."""
    runs: dict[Step, CellRun] = field(default_factory=dict)
    verdicts: dict[Step, Verdict] = field(default_factory=dict)
    seconds: dict[Placed, float] = field(default_factory=dict)
    modules: list[str] = field(default_factory=list)

    @property
    def by_test(self) -> dict[Placed, Verdict]:
        return {step.cell: verdict for step, verdict in self.verdicts.items()}

    @property
    def score(self) -> float:
        return round(sum(v.earned(points(test)) for test, v in self.by_test.items()), 9)

    @property
    def lost(self) -> list[Placed]:
        return [test for test, v in self.by_test.items() if not v.passes(points(test))]

    @property
    def errors(self) -> dict[Placed, ErrorReport]:
        """Each cell's first."""
        return {step.cell: run.error for step, run in reversed(self.runs.items()) if run.error}

    @property
    def errors_behind_losses(self) -> list[ErrorReport]:
        """Those of the lost tests, of the calls that they made, and of the cells."""
        lost = [self.by_test[test] for test in self.lost]
        met = [error for verdict in lost for error in (verdict.error, *verdict.met) if error]
        return [*met, *self.errors.values()]

    @property
    def missed_a_file(self) -> bool:
        return any("FileNotFoundError" in error.said for error in self.errors_behind_losses)


@dataclass
class Trial:
    """All the runs of one notebook."""

    template: Template
    sandbox: Sandbox
    folders: contextlib.ExitStack
    list_modules: bool = False
    _overran: set[Placed] = field(default_factory=set)

    def run(self, reading: Reading, files: Mapping[str, Path], *, keep: bool = False) -> Outcome:
        """A test must pass wherever it runs. Its two runs share no process, and so no state."""
        outcome = self._run(reading, files, {Place.OUTSIDE}, keep)
        if Place.BOTH not in self.template.manifest.places:
            return outcome
        second = self._run(reading, files, {Place.OUTSIDE, Place.BOTH}, keep=False)
        for step, inside in outcome.verdicts.items():
            if self._place(step) is Place.BOTH:
                outcome.verdicts[step] = _worse(inside, second.verdicts[step], points(step.cell))
        return outcome

    def _run(
        self, reading: Reading, files: Mapping[str, Path], outside: set[Place], keep: bool
    ) -> Outcome:
        outcome = Outcome(reading, self.folders.enter_context(self.sandbox.scratch(files)))
        clock, judge = Clock(self.sandbox.policy.limits.timeout), None
        session = Session(
            self.sandbox, outcome.folder, keep=keep, forgives_paths=reading.forgives_paths
        )
        with contextlib.closing(session):
            for step in reading.steps:
                is_outside = step.cell.is_test and self._place(step) in outside
                if is_outside and not judge:
                    judge = Outside(session, self.template)
                usual = self.template.manifest.seconds.get(step.cell.key, 0.0)
                seconds = self._allowance(step.cell, clock, usual)
                session.start_step(seconds)
                if judge and is_outside:
                    outcome.verdicts[step] = judge.run(step.code, seconds)
                elif step.cell.is_test:
                    outcome.verdicts[step] = _as_verdict(session.run(step.code))
                else:
                    outcome.runs[step] = session.run(step.code)
                outcome.seconds[step.cell] = spent = session.spent()
                clock.charge(spent, usual, halted=bool(session.halt))
                if session.halt and spent >= seconds:
                    self._overran.add(step.cell)
            if self.list_modules:
                outcome.modules = session.modules_loaded()
        return outcome

    def _allowance(self, cell: Placed, clock: Clock, usual: float) -> float:
        """What has overrun once is not waited for again."""
        share = min(clock.share(), SHORTEST) if cell in self._overran else clock.share()
        return max(share, clock.assured(usual)) if cell.master else share

    def _place(self, step: Step) -> Place:
        return self.template.manifest.tests[step.cell.grade_id].place


def _as_verdict(run: CellRun) -> Verdict:
    printed = "".join(text for kind, text in run.outputs if kind == "text")
    return Verdict(printed, run.value, run.error, run.error.as_failure() if run.error else None)


def _worse(inside: Verdict, outside: Verdict, worth: float) -> Verdict:
    if inside.error:
        # Where both met the same error, the outside one also knows the call and its result.
        return outside if outside.error and outside.error.name == inside.error.name else inside
    outside.disputed = bool(outside.error) or outside.earned(worth) < inside.earned(worth)
    return outside if outside.disputed else inside
