"""A course made by `initlab new` has personal questions, and is held to its seed."""

import shutil
import zipfile

import pytest
from click.testing import CliRunner

from autograder.course.assignment import load_assignment
from autograder.course.folder import Course
from autograder.course.seed import require_released_seed
from autograder.model.errors import GraderError
from initlab import working_copy
from initlab.cli import main as initlab
from tests.course import FIRST, ROOT, command
from tests.ship.tools import succeed

GIT = shutil.which("git")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """With the first assignment alone, for speed."""
    folder, every = tmp_path_factory.mktemp("new") / "course", working_copy.course_files

    def few(root):
        assignments = ("solutions", "exercises")
        return (p for p in every(root) if p.parts[0] not in assignments or FIRST in p.parts)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(working_copy, "course_files", few)
        result = CliRunner().invoke(initlab, ["new", str(folder)])
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture
def course(made, tmp_path):
    return shutil.copytree(made, tmp_path / "course", ignore=shutil.ignore_patterns("book"))


def require_seed(root):
    require_released_seed(course := Course.find(root), load_assignment(course, FIRST))


def test_it_has_a_seed_that_git_ignores_and_exercises_to_match(course):
    seed = (course / "personal-seed.txt").read_text().strip()
    assert len(seed) == 32
    assert "Your own part" in (course / "exercises" / FIRST / "signal_spread.ipynb").read_text(
        "utf-8"
    )
    command("release", "--check", cwd=course, check=True)
    succeed(GIT, "init", cwd=course)
    succeed(GIT, "add", ".", cwd=course)
    tracked = succeed(GIT, "ls-files", "-z", cwd=course).split("\0")[:-1]
    assert {"compose.yaml", "container/grader/autograder/cli/__init__.py"} <= set(tracked)
    assert not any(seed.encode() in (course / name).read_bytes() for name in tracked)

    command("gradescope", "01", "-o", "upload.zip", cwd=course, check=True)
    zipfile.ZipFile(course / "upload.zip").extractall(course / "unpacked")
    require_seed(course / "unpacked/course")


@pytest.mark.parametrize(("seed", "told"), [("another", "have changed"), (None, "has no seed")])
def test_a_changed_or_lost_seed_is_refused_until_the_release_is_withdrawn(course, seed, told):
    file, notebook = (
        course / "personal-seed.txt",
        course / "exercises" / FIRST / "signal_spread.ipynb",
    )
    file.write_text(seed) if seed else file.unlink()
    before, refused = notebook.read_bytes(), command("release", cwd=course)
    assert (refused.returncode, told in refused.stderr, notebook.read_bytes()) == (1, True, before)
    with pytest.raises(GraderError, match=told):
        require_seed(course)
    shutil.rmtree(notebook.parent)
    require_seed(course)


def test_a_seed_for_what_went_out_without_one_is_refused_at_grading(course):
    shutil.copytree(ROOT / "exercises" / FIRST, course / "exercises" / FIRST, dirs_exist_ok=True)
    with pytest.raises(GraderError, match="released with no personal question"):
        require_seed(course)


def test_the_grading_folder_keeps_the_seed_and_refuses_another(course):
    (course / "in/s1").mkdir(parents=True)
    (course / "in/s1/essay.pdf").write_bytes(b"%PDF")
    command("grade", "in", "--assignment", "01", cwd=course, check=True)
    shutil.rmtree(course / "exercises")
    (seed := course / "personal-seed.txt").unlink()
    copy = course / "grading/backups" / f"personal-seed-{FIRST}.txt"
    assert str(copy) in command("grade", cwd=course).stderr
    shutil.copy(copy, seed)
    command("grade", cwd=course, check=True)


def test_the_grading_folder_has_the_seed_before_anything_is_graded(made):
    seed = (made / "personal-seed.txt").read_text()
    assert (made / "grading/backups/personal-seed.txt").read_text() == seed
