"""The editor's and the explorers' main paths, in real Firefox."""

import json
import time

import pytest

from tests.firefox import PATIENCE, firefox
from tests.site.answers import right_answers
from tests.site.course import ROOT, cell_sources
from tests.site.editing import ALL_PASSED

GAIN = "exercises/04-gain/gain"
EXPLORERS = {"spread": "last-layer", "variance-map": "any-activation", "stability": "stability"}
END_KEY = "\ue010"


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    return tmp_path_factory.mktemp("firefox") / "profile"


@pytest.fixture(scope="module")
def fox(profile):
    with firefox(profile) as opened:
        yield opened


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def press(fox, selector, keys="\n"):
    fox.evaluate(f"document.querySelector({selector!r}).focus()")
    fox.type(keys)


def choose_file(fox, path):
    selector = {"type": "css", "value": ".editor-files input"}
    found = fox.call("browsingContext.locateNodes", context=fox.tab, locator=selector)
    chooser = {"sharedId": found["nodes"][0]["sharedId"]}
    fox.call("input.setFiles", context=fox.tab, element=chooser, files=[str(path)])


def test_open_type_run_plot_and_download(fox, profile, site_url, tmp_path):
    answers = right_answers(GAIN) | {"gain": "", "explain": ""}
    notebook = json.loads((ROOT / f"{GAIN}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        cell["source"] = answers.get(name, cell["source"])
    (begun := tmp_path / "begun.ipynb").write_text(json.dumps(notebook))
    fox.goto(f"{site_url}/{GAIN}.html")
    fox.wait_for("Open a saved notebook")
    choose_file(fox, begun)
    fox.wait_for("Opened begun.ipynb")

    typed = {
        "gain": "gain = lambda f: reach_one(lambda s: second_moment(f, s))",
        "explain": "$x^2$",
    }
    press(fox, "#editor-gain .cm-content", typed["gain"])
    press(fox, "#editor-explain textarea", typed["explain"])
    until(lambda: fox.evaluate("!!document.querySelector('.editor-preview mjx-msup')"))
    fox.goto(f"{site_url}/{GAIN}.html")
    fox.wait_for("Open a saved notebook")
    press(fox, "#editor-gain [data-action=run]")
    fox.wait_for(ALL_PASSED)
    press(fox, "#editor-plot [data-action=run]")
    fox.wait_for("GELU: gain 1.468")

    press(fox, "[data-action=download]")
    saved = profile / "gain.ipynb"
    until(lambda: saved.exists() and saved.stat().st_size)
    assert cell_sources(saved) == cell_sources(begun) | typed


@pytest.mark.parametrize("name", EXPLORERS)
def test_an_explorer_draws_and_follows_its_slider(fox, site_url, name):
    fox.goto(f"{site_url}/book/{EXPLORERS[name]}.html")
    panel = f"document.querySelector('#explorer-{name}')"

    def drawn():
        return fox.evaluate(f"{panel}.querySelector('svg[role=img]:has(polyline)')?.innerHTML")

    until(drawn)
    chart, words = drawn(), fox.evaluate(f"{panel}.innerText")
    press(fox, f"#explorer-{name} input[type=range]", END_KEY)
    until(lambda: drawn() != chart and fox.evaluate(f"{panel}.innerText") != words)
    assert "NaN" not in drawn()
