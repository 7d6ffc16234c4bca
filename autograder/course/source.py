"""An author's source notebook."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.model.errors import GraderError
from autograder.notebooks.cells import Notebook, as_node


def read_source(path: Path) -> Notebook:
    """Its cells and metadata, as they are in the file."""
    with _reading(path):
        notebook = as_node(json.loads(path.read_text("utf-8-sig")))
        parts = (notebook, *notebook.get("cells", [{}]))
        if not all(isinstance(part.get("metadata"), dict) for part in parts):
            raise ValueError("its cells or their metadata are missing")
        for cell in notebook.cells:
            cell.source = "".join(cell.source)
        return notebook


def read_valid_source(path: Path) -> Notebook:
    """As nbgrader reads it, with cell ids mended. That takes a third of a second to start."""
    import nbformat

    with _reading(path):
        return nbformat.reads(path.read_text("utf-8-sig"), 4)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise GraderError(f"{path} is not a notebook: {error}.") from None
