"""Grading beside its peers, and at scale. docs/benchmarks.md has the method and the figures.

    python benchmarks/grading.py peers | start | overhead | scale | runaway

Linux only: CPU time and memory are counted over whole process trees.
"""

import contextlib
import io
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from autograder import read_grades
from autograder.course.assignment import load_assignment
from autograder.course.folder import Course
from autograder.notebooks import cells
from autograder.sandbox.guard.linux import adopt_orphans

ROOT = Path(__file__).resolve().parents[1]
ASSIGNMENT = "01-signal-spread"
NOTEBOOK = "signal_spread.ipynb"


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.1f} s wall, {self.cpu:.1f} s CPU"


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _megabytes_in_use() -> float:
    """Proportional set size, which counts a page that processes share once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def measure(course: Path, script: str, *, memory: bool = False) -> Cost:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    cpu, started, peak = _children_cpu(), time.monotonic(), 0.0
    with (course / "log").open("w") as log:
        process = subprocess.Popen(
            script, shell=True, cwd=course, env={**os.environ, "PATH": path}, stdout=log, stderr=log
        )
        while memory and process.poll() is None:
            peak = max(peak, _megabytes_in_use())
            time.sleep(1)
        if process.wait():
            raise click.ClickException((course / "log").read_text()[-2000:])
    wall = time.monotonic() - started
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()  # Orphans, whose time would otherwise go uncounted.
    return Cost(wall, _children_cpu() - cpu, peak)


@contextlib.contextmanager
def course_with(count: int) -> Iterator[Path]:
    """A copy of the course, with so many different submissions in nbgrader's own tree."""
    sys.path.insert(0, str(ROOT / "solutions"))
    from sample_class import different_submissions

    with tempfile.TemporaryDirectory() as temporary:
        course = Path(temporary)
        shutil.copytree(ROOT / "solutions" / ASSIGNMENT, course / "solutions" / ASSIGNMENT)
        shutil.copy(ROOT / "nbgrader_config.py", course)
        for number, notebook in enumerate(different_submissions(count)):
            home = course / "grading/submitted" / f"synthetic-{number:05}" / ASSIGNMENT
            home.mkdir(parents=True)
            (home / NOTEBOOK).write_text(json.dumps(notebook))
        yield course


def ours(course: Path, *options: str, memory: bool = False) -> Cost:
    shutil.rmtree(course / "ours", ignore_errors=True)
    script = " ".join(["autograder grade grading/submitted --out ours", *options])
    return measure(course, script, memory=memory)


def automatic_scores(database: Path) -> dict[str, float]:
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{database}") as book:
        return {item.student_id: item.score for item in book.assignment_submissions(ASSIGNMENT)}


@click.group()
def main() -> None:
    adopt_orphans()


_OTTER_TEST = """\
from otter.test_files import test_case
OK_FORMAT, name, points = False, {name!r}, {points}
@test_case(points={points})
def test(env):
    exec({source!r}, env)
"""


def with_otter(course: Path, otter: Path) -> tuple[Cost, dict[str, float]]:
    """Each of our test cells as one of its test files. Without Docker, and one job a core."""
    (template,) = load_assignment(Course.find(course), ASSIGNMENT).templates
    (course / "tests").mkdir()
    for cell in filter(cells.is_test, template.master.cells):
        name, points = cells.grade_id(cell), cells.points(cell)
        test = _OTTER_TEST.format(name=name, points=points, source=cell.source)
        (course / "tests" / f"{name}.py").write_text(test)
    measure(course, f"{otter} generate --tests-dir tests --output-path otter.zip")
    homes = sorted(course.glob(f"grading/submitted/*/{ASSIGNMENT}"))
    run = f"{otter} run --autograder otter.zip --output-dir HOME HOME/{NOTEBOOK}"
    each = f"ls -d grading/submitted/*/* | xargs -P {os.cpu_count()} -I HOME {run}"
    cost = measure(course, f"export PATH={otter.parent}:$PATH; {each}")
    results = {home.parent.name: json.loads((home / "results.json").read_text()) for home in homes}
    return cost, {s: sum(test.get("score", 0) for test in r["tests"]) for s, r in results.items()}


@main.command()
@click.option("--count", default=100)
@click.option("--otter", type=click.Path(exists=True, path_type=Path), help="Its command.")
def peers(count: int, otter: Path | None) -> None:
    """`autograder grade`, stock nbgrader with its feedback, and otter-grader, on one class."""
    with course_with(count) as course:
        measure(course, f"autograder release --assignment {ASSIGNMENT}")
        mine = ours(course)
        found = {row.student: row.score for row in read_grades(course / "ours", course=course)}
        print(f"autograder: {mine}", flush=True)

        def show(name: str, theirs: Cost, scores: dict[str, float]) -> None:
            ratio = f"{theirs.wall / mine.wall:.1f} and {theirs.cpu / mine.cpu:.1f} times ours"
            same = sum(found[student] == score for student, score in scores.items())
            print(f"{name}: {theirs}; {ratio}; {same} of {count} scores agree", flush=True)

        measure(course, f"nbgrader generate_assignment {ASSIGNMENT} --force")
        script = f"nbgrader autograde {ASSIGNMENT} && nbgrader generate_feedback {ASSIGNMENT}"
        show("nbgrader", measure(course, script), automatic_scores(course / "grading/gradebook.db"))
        if otter:
            show("otter-grader", *with_otter(course, otter.absolute()))


