"""The fork server: imports the libraries once, and forks a child for each request.

It is a fresh interpreter, and what it hands to a child is a socket, so no test, solution or
student's code is ever in its memory.
"""

import contextlib
import gc
import os
import selectors
import shutil
import signal
import socket
import sys
from importlib import import_module

from autograder.sandbox import wire
from autograder.sandbox.child import serve
from autograder.sandbox.guard import seccomp
from autograder.sandbox.guard.linux import adopt_orphans
from autograder.sandbox.renamed import restore_old_names
from autograder.sandbox.shell import Shell

# Drawing once here loads what Matplotlib leaves until then. That is repaid only by a class, so
# it waits until this child is asked for.
_WARM_UP_AFTER = 4
_WARM_UP = """
def warm_up():
    import matplotlib.pyplot as plt

    _, axes = plt.subplots()
    axes.semilogy([1, 2], [1, 100], "o-", label="line")
    axes.set(xlabel="x", title="title")
    axes.legend()
    plt.show()
warm_up()
del warm_up
"""


def _end(child: int) -> None:
    os.kill(child, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    os.waitpid(child, 0)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-child, 0)


def _preload(channel: socket.socket) -> None:
    with channel:
        for name in wire.receive(channel).decode().split():
            with contextlib.suppress(Exception, SystemExit):  # A child will meet the same error.
                import_module(name)
        restore_old_names()
        gc.freeze()


def main(control: socket.socket, scratch_root: str) -> None:
    gc.disable()
    shell, children = Shell.create(), 0
    seccomp.prepared()
    adopt_orphans()
    gc.freeze()  # Or each child's first collection would copy every page.
    gc.set_threshold(20_000)
    gc.enable()

    # A child lives until its lifeline closes, as it also does when the grader is killed.
    watched = selectors.PollSelector()
    watched.register(control, selectors.EVENT_READ)
    while watched.get_map():
        for key, _ in watched.select():
            descriptors = [] if key.data else socket.recv_fds(control, 1, 2)[1]
            if not descriptors:
                if key.data:
                    _end(key.data)
                watched.unregister(key.fd)
                os.close(key.fd)
                continue
            if len(descriptors) == 1:
                _preload(socket.socket(fileno=descriptors[0]))
                continue
            if (children := children + 1) == _WARM_UP_AFTER:
                shell.execute(_WARM_UP, text=0, pictures=1)
                gc.freeze()
            channel, lifeline = descriptors
            if (child := os.fork()) == 0:
                os.setsid()
                os.closerange(3, channel)
                os.closerange(channel + 1, os.sysconf("SC_OPEN_MAX"))
                os.dup2(1, 2)
                serve(socket.socket(fileno=channel), shell)
            os.close(channel)
            watched.register(lifeline, selectors.EVENT_READ, child)
    shutil.rmtree(scratch_root, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
