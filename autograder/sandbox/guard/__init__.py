"""Holds a child to a policy, as far as this system allows. docs/security.md has the list."""

import sys

from autograder.sandbox.guard import linux, posix
from autograder.sandbox.guard.policy import Gap, Policy


def confine(policy: Policy, scratch: str) -> list[Gap]:
    """Locks the calling process in. Returns the limits that it lacks; `probe.py` tries the rest."""
    if sys.platform != "win32":
        posix.confine(policy.limits)
    if sys.platform == "linux":
        return linux.confine(policy, scratch)
    return [Gap.MEMORY, Gap.PROCESSES]
