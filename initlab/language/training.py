"""Train the small language model on the first book of Newton's Opticks."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from initlab.language.model import LanguageModel, norm
from initlab.language.runs import STORE, Result, Run
from initlab.language.starts import start

__all__ = ["train"]

ROWS, CONTEXT = 16, 32
SMALL_WIDTH = 16  # where μP changes nothing
ADAM_RATE_BESIDE_MUON = 2**-7


@cache
def split_text() -> tuple[Tensor, Tensor]:
    """Rows of characters to train on, and every sixteenth to test on."""
    text = " ".join((STORE.parent / "opticks.txt").read_text(encoding="ascii").split())
    rows = torch.tensor(list(text.encode())).unfold(0, CONTEXT + 1, CONTEXT)
    held_back = torch.arange(len(rows)) % 16 == 0
    return rows[~held_back], rows[held_back]


def loss_on(model: LanguageModel, rows: Tensor) -> Tensor:
    return functional.cross_entropy(model(rows[:, :-1]).flatten(0, 1), rows[:, 1:].flatten())


def train(run: Run) -> Result:
    """Train a fresh model. The seed sets its weights and the order of the text."""
    torch.manual_seed(run.seed)
    rows, test_rows = split_text()
    batches = rows[torch.randperm(len(rows))].split(ROWS)
    model = LanguageModel(run.width, run.blocks)
    start(model, run.start, run.scale)
    widened = run.width / SMALL_WIDTH if run.mu_p else 1
    model.head.weight.data /= widened**0.5
    optimizers = _optimizers(model, run, widened)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: _share_of_rate(run, step))
        for optimizer in optimizers
    ]
    watched = model.get_parameter(f"blocks.{run.blocks - 1}.query.weight")
    at_first = _signals(model, test_rows[:ROWS])
    losses, ratios, moved = [], [], {}
    for step in range(run.steps):
        before = watched.detach().clone()
        loss = loss_on(model, batches[step % len(batches)])
        model.zero_grad()
        loss.backward()
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            schedule.step()
        losses.append(loss.item())
        ratios.append((_rms(watched.detach() - before) / _rms(before)).item())
        if step == 0:
            now = _signals(model, test_rows[:ROWS])
            moved = {name: _rms(now[name] - at_first[name]).item() for name in now}
    with torch.no_grad():
        return Result(loss_on(model, test_rows).item(), losses, ratios, moved)


def _optimizers(model: LanguageModel, run: Run, widened: float) -> list[torch.optim.Optimizer]:
    rate = ADAM_RATE_BESIDE_MUON if run.muon else run.rate
    groups = [
        {"params": model.table.parameters(), "lr": rate},
        {"params": model.head.parameters(), "lr": rate / widened},
    ]
    optimizers: list[torch.optim.Optimizer] = []
    if run.muon:
        optimizers.append(torch.optim.Muon(model.blocks.parameters(), run.rate, weight_decay=0))
    else:
        groups.append({"params": model.blocks.parameters(), "lr": rate / widened})
    return [*optimizers, torch.optim.Adam(groups, betas=(0.9, 0.95), fused=True)]


def _share_of_rate(run: Run, step: int) -> float:
    return min(1, (step + 1) / max(run.warm_up, 1)) * (1 - step / run.steps)


@torch.no_grad()
def _signals(model: LanguageModel, rows: Tensor) -> dict[str, Tensor]:
    embedding = model.table(rows[:, :-1])
    stream = model.blocks(embedding)
    return {"embedding": embedding, "stream": stream, "scores": model.head(norm(stream))}


def _rms(values: Tensor) -> Tensor:
    return values.square().mean().sqrt()
