"""Each tensor at fault is named, mending clears it, and nothing sound is harmed."""

import copy

import pytest
import torch
from decoder import Decoder, Experts, RMSNorm, adapted, digits, pretrained, train
from faults import FAULTS, garbage, two_shards
from torch import nn
from torch.nn.utils.parametrizations import spectral_norm, weight_norm

from benchmarks.zoo import Block, he, mlp, scaled
from initlab import check_model, mend_model
from tests.pytorch.models import Wired, batch, lora, zeroed


def pair():
    images, labels, *_ = digits()
    return images[:32], labels[:32]


def values(model):
    return {n: t.detach().clone() for n, t in [*model.named_parameters(), *model.named_buffers()]}


def changed(model, before):
    now = values(model)
    return {n for n in now if not torch.allclose(now[n], before[n], 0, 0, equal_nan=True)}


def named(report):
    return [(finding.kind, *finding.tensors) for finding in report.findings]


# docs/benchmarks.md lists the one that is missed.
FOUND = [fault for fault in FAULTS if fault.what != "new tokens outscore trained ones"]


@pytest.mark.parametrize("fault", FOUND, ids=lambda fault: fault.what)
def test_a_reported_fault_is_named_and_mended_by_the_call_and_by_the_printed_lines(fault):
    model = fault.model(0)
    before, pasted = values(model), fault.model(0)
    found = check_model(model, pair())
    assert found.findings
    assert all(fault.covers(finding.tensors[0]) for finding in found.findings)
    assert not changed(model, before)

    report = mend_model(model, pair())
    assert changed(model, before) == {change.tensor for change in report.changes}
    # Only the model's own code knows a rotary buffer's values.
    assert report.ok == ("rotary" not in fault.what) == bool(report.changes)
    for finding in found.findings:
        exec(finding.remedy, {"model": pasted})
    assert changed(pasted, before) == changed(model, before)
    assert check_model(pasted, pair()).ok == check_model(model, pair()).ok == report.ok


def test_independent_faults_are_reported_together():
    model = Decoder(Experts)
    with torch.no_grad():
        garbage(model.layers[0].norm1.weight)
        two_shards(model.embed.weight)
        model.layers[0].attention.inv_freq.zero_()
        model.layers[1].mlp.router.normal_(std=2)
        model.head.weight.normal_(std=2)
    assert {finding.tensors for finding in check_model(model, pair()).findings} == {
        ("layers.0.norm1.weight",),
        ("embed.weight",),
        ("layers.0.attention.inv_freq",),
        ("layers.1.mlp.router",),
        ("head.weight",),
    }
    before, report = values(model), mend_model(model, pair())
    assert not changed(model, before)
    assert "Nothing was changed" in report.advice[0]
    assert "inv_freq" in report.advice[0]


@pytest.mark.parametrize("gain", [0, 1e-3, 100, torch.nan])
@pytest.mark.parametrize("norm", [lambda: nn.LayerNorm(32), lambda: nn.BatchNorm1d(32), RMSNorm])
def test_a_norms_gain_goes_back_to_one(norm, gain):
    model = nn.Sequential(nn.Linear(64, 32), norm(), nn.Linear(32, 2))
    nn.init.constant_(model[1].weight, gain)
    assert [str(change) for change in mend_model(model, batch()).changes] == ["1.weight: set to 1"]


def test_a_gain_that_has_one_added_rests_at_zero():
    model = Wired(
        lambda m, x: m.b(nn.functional.rms_norm(m.a(x), [8]) * (1 + m.gain)),
        a=nn.Linear(64, 8),
        gain=nn.Parameter(torch.zeros(8)),
        b=nn.Linear(8, 2),
    )
    assert check_model(model, batch()).ok
    nn.init.constant_(model.gain, torch.nan)
    assert [str(change) for change in mend_model(model, batch()).changes] == ["gain: set to 0"]


@pytest.mark.parametrize(
    "build",
    [
        lambda: lora(zeroed, lambda layer: layer),
        lambda: nn.Sequential(Block(zeroed(nn.Linear(64, 64)), nn.GELU()), nn.Linear(64, 2)),
        # The inner zero gets its gradient once the head has moved.
        lambda: nn.Sequential(Block(zeroed(nn.Linear(64, 64))), zeroed(nn.Linear(64, 2))),
    ],
)
def test_zeros_that_will_move_are_sound(build):
    assert check_model(build(), batch()).ok


def test_mending_an_adapter_keeps_the_trained_models_function():
    model, (x, _) = adapted(), pair()
    for name, parameter in model.named_parameters():
        if ".a." in name:
            nn.init.zeros_(parameter)
    before = model(x)
    assert len(mend_model(model, x).changes) == 4
    assert model(x).equal(before)


