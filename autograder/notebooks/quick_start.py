"""Imports nbgrader without Jupyter's server, requests and setuptools, which double its time."""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

_EXTENSIONS = ("assignment_list", "course_list", "validate_assignment", "formgrader")
_PUT_OFF = {
    **{f"nbgrader.server_extensions.{n}": ["load_jupyter_server_extension"] for n in _EXTENSIONS},
    "requests": ["request"],
    "setuptools.archive_util": ["unpack_archive", "unpack_tarfile", "unpack_zipfile"],
}


def import_nbgrader() -> None:
    """It gets stand-ins for their functions, which import the real ones if ever called."""
    absent = [name for name in _PUT_OFF if name not in sys.modules]
    try:
        for name in absent:
            sys.modules[name] = stand_in = ModuleType(name)
            vars(stand_in).update({each: _when_called(name, each) for each in _PUT_OFF[name]})
        import_module("nbgrader.utils")
        import_module("nbgrader.auth")
    finally:
        for name in absent:
            del sys.modules[name]


def _when_called(module: str, function: str) -> Callable[..., Any]:
    return lambda *args, **kwargs: getattr(import_module(module), function)(*args, **kwargs)
