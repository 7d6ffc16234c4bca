"""Students' code runs confined or not at all. Each target is the probe's own file or listener."""

import os
import sys
from pathlib import Path

import pytest

from autograder.course.folder import Course
from autograder.sandbox.launch import launcher
from autograder.sandbox.session import Session
from autograder.settings import Settings
from tests.course import ROOT, filled, save
from tests.grading.foreign import answer, check, hand_in, write_course
from tests.grading.test_contained import needs_guards
from tests.ship.tools import run

pytestmark = pytest.mark.slow

# Runs a command as on a kernel that lacks the system calls named in its first argument.
WITHOUT = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in sys.argv[1].split():
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), int(call) if call.isdigit() else call)
rules.load()
os.execv(sys.argv[2], sys.argv[2:])
"""
LANDLOCK, SECCOMP = "444", "seccomp prctl"
REQUIRE = """
from autograder.sandbox.launch import launcher
from autograder.settings import Settings
with launcher() as children:
    Settings().grader(children, []).confinement()
"""


def without(calls, *arguments, **options):
    environment = {k: v for k, v in os.environ.items() if k != "AUTOGRADER_UNCONFINED"}
    python = sys.executable
    return run(python, "-c", WITHOUT, calls, python, *arguments, env=environment, **options)


@needs_guards
def test_a_machine_with_every_guard_is_accepted(children, monkeypatch):
    monkeypatch.delenv("AUTOGRADER_UNCONFINED")
    grader = Settings.of(Course.find(ROOT)).grader(children, [ROOT])
    assert grader.confinement() == ""


@needs_guards
@pytest.mark.parametrize(
    ("lacking", "told"),
    [
        (LANDLOCK, "could read your files, the solutions among them; change your files. Grade"),
        (SECCOMP, "use the network"),
    ],
)
def test_a_machine_that_lacks_one_is_refused_with_the_remedy(tmp_path, lacking, told):
    said = without(lacking, "-c", REQUIRE, cwd=tmp_path).stderr
    assert told in said
    assert "docker compose run" in said
    assert "--unconfined" in said


@needs_guards
def test_a_student_can_check_their_own_work_there(tmp_path):
    work = save(filled(), tmp_path / "mine.ipynb")
    ran = without(f"{LANDLOCK} {SECCOMP}", "-m", "autograder", "check", work, cwd=tmp_path)
    assert (ran.returncode, ran.stderr) == (0, "")


def test_a_spawned_child_is_in_utf8_mode_and_our_environment_is_left_alone(monkeypatch):
    monkeypatch.setenv("AUTOGRADER_SPAWN", "1")
    monkeypatch.setenv("PYTHONUTF8", "0")
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    with launcher() as children:
        sandbox = Settings().grader(children, [Path(ROOT, "solutions")]).sandbox
        with sandbox.scratch({}) as folder:
            session = Session(sandbox, folder, keep=False)
            session.start_step(10)
            mode = session.run("__import__('sys').flags.utf8_mode").value
            session.close()
    assert mode == 1
    assert (os.environ["PYTHONUTF8"], "PYTHONHASHSEED" in os.environ) == ("0", False)


@needs_guards
def test_grade_runs_nothing_there_unless_it_is_told_to(tmp_path):
    write_course(tmp_path, answer("x", "x = 1"), check("t", 1, "assert x"))
    hand_in(tmp_path, "a", x=f"x = 1; open({str(tmp_path / 'ran')!r}, 'w')")
    grade = ["-m", "autograder", "grade", "submitted"]
    refused = without(LANDLOCK, *grade, cwd=tmp_path)
    assert (refused.returncode, "container" in refused.stderr) == (1, True)
    assert not (tmp_path / "ran").exists()
    told = without(LANDLOCK, *grade, "--unconfined", cwd=tmp_path)
    assert (told.returncode, "cannot fully confine" in told.stderr) == (0, True)
    assert (tmp_path / "ran").exists()
