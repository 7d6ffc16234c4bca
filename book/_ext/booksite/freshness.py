"""Make each build show today's sources, whatever an earlier build left behind."""

import hashlib
import os
import shutil
from importlib.metadata import version
from pathlib import Path

from ipykernel.kernelspec import write_kernel_spec
from sphinx.application import Sphinx
from sphinx.config import Config

import initlab

LIBRARIES = ("matplotlib", "numpy", "scikit-learn", "scipy")
# The build runs no chapter that needs PyTorch.
NOT_RUN = {"__pycache__", "pytorch"}


def connect(app: Sphinx) -> None:
    # Sphinx runs every chapter again when a setting of kind "env" changes.
    app.add_config_value("booksite_code_digest", "", "env")
    app.connect("config-inited", record_code_digest)
    app.connect("config-inited", prefer_own_kernel)
    # First of all, since other extensions start writing as soon as they are set up.
    app.connect("config-inited", empty_site_folder, priority=0)


def record_code_digest(app: Sphinx, config: Config) -> None:
    digest = hashlib.sha256(" ".join(map(version, LIBRARIES)).encode())
    package = Path(initlab.__file__).parent
    for path in sorted(package.rglob("*")):
        if path.is_file() and NOT_RUN.isdisjoint(path.relative_to(package).parts):
            digest.update(path.read_bytes())
    config.booksite_code_digest = digest.hexdigest()


def prefer_own_kernel(app: Sphinx, config: Config) -> None:
    """Run chapters on this environment's Python, even if the user has another "python3" kernel."""
    folder = app.doctreedir / "jupyter"
    shutil.rmtree(folder, ignore_errors=True)
    # At its usual level, each kernel logs a notice that its loopback connection is plain TCP.
    write_kernel_spec(folder / "kernels" / "python3", extra_arguments=["--log-level=ERROR"])
    os.environ["JUPYTER_PATH"] = str(folder)
    # The chapters' matrices are small, and on a busy machine more threads only wait for each other.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def empty_site_folder(app: Sphinx, config: Config) -> None:
    """Sphinx never deletes, so a page that was built once would be published for ever."""
    if app.outdir.match("_build/html") and app.outdir.exists():
        shutil.rmtree(app.outdir)
