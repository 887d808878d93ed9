"""torch_xla finds this through its torch_xla.plugins entry point, as the device type TT."""

import functools
import threading
from collections.abc import Callable
from typing import Any

import torch_xla
from torch_xla.experimental.plugins import DevicePlugin

from tensim import _native
from tensim.options import set_compile_options
from tensim.xla.library import library_path

# TT-XLA's scripts call this, which only Tenstorrent's fork of torch_xla has.
vars(torch_xla).setdefault("set_custom_compile_options", set_compile_options)


# Each hands a graph to a worker thread, and returns.
_STARTERS = ("_xla_step_marker", "_xla_sync_multi", "_xla_sync_live_tensors", "_run_cached_graph")
_one_at_a_time = threading.RLock()


def _waiting(start: Callable[..., Any]) -> Callable[..., Any]:
    """So that the execution has the options of this moment, and is known as this thread's."""

    @functools.wraps(start)
    def started(*args: Any, **kwargs: Any) -> Any:
        with _one_at_a_time:
            try:
                return start(*args, **kwargs)
            finally:
                torch_xla._XLAC._xla_wait_device_ops([])
                _native.claim_plugin_calls()

    return started


class TensimPlugin(DevicePlugin):  # type: ignore[misc]
    def library_path(self) -> str:
        # Only a program that uses this device gets here.
        path = library_path()
        for name in _STARTERS:
            setattr(torch_xla._XLAC, name, _waiting(getattr(torch_xla._XLAC, name)))
        return path
