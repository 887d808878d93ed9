"""The exceptions that tensim raises for anything a user can get wrong."""

REFUSED = 3
"""The exit status of a module that has left an Error's message for the `tensim` program."""


class Error(RuntimeError):
    """Its message says what, where and what to do."""


class UnsupportedError(Error):
    """The model uses ops that the device does not have. The message lists them all."""