@pytest.mark.parametrize("labelled", [True, False])
def test_a_trained_model_may_be_confident_but_its_new_head_may_not(labelled):
    model, inputs = mlp(2), pair() if labelled else pair()[0]
    train(model, adam=True, steps=200)
    scaled(model, "5.weight", 5)
    assert named(check_model(model, inputs, trained=False)) == [("overconfident", "5.weight")]
    assert check_model(model, inputs).ok
    nn.init.normal_(model[5].weight, std=3)
    assert [change.tensor for change in mend_model(model, inputs).changes] == ["5.weight"]


@pytest.mark.parametrize("depth", [0, 1, 4])
def test_a_small_trained_model_is_left_alone_without_its_labels(depth):
    model = mlp(depth, he)
    images, labels, *_ = digits()
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for rows in torch.randint(len(images), (600, 32)):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images[rows]), labels[rows]).backward()
        optimizer.step()
    assert not check_model(model, images[:32], trained=False)
    assert mend_model(model, images[:32]).changes == []


def test_trained_word_vectors_hide_no_fault_in_the_layers_after_them():
    table = nn.Embedding.from_pretrained(torch.randn(200, 4) @ torch.randn(4, 64) / 2, freeze=False)
    model = nn.Sequential(table, mlp(14))
    assert len(mend_model(model, torch.arange(32)).changes) == 14


def test_outliers_are_found_in_a_tall_table_and_a_stray_one_is_let_be():
    model, words = nn.Sequential(nn.Embedding(4000, 32), nn.Linear(32, 2)), torch.arange(32)
    table = nn.init.normal_(model[0].weight, std=0.02).detach()
    table[5, 7] = -2
    assert check_model(model, words).ok
    table.masked_fill_(torch.rand(table.shape) < 0.004, -2)
    assert named(check_model(model, words)) == [("outliers", "0.weight")]


@pytest.mark.parametrize("how", ["frozen", "named", "all", "evident"])
def test_a_kept_tensor_is_named_and_never_changed(how):
    model = pretrained() if how == "evident" else Decoder()
    model.embed.weight.data[-2:] = torch.nan
    model.embed.requires_grad_(how != "frozen")
    before = values(model)
    report = mend_model(model, pair(), trained={"named": ["embed"], "all": True}.get(how))
    assert named(report) == [("not-finite", "embed.weight")]
    assert "Load the values again" in report.findings[0].remedy
    assert not changed(model, before)


def test_a_name_that_is_not_in_the_model_is_refused():
    with pytest.raises(ValueError, match="'embe', which is no module"):
        mend_model(Decoder(), pair(), trained="embe")


def test_mending_keeps_ties_types_and_the_parameters_themselves():
    model = Decoder(tied=True).bfloat16()
    weight = nn.init.normal_(model.embed.weight, std=3)
    assert [change.tensor for change in mend_model(model, pair()).changes] == ["embed.weight"]
    assert model.head.weight is model.embed.weight is weight
    assert weight.dtype == torch.bfloat16


def test_a_scale_that_a_parametrization_undoes_is_not_offered_as_a_remedy():
    model = mlp(30)
    for layer in model[1::2]:
        spectral_norm(layer)
    before, report = values(model), mend_model(model, batch())
    assert [finding.kind for finding in report.findings] == ["vanishing"]
    assert report.findings[0].remedy.startswith("#")
    assert not changed(model, before)


def test_a_weight_norm_is_mended_through_its_gain():
    model = scaled(mlp(2, he), "5.weight", 50)
    weight_norm(model[5])
    (change,) = mend_model(model, batch()).changes
    assert change.tensor == "5.parametrizations.weight.original0"


def test_mending_is_repeatable_under_a_seed_and_differs_without_one():
    first, x = mlp(3, nn.init.zeros_), batch()
    second, third = copy.deepcopy(first), copy.deepcopy(first)
    for model in (first, second):
        torch.manual_seed(1)
        mend_model(model, x)
    mend_model(third, x)
    assert not changed(second, values(first))
    assert changed(third, values(first))
    assert mend_model(first, x).changes == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda w: w.normal_(std=0.001).add_(torch.eye(64)),
        lambda w: w.copy_(w[:16].repeat_interleave(4, 0)),
        lambda w: w.copy_(torch.eye(64)),
        lambda w: nn.init.orthogonal_(w),
        lambda w: nn.init.sparse_(w, 0.8, std=0.3),
    ],
)
def test_starts_with_a_pattern_by_design_pass(spoil):
    model = mlp(3, he)
    spoil(model[3].weight.detach())
    assert check_model(model, batch()).ok


def test_masks_and_states_are_no_leftovers():
    def wiring(m, x):
        m.total.mul_(torch.tensor(0.9))
        return m.net(x + m.carry(m.state) * m.state) + m.mask

    model = Wired(wiring, net=mlp(1), carry=nn.Linear(64, 64))
    model.register_buffer("mask", torch.tensor([0.0] * 9 + [torch.finfo().min]))
    model.register_buffer("state", torch.zeros(64))
    model.register_buffer("total", torch.zeros(3))
    model.register_buffer("lowest", torch.full((3,), torch.inf))
    assert check_model(model, batch()).findings == []
