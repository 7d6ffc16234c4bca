"""Imports point one way."""

import ast
import graphlib
from collections import defaultdict

import pytest

from tests.course import ROOT

STEPS = ["collect", "repair", "run", "score", "record", "report"]


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def imports_of(package):
    """For each module, all that it imports, inside functions too."""
    paths = {module_name(path): path for path in (ROOT / package).rglob("*.py")}
    found = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                found[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{name} has a relative import"
                inner = (f"{node.module}.{alias.name}" for alias in node.names)
                found[name] |= {full if full in paths else node.module for full in inner}
    return found


def parts_of_the_grader():
    """For each top-level module or folder of `autograder`, the others that it imports."""
    uses = defaultdict(set)
    for name, imported in imports_of("autograder").items():
        part = [*name.split("."), "__init__"][1]
        uses[part] |= {m.split(".")[1] for m in imported if m.startswith("autograder.")} - {part}
    return uses


@pytest.mark.parametrize(("one", "other"), [("autograder", "initlab"), ("initlab", "autograder")])
def test_neither_package_imports_the_other(one, other):
    imported = {name.split(".")[0] for names in imports_of(one).values() for name in names}
    assert one in imported
    assert imported.isdisjoint({other, "anyinit", "tests"})


@pytest.mark.parametrize("package", ["autograder", "initlab"])
def test_no_modules_import_in_a_circle(package):
    imports = imports_of(package)
    assert any(imports.keys() & imported for imported in imports.values())
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as circle:
        pytest.fail(" imports ".join(reversed(circle.args[1])))


@pytest.mark.parametrize("step", STEPS)
def test_a_step_depends_on_no_later_step_even_by_way_of_other_modules(step):
    uses, reached, waiting = parts_of_the_grader(), set(), [step]
    assert uses[step]
    while waiting:
        new = uses[waiting.pop()] - reached
        reached |= new
        waiting += new
    assert reached.isdisjoint(STEPS[STEPS.index(step) :])