@main.command()
@click.option("--rounds", default=5)
def start(rounds: int) -> None:
    """One submission in a new grading folder, and a rerun with nothing new."""
    with course_with(1) as course:
        measure(course, f"autograder release --assignment {ASSIGNMENT}")
        rerun = "autograder grade grading/submitted --out ours"
        costs = [(ours(course), measure(course, rerun)) for _ in range(rounds)]
    for case, each in zip(("one", "rerun"), zip(*costs, strict=True), strict=True):
        print(f"{case}: {Cost(*map(statistics.median, zip(*each, strict=True)))}")


def _own_cpu(path: Path) -> float:
    """CPU time of a notebook's cells, less the checker and tests, with plots drawn as PNG."""
    import matplotlib.pyplot as plt

    notebook = json.loads(path.read_text())
    sources = [
        "".join(cell["source"])
        for cell in filter(cells.is_code, notebook["cells"])
        if not cells.is_test(cell) and cells.grade_id(cell) != cells.CHECKER_ID
    ]
    names: dict[str, object] = {"__name__": "__main__"}
    started = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        for source in sources:
            with contextlib.suppress(Exception):
                exec(source, names)
        for number in plt.get_fignums():
            plt.figure(number).savefig(io.BytesIO(), dpi=90, pil_kwargs={"compress_level": 1})
    spent = time.process_time() - started
    plt.close("all")
    return spent


def _own_cpu_in_a_fork(path: Path) -> float:
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        os.write(writer, str(_own_cpu(path)).encode())
        os._exit(0)
    os.close(writer)
    os.waitpid(child, 0)
    with os.fdopen(reader) as pipe:
        return float(pipe.read())


@main.command()
@click.option("--count", default=100)
def overhead(count: int) -> None:
    """The CPU time of one more submission, beside that of the student's code alone."""
    import warnings

    warnings.simplefilter("ignore")
    os.environ["MPLBACKEND"] = "agg"
    with course_with(1) as course:
        start_up = ours(course, "--jobs 1").cpu
    with course_with(count + 1) as course:
        each = (ours(course, "--jobs 1").cpu - start_up) / count
        paths = sorted(course.glob(f"grading/submitted/*/*/{NOTEBOOK}"))
        _own_cpu(paths[0])
        forked = statistics.mean(map(_own_cpu_in_a_fork, paths[1:]))
        looped = statistics.mean(map(_own_cpu, paths[1:]))
    print(f"start-up and one submission: {start_up:.1f} s CPU\neach one more: {each:.3f} s CPU")
    print(f"own code, in a new process:  {forked:.3f} s, which leaves {each - forked:.3f} s")
    print(f"own code, all in one loop:   {looped:.3f} s, which leaves {each - looped:.3f} s")


def _seconds_to_open(report: Path) -> float:
    """In Chromium, until the first frame after the page has loaded."""
    sys.path.insert(0, str(ROOT / "book" / "_ext"))
    from playwright.sync_api import sync_playwright
    from print_pdf import find_chromium

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        started = time.monotonic()
        page.goto(report.as_uri())
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        return time.monotonic() - started


@main.command()
@click.option("--count", default=1000)
def scale(count: int) -> None:
    """A class, and one ten times its size."""
    costs = []
    for size in (count, 10 * count):
        with course_with(size) as course:
            costs.append(cost := ours(course, memory=True))
            print(f"{size}: {cost}, {cost.megabytes:.0f} MB", flush=True)
            print(f"its report opens in {_seconds_to_open(course / 'ours/report.html'):.2f} s")
    print(f"ratio: {costs[1].wall / costs[0].wall:.1f} wall")


@main.command()
def runaway() -> None:
    """The whole command on one submission whose function and scratch cells never end."""
    with course_with(1) as course:
        print(f"an ordinary submission: {ours(course)}")
        (path,) = course.glob(f"grading/submitted/*/*/{NOTEBOOK}")
        notebook = json.loads(path.read_text())
        answer = next(c for c in notebook["cells"] if cells.grade_id(c) == "signal_spread")
        answer["source"] = "def signal_spread(*_):\n    while True: pass"
        endless = {"cell_type": "code", "metadata": {}}
        notebook["cells"] += [endless | {"source": f"while True: print({n})"} for n in range(20)]
        path.write_text(json.dumps(notebook))
        print(f"a runaway:              {ours(course)}")


if __name__ == "__main__":
    main()
