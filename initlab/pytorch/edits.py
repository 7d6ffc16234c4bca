"""The five things that a remedy can do to a tensor: each as an action, as words and as code."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from initlab.pytorch.measures import spread_of

__all__: list[str] = []

WIDTH = 76  # of all that is printed

Action = Literal["rescale", "draw", "fill", "trim", "centre"]
_WORDS_AND_CODE: dict[Action, tuple[str, str]] = {
    "rescale": ("rescaled to spread {}", "p *= {} / p.float().square().mean().sqrt()"),
    "draw": ("drawn afresh with spread {}", "p.normal_(std={})"),
    "fill": ("set to {}", "p.fill_({})"),
    "trim": ("entries beyond ±{} set to 0", "p[p.abs() > {}] = 0"),
    "centre": ("each unit's weights shifted to sum to 0", "p -= p.mean(1, keepdim=True)"),
}


@dataclass(frozen=True)
class Edit:
    tensor: str
    action: Action
    amount: float = 0.0
    is_buffer: bool = False

    def __post_init__(self) -> None:
        # What is applied must be what is printed.
        object.__setattr__(self, "amount", float(f"{self.amount:.3g}"))

    def applied_to(self, tensor: Tensor, generator: torch.Generator) -> Tensor:
        """A new tensor, of the same type and on the same device."""
        values = tensor.detach().to(torch.promote_types(tensor.dtype, torch.float32))
        match self.action:
            case "rescale":
                values = values * (self.amount / spread_of(values))
            case "draw":
                values = self.amount * torch.randn(values.shape, generator=generator)
            case "fill":
                values = torch.full_like(values, self.amount)
            case "trim":
                values = values.masked_fill(values.abs() > self.amount, 0)
            case "centre":
                values = values - values.mean(1, keepdim=True)
        return values.to(tensor)

    @property
    def words(self) -> str:
        return _WORDS_AND_CODE[self.action][0].format(f"{self.amount:g}")

    @property
    def code(self) -> str:
        return _WORDS_AND_CODE[self.action][1].format(f"{self.amount:g}")


def as_code(edits: Iterable[Edit]) -> str:
    """Lines that make the edits, with one loop for all the tensors that get the same ones."""
    lines: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for edit in edits:
        lines[edit.tensor, edit.is_buffer].append(edit.code)
    groups: dict[tuple[bool, str], list[str]] = defaultdict(list)
    for (name, is_buffer), body in lines.items():
        groups[is_buffer, "\n".join(body)].append(name)
    parts = [_for_each(names, *key) for key, names in groups.items()]
    indented = textwrap.indent("\n".join(parts), "    ")
    return f"import torch\nwith torch.no_grad():\n{indented}" if parts else ""


def _for_each(names: list[str], is_buffer: bool, body: str) -> str:
    getter = "model.get_buffer" if is_buffer else "model.get_parameter"
    if len(names) == 1:
        return f"p = {getter}({names[0]!r})\n{body}"
    lines = ["names = ["]
    for name in names:
        if len(lines) == 1 or len(lines[-1]) + len(name) > WIDTH - 12:
            lines.append("   ")
        lines[-1] += f" {name!r},"
    return "\n".join(
        [*lines, "]", f"for p in map({getter}, names):", textwrap.indent(body, "    ")]
    )
