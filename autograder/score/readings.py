"""The ways to read a notebook: which code runs, and in what order. Nothing is run here."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from autograder.notebooks import cells, syntax
from autograder.repair.draft import Draft, Placed
from autograder.repair.scratch import imports_everything
from autograder.sandbox.reply import ErrorReport


class Step(NamedTuple):
    cell: Placed
    code: str


class Reading(NamedTuple):
    steps: tuple[Step, ...]
    liberty: str = ""
    """What it leaves out or chooses, in words. Empty for a faithful reading."""
    forgives_paths: bool = False


def faithful(draft: Draft) -> list[Reading]:
    """All of the code as it stands. The first is the one to show, if it can be."""
    steps = [Step(cell, cell.runnable) for cell in _code(draft)]
    return [Reading(order) for order in _orders(steps, draft.template.manifest.tests_can_wait)]


def rescues(
    draft: Draft, errors: Mapping[Placed, ErrorReport], *, paths_may_differ: bool
) -> Iterator[Reading]:
    """Readings that take liberties, the smallest first. `errors` are those of a faithful one."""
    code = _code(draft)
    as_written = [Step(cell, cell.runnable) for cell in code]
    mended = list(_past_errors([Step(cell, cell.fullest) for cell in code], errors, draft))
    tidy = [Step(cell, draft.without_scratch.get(cell, cell.fullest)) for cell in code]
    clashes = ", ".join(sorted(draft.clashing_names)[:5])
    versions = {
        "with the tests after all the cells": as_written,
        "with what does not run mended, left out or run later": mended,
        "with scratch work left out"
        + f", such as code that gave a new meaning to {clashes}" * bool(clashes): [
            *_names_of_last_resort(draft),
            *_past_errors(tidy, errors, draft),
        ],
    }
    can_wait = draft.template.manifest.tests_can_wait or draft.rearranged
    for liberty, steps in versions.items():
        yield from (Reading(order, liberty) for order in _orders(steps, can_wait))
    paths = "with each file found by its name, as the code's path to it works only elsewhere"
    for steps in (as_written, mended) if paths_may_differ else ():
        liberty = paths if steps is as_written else f"{paths}, and what does not run mended"
        yield from (Reading(order, liberty, True) for order in _orders(steps, can_wait))


def misspells_a_path(draft: Draft, files: Iterable[str]) -> bool:
    """Whether the student's code has one of these files' names, but not its path."""
    code = "\n".join(cell.fullest for cell in draft.students_code if not cell.is_untouched)
    return any(
        name.rpartition("/")[2].casefold() in code.casefold()
        and not (f'"{name}"' in code or f"'{name}'" in code)
        for name in files
    )


def could_differ(reading: Reading, tried: Reading, lost: list[Placed]) -> bool:
    """Whether it could do better than one already tried, which lost these tests."""
    if reading.forgives_paths != tried.forgives_paths:
        return True
    if set(reading.steps) != set(tried.steps) or len(reading.steps) != len(tried.steps):
        return True
    if reading.steps == tried.steps or not lost:
        return False
    if not tried.steps[-1].cell.is_test or reading.steps[-1].cell.is_test:
        return True
    # Only the tests have moved up, so what matters is the student's code that now follows them.
    in_use: set[str] = set()
    below_a_loss = False
    for cell, code in reading.steps:
        is_students = not cell.is_instructors and not cell.is_untouched
        if is_students and syntax.keeps_state(code):
            return True
        if is_students and below_a_loss and not syntax.is_inert(code, in_use):
            return True
        below_a_loss = below_a_loss or cell in lost
        if cell.is_test or not cell.is_instructors:
            in_use |= syntax.names_used(code)
    return False


def _code(draft: Draft) -> list[Placed]:
    """Tests outside have their own checker, which costs more to make than most answers do."""
    code = [cell for cell in draft.cells if cell.is_code]
    in_use = not draft.template.manifest.tests_can_wait or any(
        cells.CHECKER_ID in cell.source for cell in draft.students_code
    )
    return [c for c in code if in_use or not (c.master and cells.is_frozen_checker(c.master))]


def _orders(steps: list[Step], can_wait: bool) -> list[tuple[Step, ...]]:
    in_place = tuple(step for step in steps if step.code.strip() or step.cell.is_test)
    # Visible tests go first, so that one process can explain them, unless their order may matter.
    is_free = not any(syntax.keeps_state(step.code) for step in in_place if _is_written(step))

    def rank(step: Step) -> tuple[bool, bool]:
        cell = step.cell
        return cell.is_test, is_free and cell.is_test and cell.source != cell.released

    at_the_end = tuple(sorted(in_place, key=rank))
    return [at_the_end, in_place] if can_wait else [in_place]


def _past_errors(
    steps: list[Step], errors: Mapping[Placed, ErrorReport], draft: Draft
) -> Iterator[Step]:
    """A cell that failed runs a statement at a time, and again later if it may need a later one."""
    answered = _names_in([step for step in steps if step.cell.is_answer and _is_written(step)])
    again: list[Step] = []
    for index, (cell, code) in enumerate(steps):
        error, body = errors.get(cell), syntax.statements(code)
        if not error or not body or cell.is_test:
            yield Step(cell, code)
            continue
        line = error.line if code == cell.runnable else 0
        below = [node for node in body if node.lineno > line]
        if _is_written(Step(cell, code)) and syntax.global_names(syntax.unparse(below))[0]:
            yield from _one_by_one(cell, body, set() if cell.is_answer else answered)
        else:
            yield Step(cell, code)
        if draft.rearranged and not error.halted:
            later = [step for step in steps[index + 1 :] if _is_written(step)]
            rest = [node for node in body if (node.end_lineno or 0) >= line]
            again += _one_by_one(cell, rest, _names_in(later)) if later else []
    yield from again


def _one_by_one(cell: Placed, body: list[ast.stmt], spare: set[str]) -> list[Step]:
    kept = [node for node in body if not syntax.names_bound([node]) & spare]
    return [Step(cell, syntax.unparse([node])) for node in kept]


def _names_of_last_resort(draft: Draft) -> Iterator[Step]:
    """A scratch `from numpy import *` runs first, to fill gaps and replace nothing."""
    for cell in draft.without_scratch:
        if stars := list(filter(imports_everything, syntax.statements(cell.fullest))):
            yield Step(cell, f"{syntax.unparse(stars)}\nfrom builtins import *")


def _is_written(step: Step) -> bool:
    return not step.cell.is_instructors and not step.cell.is_untouched


def _names_in(steps: list[Step]) -> set[str]:
    return set().union(*(syntax.names_bound(syntax.statements(step.code)) for step in steps))
