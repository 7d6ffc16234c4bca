"""A feedback page teaches, keeps hidden tests hidden, and runs nothing of the student's."""

import base64
import io
import re

import pytest
from bs4 import BeautifulSoup
from docutils.nodes import make_id
from PIL import Image

from autograder.checks.catalogue import read_catalogue
from autograder.course.book import section_links
from autograder.grades.answers import Answer
from autograder.grades.filing import Case
from autograder.grades.ledger import Standing
from autograder.report.feedback import render_feedback
from autograder.store.facts import Attempt
from tests.course import ROOT, filled, mistaken, solution, template
from tests.grading.edits import append, insert, text


def page(graded, links=None):
    result, attempt = graded.result, Attempt(assignment="a", sender={"id": "s"}, folder="", work="")
    answers = [Answer(attempt, question, {}) for question in result.questions]
    standing = Standing(
        Case("s", "", "a", (attempt,)), result, 20, answers, result.notes, links=links or {}
    )
    html = render_feedback(standing, graded.notebooks)
    return BeautifulSoup(html, "html.parser")


def test_a_known_mistake_is_named_with_a_small_input(grade):
    shown = page(grade(filled(mistaken())))
    (lesson,) = shown.select(".lesson")
    for part in [
        "Likely mistake: the ReLU is left out",
        'signal_spread([6, 3, 3], "xavier", 1.0)',
        "[[0.4714, 0.5774], [1.1547, 0.8165]]",
        "[[0.4714, 0.5774], [1.1547, 1.1547]]",
        "signal spreads, layer 2",
        "A ReLU halves the mean square",
    ]:
        assert part in lesson.text
    assert "mean_square = variance\n" in shown.text
    assert shown.img["src"].startswith("data:image/png;base64,iVBOR")


def pictures(shown):
    """Those after the assignment's own."""
    encoded = (each["src"].partition(",")[2] for each in shown.select("img")[1:])
    return [Image.open(io.BytesIO(base64.b64decode(each))).convert("RGB") for each in encoded]


def test_text_just_beyond_a_plots_edge_is_in_the_picture_and_far_text_is_not(grade):
    near = [
        "plt.xlabel('Layer', labelpad=60, color='red')",
        "plt.ylabel('Spread', labelpad=90, color='red')",
        "plt.title('Signal', pad=70, color='red')",
        "plt.legend(['He'], loc=(1.3, 0.5), labelcolor='red')",
        "plt.figtext(1.1, 0.5, 'A note', color='red')",
        "plt.table([['a']] * 8, [['white']] * 7 + [['red']], loc='bottom')",
    ]
    far = ["plt.text(20, 1, 'He', color='red')", "plt.text(1000, 1000, 'He', color='red')"]
    plots = (f"plt.plot([1, 2])\n{line}" for line in ["plt.xlabel('Layer')", *far, *near])
    found = pictures(page(grade(append(filled(), "plt.figure()", *plots))))
    has_red = [any(r > 200 > 100 > g for _, (r, g, _) in each.getcolors(10**6)) for each in found]
    assert has_red == [False] * (1 + len(far)) + [True] * len(near)
    assert found[0].size == found[1].size == found[2].size


def test_a_plot_past_the_limit_is_said_to_be_left_out(grade):
    shown = page(grade(append(filled(), "for _ in range(25): plt.figure().text(0, 0, '.')")))
    assert len(shown.select("img")) == 24
    assert shown.text.count("A plot is left out") == 2


def test_a_hint_shows_code_and_links_to_a_book_that_has_an_address(grade, tmp_path):
    assert section_links(ROOT) == {}
    (tmp_path / "_config.yml").write_text("html: {baseurl: 'https://example.org/w/'}")
    for name in ("_toc.yml", "book"):
        (tmp_path / name).symlink_to(ROOT / name)
    links = section_links(tmp_path)
    asked = [q for path in ROOT.glob("solutions/0*") for q in read_catalogue(path).values()]
    assert {mistake.section for question in asked for mistake in question.mistakes} <= set(links)
    for section, link in links.items():
        assert link.partition("#")[2] == make_id(section[1 : section.rindex("” in ")])

    graded = grade(filled(mistaken()))
    for question in (each for each in graded.result.questions if each.failure):
        question.failure = question.failure._replace(hint="Is `a < b` <i>true</i>?")
    (lesson,) = page(graded, links).select(".lesson")
    assert (lesson.select_one("p code").text, lesson.i) == ("a < b", None)
    assert lesson.a["href"] == (
        "https://example.org/w/book/scale-by-inputs.html#a-relu-halves-the-mean-square"
    )


