"""The one error that reaches the user as a message and not as a traceback."""

import errno


class GraderError(Exception):
    """Something that the user can mend. The message names the cause and, if it can, the fix."""


class Unconfined(GraderError):
    """This machine cannot run students' code safely."""


_FULL = "the disk is full. Free some space, and run the same command again"
_CAUSES = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EROFS: "that folder is read-only. Work in one that you can write to",
    errno.EACCES: "you do not have permission there, or another program has the file open",
}


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def cause_of(error: OSError) -> str:
    """In a user's words, to follow a colon."""
    return _CAUSES.get(error.errno or 0) or error.strerror or str(error)
