"""What one pass forward and back showed. The findings are read from this alone."""

from dataclasses import dataclass, field

from torch import nn

from initlab.pytorch.measures import Size
from initlab.pytorch.weights import Weights

__all__: list[str] = []


@dataclass(frozen=True)
class Activation:
    name: str
    arriving: Size
    flat: float  # the share of its inputs at which it has next to no slope
    width: int  # entries for each example


@dataclass(eq=False)
class Call:
    """One use of a layer. A layer that is shared has several."""

    name: str
    module: nn.Module = field(repr=False)
    order: int
    parent: "Call | None" = field(repr=False)  # the call before, on the longest path from the input
    depth: int  # that path's length
    weights: Weights | None
    frozen: bool
    arriving: Size | None  # None for tokens
    leaving: Size
    gradient: float | None = None  # its spread at the output; None if the loss does not use it
    activation: Activation | None = None  # the first that follows
    ends_branch: bool = False  # whether a shortcut is added to it
    joins_bare: bool = False  # and with no activation on the way

    def path(self) -> list["Call"]:
        """The calls on the longest path from the input, ending with this one."""
        calls = [self]
        while parent := calls[-1].parent:
            calls.append(parent)
        return calls[::-1]


@dataclass(frozen=True)
class Trace:
    model: nn.Module
    calls: list[Call]  # in the order in which they ended
    last: Call  # the one that feeds the main output: of several outputs, the deepest
    output: Size | None  # None if the model returns only a loss
    scores: Size | None  # the output, as it was before any final softmax
    output_gradient: float  # its norm
    loss: float

    @property
    def stack(self) -> list[Call]:
        """The weight layers on the longest path from the input to the output."""
        return [call for call in self.last.path() if call.weights]
