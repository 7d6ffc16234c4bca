import os
import sys
from contextlib import ExitStack, nullcontext
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from autograder import api, cli
from autograder.sandbox import launch
from autograder.sandbox.launch import launcher

# As the command line does: jsonschema spends seconds importing this, for a format we never check.
sys.modules.setdefault("rfc3987_syntax", None)
# Tests already run side by side.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The tests' submissions are our own, so they run on a machine that cannot confine them too.
os.environ["AUTOGRADER_UNCONFINED"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TESTS = Path(__file__).parent
# Every test in these is slow. Elsewhere, a slow file says so with `pytestmark`.
SLOW_FOLDERS = "assignments book marking moodle pytorch ship site sites stored term".split()
# These start first and the quick tests last, so that the workers finish together.
LONGEST = [
    "test_every_assignment.py",
    "test_installed.py",
    "test_build.py",
    "test_editor.py",
    "test_release.py",
    "test_own_exercise.py",
]


@pytest.fixture(scope="module", autouse=True)
def one_fork_server():
    """The commands that a file runs in this process share it, since it takes a second to start."""
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        started = cache(lambda: stack.enter_context(launcher()))
        for module in (api, cli, launch):
            patch.setattr(module, "launcher", lambda: nullcontext(started()))
        yield


def in_slow_folder(path):
    return any(path.is_relative_to(TESTS / folder) for folder in SLOW_FOLDERS)


def pytest_ignore_collect(collection_path, config):
    """Merely to collect them would import PyTorch, Sphinx and Playwright in every worker."""
    return (config.option.markexpr == "not slow" and in_slow_folder(collection_path)) or None


@pytest.hookimpl(tryfirst=True)  # Before -m chooses.
def pytest_collection_modifyitems(items):
    for item in items:
        if in_slow_folder(item.path) or "browser" in item.fixturenames:
            item.add_marker("slow")
    places = {name: place for place, name in enumerate(LONGEST)}
    items.sort(
        key=lambda i: (places.get(i.path.name, len(places)), not i.get_closest_marker("slow"))
    )
