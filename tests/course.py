"""The course in this checkout, and notebooks of synthetic students, for any test to use."""

import csv
import json
import subprocess
import sys
from contextlib import chdir
from functools import cache
from pathlib import Path

from click.testing import CliRunner

from autograder.checks.catalogue import read_catalogue
from autograder.cli import main
from autograder.course.assignment import load_assignment
from autograder.course.folder import Course

ROOT = Path(__file__).parents[1]
FIRST = "01-signal-spread"
AUTOMATIC_POINTS = 16


@cache
def assignment(name=FIRST):
    return load_assignment(Course.find(ROOT), name)


def template(name=FIRST):
    return assignment(name).templates[0]


def solution():
    """The first assignment's function, without the markers that students never see."""
    lines = template().solutions["signal_spread"].split("\n")
    return "\n".join(line for line in lines if "SOLUTION" not in line)


def mistaken(name="the ReLU is left out"):
    """That function with one known mistake."""
    mistakes = read_catalogue(ROOT / "solutions" / FIRST)["signal_spread"].mistakes
    return next(m for m in mistakes if m.name == name).applied_to(solution())


def filled(answer=None, **others):
    """The first assignment's released notebook, answered."""
    return template().solved({"signal_spread": answer or solution(), **others})


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook, indent=1), "utf-8")
    return path


def command(*arguments, cwd=ROOT, check=False):
    """Run `autograder` in this process, which saves the seconds that a new one takes to start."""
    with chdir(cwd):
        ran = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert not (check and ran.exit_code), ran.output
    return subprocess.CompletedProcess(arguments, ran.exit_code, ran.stdout, ran.stderr)


def process(*arguments, cwd=ROOT, **options):
    """Run `autograder` as a user does."""
    program = [sys.executable, "-m", "autograder", *map(str, arguments)]
    return subprocess.run(program, cwd=cwd, capture_output=True, text=True, **options)


def grades(folder):
    """The rows of grades.csv, by student."""
    with (folder / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}
