"""Find what a deck names in its chapter's finished page.

A name is a label, or a few words that only one thing of that kind contains. Since the page is
what is searched, a slide cannot differ from it, and editing a deck runs no chapter again.
"""

import re
import textwrap
from collections.abc import Sequence
from copy import copy
from html import escape
from typing import TypeVar

from bs4 import BeautifulSoup, Tag
from bs4.filter import SoupStrainer
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

Found = TypeVar("Found")

NUMBER = r"(?<![\d.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?(?!\d)"
# In the chapter, a formula is part of a sentence.
CLOSING_MARK = re.compile(r"(?<!\\)(?<!\\right)[.,](?=(\s|\\end\{\w+\})*\\\]$)")
FILE_NAME = re.compile(r"\s\(book/[\w-]+\.md\)")
TO = " ... "
CODE_STYLE = "a11y-high-contrast-light"


class NotInChapterError(Exception):
    pass


class Chapter:
    def __init__(self, page: str) -> None:
        self.article = BeautifulSoup(page, "html.parser", parse_only=SoupStrainer("article"))
        for aside in self.article.select(".headerlink, .eqno, .admonition-title, script"):
            aside.extract()
        self.text = plain(self.article.get_text())

    @property
    def title(self) -> str:
        return plain(self.article.select("h1")[0].get_text())

    def borrow(self, kind: str, name: str) -> str:
        """The HTML that stands on a slide for {kind}`name`."""
        match kind:
            case "number":
                return self.number(name)
            case "figure":
                return self.figure(name)
            case "equation":
                tex = CLOSING_MARK.sub("", self.find("div.math", name).text.strip())
                return f'<div class="equation">{escape(tex)}</div>'
            case "table":
                return unlinked([self.find("table", name)])
            case "predict" | "exercise":
                question = unlinked(self.find(f".{kind}", name).select(":scope > *"))
                return f'<div class="asked">{question}</div>'
            case "solution":
                solution = self.find(".exercise", name).find_next_siblings(class_="solution")[:1]
                return f'<div class="answered">{unlinked(only(solution).select("section"))}</div>'
            case "code":
                code = self.lines(".cell_input pre", name)
                colours = HtmlFormatter(nowrap=True, noclasses=True, style=CODE_STYLE)
                return listing("code", code, highlight(code, PythonLexer(), colours).rstrip())
            case "printed":
                printed = FILE_NAME.sub("", self.lines(".cell_output pre", name))
                return listing("printed", printed, escape(printed))
        raise NotInChapterError("is no kind of thing that a slide can take. See docs/site.md")

    def find(self, selector: str, name: str) -> Tag:
        candidates = self.article.select(selector)
        labelled = [tag for tag in candidates if tag.get("id") in (name, f"equation-{name}")]
        phrases = plain(name).split(TO)
        return only(labelled or [t for t in candidates if all(p in plain(t.text) for p in phrases)])

    def figure(self, name: str) -> str:
        """A whole figure, or for "label, top" or "label, bottom" that half of a square one."""
        label, _, half = name.partition(", ")
        if half not in ("", "top", "bottom"):
            raise NotInChapterError("can be cut only to its top or its bottom")
        image = copy(self.find("figure, .explorer", label).select("img")[0])
        image["class"] = half
        return str(image)

    def lines(self, selector: str, name: str) -> str:
        """A whole listing, or for "first ... last" the lines from the one to the other."""
        first, _, last = name.partition(TO)
        lines = self.find(selector, name).text.rstrip().splitlines()
        if last:
            lines = lines[line_with(first, lines) :]
            lines = lines[: line_with(last, lines) + 1]
        return textwrap.dedent("\n".join(lines))

    def number(self, phrase: str) -> str:
        """The number at # in the phrase, where ~ stands for any other number."""
        if phrase.count("#") != 1:
            raise NotInChapterError("needs one # to mark where its number stands")
        marks = {"#": f"({NUMBER})", "~": NUMBER}
        pieces = re.split("([#~])", plain(phrase))
        pattern = "".join(marks.get(piece, re.escape(piece)) for piece in pieces)
        found: set[str] = set(re.findall(pattern, self.text))
        return only(list(found))


def plain(text: str) -> str:
    return " ".join(text.replace("’", "'").split())


def only(found: Sequence[Found]) -> Found:
    if not found:
        raise NotInChapterError("is not in the chapter. Name what it has now, or delete the slide")
    if len(found) > 1:
        raise NotInChapterError(f"fits {len(found)} places in the chapter. Give more of its words")
    return found[0]


def line_with(words: str, lines: list[str]) -> int:
    return only([at for at, line in enumerate(lines) if plain(words) in plain(line)][:1])


def unlinked(originals: Sequence[Tag]) -> str:
    """A chapter's links and ids would lead astray in a deck, where a section is a slide."""
    holder = BeautifulSoup("", "html.parser")
    holder.extend([copy(tag) for tag in originals])
    for tag in holder.select(".std-numref"):
        tag.replace_with("the figure")
    for tag in holder.select("a, section"):
        tag.unwrap()
    for tag in holder.select("[id]"):
        del tag["id"]
    return str(holder)


def listing(kind: str, text: str, html: str) -> str:
    """The style sheet sets the type as large as these counts allow."""
    lines = text.splitlines()
    size = f"--rows: {len(lines)}; --columns: {max(map(len, lines))}"
    return f'<pre class="{kind}" style="{size}">{html}</pre>'
