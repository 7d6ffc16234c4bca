"""Stores what this release writes, for later ones to open: python -m tests.stored.write

A folder that exists is never written again.
"""

import json
import os
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.course import FIRST, ROOT, filled, mistaken, process, save
from tests.records import reading, standing

stored = Path(__file__).with_name(version("initlab"))
course, folder = stored.with_name("courses") / stored.name, stored / "graded"


def run(*arguments):
    process(*arguments, cwd=course, check=True, env=os.environ | {"LOGNAME": "synthetic-teacher"})


def write_marks(path, student, **judgement):
    """What a pack saves, once the student's written answer has the rubric's first item."""
    (answer,) = (each for each in standing(folder, student, FIRST).answers if each.question.by_hand)
    with reading(folder) as term:
        change = {
            "kind": "mark",
            "author": "synthetic-marker",
            "writer": "pack:synthetic-marker",
            "serial": 1,
            "time": "2026-01-01T00:00:00Z",
            "decided": True,
            "shared": True,
            "place": answer.place,
            "attempts": [answer.attempt.id],
            "version": answer.question.answer_digest,
            "seen": {},
            "judgement": {"items": list(answer.rubric)[:1], **judgement},
        }
        file = {"format": "autograder-marks-1", "gradebook": term.identity()}
    path.write_text(json.dumps(file | {"changes": [change]}) + "\n")


def play_a_week(inbox):
    """With a roster, a resubmission, a mistyped id and a mark by the rubric."""
    students = [f"synthetic-{name}" for name in ("marked", "waiting", "unreadable")]
    (roster := inbox / "roster.csv").write_text("\n".join(["student", *students]))
    work = inbox / "work"
    save(filled(mistaken(), explain="A first try."), work / "synthetic-marked.ipynb")
    save(filled(mistaken(), explain="It fades."), work / "synthetic-mistyped.ipynb")
    (work / "synthetic-unreadable.ipynb").write_text("{")
    run("grade", work, "--roster", roster, "--out", folder)
    save(filled(explain="Each ReLU halves it."), work / "synthetic-marked.ipynb")
    run("grade", work, "--out", folder)
    run("reassign", "synthetic-mistyped", "synthetic-waiting", "--from", folder)
    comment = "Say what the weights do too."
    write_marks(inbox / "marks.json", "synthetic-marked", adjustment=0.5, comment=comment)
    run("mark", "--merge", inbox / "marks.json", "--from", folder)
    write_marks(stored / "unmerged-marks.json", "synthetic-waiting")


stored.mkdir()
shutil.copytree(ROOT / "solutions" / FIRST, course / "solutions" / FIRST)
shutil.copy(ROOT / "nbgrader_config.py", course)
with tempfile.TemporaryDirectory() as temporary:
    play_a_week(Path(temporary))
# These are written again from the record, or speak of this machine.
for path in [*folder.glob("*.html"), *folder.glob(".*")]:
    path.unlink()
for name in ("feedback", "backups"):
    shutil.rmtree(folder / name)
