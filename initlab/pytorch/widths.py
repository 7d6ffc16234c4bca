"""`compare_widths`, the coordinate check: does each layer behave alike at every width?"""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn

from initlab.pytorch.batch import Batch, Loss, on_batch
from initlab.pytorch.measures import floats_in, spread_of
from initlab.pytorch.one_pass import random_direction
from initlab.pytorch.untouched import same_random_state

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["LayerByWidth", "WidthReport", "compare_widths"]

MakeOptimizer = Callable[[nn.Module, int], torch.optim.Optimizer]
# A wrong rule gives a power of the width of 1/2 or more, and chance gives far less.
DRIFT = 0.3


@dataclass(frozen=True)
class LayerByWidth:
    """One layer's spreads, with an entry for each width."""

    name: str
    outputs: list[float]  # of its output, at the start
    updates: list[float]  # of the change in that output, after the steps
    output_slope: float | None  # the power of the width that they follow; None if one is 0
    update_slope: float | None
    drifts: bool


@dataclass(frozen=True, repr=False)
class WidthReport:
    widths: list[int]
    layers: list[LayerByWidth]

    @property
    def drifting(self) -> list[str]:
        return [layer.name for layer in self.layers if layer.drifts]

    @property
    def ok(self) -> bool:
        return not self.drifting

    def __bool__(self) -> bool:
        return self.ok

    def plot(self) -> "Figure":
        """Each layer's output and update against the width, in a new figure."""
        from initlab.plots.widths import plot_widths

        return plot_widths(
            self.widths,
            {layer.name: layer.outputs for layer in self.layers},
            {layer.name: layer.updates for layer in self.layers},
            self.drifting,
        )

    def __repr__(self) -> str:
        def power(slope: float | None) -> str:
            return "-" if slope is None else f"{slope:+.2f}"

        rows = [("layer", "output", "update", "")] + [
            (n.name or "(model)", power(n.output_slope), power(n.update_slope), "drifts" * n.drifts)
            for n in self.layers
        ]
        size = max(len(row[0]) for row in rows)
        lines = ["{:<{size}}{:>8}{:>8}  {}".format(*row, size=size).rstrip() for row in rows]
        span = f"from {self.widths[0]} to {self.widths[-1]}"
        verdict = f"{len(self.drifting)} of {len(self.layers)} layers drift with the width."
        lines += ["", f"Each number is the power of the width that a spread follows, {span}."]
        return "\n".join([*lines, "No layer drifts with the width." if self.ok else verdict])


def compare_widths(
    make_model: Callable[[int], nn.Module],
    batch: Any,
    *,
    widths: Sequence[int] = (64, 128, 256, 512),
    steps: int = 3,
    optimizer: MakeOptimizer | None = None,
    loss: Loss | None = None,
    seeds: int = 3,
) -> WidthReport:
    """Train `make_model(width)` for a few steps on one batch, and compare the layers by width.

    `optimizer(model, width)` makes the optimizer; without it, Adam runs at a rate of 0.001.
    The batch and the loss are as for `check_model`. Each spread is a mean over the seeds.
    """
    widths = sorted(set(widths))
    if len(widths) < 2 or widths[0] < 1 or steps < 1 or seeds < 1:
        raise ValueError("Give two or more different widths, and at least one step and one seed.")
    if isinstance(make_model, nn.Module):
        raise TypeError("Give a function from a width to a model, and not a model.")
    runs: dict[str, dict[int, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    with same_random_state(), torch.enable_grad():
        first_seed = int(torch.randint(2**62, ()))
        for width in widths:
            for seed in range(first_seed, first_seed + seeds):
                torch.manual_seed(seed)
                model = make_model(width).train()
                stepper = (optimizer or _adam)(model, width)
                job = partial(_train, model, stepper, steps)
                for name, sizes in on_batch(job, model, (batch,), {}, loss).items():
                    runs[name][width].append(sizes)
    shared = {name: run for name, run in runs.items() if len(run) == len(widths)}
    if not shared:
        raise ValueError("No layer with weights ran under the same name at every width.")
    last = list(shared)[-1]
    return WidthReport(widths, [_judge(name, run, name == last) for name, run in shared.items()])


def _adam(model: nn.Module, width: int) -> torch.optim.Optimizer:
    return torch.optim.Adam(model.parameters(), lr=0.001)


def _train(
    model: nn.Module, optimizer: torch.optim.Optimizer, steps: int, batch: Batch
) -> dict[str, tuple[float, float]]:
    """For each layer, the spread of its first output and of how far the steps move that."""
    before = _outputs(model, batch)
    for _ in range(steps):
        inputs = batch.copied()
        output = model(*inputs.args, **inputs.kwargs)
        loss = batch.loss_of(output)
        if loss is None:
            loss = sum((end * random_direction(end)).sum() for end in floats_in(output))  # type: ignore[assignment]
        optimizer.zero_grad()
        torch.autograd.backward(loss)  # type: ignore[arg-type]
        optimizer.step()
    after = _outputs(model, batch)
    return {
        name: (spread_of(output), spread_of(after[name] - output))
        for name, output in before.items()
        if name in after and after[name].shape == output.shape
    }


def _outputs(model: nn.Module, batch: Batch) -> dict[str, Tensor]:
    """The output of each module that has parameters of its own, in the order in which they end."""
    outputs: dict[str, Tensor] = {}

    def note(name: str, module: nn.Module, args: Any, output: Any) -> None:
        for tensor in floats_in(output)[:1]:
            outputs[name] = tensor.detach().float().clone()

    hooks = [
        module.register_forward_hook(partial(note, name))
        for name, module in model.named_modules()
        if list(module.parameters(recurse=False)) or hasattr(module, "parametrizations")
        if "parametrizations" not in name
    ]
    try:
        with same_random_state(model):
            torch.manual_seed(0)  # so that dropout drops the same units before and after
            inputs = batch.copied()
            model(*inputs.args, **inputs.kwargs)
    finally:
        for hook in hooks:
            hook.remove()
    return outputs


def _judge(name: str, run: dict[int, list[tuple[float, float]]], is_last: bool) -> LayerByWidth:
    outputs, updates = (
        [statistics.fmean(sizes[column] for sizes in seeds) for seeds in run.values()]
        for column in (0, 1)
    )
    output_slope, update_slope = (_slope(list(run), sizes) for sizes in (outputs, updates))
    # Under μP the last layer's random part shrinks as 1/√width, by design.
    lowest = -DRIFT - 0.5 if is_last else -DRIFT
    drifts = not all(lowest <= (slope or 0) <= DRIFT for slope in (output_slope, update_slope))
    return LayerByWidth(name, outputs, updates, output_slope, update_slope, drifts)


def _slope(widths: list[int], sizes: list[float]) -> float | None:
    if not all(map(math.isfinite, sizes)):
        return math.inf
    if not all(sizes):
        return None
    logs = ([math.log(number) for number in numbers] for numbers in (widths, sizes))
    return statistics.linear_regression(*logs).slope
