"""Stores what this release writes, for later ones to open: python -m tests.stored.write

A folder that exists is never written again.
"""

import json
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from nbgrader.api import Gradebook

import autograder
from tests.course import FIRST, ROOT, filled, mistaken, save
from tests.stored.interface import interface

stored = Path(__file__).with_name(version("initlab"))
stored.mkdir()
course = stored.with_name("courses") / stored.name
shutil.copytree(ROOT / "solutions" / FIRST, course / "solutions" / FIRST)
shutil.copy(ROOT / "nbgrader_config.py", course)
folder = stored / "graded"
with tempfile.TemporaryDirectory() as handed_in:
    save(filled(explain="Each ReLU halves it."), Path(handed_in, "synthetic-marked.ipynb"))
    save(filled(mistaken(), explain="It fades."), Path(handed_in, "synthetic-waiting.ipynb"))
    Path(handed_in, "synthetic-unreadable.ipynb").write_text("{")
    autograder.grade(handed_in, out=folder, course=ROOT)
with Gradebook(f"sqlite:///{folder}/gradebook.db", "initlab") as book:
    where = ("explain", "signal_spread", FIRST, "synthetic-marked")
    grade = book.find_grade(*where)
    grade.manual_score, grade.needs_manual_grade = 1.5, False
    book.find_comment(*where).manual_comment = "Say what the weights do too."
    book.db.commit()
autograder.read_grades(folder, course=ROOT)
(folder / ".lock").unlink(missing_ok=True)
(folder / "report.html").unlink()
shutil.rmtree(folder / "feedback")
lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in interface().items())
(stored / "interface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
