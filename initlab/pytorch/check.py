"""`check_model` and `mend_model`: find a start's faults, and try each remedy on a copy."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import torch
from torch import nn

from initlab.pytorch.audit import audit, holds_leftovers
from initlab.pytorch.batch import Loss, on_batch
from initlab.pytorch.case import Case, Trained, named_by
from initlab.pytorch.findings import Finding, Section, comment, joined, label, listed
from initlab.pytorch.reach import FADED, STEEP, gradient_growth, reach
from initlab.pytorch.report import Change, Layer, ModelReport
from initlab.pytorch.scale import wrong_scale
from initlab.pytorch.untouched import tensors_of
from initlab.pytorch.zeros import cut_signal, never_moves, not_finite

__all__ = ["check_model", "mend_model"]

_MOST_ROUNDS = 8


def check_model(
    model: nn.Module,
    /,
    *inputs: Any,
    loss: Loss | None = None,
    trained: Trained = None,
    **named_inputs: Any,
) -> ModelReport:
    """Judge a model's start from `model(*inputs, **named_inputs)`, and leave it as it was.

    A lone input may also be a DataLoader, an (input, target) pair, a dict or a graph batch.
    `loss` takes the output, and the target if there is one, and returns one number. `trained`
    names modules or tensors that must not be changed, or is True for all and False for none.
    """
    case = _open(model, inputs, named_inputs, loss, trained)
    return _report(case, _examine(case)[0])


def mend_model(
    model: nn.Module,
    /,
    *inputs: Any,
    loss: Loss | None = None,
    trained: Trained = None,
    **named_inputs: Any,
) -> ModelReport:
    """Mend in place what `check_model` finds, and return the check afterwards, with `changes`.

    If any fault cannot be mended, nothing is changed, and the report says why.
    """
    case = _open(model, inputs, named_inputs, loss, trained)
    findings, mended = _examine(case)
    if left := [finding for finding in findings if finding.by_hand]:
        report = _report(case, findings)
        why = f"Nothing was changed, since this needs mending by hand: {left[0].title}."
        return replace(report, advice=[why, *report.advice])
    edits = [edit for finding in findings for edit in finding.edits]
    changes = [
        Change(name, ", then ".join(edit.words for edit in edits if edit.tensor == name))
        for name in dict.fromkeys(edit.tensor for edit in edits)
    ]
    tensors = tensors_of(model)
    with torch.no_grad():
        for change in changes:
            tensors[change.tensor].copy_(mended.tensors[change.tensor])
    if any(edit.action == "draw" for edit in edits):
        torch.randint(2**62, ())  # the seed of those draws, so that the next model gets others
    return replace(_report(mended, []), changes=changes)


def _open(model: nn.Module, inputs: Any, named: Any, loss: Loss | None, trained: Trained) -> Case:
    if not isinstance(model, nn.Module):
        raise TypeError(f"The model must be a torch.nn.Module, not {model!r:.60}.")
    if any(isinstance(module, torch.jit.ScriptModule) for module in model.modules()):
        raise ValueError("TorchScript hides a model's layers. Check it before you script it.")
    tensors = tensors_of(model)
    for name, tensor in tensors.items():
        if nn.parameter.is_lazy(tensor):
            raise ValueError(f"{name} is lazy, and has no values yet. Call the model once first.")
        if tensor.is_meta:
            raise ValueError(f"{name} is on the meta device, so it has no values to check.")
    names = named_by(trained, model)
    try:
        return on_batch(lambda batch: Case.open(model, batch, names), model, inputs, named, loss)
    except Exception as error:
        parameters = dict(model.named_parameters())
        if bad := [name for name, p in parameters.items() if holds_leftovers(p.detach(), False)]:
            error.add_note(f"The cause may be NaN or leftover memory in {listed(bad)}.")
        raise


def _examine(case: Case) -> tuple[list[Finding], Case]:
    """Every independent fault, and the case with all the remedies made.

    One fault hides or causes others. So each round mends what it has found, on a copy, and looks
    again. That also proves the remedies. A sound model takes one round.
    """
    findings: list[Finding] = []
    for _ in range(_MOST_ROUNDS):
        found = _look(case, findings)
        edits = [edit for finding in found for edit in finding.edits]
        repeated = edits and {e for finding in findings for e in finding.edits}.issuperset(edits)
        if repeated:
            break
        findings = _merged(findings, found)
        if not edits:
            return findings, case
        case = case.after(edits)
    return _merged(findings, map(_given_up, _look(case, findings))), case


def _look(case: Case, known: list[Finding]) -> list[Finding]:
    """What the first rules to find anything find. Later ones would see only its consequences."""
    named = {name for finding in known if finding.by_hand for name in finding.tensors}
    found = [finding for finding in audit(case) if finding.tensors[0] not in named]
    if any(finding.edits for finding in found):
        return found
    # Some tensor stays wrong. Look past it only if the signal has come through in one piece.
    if (found or named) and not all(step.leaving.spread < 1e6 for step in case.trace.steps):
        return found
    overflows = not math.isfinite(case.trace.last.leaving.spread)
    rules = [cut_signal, not_finite, never_moves, wrong_scale]
    if overflows and any(1e3 < step.leaving.spread < math.inf for step in case.trace.steps):
        rules.insert(0, wrong_scale)
    return found + next(filter(None, (rule(case) for rule in rules)), [])


def _merged(findings: list[Finding], new: Iterable[Finding]) -> list[Finding]:
    """A fault that is found again joins its first finding, whose remedy took two rounds."""
    findings = list(findings)
    for finding in new:
        same = (
            index
            for index, old in enumerate(findings)
            if old.edits and (set(old.tensors) & set(finding.tensors) or _alike(old, finding))
        )
        if (index := next(same, None)) is None:
            findings.append(finding)
        else:
            findings[index] = joined([findings[index], finding])
    return findings


def _alike(first: Finding, second: Finding) -> bool:
    """Whether they are one fault of scale, which shows at one layer after another."""
    of_scale = first.kind in ("vanishing", "exploding", "saturated", "overconfident")
    return of_scale and first.kind == second.kind


def _given_up(finding: Finding) -> Finding:
    by_hand = comment("No change of these values cleared it. Try a norm, or less depth.")
    return replace(finding, edits=(), by_hand=finding.by_hand or by_hand)


def _report(case: Case, findings: list[Finding]) -> ModelReport:
    trace = case.trace
    layers = [
        Layer(step.layer, step.type, step.leaving.spread, step.leaving.varying, step.gradient)
        for step in trace.steps
    ]
    guess = trace.guess.guess if trace.guess and trace.loss is not None else None
    return ModelReport(layers, findings, [] if findings else _advice(case), trace.loss, guess)


def _advice(case: Case) -> list[str]:
    """What is worth knowing about a start that has no fault."""
    trace, advice = case.trace, []
    if case.has_trained_layers:
        advice.append(
            f"{len(case.trained & case.parameters)} of the {len(case.parameters)} parameters are "
            "taken as trained, so their scale was not judged. If none is, pass trained=False."
        )
    if (reaching := reach(trace)) < FADED:
        advice.append(
            f"Only {reaching:.2g} of the signal at the last layer depends on the input. Adam "
            f"usually copes with that; plain SGD will start slowly. Read {Section.DEFAULTS}."
        )
    growth = gradient_growth(trace)
    if growth > STEEP and not case.has_trained_layers:
        advice.append(
            f"The gradient grows {growth:.0f} times on the way back, so warm the learning rate up "
            f"from a small one. Read {Section.BATCH_NORM}."
        )
    if (guess := trace.guess) and guess.of_classes and guess.loss > guess.guess + 1:
        advice.append(
            "The first loss is well above that of guessing, so the model starts out sure of "
            f"wrong answers. Read {Section.FIRST_LOSS}."
        )
    reached = {step.weight.name for step in trace.steps if step.gradient is not None}
    if cut := [step for step in trace.steps if step.weight.name not in reached | case.kept]:
        advice.append(
            f"No gradient reaches {label(cut[0].layer)}, which is not frozen. The loss does not "
            "use it, or `detach` or `no_grad` stands between."
        )
    return advice
