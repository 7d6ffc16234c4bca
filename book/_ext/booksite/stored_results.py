"""Show a chapter with stored results in place of running it, so that the build needs no PyTorch.

The results of book/NAME.md are the notebook book/stored/NAME.ipynb, which holds only its code
cells. To write it again: python book/_ext/booksite/stored_results.py book/NAME.md
"""

# nbformat's functions have no annotations.
# mypy: allow-untyped-calls

import sys
from pathlib import Path

import nbformat
from myst_nb.core.read import read_myst_markdown_notebook
from nbclient import NotebookClient
from nbformat import NotebookNode, v4
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util import logging

STORE = "stored"


def connect(app: Sphinx) -> None:
    # After MyST-NB has read its settings.
    app.connect("builder-inited", use_stored_results, priority=900)
    app.connect("source-read", depend_on_results)


def use_stored_results(app: Sphinx) -> None:
    for stored in (app.srcdir / "book" / STORE).glob("*.ipynb"):
        chapter = Path("book", f"{stored.stem}.md")
        reader = f"{__name__}.read_with_results", {"chapter": app.srcdir / chapter}, False
        vars(app.env)["mystnb_config"].custom_formats[str(chapter)] = reader
        logging.getLogger(__name__).info(f"{chapter} is not run. It shows its stored results.")


def depend_on_results(app: Sphinx, page: str, source: list[str]) -> None:
    if (stored := stored_path(app.srcdir / f"{page}.md")).exists():
        app.env.note_dependency(str(stored))


def read_with_results(text: str, chapter: Path) -> NotebookNode:
    notebook: NotebookNode = read_myst_markdown_notebook(text, add_source_map=True)
    results = nbformat.read(stored_path(chapter), as_version=4)
    if [cell.source for cell in code_cells(notebook)] != [cell.source for cell in results.cells]:
        raise SphinxError(
            f"The code of {chapter.name} has changed since its results were stored. With PyTorch "
            f"installed, run: python book/_ext/booksite/stored_results.py book/{chapter.name}"
        )
    for cell, result in zip(code_cells(notebook), results.cells, strict=True):
        cell.update(outputs=result.outputs, execution_count=result.execution_count)
    notebook.metadata.update(results.metadata, mystnb={"execution_mode": "off"})
    return notebook


def stored_path(chapter: Path) -> Path:
    return chapter.parent / STORE / f"{chapter.stem}.ipynb"


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def run(chapter: Path) -> NotebookNode:
    """The chapter's code cells, with fresh results."""
    cells = code_cells(read_myst_markdown_notebook(chapter.read_text(encoding="utf-8")))
    notebook = v4.new_notebook(
        cells=[v4.new_code_cell(cell.source, id=f"cell-{i}") for i, cell in enumerate(cells)]
    )
    client = NotebookClient(notebook, record_timing=False, coalesce_streams=True)
    client.extra_arguments = ["--log-level=ERROR"]
    return client.execute()


if __name__ == "__main__":
    for argument in map(Path, sys.argv[1:]):
        nbformat.write(run(argument), stored_path(argument))
