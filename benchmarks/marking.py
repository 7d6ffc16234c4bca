"""How soon the marking page shows the next answer. docs/benchmarks.md has the figures.

python benchmarks/marking.py [--count 1000] [--steps 100]
"""

import json
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from playwright.sync_api import Page, sync_playwright

from autograder.notebooks import cells

ROOT = Path(__file__).resolve().parents[1]
ASSIGNMENT = "01-signal-spread"
TARGET_MS = 100
AUTOGRADER = [sys.executable, "-m", "autograder"]

# From the key's own timestamp to the end of the first frame that has another answer in it.
WATCH = """() => {
    window.waits = [];
    addEventListener("keydown", ({ key, timeStamp }) => {
        if (key !== "Enter") return;
        const before = document.querySelector(".theirs");
        const check = () => document.querySelector(".theirs") === before
            ? requestAnimationFrame(check)
            : setTimeout(() => waits.push(performance.now() - timeStamp));
        requestAnimationFrame(check);
    }, true);
}"""


def write_class(course: Path, count: int) -> None:
    sys.path.insert(0, str(ROOT / "solutions"))
    from sample_class import different_submissions

    shutil.copytree(ROOT / "solutions" / ASSIGNMENT, course / "solutions" / ASSIGNMENT)
    shutil.copy(ROOT / "nbgrader_config.py", course)
    (course / "class").mkdir()
    for number, notebook in enumerate(different_submissions(count)):
        answer = next(cell for cell in notebook["cells"] if cells.grade_id(cell) == "explain")
        answer["source"] = rf"In try {number}, the variance falls by $\frac12$ a layer. " * 6
        (course / "class" / f"synthetic-{number:04}.ipynb").write_text(json.dumps(notebook))


def time_marking(page: Page, address: str, steps: int, pause: float) -> bool:
    page.goto(address)
    page.wait_for_selector(".button")
    started = time.monotonic()
    page.keyboard.press("Enter")
    page.wait_for_selector(".theirs")
    first = time.monotonic() - started
    page.evaluate(WATCH)
    for step in range(1, steps + 1):
        page.wait_for_timeout(1000 * pause)
        page.keyboard.press("1")
        page.keyboard.press("Enter")
        page.wait_for_function("(step) => waits.length === step", arg=step)
    page.locator("#status", has_text="✓ Saved").wait_for()
    waits = sorted(page.evaluate("waits"))
    usual, slow = statistics.median(waits), waits[int(0.95 * steps)]
    print(f"  first answer {1000 * first:.0f} ms; the next: median {usual:.0f} ms, ", end="")
    print(f"95th percentile {slow:.0f} ms, worst {waits[-1]:.0f} ms")
    return bool(slow < TARGET_MS)


@click.command()
@click.option("--count", default=1000, help="Answers in the class.")
@click.option("--steps", default=100, help="Answers to mark.")
@click.option("--pause", default=0.3, help="Seconds spent on each.")
def main(count: int, steps: int, pause: float) -> None:
    sys.path.insert(0, str(ROOT / "book" / "_ext"))
    from print_pdf import find_chromium

    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        course = Path(temporary)
        write_class(course, count)
        for command in (["grade", "class"], ["mark", "--pack", "ada", "-o", "."]):
            subprocess.run([*AUTOGRADER, *command], cwd=course, check=True, capture_output=True)
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        pack = course / "ada.html"
        print(f"A pack of {count} answers, {pack.stat().st_size / 2**20:.0f} MB:")
        is_quick = time_marking(page, pack.as_uri(), steps, pause)
        print(f"Served, with {count} answers:")
        serve = [*AUTOGRADER, "mark", "--no-browser"]
        with subprocess.Popen(serve, cwd=course, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().split()[-1]
                is_quick &= time_marking(page, address, steps, pause)
            finally:
                server.send_signal(signal.SIGINT)
                server.communicate()
    if not is_quick:
        raise click.ClickException(f"The 95th percentile is not under {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
