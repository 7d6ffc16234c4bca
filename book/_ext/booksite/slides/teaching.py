"""The directives of the page for lecturers: {timing} of a chapter, and a {lecture} of parts."""

from collections.abc import Iterator
from dataclasses import dataclass

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective

from ..fragments import fragment
from .outline import Deck, SlideError, chapters_with_decks, length, nearest_five, read_deck

WORDS_A_MINUTE = 150
MINUTES_FOR_AN_EXERCISE = 3


@dataclass(frozen=True)
class Lecture:
    name: str
    title: str
    place: str
    parts: dict[str, list[str]]  # By chapter. None listed means all.
    after: str  # The name of the lecture that this one follows, if any.

    def decks(self, env: BuildEnvironment) -> list[Deck]:
        decks = []
        for chapter, parts in self.parts.items():
            deck = deck_named(env, chapter, self.place)
            if unknown := [part for part in parts if part not in deck.parts]:
                raise SlideError(
                    f"{self.place}: the deck of {chapter} has no part {unknown[0]!r}. "
                    f"Choose from: {'; '.join(deck.parts)}."
                )
            decks.append(deck.only(parts or deck.parts))
        return decks


class LectureDirective(SphinxDirective):
    """Takes a name and a title, and then for each chapter a line, "chapter: part; part"."""

    required_arguments = 2
    final_argument_whitespace = True
    has_content = True
    option_spec = {"after": directives.unchanged_required}  # noqa: RUF012

    def run(self) -> list[nodes.Node]:
        lines = [line.partition(":") for line in self.content if line.strip()]
        parts = {
            chapter.strip(): [part.strip() for part in listed.split(";") if part.strip()]
            for chapter, _, listed in lines
        }
        name, title = self.arguments
        after = f"lecture-{self.options['after']}" if "after" in self.options else ""
        lecture = Lecture(f"lecture-{name}", title, self.get_location(), parts, after)
        self.env.metadata[self.env.docname].setdefault("lectures", []).append(lecture)
        return [nodes.container(lecture=lecture)]


class TimingDirective(SphinxDirective):
    """Only marks the place, since the chapter may not have been read yet."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        return [nodes.container(timing=self.arguments[0], place=self.get_location())]


def connect(app: Sphinx) -> None:
    app.add_directive("lecture", LectureDirective)
    app.add_directive("timing", TimingDirective)
    app.connect("doctree-resolved", fill_places)


def all_lectures(env: BuildEnvironment) -> Iterator[Lecture]:
    for page in sorted(env.metadata):
        yield from env.metadata[page].get("lectures", ())


def check_routes(routes: list[tuple[Lecture, list[Deck]]]) -> None:
    """Refuse a lecture that shows a part before one that it needs."""
    taught: dict[str, set[str]] = {"": set()}
    for lecture, decks in routes:
        if lecture.after not in taught:
            raise SlideError(f"{lecture.place}: no {lecture.after} comes before this one.")
        shown = taught[lecture.name] = set(taught[lecture.after])
        for deck in decks:
            for part in deck.parts:
                if missing := [need for need in deck.needs.get(part, ()) if need not in shown]:
                    raise SlideError(
                        f"{lecture.place}: '{deck.chapter}: {part}' needs '{missing[0]}'. Show "
                        "that first, or name with :after: a lecture that does."
                    )
                shown.add(f"{deck.chapter}: {part}")


def deck_named(env: BuildEnvironment, chapter: str, place: str) -> Deck:
    if chapter not in chapters_with_decks(env):
        raise SlideError(f"{place}: the book has no chapter {chapter!r} with a deck.")
    return read_deck(env.srcdir, chapter)


def fill_places(app: Sphinx, doctree: nodes.document, page: str) -> None:
    if app.builder.format != "html":
        return
    for node in list(doctree.findall(nodes.container)):
        if "timing" in node:
            node += timing(app, page, node["timing"], node["place"])
        elif "lecture" in node:
            node += route(app, page, node["lecture"])


def timing(app: Sphinx, page: str, chapter: str, place: str) -> nodes.raw:
    deck = deck_named(app.env, chapter, place)
    reading = reading_minutes(app.env.get_doctree(f"book/{chapter}"))
    values = {"chapter": chapter, "reading": reading, **length([deck])}
    return fragment(app, page, "teaching-timing.html", **values)


def route(app: Sphinx, page: str, lecture: Lecture) -> nodes.raw:
    decks = lecture.decks(app.env)
    rows = [
        {
            "title": app.env.titles[f"book/{deck.chapter}"].astext(),
            "shown": deck.parts,
            "skipped": [
                p for p in read_deck(app.srcdir, deck.chapter).parts if p not in deck.parts
            ],
        }
        for deck in decks
    ]
    return fragment(app, page, "teaching-lecture.html", lecture=lecture, rows=rows, **length(decks))


def reading_minutes(chapter: nodes.document) -> int:
    """The prose, a minute for each thing that makes a reader stop, and the exercises."""
    words = sum(len(paragraph.astext().split()) for paragraph in chapter.findall(nodes.paragraph))
    elements = list(chapter.findall(nodes.Element))
    stops = sum(
        isinstance(node, nodes.figure | nodes.math_block) or "predict" in node["classes"]
        for node in elements
    )
    exercises = sum("exercise" in node["classes"] for node in elements)
    return nearest_five(words / WORDS_A_MINUTE + stops + MINUTES_FOR_AN_EXERCISE * exercises)
