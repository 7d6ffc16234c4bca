"""Starts children: from a fork server on Linux, and as fresh interpreters elsewhere."""

import contextlib
import multiprocessing
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from autograder.sandbox.guard.linux import OWN_USER, needs_own_user

# Nothing else is passed on, since an instructor's environment may hold keys.
_INHERITED = (
    "PATH LANG LC_ALL LC_CTYPE TZ HOME USERPROFILE SYSTEMROOT PYTHONPATH PYTHONHOME "
    "LD_LIBRARY_PATH XDG_CACHE_HOME MPLCONFIGDIR OPENBLAS_CORETYPE OPENBLAS_L2_SIZE "
    f"{OWN_USER}"
).split()
# Python reads these before any of the child's own code could set them.
_READ_AT_START = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


def _environment(scratch_root: Path) -> dict[str, str]:
    return {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
        **_READ_AT_START,
        "PYTHONBREAKPOINT": "0",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "MPLBACKEND": "module://autograder.sandbox.figures",
        "IPYTHONDIR": str(scratch_root),
        "TMPDIR": str(scratch_root),
        "USER": "student",  # A child's own user has no name to look up.
    }


def can_fork() -> bool:
    """On macOS a fork is unsafe once the system's numerical libraries have loaded."""
    return sys.platform == "linux" and not os.environ.get("AUTOGRADER_SPAWN")


@dataclass(frozen=True)
class Launcher:
    scratch_root: Path
    control: socket.socket | None
    """The way to the fork server, if there is one."""

    def start(self) -> tuple[socket.socket, Callable[[], None]]:
        """A channel to a new child, and the function that ends it with all that it started."""
        ours, theirs = socket.socketpair()
        with theirs:
            end = self._fork(self.control, theirs) if self.control else self._spawn(theirs)
        return ours, end

    def preload(self, modules: list[str]) -> bool:
        """Have the fork server import these, and wait until it has. False if there is none."""
        if not self.control:
            return False
        from autograder.sandbox import wire  # Late, or NumPy would load before the server starts.

        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                socket.send_fds(self.control, [b"i"], [theirs.fileno()])
            wire.send(ours, " ".join(modules).encode())
            ours.recv(1)
        return True

    @staticmethod
    def _fork(control: socket.socket, channel: socket.socket) -> Callable[[], None]:
        lifeline, far_end = socket.socketpair()
        with far_end:
            socket.send_fds(control, [b"+"], [channel.fileno(), far_end.fileno()])

        def end() -> None:
            with lifeline, contextlib.suppress(OSError):
                lifeline.shutdown(socket.SHUT_WR)
                lifeline.recv(1)  # Returns once the server has seen the last process go.

        return end

    def _spawn(self, channel: socket.socket) -> Callable[[], None]:
        process = multiprocessing.get_context("spawn").Process(
            target=_spawned_child, args=(channel, _environment(self.scratch_root))
        )
        ours = {name: os.environ[name] for name in _READ_AT_START if name in os.environ}
        os.environ.update(_READ_AT_START)
        try:
            process.start()
        finally:
            for name in _READ_AT_START:
                del os.environ[name]
            os.environ.update(ours)

        def end() -> None:
            if sys.platform != "win32" and process.pid:
                with contextlib.suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.join()

        return end


def _spawned_child(channel: socket.socket, environment: dict[str, str]) -> None:
    if sys.platform != "win32":
        os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    from autograder.sandbox.child import serve
    from autograder.sandbox.renamed import SCIPY
    from autograder.sandbox.shell import Shell

    for module in SCIPY:
        import_module(module)
    shell = Shell.create()
    if sys.platform != "linux":
        exit_with_parent()
    channel.setblocking(True)
    serve(channel, shell)


def exit_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextlib.contextmanager
def launcher() -> Iterator[Launcher]:
    """Returns at once: the server warms up while the caller does other things."""
    root = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
    with contextlib.ExitStack() as stack:
        stack.callback(shutil.rmtree, root, ignore_errors=True)
        if needs_own_user():
            root.chmod(0o711)  # A child can reach its own folder, and cannot list the others.
        control = None
        if can_fork():
            control, far_end = socket.socketpair()
            with far_end:
                module = "autograder.sandbox.server"
                server = subprocess.Popen(
                    [sys.executable, "-P", "-m", module, str(far_end.fileno()), str(root)],
                    pass_fds=[far_end.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    env=_environment(root),
                    cwd=root,
                    # Out of reach of a signal to the grader's group, so it can still clean up.
                    start_new_session=True,
                )
            stack.callback(server.wait)
            stack.callback(server.kill)
            stack.enter_context(control)
        yield Launcher(root, control)
