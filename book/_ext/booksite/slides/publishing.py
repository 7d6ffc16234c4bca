"""Write the site's slides/ folder, and link each chapter to its deck.

The decks are no pages of Sphinx's, so they stay out of the menu, the search and the PDF.
"""

from docutils import nodes
from sphinx.application import Sphinx

from ..fragments import add_under_title, fragment
from .borrowing import Chapter
from .outline import Deck, chapters_with_decks, length, read_deck
from .rendering import render
from .teaching import all_lectures, check_routes


def connect(app: Sphinx) -> None:
    # Just before the notebook's link is added, so that this one stands below it.
    app.connect("doctree-resolved", link_to_deck, priority=890)
    app.connect("build-finished", write_decks)


def link_to_deck(app: Sphinx, doctree: nodes.document, page: str) -> None:
    chapter = page.removeprefix("book/")
    if app.builder.format == "html" and chapter in chapters_with_decks(app.env):
        add_under_title(doctree, fragment(app, page, "slides-link.html", chapter=chapter))


def write_decks(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html" or not (names := chapters_with_decks(app.env)):
        return
    pages = {name: (app.outdir / "book" / f"{name}.html").read_text("utf-8") for name in names}
    chapters = {name: Chapter(page) for name, page in pages.items()}

    def write_deck(name: str, title: str, decks: list[Deck]) -> dict[str, object]:
        slides = [slide for deck in decks for slide in render(deck, chapters[deck.chapter])]
        write(app, name, "slides-deck.html", title=title, slides=slides)
        return {"name": name, "title": title, **length(decks)}

    by_chapter = [write_deck(n, chapters[n].title, [read_deck(app.srcdir, n)]) for n in names]
    routes = [(lecture, lecture.decks(app.env)) for lecture in all_lectures(app.env)]
    check_routes(routes)
    by_lecture = [write_deck(lecture.name, lecture.title, decks) for lecture, decks in routes]
    write(app, "index", "slides-index.html", chapters=by_chapter, lectures=by_lecture)


def write(app: Sphinx, name: str, template: str, **values: object) -> None:
    urls = {
        package: url if "://" in url else f"../_static/{url}"
        for package, url in app.config.booksite_urls.items()
    }
    values |= {"course": app.config.html_title, "urls": urls, "pages": app.env.found_docs}
    path = app.outdir / "slides" / f"{name}.html"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(fragment(app, f"slides/{name}", template, **values).astext(), "utf-8")
