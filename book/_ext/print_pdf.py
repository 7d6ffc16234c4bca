"""Print the built site as one PDF, with Chromium. print_layout.js joins its pages for paper.

Usage: python book/_ext/print_pdf.py SITE OUTPUT.pdf
"""

import io
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import click
from playwright.sync_api import Page, sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.generic import Fit, IndirectObject

SETTING = "INITLAB_CHROMIUM"
# The first has no windows, each of which costs the others a second.
COMMANDS = (
    "chromium-headless-shell chromium chromium-browser google-chrome google-chrome-stable chrome"
).split()
HOW_TO_GET_CHROMIUM = (
    "No Chromium was found. Install it (Debian: `apt install chromium`), "
    f"or set {SETTING} to the path of Chrome or Chromium."
)

LAYOUT = Path(__file__).with_name("print_layout")
PAGE_NUMBER = '<div style="font: 9pt sans-serif; margin: auto" class="pageNumber"></div>'
FILL_IN_PAGES = """(numbers) => {
    for (const blank of document.querySelectorAll(".page-of")) {
        blank.textContent = numbers[blank.title];
    }
}"""


def find_chromium() -> str | None:
    commands = [os.environ[SETTING]] if os.environ.get(SETTING) else COMMANDS
    return next(filter(None, map(shutil.which, commands)), None)


def read_menu(page: Page, site: Path) -> list[Path]:
    """The book's pages, in order."""
    page.goto((site / "search.html").as_uri())
    links = page.locator(".bd-docs-nav a.internal").all()
    return [site / str(link.get_attribute("href")) for link in links]


def read_credits(page: Page) -> dict[str, str]:
    """What the page that is open says of the course."""
    places = {"title": ".navbar-brand", "author": ".course-author", "address": ".course-address"}
    return {
        kind: "".join(page.locator(place).all_text_contents()).strip()
        for kind, place in places.items()
    }


def lay_out(page: Page, site: Path, files: list[Path], credits: dict[str, str]) -> Any:
    """Put the whole book into one page, and return its bookmarks."""
    pages = [{"url": file.as_uri(), "html": file.read_text("utf-8")} for file in files]
    # Only a page with maths loads MathJax.
    page.goto(max(pages, key=lambda each: "window.MathJax" in each["html"])["url"])
    page.emulate_media(media="print")
    page.add_style_tag(path=LAYOUT.with_suffix(".css"))
    book = {"root": f"{site.as_uri()}/", "pages": pages, **credits}
    return page.evaluate(LAYOUT.with_suffix(".js").read_text("utf-8"), book)


def print_page(page: Page) -> PdfReader:
    pdf = page.pdf(
        format="A4",
        scale=0.85,
        margin={"top": "18mm", "bottom": "20mm", "left": "20mm", "right": "20mm"},
        print_background=True,
        display_header_footer=True,
        header_template="<div></div>",
        footer_template=PAGE_NUMBER,
    )
    return PdfReader(io.BytesIO(pdf))


def places(pdf: PdfReader | PdfWriter) -> dict[str, tuple[int, float]]:
    """Each link's target, by its id: the index of its sheet, and its height there."""
    return {
        name.lstrip("/"): (pdf.get_destination_page_number(place) or 0, float(place.top or 0))
        for name, place in pdf.named_destinations.items()
    }


def add_bookmarks(
    book: PdfWriter,
    marks: list[dict[str, Any]],
    found: dict[str, tuple[int, float]],
    parent: IndirectObject | None = None,
) -> None:
    for mark in marks:
        sheet, top = found[mark["id"]]
        fit = Fit.xyz(top=top)
        item = book.add_outline_item(
            title=mark["title"], page_number=sheet, parent=parent, fit=fit, is_open=False
        )
        add_bookmarks(book, mark.get("sections", []), found, item)


def print_book(page: Page, site: Path, files: list[Path] | None = None) -> PdfWriter:
    """Print these pages of the site, or all."""
    menu, credits = read_menu(page, site), read_credits(page)
    marks = lay_out(page, site, files or menu, credits)
    # A first print shows on which page everything lands.
    found = places(print_page(page))
    page.evaluate(FILL_IN_PAGES, {name: sheet + 1 for name, (sheet, _) in found.items()})
    book = PdfWriter(print_page(page), incremental=True)
    add_bookmarks(book, marks, found)
    book.metadata = {"/Title": credits["title"], "/Author": credits["author"]}
    return book


@click.command(help="Print the built site in SITE as one PDF.")
@click.argument("site", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
def main(site: Path, output: Path) -> None:
    executable = find_chromium() or sys.exit(HOW_TO_GET_CHROMIUM)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=executable).new_page(color_scheme="light")
        book = print_book(page, site.resolve())
        if page.locator(".bd-article .math:not(:has(mjx-container))").count():
            sys.exit("MathJax did not load, so no PDF was written. Install npm, and build again.")
    book.write(output)
    click.echo(f"Wrote {output} ({len(book.pages)} pages).")


if __name__ == "__main__":
    main()
