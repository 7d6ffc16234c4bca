"""Remedies, as lines of Python for a model called `model`. Each runs as it stands."""

import math
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from torch import nn

from initlab.numerics.stability import ActivationProfile, activation_profile
from initlab.pytorch.findings import WIDTH
from initlab.pytorch.trace import Call, Trace
from initlab.pytorch.weights import own_parameters

__all__: list[str] = []

_RELU_LIKE = ("relu", "relu6", "leaky_relu")
_BATCH_NORMS = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d, nn.SyncBatchNorm)


@cache
def _profile(name: str) -> ActivationProfile:
    return activation_profile(name)


def _activation_name(trace: Trace, call: Call) -> str | None:
    """The one that follows the layer, past a norm. The last layer takes the commonest."""
    if call is trace.last:
        names = Counter(c.activation.name for c in trace.calls if c.activation and c is not call)
        return max(names, key=names.__getitem__, default=None)
    norms = (c for c in trace.calls if c.parent is call and not c.weights)
    return next((c.activation.name for c in (call, *norms) if c.activation), None)


def wanted_gain(trace: Trace, call: Call) -> float:
    name = _activation_name(trace, call)
    if name in (None, "softmax", "tanh"):
        return 1.0
    if name == "sigmoid":
        return 1.0 if call is trace.last else 4.0  # Its slope at 0 is a quarter of tanh's.
    return _profile("relu" if name in _RELU_LIKE else name).sigma_star


def is_off_scale(trace: Trace, call: Call, growing: bool) -> bool:
    """Small weights explain no growth, and are sound at the end of a branch."""
    if not call.weights:
        return False
    ratio = call.weights.gain / wanted_gain(trace, call)
    may_be_small = growing or call.ends_branch
    return call.weights.bias > 1 or not (0 if may_be_small else 0.85) <= ratio < 1.15


def unstable_activation(trace: Trace) -> str | None:
    depths = Counter(call.activation.name for call in trace.stack if call.activation)
    depths.pop("softmax", None)
    return next(
        (n for n, depth in depths.items() if depth > (_profile(n).max_depth or depth)), None
    )


def restart(trace: Trace, first: Call, *, growing: bool = False, also: Sequence[Call] = ()) -> str:
    """Draw again the layers that are off scale, quieten branches, and normalize if need be."""
    ends = [c for c in trace.calls if c.ends_branch and _parameter(c, "weight")] if growing else []
    off_scale = [c for c in trace.calls if is_off_scale(trace, c, growing) and not c.frozen]
    drawn = [c for c in [*off_scale, *also] if c not in ends] or ([] if ends else [first])
    parts = [redraw(trace, drawn), _quieten(trace, ends)]
    if not ends and (unstable_activation(trace) or not (off_scale or also or _is_dead(first))):
        hook = "lambda _, x, z: torch.layer_norm(z, z.shape[1:])"
        body = [
            "# As a trial. To keep it, put a norm after the layer.",
            f"layer.register_forward_hook(\n    {hook}\n)",
        ]
        hidden = [c for c in trace.stack if c is not trace.last and _parameter(c, "weight")]
        parts.append(_for_each(trace, hidden, body))
    return _script(*parts)


def _is_dead(call: Call) -> bool:
    return bool(call.activation and call.activation.flat > 0.9)


def redraw(trace: Trace, calls: Iterable[Call]) -> str:
    groups = defaultdict(list)
    for call in calls:
        groups[_drawing(trace, call)].append(call)
    return _script(*(_for_each(trace, group, body) for body, group in groups.items()))


def _drawing(trace: Trace, call: Call) -> tuple[str, ...]:
    if not (call.weights and _parameter(call, "weight")):
        if hasattr(call.module, "reset_parameters"):
            return ("layer.reset_parameters()",)
        return (
            "for p in layer.parameters():",
            "    std = p.shape[-1] ** -0.5 if p.dim() > 1 else 0",
            "    torch.nn.init.normal_(p, std=std)",
        )
    gain, weight = wanted_gain(trace, call), call.module.get_parameter("weight")
    if call.weights.fan_in != weight[0].numel():  # PyTorch would take the wrong fan.
        lines = [f"torch.nn.init.normal_(layer.weight, std={gain / call.weights.fan_in**0.5:.3g})"]
    elif gain == 1 or math.isclose(gain, math.sqrt(2)):
        name = "linear" if gain == 1 else "relu"
        lines = [f'torch.nn.init.kaiming_normal_(layer.weight, nonlinearity="{name}")']
    else:
        lines = [
            "fan_in = layer.weight[0].numel()",
            f"torch.nn.init.normal_(layer.weight, std={gain:.3g} / fan_in**0.5)",
        ]
    if call.parent and call.parent.activation and call.parent.activation.name == "sigmoid":
        lines += [
            "# Weights that sum to zero cancel the sigmoid's mean of 1/2.",
            "layer.weight.data -= layer.weight.data.mean(1, keepdim=True)",
        ]
    return (*lines, *_zero_bias([call]))


