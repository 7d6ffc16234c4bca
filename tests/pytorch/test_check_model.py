"""What check_model measures, what it accepts, and that it leaves no mark."""

import pickle
import random
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import distribution

import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from bs4 import BeautifulSoup
from packaging.requirements import Requirement
from torch import nn
from torch.utils.checkpoint import checkpoint

from benchmarks.zoo import he, mlp, resnet
from initlab import check_model
from tests.course import ROOT
from tests.pytorch.models import Wired, batch, tokens


def rms(values):
    return float(values.detach().square().mean().sqrt())


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("frozen", [False, True])
def test_the_numbers_are_those_of_a_pass_by_hand(in_place, frozen):
    first, second, x = nn.Linear(64, 20), nn.Linear(20, 3), batch(8, 5, 64)
    z = first(x)
    (gradient,) = torch.autograd.grad(second(z.relu()).square().mean(), z)
    model = nn.Sequential(first.requires_grad_(not frozen), nn.ReLU(in_place), second)
    layer, _ = check_model(model, x, loss=lambda output: output.square().mean()).layers
    assert (layer.name, layer.type) == ("0", "Linear")
    expected = rms(z), rms(z - z.mean(0)), rms(gradient)
    assert (layer.spread, layer.varying, layer.gradient) == pytest.approx(expected, rel=1e-4)


class Restless(nn.Module):
    """Changes all that a forward pass can."""

    def __init__(self, fails):
        super().__init__()
        self.fails, self.history, self.count = fails, [], 0
        self.embed = nn.Embedding(200, 16, max_norm=1)
        self.dense = nn.Linear(16, 16)
        self.rnn = nn.GRU(16, 16)
        self.norm = nn.BatchNorm1d(12)
        self.register_buffer("seen", torch.zeros(1))

    def forward(self, words, extra):
        self.history.append(random.random() + np.random.rand())
        self.count += 1
        self.seen = self.seen + 1
        self.cache = self.norm(self.rnn(self.dense(self.embed(words)))[0] + extra.relu_())
        if self.fails:
            raise RuntimeError("the model's own")
        return self.cache + torch.randn_like(self.cache)


def everything(model, inputs):
    tensors = [*model.state_dict().values(), *inputs, torch.get_rng_state()]
    return (
        [tensor.tolist() for tensor in tensors],
        [(id(p), p.requires_grad, p.grad is None or p.grad.tolist()) for p in model.parameters()],
        [(m.training, {**m._forward_hooks, **m._forward_pre_hooks}) for m in model.modules()],
        (list(vars(model)), list(model.history), model.count),
        (random.getstate(), pickle.dumps(np.random.get_state()), torch.is_grad_enabled()),
    )


@pytest.mark.parametrize("fault", [None, "model", "loss"])
def test_it_leaves_everything_as_it_was_even_after_an_error(fault):
    def loss(output):
        if fault == "loss":
            raise RuntimeError("the loss's own")
        return output.sum()

    model, inputs = Restless(fault == "model"), (tokens(), batch(8, 12, 16))
    model.norm.eval()
    model.dense.bias.requires_grad_(False)
    model.dense.weight.grad = torch.ones(16, 16)
    before = everything(model, inputs)
    if fault:
        with pytest.raises(RuntimeError, match=f"the {fault}'s own"):
            check_model(model, *inputs, loss=loss)
    else:
        assert len(check_model(model, *inputs, loss=loss).layers) == 4
    assert everything(model, inputs) == before


def test_a_graph_that_was_waiting_still_goes_back_to_the_models_own_weights():
    model = nn.Sequential(nn.LSTM(64, 8))
    waiting = model(batch())[0].sum()
    check_model(model, batch())
    (waiting + model(batch())[0].sum()).backward()
    assert all(parameter.grad is not None for parameter in model.parameters())


@dataclass
class Result:
    scores: torch.Tensor


@pytest.mark.parametrize(
    "wrap",
    [
        lambda z, x: (x, z, None),
        lambda z, x: {"loss": z.mean(), "more": [{"scores": z}], "best": z.argmax(1)},
        lambda z, x: Result(z),
        lambda z, x: z.square().mean(),
    ],
)
@pytest.mark.parametrize("draw", [None, he])
def test_outputs_of_any_shape(wrap, draw):
    model = Wired(lambda m, x: wrap(m.net(x), x), net=mlp(12, draw))
    report = check_model(model, batch())
    assert [finding.kind for finding in report.findings] == ([] if draw else ["vanishing"])
    assert report.layers[0].gradient > 0


def test_several_inputs_by_place_by_name_and_in_a_dict():
    model = Wired(
        lambda m, data, scale, *, mask: m.head(m.embed(data["words"]) * mask * scale),
        embed=nn.Embedding(200, 16, sparse=True),
        head=nn.Linear(16, 2),
    )
    report = check_model(model, {"words": tokens()}, 2.0, mask=torch.ones(8, 12, 1))
    assert [layer.name for layer in report.layers] == ["embed", "head"]
    assert report.ok


def test_features_are_not_taken_for_examples_when_they_are_as_many():
    model = Wired(lambda m, x: m.net(x.flatten(0, 1)), net=mlp(12))
    assert [finding.kind for finding in check_model(model, batch(64, 3, 64)).findings] == [
        "vanishing"
    ]


