"""What one pass forward and back showed."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from initlab.pytorch.measures import Size

__all__: list[str] = []

# A matrix sums its inputs, a table is looked up, and a gain multiplies each entry.
Role = Literal["matrix", "table", "gain"]


@dataclass(frozen=True)
class Weight:
    """What multiplied the signal: a parameter, or something made from parameters."""

    names: tuple[str, ...]  # Rescaling the first rescales the whole.
    spread: float
    mean: float
    fan_in: float | None  # None if the operation does not show it
    units: int
    rests_at: float = 1.0  # The parameter of a gain such as `1 + weight` should be 0.

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def gain(self) -> float:
        """The spread, in units of 1/√fan-in. He's is √2."""
        return self.spread * math.sqrt(self.fan_in or 1)

    @property
    def is_centred(self) -> bool:
        """Whether its mean is one that chance could give."""
        entries = self.units * (self.fan_in or 1)
        return abs(self.mean) <= self.spread * max(0.2, 5 / math.sqrt(entries))


class Activation(NamedTuple):
    name: str
    arriving: Size
    flat: float  # the share of its inputs at which it has next to no slope
    width: int  # entries for each example


@dataclass(eq=False)
class Step:
    """One operation in which weights meet the signal. A shared layer makes several."""

    layer: str  # the module that was running
    type: str
    operation: str
    role: Role
    weights: list[Weight]  # one, but for a recurrent layer
    biases: tuple[str, ...]
    order: int
    parent: "Step | None" = field(repr=False)  # the step before, on the longest path from the input
    depth: int  # that path's length
    arriving: Size | None  # None for tokens
    leaving: Size
    is_norm: bool = False  # a gain on a signal that has just been normalized
    is_normed: bool = False  # whether a norm follows, which undoes its scale
    gradient: float | None = None  # its spread at the output; None if the loss does not use it
    activation: Activation | None = None  # the first that follows
    partner: "Step | None" = field(default=None, repr=False)  # a key's query
    ends_branch: bool = False  # whether a shortcut is added to it
    bypassed: bool = False  # and that shortcut carries the input,
    shortcut: "Step | None" = field(default=None, repr=False)  # from this step

    @property
    def weight(self) -> Weight:
        return self.weights[0]

    def path(self) -> list["Step"]:
        """The steps on the longest path from the input, ending with this one."""
        steps = [self]
        while parent := steps[-1].parent:
            steps.append(parent)
        return steps[::-1]


class Guess(NamedTuple):
    """A loss that PyTorch worked out, beside that of a model which ignores its input."""

    loss: float
    guess: float
    of_classes: bool


@dataclass(frozen=True)
class Trace:
    steps: list[Step]
    last: Step  # the one that feeds the main output: of several outputs, the deepest
    output: Size | None  # None if the model returns only a loss
    scores: Size | None  # the output, as it was before any final softmax
    output_gradient: float  # its norm
    loss: float | None
    guess: Guess | None
    moving: dict[str, bool]  # each parameter of zeros that the loss uses: has it a gradient?
    factors: frozenset[str]  # the buffers that multiply or mask, and that the model never writes

    @cached_property
    def stack(self) -> list[Step]:
        """The matrices on the longest path from the input to the output."""
        return [step for step in self.last.path() if step.role == "matrix"]

    @cached_property
    def trunk(self) -> list[Step]:
        """The steps from the input to the output that no shortcut goes round."""
        steps: list[Step] = []
        step: Step | None = self.last
        while step:
            steps += [] if step.bypassed else [step]
            step = step.shortcut if step.bypassed else step.parent
        return steps[::-1]

    @cached_property
    def uses(self) -> dict[str, Step]:
        """The first step in which each parameter takes part."""
        return {
            name: step
            for step in reversed(self.steps)
            for name in (*step.biases, *(name for w in step.weights for name in w.names))
        }
