"""`autograder similar` on synthetic classes. docs/benchmarks.md has the method and the figures.

python benchmarks/similar.py accuracy [--copydetect PYTHON] | scale
"""

import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from autograder.course.assignment import load_assignment
from autograder.course.folder import Course
from autograder.notebooks import cells

ROOT = Path(__file__).resolve().parents[1]
CLASSES = sorted((ROOT / "benchmarks" / "classes").glob("*.toml"))

Class = dict[str, dict[str, str]]
Pair = frozenset[str]

_COPYDETECT = """
import json, sys
from copydetect import CopyDetector
found = []
for kind in ("py", "txt"):
    detector = CopyDetector(["work"], boilerplate_dirs=["given"], extensions=[kind], display_t=0.01,
        disable_filtering=kind == "txt", silent=True, autoopen=False)
    detector.run()
    found += [[min(each[:2]), *each[2:4]] for each in detector.get_copied_code_list()]
json.dump(found, sys.stdout)
"""


def run(*arguments: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(arguments, cwd=cwd, check=True, capture_output=True, text=True).stdout


@contextmanager
def graded(name: str, students: Class) -> Iterator[Path]:
    (template,) = load_assignment(Course.find(ROOT), name).templates
    with tempfile.TemporaryDirectory() as temporary:
        (work := Path(temporary, "class")).mkdir()
        for student, answers in students.items():
            (work / f"{student}.ipynb").write_text(json.dumps(template.solved(answers)))
        run(sys.executable, "-m", "autograder", "grade", work, "--out", Path(temporary, "out"))
        yield Path(temporary, "out")


def listed_by_us(folder: Path) -> set[Pair]:
    run(sys.executable, "-m", "autograder", "similar", "--from", folder)
    with (folder / "similar.csv").open(encoding="utf-8", newline="") as file:
        return {frozenset([row["student"], row["other"]]) for row in csv.DictReader(file)}


def copydetects_likeness(name: str, students: Class, python: Path) -> dict[Pair, float]:
    """Code and prose as a file each, with the handout's stubs as boilerplate."""
    (template,) = load_assignment(Course.find(ROOT), name).templates
    stubs = {cells.grade_id(c): c for c in template.released.cells if cells.is_answer(c)}
    files = {f"work/{student}": answers for student, answers in students.items()}
    files["work/solution"] = template.solutions
    files["given/stubs"] = {name: cell.source for name, cell in stubs.items()}
    with tempfile.TemporaryDirectory() as temporary:
        for stem, answers in files.items():
            Path(temporary, stem).parent.mkdir(exist_ok=True)
            for suffix, is_code in {"py": True, "txt": False}.items():
                own = (answers[n] for n, cell in stubs.items() if cells.is_code(cell) == is_code)
                Path(temporary, f"{stem}.{suffix}").write_text("\n".join(own), "utf-8")
        found = json.loads(run(python, "-c", _COPYDETECT, cwd=Path(temporary)))
    return {frozenset(Path(p).stem for p in pair): share for share, *pair in sorted(found)}


def judge(listed: Iterable[Pair], students: Class) -> tuple[list[str], list[Pair]]:
    """The copies that are not listed with their source, and the listed pairs with no source."""
    source = {student: work.get("copied_from", student) for student, work in students.items()}
    pairs = set(listed)
    missed = [s for s in students if source[s] != s and frozenset([s, source[s]]) not in pairs]
    return missed, [pair for pair in pairs if len({source.get(s, s) for s in pair}) > 1]


@click.group()
def main() -> None:
    """Run it from a checkout."""


@main.command()
@click.option("--copydetect", type=Path, help="A Python that has copydetect.")
def accuracy(copydetect: Path | None) -> None:
    """Copies found, and independent pairs listed."""
    for path in CLASSES:
        students: Class = tomllib.loads(path.read_text("utf-8"))
        with graded(path.stem, students) as folder:
            results = {"autograder similar": listed_by_us(folder)}
        if copydetect:
            likeness = copydetects_likeness(path.stem, students, copydetect.absolute())
            for least in (0.33, 0.6, 0.8):
                pairs = {pair for pair, share in likeness.items() if share >= least}
                results[f"copydetect at {least}"] = pairs
        copies = sum("copied_from" in work for work in students.values())
        for tool, pairs in results.items():
            missed, false = judge(pairs, students)
            found = f"{copies - len(missed)} of {copies} copies, {len(false)} independent pairs"
            print(f"{path.stem}, {tool}: {found}", missed, sorted(map(sorted, false))[:3])


def mixed_class(size: int) -> Class:
    """Every cell is some synthetic student's, with a third of its words and its names redrawn."""
    students: Class = tomllib.loads(CLASSES[0].read_text("utf-8"))
    draw, works = random.Random(size), list(students.values())
    words = [word for work in works for word in work["explain"].split()]

    def student(number: int) -> dict[str, str]:
        code, told = draw.choice(works), draw.choice(works)["explain"].split()
        return {
            "signal_spread": re.sub(r"\bm\b", f"m{number}", code["signal_spread"]),
            "deep_stack": code["deep_stack"],
            "explain": " ".join(draw.choice(words) if draw.random() < 1 / 3 else w for w in told),
        }

    return {f"synthetic-{number}": student(number) for number in range(size)}


@main.command()
@click.option("--count", default=2000)
def scale(count: int) -> None:
    """The whole command, on a quarter of the class and on all of it."""
    for size in (count // 4, count):
        with graded(CLASSES[0].stem, mixed_class(size)) as folder:
            started, cpu = time.monotonic(), sum(os.times()[2:4])
            pairs = listed_by_us(folder)
            wall, cpu = time.monotonic() - started, sum(os.times()[2:4]) - cpu
        print(f"{size}: {wall:.1f} s wall, {cpu:.1f} s CPU, {len(pairs)} pairs", flush=True)


if __name__ == "__main__":
    main()
