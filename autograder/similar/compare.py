"""Compares a grading folder's work, and writes `similar.html` and `similar.csv`."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from autograder.course.assignment import Assignment, load_assignment, runnable_here
from autograder.course.folder import Course
from autograder.grades.ledger import Ledger
from autograder.output.files import write_whole
from autograder.output.tables import as_csv
from autograder.report.marking_figures import papers
from autograder.report.pages import template
from autograder.report.work import notebooks_as_run
from autograder.settings import Settings
from autograder.similar import outputs, overlap, sources, whole
from autograder.similar.evidence import SOLUTION, Evidence
from autograder.similar.sources import Work
from autograder.store.folder import GradingFolder, digest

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
        whole.whole_copies(works, given),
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
    folder: GradingFolder,
    ledger: Ledger,
    names: list[str],
    say: Callable[[str], None],
) -> list[Comparison]:
    assignments = (load_assignment(course, name) for name in runnable_here(course, names, say))
    found = [compare(course, each, list(_works(folder, ledger, each))) for each in assignments]
    table = as_csv(
        ["assignment", "student", "other", "question", "evidence"],
        (
            [each.name, evidence.one.who, evidence.other.who, evidence.question, evidence.words]
            for each in found
            for evidence in chain.from_iterable(each.cases)
        ),
    )
    write_whole(folder.root / TABLE, table)
    rows = ledger.filing.cases
    called = {r.student: f"{r.name} ({r.student})" if r.name else r.student for r in rows}
    page = template(PAGE).render(assignments=found, names=called | {SOLUTION: "the solution"})
    write_whole(folder.root / PAGE, page.encode("utf-8", "replace"))
    return found


def _works(folder: GradingFolder, ledger: Ledger, assignment: Assignment) -> Iterator[Work]:
    """A team's one notebook is one piece of work."""
    filing = ledger.filing.assignments[assignment.name]
    for each in papers(ledger, filing.cases.values()):
        notebooks = notebooks_as_run(folder, each.case.attempt, each.result)
        if cells := sources.students_cells(notebooks.values(), assignment):
            paths = folder.submission(each.answers[0].attempt).notebooks.values()
            files = sorted(path.read_bytes() for path in paths if path.is_file())
            team, added = (
                filing.teams.get(each.row.student, ""),
                sources.added_ids(files, assignment),
            )
            same = digest([hashlib.sha256(data).digest() for data in files]) if files else ""
            yield Work(each.row.student, cells, each.result, team, same, added)
