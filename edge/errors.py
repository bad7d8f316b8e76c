"""Failures that the user can mend."""


class EdgeError(Exception):
    """Shown without a traceback. The message names the file or setting, and the cause."""


class UnreadableError(EdgeError):
    """One file cannot be used. Work on the others goes on."""
