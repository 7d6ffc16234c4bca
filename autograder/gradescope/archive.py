"""Writes the zip. Gradescope unpacks it to /autograder/source."""

import platform
from importlib import resources
from importlib.metadata import version
from pathlib import Path

from autograder.checks.catalogue import CATALOGUE_FILE
from autograder.course.assignment import Assignment, load_assignment, runnable_here
from autograder.course.folder import CONFIG_FILE, Course
from autograder.course.seed import require_released_seed
from autograder.gradescope.pins import distributions_for, pinned_requirements
from autograder.notebooks import cells
from autograder.release import bundle
from autograder.release.exercises import released_files
from autograder.release.leaks import check_assignment
from autograder.settings import Settings

# These reach a platform, and need libraries that Gradescope has no use for.
_BY_TOKEN = ("/commands/link.py", "/lms/canvas_site.py")
_SCRIPTS = ("setup.sh", "run_autograder")


def write_archive(course: Course, name: str, output: Path) -> tuple[float, float]:
    """Returns the points that the tests give, and those that are left to a person."""
    bundle.require_replaceable(output)
    runnable_here(course, [name], print)
    assignment = load_assignment(course, name)
    require_released_seed(course, assignment)
    check_assignment(course, assignment)  # A test that is not hidden is shown in feedback.
    settings = Settings.of(course)
    imported = distributions_for(assignment, settings.private_packages)
    requirements = pinned_requirements([*settings.gradescope_packages, *imported])
    major, minor, _ = platform.python_version_tuple()
    files = {script: (resources.files(__package__) / script).read_bytes() for script in _SCRIPTS}
    files["requirements.txt"] = "".join(f"{line}\n" for line in requirements).encode()
    # The pins were chosen for this Python, and some of them may exist for no other.
    files["python-version"] = f"=={major}.{minor}.*,>={platform.python_version()}\n".encode()
    bundle.write_zip(output, files | _grader_files() | _course_files(course, assignment), _SCRIPTS)
    answers = [c for t in assignment.templates for c in t.master.cells if not cells.is_test(c)]
    by_hand = sum(cells.points(cell) or 0 for cell in answers)
    return assignment.max_score - by_hand, by_hand


def _grader_files() -> dict[str, bytes]:
    name, number = bundle.DISTRIBUTION, version(bundle.DISTRIBUTION)
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {number}\n"
    code = bundle.folder_files(bundle.package_folder("autograder"), "grader/autograder")
    code = {path: data for path, data in code.items() if not path.endswith(_BY_TOKEN)}
    return code | {f"grader/{name}-{number}.dist-info/METADATA": metadata.encode()}


def _course_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    name = assignment.name
    copied = [
        course.root / CONFIG_FILE,
        *course.source_files(name),
        *(course.source_folder / name).glob(CATALOGUE_FILE),
        # The other assignments' blank notebooks, so that none is mistaken for this one.
        *course.release_folder.glob("[!.]*/*.ipynb"),
    ]
    files = {path: path.read_bytes() for path in copied}
    for personal in filter(None, (template.personal for template in assignment.templates)):
        # The settings may have read it from a file or the environment, which stay behind.
        files[copied[0]] += f"\nc.Autograder.personal_seed = {personal.seed!a}\n".encode()
    for path, data in released_files([assignment]).items():
        files[course.release_folder / path] = data
    return {f"course/{path.relative_to(course.root).as_posix()}": files[path] for path in files}
