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
    try:
        landlock.restrict(policy.readable, scratch)
    except OSError:
        gaps.append(Gap.FILES)
    try:
        seccomp.restrict(signals_too=landlock.version() < landlock.SCOPES_SIGNALS_FROM)
    except OSError:
        gaps.append(Gap.NETWORK)
    return gaps


def _count_processes_apart(scratch: str) -> bool:
    """Linux counts processes by real user and namespace, and never counts root's."""
    if os.getuid() != 0:
        # Where this is refused the user's other processes count too, which errs on the safe side.
        ctypes.CDLL(None).unshare(_CLONE_NEWUSER)
        return True
    try:
        # The effective user stays, or a Python installed in root's home could not be read.
        os.setresuid(60_000 + os.getpid() % 5_000, 0, 0)
    except OSError:
        return False
    Path(scratch).chmod(0o777)  # Its parent keeps everyone else out.
    return True
