"""Every page, as a reader meets it: on a desktop and a phone, light and dark."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.browser import offline_page
from tests.site.accessibility import RULES_OF_LOOKS, set_theme, violations
from tests.site.course import ASSIGNMENTS, PAGES, ROOT
from tests.site.serving import finish_typesetting, watch_errors

PHONE = {"width": 375, "height": 700}
PROSE = """() => {
    const body = document.body.cloneNode(true);
    body.querySelectorAll("pre, code, script, style, mjx-container, .cm-editor")
        .forEach((element) => element.remove());
    return body.textContent;
}"""
# MathJax sets a macro that it does not know in red, and carries on.
BAD_MATHS = 'mjx-merror, mjx-mtext[style*="color: red"]'
UNFOLD = """() => {
    document.querySelectorAll(".toggle-hidden .toggle-button").forEach((button) => button.click());
    document.querySelector("details.hide")?.setAttribute("open", "");
}"""

CUT_AND_SIGNED = """(formulas) => formulas.map((formula) => [
    formula.scrollWidth > formula.clientWidth + 2,
    getComputedStyle(formula.parentElement, "::after").content.includes("scroll"),
])"""


@cache
def parse(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("name", [*PAGES, "search"])
def test_page_is_sound_in_both_themes_and_at_both_widths(page, site_url, name):
    errors = watch_errors(page)
    page.goto(f"{site_url}/{name}.html")
    finish_typesetting(page)
    assert re.findall(r"\\[a-zA-Z(\[].{0,20}|\$.{0,20}|\{\w+\}`", page.evaluate(PROSE)) == []
    assert page.locator(BAD_MATHS).all_text_contents() == []
    page.evaluate(UNFOLD)
    set_theme(page, "light")
    assert violations(page, rules=RULES_OF_LOOKS) == []

    page.set_viewport_size(PHONE)
    set_theme(page, "dark")
    assert violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    figures = page.locator(".bd-article img")
    filters = figures.evaluate_all("all => all.map((image) => getComputedStyle(image).filter)")
    assert all("invert" in used for used in filters)
    assert errors == []


def test_the_menu_works_on_a_phone(browser, site_url):
    with offline_page(browser, viewport=PHONE, has_touch=True, is_mobile=True) as page:
        page.goto(f"{site_url}/")
        link = page.locator(".bd-docs-nav").get_by_role("link", name="Compounding")
        page.wait_for_url("**/welcome.html")
        expect(link).not_to_be_in_viewport()
        page.tap("button.primary-toggle")
        link.tap()
        expect(page.locator(".bd-article h1")).to_contain_text("Compounding")


def test_a_phone_shows_what_scrolls_and_closes_its_drawer(browser, site_url):
    with offline_page(browser, viewport=PHONE, has_touch=True, is_mobile=True) as page:
        page.goto(f"{site_url}/book/wander.html")
        finish_typesetting(page)
        expect(page.locator("div.math .more-right").first).to_be_visible()
        signs = page.locator("div.math mjx-container").evaluate_all(CUT_AND_SIGNED)
        assert {tuple(sign) for sign in signs} == {(True, True), (False, False)}
        formula = page.locator("div.math mjx-container[tabindex]").first
        formula.evaluate("formula => formula.scrollBy(1000, 0)")
        expect(formula).to_have_class(re.compile(r"^(?!.*more-right).*more-left"))

        page.tap("button.secondary-toggle")
        link = page.locator(".bd-toc-nav").get_by_role("link", name="Depth over width")
        link.tap()
        expect(link).not_to_be_in_viewport()
        expect(page.get_by_role("heading", name="Depth over width")).to_be_in_viewport()


def test_the_keyboard_sees_each_toggle_and_stays_in_the_search_overlay(page, site_url):
    page.set_viewport_size(PHONE)
    page.goto(f"{site_url}/book/welcome.html")
    page.keyboard.press("Tab")
    for button in page.locator(".bd-header-article button:visible").all():
        button.focus()
        expect(button).to_have_css("outline-style", "solid")
        expect(button).to_have_css("outline-width", "3px")
    opener = page.locator(".bd-header-article .search-button__button")
    field = page.get_by_role("dialog", name="Search").get_by_role("searchbox")
    opener.press("Enter")
    for key in ("Tab", "Tab", "Shift+Tab"):
        page.keyboard.press(key)
        expect(field).to_be_focused()
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    opener.press("Enter")
    page.keyboard.type("gain\n")
    expect(page.locator("#search-results")).to_contain_text("Any activation")


def test_the_desktop_layout_is_accessible_and_faint_text_would_be_caught(page, site_url):
    page.goto(f"{site_url}/book/welcome.html")
    for theme in ("dark", "light"):
        set_theme(page, theme)
        assert violations(page) == []
    page.add_style_tag(content="article h2 { color: #ddd !important }")
    assert [found.split()[0] for found in violations(page)] == ["color-contrast"]


def test_every_link_within_the_site_has_a_target(site):
    broken = []
    for path in [site / f"{name}.html" for name in [*PAGES, "search"]]:
        for element in parse(path).select("[href], [src]"):
            address = element.get("href") or element["src"]
            parts = urlsplit(address)
            if parts.scheme:
                continue
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            found = target.is_file() and target.is_relative_to(site)
            if not found or (parts.fragment and not parse(target).find(id=unquote(parts.fragment))):
                broken.append((path.name, address))
    assert broken == []


def test_every_figure_has_a_description_and_a_caption(site):
    images = [image for name in PAGES for image in parse(site / f"{name}.html").select("main img")]
    assert images
    for image in images:
        assert len(image.get("alt", "").split()) >= 8, image
        assert image.find_parent("figure").figcaption.get_text(strip=True), image


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_an_assignment_downloads_exactly_as_released(site, name):
    path = site / f"{name}.html"
    link = parse(path).select_one(".assignment-download a[download]")
    assert (path.parent / link["href"]).read_bytes() == (ROOT / f"{name}.ipynb").read_bytes()
    assert parse(path).select(".cell_output") == []
