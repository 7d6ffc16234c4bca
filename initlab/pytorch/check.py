"""`check_model`: send one batch forward and back, and judge what it shows."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from initlab.pytorch.diagnosis import advise, diagnose
from initlab.pytorch.measures import floats_in, size_of, size_of_scores, spread_of, tensors_in
from initlab.pytorch.recorder import Recorder
from initlab.pytorch.report import Layer, ModelReport
from initlab.pytorch.trace import Trace
from initlab.pytorch.untouched import untouched
from initlab.pytorch.weights import layers_of

__all__ = ["check_model"]

Loss = Callable[[Any], Tensor]


def check_model(
    model: nn.Module, /, *inputs: Any, loss: Loss | None = None, **named_inputs: Any
) -> ModelReport:
    """Judge a model's start from `model(*inputs, **named_inputs)`, and leave it as it was.

    `loss` takes the model's output and returns one number. Without it, the gradient starts
    from a random direction at the output.
    """
    _require_readable(model)
    trace = _trace(model, inputs, named_inputs, loss)
    findings = diagnose(trace)
    layers = [
        Layer(c.name, type(c.module).__name__, c.leaving.spread, c.leaving.varying, c.gradient)
        for c in trace.calls
    ]
    return ModelReport(layers, findings, [] if findings else advise(trace))


def _require_readable(model: nn.Module) -> None:
    if not isinstance(model, nn.Module):
        raise TypeError(f"The model must be a torch.nn.Module, not {model!r:.60}.")
    if any(isinstance(module, torch.jit.ScriptModule) for module in model.modules()):
        raise ValueError("TorchScript hides a model's layers. Check it before you script it.")
    for name, parameter in model.named_parameters():
        if isinstance(parameter, nn.UninitializedParameter):
            raise ValueError(f"{name} is lazy, and has no values yet. Call the model once first.")
        if parameter.is_meta:
            raise ValueError(f"{name} is on the meta device, so it has no values to check.")


def _count_examples(inputs: Any) -> int:
    tensors = [tensor.to_dense() for tensor in tensors_in(inputs) if tensor.dim()]
    if not tensors:
        raise TypeError("Give a batch of inputs as a tensor: check_model(model, batch).")
    for tensor in tensors:
        if (tensor != tensor[:1]).any():
            return len(tensor)
    raise ValueError(
        "The batch needs two or more different examples along its first axis, to show what "
        "depends on the input. A few dozen real ones are best."
    )


def _trace(model: nn.Module, inputs: Any, named_inputs: Any, loss: Loss | None) -> Trace:
    examples = _count_examples((inputs, named_inputs))
    frozen = {
        name
        for name, layer in layers_of(model).items()
        if not any(parameter.requires_grad for parameter in layer.parameters())
    }
    with untouched(model):
        args, kwargs = tree_map_only(Tensor, lambda t: t.detach().clone(), (inputs, named_inputs))
        # Batch norm normalizes only in training, and it is training that is about to start.
        model.train()
        recorder = Recorder(model, frozen, (args, kwargs), examples)
        output = recorder.run(lambda: model(*args, **kwargs))
        if not recorder.calls:
            raise ValueError("The batch met no layer with weights, so there is nothing to check.")
        results = [result for result in floats_in(output) if result.numel() > 1]
        main = max(results, key=lambda result: _rank(recorder, result), default=None)
        last = recorder.source(output if main is None else main) or recorder.calls[-1]
        size = scores = None
        if main is not None:
            size = size_of(main.nan_to_num(math.nan, math.inf, 0.0), examples)
            scores = recorder.scores.get(main) or size_of_scores(main, examples)
        value, norm = _go_back(recorder, output, results, loss)
    return Trace(model, recorder.calls, last, size, scores, norm, value)


def _rank(recorder: Recorder, result: Tensor) -> tuple[int, int]:
    source = recorder.source(result)
    return source.depth if source else 0, result.numel()


def _go_back(
    recorder: Recorder, output: Any, results: list[Tensor], loss: Loss | None
) -> tuple[float, float]:
    """Note each layer's gradient. Return the loss, or 0, and the gradient's norm at the output."""
    value = 0.0
    if loss is None:
        ends = floats_in(output)
        if not ends:
            raise TypeError(
                f"The model returned {type(output).__name__}, with no tensor of floats in sight. "
                "Pass loss=, a function that turns it into one number."
            )
    else:
        ends = [loss(output)]
        if not isinstance(ends[0], Tensor) or ends[0].numel() != 1:
            raise TypeError(f"loss must return a tensor of one number, not {ends[0]!r:.60}.")
        value = float(ends[0].detach())
    ends = [end for end in ends if end.requires_grad]
    results = [result for result in results if result.requires_grad]
    if not ends or not recorder.outputs:
        return value, 0.0
    generator = torch.Generator().manual_seed(0)
    directions = [
        torch.ones_like(end)
        if end.numel() == 1
        else (torch.randn(end.shape, generator=generator) / math.sqrt(end.numel())).to(end)
        for end in ends
    ]
    wanted: list[Any] = results + [edge for _, edge in recorder.outputs]
    gradients = torch.autograd.grad(ends, wanted, directions, allow_unused=True)
    for (call, _), gradient in zip(recorder.outputs, gradients[len(results) :], strict=True):
        if gradient is not None:
            call.gradient = max(spread_of(gradient), call.gradient or 0.0)
    norms = [spread_of(g) * math.sqrt(g.numel()) for g in floats_in(gradients[: len(results)])]
    return value, max(norms, default=0.0)
