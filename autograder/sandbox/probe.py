"""Finds out what students' code could do on this machine, by trying it in a real child."""

import contextlib
import socket
import tempfile
from pathlib import Path

from autograder.sandbox.guard.policy import Gap
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.session import Session

_SECONDS = 10


def gaps(sandbox: Sandbox) -> list[Gap]:
    """Files and the network are tried. For the limits, the child's own word is taken."""
    with contextlib.ExitStack() as stack:
        canary = stack.enter_context(sandbox.scratch({})) / "canary"
        canary.write_bytes(b"private")
        stray = Path(tempfile.gettempdir(), f"{sandbox.launcher.scratch_root.name}-probe")
        stack.callback(stray.unlink, missing_ok=True)
        try:
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            connect = f"create_connection({listener.getsockname()!r}, 2)"
        except OSError:  # There is no loopback, so ask only whether a socket can be had.
            connect = "socket()"
        attempts = {
            Gap.READ: f"open({str(canary)!r}, 'rb').close()",
            Gap.WRITE: f"open({str(stray)!r}, 'xb').close()",
            Gap.NETWORK: f"__import__('socket').{connect}.close()",
        }
        session = Session(sandbox, stack.enter_context(sandbox.scratch({})), keep=False)
        stack.callback(session.close)
        found = [gap for gap, code in attempts.items() if not _is_refused(session, code)]
        return found + [Gap(gap) for gap in session.gaps]


def _is_refused(session: Session, code: str) -> bool:
    """Any other way of failing proves nothing, and so does not count."""
    session.start_step(_SECONDS)
    error = session.run(code).error
    return error is not None and "PermissionError" in error.classes