def _quieten(trace: Trace, ends: Sequence[Call]) -> str:
    bare = [call for call in ends if call.joins_bare]
    activated = [call for call in ends if not call.joins_bare]
    zero = ["# Each branch starts at zero.", "torch.nn.init.zeros_(layer.weight)"]
    small = [
        "# Small, and not zero, which the activation would never leave.",
        f"layer.weight.data /= {len(ends)}",
    ]
    return _script(
        _for_each(trace, bare, [*zero, *_zero_bias(bare)]),
        _for_each(trace, activated, [*small, *_zero_bias(activated)]),
    )


def calm_batch_norm(trace: Trace) -> str:
    """Empty if the model has no batch norm to calm."""
    norms = [c for c in trace.calls if isinstance(c.module, _BATCH_NORMS) and _parameter(c, "bias")]
    if ends := [call for call in norms if call.joins_bare]:
        return _quieten(trace, ends)
    body = [
        "# With most units on, a layer is nearly linear.",
        "torch.nn.init.constant_(layer.bias, 1.5)",
    ]
    return _script(_for_each(trace, norms, body))


def shrink(call: Call, spread: float) -> str:
    return f"for p in {_layer(call)}.parameters():\n    p.data /= {spread:.3g}"


def shrink_embeddings() -> str:
    return _script(
        "for layer in model.modules():\n"
        "    if isinstance(layer, torch.nn.Embedding):\n"
        "        torch.nn.init.normal_(layer.weight, std=0.02)"
    )


def standardize(first: Call) -> str:
    scaled = "(x[0] - x[0].mean()) / x[0].std()"
    return _prepare_input(first, "standardize the data", scaled)


def fill_missing(first: Call) -> str:
    return _prepare_input(first, "clean the data", "x[0].nan_to_num(0, 0, 0)")


def _prepare_input(first: Call, job: str, expression: str) -> str:
    return (
        f"# As a trial. To keep it, {job} as you load it.\n"
        f"{_layer(first)}.register_forward_pre_hook(\n    lambda _, x: ({expression}, *x[1:])\n)"
    )


def locate_nan() -> str:
    return _script(
        "# No choice of weights mends this. After this line, your next\n"
        "# backward pass stops at the first step that returns NaN.\n"
        "torch.autograd.set_detect_anomaly(True)"
    )


def _parameter(call: Call, name: str) -> bool:
    return name in own_parameters(call.module)


def _zero_bias(calls: Sequence[Call]) -> list[str]:
    biased = [_parameter(call, "bias") for call in calls]
    zero = "torch.nn.init.zeros_(layer.bias)"
    if all(biased):
        return [zero]
    return ['if getattr(layer, "bias", None) is not None:', f"    {zero}"] if any(biased) else []


def _layer(call: Call) -> str:
    return f"model.get_submodule({call.name!r})" if call.name else "model"


def _for_each(trace: Trace, calls: Sequence[Call], body: Sequence[str]) -> str:
    """Run the lines with each call's module as `layer`, chosen as briefly as is exact."""
    modules = {call.name: call.module for call in calls}
    lines = "\n".join(body)
    if len(modules) < 2:
        return f"layer = {_layer(calls[0])}\n{lines}" if calls else ""
    types = tuple(dict.fromkeys(map(type, modules.values())))
    chosen = {name for name, module in trace.model.named_modules() if isinstance(module, types)}
    if chosen == modules.keys() and all(getattr(nn, t.__name__, None) is t for t in types):
        kinds = " | ".join(f"torch.nn.{t.__name__}" for t in types)
        head = f"for layer in model.modules():\n    if isinstance(layer, {kinds}):"
        return f"{head}\n{textwrap.indent(lines, ' ' * 8)}"
    names = textwrap.fill(
        f"names = {list(modules)}",
        WIDTH - 4,
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return (
        f"{names}\nfor layer in map(model.get_submodule, names):\n{textwrap.indent(lines, ' ' * 4)}"
    )


def _script(*parts: str) -> str:
    text = "\n".join(part.removeprefix("import torch\n") for part in parts if part)
    return f"import torch\n{text}" if "torch." in text else text
