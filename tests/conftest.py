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

TESTS = Path(__file__).parent
# For this process and those that it starts, such as stock nbgrader.
sys.path.insert(0, shadows := str(TESTS / "shadows"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [shadows, os.environ.get("PYTHONPATH")]))
# Tests already run side by side.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The tests' submissions are our own, so they run on a machine that cannot confine them too.
os.environ["AUTOGRADER_UNCONFINED"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Every test in these is slow. Elsewhere, a slow file says so with `pytestmark`.
SLOW_FOLDERS = "assignments book marking moodle pytorch ship site sites stored term".split()
# The long files start first, so that the workers finish together. The first also prepares every
# assignment, which the others then find in the cache.
LONGEST = (
    "test_release test_pages test_editor test_every_assignment test_own_exercise test_page "
    "test_installed test_durable test_build test_personal test_stored_results test_firefox"
).split()


@pytest.fixture(scope="module", autouse=True)
def one_fork_server():
    """The commands that a file runs in this process share it, since it takes a second to start."""
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        started = cache(lambda: stack.enter_context(launcher()))
        for module in (api, cli, launch):
            patch.setattr(module, "launcher", lambda: nullcontext(started()))
        yield


@pytest.fixture(scope="session")
def site():
    """The built site, which the tests only read."""
    folder = Path(os.environ.get("INITLAB_SITE", TESTS.parent / "_build" / "html")).resolve()
    if not (folder / "index.html").exists():
        pytest.fail(f"There is no built site in {folder}. Run `make book` first.", pytrace=False)
    return folder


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
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))