def test_a_hidden_failure_is_shown_on_a_public_example(grade):
    answer = solution().replace("variance / 2", "variance / (3 if fan_out == 1 else 2)")
    (lesson,) = page(grade(filled(answer))).select(".lesson")
    assert 'signal_spread([3, 1, 4], "he", 0.5)' in lesson.text
    assert "Likely mistake" not in lesson.text


def test_an_error_names_its_line(grade):
    lesson = page(grade(filled(solution().replace("layer_sizes[layer]", "layer_sizes[layer + 1]"))))
    assert "IndexError" in lesson.text
    assert "at line 6: fan_in, fan_out = layer_sizes[layer - 1]" in lesson.text


def test_an_endless_function_is_told_so(grade):
    shown = page(grade(filled("def signal_spread(*_):\n    while True: pass"), timeout=6))
    assert re.search("time|hung", shown.select(".lesson")[0].text)


def test_an_unanswered_question_says_so(grade):
    shown = page(grade(template().released))
    assert "signal_spread has no answer yet" in shown.text
    assert "Traceback" not in shown.text


SPY = """
seen = []
def signal_spread(sizes, scheme, spread):
    seen.append(sizes)
    print(seen)
    open("notes.txt", "a").write(str(sizes))
    {leak}
"""
LEAKS = [
    "raise type(str(seen), (Exception,), {})(open('notes.txt').read())",
    "return [[str(seen)] * 40] * 2",
]


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("leak", LEAKS)
def test_hidden_inputs_never_appear(grade, leak, shared):
    later = ["print(seen, open('notes.txt').read())", "raise type(str(seen), (Exception,), {})()"]
    graded = grade(append(filled(SPY.format(leak=leak)), *later), shared=shared)
    for picture in (shown := page(graded)).select("img"):
        picture.decompose()
    assert "[256, 256" in shown.text or "[6, 3, 3]" in shown.text, "the spy must have run"
    told = str(shown) + graded.result.model_dump_json(exclude={"submission", "questions"})
    for secret in ["784", "2048", "[40, 17]", "check_against_solution", "For the marker"]:
        assert secret not in told


def test_students_text_stays_text(grade):
    attack = "<script>alert(1)</script><img src=x onerror=alert(1)>"
    sources = [
        f"print({attack!r})  # {attack}",
        f"from IPython.display import *\ndisplay(HTML({attack!r}), Javascript('alert(1)'))",
        f"raise type({attack!r}, (Exception,), {{}})({attack!r})",
        f"# {attack}" + " " * 30_000,
    ]
    notebook = filled(f"def signal_spread(*_): return {attack!r}", explain=attack)
    graded = grade(insert(append(notebook, *sources), text(attack), before="plot"))
    shown = page(graded)
    assert attack in shown.text
    assert not shown.select("script, [onerror], link, [href], img:not([src^='data:image/png'])")
    assert "text/html" not in str(graded.notebooks)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"signal_spread": solution().replace("input_spread):", "input_spread)")}, "SyntaxError"),
        ({"signal_spread": solution().replace("def signal_spread", "def spreads")}, "spreads."),
        ({"deep_stack": "he_signal = signal_spread([256] * 21)[1]"}, "its cell failed. TypeError"),
    ],
    ids=["syntax", "misnamed", "failed cell"],
)
def test_work_that_cannot_be_tested_is_told_the_cause_and_not_no_answer(grade, answers, cause):
    shown = page(grade(template().solved(answers)))
    assert cause in shown.select(".lesson")[0].text
    assert "No answer" not in shown.text


def test_a_part_that_waits_for_an_earlier_one_is_not_called_unanswered(grade):
    stub = next(c.source for c in template().released.cells if "def signal_spread" in c.source)
    failures = {q.id: q.failure for q in grade(filled(stub)).result.questions}
    assert failures["worked_example"].unanswered
    assert not failures["both_schemes"].unanswered
    assert "signal_spread has no answer yet" in failures["both_schemes"].difference
