"""`make pdf` prints the whole book, to be read on paper or followed by its links."""

import builtins
import re
import symtable
import unicodedata

import pytest
from bs4 import BeautifulSoup

from book._ext.print_pdf import lay_out, places, print_book, read_credits, read_menu
from tests.browser import offline_page
from tests.site.course import ASSIGNMENTS, CHAPTERS, PAGES

# Every page is printed in the same way, so these stand for the rest. The first has a long table.
PRINTED = ["book/welcome", "book/compounding", "book/last-layer", "book/own-model"]
SCREEN_ONLY = r"(?i)\b(explorer|slider|folded cell|Show the code|Download this|slide \w+'s gain)"


def letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def article(site, name):
    return BeautifulSoup((site / f"{name}.html").read_bytes(), "html.parser").article


@pytest.fixture(scope="module")
def book(browser, site, site_url):
    with offline_page(browser) as page:
        return print_book(page, site, [site / f"{name}.html" for name in PRINTED])


@pytest.fixture(scope="module")
def texts(book):
    return [sheet.extract_text() for sheet in book.pages]


def lines(sheet):
    """Each piece of text, and its height on the sheet."""
    found = []

    def note(text, page_matrix, text_matrix, *_):
        found.append((text_matrix[5] * page_matrix[3] + page_matrix[5], text))

    sheet.extract_text(visitor_text=note)
    return [(height, text) for height, text in found if text.strip()]


def links(sheet):
    annotations = [link.get_object() for link in sheet.annotations or ()]
    return [link["/Dest"][1:] if "/Dest" in link else link["/A"]["/URI"] for link in annotations]


def undefined_names(code):
    """The global names that the code reads and never binds."""
    top = symtable.symtable(code, "cells", "exec")
    bound = {name.get_name() for name in top.get_symbols() if name.is_local()}
    scopes, read = [top], set()
    for scope in scopes:
        scopes += scope.get_children()
        read |= {name.get_name() for name in scope.get_symbols() if name.is_global()}
    return read - bound - set(dir(builtins))


def test_the_whole_book_on_paper_defines_what_it_uses_and_speaks_of_no_control(
    page, site, site_url
):
    menu = read_menu(page, site)
    assert menu == [site / f"{name}.html" for name in PAGES]
    # Typesetting all the maths would take most of this test's time.
    page.route("**/mathjax/**", lambda route: route.abort())
    lay_out(page, site, menu, read_credits(page))
    for name, chapter in zip(PAGES, page.locator(".printed-chapter").all(), strict=False):
        assert re.findall(SCREEN_ONLY, chapter.inner_text()) == [], name
        code = "\n".join(chapter.locator(".cell_input pre:visible").all_inner_texts())
        if name in CHAPTERS:
            assert undefined_names(code) == set(), name
        elif name in ASSIGNMENTS:
            setup = article(site, name).select_one("details.hide pre").text
            assert setup.strip() in code
            assert "checker" in undefined_names(code)
    assert page.locator(".solution").count() == page.locator("#answers > .solution").count() > 0


def test_it_has_its_maths_and_figures(book, texts, site):
    figures = [image for name in PRINTED for image in article(site, name).select("img")]
    assert sum(len(sheet.images) for sheet in book.pages) == len(figures)
    assert re.findall(r"\\(?:frac|sigma|\()", "".join(texts)) == []
    assert "√" in "".join(texts)


def test_contents_bookmarks_and_links_land_on_their_headings(book, texts):
    found = places(book)
    start, _ = found["book-last-layer-html"]
    assert re.search(rf"last layer\s*{start + 1}\b", texts[0])
    assert book.get_destination_page_number(book.outline[4]) == start

    section = "book-own-model-html--read-the-layers"
    assert any(section in links(sheet) for sheet in book.pages[1:4])
    sheet, top = found[section]
    assert sheet > found["book-own-model-html"][0]
    below = [text for height, text in lines(book.pages[sheet]) if top - 70 < height < top]
    assert "Readthelayers" in letters("".join(below))

    targets = {target for sheet in book.pages for target in links(sheet)}
    assert {target for target in targets if not target.startswith("http")} <= found.keys()


def test_answers_stand_at_the_end_with_links_and_page_numbers_both_ways(book, texts, site):
    found = places(book)
    for answer in article(site, "book/last-layer").select(".solution"):
        there, back = (
            f"book-last-layer-html--{re.sub(r'[^a-z0-9]', '-', name)}"
            for name in (answer["id"], answer.a["href"][1:])
        )
        (answered, _), (asked, _) = found[there], found[back]
        assert answered >= found["answers"][0] > asked
        assert there in links(book.pages[asked]) and back in links(book.pages[answered])
        assert f"Answeronpage{answered + 1}" in letters(texts[asked])
        assert letters(f"{answer.a.text} page {asked + 1}") in letters(texts[answered])
        words = max(answer.select_one("section p").find_all(string=True, recursive=False), key=len)
        assert letters(words) in letters(texts[answered])


def test_no_page_is_half_empty(book):
    for number, sheet in enumerate(book.pages[1:-1], start=2):
        # The page's number stands in the lowest 50 points.
        lowest = min(height for height, _ in lines(sheet) if height > 50)
        assert lowest < 0.4 * sheet.mediabox.height, number
