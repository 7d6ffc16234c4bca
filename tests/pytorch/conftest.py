import sys

import pytest

from tests.browser import unavailable
from tests.course import ROOT

# The benchmarks are scripts, which import each other by their bare names.
sys.path.append(str(ROOT / "benchmarks"))

try:
    import torch
except ModuleNotFoundError:
    torch = None


def pytest_pycollect_makemodule(module_path, parent):
    """Without PyTorch these files cannot even be imported."""
    if torch is None:
        return NeedsPyTorch.from_parent(parent, path=module_path)
    return None


class NeedsPyTorch(pytest.Module):
    def collect(self):
        unavailable("PyTorch is not installed. `make torch` installs its CPU build.")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
