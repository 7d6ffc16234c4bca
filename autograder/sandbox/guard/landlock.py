"""Which files a child may read and write, enforced by Linux's Landlock."""

import ctypes
import os
import struct

from autograder.sandbox.guard.policy import Readable

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICE = 1 << 6 | 1 << 11
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}
_SCOPE_SOCKETS_AND_SIGNALS = 3
SCOPES_SIGNALS_FROM = 6


def _syscall(*arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(word) if isinstance(word, int) else word for word in arguments]
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), "Landlock is not available")
    return result


def version() -> int:
    try:
        return _syscall(_CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def restrict(readable: list[Readable], scratch: str) -> None:
    """From now on this process and its children can read those, and write in `scratch`."""
    everything = (1 << _RIGHTS_BY_VERSION.get(version(), 16)) - 1
    scopes = _SCOPE_SOCKETS_AND_SIGNALS if version() >= SCOPES_SIGNALS_FROM else 0
    attributes = struct.pack("=QQQ", everything, 0, scopes)
    ruleset = _syscall(_CREATE_RULESET, attributes, len(attributes), 0)
    rules = [
        (r.path, (_EXECUTE | _READ_FILE) * r.content | _READ_DIR * r.listing) for r in readable
    ]
    writable = [(scratch, everything & ~_MAKE_DEVICE), (os.devnull, _READ_FILE | _WRITE_FILE)]
    syscall = ctypes.CDLL(None).syscall
    for path, rights in rules + writable:
        try:
            target = os.open(path, os.O_PATH)
        except OSError:
            continue  # What cannot be opened needs no rule.
        syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, target), 0)
        os.close(target)
    _syscall(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
