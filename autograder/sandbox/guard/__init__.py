"""Holds a child to a policy, as far as this system allows. docs/security.md has the list."""

import sys

from autograder.sandbox.guard import linux, posix
from autograder.sandbox.guard.policy import Gap, Policy


def confine(policy: Policy, scratch: str) -> list[Gap]:
    """Locks the calling process in. Returns what it can still do, for want of a guard."""
    if sys.platform != "win32":
        posix.confine(policy.limits)
    return linux.confine(policy, scratch) if sys.platform == "linux" else list(Gap)
