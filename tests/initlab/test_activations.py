import math

import numpy as np
import pytest

from initlab import ActivationError
from initlab.numerics.activations import ACTIVATION_NAMES, get_activation

# Written from the definitions, without the library's overflow-proof forms.
DEFINITIONS = {
    "relu": lambda z: max(z, 0),
    "relu2": lambda z: max(z, 0) ** 2,
    "relu3": lambda z: max(z, 0) ** 3,
    "gelu": lambda z: z * (1 + math.erf(z / math.sqrt(2))) / 2,
    "silu": lambda z: z / (1 + math.exp(-z)),
    "elu": lambda z: z if z > 0 else math.exp(z) - 1,
    "selu": lambda z: 1.05070098735548 * (z if z > 0 else 1.67326324235438 * (math.exp(z) - 1)),
    "mish": lambda z: z * math.tanh(math.log(1 + math.exp(z))),
    "softplus": lambda z: math.log(1 + math.exp(z)),
    "tanh": math.tanh,
    "sigmoid": lambda z: 1 / (1 + math.exp(-z)),
    "identity": lambda z: z,
    "relu6": lambda z: min(max(z, 0), 6),
    "leaky_relu": lambda z: z if z > 0 else z / 100,
    "prelu": lambda z: z if z > 0 else z / 4,
    "celu": lambda z: max(z, 0) + min(0, math.exp(z) - 1),
    "gelu_tanh": lambda z: z / 2 * (1 + math.tanh((2 / math.pi) ** 0.5 * (z + 0.044715 * z**3))),
    "quick_gelu": lambda z: z / (1 + math.exp(-1.702 * z)),
    "hardswish": lambda z: z * min(max(z + 3, 0), 6) / 6,
    "hardsigmoid": lambda z: min(max(z + 3, 0), 6) / 6,
    "hardtanh": lambda z: min(max(z, -1), 1),
    "softsign": lambda z: z / (1 + abs(z)),
    "hardshrink": lambda z: z * (abs(z) > 0.5),
    "softshrink": lambda z: math.copysign(max(abs(z) - 0.5, 0), z),
    "tanhshrink": lambda z: z - math.tanh(z),
    "logsigmoid": lambda z: math.log(1 / (1 + math.exp(-z))),
}


@pytest.mark.parametrize("name", ACTIVATION_NAMES)
def test_each_activation_is_its_definition_and_never_overflows(name):
    z = np.linspace(-8, 8, 129)
    assert get_activation(name)(z) == pytest.approx(list(map(DEFINITIONS[name], z)), abs=1e-12)
    with np.errstate(over="raise", invalid="raise"):
        assert np.isfinite(get_activation(name)([-1e30, 1e30])).all()


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("ReLU", "relu"),
        (" GELU ", "gelu"),
        ("LeakyReLU", "leaky_relu"),
        ("leaky-relu", "leaky_relu"),
        ("relu^2", "relu2"),
        ("ReLU³", "relu3"),
        ("Swish", "silu"),
        ("log_sigmoid", "logsigmoid"),
    ],
)
def test_spellings(spelling, name):
    assert get_activation(spelling).name == name


def test_an_unknown_name_gets_a_suggestion_and_the_list():
    with pytest.raises(ActivationError, match=r"Did you mean sigmoid.*known names.*softplus"):
        get_activation("sigmod")


@pytest.mark.parametrize("value", [None, 3, "", ["relu"]])
def test_what_is_no_activation_is_refused(value):
    with pytest.raises(ActivationError):
        get_activation(value)


def relu_in_place(z):
    z[z < 0] = 0
    return z


@pytest.mark.parametrize(
    "function",
    [
        relu_in_place,
        lambda z: z if z > 0 else 0,
        lambda z: z.clip(0),
        np.vectorize(lambda z: z if z > 0 else 0),
        lambda z: np.vectorize(lambda x: x if x > 0 else 0)(z),
    ],
)
def test_any_style_of_function_acts_on_arrays_and_leaves_them_alone(function):
    z = np.array([[-1.5, 0.5], [2.5, -3.0]])
    assert get_activation(function)(z).tolist() == [[0, 0.5], [2.5, 0]]
    assert z[0, 0] == -1.5
