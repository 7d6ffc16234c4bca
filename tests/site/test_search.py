"""The search, as a reader uses it."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import offline_page
from tests.site.accessibility import set_theme, violations
from tests.site.course import searched_pages
from tests.site.serving import watch_errors


@pytest.fixture(scope="module")
def page(browser):
    with offline_page(browser) as opened:
        yield opened


@pytest.fixture
def search(page, site_url):
    def found(query):
        page.goto(f"{site_url}/search.html?q={query}")
        return page.locator("#search-results h2").all_inner_texts()

    return found


def marks(page):
    return {word.lower() for word in page.locator("#search-results mark").all_inner_texts()}


def test_nothing_that_could_be_a_snippet_is_tex_code_or_data(site):
    sections = [section for page in searched_pages(site).values() for section in page["sections"]]
    text = "\n".join(line for s in sections for line in [s["heading"], *s["sentences"]])
    assert "<mfrac>" in text
    prose = re.sub("<math.*?</math>", "", text)
    assert (
        re.findall(r'.*(?:[\\$<]|"expected"|plt\.|checker\.|Show the|Download th).*', prose) == []
    )
    assert "Fourteen layers are enough" not in text, "An answer is given away."
    assert not any("subplots_adjust" in section["names"] for section in sections)


def test_each_snippet_shows_the_word_and_leads_to_its_section(page, search):
    errors = watch_errors(page)
    assert "Scale by the number of inputs" in " ".join(search("Xavier")[:3])
    expect(page.locator("#search-results h2").first).to_be_visible()
    snippets = page.locator("#search-results li > p").all_inner_texts()
    assert [text for text in snippets if "xavier" not in text.lower()] == []
    for theme in ("light", "dark"):
        set_theme(page, theme)
        assert violations(page, "#search-results") == []
    page.get_by_role("link", name="LeCun, Xavier and He").click()
    expect(page.get_by_role("heading", name="LeCun, Xavier and He")).to_be_in_viewport()
    assert errors == []


def test_only_whole_words_are_marked(page, search):
    search("He initialization")
    assert {"he", "initialization"} <= marks(page)
    assert {word for word in marks(page) if not word.startswith(("initial", "he_"))} == {"he"}


@pytest.mark.parametrize(
    "spellings", ["initialisation initialization", "centred centered", "neighbours neighbors"]
)
def test_british_and_american_spellings_find_the_same(page, search, spellings):
    british, american = spellings.split()
    found = search(british), marks(page)
    expect(page.locator(".search-summary")).not_to_contain_text("something like")
    assert found == (search(american), marks(page))
    assert found[0]


@pytest.mark.parametrize(
    ("query", "chapter"),
    [
        ("gradient", "The way back"),
        ("orthogonal", "Real networks wander"),
        ("χ", "Stability across depth"),
        ("attention", "Transformers"),
        ("check_model", "Check your own model"),
        ("orthagonal", "Real networks wander"),
        ("batchnorm", "Convolutions and shortcuts"),
        ("muP", "The first hundred steps"),
        ("warmup", "The first hundred steps"),
        ("skip connection", "Does it train?"),
    ],
)
def test_a_subject_ranks_its_own_chapter_first(search, query, chapter):
    assert chapter in search(query)[0]


def test_it_works_from_a_file_and_keeps_a_query_as_text(page, site, site_url):
    page.goto(f"{site.as_uri()}/search.html")
    page.keyboard.type("<b>zebra</b>\n")
    expect(page.locator(".search-summary")).to_have_text("No pages have “<b>zebra</b>”.")
