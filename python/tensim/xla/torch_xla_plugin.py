"""torch_xla finds this through its torch_xla.plugins entry point, as the device type TT."""

import torch_xla
from torch_xla.experimental.plugins import DevicePlugin

from tensim.options import set_compile_options
from tensim.xla.library import library_path

# TT-XLA's scripts call this, which only Tenstorrent's fork of torch_xla has.
vars(torch_xla).setdefault("set_custom_compile_options", set_compile_options)


class TensimPlugin(DevicePlugin):  # type: ignore[misc]
    def library_path(self) -> str:
        return library_path()
