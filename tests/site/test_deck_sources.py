"""What a deck may type, what it must take from its chapter, and what a wrong name gets."""

import re

import pytest
from bs4 import BeautifulSoup
from myst_nb.core.read import read_myst_markdown_notebook

from book._ext.booksite.slides import outline, teaching
from book._ext.booksite.slides.borrowing import Chapter
from book._ext.booksite.slides.outline import SlideError, read_deck, roles
from book._ext.booksite.slides.rendering import render
from tests.site.course import DECKS, ROOT

LONGEST_LECTURE = 75
NUMERAL = r"(?<![\w.])\d+(?:[,_]\d{3})*(?:\.\d+)?(?:e-?\d+)?"
PAGE = r"""<article><h1>Tiny<a class="headerlink">#</a></h1>
<p>Of 1,280 runs, <span>84</span>% sink, and it’s 4.2e-08 at the end. Of 16 runs, 2% rise.</p>
<div class="math" id="equation-eq-sum"><span class="eqno">(1.1)</span>\[ a &lt; b . \]</div>
<div class="cell_output"><pre>top
  first &lt;b&gt;
  last
foot</pre></div></article>"""


def typed_results(deck, code):
    """A deck may type a count up to ten, or a setting that the chapter's code types. No more."""

    def value(numeral):
        return float(re.sub("[,_]", "", numeral))

    allowed = {*range(11), *map(value, re.findall(NUMERAL, code))}
    typed = re.sub(r"\{number\}`[^`]*`", "#", deck)
    typed = re.sub(r"\{\w+\}`[^`]*`", "", typed)
    strays = [numeral for numeral in re.findall(NUMERAL, typed) if value(numeral) not in allowed]
    return strays + re.findall(r"\d\W*(?:%|per cent|fold\b|times\b)", typed.replace("\\times", ""))


@pytest.mark.parametrize("name", DECKS)
def test_no_measured_number_is_typed_into_a_deck(name):
    cells = read_myst_markdown_notebook((ROOT / f"book/{name}.md").read_text("utf-8")).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    assert typed_results((ROOT / outline.source_of(name)).read_text("utf-8"), code) == []


def test_a_typed_result_would_be_caught():
    deck = "At width 64, **84** sink to $0.14$, **6**% hold, and {number}`only # of 100`% rise."
    assert typed_results(deck, "widths = [64] * 51") == ["84", "0.14", "6**%"]


@pytest.mark.parametrize("name", DECKS)
def test_every_prediction_is_asked_and_no_part_ends_before_its_answer(name):
    slides = read_deck(ROOT, name).slides
    asked = {r.content for s in slides for r in roles(s.body) if r.meta["name"] == "predict"}
    assert len(asked) == (ROOT / f"book/{name}.md").read_text("utf-8").count(":class: predict")
    last_of_part = {slide.part: slide for slide in slides}
    assert [part for part, slide in last_of_part.items() if slide.is_question] == []


def rendered(course, body):
    source = course / outline.source_of("tiny")
    source.parent.mkdir(parents=True)
    source.write_text(
        f"# Part\n\n## Title\n\n{body}\n\nNotes: Say it.", "utf-8-sig", newline="\r\n"
    )
    _, slide = render(read_deck(course, "tiny"), Chapter(PAGE))
    assert slide.notes.strip() == "<p> Say it.</p>"
    return BeautifulSoup(slide.body, "html.parser").text.strip()


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("{number}`Of # runs, ~% sink`", "1,280"),
        ("{number}`#% sink`", "84"),
        ("{number}`it's # at`", "4.2e-08"),
        ("{equation}`eq-sum`", r"\[ a < b  \]"),
        ("{printed}`first ... last`", "first <b>\nlast"),
        ("```python\n# Not a part\n```", "# Not a part"),
    ],
)
def test_a_slide_shows_what_the_chapter_has(tmp_path, body, shown):
    assert rendered(tmp_path, body) == shown


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("{figure}`fig-gone`", "is not in the chapter"),
        ("{figure}`fig-gone, left`", "can be cut only"),
        ("{predict}`Will it sink`", "is not in the chapter"),
        ("{number}`#% float`", "is not in the chapter"),
        ("{printed}`last ... first`", "is not in the chapter"),
        ("{number}`Of # runs`", "fits 2 places"),
        ("{number}`runs`", "needs one #"),
        ("{picture}`fig-gone`", "is no kind of thing"),
    ],
)
def test_a_wrong_name_is_refused_with_its_file_and_line(tmp_path, body, fault):
    with pytest.raises(SlideError, match=re.escape(f"tiny.md, line 5: {body} {fault}")):
        rendered(tmp_path, body)


def test_a_route_must_show_what_its_parts_need():
    def check(*routes):
        deck = read_deck(ROOT, "transformers")
        teaching.check_routes(
            [
                (teaching.Lecture(f"lecture-{n}", "", "here", {}, after), [deck.only([part])])
                for n, (part, after) in enumerate(routes)
            ]
        )

    check(("Attention", ""), ("Embeddings", "lecture-0"))
    with pytest.raises(SlideError, match="'transformers: Embeddings' needs 'transformers: Att"):
        check(("Attention", ""), ("Embeddings", ""))
    with pytest.raises(SlideError, match="no lecture-7 comes before"):
        check(("Attention", "lecture-7"))


def test_the_page_for_lecturers_gives_the_real_rules_and_lectures_that_fit(site):
    text = " ".join(Chapter((site / "book/teaching.html").read_text("utf-8")).text.split())
    for rule in (
        f"{outline.MINUTES_FOR_A_QUESTION} minutes for a question",
        f"{outline.MINUTES_FOR_A_SLIDE} for any other slide",
        f"{teaching.WORDS_A_MINUTE} words a minute",
        f"{teaching.MINUTES_FOR_AN_EXERCISE} minutes for each exercise",
    ):
        assert rule in text
    assert text.count("minutes to read") == len(DECKS)
    assert max(map(int, re.findall(r"slides, about (\d+) minutes", text))) <= LONGEST_LECTURE
