"""Send a batch forward and back through a copy of the model's state."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from initlab.pytorch.batch import Batch
from initlab.pytorch.measures import floats_in, is_zero, size_of, size_of_scores, spread_of
from initlab.pytorch.recorder import Recorder
from initlab.pytorch.trace import Trace
from initlab.pytorch.untouched import tensors_of, untouched

__all__: list[str] = []


def run_pass(
    model: nn.Module, batch: Batch, values: Mapping[str, Tensor], level: Collection[str] = ()
) -> Trace:
    """`values` stand in for the tensors that they name. `Recorder` explains `level`."""
    examples = batch.count_examples()
    with untouched(model, values):
        batch, tensors = batch.copied(), tensors_of(model)
        zeros = {n: t for n, t in tensors.items() if t.requires_grad and is_zero(t)}
        # Batch norm normalizes only in training, and it is training that is about to start.
        model.train()
        recorder = Recorder(model, batch.tensors, examples, level)
        with recorder:
            output = model(*batch.args, **batch.kwargs)
            recorder.phase = "loss"
            loss = batch.loss_of(output)
        if not recorder.steps:
            raise ValueError("The batch met no layer with weights, so there is nothing to check.")
        results = [result for result in floats_in(output) if result.numel() > 1]
        main = max(results, key=lambda result: _rank(recorder, result), default=None)
        last, size, scores = recorder.origins.source(output if main is None else main), None, None
        if main is not None:
            size = size_of(main.nan_to_num(math.nan, math.inf, 0.0), examples)
            scores = recorder.between.scores.get(main) or size_of_scores(main, examples)
        last, scores = recorder.between.judged or (last, scores)
        norm, moving = _go_back(recorder, _ends(output, loss), results, zeros)
        now = tensors_of(model)
        written = {n for n, t in tensors.items() if now.get(n) is not t or t._version}
    return Trace(
        steps=recorder.steps,
        last=last or recorder.steps[-1],
        output=size,
        scores=scores,
        output_gradient=norm,
        loss=None if loss is None else float(loss.detach()),
        guess=recorder.between.guess,
        moving=moving,
        factors=frozenset(recorder.between.factors - recorder.between.states - written),
    )


def random_direction(output: Tensor) -> Tensor:
    """A gradient of norm near 1, the same each time, for a model that has no loss."""
    direction = torch.randn(output.shape, generator=torch.Generator().manual_seed(0))
    return (direction / math.sqrt(output.numel())).to(output)


def _rank(recorder: Recorder, result: Tensor) -> tuple[int, int]:
    source = recorder.origins.source(result)
    return source.depth if source else 0, result.numel()


def _ends(output: Any, loss: Tensor | None) -> list[Tensor]:
    ends = floats_in(output) if loss is None else [loss]
    if not ends:
        raise TypeError(
            f"The model returned {type(output).__name__}, with no tensor of floats in sight. "
            "Pass loss=, a function that turns it into one number."
        )
    return [end for end in ends if end.requires_grad]


def _go_back(
    recorder: Recorder, ends: list[Tensor], results: list[Tensor], zeros: dict[str, Tensor]
) -> tuple[float, dict[str, bool]]:
    """Note each step's gradient. Return its norm at the output, and which zeros have one."""
    results = [result for result in results if result.requires_grad]
    if not ends or not recorder.outputs:
        return 0.0, {}
    directions = [torch.ones_like(e) if e.numel() == 1 else random_direction(e) for e in ends]
    wanted: list[Any] = [*results, *zeros.values(), *(edge for _, edge in recorder.outputs)]
    recorder.phase = "back"
    with recorder:
        gradients = iter(torch.autograd.grad(ends, wanted, directions, allow_unused=True))
    at_output = floats_in([next(gradients) for _ in results])
    at_zeros = {name: next(gradients) for name in zeros}
    for (step, _), gradient in zip(recorder.outputs, gradients, strict=True):
        if gradient is not None:
            step.gradient = max(spread_of(gradient), step.gradient or 0.0)
    return (
        max((spread_of(g) * math.sqrt(g.numel()) for g in at_output), default=0.0),
        {name: not is_zero(g.to_dense()) for name, g in at_zeros.items() if g is not None},
    )
