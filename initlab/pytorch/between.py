"""Note what happens between steps: activations, attention, shortcuts, buffers and the loss."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from initlab.pytorch import operations as ops
from initlab.pytorch.measures import Size, Sizes, floats_in, is_vector, share, size_of_scores
from initlab.pytorch.origins import Origins
from initlab.pytorch.trace import Activation, Guess, Step

__all__: list[str] = []

_SAMPLED_TOKENS = 128


class Between:
    def __init__(self, origins: Origins, sizes: Sizes) -> None:
        self._origins, self._sizes = origins, sizes
        self.scores: Any = WeakIdKeyDictionary()  # a softmax's result → the size of its input
        self.guess: Guess | None = None
        self.judged: tuple[Step, Size] | None = None  # the scores that a class loss got
        self.factors: set[str] = set()  # buffers that multiply or mask
        self.states: set[str] = set()  # buffers that meet weights

    def note_inputs(
        self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any], tensors: list[Tensor]
    ) -> None:
        """Before the function runs, since it may work in place."""
        if name in ops.MULTIPLYING:
            self._note_buffers(tensors)
        step = self._origins.source(tensors)
        if not step or not floats_in(tensors[0]):
            return
        if name == "hardtanh" and kwargs.get("min_val", [*args, None][1]) == 0:
            name = "relu6"  # which is how nn.ReLU6 calls it
        if name in ops.LIVE_RANGES:
            step.activation = step.activation or self.activation(name, tensors[0])
        elif name == "topk" and not step.activation:  # A router may choose before its softmax.
            step.activation = self._choice(tensors[0], -1, tensors[0].softmax(-1))
        elif name == "scaled_dot_product_attention":
            self._note_attention(tensors[0], tensors[1], kwargs.get("scale"))
        elif name in ops.NORMS:
            step.is_normed = True
        elif len(tensors) == 2:
            self._note_meeting(name, step, *tensors)

    def note_result(
        self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any], result: Any
    ) -> None:
        if name in ops.SOFTMAXES and args and floats_in(result):
            axis = kwargs.get("dim", [*args, None][1])
            choice = self._choice(args[0], -1 if axis is None else axis, result)
            self.scores[result] = choice.arriving
            step = self._origins.source(args[0])
            # Of several choices, such as one for each window, the surest counts.
            if step and name == "softmax" and choice.flat >= (step.activation or choice).flat:
                step.activation = choice
        # Of several losses, the first is the main one.
        elif not self.guess and (guess := ops.guess(name, args, kwargs, result)):
            self.guess = guess
            if guess.of_classes and (step := self._origins.source(args[0])):
                axis = min(1, args[0].dim() - 1)
                self.judged = step, size_of_scores(args[0], self._sizes.examples, axis)

    def activation(self, name: str, signal: Tensor) -> Activation:
        low, high = ops.LIVE_RANGES[name]
        z = signal.detach()
        flat = share(z <= low) + (share(z >= high) if high < math.inf else 0.0)
        return Activation(name, self._sizes.of(signal), flat, z.numel() // self._sizes.examples)

    def _choice(self, scores: Tensor, axis: int, shares: Tensor) -> Activation:
        """A softmax counts as flat wherever one entry takes more than all the rest."""
        size = size_of_scores(scores, self._sizes.examples, axis)
        flat = share(shares.detach().amax(axis) > 0.5)
        return Activation("softmax", size, flat, shares.shape[axis])

    def _note_attention(self, query: Tensor, key: Tensor, scale: float | None) -> None:
        """Fused attention never shows its scores, so work out some of the first head's."""
        if step := self._origins.source((query, key)):
            step.partner = self._other(step, query, key)
            query, key = (t.detach()[:, 0] if t.dim() > 3 else t.detach() for t in (query, key))
            scores = query[..., :_SAMPLED_TOKENS, :] @ key[..., :_SAMPLED_TOKENS, :].mT
            scores = scores.float() * (scale or query.shape[-1] ** -0.5)
            step.activation = self._choice(scores, -1, scores.softmax(-1))

    def _other(self, step: Step, first: Tensor, second: Tensor) -> Step | None:
        return self._origins.source(second if self._origins.source(first) is step else first)

    def _note_meeting(self, name: str, step: Step, first: Tensor, second: Tensor) -> None:
        """A bias, a shortcut, a query or a gate meets what has left the step."""
        other = second if self._origins.source(first) is step else first
        signal, parameters = self._origins.signal(other), self._origins.stored(other).parameters
        if name in ops.SUMS and not step.ends_branch:
            if parameters and is_vector(other):
                step.biases = step.biases or parameters[:1]
            elif first.shape == second.shape:
                step.bypassed = bool(signal and not signal.steers and signal.depth < step.depth)
                step.ends_branch = step.bypassed or bool(parameters)
                step.shortcut = self._origins.source(other)
        elif signal and name in ops.CONTRACTIONS and not signal.steers and not step.activation:
            step.partner = signal.source
        elif signal and name in ops.PRODUCTS and signal.source is step:
            after = step.activation
            if after and after.name in ops.BOUNDED:  # z · sigmoid(z) does not level off.
                step.activation = after._replace(name="silu", flat=0.0)

    def _note_buffers(self, tensors: list[Tensor]) -> None:
        parts = [self._origins.stored(tensor) for tensor in tensors]
        buffers = {buffer for part in parts for buffer in part.buffers}
        if any(part.parameters for part in parts):
            self.states |= buffers
        elif len(tensors) > 1:
            self.factors |= buffers
