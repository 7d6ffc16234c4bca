"""The mathematics and plots of how a neural network's weights should start."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from initlab.errors import ActivationError

if TYPE_CHECKING:
    from initlab.numerics.stability import ActivationProfile, activation_profile
    from initlab.pytorch.check import check_model as check_model
    from initlab.pytorch.check import mend_model as mend_model
    from initlab.pytorch.widths import compare_widths as compare_widths

# Without the three calls on models, so that `from initlab import *` needs no PyTorch.
__all__ = ["ActivationError", "ActivationProfile", "activation_profile"]


def __getattr__(name: str) -> Any:
    # NumPy, SciPy and PyTorch load on first use, so that `initlab --help` answers at once.
    if name in ("check_model", "mend_model"):
        return getattr(import_module("initlab.pytorch.check"), name)
    if name == "compare_widths":
        return import_module("initlab.pytorch.widths").compare_widths
    if name in __all__:
        return getattr(import_module("initlab.numerics.stability"), name)
    raise AttributeError(f"module 'initlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
