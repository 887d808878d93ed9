"""Which cores run dispatch, and so which are left for ops."""

import enum

from tensim import _native
from tensim.errors import Error
from tensim.options import current_options

DispatchCoreType = enum.Enum("DispatchCoreType", "WORKER ETH")
DispatchCoreAxis = enum.Enum("DispatchCoreAxis", "ROW COL")

_LINES = {DispatchCoreAxis.ROW: "row", DispatchCoreAxis.COL: "column"}


class DispatchCoreConfig:
    """What is left unset is as the board's file says."""

    def __init__(self, type: DispatchCoreType | None = None, axis: DispatchCoreAxis | None = None) -> None:
        if not isinstance(type, DispatchCoreType | None) or not isinstance(axis, DispatchCoreAxis | None):
            raise TypeError("DispatchCoreConfig takes a DispatchCoreType and a DispatchCoreAxis")
        if (type, axis) == (DispatchCoreType.ETH, DispatchCoreAxis.COL):
            raise Error("dispatch on Ethernet cannot have the axis COL")
        options = current_options({})
        if axis is not None:
            _native.ScriptDevice(options, _LINES[axis])  # It refuses an axis that the chip cannot have.
        own = _native.ScriptDevice(options, "").facts()["dispatch_cores"]
        on_ethernet = own == "ethernet" and axis != DispatchCoreAxis.COL
        self.type = type or (DispatchCoreType.ETH if on_ethernet else DispatchCoreType.WORKER)
        self.axis = axis or (DispatchCoreAxis.COL if own == "column" else DispatchCoreAxis.ROW)

    @property
    def cores(self) -> str:
        """As a board's file says it."""
        return "ethernet" if self.type == DispatchCoreType.ETH else _LINES[self.axis]
