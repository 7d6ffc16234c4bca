"""Turn a deck's slides into HTML, with what they name filled in from the chapter."""

from html import escape
from typing import NamedTuple

from markdown_it.token import Token

from .borrowing import Chapter, NotInChapterError
from .outline import Deck, SlideError, markdown, source_of


class Rendered(NamedTuple):
    chapter: str
    part: str
    is_question: bool
    title: str
    body: str
    notes: str


def render(deck: Deck, chapter: Chapter) -> list[Rendered]:
    parser = markdown()

    def fill(token: Token) -> Token:
        match token.type:
            case "myst_role":
                html = borrow(token, deck, chapter)
            case "math_inline":
                html = rf'<span class="math">\({escape(token.content)}\)</span>'
            case "math_block":
                html = rf'<div class="equation">\[{escape(token.content)}\]</div>'
            case _:
                return token.copy(children=[fill(child) for child in token.children or ()])
        return Token("html_inline", "", 0, content=html)

    def html(tokens: list[Token]) -> str:
        filled = [fill(token) for token in tokens]
        for at, token in enumerate(tokens):
            if is_block(token):
                filled[at - 1].hidden = filled[at + 1].hidden = True  # Its paragraph's tags.
        return str(parser.renderer.render(filled, parser.options, {}))

    return [
        Rendered(chapter.title, s.part, s.is_question, html(s.title), html(s.body), html(s.notes))
        for s in deck.slides
    ]


def is_block(token: Token) -> bool:
    match token.children:
        case [Token(type="image")]:
            return True
        case [Token(type="myst_role") as role]:
            return bool(role.meta["name"] != "number")
    return False


def borrow(role: Token, deck: Deck, chapter: Chapter) -> str:
    kind = role.meta["name"]
    try:
        return chapter.borrow(kind, role.content)
    except NotInChapterError as error:
        line = f", line {role.map[0] + 1}" if role.map else ""
        place = f"{source_of(deck.chapter)}{line}"
        raise SlideError(f"{place}: {{{kind}}}`{role.content}` {error}.") from None
