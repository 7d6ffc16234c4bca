"""Students' text: rendered with nothing able to run, and with their names hidden."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from autograder.marking.anonymous import Disguise
from autograder.model.note import Kind
from autograder.report.prose import prose

PIECES = (
    r"$ $$ \frac \text{ \begin{align} \end{align} \href{javascript:x} \color{red} \def\a { } ^ _ & "
    r"\\ <script> <img/src=x/onerror=y> </math> ![a]( [a]( javascript:x http://a/b ) ` * # x \" ½"
).split()


@given(st.lists(st.sampled_from([*PIECES, " ", "\n", "\n\n"]), max_size=25))
def test_no_text_brings_a_script_or_a_request(pieces):
    for tag in BeautifulSoup(prose("".join(pieces)), "html.parser").find_all():
        assert tag.name not in ("script", "img", "style", "iframe")
        assert not [name for name in tag.attrs if name.startswith("on") or name == "id"]
        assert tag.get("href", "http").startswith("http")


@pytest.mark.parametrize(
    ("text", "element"),
    [
        (r"$\frac12 \iff \operatorname{Var}(x)$", "math mfrac"),
        ("$$\nx^2\n$$", "math[display=block] msup"),
        (r"\begin{align} a &= b \\ c &= d \end{align}", "math mtable"),
        ("| a |\n|---|\n| b |", "table td"),
        ("**so**", "strong"),
    ],
)
def test_what_jupyter_renders_is_rendered(text, element):
    assert BeautifulSoup(prose(text), "html.parser").select(element)


@pytest.mark.parametrize(
    "text", [r"$\nosuch x$", r"$\def\a{\a\a}\a$", "a <b and c> d", "![x](http://a/b.png)"]
)
def test_what_is_not_rendered_stays_as_typed(text):
    assert BeautifulSoup(prose(text), "html.parser").text.strip() == text


def test_a_pasted_picture_is_shown_once():
    page = prose("![a](attachment:p.png) " * 50, {"p.png": {"image/png": "AAAA"}})
    assert page.count("data:image/png;base64,AAAA") == 1


@pytest.mark.parametrize("name", ["Xavier Synthetic", "Synthetic, Xavier", "syntheticxavier"])
def test_a_name_is_hidden_but_not_a_word_or_a_number_that_resembles_it(name):
    hide = Disguise([name], ["1024", "12", "xs@example.org"])
    text = "XAVIER Synthetic (1024, xs@example.org), synthetic_xavier.pdf: Xavier gives 0.1024, 12."
    assert hide(text) == "[name] ([id], [id]), [name].pdf: Xavier gives 0.1024, 12."


def test_a_files_name_and_a_note_give_nobody_away():
    hide = Disguise(["syntheticxavier"], ["12"])
    assert hide.file_name("Xavier_12_answer.pdf") == "[name]_[name]_answer.pdf"
    note = Kind.RECOGNIZED.note(file="12.ipynb", expected="a.ipynb")
    assert hide.note(note).startswith("[name].ipynb was recognized")
    assert "77" not in hide.note(Kind.OTHER_WORK.note(senders="77"))
