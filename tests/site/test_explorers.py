"""The explorers show initlab's numbers, by keyboard, touch or paper."""

import math
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.optimize import brentq

from initlab import activation_profile
from initlab.numerics.moments import second_moment
from initlab.numerics.propagation import forward_variances
from initlab.numerics.published import published_table
from initlab.numerics.schemes import SCHEMES, layer_variances
from tests.browser import offline_page
from tests.site.serving import watch_errors

HOMES = {"spread": "last-layer", "variance-map": "any-activation", "stability": "stability"}
ACTIVATIONS = [row.activation for row in published_table()]
# The explorers print three significant figures.
ROUNDING = 5.1e-3

SET_AND_READ = """(panel, settings) => {
    for (const [name, value] of Object.entries(settings)) {
        const control = panel.querySelector(`[name="${name}"]`);
        control.value = value;
        control.dispatchEvent(new Event("input", { bubbles: true }));
    }
    const terms = [...panel.querySelectorAll("dt")];
    return Object.fromEntries(terms.map((dt) => [dt.textContent, dt.nextSibling.textContent]));
}"""

# Each line's points, as shares of the chart's width and height.
DRAWN = """(panel, selector) => {
    const { width, height } = panel.querySelector("svg[role=img] svg");
    return [...panel.querySelectorAll(`svg[role=img] ${selector}`)].map((line) =>
        [...line.points].map(({ x, y }) => [x / width.baseVal.value, y / height.baseVal.value]));
}"""


def open_explorer(page, site_url, name):
    page.goto(f"{site_url}/book/{HOMES[name]}.html")
    return page.locator(f"#explorer-{name}")


def facts(explorer, **settings):
    return explorer.evaluate(SET_AND_READ, settings)


