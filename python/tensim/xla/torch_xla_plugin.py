"""torch_xla finds this through its torch_xla.plugins entry point, as the device type TT."""

from torch_xla.experimental.plugins import DevicePlugin

from tensim.xla.library import library_path


class TensimPlugin(DevicePlugin):  # type: ignore[misc]
    def library_path(self) -> str:
        return library_path()
