"""A function of tensors has the same profile as the activation of that name."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from initlab import ActivationError, activation_profile


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (nn.GELU(), "gelu"),
        (nn.ReLU(inplace=True), "relu"),
        (nn.PReLU(), "prelu"),
        (F.silu, "silu"),
        (lambda z: z * torch.sigmoid(z), "silu"),
        (lambda z: F.gelu(torch.tensor(z)), "gelu"),  # single precision, given one number
        (lambda z: z.float().tanh(), "tanh"),
    ],
)
def test_it_agrees_with_the_named_activation(function, name):
    found, named = activation_profile(function), activation_profile(name)
    assert (found.chi, found.sigma_star) == pytest.approx((named.chi, named.sigma_star), rel=1e-6)


def test_a_module_gives_its_name_and_keeps_its_precision():
    module = nn.PReLU()
    assert activation_profile(module).name == "PReLU"
    assert module.weight.dtype == torch.float32


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (nn.Softmax(-1), "each number separately"),
        (nn.RReLU(), "is random"),
        (nn.GELU, r"Pass an instance of it: GELU\(\)"),
    ],
)
def test_what_is_no_activation_is_refused_with_the_reason(function, words):
    with pytest.raises(ActivationError, match=words):
        activation_profile(function)
