"""A model under examination: its tensors, a pass through them, and what may not be changed."""

from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from initlab.pytorch.batch import Batch
from initlab.pytorch.edits import Edit
from initlab.pytorch.findings import Finding, Kind, Section, comment
from initlab.pytorch.one_pass import run_pass
from initlab.pytorch.trace import Step, Trace
from initlab.pytorch.trained import find_trained
from initlab.pytorch.untouched import same_random_state, tensors_of

__all__: list[str] = []

Trained = bool | str | Iterable[str] | None


@dataclass(frozen=True)
class Case:
    model: nn.Module
    batch: Batch
    tensors: dict[str, Tensor]  # with the edits so far
    trace: Trace
    parameters: Set[str]
    trained: Set[str]  # perhaps trained, so their scale is not judged
    kept: Set[str]  # frozen or surely trained, so never changed
    generator: torch.Generator

    @classmethod
    def open(cls, model: nn.Module, batch: Batch, trained: Set[str] | None) -> "Case":
        """`trained` adds to what the evidence shows. If it is None, no tensor is trained."""
        trace = run_pass(model, batch, {})
        tensors = {n: t.detach() for n, t in tensors_of(model).items() if _is_plain(t)}
        parameters = dict(model.named_parameters())
        floats = {n: t for n, t in tensors.items() if n in parameters and t.is_floating_point()}
        frozen = {name for name, parameter in parameters.items() if not parameter.requires_grad}
        known: set[str] = set()
        perhaps: set[str] = set()
        if trained is not None:
            known, perhaps = find_trained(floats, trace, trained, frozen)
        with same_random_state():
            generator = torch.Generator().manual_seed(int(torch.randint(2**62, ())))
        return cls(
            model, batch, tensors, trace, set(parameters), perhaps, known | frozen, generator
        )

    def after(self, edits: Iterable[Edit], level: Collection[str] = ()) -> "Case":
        """The same case with the edits made to copies, and a new pass."""
        tensors, edited = dict(self.tensors), set()
        for edit in edits:
            tensors[edit.tensor] = edit.applied_to(tensors[edit.tensor], self.generator)
            edited.add(edit.tensor)
        trace = run_pass(self.model, self.batch, tensors, level)
        return replace(self, tensors=tensors, trace=trace, trained=self.trained - edited)

    @property
    def has_trained_layers(self) -> bool:
        """A doubt about the head alone does not count."""
        return not all(map(self.is_fresh, self.trace.stack[:-1] or self.trace.stack))

    def is_fresh(self, step: Step) -> bool:
        return self.trained.isdisjoint(step.weight.names)

    def finding(
        self,
        kind: Kind,
        cause: str,
        section: Section,
        edits: Sequence[Edit],
        tensors: Sequence[str] = (),
    ) -> Finding:
        """A finding about `tensors`, or else those edited. No edit of a kept tensor gets past."""
        allowed = tuple(edit for edit in edits if edit.tensor not in self.kept)
        names = tuple(dict.fromkeys(tensors or [edit.tensor for edit in allowed or edits]))
        step = self.trace.uses.get(names[0])
        layer = step.layer if step else names[0].rpartition(".")[0]
        by_hand = ""
        if not allowed:
            frozen_or_trained = names[0] in self.kept | self.trained
            by_hand = comment(
                "Load the values again, or run the code that should set them. "
                + (
                    "Nothing frozen or trained is changed for you."
                    if frozen_or_trained
                    else "Only the model's own code knows what they should be."
                )
            )
        return Finding(kind, layer, names, cause, section, allowed, by_hand)


def named_by(trained: Trained, model: nn.Module) -> set[str] | None:
    """The tensors that a caller's `trained=` names. None stands for `trained=False`."""
    if trained is None or isinstance(trained, bool):
        return {None: set(), True: set(tensors_of(model)), False: None}[trained]
    first_names = {id(tensor): name for name, tensor in tensors_of(model).items()}
    everything = [
        *model.named_parameters(remove_duplicate=False),
        *model.named_buffers(remove_duplicate=False),
    ]
    chosen: set[str] = set()
    for prefix in [trained] if isinstance(trained, str) else trained:
        found = {first_names[id(t)] for n, t in everything if f"{n}.".startswith(f"{prefix}.")}
        if not found:
            raise ValueError(f"trained= names {prefix!r:.60}, which is no module or tensor here.")
        chosen |= found
    return chosen


def _is_plain(tensor: Tensor) -> bool:
    return tensor.layout == torch.strided and tensor.numel() > 0
