"""Gather what the search page looks through: the sentences that a reader sees, section by section.

They replace Sphinx's index, whose snippets are cut from a page's raw text.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from html import escape
from typing import Any

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx.application import Sphinx

Entry = dict[str, Any]

UNSEARCHED = (
    "script, details.hide, .solution, .cell_output .output, .headerlink, .citation > .label, "
    ".toctree-wrapper, .panel, .editor, .chapter-download, .assignment-download, thead"
)
# Stands for a formula while its paragraph is cut into sentences.
FORMULA = "\ufffc"
SENTENCE_END = rf"(?<=[.?!])(?<!\b[A-Z]\.) (?=[A-Z{FORMULA}])"
# A sentence of under 60 characters says little alone, so it stays with its neighbour.
SENTENCE = re.compile(rf"\S(?:.{{60,}}?{SENTENCE_END}(?=.{{60}})|.*)")
CONVERTER = LatexToMathML(allow_unreliable_rendering=True)


def connect(app: Sphinx) -> None:
    pages: dict[str, Entry] = {}
    app.connect("html-page-context", partial(read_page, pages))
    app.connect("build-finished", partial(write_index, pages))


def read_page(
    pages: dict[str, Entry],
    app: Sphinx,
    page: str,
    template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    context["minisearch"] = app.config.booksite_urls["minisearch"]
    if doctree is None:
        return
    body = BeautifulSoup(context["body"], "html.parser")
    is_assignment = page.startswith("exercises/")
    # An assignment's code is mostly its checks' data.
    for element in body.select(f"{UNSEARCHED}, .cell" if is_assignment else UNSEARCHED):
        element.extract()
    # From the last, so that each is read without those inside it.
    headings = reversed(body.select("section[id] > :is(h1, h2, h3)"))
    sections = [read_section(heading) for heading in headings][::-1]
    url = app.builder.get_target_uri(page)
    pages[page] = {"url": url, "isAssignment": is_assignment, "sections": sections}


def read_section(heading: Tag) -> Entry:
    assert heading.parent
    section = heading.parent.extract()
    code = " ".join(block.text for block in section.select("pre"))
    rows = [row.extract() for row in section.select("tr")]
    for cell in [cell for row in rows for cell in row.select("td, th")[1:] if cell.text]:
        cell.insert(0, " · ")
    blocks = [*section.select("p:not(.admonition-title), dt"), *rows]
    return {
        "id": section["id"],
        "heading": " ".join(sentences(heading)),
        "sentences": [sentence for block in blocks for sentence in sentences(block)],
        "names": " ".join(sorted(set(re.findall(r"[A-Za-z_]\w{2,}", code)))),
    }


def sentences(block: Tag) -> Iterator[str]:
    """Each as HTML: plain text, with its formulas in MathML."""
    formulas = []
    for formula in block.select(".math"):
        formulas.append(mathml(formula.text[2:-2]) if formula.name == "span" else "…")
        formula.replace_with(FORMULA)
    for sentence in SENTENCE.findall(escape(" ".join(block.text.split()), quote=False)):
        yield re.sub(FORMULA, lambda _: formulas.pop(0), sentence)


def mathml(tex: str) -> str:
    try:
        return CONVERTER.convert_with_local_state(tex, displaystyle=False)
    except LatexError:
        return "…"


def write_index(pages: dict[str, Entry], app: Sphinx, error: Exception | None) -> None:
    """As a script, since a page that was opened as a file can fetch nothing."""
    if pages and not error:
        script = f"const SEARCHED_PAGES = {json.dumps(pages, ensure_ascii=False)};"
        (app.outdir / "searchindex.js").write_text(script, "utf-8")
