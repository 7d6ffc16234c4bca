"""Holds an assignment to the versions of its personal question that have gone out.

What has gone out is what lies in the release folder.
"""

from pathlib import Path

from autograder.checks.personal import STAMP
from autograder.course.assignment import Assignment
from autograder.course.folder import CONFIG_FILE, Course
from autograder.course.source import read_source
from autograder.model.errors import GraderError
from autograder.output.files import write_whole


def require_graded_seed(assignment: Assignment, copy: Path) -> None:
    """Refuses another seed than the one that `keep_seed` has left in `copy`."""
    seed = "".join(each.personal.seed for each in assignment.templates if each.personal)
    if copy.exists() and copy.read_text("utf-8-sig", "replace") != seed:
        raise GraderError(
            f"{assignment.name} has been graded with the seed in {copy}, and the course now has "
            f"{'another' if seed else 'none'}. Copy that file to personal-seed.txt, or wherever "
            f"{CONFIG_FILE} takes the seed from. For a new class, start a new grading folder."
        )


def keep_seed(assignment: Assignment, copy: Path) -> None:
    for template in assignment.templates:
        if template.personal and not copy.exists():
            write_whole(copy, template.personal.seed.encode())


def require_released_seed(course: Course, assignment: Assignment, *, adding: bool = False) -> None:
    """With `adding`, an assignment that was released with no personal part may gain one."""
    folder = course.release_folder / assignment.name
    paths = [folder / f"{template.name}.ipynb" for template in assignment.templates]
    released = [read_source(p) for p in paths if p.is_file() and p.stat().st_size]
    then = {stamp for nb in released for cell in nb.cells for stamp in STAMP.findall(cell.source)}
    now = {template.personal.stamp for template in assignment.templates if template.personal}
    if not released or then == now or (adding and not then):
        return
    name = assignment.name
    if not then:
        raise GraderError(
            f"{name} was released with no personal question, but now has a seed, so all work "
            f"would lose those marks. If students have it, leave it out of the seed in "
            f'{CONFIG_FILE}: c.Autograder.personal_seed = {{"another-assignment": …}}. '
            "If they do not, run `autograder release`."
        )
    cause = (
        "its seed, or its choices in questions.toml, have changed since"
        if now
        else "the course now has no seed for it"
    )
    raise GraderError(
        f"{name} was released with a personal question, and {cause}. Students would be marked on "
        "versions that they never saw. Put back what it was released with. The seed is "
        f"c.Autograder.personal_seed in {CONFIG_FILE}; `initlab new` keeps it in "
        "personal-seed.txt, with a copy in the grading folder's backups/. If no "
        f"student has this assignment, delete {folder} and run `autograder release`."
    )
