"""The public names and flags, each with its parameters."""

import dataclasses
import enum
import importlib
import inspect
import pkgutil

import autograder.cli
import initlab.cli
from autograder.settings import Settings
from initlab.old_names import MOVED


def parameters(function):
    """Keyword-only ones are marked `*`, and optional ones `=`."""
    return [
        f"{'*' * (p.kind is p.KEYWORD_ONLY)}{p.name}{'=' * (p.default is not p.empty)}"
        for p in inspect.signature(function).parameters.values()
    ]


def names_in(module, address):
    for name in getattr(module, "__all__", []):
        value, path = getattr(module, name), f"{address}.{name}"
        if isinstance(value, enum.EnumType):
            yield from ((f"{path}({member.value})", []) for member in value)
            continue
        has_parameters = inspect.isfunction(value) or dataclasses.is_dataclass(value)
        listed = parameters(value) if has_parameters else []
        # A class that takes a private argument is not for users to construct.
        yield path, [] if any(parameter.startswith("_") for parameter in listed) else listed
        for member, item in vars(value).items() if inspect.isclass(value) else ():
            if not member.startswith("_") and (callable(item) or isinstance(item, property)):
                yield f"{path}.{member}", parameters(item) if inspect.isfunction(item) else []


def interface():
    inner = [found.name for found in pkgutil.walk_packages(initlab.__path__, "initlab.")]
    # initlab.pytorch is internal, and needs PyTorch.
    inner = [name for name in [*inner, *MOVED] if not name.startswith("initlab.pytorch")]
    found = {}
    for name in ["autograder", "autograder.checks", "initlab", *inner]:
        found.update(names_in(importlib.import_module(name), name))
    for package in (autograder, initlab):
        for name, command in package.cli.main.commands.items():
            flags = (flag for parameter in command.params for flag in parameter.opts)
            found.update({f"{package.__name__} {name} {flag}": [] for flag in flags})
    found.update({f"c.Autograder.{name}": [] for name in Settings.model_fields})
    return found
