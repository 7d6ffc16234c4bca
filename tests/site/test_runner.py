"""What the editor's runner says to each mistake. Here it runs on CPython, which is far quicker."""

import importlib
import json
import re
from urllib.parse import urlsplit

import numpy as np
import pytest
from bs4 import BeautifulSoup

from tests.site.answers import FIRST, IN_PAGE, catalogue, in_function, known_mistakes, right_answers
from tests.site.course import ROOT, cell_sources

GAIN = "exercises/04-gain/gain"


@pytest.fixture
def runner(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "book/_static/editor")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    run = importlib.import_module("runner").run
    keys = ("name", "source", "role", "shown")
    return lambda *cells: json.loads(
        run(json.dumps([dict(zip(keys, c, strict=True)) for c in cells]))
    )


@pytest.fixture
def run(runner):
    """Run code as an assignment's first answer, with some of its tests."""

    def run(code, assignment=FIRST, tests=("worked_example", "small_stacks")):
        sources = cell_sources(ROOT / f"{assignment}.ipynb")
        given = [(name, sources[name], "given", False) for name in ("setup", "checker")]
        checks = [(name, sources[name], "test", True) for name in tests]
        return runner(*given, ("mine", code, "answer", True), *checks)

    return run


def messages(report):
    texts = [report["printed"], report["error"] or "", *(c["text"] for c in report["checks"] if c)]
    return " ".join(" ".join(texts).split())


def test_each_known_mistake_draws_its_hint(run):
    for mistake, code in known_mistakes(FIRST, "signal_spread"):
        assert mistake["hint"] in [failure["hint"] for failure in run(code)["checks"] if failure]


@pytest.mark.parametrize("assignment", IN_PAGE)
def test_each_hint_names_a_section_that_the_page_can_link_to(site, assignment):
    def letters(title):
        return re.sub(r"[\W_]", "", title.lower())

    page = site / f"{assignment}.html"
    exercise = BeautifulSoup(page.read_bytes(), "html.parser").select_one("#editor-exercise")
    links = {letters(title): url for title, url in json.loads(exercise.string)["sections"].items()}
    questions = catalogue(assignment).values()
    for section in {m["section"] for question in questions for m in question.get("mistakes", [])}:
        link = urlsplit(links[letters(section)])
        assert f'id="{link.fragment}"' in (page.parent / link.path).read_text("utf-8")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def signal_spread(:", "SyntaxError"),
        ("x = 1\nx / 0", "Line 2 of mine x / 0"),
        (in_function("return 1 / 0"), "ZeroDivisionError"),
        (in_function("return [[1], [float('nan')]]"), "nan"),
        (in_function("import nowhere"), "This page has no module called nowhere."),
        (in_function("from scipy import special"), "This page has no SciPy. Do without it"),
        ("raise SystemExit(3)", "SystemExit"),
        ("input()", "nobody to ask"),
        ("%time 1 + 1", "Only Jupyter can run %time 1 + 1"),
        ("for n in range(10**5): print(n)", "[… and more]"),
    ],
)
def test_faulty_code_gets_a_short_plain_message(run, code, message):
    report = run(code)
    assert message in messages(report)
    assert len(messages(report)) < 5000
    assert ".py" not in messages(report).replace(".pyplot", "")
    assert all(report["checks"])


def test_the_set_ups_scipy_refuses_plainly_and_gelu_does_without_it(run):
    code = "def second_moment(f, sigma):\n    return integrate.quad(f, 0, 1)[0]"
    assert "This page has no SciPy. Do without it" in messages(run(code, GAIN, ["known_moments"]))
    points = [-9.0, -0.3, 2.0]
    with_scipy = {}
    exec(cell_sources(ROOT / f"{GAIN}.ipynb")["setup"], with_scipy)
    printed = run(f"gelu(np.array({points})).tolist()", GAIN, [])["printed"]
    assert json.loads(printed) == pytest.approx(with_scipy["gelu"](np.array(points)), rel=1e-13)


def test_an_import_that_the_answer_can_do_without_does_not_fail_it(run):
    optional = "try:\n    import scipy\nexcept ImportError:\n    pass\n"
    report = run(optional + right_answers(FIRST)["signal_spread"])
    assert (report["error"], report["checks"], report["printed"]) == (None, [None, None], "")


def test_each_run_starts_afresh(run):
    run(right_answers(FIRST)["signal_spread"])
    assert "signal_spread is not defined" in messages(run("pass"))


def test_an_assignment_in_a_module_ends_with_its_run(run):
    run("import math, numpy as np\nmath.sqrt = np.random.rand = 2\nmath.mine = 3")
    code = "import math, numpy as np\nmath.sqrt(4), callable(np.random.rand), hasattr(math, 'mine')"
    assert run(code, tests=())["printed"] == "(2.0, True, False)"


def test_a_plot_names_the_blank_answer_that_it_waits_for(runner):
    blank = ("deep_stack", "raise NotImplementedError()", "answer", False)
    report = runner(blank, ("plot", "print(he)", "given", True))
    assert report["error"] == "This needs an answer above. Still blank: deep_stack."


def test_cells_above_give_their_names_and_their_first_error_but_no_output(runner):
    report = runner(
        ("blank", "raise NotImplementedError()", "answer", False),
        ("broken", "print('above')\n1 / 0", "answer", False),
        ("test", "size = 3\nassert False", "test", False),
        ("mine", "size + 1", "answer", True),
    )
    assert report["printed"] == "4"
    assert [stopped["name"] for stopped in report["above"]] == ["broken"]
