"""`autograder grade`: from the downloads to the report."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.commands.arrivals import Pulled, class_facts, known_as, new_rosters, new_statements
from autograder.commands.grading import Options, grade_jobs, plan
from autograder.commands.term import Say, Term, open_term
from autograder.course.assignment import load_assignment, runnable_here
from autograder.course.folder import Course, choose_assignment
from autograder.course.seed import keep_seed, require_graded_seed, require_released_seed
from autograder.course.text_source import write_notebooks
from autograder.grades.ledger import Ledger, Standing
from autograder.intake import collect
from autograder.intake.sorting import sort_uploads
from autograder.lms import nbgrader, read_sheet
from autograder.lms.class_list import roster_of, states_teams
from autograder.lms.platform import GROUP_TITLES, Sheet
from autograder.model.errors import GraderError
from autograder.model.note import Kind
from autograder.model.row import Status
from autograder.model.submission import ANONYMOUS, Submission
from autograder.model.summary import Summary, listed
from autograder.repair.recognizing import Recognizer
from autograder.report.changes import rewritten_questions
from autograder.sandbox.launch import Launcher
from autograder.settings import Settings
from autograder.store.facts import Attempt
from autograder.store.folder import attempt_of


@dataclass(frozen=True)
class Given:
    """What one run has to take in."""

    only: str | None
    submissions: list[Submission]
    skipped: list[tuple[str, str]]
    paths: Sequence[Path] = ()
    sheets: Sequence[Sheet] = ()
    teams: bool | None = None
    pulled: Pulled = field(default_factory=Pulled)


def prepare(course: Course, options: Options) -> None:
    """Refuses faulty settings before anything is fetched or stored."""
    Settings.of(course, options.timeout)
    nbgrader.require_honourable(course)
    write_notebooks(course)


def grade(
    course: Course,
    launcher: Launcher,
    paths: Sequence[Path],
    root: Path,
    *,
    assignment: str | None,
    rosters: Sequence[Path],
    teams: bool | None,
    options: Options,
    say: Say,
    progress: Callable[[int, int], None],
) -> Summary:
    """With no paths, it brings the work on record up to date."""
    prepare(course, options)
    sheets = [read_sheet(path) for path in rosters]
    only = choose_assignment(assignment, course.assignment_names()) if assignment else None
    submissions, skipped = read_downloads(course, paths, Pulled(), root, only, launcher, say)
    given = Given(only, submissions, skipped, paths=paths, sheets=sheets, teams=teams)
    with open_term(course, root, say, to_grade=True) as term:
        return grade_in(term, given, launcher, options, say, progress)


def grade_in(
    term: Term,
    run: Given,
    launcher: Launcher,
    options: Options,
    say: Say,
    progress: Callable[[int, int], None],
) -> Summary:
    """Take in what the run was given, grade what needs it, and publish."""
    course, sheets = term.course, run.sheets
    at_hand = sorted({each.assignment for each in run.submissions} | set(filter(None, [run.only])))
    before = term.ledger()
    names = set(at_hand or before.filing.assignments) | before.awaiting_grading()
    names &= set(course.assignment_names())
    assignments = {
        name: load_assignment(course, name, afresh=options.force)
        for name in runnable_here(course, sorted(names), say)
    }
    for each in assignments.values():
        require_graded_seed(each, term.folder.seed(each.name))
        require_released_seed(course, each)
    submissions = [
        each for each in run.submissions if each.assignment not in names - {*assignments}
    ]
    stock = nbgrader.StockGradebook(course)
    arrivals = take_in(term, submissions, sheets, stock, at_hand, run.teams, run.pulled)
    for name in assignments.keys() & term.ledger().filing.assignments.keys():
        keep_seed(assignments[name], term.folder.seed(name))
    term.follow_rubrics(assignments)
    jobs = list(plan(term, assignments, {each.folder for each in arrivals}, options))
    grade_jobs(term, jobs, assignments, launcher, run.paths, options, say, progress)
    with term.record.transaction():
        term.record.add(*stock.decisions(term.ledger()))
    published = term.publish("grade")
    term.warn_of_deadlines(say)

    ledger = published.ledger
    given = {attempt.id for attempt in arrivals}
    fresh = given - before.filing.attempts.keys() | {job.attempt.id for job in jobs}
    holding = (ledger.filing.by_attempt.get(id_, []) for id_ in given | fresh)
    cases = {case.key: case for theirs in holding for case in theirs}
    standings = [ledger.standing(cases[key]) for key in sorted(cases, key=lambda key: key[::-1])]
    remarks = [*_about_sheets(sheets, before, ledger, at_hand), *_about_work(given, ledger)]
    # With no work given, a roster or a deadline may bear on anyone.
    about, everyone = (at_hand, standings) if at_hand else (sorted(assignments), ledger.standings)
    remarks += [line for name in about for line in term.policy.understood(name)]
    return Summary(
        folder=term.folder.root,
        rows=[standing.row for standing in standings],
        graded=len({c.attempt.id for c in cases.values() if c.attempt and c.attempt.id in fresh}),
        changes=published.changed_scores(),
        skipped=run.skipped,
        rewritten=[
            (standing.row, question.title)
            for standing in standings
            if standing.case.attempt and standing.case.attempt.id not in before.filing.attempts
            for question in rewritten_questions(standing, ledger)
        ],
        remarks=[*remarks, *_about_people(everyone, ledger, about)],
    )


def read_downloads(
    course: Course,
    paths: Sequence[Path],
    pulled: Pulled,
    root: Path,
    only: str | None,
    launcher: Launcher,
    say: Say,
) -> tuple[list[Submission], list[tuple[str, str]]]:
    """The submissions, and the files that belong to no student."""
    settings, recognizer = Settings.of(course), Recognizer.of(course.source_folder)
    collection = collect(
        paths,
        Path(tempfile.mkdtemp(dir=launcher.scratch_root)),
        skip=[root, course.source_folder, course.release_folder],
        limits=settings.archive_limits,
        assignments={name for key in recognizer.keys for name in key},
        labelled=pulled.folders.items(),
    )
    if paths and not collection.uploads:
        skipped = "".join(f"\n  {name}: {reason}" for name, reason in collection.skipped[:10])
        raise GraderError(f"There is no submission in {', '.join(map(str, paths))}.{skipped}")
    if left_out := nbgrader.excluded(course) & {upload.student for upload in collection.uploads}:
        say(f"Left out by c.CourseDirectory.student_id_exclude: {listed(sorted(left_out))}.")
    uploads = [upload for upload in collection.uploads if upload.student not in left_out]
    submissions = sort_uploads(uploads, recognizer, only, settings.limits.file_mb)
    others = (
        s for s in submissions if s.problem and any(n.is_a(Kind.OTHER_ASSIGNMENT) for n in s.notes)
    )
    if pulled.folders and 2 * len(list(others)) > len(submissions) + len(pulled.known):
        raise GraderError(
            f"Most of that work is of another assignment than {only}, so none was taken. "
            f"To pair them again, run `autograder connect --assignment {only}`."
        )
    return submissions, collection.skipped


def take_in(
    term: Term,
    submissions: Sequence[Submission],
    sheets: Sequence[Sheet],
    stock: nbgrader.StockGradebook,
    at_hand: Sequence[str],
    teams: bool | None,
    pulled: Pulled,
) -> list[Attempt]:
    """Put the run's work and sheets on record, all or none. Returns an attempt for each piece."""
    facts = term.record.facts()
    sent = list(map(attempt_of, submissions))
    arrivals = known_as(sent, facts)
    known = term.course.assignment_names()
    stated = new_rosters([stock.roster()], facts)
    stated += class_facts(
        sheets, facts, arrivals=arrivals, at_hand=at_hand, known=known, teams=teams
    )
    stated += pulled.facts(arrivals, facts)
    senders = {each.sender.id for each in arrivals}
    stated += new_statements([s for name in at_hand for s in stock.deadlines(name, senders)], facts)
    for attempt, as_sent, submission in zip(arrivals, sent, submissions, strict=True):
        if attempt.work == as_sent.work:  # Which also puts back any files that were lost.
            term.folder.keep(attempt, submission)
    new = {attempt.folder: attempt for attempt in arrivals if not attempt.id}
    term.record.add(*stated, *new.values())
    added = {
        each.folder: each for each in term.record.facts().of(Attempt) if each.id > facts.last_id
    }
    return [
        attempt if attempt.id else added[attempt.folder] for attempt in (*arrivals, *pulled.known)
    ]


