"""The sdist, its wheel, a working copy from that, and the handout from the copy, in turn."""

import shutil
import sys
import tarfile
import zipfile

import nbformat
import pytest
from click.testing import CliRunner

from initlab.cli import main as initlab
from tests.course import AUTOMATIC_POINTS, FIRST, ROOT, filled, grades, mistaken, save, solution
from tests.ship.tools import CHAPTER, install, keep_one_chapter, new_environment, run, succeed
from tests.site.test_secrecy import leaks, secrets  # noqa: F401

NEVER_SHIPPED = {"node_modules", "_build", "grading", "__pycache__", ".venv", ".ipynb_checkpoints"}


@pytest.fixture(scope="module")
def away(tmp_path_factory):
    return tmp_path_factory.mktemp("away")


@pytest.fixture(scope="module")
def wheel(away):
    succeed(sys.executable, "-m", "build", "--no-isolation", "--outdir", away, ROOT)
    return next(away.glob("*.whl"))


@pytest.fixture(scope="module")
def programs(away, wheel):
    programs = new_environment(away / "venv")
    install(wheel, programs)
    return programs


@pytest.fixture(scope="module")
def course(away, programs):
    succeed(programs / "initlab", "new", "--practice", "course", cwd=away)
    return away / "course"


@pytest.fixture(scope="module")
def small_course(away, course, programs):
    """With its book built, and its handout written."""
    small = shutil.copytree(course, away / "small")
    keep_one_chapter(small)
    succeed(programs / "autograder", "release", "--zip", "handout.zip", cwd=small)
    return small


@pytest.fixture(scope="module")
def handout(away, small_course):
    shutil.unpack_archive(small_course / "handout.zip", away / "student")
    return away / "student" / "initlab-handout"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def matching(folder, pattern):
    """The contents of these files, less hidden and generated ones."""
    names = (path.relative_to(folder) for path in folder.glob(pattern) if path.is_file())
    return {
        name: (folder / name).read_bytes()
        for name in names
        if NEVER_SHIPPED.isdisjoint(name.parts) and not name.name.startswith(".")
    }


def test_the_distributions_hold_nothing_generated_and_the_wheel_two_packages(away, wheel):
    with zipfile.ZipFile(wheel) as packed, tarfile.open(next(away.glob("*.tar.gz"))) as sdist:
        names, sources = packed.namelist(), sdist.getnames()
    sources = [name for name in sources if "/tests/" not in name]
    assert [name for name in names + sources if NEVER_SHIPPED & set(name.split("/"))] == []
    assert {name.split("/")[0].split("-")[0] for name in names} == {"autograder", "initlab"}


def test_the_installed_commands_work_without_the_checkout(away, programs):
    code = "import autograder, initlab, sys; print(autograder.__file__, initlab.__file__, sys.path)"
    found = succeed(programs / "python", "-c", code, cwd=away)
    assert found.count(str(away / "venv")) >= 3
    assert repr(str(ROOT)) not in found
    assert "relu" in succeed(programs / "initlab", "table", cwd=away)


def test_the_wheel_and_an_editable_install_write_the_same_course(tmp_path, programs):
    succeed(programs / "initlab", "new", "--practice", tmp_path / "packed")
    assert (
        CliRunner().invoke(initlab, ["new", "--practice", str(tmp_path / "editable")]).exit_code
        == 0
    )
    assert contents(tmp_path / "packed") == contents(tmp_path / "editable")


@pytest.mark.parametrize("target", [".", "notes.txt"])
def test_new_refuses_to_write_over_anything(tmp_path, target):
    (tmp_path / "notes.txt").write_text("mine")
    result = CliRunner().invoke(initlab, ["new", str(tmp_path / target)])
    assert (result.exit_code, "not an empty folder" in result.output) == (1, True)
    assert list(contents(tmp_path).values()) == [b"mine"]


def test_the_copy_is_up_to_date(course, programs):
    """Its files are the checkout's, all of which tests/grading/test_release.py checks."""
    for files in ("nbgrader_config.py", "solutions/**/*.*", "exercises/**/*.*"):
        assert matching(course, files) == matching(ROOT, files) != {}
    check = ["release", "--check", "--assignment", FIRST]
    assert "up to date" in succeed(programs / "autograder", *check, cwd=course)


def test_the_copy_grades_and_hides_the_packed_solutions(away, course, programs):
    packed = next(away.glob("venv/lib/*/site-packages/initlab/**/solutions/01*/*.ipynb"))
    # This answer is right only if it is refused the file.
    probe = f"try:\n    open({str(packed)!r})\nexcept PermissionError:\n"
    probe += "".join(f"    {line}\n" for line in solution().split("\n"))
    save(filled(probe), away / "class" / "refused.ipynb")
    save(filled(mistaken()), away / "class" / "mistaken.ipynb")
    succeed(programs / "autograder", "grade", away / "class", "--jobs", "1", cwd=course)
    scores = {name: float(row["score"]) for name, row in grades(course / "grading").items()}
    assert scores["mistaken"] < scores["refused"] == AUTOMATIC_POINTS


def test_the_book_builds_in_the_copy(small_course):
    assert "<img" in (small_course / "_build/html/book" / f"{CHAPTER}.html").read_text("utf-8")


def test_the_handout_holds_no_secret(handout, small_course, secrets):  # noqa: F811
    assert leaks(handout, secrets) == []
    assert leaks(small_course / "solutions", secrets)
    assert [p for p in handout.rglob("*") if p.name in ("solutions", "questions.toml")] == []


def test_a_student_installs_the_handout_runs_a_chapter_and_checks_an_answer(tmp_path, handout):
    programs = new_environment(tmp_path / "venv")
    install(handout, programs)
    chapter = handout / "chapters" / f"{CHAPTER}.ipynb"
    executed = tmp_path / "executed"
    succeed(programs / "python", "-m", "nbconvert", "--to=notebook", "--execute", chapter,
            "--output", executed, cwd=handout)  # fmt: skip
    cells = nbformat.read(executed.with_suffix(".ipynb"), 4).cells
    assert any("image/png" in out.get("data", {}) for c in cells for out in c.get("outputs", []))

    wrong = save(filled(mistaken()), tmp_path / "signal_spread.ipynb")
    checked = run(programs / "autograder", "check", wrong, cwd=handout)
    assert (checked.returncode, "the ReLU is left out" in checked.stdout) == (1, True)
    assert "holds no course" in run(programs / "initlab", "new", tmp_path / "copy").stderr
