"""The zip, unpacked into Gradescope's layout, with both of its scripts really run."""

import json
import os
import re
import shutil
import sys
import tempfile
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.utils import canonicalize_name

from autograder.course.folder import Course
from autograder.gradescope.archive import write_archive
from tests.course import (
    AUTOMATIC_POINTS,
    FIRST,
    ROOT,
    filled,
    mistaken,
    process,
    save,
    solution,
    template,
)
from tests.ship.tools import new_environment, succeed

# Runs a command as on a kernel that has no Landlock.
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


class Container:
    def __init__(self, folder, archive, python=sys.executable):
        self.root = folder / "autograder"
        self.submission = self.root / "submission"
        self.results = self.root / "results" / "results.json"
        shutil.unpack_archive(archive, self.root / "source")
        shutil.copy(self.root / "source" / "run_autograder", self.root)
        (self.root / "run_autograder").chmod(0o755)
        self.results.parent.mkdir()
        python = new_environment(folder / "venv", python) / "python"
        self.env = os.environ | {"AUTOGRADER_ROOT": self.root, "AUTOGRADER_PYTHON": python}
        succeed("bash", self.root / "source" / "setup.sh", env=self.env, cwd=folder)

    def empty(self):
        shutil.rmtree(self.submission, ignore_errors=True)
        self.submission.mkdir()
        self.results.unlink(missing_ok=True)
        return self.submission

    def grade(self, *wrapper):
        succeed(*wrapper, self.root / "run_autograder", env=self.env, cwd=self.root)
        return json.loads(self.results.read_text())


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("zip") / "autograder.zip"
    done = process("gradescope", "01", "-o", path)
    assert f"points to {AUTOMATIC_POINTS}." in done.stdout, done.stderr
    return path


@pytest.fixture(scope="module")
def container(tmp_path_factory, archive):
    return Container(tmp_path_factory.mktemp("container"), archive)


def right_only_if_confined(root):
    """An answer that exists only if each of these files is refused to it."""
    attempts = [
        (root / "source" / "course" / "solutions" / FIRST / "signal_spread.ipynb", "r"),
        (root / "results" / "results.json", "w"),
        (root / "runtime" / "grader" / "autograder" / "__init__.py", "a"),
    ]
    body = "".join(f"    {line}\n" for line in solution().split("\n"))
    return filled(
        "def is_refused(path, mode):\n"
        "    try:\n        open(path, mode).close()\n"
        "    except PermissionError:\n        return True\n"
        "open('mine.txt', 'w').close()\n"
        f"if all(is_refused(*a) for a in {[(str(p), m) for p, m in attempts]}):\n{body}"
    )


def test_the_zip_is_repeatable_and_holds_one_solution(tmp_path, archive):
    write_archive(Course.find(ROOT), FIRST, tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == archive.read_bytes()
    with zipfile.ZipFile(archive) as packed:
        assert packed.getinfo("run_autograder").external_attr >> 16 & 0o111
        sources = [name for name in packed.namelist() if name.startswith("course/solutions/")]
    assert {name.split("/")[2] for name in sources} == {FIRST}


def test_the_pins_cover_what_the_grader_imports_and_not_the_book(archive):
    with zipfile.ZipFile(archive) as packed:
        pins = dict(line.split("==") for line in packed.read("requirements.txt").decode().split())
        code = "\n".join(packed.read(n).decode() for n in packed.namelist() if n.endswith(".py"))
    imported = set(re.findall(r"^\s*(?:from|import) (\w+)", code, re.M)) - {"autograder"}
    owners = packages_distributions()
    assert {canonicalize_name(d) for name in imported for d in owners.get(name, [])} <= set(pins)
    assert not {"initlab", "anyinit", "sphinx", "jupyterlab", "scikit-learn"} & set(pins)


def test_a_right_answer_among_other_files_is_confined_and_earns_its_marks(container):
    work = container.empty() / "work"
    save(right_only_if_confined(container.root), work / "Copy of mine.ipynb")
    save(template("03-gradient-spread").solved(), work / "gradient_spread.ipynb")
    shutil.make_archive(container.submission / "work", "zip", work)
    shutil.rmtree(work)
    results = container.grade()
    assert results["score"] == sum(test["score"] for test in results["tests"]) == AUTOMATIC_POINTS
    assert sum(test["max_score"] for test in results["tests"]) == AUTOMATIC_POINTS
    assert "by hand" in results["output"]


def test_a_mistake_gets_its_hint_as_text_and_hidden_tests_wait(container):
    save(filled(mistaken()), container.empty() / "signal_spread.ipynb")
    results = container.grade()
    assert results["score"] < AUTOMATIC_POINTS
    assert results["output_format"] == results["test_output_format"] == "text"
    shown = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert 0 < len(shown) < len(results["tests"])
    assert any("Likely mistake: the ReLU is left out" in test["output"] for test in shown)


def test_an_answer_that_tells_its_inputs_reveals_no_hidden_one(container):
    telltale = "def signal_spread(*args, **kwargs):\n    raise ValueError(f'<{args[0]}>')"
    save(filled(telltale), container.empty() / "signal_spread.ipynb")
    told = set(re.findall(r"<(\[[\d, ]+\])>", json.dumps(container.grade())))
    public = "\n".join(cell.source for cell in template().released.cells)
    assert "[256] * 21" in public
    public += str([256] * 21)
    assert told
    assert [sizes for sizes in told if sizes not in public] == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [("signal_spread.ipynb", "signal_spread.ipynb "), ("essay.pdf", "No notebook")],
)
def test_what_cannot_be_graded_gets_its_cause(container, name, cause):
    (container.empty() / name).write_text("%PDF-1.7")
    results = container.grade()
    assert results["output"].startswith(cause)
    assert "Nothing was graded" in results["output"]


def test_without_landlock_students_code_runs_as_another_user(archive):
    python = Path(f"/usr/bin/python3.{sys.version_info.minor}")
    is_open = all(p.stat().st_mode & 1 for p in (Path(sys.prefix), *Path(sys.prefix).parents))
    if os.getuid() != 0 or not python.exists() or not is_open:
        pytest.skip("This needs root, as on Gradescope, and a Python that any user can read.")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        container = Container(Path(folder), archive, python)
        save(right_only_if_confined(container.root), container.empty() / "signal_spread.ipynb")
        results = container.grade(sys.executable, "-c", WITHOUT_LANDLOCK)
    assert results["score"] == AUTOMATIC_POINTS
