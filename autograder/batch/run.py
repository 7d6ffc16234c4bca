"""The whole run, from the downloads to the report."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from autograder.batch.enrolment import enrol
from autograder.batch.grading import grading
from autograder.batch.intake import take_in
from autograder.batch.plan import Planner
from autograder.batch.recording import record
from autograder.batch.repeat import Repeat
from autograder.batch.summing_up import summarize
from autograder.course.assignment import load_assignment, packages_of, runnable_here
from autograder.course.folder import Course, choose_assignment
from autograder.course.text_source import write_notebooks
from autograder.intake import collect
from autograder.model.errors import GraderError
from autograder.model.summary import Summary
from autograder.record.folder import GradingFolder
from autograder.record.policy import load_policy
from autograder.record.reconcile import follow_rubrics
from autograder.record.term import open_term
from autograder.repair.recognizing import Recognizer
from autograder.repair.sorting import sort_uploads
from autograder.report.publish import catch_up, publish
from autograder.roster.class_list import read_class_list
from autograder.sandbox.launch import Launcher
from autograder.settings import Settings


def run_batch(
    course: Course,
    launcher: Launcher,
    paths: Sequence[Path],
    folder: GradingFolder,
    *,
    assignment: str | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    force: bool = False,
    rosters: Sequence[Path] = (),
    revisit: Sequence[str] = (),
    repeat: Repeat | None = None,
    say: Callable[[str], None],
    progress: Callable[[int, int], None],
) -> Summary:
    """`revisit` names assignments to bring up to date though no work arrives for them."""
    warnings: list[str] = []

    def warn(line: str) -> None:
        """Of what a run with nothing new would warn too."""
        warnings.append(line)
        say(line)

    settings = Settings.of(course, timeout)
    policy = load_policy(course.deadlines_file)
    class_lists = {path: read_class_list(path) for path in rosters}
    write_notebooks(course)
    known = course.assignment_names()
    only = choose_assignment(assignment, known) if assignment else None
    recognizer = Recognizer.of(course.source_folder)
    collection = collect(
        paths,
        Path(tempfile.mkdtemp(dir=launcher.scratch_root)),
        skip=[folder.root, course.source_folder, course.release_folder],
        limits=settings.archive_limits,
        assignments={name for key in recognizer.keys for name in key},
    )
    submissions = sort_uploads(collection.uploads, recognizer, only, settings.limits.file_mb)
    by_email = {upload.student for upload in collection.uploads if upload.given_alone}
    theirs = [u for u in collection.uploads if u.student in by_email and not u.given_alone]
    replaced = sort_uploads(theirs, recognizer, only, settings.limits.file_mb)
    if not submissions and not revisit:
        skipped = "".join(f"\n  {name}: {reason}" for name, reason in collection.skipped[:10])
        raise GraderError(f"There is no submission in {', '.join(map(str, paths))}.{skipped}")
    names = sorted({*revisit, *(item.assignment for item in submissions)} & set(known))
    assignments = {
        name: load_assignment(course, name, afresh=force)
        for name in runnable_here(course, names, warn)
    }
    unrunnable = set(names) - set(assignments)
    submissions = [item for item in submissions if item.assignment not in unrunnable]
    grader = settings.grader(launcher, [course.root, folder.root, *paths])

    with open_term(folder, course.course_id, say) as term:
        earlier = catch_up(term, policy)
        remarks = enrol(class_lists, submissions, known, term)
        intake = take_in(submissions, replaced, term, warn)
        counting = term.filing().counting
        recorded = {key: attempt.result for key, attempt in counting.items()}
        planner = Planner(folder, assignments, recorded, settings, timeout, force)
        plan = planner.jobs(intake.submissions, warn)
        with grading(plan, grader, assignments, jobs, say) as finished:
            folder.unfinished.touch()
            for each in assignments.values():
                term.gradebook.sync(each)
            follow_rubrics(term.gradebook, course, list(assignments))
            for done, (job, graded) in enumerate(finished, 1):
                record(job, graded, counting.get(job.key), term)
                progress(done, len(plan))
        term.settle()
        published = publish(term, policy, "grade")
        folder.unfinished.unlink(missing_ok=True)

    for warning in policy.warnings(
        known, (a for each in published.standings for a in each.aliases)
    ):
        warn(warning)
    understood = [line for name in names for line in policy.understood(name)]
    concerned = intake.concerned | {job.key for job in plan}
    told = partial(summarize, folder.root, published=published, skipped=collection.skipped)
    if repeat:
        same = told(published.standings, submitted=intake.concerned, graded=0, remarks=understood)
        packages = {name for each in published.standings for name in each.result.packages}
        packages |= {package for name in names for package in packages_of(course, name)}
        repeat.keep(same, warnings, packages)
    return told(earlier, submitted=concerned, graded=len(plan), remarks=remarks + understood)
