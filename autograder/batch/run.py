"""The whole run, from the downloads to the report."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from autograder.batch.grading import grading
from autograder.batch.plan import Planner
from autograder.batch.recording import record
from autograder.collect import collect
from autograder.course.assignment import load_assignment
from autograder.course.folder import Course, choose_assignment
from autograder.record.folder import GradingFolder
from autograder.record.gradebook import key_of, open_gradebook
from autograder.record.policy import load_policy
from autograder.record.standing import read_standings
from autograder.repair.recognizing import Recognizer
from autograder.repair.sorting import sort_uploads
from autograder.report.publish import publish
from autograder.run.launch import Launcher
from autograder.settings import Settings
from autograder.vocabulary.errors import GraderError
from autograder.vocabulary.summary import Summary


def run_batch(
    course: Course,
    launcher: Launcher,
    paths: Sequence[Path],
    folder: GradingFolder,
    *,
    assignment: str | None,
    jobs: int | None,
    timeout: float | None,
    shared_process: bool,
    force: bool,
    say: Callable[[str], None],
    progress: Callable[[int, int], None],
) -> Summary:
    settings = Settings.of(course, timeout)
    settings.shared_process |= shared_process
    policy = load_policy(course.deadlines_file)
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
    if not submissions:
        skipped = "".join(f"\n  {name}: {reason}" for name, reason in collection.skipped[:10])
        raise GraderError(f"There is no submission in {', '.join(map(str, paths))}.{skipped}")
    names = sorted({item.assignment for item in submissions} & set(known))
    assignments = {name: load_assignment(course, name) for name in names}
    grader = settings.grader(launcher, [course.root, folder.root, *paths], shared_process)

    with folder.opened(say), open_gradebook(folder.database, course.course_id) as gradebook:
        earlier = read_standings(gradebook, policy)
        recorded = {key_of(standing.result): standing.result for standing in earlier}
        planner = Planner(folder, assignments, recorded, settings, timeout, force)
        submissions = [planner.identified(item) for item in submissions]
        plan = planner.jobs(submissions, say)
        with grading(plan, grader, assignments, jobs, say) as finished:
            folder.unfinished.touch()
            for each in assignments.values():
                gradebook.sync(each)
            for done, (job, graded) in enumerate(finished, 1):
                record(job, graded, folder, gradebook)
                progress(done, len(plan))
        rows = [standing.row for standing in publish(folder, gradebook, policy)]
        folder.unfinished.unlink(missing_ok=True)

    for warning in policy.warnings(known, {row.student for row in rows}):
        say(warning)
    pending = [job.submission for job in plan]
    concerned = {(item.student, item.assignment) for item in (*submissions, *pending)}
    before = [standing.row for standing in earlier]
    return Summary.of(folder.root, before, rows, concerned, len(pending), collection.skipped)