def test_a_shared_layer_has_a_row_for_each_use_and_one_remedy():
    shared = nn.Linear(64, 64)
    model = nn.Sequential(*[shared, nn.ReLU()] * 12, nn.Linear(64, 10))
    report = check_model(model, batch())
    assert [layer.name for layer in report.layers] == ["0"] * 12 + ["24"]
    exec(report.findings[0].remedy, {"model": model})
    assert check_model(model, batch()).ok


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
@pytest.mark.parametrize("draw", [None, he])
def test_other_precisions_give_the_same_verdict(dtype, draw):
    report = check_model(mlp(16, draw).to(dtype), batch().to(dtype))
    assert [finding.kind for finding in report.findings] == ([] if draw else ["vanishing"])


@pytest.mark.parametrize("context", [torch.no_grad, torch.inference_mode, torch.enable_grad])
def test_the_report_depends_on_no_mode(context):
    model, x = mlp(3, None, lambda: nn.BatchNorm1d(64), nn.ReLU, nn.Dropout), batch()
    expected = check_model(model, x)
    with context():
        assert check_model(model.eval(), x) == expected


def test_checkpointed_layers_are_read_once():
    net, x = mlp(3), batch()
    plain = check_model(Wired(lambda m, x: m.net(x), net=net), x)
    saving = Wired(lambda m, x: checkpoint(m.net, x, use_reentrant=False), net=net)
    assert check_model(saving, x) == plain


def test_a_compiled_model_is_read_without_compiling_it():
    def refuse(graph, inputs):
        raise AssertionError("compiled")

    report = check_model(torch.compile(mlp(12), backend=refuse), batch())
    assert [finding.layer for finding in report.findings] == ["_orig_mod.1"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: check_model(F.relu, batch()), "must be a torch.nn.Module"),
        (lambda: check_model(mlp(1)), "Give a batch"),
        (lambda: check_model(mlp(1), np.ones((4, 64))), "as a tensor"),
        (lambda: check_model(mlp(1), batch(1, 64)), "two or more different"),
        (lambda: check_model(mlp(1), torch.ones(8, 64)), "two or more different"),
        (lambda: check_model(nn.LazyLinear(3), batch()), "Call the model once"),
        (lambda: check_model(mlp(1).to("meta"), batch()), "meta device"),
        (lambda: check_model(nn.ReLU(), batch()), "no layer with weights"),
        (lambda: check_model(mlp(1), batch(), loss=lambda z: z), "one number"),
        (lambda: check_model(Wired(lambda m, x: m.a(x).argmax(), a=mlp(1)), batch()), "loss="),
    ],
)
def test_what_cannot_be_judged_is_refused_with_the_reason(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()


def test_the_text_shortens_a_long_table_and_keeps_the_layer_at_fault():
    model = mlp(30, he)
    model[31].weight.data *= 1e-5
    report = check_model(model, batch())
    assert "\n31 " in str(report)
    assert "(9 more)" in str(report)
    assert "vanishing, in 31.weight" in str(report)
    assert "more)" not in report.text(every_layer=True)
    assert str(check_model(mlp(1), batch())).endswith("No fault found.")


def test_the_notebook_table_keeps_a_layers_name_as_text():
    model = nn.Sequential()
    model.add_module("<b>it's", mlp(12))
    report = check_model(model, batch())
    page = BeautifulSoup(report._repr_html_(), "html.parser")
    assert page.b is None
    assert page.td.text == "<b>it's.1"
    assert page.pre.text == report.findings[0].remedy


def test_the_plot_draws_the_tables_numbers_and_marks_zeros_and_faults():
    plt.switch_backend("agg")
    report = check_model(mlp(12), batch())
    signal, gradient = report.plot().axes
    assert list(signal.lines[1].get_ydata()) == [layer.varying for layer in report.layers]
    assert list(gradient.lines[0].get_ydata()) == [layer.gradient for layer in report.layers]
    assert signal.lines[-1].get_label() == "fault: vanishing"
    signal, _ = check_model(resnet(2, he, zero=True), batch()).plot().axes
    assert list(signal.lines[1].get_xdata()) == [3, 5]
    check_model(mlp(2, nn.init.zeros_), batch()).plot().canvas.draw()
    plt.close("all")


def test_initlab_loads_no_pytorch_and_says_how_to_get_it():
    program = (
        "import sys; from initlab import *; activation_profile(lambda z: z)\n"
        "assert 'torch' not in sys.modules; sys.modules['torch'] = None\n"
        "from initlab import check_model"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "ModuleNotFoundError: This needs PyTorch" in result.stderr


def test_checking_and_mending_need_only_pytorch_and_numpy(tmp_path):
    """As after `pip install --no-deps`: the interpreter sees no other package."""
    wanted, found = ["torch", "numpy"], set()
    while wanted:
        found.add(package := distribution(wanted.pop()))
        needs = map(Requirement, package.requires or [])
        wanted += [need.name for need in needs if not need.marker or need.marker.evaluate()]
    places = {p.locate_file(file.parts[0]) for p in found for file in p.files}
    for place in {ROOT / "initlab", *places}:
        if place.name not in ("..", "__pycache__"):
            (tmp_path / place.name).symlink_to(place)
    program = (
        "import importlib.util, torch, initlab\n"
        "assert not any(map(importlib.util.find_spec, ['scipy', 'matplotlib', 'click']))\n"
        "parts = [m for _ in range(14) for m in (torch.nn.Linear(64, 64), torch.nn.GELU())]\n"
        "model, x = torch.nn.Sequential(*parts), torch.randn(32, 64)\n"
        "print(initlab.check_model(model, x), initlab.mend_model(model, x))"
    )
    command = [sys.executable, "-S", "-c", program]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "vanishing" in result.stdout, result.stderr
    assert result.stdout.endswith("No fault found.\n")
