"""The library that holds the PJRT plugin."""

import atexit

from tensim import _native
from tensim.errors import Error


def library_path() -> str:
    """Also arranges that no execution is in flight when Python ends."""
    if not hasattr(_native, "shut_down_plugin"):
        raise Error("tensim was built without its PJRT plugin, because pip could not fetch the header. See docs/jax.md")
    atexit.register(_native.shut_down_plugin)
    return str(_native.__file__)
