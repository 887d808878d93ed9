"""The simulated device: opening it, its traces and its profile."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tensim import _native
from tensim.errors import Error
from tensim.options import current_options
from tensim.profiles import Profile
from tensim.ttnn.dispatch import DispatchCoreConfig
from tensim.ttnn.meshes import FabricConfig, MeshShape
from tensim.ttnn.types import Arch, CoreCoord, CoreGrid


@dataclass
class Session:
    name: str = "script"
    computes_values: bool = True
    fabric: FabricConfig = FabricConfig.DISABLED
    devices: list["MeshDevice"] = field(default_factory=list)


session = Session()


class MeshDevice:
    """Chips of the board that tensim's `device` option names. They all allocate alike."""

    def __init__(self, shape: MeshShape, l1_small_size: int, dispatch: DispatchCoreConfig | None = None) -> None:
        self._dispatch = dispatch
        self.options = current_options({})
        self.shape = shape
        self.l1_small_size = l1_small_size
        self.native = _native.ScriptDevice(
            self.options,
            dispatch.cores if dispatch else "",
            shape,
            l1_small_size,
            has_fabric=session.fabric != FabricConfig.DISABLED,
            wants_rings=session.fabric == FabricConfig.FABRIC_1D_RING,
        )
        self._facts = self.native.facts()

    @property
    def is_open(self) -> bool:
        return self.native.is_open()

    def arch(self) -> Arch:
        return Arch(self._facts["architecture"])

    def compute_with_storage_grid_size(self) -> CoreCoord:
        return CoreCoord(*self._facts["grid"])

    def dram_grid_size(self) -> CoreCoord:
        return CoreCoord(self._facts["banks"], 1)

    @property
    def core_grid(self) -> CoreGrid:
        return CoreGrid(**vars(self.compute_with_storage_grid_size()))

    def id(self) -> int:
        return 0

    def get_num_devices(self) -> int:
        return self.shape.mesh_size()

    def create_submesh(self, submesh_shape: MeshShape) -> "MeshDevice":
        """The profile is then that of the submesh."""
        if any(part > whole for part, whole in zip(submesh_shape, self.shape, strict=True)):
            raise Error(f"{submesh_shape} is no part of {self.shape}")
        session.devices.append(MeshDevice(submesh_shape, self.l1_small_size, self._dispatch))
        return session.devices[-1]

    def get_submeshes(self) -> list["MeshDevice"]:
        return session.devices[1:] if self is session.devices[0] else []

    def enable_program_cache(self) -> None:
        """It is always on."""

    def profile(self) -> Profile:
        return Profile(self.native.profile(session.name))


Device = MeshDevice


def GetNumAvailableDevices() -> int:
    return _native.board_chips(current_options({}))


def open_device(
    *,
    device_id: int = 0,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    dispatch_core_config: DispatchCoreConfig | None = None,
) -> MeshDevice:
    """A trace's size is not modelled. A device that is still open is given again, unless its board has changed."""
    if not 0 <= device_id < GetNumAvailableDevices():
        raise Error(f"device_id must be below {GetNumAvailableDevices()}, the board's number of chips, not {device_id}")
    if not session.devices or not session.devices[-1].is_open or session.devices[-1].options != current_options({}):
        session.devices = [MeshDevice(MeshShape(1, 1), l1_small_size, dispatch_core_config)]
    return session.devices[-1]


def close_device(device: MeshDevice) -> None:
    device.native.close()


def set_fabric_config(config: FabricConfig) -> None:
    session.fabric = config


def open_mesh_device(
    mesh_shape: MeshShape,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    *,
    dispatch_core_config: DispatchCoreConfig | None = None,
) -> MeshDevice:
    if min(mesh_shape) < 1:
        raise Error(f"{mesh_shape} has no chips")
    session.devices = [MeshDevice(mesh_shape, l1_small_size, dispatch_core_config)]
    return session.devices[0]


close_mesh_device = close_device


@contextmanager
def manage_device(device_id: int) -> Iterator[MeshDevice]:
    device = open_device(device_id=device_id)
    try:
        yield device
    finally:
        close_device(device)


def profile() -> Profile:
    """Of the device that was opened last: its ops after the last signpost. Real TTNN has no such function."""
    if not session.devices:
        raise Error(f"{session.name} opened no device")
    return session.devices[-1].profile()


def synchronize_device(device: MeshDevice, cq_id: int | None = None) -> None:
    """Every call has ended by the time that it returns."""


def ReadDeviceProfiler(device: MeshDevice) -> None:
    """Nothing waits to be read."""


def tracy_message(message: str, color: int = 0) -> None:
    if "TT_SIGNPOST" in message and session.devices:
        session.devices[-1].native.signpost()


def begin_trace_capture(mesh_device: MeshDevice, *, cq_id: int | None = None) -> int:
    return mesh_device.native.begin_capture()


def end_trace_capture(mesh_device: MeshDevice, trace_id: int, *, cq_id: int | None = None) -> None:
    mesh_device.native.end_capture(trace_id)


def execute_trace(mesh_device: MeshDevice, trace_id: int, *, cq_id: int | None = None, blocking: bool = True) -> None:
    mesh_device.native.execute_trace(trace_id, session.computes_values)


def release_trace(mesh_device: MeshDevice, trace_id: int) -> None:
    mesh_device.native.release_trace(trace_id)
