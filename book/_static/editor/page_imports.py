"""`import` in a page that has neither SciPy nor Matplotlib.

An answer that imports either is told so at once. A given cell may import both, since it is also
written for Jupyter: it gets the page's own pyplot, and a SciPy that refuses only when called.
"""

import builtins
import sys
from collections.abc import Collection
from types import SimpleNamespace
from typing import Any, NoReturn

ABSENT = {"scipy": "SciPy", "matplotlib": "Matplotlib"}


def refuse(what: str) -> NoReturn:
    raise ImportError(f"This page has no {what}. Do without it, or work in Jupyter or Colab.")


class NotOnThisPage:
    """Any name from an absent package."""

    def __init__(self, package: str) -> None:
        self._package = package

    def __getattr__(self, name: str) -> "NotOnThisPage":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **options: Any) -> NoReturn:
        refuse(self._package)


class Imports:
    def __init__(self, answer_files: Collection[str], stand_ins: dict[str, Any]) -> None:
        self._answer_files = answer_files
        self._stand_ins = stand_ins

    def __call__(
        self, name: str, names: Any = None, local: Any = None, wanted: Any = (), level: int = 0
    ) -> Any:
        package, _, part = name.partition(".")
        if package not in ABSENT:
            try:
                return builtins.__import__(name, names, local, wanted, level)
            except ModuleNotFoundError as error:
                missing = error.name
            refuse(f"module called {missing}")
        if sys._getframe(1).f_code.co_filename in self._answer_files:
            refuse(ABSENT[package])
        absent = NotOnThisPage(ABSENT[package])
        if not wanted:
            return (
                SimpleNamespace(**{part: self._stand_ins[name]})
                if name in self._stand_ins
                else absent
            )
        return SimpleNamespace(**{n: self._stand_ins.get(f"{name}.{n}", absent) for n in wanted})
