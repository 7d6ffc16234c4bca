"""Runs the instructor's solution, to learn where each test can run and how long it takes."""

import contextlib
import json
from dataclasses import replace
from typing import NamedTuple

from autograder.course.assignment import Assignment
from autograder.course.manifest import Manifest, Place
from autograder.course.template import Template
from autograder.notebooks.cells import working_in
from autograder.repair.reading import parse_notebook
from autograder.repair.steps import repair
from autograder.sandbox.reply import ErrorReport
from autograder.sandbox.sandbox import Sandbox, files_left_in
from autograder.score.readings import faithful
from autograder.score.trial import Outcome, Trial, points

# The solution sets the pace, so it gets a minute a cell even where students get less.
_SECONDS = 180


class Proof(NamedTuple):
    name: str
    manifests: list[Manifest]
    faults: list[str]
    """For its author: each test that the solution fails, with the cause and the remedy."""

    @property
    def exposed(self) -> str:
        """A warning that lists the tests which lose their isolation, or ""."""
        names = [
            name
            for manifest in self.manifests
            for name, test in manifest.tests.items()
            if test.place is Place.INSIDE
        ]
        return bool(names) * (
            f"{self.name}: these tests need live objects, so they run only in the "
            f"student's process, where that code could tamper with them: {', '.join(names)}."
        )


def prove(assignment: Assignment, sandbox: Sandbox, *, all_inside: bool) -> Proof:
    limits = replace(sandbox.policy.limits, timeout=max(sandbox.policy.limits.timeout, _SECONDS))
    sandbox = replace(sandbox, policy=replace(sandbox.policy, limits=limits))
    files, manifests, faults = assignment.support, [], []
    with (
        sandbox.scratch(assignment.given) as ours,
        working_in(ours),
        contextlib.ExitStack() as kept,
    ):

        def run(template: Template, manifest: Manifest) -> Outcome:
            template = replace(template, manifest=manifest)
            draft = repair(parse_notebook(json.dumps(template.solved()).encode()), template)
            trial = Trial(template, sandbox, kept, list_modules=True)
            return trial.run(faithful(draft)[0], files)

        for template in assignment.templates:
            manifest = template.manifest
            manifest = manifest.moved_inside(set(manifest.tests) if all_inside else set())
            sandbox.preload(sorted(manifest.modules))
            outcome = run(template, manifest)
            if sandbox.preload(outcome.modules):  # Its times included those imports.
                outcome = run(template, manifest)
            while outcome.lost and (closer := _closer_to_nbgrader(manifest, outcome)) != manifest:
                manifest, outcome = closer, run(template, closer)
            manifests.append(_settled(manifest, outcome))
            faults += [_fault(assignment, outcome, test.grade_id) for test in outcome.lost]
            files = files_left_in(outcome.folder)
    return Proof(assignment.name, manifests, faults)


def _closer_to_nbgrader(manifest: Manifest, outcome: Outcome) -> Manifest:
    """The tests in place; then the failing ones inside; then those above, which they may need."""
    if manifest.tests_can_wait:
        return replace(manifest, tests_can_wait=False)
    lost = {test.grade_id for test in outcome.lost}
    if (moved := manifest.moved_inside(lost)) != manifest:
        return moved
    undefined = [t.grade_id for t, v in outcome.by_test.items() if v.failure and v.failure.missing]
    above = list(manifest.tests)[: list(manifest.tests).index(undefined[-1])] if undefined else []
    return manifest.moved_inside({n for n in above if manifest.tests[n].place is Place.OUTSIDE})


def _settled(manifest: Manifest, outcome: Outcome) -> Manifest:
    failed = {t.grade_id: replace(manifest.tests[t.grade_id], proved=False) for t in outcome.lost}
    seconds = {cell.key: spent for cell, spent in outcome.seconds.items()}
    return replace(manifest.with_tests(failed), seconds=seconds)


def _fault(assignment: Assignment, outcome: Outcome, name: str) -> str:
    (test,) = (test for test in outcome.lost if test.grade_id == name)
    verdict = outcome.by_test[test]
    steps = [step.cell for step in outcome.reading.steps]
    earlier = [(c, e) for c, e in outcome.errors.items() if steps.index(c) < steps.index(test)]
    opening = f"The solution of {assignment.name} fails its own test {name!r}."
    if not verdict.error:
        return (
            f"{opening} The test ends in {verdict.value!r}, which counts as its marks out of "
            f"{points(test):g}. If that is not meant, end the cell with an `assert`."
        )
    if earlier and verdict.failure and (verdict.failure.missing or verdict.failure.unanswered):
        cell, error = earlier[-1]
        where = cell.grade_id or cell.source.partition("\n")[0][:40]
        return f"{opening} Before it, the cell {where!r} failed: {_cause_and_remedy(error)}"
    return f"{opening} {_cause_and_remedy(verdict.error)}"


def _cause_and_remedy(error: ErrorReport) -> str:
    remedies = {
        "Out of time": "Make it quicker, or raise the timeout in c.Autograder.limits.",
        "ModuleNotFoundError": "Install the package; a private one cannot be used in a notebook.",
        "FileNotFoundError": "Put the file in the assignment's folder.",
        "PermissionError": "Notebooks are graded with no network, and can read only their folder.",
        "NotImplementedError": "Write the solution between BEGIN SOLUTION and END SOLUTION.",
    }
    remedy = remedies.get(error.name, "Mend the solution or the test.")
    if (failure := error.failure) and failure.call:
        return f"{failure.call} gives {failure.actual}, not {failure.expected}. {remedy}"
    if failure and failure.missing:
        return f"{failure.missing} is not defined. Define it above the test."
    return " ".join(filter(None, [f"{error}.", error.where, remedy]))
