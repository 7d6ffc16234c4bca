"""Keep the module names of version 1.0.0, such as `initlab.moments`, importable."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    f"initlab.{name}": f"initlab.numerics.{name}"
    for name in (
        "activations digits elementwise finite_width moments network operating_point propagation "
        "published quadrature schemes sensitivity simulation stability training variance_map"
    ).split()
}


class OldNames:
    """An import hook that answers an old name with the very same module, so classes stay one."""

    def find_spec(self: Any, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])
