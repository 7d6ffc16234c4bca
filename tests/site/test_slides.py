"""The decks, as a lecturer meets them: opened as files, shown and printed."""

import io
import re
import unicodedata
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.site.accessibility import violations
from tests.site.course import DECKS
from tests.site.serving import finish_typesetting, watch_errors

SMALLEST_TYPE = 22
SHORTEST_FIGURE = 300
# What is wrong with each slide. Glyphs overhang their boxes, so a formula is measured whole.
FAULTS = """async ([smallestType, shortestFigure]) => {
    const faults = [];
    for (const [index, slide] of Reveal.getSlides().entries()) {
        Reveal.slide(index);
        const report = (fault) => faults.push(`Slide ${index + 1}: ${fault}`);
        const body = slide.querySelector(".body");
        for (const image of body.querySelectorAll("img")) {
            await image.decode();
            if (image.height < shortestFigure) report("its figure is small");
        }
        const room = body.getBoundingClientRect();
        if (room.height === 0) report("it is not shown");
        for (const part of body.querySelectorAll(":not(mjx-container *), mjx-math")) {
            const box = part.getBoundingClientRect();
            const out = Math.max(
                room.top - box.top, box.bottom - room.bottom,
                room.left - box.left, box.right - room.right);
            if (box.height && out > 1) report(`${part.localName} overflows`);
            if (parseFloat(getComputedStyle(part).fontSize) < smallestType) report("small type");
        }
        if (slide.querySelector("h2")?.offsetHeight > 80) report("its title takes two lines");
        for (const maths of slide.querySelectorAll(".math, .equation")) {
            const isBad = maths.querySelector('mjx-merror, mjx-mtext[style*="color: red"]');
            if (isBad || !maths.querySelector("mjx-container")) report("its maths is not set");
        }
        if (/[\\\\$`]|\\*\\*/.test(slide.textContent)) report("it shows markup");
        if (slide.querySelector(".notes").textContent.split(" ").length < 12) report("no notes");
    }
    return [...new Set(faults)];
}"""


@pytest.fixture
def open_deck(page, site, site_url):
    errors = watch_errors(page)

    def opened(name):
        page.goto((site / "slides" / f"{name}.html").as_uri())
        page.wait_for_selector(".reveal.ready")
        finish_typesetting(page)
        return page

    yield opened
    assert errors == []


def faults(page):
    return page.evaluate(FAULTS, [SMALLEST_TYPE, SHORTEST_FIGURE])


def letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def parse(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def test_every_slide_fits_and_has_its_maths_and_notes(open_deck):
    assert {name: found for name in DECKS if (found := faults(open_deck(name)))} == {}


def test_a_slide_that_is_too_full_or_has_bad_maths_would_be_caught(open_deck):
    page = open_deck("compounding")
    page.evaluate("""() => {
        const [, full, broken] = document.querySelectorAll(".body");
        full.innerHTML = "<p>A line</p>".repeat(9);
        broken.innerHTML = '<p class="math">\\\\(\\\\nonsense\\\\)</p>';
        MathJax.typeset([broken]);
    }""")
    assert {"Slide 2: p overflows", "Slide 3: its maths is not set"} <= set(faults(page))


def test_the_keys_move_on_and_open_the_speakers_view(open_deck):
    page = open_deck("compounding")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".present h2")).to_contain_text("A neuron")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    notes = popup.value.locator(".speaker-controls-notes")
    expect(notes).to_contain_text("Name the two values", timeout=30_000)
    page.keyboard.press("PageDown")
    expect(notes).to_contain_text("Trace the heavy lines")


def test_the_notes_do_not_cover_the_slide(open_deck):
    page = open_deck("compounding")
    page.keyboard.press("t")
    slide, notes = (page.locator(s).bounding_box() for s in (".present .slide", ".speaker-notes"))
    assert slide["x"] + slide["width"] <= notes["x"] + 1


def test_no_slide_cites_a_figure_by_number_or_a_page_by_file(site):
    for name in DECKS:
        assert (
            re.findall(r"Fig\.\s\d|book/[\w-]+\.md", parse(site / f"slides/{name}.html").text) == []
        )


def test_a_deck_prints_one_slide_a_page_with_its_notes_or_without(open_deck):
    page = open_deck("last-layer")
    page.keyboard.press("End")
    titles = page.locator(".slide :is(h1, h2)").all_text_contents()
    notes = page.locator("aside.notes").all_text_contents()
    figures = [s.locator("img").count() for s in page.locator(".slides > section").all()]
    for with_notes in (False, True):
        sheets = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
        assert [len(sheet.images) for sheet in sheets] == figures
        for sheet, title, note in zip(sheets, titles, notes, strict=True):
            printed = letters(sheet.extract_text())
            assert letters(title) in printed
            assert (letters(note) in printed) == with_notes
        page.keyboard.press("t")
    expect(page.locator(".speaker-notes")).to_be_hidden()


def test_each_kind_of_slide_and_the_index_are_accessible(page, site_url):
    # From a server, since axe may not read the style sheets of a file.
    page.goto(f"{site_url}/slides/own-model.html")
    page.wait_for_selector(".reveal.ready")
    finish_typesetting(page)
    for kind in (".opening", ".question", ":has(.code)", ":has(dl)", ":has(img)"):
        slide = page.locator(f".slides > section{kind}").first
        slide.evaluate("(slide) => Reveal.slide(Reveal.getIndices(slide).h)")
        assert violations(page) == []
    page.goto(f"{site_url}/slides/index.html")
    assert violations(page) == []


def test_every_deck_is_linked_to_and_its_own_links_have_targets(site):
    folder = site / "slides"
    written = {path.name for path in folder.iterdir()} - {"index.html"}
    for page in (folder / "index.html", site / "book/teaching.html"):
        assert written <= {link["href"].split("/")[-1] for link in parse(page).select("a[href]")}
    for name in DECKS:
        assert f'href="../slides/{name}.html"' in (site / f"book/{name}.html").read_text("utf-8")
    links = {tag["href"] for path in folder.iterdir() for tag in parse(path).select("a")}
    for link in map(urlsplit, links):
        target = (folder / unquote(link.path)).read_text("utf-8")
        assert not link.fragment or f'id="{link.fragment}"' in target
