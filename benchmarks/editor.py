"""How soon the in-page editor answers a repeat run. Build the book first.

python benchmarks/editor.py [--runs 10]
"""

import os
import statistics
import sys
from pathlib import Path

import click
from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
TARGET_MS = 500

# From the click to the end of the first frame that has the result in it.
RUN = """(part) => new Promise((resolve) => {
    const [button, started] = [part.querySelector("[data-action=run]"), performance.now()];
    button.click();
    const check = () => button.ariaDisabled === "true"
        ? requestAnimationFrame(check)
        : setTimeout(() => resolve(performance.now() - started));
    requestAnimationFrame(check);
})"""


def time_run(page: Page, name: str) -> float:
    part = page.locator(f"#editor-{name}")
    milliseconds = float(part.evaluate(RUN))
    if not (status := part.get_by_role("status").inner_text()).startswith(("Every", "It ran.")):
        raise click.ClickException(f"{name}: {status}")
    return milliseconds


@click.command()
@click.option("--runs", default=10, help="Repeat runs of each part.")
def main(runs: int) -> None:
    """The target is for each assignment's first function. Later parts run all that is above."""
    sys.path[:0] = [str(ROOT), str(ROOT / "book" / "_ext")]
    from print_pdf import find_chromium

    from tests.site import answers, editing, serving

    slowest = 0.0
    with serving.serve(ROOT / "_build/html") as url, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        for assignment in answers.IN_PAGE:
            editing.open_page(page, f"{url}/{assignment}")
            right = answers.right_answers(assignment)
            del right["explain"]
            for name, code in right.items():
                editing.write(page, name, code)
            first, *later = right
            print(f"{assignment}: first run {time_run(page, first):.0f} ms; median of repeats:")
            medians = {
                name: statistics.median(time_run(page, name) for _ in range(runs))
                for name in (first, *later, "plot")
            }
            print("  " + ", ".join(f"{name} {ms:.0f} ms" for name, ms in medians.items()))
            slowest = max(slowest, medians[first])
    print(f"The slowest first function: {slowest:.0f} ms. Load average: {os.getloadavg()[0]:.1f}.")
    if slowest >= TARGET_MS:
        raise click.ClickException(f"That is not under {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
