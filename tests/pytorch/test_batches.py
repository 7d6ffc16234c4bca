"""The forms that a batch and a loss can take."""

import math
from collections import UserDict
from types import SimpleNamespace

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.zoo import he, mlp, scaled
from initlab import check_model, mend_model
from tests.pytorch.models import Wired, batch


def labels():
    return torch.arange(32) % 10


class Named(nn.Module):
    """Takes its inputs as a library's language model does, and returns its own loss."""

    def __init__(self, net):
        super().__init__()
        self.net = net

    def forward(self, pixels=None, mask=None, labels=None):
        scores = self.net(pixels * (1 if mask is None else mask))
        return scores if labels is None else F.cross_entropy(scores, labels)


@pytest.mark.parametrize("wrap", [lambda net: net, Named])
@pytest.mark.parametrize(
    "bundle",
    [
        lambda x, y: (x, y),
        lambda x, y: [x, y, "an id"],
        lambda x, y: DataLoader(TensorDataset(x, y), batch_size=32, shuffle=True),
        lambda x, y: {"pixels": x, "labels": y, "paths": ["a.png"]},
        lambda x, y: UserDict(pixels=x, label=y),
        lambda x, y: SimpleNamespace(pixels=x, y=y),
    ],
)
def test_a_bundle_gives_the_loss_of_its_target(bundle, wrap):
    net, x, y = mlp(2), batch(), labels()
    state = torch.get_rng_state()
    report = check_model(wrap(net), bundle(x, y))
    assert report.loss == pytest.approx(F.cross_entropy(net(x), y).item())
    assert report.guess == math.log(10)
    assert "where guessing costs 2.3." in str(report)
    assert torch.get_rng_state().equal(state)


@pytest.mark.parametrize("loss", [nn.L1Loss(), F.l1_loss, lambda out, y: (out - y).abs().mean()])
def test_a_loss_of_two_arguments_gets_the_target(loss):
    model, x, y = mlp(1), batch(), batch(32, 10)
    assert check_model(model, (x, y), loss=loss).loss == pytest.approx(loss(model(x), y).item())
    assert check_model(model, (x, y)).guess == pytest.approx(y.var(correction=0).item())


def test_a_model_that_takes_a_pair_gets_it_whole():
    model = Wired(lambda m, pair: m.net(pair[0] + pair[1]), net=mlp(1))
    assert check_model(model, (batch(), batch())).loss is None


@pytest.mark.parametrize("whole", [True, False])
def test_a_graph_batch_whole_or_by_its_parts(whole):
    class Convolution(nn.Module):
        def __init__(self):
            super().__init__()
            self.net = mlp(12)

        def forward(self, x, edge_index):
            return self.net(x.index_add(0, edge_index[0], x[edge_index[1]]))

    def wiring(m, graph):
        graph.x = graph.x.relu_()
        return m.conv(graph.x, graph.edge_index)

    graph = SimpleNamespace(x=batch(), edge_index=torch.randint(32, (2, 50)), y=labels())
    before = graph.x.clone()
    report = check_model(Wired(wiring, conv=Convolution()) if whole else Convolution(), graph)
    assert [finding.kind for finding in report.findings] == ["vanishing"]
    assert report.guess == math.log(10)
    assert graph.x.equal(before)


def test_a_loud_head_is_found_in_a_model_that_returns_only_its_loss():
    report = check_model(Named(scaled(mlp(2, he), "5.weight", 30)), batch(), labels=labels())
    assert [(f.kind, f.tensors) for f in report.findings] == [("overconfident", ("net.5.weight",))]


@pytest.mark.parametrize("draw", [None, he])
def test_autocast_gives_the_same_verdict_and_leaves_the_weights_precise(draw):
    model = mlp(16, draw)
    with torch.autocast("cpu", torch.bfloat16):
        report = mend_model(model, (batch(), labels()))
    assert report.ok
    assert len(report.changes) == (0 if draw else 16)
    assert model[1].weight.dtype == torch.float32


def test_a_loss_may_differentiate_the_input():
    model, x = mlp(3, nn.init.normal_, nn.Tanh), batch().requires_grad_()

    def slope(output):
        return torch.autograd.grad(output.sum(), x, create_graph=True)[0].square().mean()

    assert check_model(model, x, loss=slope).loss == pytest.approx(slope(model(x)).item())
    assert mend_model(model, x, loss=slope).changes
    assert x.grad is None


def test_a_checkpointed_layer_may_have_dropout():
    layer = nn.TransformerEncoderLayer(64, 2, 64, dropout=0.5, batch_first=True)
    x = batch(8, 5, 64)
    plain = check_model(Wired(lambda m, x: m.net(x), net=layer), x)
    saving = Wired(lambda m, x: checkpoint(m.net, x, use_reentrant=False), net=layer)
    assert check_model(saving, x) == plain


def test_a_models_own_error_is_raised_with_a_hint_of_its_cause():
    model = Wired(
        lambda m, x: m.net(x).softmax(1).multinomial(1), net=scaled(mlp(1), "1.bias", math.nan)
    )
    with pytest.raises(RuntimeError, match=r"leftover memory in net\.1\.bias"):
        check_model(model, batch())


def test_a_large_output_is_sound_if_the_targets_are_as_large():
    model, x = Wired(lambda m, x: 100 * m.net(x), net=nn.Linear(64, 1)), batch()
    assert check_model(model, (x, 100 * batch(32))).ok
    assert not check_model(model, (x, batch(32))).ok
