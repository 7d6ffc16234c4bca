"""Slide decks that take their figures, formulas and numbers from the built chapters."""

from sphinx.application import Sphinx

from . import publishing, teaching

__all__ = ["connect"]


def connect(app: Sphinx) -> None:
    teaching.connect(app)
    publishing.connect(app)