def _about_sheets(
    sheets: Sequence[Sheet], before: Ledger, now: Ledger, at_hand: Sequence[str]
) -> Iterator[str]:
    people, known = now.filing.people, set(before.filing.people.all)
    is_shared = any(now.filing.assignments[n].teams for n in at_hand if n in now.filing.assignments)
    for sheet in sheets:
        name, roster = sheet.table.path.name, roster_of(sheet)
        found = (people.on_line(roster.source, line) for line in roster.lines) if roster else ()
        on_it = {person.id for person in found if person}
        if known and (joined := sorted(on_it - known)):
            yield f"New in {name}: {listed(joined)}."
        known |= on_it
        if sheet.table.column(*GROUP_TITLES) is not None:
            if not is_shared and not states_teams(sheet):
                yield f"{name} has groups. No work is shared among them, unless you add --teams."
        elif on_it and (left := sorted(before.filing.enrolled & now.filing.enrolled - on_it)):
            yield f"Not in {name}: {listed(left)}. `autograder remove` drops a leaver."


def _about_work(given: set[int], ledger: Ledger) -> Iterator[str]:
    """What became of the work that was given and does not simply count."""
    filing = ledger.filing
    attempts = [filing.attempts[id_] for id_ in sorted(given)]
    if removed := [each.sender.id for each in attempts if each.id not in filing.by_attempt]:
        yield f"Left out, as removed: {listed(removed)}. `autograder remove --undo` restores one."
    cases = [case for each in attempts for case in filing.by_attempt.get(each.id, [])]
    if kept := {case.student for case in cases if case.attempts[-1].id not in given}:
        yield (
            "Some files are older than the work on record, or repeat an earlier attempt. That work "
            f"was kept, for: {listed(sorted(kept))}. To replace it, name the notebook "
            "<student>.ipynb and give it as a path of its own."
        )
    if any(case.student.startswith(ANONYMOUS) for case in cases):
        yield (
            "This Canvas download is anonymous, and Canvas's gradebook has no anonymous ids, so "
            "these marks cannot be exported. When the names may be shown, turn off anonymous "
            "grading, download again and grade that: your marks will move to the students."
        )


def _about_people(
    standings: Sequence[Standing], ledger: Ledger, at_hand: Sequence[str]
) -> Iterator[str]:
    def noted(*kinds: Kind) -> set[str]:
        return {s.row.student for s in standings for n in s.notes if any(map(n.is_a, kinds))}

    without = (
        case for case in ledger.filing.cases if case.assignment in at_hand and not case.attempt
    )
    rows = (ledger.standing(case).row for case in without)
    for title, students in {
        "Handed in nothing": {row.student for row in rows if row.status is Status.MISSING},
        "Typed an id that seems another's": noted(Kind.OTHERS_ID, Kind.SAME_ID),
        "Graded on their group's work": noted(Kind.GROUP_WORK),
        "Not on the roster": noted(Kind.NOT_ON_ROSTER),
    }.items():
        if students:
            yield f"{title}: {listed(sorted(students))}."
    if noted(Kind.NOT_ON_ROSTER):
        yield (
            "To give such work to someone on the roster, run `autograder reassign ID STUDENT`, "
            "where STUDENT is as in the student column of grades.csv."
        )
