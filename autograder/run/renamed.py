"""Old names of NumPy's and SciPy's, which textbooks and students' own machines still have."""

import math
from importlib import import_module
from typing import Any

import numpy as np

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
    for name, renamed in _NOW_CALLED.items():
        module = import_module(name)
        for old, new in renamed.items():
            vars(module).setdefault(old, getattr(module, new))
    for old, value in _GONE_FROM_NUMPY.items():
        vars(np).setdefault(old, value)
