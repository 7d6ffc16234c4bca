"""An author's source notebook."""

from pathlib import Path

import nbformat
from nbformat import reader

from autograder.model.errors import GraderError
from autograder.notebooks.cells import Notebook


def read_source(path: Path, *, validate: bool = True) -> Notebook:
    """Validating mends cell ids, and takes a fifth of a second to start."""
    try:
        text = path.read_text("utf-8-sig")
        return nbformat.reads(text, 4) if validate else nbformat.convert(reader.reads(text), 4)
    except Exception as error:
        raise GraderError(f"{path} is not a notebook: {error}") from None
