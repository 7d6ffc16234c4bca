"""The runs of one notebook that decide its score, and the run that explains it.

Whatever the student will see comes from a process that has met no hidden test. Code that has met
one could keep its inputs, and show them later.
"""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.checks.checker import Failure
from autograder.notebooks import cells, syntax
from autograder.repair.draft import Draft, Placed
from autograder.run.clock import SCRATCH
from autograder.run.kernel import Sandbox
from autograder.run.session import Budget, CellRun, Session
from autograder.score.judges import InsideJudge, Judge, OutsideJudge, Verdict
from autograder.score.rules import earned

_CHECKED_NAME = re.compile(r"checker\.check\w*\(\s*[\"'](\w+)")


@dataclass
class Trial:
    draft: Draft
    sandbox: Sandbox
    budget: Budget
    shared: bool
    files: dict[str, Path]
    verdicts: dict[Placed, Verdict] = field(default_factory=dict)
    shown: dict[Placed, CellRun] = field(default_factory=dict)
    failures: dict[Placed, Failure] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._code = [cell for cell in self.draft.cells if cell.is_code]
        if not self.shared and not any("checker" in c.source for c in self.draft.students_code):
            # The tests have their own, and it costs more than most answers do.
            self._code = [
                c for c in self._code if not (c.master and cells.is_frozen_checker(c.master))
            ]
        self._showable: dict[Placed, Verdict] = {}
        by_id = {cell.grade_id: cell for cell in self._code}
        masters = filter(cells.is_test, self.draft.template.master.cells)
        self.tests = [by_id[cells.grade_id(master)] for master in masters]
        self._others = [cell for cell in self._code if not cell.is_test]

    @property
    def lost(self) -> list[Placed]:
        return [test for test in self.tests if not self._is_full(test, self.verdicts[test])]

    def score(self, folder: Path | None = None) -> None:
        """Test after all cells have run, and where each test stands; the better result counts.

        The first forgives an answer written below its test, and the second scratch work that
        spoils an answer later. A shared process starts with the second, which is nbgrader's way.
        """
        with self._session(folder, keep=not self.shared) as (session, judge):
            if self.shared:
                self.verdicts = self._in_place(session, judge, self._code)
            else:
                self.shown = self._run_all(session, self._others)
                # No hidden test has run yet, so these verdicts can also serve as feedback.
                first = filter(_is_visible_check, self.tests)
                self._showable = {test: judge.run(test.source) for test in first}
                self.verdicts = {
                    test: self._showable.get(test) or judge.run(test.source) for test in self.tests
                }
        if self._worth_a_second_run() and self._try_again(in_place=not self.shared):
            when = "after all the cells had run" if self.shared else "before later cells ran"
            self._tell_how_they_passed(when)
        if self.lost and self.draft.without_scratch:
            self._try_without_scratch()
        if self.lost:
            self.draft.flag_doubts()

    def _try_without_scratch(self) -> None:
        as_written = {cell: cell.code for cell in self.draft.without_scratch}
        for cell, code in self.draft.without_scratch.items():
            cell.code = code
        improved = self._try_again(in_place=self.shared)
        if self._worth_a_second_run():
            improved |= self._try_again(in_place=not self.shared)
        if not improved:
            for cell, written in as_written.items():
                cell.code = written
            return
        self._showable = {}  # Those failures were the scratch work's.
        names = ", ".join(sorted(self.draft.clashing_names)[:5])
        example = f", such as code that gave a new meaning to {names}" if names else ""
        self._tell_how_they_passed(f"with scratch work left out{example}")

    def _tell_how_they_passed(self, how: str) -> None:
        self.draft.tell(f"Some tests passed only {how}.")
        self.draft.flag_doubts()

    def _try_again(self, *, in_place: bool) -> bool:
        """Run the notebook afresh, and keep each better result. Returns whether there was one."""
        lost = self.lost
        with self._session(None, keep=False) as (session, judge):
            if in_place:
                verdicts = self._in_place(session, judge, self._up_to(lost))
            else:
                self._run_all(session, self._others)
                tests = self.tests[: self.tests.index(lost[-1]) + 1]
                verdicts = {test: judge.run(test.source) for test in tests}
        better = {
            test: verdicts[test]
            for test in lost
            if earned(test.master, verdicts[test]) > earned(test.master, self.verdicts[test])
        }
        self.verdicts |= better
        return bool(better)

    def explain(self, folder: Path | None = None) -> None:
        """Find a small failing input for each test that lost marks, in a fresh process."""
        lost = [test for test in self.lost if not self._explain_by_visible_check(test)]
        if not lost and not self.shared:
            return
        with self._session(folder, keep=self.shared) as (session, judge):
            if self.shared:
                visible = self._in_place(session, judge, self._code, visible=True)
            else:
                needed = self._up_to([*self.tests, *self.draft.students_code])
                self._run_all(session, [cell for cell in needed if not cell.is_test])
                visible = {test: judge.run(test.released) for test in self.tests}
            examples: dict[str, Failure | None] = {}
            for test in lost:
                failure = visible[test].failure
                for name in _CHECKED_NAME.findall(test.source):
                    if not failure and name not in examples:
                        examples[name] = judge.run(f"checker.check_examples({name!r})").failure
                    failure = failure or examples[name]
                if failure:
                    self.failures[test] = failure

    def _explain_by_visible_check(self, test: Placed) -> bool:
        """By its own failure, or by that of a visible check of the same function."""
        names = set(_CHECKED_NAME.findall(test.source))
        for check in [test] if test in self._showable else self._showable:
            failure = self._showable[check].failure
            related = not names.isdisjoint(_CHECKED_NAME.findall(check.source))
            if failure and related and self.verdicts[check].error:
                self.failures[test] = failure
                return True
        return False

    @staticmethod
    def _is_full(test: Placed, verdict: Verdict) -> bool:
        return not verdict.error and earned(test.master, verdict) == cells.points(test.master)

    def _worth_a_second_run(self) -> bool:
        """Whether code of the student's, below a test that lost marks, could matter to it."""
        in_use: set[str] = set()
        lost, below_a_loss = self.lost, False
        for cell in self._code:
            if below_a_loss and not cell.is_instructors and not cell.is_untouched:
                if self.shared:
                    return self.draft.rearranged
                if not syntax.is_inert(cell.runnable, in_use):
                    return True
            below_a_loss = below_a_loss or cell in lost
            if cell.is_test or not cell.is_instructors:
                in_use |= syntax.names_used(cell.source)
        return False

    def _up_to(self, wanted: list[Placed]) -> list[Placed]:
        return self._code[: max(map(self._code.index, wanted)) + 1]

    @contextlib.contextmanager
    def _session(self, folder: Path | None, *, keep: bool) -> Iterator[tuple[Session, Judge]]:
        with contextlib.ExitStack() as stack:
            folder = folder or stack.enter_context(self.sandbox.scratch(self.files))
            session = Session(self.sandbox, folder, self.budget, keep=keep)
            stack.callback(session.close)
            template = self.draft.template
            if self.shared:
                yield session, InsideJudge(session, template)
            else:
                yield session, OutsideJudge(session, template, self.sandbox.limits.timeout)

    def _in_place(
        self, session: Session, judge: Judge, code: list[Placed], *, visible: bool = False
    ) -> dict[Placed, Verdict]:
        verdicts = {}
        for cell in code:
            if cell.is_test:
                verdicts[cell] = judge.run(cell.released if visible else cell.source)
            elif visible:
                self.shown[cell] = self._run(session, cell)
            else:
                self._run(session, cell)
        return verdicts

    def _run_all(self, session: Session, code: list[Placed]) -> dict[Placed, CellRun]:
        runs = {cell: self._run(session, cell) for cell in code}
        # A cell above the one that it needs gets a second chance, from the line where it stopped.
        for index, cell in enumerate(code):
            error = runs[cell].error
            if not error or error.name not in ("NameError", "NotImplementedError"):
                continue
            later = [c for c in code[index + 1 :] if not c.is_untouched or c.is_instructors]
            if not later or (cell.is_untouched and not self.draft.rearranged):
                continue
            superseded = _names_in(later)
            rest = [
                node
                for node in syntax.statements(cell.runnable)
                if (node.end_lineno or 0) >= error.line
                and not syntax.names_bound([node]) & superseded
            ]
            again = session.run(syntax.unparse(rest), _account(cell))
            if rest and not again.error:
                runs[cell] = CellRun(runs[cell].outputs + again.outputs)
                self.draft.tell("A cell that needs a later one was run again after it.")
        return runs

    def _run(self, session: Session, cell: Placed) -> CellRun:
        run = session.run(cell.runnable, _account(cell))
        # In a shared process an ordinary error ends its cell, as it does under nbgrader.
        if run.error and (run.error.halted or not self.shared):
            earlier = [] if cell.is_answer else self._others[: self._others.index(cell)]
            spare = _names_in([other for other in earlier if not other.is_untouched])
            run.salvaged = session.salvage(cell.runnable, run.error.line, _account(cell), spare)
        return run


def _is_visible_check(test: Placed) -> bool:
    """Whether the test is nothing but visible calls of the checker, which may run in any order."""
    lines = [test.source.split("\n")[node.lineno - 1] for node in syntax.statements(test.source)]
    return test.source == test.released and all(x.startswith("checker.check(") for x in lines)


def _account(cell: Placed) -> str:
    if cell.master is None:
        return SCRATCH
    return "answer cells" if cell.is_answer else "the instructor's cells"


def _names_in(code: list[Placed]) -> set[str]:
    return set().union(*(syntax.names_bound(syntax.statements(cell.runnable)) for cell in code))
