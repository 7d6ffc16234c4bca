"""A fault in a model's start, and the sections of the book that explain each kind."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Literal

from initlab.pytorch.edits import WIDTH, Edit, as_code

__all__ = ["Finding", "Kind", "Section"]

Kind = Literal[
    "vanishing",
    "exploding",
    "dead",
    "saturated",
    "identical-units",
    "overconfident",
    "not-finite",
    "uninitialized",
    "outliers",
]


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
    tensors: tuple[str, ...]  # the parameters and buffers at fault; none if it is the batch or code
    cause: str
    section: Section
    edits: tuple[Edit, ...] = ()
    by_hand: str = ""  # Python, or a comment, for what no edit can do

    @property
    def message(self) -> str:
        return f"{self.cause} Read {self.section}."

    @property
    def remedy(self) -> str:
        """Python, for a model called `model`."""
        return "\n".join(filter(None, [as_code(self.edits), self.by_hand]))

    @property
    def title(self) -> str:
        where = f"in {listed(self.tensors)}" if self.tensors else f"from {label(self.layer)}"
        return f"{self.kind}, {where}"

    def __str__(self) -> str:
        message = textwrap.fill(self.message, WIDTH, break_on_hyphens=False)
        return f"{self.title}\n{message}\n\n{textwrap.indent(self.remedy, '    ')}"


def joined(findings: Sequence[Finding]) -> Finding:
    """One finding for several. If part of it needs mending by hand, no edit is offered."""
    by_hand = next((finding.by_hand for finding in findings if finding.by_hand), "")
    return replace(
        findings[0],
        tensors=tuple(dict.fromkeys(name for finding in findings for name in finding.tensors)),
        edits=() if by_hand else tuple(edit for finding in findings for edit in finding.edits),
        by_hand=by_hand,
    )


def label(name: str) -> str:
    return f"layer {name}" if name else "the model itself"


def listed(names: Sequence[str]) -> str:
    return " and ".join(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} more"


def preparing_input(layer: str, job: str, expression: str) -> str:
    """The remedy for a fault in the batch, which no edit of a weight mends."""
    module = f"model.get_submodule({layer!r})" if layer else "model"
    return (
        f"# As a trial. To keep it, {job} as you load it.\n"
        f"{module}.register_forward_pre_hook(\n    lambda _, x: ({expression}, *x[1:])\n)"
    )


def comment(text: str) -> str:
    return textwrap.fill(text, WIDTH - 4, initial_indent="# ", subsequent_indent="# ")