def number(text):
    text = re.sub(r"^10(?=[⁻⁰¹²³⁴-⁹])", "1e", text).replace(" × 10", "e")
    return float(text.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")))


def test_the_spread_explorer_agrees_with_initlab(page, site_url):
    explorer = open_explorer(page, site_url, "spread")
    for scheme in SCHEMES:
        for gain, depth, notch in [(1, 50, 4), (0.5, 100, 0), (2.5, 100, 7), (1.41, 2, 2)]:
            shown = facts(explorer, scheme=scheme, multiplier=gain, depth=depth, width=notch)
            widths = [int(explorer.locator('[data-for="width"]').inner_text())] * (depth + 1)
            spreads = forward_variances(widths, layer_variances(scheme, widths, gain=gain)) ** 0.5
            expected = [spreads[0], spreads[1] / spreads[0], spreads[-1]]
            assert list(map(number, shown.values())) == pytest.approx(expected, ROUNDING, 0)

    # Its words, its numbers and its chart also agree with each other.
    fates = {
        ("he", 1, 100): "holds",
        ("xavier", 1, 3): "fades to 0.5 ",
        ("xavier", 1.42, 50): "grows",
    }
    for (scheme, gain, depth), fate in fates.items():
        shown = facts(explorer, scheme=scheme, multiplier=gain, depth=depth, width=0)
        first, factor, last = map(number, shown.values())
        assert first * factor ** (depth - 1) == pytest.approx(last, 0.01)
        expect(explorer.locator(".explorer-summary")).to_contain_text(f"the signal {fate}")
        lines = explorer.evaluate(DRAWN, "polyline")
        assert [all(0 <= y <= 1 for _, y in line) for line in lines] == [True] * 9


def test_narrow_networks_wander_further_on_the_chart(page, site_url):
    explorer = open_explorer(page, site_url, "spread")
    scatter = []
    for notch in (0, 7):
        facts(explorer, width=notch)
        lines = explorer.locator("svg[role=img] polyline.faint")
        ends = lines.evaluate_all("lines => lines.map((line) => [...line.points].at(-1).y)")
        scatter.append(np.std(ends))
    assert scatter[0] > 4 * scatter[1] > 0


def test_the_variance_map_agrees_with_initlab(page, site_url):
    explorer = open_explorer(page, site_url, "variance-map")
    grid = np.logspace(-3, 3, 61)
    for name in ACTIVATIONS:
        moments = second_moment(name, grid**0.5)
        for gain in (0.7, 1.2, 1.48, 3):
            shown = facts(explorer, activation=name, gain=gain, start=1.5)

            def excess(variance, name=name, gain=gain):
                return gain**2 * second_moment(name, variance**0.5) - variance

            rises = gain**2 * moments > grid
            crossings = np.flatnonzero(rises[:-1] != rises[1:])
            points = re.findall(r"([\d.]+) \((\w+)\)", shown["Fixed point above 0"])
            assert [(float(at), kind == "attracts") for at, kind in points] == [
                (pytest.approx(brentq(excess, *grid[i : i + 2]), ROUNDING), rises[i])
                for i in crossings
            ], (name, gain)
            # The chart has a dot for each of them, and one for the start.
            assert explorer.locator("svg[role=img] circle").count() == len(points) + 1

            variance = 1.5
            for _ in range(29):
                if 1e-30 < variance < 1e30:
                    variance = gain**2 * second_moment(name, variance**0.5)
            last = shown["Variance in layer 30"]
            if 1e-30 < variance < 1e30:
                assert number(last) == pytest.approx(variance, ROUNDING, 0), (name, gain)
            else:
                assert last.startswith("over" if variance > 1 else "under"), (name, gain)


def test_the_gain_can_be_set_to_sigma_star_where_the_staircase_still_shows(page, site_url):
    explorer = open_explorer(page, site_url, "variance-map")
    button = explorer.get_by_role("button", name="Set the gain to σ*")
    facts(explorer, activation="relu")
    button.click()
    assert facts(explorer)["Fixed point above 0"] == "every q"
    assert facts(explorer, gain=1.41)["Fixed point above 0"] == "none"
    facts(explorer, activation="gelu")
    button.click()
    fixed = activation_profile("gelu").sigma_star ** 2
    assert facts(explorer)["Fixed point above 0"] == f"{fixed:.3g} (repels)"
    for start in (0.2, 2, 2.5):
        facts(explorer, start=start)
        (stairs,) = explorer.evaluate(DRAWN, "polyline.thin")
        heights = [y for _, y in stairs if 0 <= y <= 1]
        assert np.ptp(heights) > 0.3 and np.abs(np.diff(heights)).max() > 0.02, start
    assert facts(explorer, activation="tanh")["σ*"] == "out of reach"
    expect(button).to_be_disabled()


def test_the_stability_explorer_agrees_with_initlab(page, site_url):
    explorer = open_explorer(page, site_url, "stability")
    for name in ACTIVATIONS:
        for depth in (1, 3, 28, 29, 100):
            shown = facts(explorer, activation=name, depth=depth)
            profile = activation_profile(name, depth)
            assert (shown["χ"], shown["Verdict"]) == (f"{profile.chi:.3f}", profile.verdict)
            limit = {None: "–", math.inf: "any"}.get(profile.max_depth, str(profile.max_depth))
            assert shown["Safe depth"] == limit
            # The guide at tenfold, and the growth only if there is one.
            assert len(explorer.evaluate(DRAWN, "polyline")) == 1 + profile.feasible
            if profile.feasible:
                assert number(shown["Growth"]) == pytest.approx(profile.growth, ROUNDING, 0)


@pytest.mark.parametrize("name", HOMES)
def test_an_explorer_answers_to_keys_and_touch_and_prints_a_still(browser, site, site_url, name):
    with offline_page(browser, viewport={"width": 375, "height": 700}, has_touch=True) as page:
        errors = watch_errors(page)
        # Opened as a file, which is how a reader first meets a fresh build.
        explorer = open_explorer(page, site.as_uri(), name)
        chart, still = explorer.locator("svg[role=img]"), explorer.locator("img")
        drawings = [chart.inner_html()]
        explorer.locator("select").focus()
        page.keyboard.press("Tab")
        page.keyboard.press("ArrowRight")
        drawings.append(chart.inner_html())
        explorer.locator("input").first.tap(position={"x": 120, "y": 20})
        drawings.append(chart.inner_html())
        assert len(set(drawings)) == 3

        task = page.locator(".explorer-task")
        expect(task).to_be_visible()
        expect(still).to_be_hidden()
        page.emulate_media(media="print")
        expect(chart).to_be_hidden()
        expect(task).to_be_hidden()
        expect(still).to_be_visible()
        assert still.evaluate("image => image.naturalWidth") > 0
        assert errors == []
