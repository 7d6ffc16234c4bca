"""Old names of NumPy's and SciPy's, which textbooks and students' own machines still have."""

import math
import sys
from typing import Any

import numpy as np

SCIPY = ["scipy.integrate", "scipy.optimize", "scipy.special"]
_NOW_CALLED = {
    "numpy": {
        "trapz": "trapezoid",
        "product": "prod",
        "cumproduct": "cumprod",
        "alltrue": "all",
        "sometrue": "any",
        "row_stack": "vstack",
        "round_": "round",
        "mat": "asmatrix",
        "float_": "float64",
        "complex_": "complex128",
        "Inf": "inf",
        "Infinity": "inf",
        "infty": "inf",
        "PINF": "inf",
        "NaN": "nan",
        "NAN": "nan",
    },
    "scipy.integrate": {
        "trapz": "trapezoid",
        "cumtrapz": "cumulative_trapezoid",
        "simps": "simpson",
    },
}
_GONE_FROM_NUMPY: dict[str, Any] = {
    "float": float,
    "int": int,
    "math": math,
    "NINF": -math.inf,
    "asfarray": lambda a, dtype=float: np.asarray(a, dtype),
    "in1d": lambda a, b, **options: np.isin(a, b, **options).ravel(),
}


def restore_old_names() -> None:
    """In those of the modules that have been imported."""
    for name in _NOW_CALLED.keys() & sys.modules.keys():
        module = sys.modules[name]
        for old, new in _NOW_CALLED[name].items():
            vars(module).setdefault(old, getattr(module, new))
    for old, value in _GONE_FROM_NUMPY.items():
        vars(np).setdefault(old, value)
