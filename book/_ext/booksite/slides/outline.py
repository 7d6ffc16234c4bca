"""Read the source of a deck, book/slides/CHAPTER.md, into its parts and slides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_role import myst_role_plugin
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

NOTES, NEEDS = "Notes:", "Needs:"
QUESTIONS = ("predict", "exercise")
MINUTES_FOR_A_SLIDE, MINUTES_FOR_A_QUESTION = 1.5, 3


class SlideError(SphinxError):
    category = "The slides cannot be built"


@dataclass(frozen=True)
class Slide:
    part: str  # Empty for the opening slide, as is its title.
    title: list[Token]
    body: list[Token]
    notes: list[Token]

    @property
    def is_question(self) -> bool:
        return any(role.meta["name"] in QUESTIONS for role in roles(self.body))


@dataclass(frozen=True)
class Deck:
    chapter: str
    slides: list[Slide]
    needs: dict[str, list[str]]  # By part: those that must come before it, each as "chapter: part".

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(slide.part for slide in self.slides if slide.part))

    def only(self, parts: Sequence[str]) -> "Deck":
        return replace(self, slides=[s for s in self.slides if not s.part or s.part in parts])


def markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"typographer": True, "html": False})
    parser.enable(["table", "smartquotes"])
    return parser.use(deflist_plugin).use(dollarmath_plugin).use(myst_role_plugin)


def source_of(chapter: str) -> Path:
    return Path("book", "slides", f"{chapter}.md")


def chapters_with_decks(env: BuildEnvironment) -> list[str]:
    """In the book's order."""
    pages = [page for page in env.collect_relations() if page.startswith("book/")]
    chapters = [page.removeprefix("book/") for page in pages]
    return [chapter for chapter in chapters if (env.srcdir / source_of(chapter)).exists()]


def read_deck(course: Path, chapter: str) -> Deck:
    tokens = markdown().parse((course / source_of(chapter)).read_text("utf-8-sig"))
    for token in tokens:
        for role in roles([token]):
            role.map = token.map  # So that an error can give the line.
    headings = [at for at, token in enumerate(tokens) if starts_heading(token)]
    cuts = [*headings, len(tokens)]
    slides, part = [slide_of("", [], tokens[: cuts[0]])], "Slides"
    needs: dict[str, list[str]] = {}
    for start, end in pairwise(cuts):
        opening, title, _, *rest = tokens[start:end]
        if opening.tag == "h2":
            slides.append(slide_of(part, [title], rest))
        elif len(rest) == 3 and rest[1].content.startswith(NEEDS):
            part = title.content
            listed = [" ".join(n.split()) for n in rest[1].content.removeprefix(NEEDS).split(";")]
            needs[part] = [need if ":" in need else f"{chapter}: {need}" for need in listed]
        elif rest:
            raise SlideError(
                f"{source_of(chapter)}: the text under '# {title.content}' is on no slide. "
                "One # starts a part, and ## starts a slide."
            )
        else:
            part = title.content
    return Deck(chapter, slides, needs)


def starts_heading(token: Token) -> bool:
    return token.type == "heading_open" and token.tag in ("h1", "h2") and token.level == 0


def slide_of(part: str, title: list[Token], tokens: list[Token]) -> Slide:
    for at, (opening, text) in enumerate(pairwise(tokens)):
        if opening.type == "paragraph_open" and text.content.startswith(NOTES) and text.children:
            text.children[0].content = text.children[0].content.removeprefix(NOTES)
            return Slide(part, title, tokens[:at], tokens[at:])
    return Slide(part, title, tokens, [])


def roles(tokens: list[Token]) -> list[Token]:
    return [part for token in tokens for part in token.children or () if part.type == "myst_role"]


def length(decks: Sequence[Deck]) -> dict[str, int]:
    """Count the slides and the questions, and estimate the minutes that they take to teach."""
    slides = [slide for deck in decks for slide in deck.slides]
    questions = sum(slide.is_question for slide in slides)
    minutes = MINUTES_FOR_A_QUESTION * questions + MINUTES_FOR_A_SLIDE * (len(slides) - questions)
    return {"slides": len(slides), "questions": questions, "minutes": nearest_five(minutes)}


def nearest_five(minutes: float) -> int:
    return 5 * max(1, round(minutes / 5))
