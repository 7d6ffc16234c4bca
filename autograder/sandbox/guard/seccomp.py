"""The system calls that a child may not make: the doors that Landlock leaves open."""

import errno
import os
import socket
from contextlib import suppress
from functools import cache
from typing import Any

_REFUSED = (
    # The network, and Unix sockets.
    "socket connect bind io_uring_setup "
    # Leaving the process group, by which every process is found and ended.
    "setsid setpgid "
    # Other processes.
    "ptrace process_vm_readv process_vm_writev pidfd_open pidfd_getfd pidfd_send_signal "
    "setpriority ioprio_set sched_setscheduler sched_setparam sched_setattr sched_setaffinity "
    # State that would outlast the child, where the next student could find it.
    "shmget shmat msgget msgsnd msgrcv semget semop semctl mq_open add_key keyctl request_key "
    # Becoming someone, or somewhere, else.
    "setuid setreuid setresuid unshare setns mount bpf open_by_handle_at "
    # Old Landlock does not see this way to change a file.
    "truncate truncate64"
).split()
# Landlock does not guard a file's metadata. These succeed and do nothing, so `shutil.copy` works.
_IGNORED = (
    "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat "
    "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"
).split()
# fchmodat2, setxattrat, removexattrat and file_setattr, which an older libseccomp cannot name.
_IGNORED_BY_NUMBER = [452, 463, 466, 469]
_OPENAT2 = 437
# FS_IOC_SETFLAGS, FS_IOC_SETVERSION, FS_IOC_FSSETXATTR and FS_IOC_ENABLE_VERITY.
_FILE_ATTRIBUTE_IOCTLS = (0x40086602, 0x40087602, 0x401C5820, 0x40806685)
_SIGNALLING = ["kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"]
_SOCKET_TYPE_MASK = 0xF
_F_SETOWN, _F_SETOWN_EX = 8, 15


@cache
def prepared() -> Any:
    """The filter, built once in the fork server. None where libseccomp is missing."""
    try:
        import pyseccomp
    except (ImportError, RuntimeError, OSError):
        return None
    refuse = pyseccomp.ERRNO(errno.EPERM)
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for name in _REFUSED:
        rules.add_rule(refuse, name)
    for call in [*_IGNORED, *_IGNORED_BY_NUMBER]:
        with suppress(OSError):  # Not every processor has every one.
            rules.add_rule(pyseccomp.ERRNO(0), call)
    _refuse_changes_without_writing(pyseccomp, rules, refuse)
    rules.add_rule(refuse, "prlimit64", pyseccomp.Arg(0, pyseccomp.NE, 0))
    # A datagram pair can send to any named socket. A stream pair, which asyncio needs, cannot.
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
        is_kind = pyseccomp.Arg(1, pyseccomp.MASKED_EQ, _SOCKET_TYPE_MASK, kind)
        rules.add_rule(refuse, "socketpair", is_kind)
    return rules


def _refuse_changes_without_writing(pyseccomp: Any, rules: Any, refuse: int) -> None:
    """Before its version 3, Landlock guards only a file that is opened for writing."""
    for call, flags in [("open", 1), ("openat", 2)]:
        # Linux takes both bits of the mode as "neither reading nor writing".
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            asked = (os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC)
            rules.add_rule(refuse, call, pyseccomp.Arg(flags, pyseccomp.MASKED_EQ, *asked))
    # A filter cannot see this one's flags. Told that it is missing, libraries use `openat`.
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), _OPENAT2)
    for request in _FILE_ATTRIBUTE_IOCTLS:
        rules.add_rule(refuse, "ioctl", pyseccomp.Arg(1, pyseccomp.MASKED_EQ, 0xFFFFFFFF, request))


def restrict(*, signals_too: bool) -> None:
    if (rules := prepared()) is None:
        raise OSError("libseccomp is not installed")
    if signals_too:
        import pyseccomp

        refuse = pyseccomp.ERRNO(errno.EPERM)
        for name in _SIGNALLING:
            rules.add_rule(refuse, name, pyseccomp.Arg(0, pyseccomp.NE, os.getpid()))
        for command in (_F_SETOWN, _F_SETOWN_EX):
            is_command = pyseccomp.Arg(1, pyseccomp.MASKED_EQ, 0xFFFFFFFF, command)
            rules.add_rule(refuse, "fcntl", is_command)
    rules.load()
