"""Which packages code imports, and which versions of them are installed here."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from autograder.notebooks import syntax

_ALWAYS_USED = ("IPython", "matplotlib", "nbgrader", "numpy", "scipy")
_DECIDING_FOLDERS = ("checks", "course", "notebooks", "repair", "sandbox", "score")


def imported_modules(statements: Iterable[ast.AST]) -> set[str]:
    """By their full names, less Python's own."""
    found: set[str] = set()
    for node in statements:
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found.add(node.module)
    return {name for name in found if package_of(name) not in sys.stdlib_module_names}


def package_of(module: str) -> str:
    return module.partition(".")[0]


def packages_in(sources: Iterable[str]) -> set[str]:
    """All that these cells import, inside functions too."""
    trees = filter(None, (syntax.parse(source) for source in sources if "import" in source))
    return set(map(package_of, imported_modules(node for t in trees for node in ast.walk(t))))


def graders_state(packages: Iterable[str]) -> str:
    """Differs once the grader, Python or one of these packages does, and so a score could."""
    others = sorted({*_ALWAYS_USED, *packages} - {"autograder"})
    versions = [(name, installed_version(name)) for name in others]
    return f"{_own_code()}{sys.version_info[:2]}{versions}"


@cache
def _own_code() -> str:
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(p for name in _DECIDING_FOLDERS for p in (root / name).rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def is_installed(package: str) -> bool:
    return sys.modules.get(package) is not None or find_spec(package) is not None


@cache
def installed_version(package: str) -> str:
    """Of what `import package` loads; "" if no distribution gives it."""
    if not is_installed(package):
        return ""
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(package)
    return " ".join(map(metadata.version, sorted(_distributions().get(package, []))))


@cache
def _distributions() -> Mapping[str, list[str]]:
    """Slow, and needed only for names such as sklearn, which is scikit-learn's."""
    return metadata.packages_distributions()
