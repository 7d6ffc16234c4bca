"""`import` in a page that has neither SciPy nor Matplotlib.

Matplotlib is the page's own imitation. An answer that imports SciPy is told so at once. A given
cell may import it, since it is also written for Jupyter: it then refuses only when it is called.
"""

import builtins
import sys
from collections.abc import Collection
from types import ModuleType
from typing import Any, NoReturn

from page_axes import LineCollection
from page_pyplot import Pyplot
from page_unknown import Unknown


def refuse(what: str) -> NoReturn:
    raise ImportError(f"This page has no {what}. Do without it, or work in Jupyter or Colab.")


class Imports:
    """As a context, it takes back whatever the cells assigned in the modules that they imported."""

    def __init__(self, answer_files: Collection[str], pyplot: Pyplot) -> None:
        self._answer_files = answer_files
        self._before: dict[ModuleType, dict[str, Any]] = {}
        matplotlib = Unknown("matplotlib", pyplot._refuse)
        lines = matplotlib.collections
        vars(lines).update(LineCollection=LineCollection)
        vars(matplotlib).update(pyplot=pyplot, collections=lines, rcParams=pyplot.rcParams)
        self._stand_ins = {
            "matplotlib": matplotlib,
            "mpl_toolkits": Unknown("mpl_toolkits", pyplot._refuse),
            "scipy": Unknown("scipy", lambda _: refuse("SciPy")),
        }

    def __call__(
        self, name: str, names: Any = None, local: Any = None, wanted: Any = (), level: int = 0
    ) -> Any:
        package, *parts = name.split(".")
        if package == "scipy" and sys._getframe(1).f_code.co_filename in self._answer_files:
            refuse("SciPy")
        if package in self._stand_ins:
            found = self._stand_ins[package]
            for part in parts if wanted else ():
                found = getattr(found, part)
            return found
        try:
            module = builtins.__import__(name, names, local, wanted, level)
        except ModuleNotFoundError as error:
            missing = error.name
        else:
            inside = (each for each in vars(module).values() if isinstance(each, ModuleType))
            for each in [] if module in self._before else [module, *inside]:
                if each.__name__.partition(".")[0] == package != "sys":
                    self._before.setdefault(each, _public(each))
            return module
        refuse(f"module called {missing}")

    def __enter__(self) -> "Imports":
        return self

    def __exit__(self, *error: object) -> None:
        for module, before in self._before.items():
            for name in _public(module).keys() - before.keys():
                delattr(module, name)
            vars(module).update(before)


def _public(module: ModuleType) -> dict[str, Any]:
    own = vars(module).items()
    return {k: v for k, v in own if not (k.startswith("_") or isinstance(v, ModuleType))}
