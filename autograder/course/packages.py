"""Which packages code imports, and which versions of them are installed here."""

import ast
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata

from autograder.notebooks import syntax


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


@cache
def installed_version(package: str) -> str:
    """Of what `import package` loads; "" if no distribution gives it."""
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(package)
    return " ".join(map(metadata.version, sorted(_distributions().get(package, []))))


@cache
def _distributions() -> Mapping[str, list[str]]:
    """Slow, and needed only for names such as sklearn, which is scikit-learn's."""
    return metadata.packages_distributions()
