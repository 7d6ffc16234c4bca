"""A fault in a model's start, and the sections of the book that explain each kind."""

import textwrap
from dataclasses import dataclass
from enum import Enum
from typing import Literal

__all__ = ["Finding", "Kind", "Section"]

Kind = Literal[
    "vanishing",
    "exploding",
    "dead",
    "saturated",
    "identical-units",
    "overconfident",
    "not-finite",
]
WIDTH = 76


class Section(Enum):
    """A page of the book, its title, and one of its headings."""

    EQUAL_WEIGHTS = "compounding", "Compounding", "Why equal weights fail"
    COMPOUNDING = "compounding", "Compounding", "A factor per layer compounds"
    ONE_LAYER = "scale-by-inputs", "Scale by the number of inputs", "The variance of one layer"
    BIASES = "last-layer", "What reaches the last layer", "When the biases are not zero"
    DIRECTIONS = "way-back", "The way back", "Where the two directions part"
    DEFAULTS = "training", "Does it train?", "What the frameworks really do"
    RESIDUAL = "convolutions", "Convolutions and shortcuts", "A residual stream doubles"
    BATCH_NORM = "convolutions", "Convolutions and shortcuts", "What batch norm mends"
    ATTENTION = "transformers", "Transformers", "Why attention divides by √d"
    TIED = "transformers", "Transformers", "Embeddings and tied weights"
    FIRST_LOSS = "transformers", "Transformers", "The first loss"
    ZERO_BRANCHES = "transformers", "Transformers", "Branches that start at zero"
    UNSTABLE = "stability", "Stability across depth", "How deep is safe"
    OWN_MODEL = "own-model", "Check your own model", "What the check looks for"

    def __str__(self) -> str:
        page, title, heading = self.value
        return f'"{heading}", in the chapter "{title}" (book/{page}.md)'


@dataclass(frozen=True)
class Finding:
    kind: Kind
    layer: str  # the first at fault, as `model.get_submodule` knows it
    cause: str
    section: Section
    remedy: str  # Python, for a model called `model`

    @property
    def message(self) -> str:
        return f"{self.cause} Read {self.section}."

    def __str__(self) -> str:
        message = textwrap.fill(self.message, WIDTH, break_on_hyphens=False)
        remedy = textwrap.indent(self.remedy, "    ")
        return f"{self.kind}, from {label(self.layer)}\n{message}\n\n{remedy}"


def label(name: str) -> str:
    return f"layer {name}" if name else "the model itself"
