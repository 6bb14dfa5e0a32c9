"""The error that users see."""


class TopidError(Exception):
    """A fault that the user can mend. Its message is one line that names the cause and the fix."""
