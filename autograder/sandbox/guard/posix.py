"""The limits that Linux and macOS share."""

from contextlib import suppress

from autograder.sandbox.limits import MEGABYTE, Limits

_AN_HOUR = 3600


def confine(limits: Limits) -> None:
    set_limit("CORE", 0)
    set_limit("FSIZE", limits.file_mb * MEGABYTE)
    set_limit("CPU", limits.timeout + _AN_HOUR)  # For when the grader itself is killed.


def set_limit(name: str, value: float) -> None:
    import resource

    with suppress(ValueError):  # The system's own limit is lower still.
        resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (int(value), int(value)))
