"""Compares a grading folder's work, and writes `similar.html` and `similar.csv`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from autograder.course.assignment import Assignment, load_assignment, runnable_here
from autograder.course.folder import Course
from autograder.output.files import write_whole
from autograder.record.groups import read_groups
from autograder.record.standing import Standing
from autograder.record.term import Term
from autograder.report.pages import template
from autograder.report.tables import write_table
from autograder.settings import Settings
from autograder.similar import outputs, overlap, sources
from autograder.similar.evidence import SOLUTION, Evidence
from autograder.similar.sources import Work

PAGE, TABLE = "similar.html", "similar.csv"


class Comparison(NamedTuple):
    name: str
    compared: int
    cases: list[list[Evidence]]
    """All the evidence about each pair, the weightiest first."""


def compare(course: Course, assignment: Assignment, works: list[Work]) -> Comparison:
    given = sources.given_runs(course, assignment, Settings.of(course).reading)
    solution = sources.solution_of(assignment)
    handout = "".join(cell.source for t in assignment.templates for cell in t.released.cells)
    cases = defaultdict(list)
    for evidence in chain(
        overlap.markers(works, solution, handout),
        overlap.with_the_solution(works, solution, given),
        overlap.between_students(works, given, sources.plain_runs(course, assignment)),
        outputs.right_for_others(works, assignment),
        outputs.rare_wrong_results(works, assignment),
    ):
        cases[frozenset([evidence.one.who, evidence.other.who])].append(evidence)
    ranked = sorted(cases.values(), key=lambda case: -round(sum(e.weight for e in case), 6))
    return Comparison(assignment.name, len(works), ranked)


def write_similar(
    course: Course,
    term: Term,
    standings: Sequence[Standing],
    names: list[str],
    say: Callable[[str], None],
) -> list[Comparison]:
    assignments = (load_assignment(course, name) for name in runnable_here(course, names, say))
    found = [compare(course, each, list(_works(term, standings, each))) for each in assignments]
    write_table(
        term.folder.root / TABLE,
        ["assignment", "student", "other", "question", "evidence"],
        (
            [each.name, evidence.one.who, evidence.other.who, evidence.question, evidence.words]
            for each in found
            for evidence in chain.from_iterable(each.cases)
        ),
    )
    rows = (standing.row for standing in standings)
    called = {r.student: f"{r.name} ({r.student})" if r.name else r.student for r in rows}
    page = template(PAGE).render(assignments=found, names=called | {SOLUTION: "the solution"})
    write_whole(term.folder.root / PAGE, page.encode("utf-8", "replace"))
    return found


def _works(term: Term, standings: Sequence[Standing], assignment: Assignment) -> Iterator[Work]:
    """A group's one notebook is one piece of work."""
    groups = read_groups(term.gradebook.db)[assignment.name]
    seen: set[int | None] = {None}
    for each in standings:
        if each.row.assignment == assignment.name and each.attempt not in seen:
            seen |= {each.attempt}
            if cells := sources.students_cells(term.folder, each.result, assignment):
                yield Work(each.row.student, cells, each.result, groups.get(each.row.student, ""))
