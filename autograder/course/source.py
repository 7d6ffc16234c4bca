"""An author's source notebook."""

from pathlib import Path

import nbformat

from autograder.notebooks.cells import Notebook
from autograder.vocabulary.errors import GraderError


def read_source(path: Path) -> Notebook:
    try:
        return nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    except Exception as error:
        raise GraderError(f"{path} is not a notebook: {error}") from None
