"""Each fault is named at its first layer, each remedy clears it, and sound designs pass."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from benchmarks.zoo import OWN, PUBLISHED, Block, convnet, drawn, he, mlp, resnet, scaled
from initlab import check_model
from initlab.pytorch.findings import Section
from tests.pytorch.models import (
    Wired,
    attention,
    batch,
    functional,
    fused_attention,
    lora,
    one_layer_scaled,
    tied,
    tokens,
    zeroed,
)


def images():
    return batch(32, 1, 8, 8)


def sequences():
    return batch(8, 12, 64)


def same(layer):
    return layer


def then(model, function):
    return Wired(lambda m, x: function(m.net(x)), net=model)


def activated_branches():
    blocks = (Block(nn.Linear(64, 64), nn.ReLU()) for _ in range(16))
    return drawn(nn.Sequential(*blocks, nn.Linear(64, 10)), he)


def upsampler():
    pairs = ((nn.ConvTranspose2d(8 if i else 1, 8, 3, padding=1), nn.ReLU()) for i in range(12))
    return nn.Sequential(*(layer for pair in pairs for layer in pair), nn.Conv2d(8, 1, 1))


def unrolled():
    def wiring(m, x):
        state = x.new_zeros(len(x), 64)
        for step in x.unbind(1):
            state = (m.read(step) + m.carry(state)).relu()
        return m.head(state)

    carry = nn.Linear(64, 64, bias=False)
    return Wired(wiring, read=nn.Linear(64, 64), carry=carry, head=nn.Linear(64, 2))


def last_state(recurrent):
    def wiring(m, x):
        state = m.rnn(x)[1]
        return m.head((state[0] if isinstance(state, tuple) else state)[-1])

    rnn = recurrent(64, 32, 2, batch_first=True, dropout=0.5)
    return Wired(wiring, rnn=rnn, head=nn.Linear(32, 2))


def highway():
    def wiring(m, x):
        gate = m.gate(x).sigmoid()
        return m.head(gate * m.change(x).relu() + (1 - gate) * x)

    gate = nn.Linear(64, 64)
    nn.init.constant_(gate.bias, -6)
    return Wired(wiring, gate=gate, change=nn.Linear(64, 64), head=nn.Linear(64, 2))


def large_output_bias():
    model = mlp(2)
    model[-1].bias.data = torch.linspace(0, 500, 10)
    return model


def zero_scale_branches():
    def block():
        return Block(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 64), zeroed(nn.BatchNorm1d(64)))

    return nn.Sequential(*(block() for _ in range(12)))


def pooled(depth):
    convolutions = convnet(depth)[:-2]
    return nn.Sequential(*convolutions, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(12, 10))


def large_images():
    return torch.rand(8, 1, 48, 48)


def with_nan():
    return batch().index_fill(1, torch.tensor([3]), torch.nan)


FAULTS = {
    name: (OWN[name], images, kind, layer)
    for name, kind, layer in [
        ("dense 12, default", "vanishing", "1"),
        ("dense 20, default, dropout", "vanishing", "1"),
        ("conv 16, default", "vanishing", "0"),
        ("sigmoid 8, default", "vanishing", "1"),
        ("SiLU 24, default", "vanishing", "1"),
        ("dense 6, N(0, 1)", "exploding", "1"),
        ("residual 16, He", "exploding", "2.3"),
        ("batch norm 50", "exploding", "2"),
        ("dense 4, He, biases -3", "dead", "1"),
        ("tanh 8, N(0, 1)", "saturated", "1"),
        ("dense 3, zeros", "identical-units", "1"),
        ("dense 3, constant", "identical-units", "1"),
        ("dense 8, He, one layer zero", "identical-units", "7"),
        ("dense 4, He, last layer × 100", "overconfident", "9"),
        ("dense 4, He, NaN", "not-finite", "3"),
    ]
} | {
    "one small layer": (lambda: one_layer_scaled(1e-4), batch, "vanishing", "11"),
    "one large layer": (lambda: one_layer_scaled(1e3), batch, "exploding", "11"),
    "deep, then pooled": (lambda: pooled(12), large_images, "vanishing", "0"),
    "transposed": (upsampler, images, "vanishing", "0"),
    "activated branches": (activated_branches, batch, "exploding", "0.0"),
    "functional dropout": (
        lambda: functional(lambda z: F.dropout(z.relu()), 20),
        batch,
        "vanishing",
        "layers.0",
    ),
    "in place": (lambda: functional(torch.relu_, 3, he, -5), sequences, "dead", "layers.0"),
    "relu6": (lambda: mlp(3, he, nn.ReLU6, bias=-5), batch, "dead", "1"),
    "functional tanh": (
        lambda: functional(torch.tanh, 3, nn.init.normal_),
        batch,
        "saturated",
        "layers.0",
    ),
    "unscaled attention": (lambda: attention(1), sequences, "saturated", "k"),
    "unscaled fused attention": (lambda: fused_attention(he, scale=1), sequences, "saturated", "k"),
    "loud fused attention": (lambda: fused_attention(nn.init.normal_), sequences, "saturated", "q"),
    "both halves zero": (lambda: lora(zeroed, zeroed), batch, "dead", "a"),
    "tied": (lambda: tied(1, True), tokens, "overconfident", "embed"),
    "tied by a product": (lambda: tied(1, False), tokens, "overconfident", "embed"),
    "behind a softmax": (
        lambda: then(scaled(mlp(2, he), "5.weight", 50), nn.Softmax(-1)),
        batch,
        "overconfident",
        "net.5",
    ),
    "raw pixels": (lambda: mlp(4, he), lambda: 255 * torch.rand(32, 64), "exploding", "1"),
    "tiny inputs": (lambda: mlp(4, he), lambda: 1e-4 * batch(), "vanishing", "1"),
    "missing values": (lambda: mlp(2), with_nan, "not-finite", "1"),
}
SOUND = {
    name: ((OWN | PUBLISHED)[name], images)
    for name in [
        "dense 2, default",
        "dense 3, default, dropout",
        "dense 20, He",
        "dense 4, He, last layer zero",
        "tanh 20, Xavier",
        "conv 3, default",
        "conv 8, batch norm",
        "layer norm 12",
        "residual 16, He, zero branches",
        "residual 16, He, layer norm",
        "encoder 4, pre-norm",
        "encoder 4, post-norm",
    ]
} | {
    "zeros and no hidden layer": (lambda: zeroed(nn.Linear(64, 10)), batch),
    "zero branches and head": (lambda: scaled(resnet(8, he, zero=True), "11.weight", 0), batch),
    "zero-scale norms": (zero_scale_branches, batch),
    "shallow, then pooled": (lambda: pooled(3), large_images),
    "LoRA": (lambda: lora(same, zeroed), batch),
    "small tied embeddings": (lambda: tied(0.02, True), tokens),
    "scaled attention": (lambda: attention(8), sequences),
    "fused attention": (lambda: fused_attention(he), sequences),
    "LSTM": (lambda: last_state(nn.LSTM), sequences),
    "GRU": (lambda: last_state(nn.GRU), sequences),
    "unrolled": (unrolled, sequences),
    "closed gates": (highway, batch),
    "bias at the targets' mean": (large_output_bias, batch),
    "log softmax": (lambda: then(nn.Linear(64, 5000), nn.LogSoftmax(-1)), batch),
    "masked scores": (lambda: then(mlp(2), lambda z: z.masked_fill(z < 0, -torch.inf)), batch),
    "scores masked by -1e9": (lambda: then(mlp(2), lambda z: z.masked_fill(z < 0, -1e9)), batch),
    "weight norm": (lambda: nn.utils.parametrizations.weight_norm(nn.Linear(64, 9)), batch),
    "a norm's matrix of ones": (
        lambda: nn.Sequential(nn.Conv2d(1, 4, 1), nn.LayerNorm([4, 8, 8]), nn.Conv2d(4, 1, 1)),
        images,
    ),
}


def mend(model, report):
    for finding in report.findings:
        exec(finding.remedy, {"model": model})


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_at_its_layer_and_its_remedy_clears_it(name):
    build, make_inputs, kind, layer = FAULTS[name]
    model, inputs = build(), make_inputs()
    report = check_model(model, inputs)
    # With every layer drawn from N(0, 1), the head is loud in its own right.
    also = [("overconfident", "13")] if name == "dense 6, N(0, 1)" else []
    assert [(f.kind, f.layer) for f in report.findings] == [(kind, layer), *also]
    assert not report.ok
    assert not report
    mend(model, report)
    assert check_model(model, inputs).findings == []


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_design_raises_no_alarm(name):
    build, make_inputs = SOUND[name]
    for _ in range(3):
        assert check_model(build(), make_inputs()).findings == []


@pytest.mark.parametrize(
    ("name", "words", "section"),
    [
        ("dense 12, default", "variance 0.33/fan-in", Section.DEFAULTS),
        ("residual 16, He", "Each of 16 branches", Section.RESIDUAL),
        ("batch norm 50", "Batch norm", Section.BATCH_NORM),
        ("raw pixels", "The inputs have spread", Section.ONE_LAYER),
        ("missing values", "The batch holds NaN", Section.OWN_MODEL),
    ],
)
def test_the_message_gives_the_cause_and_the_section(name, words, section):
    build, make_inputs, *_ = FAULTS[name]
    (finding,) = check_model(build(), make_inputs()).findings
    assert words in finding.message
    assert str(section) in finding.message


def test_an_overflow_is_traced_back_to_the_growth():
    model, inputs = mlp(12, nn.init.normal_).half(), batch().half()
    report = check_model(model, inputs)
    assert [finding.kind for finding in report.findings] == ["exploding", "overconfident"]
    assert report.findings[0].layer == "1"
    mend(model, report)
    assert check_model(model, inputs).ok


def test_a_gradient_that_is_not_finite_is_found_and_the_remedy_locates_it():
    model = then(mlp(1), lambda z: (z * 0).sqrt() + z)
    report = check_model(model, batch())
    assert [(f.kind, f.layer) for f in report.findings] == [("not-finite", "net.3")]
    with torch.autograd.set_detect_anomaly(False), pytest.warns(UserWarning, match=r"\.sqrt\(\)"):
        mend(model, report)
        with pytest.raises(RuntimeError, match="returned nan values"):
            model(batch()).sum().backward()


def test_a_remedy_leaves_frozen_layers_alone():
    model = mlp(12)
    before = model[1].requires_grad_(False).weight.clone()
    mend(model, check_model(model, batch()))
    assert model[1].weight.equal(before)
    assert check_model(model, batch()).ok


def test_a_faint_signal_or_a_cut_gradient_is_advice_and_no_fault():
    faint = check_model(mlp(5), batch())
    cut = Wired(lambda m, x: m.b(m.a(x).detach()), a=nn.Linear(64, 9), b=nn.Linear(9, 9))
    detached = check_model(cut, batch())
    assert faint.ok
    assert "SGD will start slowly" in faint.advice[0]
    assert detached.ok
    assert "No gradient reaches layer a" in detached.advice[0]
