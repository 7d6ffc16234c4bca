"""Solving the assignments in the page, with real Pyodide."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import offline_page
from tests.site.accessibility import set_theme, violations
from tests.site.answers import FIRST, IN_PAGE, in_function, known_mistakes, right_answers
from tests.site.course import ROOT, cell_sources
from tests.site.editing import (
    ALL_PASSED,
    automatic_marks,
    box,
    download,
    graded,
    open_page,
    run,
    write,
)
from tests.site.serving import watch_errors
from tests.site.snippets import DRAWN, SET_UP

NAME = "signal_spread"
RIGHT = right_answers(FIRST)[NAME]
MISTAKE, MISTAKEN = next(known_mistakes(FIRST, NAME))
# Words that only the right numbers put in each plot, or beside it.
PLOTTED = {
    "signal_spread": "Xavier goes from 1 to 0.0014.",
    "simulation": "Theory goes from 1.41 to 1.41.",
    "gradient_spread": "to 0.707.",
    "gain": "GELU: gain 1.468",
    "stability": "gelu       1.084  expansive    28",
    "convolution": "plain goes from 1.41 to 256.",
}


@pytest.fixture(scope="module")
def warm(browser, site_url):
    """One phone for the tests that need no fresh start, since Python takes seconds to load."""
    with offline_page(browser, viewport={"width": 375, "height": 700}) as page:
        page.clock.install()
        open_page(page, f"{site_url}/{FIRST}")
        yield page


@pytest.mark.parametrize("assignment", IN_PAGE)
def test_it_is_finished_in_the_page_and_earns_every_mark(page, site_url, tmp_path, assignment):
    errors, requested = watch_errors(page), []
    page.context.on("request", lambda request: requested.append(request.url))
    open_page(page, f"{site_url}/{assignment}")
    answers = right_answers(assignment) | {"explain": 'σ, "</script>" and $a_1 * b_2 * c^2$'}
    for name, text in answers.items():
        write(page, name, text)
    expect(page.locator(".editor-preview mjx-msub")).to_have_count(2)
    expect(page.locator(".editor-preview")).to_contain_text('σ, "</script>" and')
    expect(page.locator(".editor-stub:visible")).to_have_count(0)
    assert not [url for url in requested if "pyodide" in url or "numpy" in url]

    for name in list(answers)[:-1]:
        expect(run(page, name).get_by_role("status")).to_contain_text(ALL_PASSED)
    plot = run(page, "plot")
    expect(plot.get_by_role("status")).to_have_text("It ran.")
    expect(plot.locator("svg[role=img]").last).to_be_visible()
    expect(plot).not_to_contain_text("cannot draw")
    assert PLOTTED[Path(assignment).name] in plot.inner_html()
    released = cell_sources(ROOT / f"{assignment}.ipynb")
    assert any(url.endswith(".whl") for url in requested) == ("numpy" in released["setup"])
    assert errors == []

    saved = download(page, tmp_path)
    assert cell_sources(saved) == released | answers
    row = graded(saved)
    assert row["assignment"] == Path(assignment).parent.name
    assert float(row["score"]) == automatic_marks(saved) > 0


def test_a_blank_answer_passes_nothing_and_draws_no_hint(warm):
    part = run(warm, NAME)
    expect(part.get_by_role("status")).to_have_text("This part has no answer yet.")
    expect(part.locator(".editor-result")).to_have_count(0)


def test_a_pass_is_withdrawn_when_its_code_or_the_code_above_changes(warm):
    first = run(warm, NAME, RIGHT)
    second = run(warm, "deep_stack", right_answers(FIRST)["deep_stack"])
    for part in (first, second):
        expect(part).to_contain_text(ALL_PASSED)
    box(warm, NAME).press("x")
    for part in (first, second):
        expect(part.get_by_role("status")).to_contain_text("has changed since this run")
        assert "assed" not in part.inner_text()


def test_on_a_phone_the_hint_is_in_sight_however_much_is_printed(warm):
    part = run(warm, NAME, f"for n in range(9999): print('<img src=x>')\n{MISTAKEN}")
    expect(part.locator(".editor-hint").first).to_be_in_viewport(ratio=1)
    expect(part.get_by_role("status")).to_be_in_viewport()
    expect(part.locator(".printed")).to_contain_text("<img src=x>")
    assert part.locator(".printed").bounding_box()["height"] < 400
    for theme in ("light", "dark"):
        set_theme(warm, theme)
        assert violations(warm, f"#editor-{NAME}") == []
    assert warm.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_hint_sets_its_code_as_code_and_links_to_its_section(warm):
    mistake, code = next((m, c) for m, c in known_mistakes(FIRST, NAME) if "`" in m["hint"])
    hint = run(warm, NAME, code).locator(".editor-hint").first
    expect(hint).to_contain_text(mistake["hint"].replace("`", ""))
    expect(hint.locator("code").first).to_be_visible()
    with warm.expect_popup() as popup:
        hint.get_by_role("link", name=mistake["section"]).click()
    heading = popup.value.locator(":target > :is(h2, h3)")
    expect(heading).to_contain_text(mistake["section"][1:].partition("”")[0])
    popup.value.close()


def test_an_answer_can_import_numpy_and_gets_the_desktops_random_numbers(warm):
    part = run(warm, NAME, "import numpy\nprint(numpy.random.default_rng(5).normal(size=3))")
    expect(part).to_contain_text(str(np.random.default_rng(5).normal(size=3)))


def test_every_plot_that_is_recorded_is_drawn(warm):
    for start in range(0, len(DRAWN), 4):
        code = "".join(f"{snippet}\nplt.show()\n" for snippet in DRAWN[start : start + 4])
        part = run(warm, NAME, f"{RIGHT}\n{SET_UP}\n{code}")
        expect(part).to_contain_text(ALL_PASSED)
        charts = part.locator("svg[role=img]")
        assert charts.count() == part.locator("figure").count() >= code.count("\nplt.show()")
        assert "NaN" not in part.locator(".editor-results").inner_html()
    assert violations(warm, f"#editor-{NAME}") == []
    for snippet in ("plt.plot([1], color='nocolour')", "plt.errorbar([1], [1], 1)"):
        part = run(warm, NAME, f"{RIGHT}\n{snippet}")
        expect(part).to_contain_text("This page cannot draw this plot")
        expect(part).to_contain_text(ALL_PASSED)


def test_stop_ends_its_own_part_alone_and_keeps_what_was_printed(warm):
    write(warm, NAME, "print('before the loop')\nwhile True: pass")
    first, second = (warm.locator(f"#editor-{name}") for name in (NAME, "deep_stack"))
    for part in (first, second):
        part.get_by_role("button", name="Run", exact=True).click()
    expect(second.get_by_role("status")).to_contain_text("Waiting")
    second.get_by_role("button", name="Stop").click()
    expect(second.get_by_role("status")).to_have_text("Stopped.")
    expect(first.get_by_role("status")).to_have_text("Running…", timeout=120_000)
    warm.wait_for_timeout(2000)
    first.get_by_role("button", name="Stop").click()
    expect(first.locator(".printed")).to_contain_text("before the loop")


def test_endless_recursion_gets_a_plain_message(warm):
    code = in_function("return signal_spread(layer_sizes, scheme, 1)")
    expect(run(warm, NAME, code)).to_contain_text("RecursionError")


def test_the_keyboard_can_leave_a_box(warm):
    box(warm, NAME).press("Escape")
    warm.keyboard.press("Tab")
    expect(warm.get_by_role("button", name="Run", exact=True).first).to_be_focused()


def test_an_endless_loop_is_stopped_and_a_failed_load_can_be_tried_again(warm):
    part = run(warm, NAME, "pass")
    status = part.get_by_role("status")
    write(warm, NAME, in_function("while True: pass"))
    box(warm, NAME).press("Control+Enter")
    for _ in range(50):
        warm.clock.fast_forward(20_000)
        if "never ends" in status.inner_text():
            break
    expect(status).to_contain_text("a loop that never ends")
    box(warm, NAME).press("Control+Enter")
    part.get_by_role("button", name="Stop").click()
    expect(status).to_have_text("Stopped.")

    for file in ("**/*.wasm", "**/python_stdlib.zip", "**/*.whl"):
        warm.context.route(file, lambda route: route.abort())
        expect(run(warm, NAME, "import numpy")).to_contain_text("Python could not be loaded")
        warm.context.unroute(file)
    expect(run(warm, NAME, RIGHT)).to_contain_text(ALL_PASSED)


def test_the_pytorch_assignment_says_why_it_has_no_editor(page, site_url):
    page.goto(f"{site_url}/exercises/07-pytorch/pytorch.html")
    expect(page.locator(".assignment-download")).to_contain_text("needs torch")
    expect(page.locator(".editor")).to_have_count(0)


def test_a_page_opened_as_a_file_says_how_to_get_the_editor(page, site, site_url):
    errors = watch_errors(page)
    page.goto((site / f"{FIRST}.html").as_uri())
    expect(page.get_by_text("make serve")).to_be_visible()
    expect(page.locator(".editor-stub:visible")).to_have_count(3)
    assert errors == []
