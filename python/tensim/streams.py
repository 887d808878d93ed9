"""Standard output and standard error, for the commands that are written in Python."""

import os
import sys
from pathlib import Path

from tensim import _native
from tensim.errors import Error

_STDOUT, _STDERR = 1, 2


def complain(message: str) -> None:
    """It does not fail, so that the exit status still tells of the error."""
    try:
        if sys.stderr is not None:
            print(f"tensim: {message}", file=sys.stderr, flush=True)
    except OSError:
        sys.stderr = None  # Python would flush it again as it exits, and then give another status.


class Output:
    """A file that a command writes at its end. "-" is standard output, and all else that is printed then goes to
    standard error, as in the `tensim` program."""

    def __init__(self, path: str) -> None:
        """Raises an Error if it cannot be written."""
        self._path = Path(path).absolute()
        self._stream: int | None = None
        if not is_standard_output(path):
            _native.check_writable(path)
            return
        if sys.stdout is None:
            raise Error("cannot write standard output: it is closed")
        sys.stdout.flush()
        others = os.open(os.devnull, os.O_WRONLY) if sys.stderr is None else _STDERR
        self._stream = os.dup(_STDOUT)
        os.dup2(others, _STDOUT)

    def write(self, text: str) -> None:
        if self._stream is None:
            _native.write_file(self._path, text)
            return
        try:
            with os.fdopen(self._stream, "wb") as stream:
                stream.write(text.encode())
        except OSError as error:
            raise Error(f"cannot write standard output: {error.strerror}") from None


def is_standard_output(path: str) -> bool:
    return path in ("-", "/dev/stdout")
