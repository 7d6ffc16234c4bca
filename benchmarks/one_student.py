"""What a command about one student costs, in a small folder and in a large one.

python benchmarks/one_student.py [--rounds 5]

docs/benchmarks.md has the method and the figures.
"""

import csv
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import click

from autograder.commands.term import open_term
from autograder.course.folder import Course
from autograder.store.facts import Attempt, Maximum
from autograder.store.folder import digest

ROOT = Path(__file__).resolve().parents[1]
FIRST = "01-signal-spread"
ASSIGNMENTS = [FIRST, "earlier-a", "earlier-b"]
GRADED, TARGET = 20, 1.5

# The real command, which also prints the CPU time that it spent on the class report.
TIMED = """
import atexit, sys, time
from autograder.cli import main
from autograder.report import publish
def timed(*arguments, write=publish.write_report):
    started = time.process_time()
    write(*arguments)
    print("report", time.process_time() - started, file=sys.stderr)
publish.write_report = timed
main()
"""


def run(course: Path, *arguments: str) -> tuple[float, float]:
    """The CPU time of the command without the class report, and of the report."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    started = spent()
    ran = subprocess.run(
        [sys.executable, "-c", TIMED, *arguments], cwd=course, capture_output=True, text=True
    )
    if ran.returncode:
        raise click.ClickException(ran.stderr)
    report = sum(
        float(line.split()[1]) for line in ran.stderr.splitlines() if line.startswith("report ")
    )
    return spent() - started - report, report


def make_course(course: Path, notebooks: list[str], students: int) -> None:
    """A few submissions are graded, and the rest are copies of their files and results."""
    shutil.copytree(ROOT / "solutions" / FIRST, course / "solutions" / FIRST)
    shutil.copy(ROOT / "nbgrader_config.py", course)
    (course / "class").mkdir()
    for number, text in enumerate(notebooks[:GRADED]):
        (course / "class" / f"s{number}.ipynb").write_text(text)
    with (course / "roster.csv").open("w", newline="") as file:
        people = [(f"s{n}", f"Synthetic Student {n}", f"s{n}@example.org") for n in range(students)]
        csv.writer(file).writerows([("student", "name", "email"), *people])
    run(course, "grade", "class", "--roster", "roster.csv")
    with open_term(Course.find(course), None, print) as term:
        facts, work = term.record.facts(), term.folder.work
        graded = facts.of(Attempt)
        with term.record.transaction():
            for name in ASSIGNMENTS:
                term.record.add(Maximum(assignment=name, points=20))
                for number in range(GRADED if name == FIRST else 0, students):
                    model = graded[number % GRADED]
                    sender, folder = (
                        model.sender.model_copy(update={"id": f"s{number}"}),
                        digest(name, number),
                    )
                    shutil.copytree(work / model.folder, work / folder, copy_function=os.link)
                    new = {"id": 0, "assignment": name, "sender": sender, "folder": folder}
                    term.record.add(model.model_copy(update=new))
                    if grading := facts.grading(model.id):
                        new = {"id": 0, "assignment": name, "attempt": term.record.facts().last_id}
                        term.record.add(grading.model_copy(update=new))
        term.publish("grade")


def write_marks(course: Path, student: str) -> None:
    with open_term(Course.find(course), None, print) as term:
        ledger = term.ledger()
        answer = ledger.standing(ledger.filing.assignments[FIRST].cases[student]).answers[-1]
        change = {"kind": "mark", "author": "synthetic", "writer": student, "serial": 1, "seen": {}}
        change |= {
            "time": "2026-01-01T00:00:00Z",
            "decided": True,
            "shared": False,
            "place": answer.place,
        }
        change |= {"attempts": [answer.attempt.id], "version": answer.question.answer_digest}
        file = {"format": "autograder-marks-1", "gradebook": term.identity()}
    changes = [change | {"judgement": {"adjustment": 2}}]
    (course / "marks.json").write_text(json.dumps(file | {"changes": changes}))


@click.command()
@click.option("--rounds", default=5)
def main(rounds: int) -> None:
    sys.path.insert(0, str(ROOT / "solutions"))
    from sample_class import different_submissions

    notebooks = list(map(json.dumps, different_submissions(GRADED + rounds)))
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as temporary:
        courses = {size: Path(temporary, str(size)) for size in (60, 3000)}
        for size, course in courses.items():
            make_course(course, notebooks, size // len(ASSIGNMENTS))
        for number in range(rounds):
            for size, course in courses.items():
                student = f"s{number}"
                (course / f"{student}.ipynb").write_text(notebooks[GRADED + number])
                times["grade", size].append(run(course, "grade", f"{student}.ipynb"))
                write_marks(course, student)
                times["mark --merge", size].append(run(course, "mark", "--merge", "marks.json"))
                times["reassign", size].append(run(course, "reassign", student, f"s{number + 10}"))
    ratios = []
    for command in ("grade", "reassign", "mark --merge"):
        small, large = (statistics.median(t[0] for t in times[command, n]) for n in courses)
        reports = " and ".join(
            f"{statistics.median(t[1] for t in times[command, n]):.2f}" for n in courses
        )
        print(
            f"{command}: {small:.2f} and {large:.2f} s, {large / small:.2f} times; report {reports}"
        )
        ratios.append(large / small)
    sys.exit(max(ratios) > TARGET)


if __name__ == "__main__":
    main()
