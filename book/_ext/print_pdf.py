"""Print the built site as one PDF, page by page, with Chromium.

Usage: python book/_ext/print_pdf.py SITE OUTPUT.pdf
"""

import html
import io
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import click
from playwright.sync_api import Page, sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, NameObject

SETTING = "INITLAB_CHROMIUM"
COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
HOW_TO_GET_CHROMIUM = (
    "No Chromium was found. Install it (Debian: `apt install chromium`), "
    f"or set {SETTING} to the path of Chrome or Chromium."
)

PREPARE_FOR_PRINT = """async () => {
    await window.MathJax?.startup.promise;
    for (const box of document.querySelectorAll(".toggle")) box.classList.remove("toggle-hidden");
    for (const box of document.querySelectorAll("details:not(.hide)")) box.open = true;
    await document.fonts.ready;
}"""
PLAIN_STYLE = """<style>
    body { font: 12pt sans-serif; }
    h1 { font-size: 30pt; margin: 3cm 0 1.5cm; }
    h2 { font-size: 14pt; font-weight: normal; }
    h2 + p { margin-top: 1.5cm; }
    a { display: flex; justify-content: space-between; color: black; text-decoration: none; }
</style>"""
PAGE_NUMBER = '<div style="font: 9pt sans-serif; margin: auto" class="pageNumber"></div>'


class Chapter(NamedTuple):
    title: str
    url: str
    pdf: PdfReader


def find_chromium() -> str | None:
    commands = [os.environ[SETTING]] if os.environ.get(SETTING) else COMMANDS
    return next(filter(None, map(shutil.which, commands)), None)


def print_page(page: Page, *, numbered: bool = False) -> PdfReader:
    pdf = page.pdf(
        format="A4",
        scale=0.85,
        margin={"top": "18mm", "bottom": "20mm", "left": "20mm", "right": "20mm"},
        print_background=not numbered,
        display_header_footer=numbered,
        header_template="<div></div>",
        footer_template=PAGE_NUMBER,
    )
    return PdfReader(io.BytesIO(pdf))


def read_menu(page: Page, site: Path) -> tuple[str, list[tuple[str, str]]]:
    """Return the book's title, and the title and URL of each of its pages, in order."""
    page.goto((site / "search.html").as_uri())
    menu = page.locator(".bd-docs-nav a").evaluate_all(
        "links => links.map((link) => [link.textContent.trim(), link.href])"
    )
    return page.locator(".navbar-brand").inner_text().strip(), menu


def print_chapter(page: Page, title: str, url: str) -> Chapter:
    page.goto(url)
    page.evaluate(PREPARE_FOR_PRINT)
    return Chapter(title, url, print_page(page))


def read_credit(page: Page, kind: str) -> str:
    """The course's author or address, from the footer of the page that is open."""
    return "".join(page.locator(f".course-{kind}").all_text_contents())


def print_contents(
    page: Page, title: str, credits: list[str], chapters: list[Chapter]
) -> PdfReader:
    rows, number = [], 2
    for chapter in chapters:
        name = html.escape(chapter.title)
        rows.append(f'<p><a href="{chapter.url}"><span>{name}</span><span>{number}</span></a></p>')
        number += len(chapter.pdf.pages)
    byline = "".join(f"<h2>{html.escape(credit)}</h2>" for credit in credits if credit)
    page.set_content(f"{PLAIN_STYLE}<h1>{html.escape(title)}</h1>{byline}{''.join(rows)}")
    return print_page(page)


def add_page_numbers(page: Page, book: PdfWriter) -> None:
    """Chromium numbers each print from 1, so the numbers are printed alone and laid over."""
    page.set_content('<p style="break-before: page">&nbsp;</p>' * len(book.pages))
    numbers = print_page(page, numbered=True)
    for sheet, number in zip(book.pages[1:], numbers.pages[1:], strict=True):
        sheet.merge_page(number)
        sheet.compress_content_streams()


def link_within(book: PdfWriter, starts: dict[str, int]) -> None:
    """Turn each link to a file of the site into a link to that chapter's first page."""
    for sheet in book.pages:
        for reference in sheet.annotations or ():
            link = reference.get_object()
            url = link["/A"].get("/URI", "") if "/A" in link else ""
            if url.startswith("file:"):
                del link["/A"]
                if (start := starts.get(url.partition("#")[0])) is not None:
                    target = book.pages[start].indirect_reference
                    link[NameObject("/Dest")] = ArrayObject([target, NameObject("/Fit")])


def print_book(page: Page, title: str, menu: list[tuple[str, str]]) -> PdfWriter:
    chapters = [print_chapter(page, *entry) for entry in menu]
    author, address = read_credit(page, "author"), read_credit(page, "address")
    page.goto("about:blank")
    book = PdfWriter(clone_from=print_contents(page, title, [author, address], chapters))
    starts = {}
    for chapter in chapters:
        starts[chapter.url] = len(book.pages)
        book.append(chapter.pdf, outline_item=chapter.title)
    link_within(book, starts)
    add_page_numbers(page, book)
    book.metadata = {"/Title": title, "/Author": author}
    return book


@click.command(help="Print the built site in SITE as one PDF.")
@click.argument("site", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
def main(site: Path, output: Path) -> None:
    executable = find_chromium() or sys.exit(HOW_TO_GET_CHROMIUM)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=executable).new_page(color_scheme="light")
        book = print_book(page, *read_menu(page, site.resolve()))
    book.write(output)
    click.echo(f"Wrote {output} ({len(book.pages)} pages).")


if __name__ == "__main__":
    main()
