"""The one error that reaches the user as a message and not as a traceback."""


class GraderError(Exception):
    """Something that the user can mend. The message names the cause and, if it can, the fix."""
