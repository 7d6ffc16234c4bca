"""Offer each chapter as a notebook that runs and reads well in Jupyter.

Code and outputs come from the executed chapter. Prose comes from the finished page, in which
every {eval}, citation and cross-reference has become text, since Jupyter knows no MyST.
"""

# nbformat's functions have no annotations.
# mypy: allow-untyped-calls

import base64
from collections.abc import Iterator
from pathlib import Path

import nbformat
from docutils import nodes
from nbformat import NotebookNode, v4
from sphinx.application import Sphinx

from .explorers import still_path
from .fragments import add_under_title, fragment
from .library import WHEEL_PATH, install_cell
from .markdown import block, references

KERNEL = (("name", "python3"), ("display_name", "Python 3"), ("language", "python"))


def connect(app: Sphinx) -> None:
    # After the explorers have drawn their stills, and the exercises have got their titles.
    app.connect("doctree-resolved", offer_notebook, priority=900)


def offer_notebook(app: Sphinx, doctree: nodes.document, page: str) -> None:
    if app.builder.format != "html" or not page.startswith("book/"):
        return
    if not any(shows_input(node) for node in doctree.findall(nodes.container)):
        return
    executed = nbformat.read(
        Path(app.outdir.parent, "jupyter_execute", f"{page}.ipynb"), as_version=4
    )
    note_numbers(doctree, app.env.toc_fignumbers.get(page, {}))
    cells = list(convert(doctree, executed.cells, app.outdir))
    first_code = next(index for index, cell in enumerate(cells) if cell.cell_type == "code")
    cells.insert(first_code, v4.new_code_cell(install_cell(app.config.html_baseurl)))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    metadata = {"kernelspec": dict(KERNEL), "language_info": executed.metadata.language_info}
    notebook = f"notebooks/{Path(page).name}.ipynb"
    (app.outdir / notebook).parent.mkdir(exist_ok=True)
    nbformat.write(v4.new_notebook(cells=cells, metadata=metadata), app.outdir / notebook)
    links = {"notebook": notebook, "library": WHEEL_PATH, "address": app.config.html_baseurl}
    add_under_title(doctree, fragment(app, page, "chapter-download.html", **links))


def shows_input(node: nodes.Element) -> bool:
    return bool(node.get("nb_element") == "cell_code_source")


def note_numbers(doctree: nodes.document, numbers: dict[str, dict[str, tuple[int, ...]]]) -> None:
    """Sphinx adds the numbers of figures, equations and exercises only as it writes HTML."""
    by_id = {name: number for kind in numbers.values() for name, number in kind.items()}
    for node in doctree.findall(nodes.Element):
        for name in by_id.keys() & node["ids"]:
            node["printed_number"] = ".".join(map(str, by_id[name]))


def convert(
    doctree: nodes.document, executed: list[NotebookNode], site: Path
) -> Iterator[NotebookNode]:
    waiting = {index: cell for index, cell in enumerate(executed) if cell.cell_type == "code"}
    prose: list[str] = []
    for node in flatten(doctree):
        is_code = node.get("nb_element") == "cell_code"
        if is_code or "explorer" in node or isinstance(node, nodes.title):
            yield from prose_cell(prose)
            prose = []
        if is_code:
            # A cell that the page leaves out must still run before this one.
            for index in [index for index in waiting if index <= node["cell_index"]]:
                yield code_cell(waiting.pop(index))
            prose = [block(caption) for caption in node.findall(nodes.caption)]
        elif "explorer" in node:
            yield still_cell(node, site)
        else:
            prose.append(block(node))
    yield from prose_cell(prose)
    yield from prose_cell([references(doctree)])


def flatten(parent: nodes.Element) -> Iterator[nodes.Element]:
    for child in parent.children:
        if isinstance(child, nodes.section):
            yield from flatten(child)
        elif isinstance(child, nodes.Element):
            yield child


def prose_cell(blocks: list[str]) -> Iterator[NotebookNode]:
    if any(blocks):
        yield v4.new_markdown_cell("\n\n".join(filter(None, blocks)))


def code_cell(executed: NotebookNode) -> NotebookNode:
    hidden = {"hide-input", "hide-cell", "remove-input", "remove-cell"}
    collapsed = not hidden.isdisjoint(executed.metadata.get("tags", []))
    cell: NotebookNode = v4.new_code_cell(
        executed.source,
        execution_count=executed.execution_count,
        outputs=list(without_repeats(executed.outputs)),
        metadata={"jupyter": {"source_hidden": True}} if collapsed else {},
    )
    return cell


def without_repeats(outputs: list[NotebookNode]) -> Iterator[NotebookNode]:
    """MyST-NB joins a stream's pieces onto its first, but leaves the others in the notebook."""
    streams = set()
    for output in outputs:
        if output.get("name") not in streams:
            yield output
        if output.output_type == "stream":
            streams.add(output.name)


def still_cell(explorer: nodes.Element, site: Path) -> NotebookNode:
    picture = base64.b64encode((site / still_path(explorer["explorer"])).read_bytes()).decode()
    cell: NotebookNode = v4.new_markdown_cell(
        f"![{explorer['alt']}](attachment:explorer.png)\n\n"
        "*On the book's web page, this figure has controls to play with.*",
        attachments={"explorer.png": {"image/png": picture}},
    )
    return cell
