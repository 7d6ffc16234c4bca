"""The back end for Linux: Landlock for files, seccomp for the rest."""

import ctypes
import os
import signal
import struct
import sys
from contextlib import suppress
from pathlib import Path

from autograder.sandbox.guard import landlock, seccomp
from autograder.sandbox.guard.policy import Gap, Policy
from autograder.sandbox.guard.posix import set_limit
from autograder.sandbox.limits import MEGABYTE

OWN_USER = "AUTOGRADER_OWN_USER"
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 36, 38
_CLONE_NEWUSER = 0x10000000
_CAPABILITY_VERSION_3 = 0x20080522


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def die_with_parent() -> None:
    if sys.platform == "linux":
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def adopt_orphans() -> None:
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def confine(policy: Policy, scratch: str) -> list[Gap]:
    limits = policy.limits
    with suppress(OSError):  # When a small machine runs out, the child goes and not the grader.
        Path("/proc/self/oom_score_adj").write_text("1000")
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    set_limit("AS", in_use + limits.memory_mb * MEGABYTE)
    gaps = [] if _count_processes_apart(scratch) else [Gap.PROCESSES]
    set_limit("NPROC", limits.processes)
    ctypes.CDLL(None).capset(struct.pack("=Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    die_with_parent()
    with suppress(OSError):
        landlock.restrict(policy.readable, scratch)
    with suppress(OSError):
        seccomp.restrict(signals_too=landlock.version() < landlock.SCOPES_SIGNALS_FROM)
    return gaps


def needs_own_user() -> bool:
    """Whether file permissions must stand in for Landlock, in a container that is set up for it."""
    is_offered = sys.platform == "linux" and bool(os.environ.get(OWN_USER))
    return is_offered and os.getuid() == 0 and not landlock.version()


def _become(user: int, scratch: str) -> None:
    for folder, folders, files in os.walk(scratch):
        for name in (".", *folders, *files):
            os.chown(Path(folder, name), user, user, follow_symlinks=False)
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)


def _count_processes_apart(scratch: str) -> bool:
    """Linux counts processes by real user and namespace, and never counts root's."""
    if os.getuid() != 0:
        # Where this is refused the user's other processes count too, which errs on the safe side.
        ctypes.CDLL(None).unshare(_CLONE_NEWUSER)
        return True
    user = 60_000 + os.getpid() % 5_000
    if needs_own_user():
        _become(user, scratch)
        return True
    try:
        # The effective user stays, or a Python installed in root's home could not be read.
        os.setresuid(user, 0, 0)
    except OSError:
        return False
    Path(scratch).chmod(0o777)  # Its parent keeps everyone else out.
    return True
