"""A plain nbgrader course of three tiny assignments, its synthetic students, and the commands.

Each assignment has a test worth 2, a test worth 4, and a written question worth 4.
"""

import contextlib
import csv

import nbformat
from click.testing import CliRunner

from autograder.cli import main
from autograder.store.folder import GradingFolder
from tests.course import save
from tests.records import give_mark, standing

FACTORS = {"double": 2, "triple": 3, "quadruple": 4}
AUTOMATIC = {"right": 6, "half": 2, "wrong": 0}
"""What each kind of answer earns. The half-right one fails on negative numbers."""


def _cell(new, source, name, points=None, solution=False):
    grading = {"grade_id": name, "schema_version": 3, "task": False, "solution": solution}
    grading |= {"grade": points is not None, "locked": not solution}
    grading |= {} if points is None else {"points": points}
    return new(source, id=name, metadata={"nbgrader": grading})


def notebook(name, body, words, negative=None):
    code, text, factor = nbformat.v4.new_code_cell, nbformat.v4.new_markdown_cell, FACTORS[name]
    cells = [
        _cell(code, f"def {name}(x):\n    {body}", name, solution=True),
        _cell(code, f"assert {name}(1) == {factor}", f"{name}_one", 2),
        _cell(code, negative or f"assert {name}(-1) == -{factor}", f"{name}_minus", 4),
        _cell(text, words, "why", 4, solution=True),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


class SmallCourse:
    def __init__(self, root):
        self.root, self.grading = root, root / "grading"
        self.write("nbgrader_config.py", "c.Autograder.limits = {'timeout': 90}\n")
        for name in FACTORS:
            self.set_source(name)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.encode() if isinstance(text, str) else text)

    def set_source(self, name, negative=None):
        body = f"### BEGIN SOLUTION\n    return {FACTORS[name]} * x\n    ### END SOLUTION"
        source = notebook(name, body, "It scales.", negative)
        save(source, self.root / "source" / name / f"{name}.ipynb")

    def hand_in(self, path, name="double", kind="right", words="It grows in proportion."):
        value = {"right": "x", "half": "abs(x)", "wrong": "0"}[kind]
        save(notebook(name, f"return {FACTORS[name]} * {value}", words), self.root / path)

    def run(self, line, fails=False, typed=None):
        """What the command prints."""
        with contextlib.chdir(self.root):
            ran = CliRunner().invoke(main, line.split(), typed, catch_exceptions=False)
        assert bool(ran.exit_code) == fails, ran.output
        return ran.output

    def mark(self, student, name, points, comment=None):
        give_mark(self.grading, student, name, points, comment)

    def standing(self, student, name="double"):
        return standing(self.grading, student, name)

    def files(self, student, name="double"):
        """The folder of the work that counts."""
        return GradingFolder(self.grading).handed_in(self.standing(student, name).case.attempt)

    def table(self, path):
        with (self.root / path).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def grades(self, name="double"):
        """Each student's score, or the status where it is not final."""
        return {
            row["student"]: float(row["score"]) if row["status"] == "graded" else row["status"]
            for row in self.table("grading/grades.csv")
            if row["assignment"] == name
        }

    def feedback(self, student, name="double"):
        page = self.grading / "feedback" / student / name / "feedback.html"
        return page.read_text("utf-8") if page.exists() else None
