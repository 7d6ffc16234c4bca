"""The Sphinx extension that turns the chapters and the released notebooks into the site."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from . import (
    accessibility,
    assignments,
    chapter_notebooks,
    credits,
    explorers,
    freshness,
    held_back,
    library,
    search,
    secrecy,
    slides,
    stored_results,
    vendor,
)

__all__ = ["setup"]


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in (
        freshness,
        stored_results,
        secrecy,
        held_back,
        credits,
        vendor,
        explorers,
        assignments,
        library,
        chapter_notebooks,
        slides,
        accessibility,
        search,
    ):
        part.connect(app)
    return {"parallel_read_safe": True, "parallel_write_safe": False}
