"""The coordinate check tells μP from the standard rules."""

import matplotlib.pyplot as plt
import pytest
import torch
from torch import nn

from benchmarks.zoo import he, mlp
from initlab import compare_widths
from tests.pytorch.models import batch

WIDTHS = (64, 128, 256)


def pair():
    return batch(), torch.arange(32) % 10


def standard(width):
    return mlp(2, he, nn.ReLU, nn.Dropout, width=width)


def mu_p(width):
    model = standard(width)
    model[-1].weight.data *= (64 / width) ** 0.5
    return model


def mu_p_adam(model, width):
    wide = [model[4].weight, model[7].weight]
    rest = [p for p in model.parameters() if not any(p is w for w in wide)]
    return torch.optim.Adam([{"params": wide, "lr": 0.064 / width}, {"params": rest}], lr=0.001)


@pytest.mark.parametrize("labelled", [True, False])
def test_standard_updates_grow_with_the_width_and_those_of_mu_p_hold(labelled):
    inputs = pair() if labelled else batch()
    state = torch.get_rng_state()
    report = compare_widths(standard, inputs, widths=WIDTHS)
    assert report.drifting == ["4", "7"]
    assert report.layers[0].update_slope == pytest.approx(0, abs=0.1)
    assert not report
    assert "2 of 3 layers drift" in str(report)
    assert compare_widths(mu_p, inputs, widths=WIDTHS, optimizer=mu_p_adam).ok
    assert torch.get_rng_state().equal(state)


def test_a_fixed_spread_makes_the_outputs_drift_and_the_plot_shows_them():
    def build(width):
        return mlp(2, lambda weight: nn.init.normal_(weight, std=0.1), width=width)

    report = compare_widths(build, pair(), widths=WIDTHS, steps=1, seeds=12)
    slopes = [layer.output_slope for layer in report.layers]
    assert slopes == pytest.approx([0, 0.5, 1], abs=0.15)
    plt.switch_backend("agg")
    outputs, _ = report.plot().axes
    assert list(outputs.lines[1].get_ydata()) == report.layers[1].outputs
    plt.close("all")


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="two or more different widths"):
        compare_widths(standard, pair(), widths=[64, 64])
    with pytest.raises(TypeError, match="a function from a width"):
        compare_widths(standard(8), pair())
