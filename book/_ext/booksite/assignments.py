"""Give each released notebook's page a download, and an editor for each cell that a student fills.

The notebooks carry no markup for the site. Their manifest says what each cell is.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from types import MappingProxyType

from docutils import nodes
from sphinx.application import Sphinx

from .exercise import Part, read_exercise
from .fragments import add_under_title, fragment

GIVEN_CODE = MappingProxyType({"setup": "the set-up code", "checker": "the checker's code"})
# MyST-NB numbers the lines of a notebook's first cell from this, its second from twice this.
LINES_PER_CELL = 10_000


def connect(app: Sphinx) -> None:
    app.connect("doctree-read", fold_given_code)
    app.connect("doctree-resolved", furnish_assignment)


def fold_given_code(app: Sphinx, doctree: nodes.document) -> None:
    for cell in doctree.findall(nodes.container):
        name = cell.attributes.get("cell_metadata", {}).get("nbgrader", {}).get("grade_id")
        if name in GIVEN_CODE:
            cell["classes"].append(f"given-{name}")
            cell["hide_mode"] = "input"
            cell["prompt_show"] = f"Show {GIVEN_CODE[name]}"
            cell["prompt_hide"] = f"Hide {GIVEN_CODE[name]}"


def furnish_assignment(app: Sphinx, doctree: nodes.document, page: str) -> None:
    path = Path(app.env.doc2path(page))
    if app.builder.format != "html" or not page.startswith("exercises/") or path.suffix != ".ipynb":
        return
    exercise = read_exercise(path)
    # Sphinx copies each page's source there, byte for byte.
    shared = {"notebook": f"_sources/{page}.ipynb", "exercise": exercise}
    if exercise.parts:
        for part in reversed(exercise.parts):
            place_editor(doctree, part, fragment(app, page, "editor-part.html", part=vars(part)))
        for name in exercise.files:
            target = (app.outdir / page).parent / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path.parent / name, target)
        links = {"sections": dict(section_links(app, page)), "urls": app.config.booksite_urls}
        last_section = list(doctree.findall(nodes.section))[-1]
        last_section.append(fragment(app, page, "editor.html", **shared, **links))
    add_under_title(doctree, fragment(app, page, "assignment-download.html", **shared))


def place_editor(doctree: nodes.document, part: Part, editor: nodes.raw) -> None:
    """Put it after its cell, which stays for print and for pages without JavaScript."""
    blocks = [
        (block.line // LINES_PER_CELL - 1, block)
        for block in doctree.findall(nodes.Element)
        if isinstance(block.parent, nodes.section) and not isinstance(block, nodes.section)
        if block.line
    ]
    for cell, block in blocks:
        if cell == part.cell and part.is_editable:
            block["classes"].append("editor-stub")
    last = [block for cell, block in blocks if cell <= part.cell][-1]
    last.parent.insert(last.parent.index(last) + 1, editor)


def section_links(app: Sphinx, page: str) -> Iterator[tuple[str, str]]:
    """Each section of the chapters, named as a hint names it, and its address from this page."""
    for chapter in sorted(app.env.found_docs):
        if not chapter.startswith("exercises/"):
            address, title = app.builder.get_relative_uri(page, chapter), app.env.titles[chapter]
            yield title.astext(), address
            for link in app.env.tocs[chapter].findall(nodes.reference):
                if link["anchorname"]:
                    yield f"{link.astext()} in {title.astext()}", address + link["anchorname"]
