"""The library that holds the PJRT plugin."""

import atexit

from tensim import _native, options
from tensim.errors import Error


def _pass_options() -> None:
    _native.set_plugin_options(options.current_options({}))


def library_path() -> str:
    """Also arranges that the plugin follows the options, and that no execution is in flight when Python ends."""
    if not hasattr(_native, "shut_down_plugin"):
        raise Error("tensim was built without its PJRT plugin, because pip could not fetch the header. See docs/jax.md")
    _pass_options()
    options.on_change.append(_pass_options)
    atexit.register(_native.shut_down_plugin)
    return str(_native.__file__)
