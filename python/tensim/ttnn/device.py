"""The simulated device: opening it, its traces and its profile."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tensim import _native
from tensim.errors import Error
from tensim.options import current_options
from tensim.profiles import Profile
from tensim.ttnn.cores import CoreCoord, CoreGrid
from tensim.ttnn.dispatch import DispatchCoreConfig
from tensim.ttnn.meshes import FabricConfig, FabricReliabilityMode, MeshCoordinate, MeshShape
from tensim.ttnn.names import Suggesting, from_package
from tensim.ttnn.types import Arch


@dataclass
class Session:
    name: str = "script"
    computes_values: bool = True
    fabric: FabricConfig = FabricConfig.DISABLED
    devices: list["MeshDevice"] = field(default_factory=list)
    default_device: "MeshDevice | None" = None
    dumped: dict[Path, Any] = field(default_factory=dict)
    """Without values, the tensors that would have been written to files."""
    interceptor: Callable[..., Any] | None = None
    """It gets each call's name, function and arguments, and a function that makes the call."""


session = Session()


class MeshDevice(Suggesting):
    """Chips of the board that tensim's `device` option names. They all allocate alike."""

    def __init__(
        self, shape: MeshShape, l1_small_size: int, dispatch: DispatchCoreConfig | None = None, device_id: int = 0
    ) -> None:
        self._dispatch = dispatch
        self._id = device_id
        self._has_only_setup = False
        self._submeshes: list[MeshDevice] = []
        self.options = current_options({})
        self.shape = MeshShape(shape)
        self.l1_small_size = l1_small_size
        self.native = _native.ScriptDevice(
            self.options,
            dispatch.cores if dispatch else "",
            self.shape.rows_and_columns(),
            l1_small_size,
            has_fabric=session.fabric != FabricConfig.DISABLED,
            wants_rings=session.fabric == FabricConfig.FABRIC_1D_RING or "TORUS" in session.fabric.name,
        )
        self._facts = self.native.facts()

    def __repr__(self) -> str:
        return "MeshDevice({}x{} grid, {} devices)".format(*self.shape.rows_and_columns(), self.get_num_devices())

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
        return self._id

    def get_num_devices(self) -> int:
        return self.shape.mesh_size()

    def get_device_ids(self) -> list[int]:
        return list(range(self._id, self._id + self.get_num_devices()))

    def create_submesh(self, submesh_shape: MeshShape, offset: MeshCoordinate | None = None) -> "MeshDevice":
        """It is timed as if it lay at the board's corner."""
        reach = [size + start for size, start in zip(submesh_shape, offset or [0] * len(submesh_shape), strict=True)]
        if not self.shape.holds(MeshShape(reach)):
            raise Error(f"{submesh_shape}{f' at {offset}' if offset else ''} is no part of {self.shape}")
        self._submeshes.append(MeshDevice(submesh_shape, self.l1_small_size, self._dispatch))
        session.devices.append(self._submeshes[-1])
        return self._submeshes[-1]

    def create_submeshes(self, submesh_shape: MeshShape) -> list["MeshDevice"]:
        sides = zip(self.shape.rows_and_columns(), submesh_shape.rows_and_columns(), strict=True)
        if any(whole % part for whole, part in sides):
            raise Error(f"{self.shape} does not divide into parts of {submesh_shape}")
        return [self.create_submesh(submesh_shape) for _ in range(self.get_num_devices() // submesh_shape.mesh_size())]

    def get_submeshes(self) -> list["MeshDevice"]:
        return list(self._submeshes)

    def enable_program_cache(self) -> None:
        """Compiling kernels is not timed, so the cache changes nothing."""

    clear_program_cache = disable_and_clear_program_cache = enable_program_cache

    def note_call(self, is_setup: bool) -> None:
        """Calls that are marked as setup, and that no other op precedes, end with a signpost."""
        if is_setup and not self.native.steps():
            self._has_only_setup = True
        elif self._has_only_setup and not is_setup:
            self._has_only_setup = False
            self.native.signpost()

    def profile(self) -> Profile:
        return Profile(self.native.profile(session.name))


Device = MeshDevice


def _board() -> dict[str, Any]:
    return _native.ScriptDevice(current_options({}), "").facts()


def GetNumAvailableDevices() -> int:
    return _native.board_chips(current_options({}))


def GetNumPCIeDevices() -> int:
    return int(_board()["host_chips"])


def get_device_ids() -> list[int]:
    return list(range(GetNumAvailableDevices()))


def get_arch_name() -> str:
    return str(_board()["architecture"])


def is_wormhole_b0(device: MeshDevice | None = None) -> bool:
    return (device.arch() if device else Arch(get_arch_name())) == Arch.WORMHOLE_B0


def is_blackhole(device: MeshDevice | None = None) -> bool:
    return (device.arch() if device else Arch(get_arch_name())) == Arch.BLACKHOLE


get_num_devices = GetNumAvailableDevices
get_num_pcie_devices = GetNumPCIeDevices


def open_device(
    *,
    device_id: int = 0,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    num_command_queues: int = 1,
    dispatch_core_config: DispatchCoreConfig | None = None,
) -> MeshDevice:
    """A trace's size is not modelled. A device that is still open is given again, unless its board has changed."""
    if not 0 <= device_id < GetNumAvailableDevices():
        raise Error(f"device_id must be below {GetNumAvailableDevices()}, the board's number of chips, not {device_id}")
    still_open = [each for each in session.devices if each.is_open and each.options == current_options({})]
    same = [each for each in still_open if each.id() == device_id]
    if same:
        return same[-1]
    session.devices = [*still_open, MeshDevice(MeshShape(1, 1), l1_small_size, dispatch_core_config, device_id)]
    return session.devices[-1]


def close_device(device: MeshDevice) -> None:
    for each in (device, *device.get_submeshes()):
        each.native.close()


def CreateDevice(
    device_id: int,
    num_command_queues: int = 1,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    dispatch_core_config: DispatchCoreConfig | None = None,
) -> MeshDevice:
    return open_device(device_id=device_id, l1_small_size=l1_small_size, dispatch_core_config=dispatch_core_config)


def CreateDevices(device_ids: Sequence[int], *args: Any, **kwargs: Any) -> dict[int, MeshDevice]:
    return {each: CreateDevice(each, *args, **kwargs) for each in device_ids}


def CloseDevices(devices: Mapping[int, MeshDevice]) -> None:
    for device in devices.values():
        close_device(device)


def SetDefaultDevice(device: MeshDevice | None) -> None:
    session.default_device = device


def GetDefaultDevice() -> MeshDevice | None:
    return session.default_device


def set_fabric_config(
    config: FabricConfig, reliability_mode: FabricReliabilityMode = FabricReliabilityMode.STRICT_INIT
) -> None:
    session.fabric = config


def get_fabric_config() -> FabricConfig:
    return session.fabric


def open_mesh_device(
    mesh_shape: MeshShape | None = None,
    l1_small_size: int = 0,
    trace_region_size: int = 0,
    num_command_queues: int = 1,
    dispatch_core_config: DispatchCoreConfig | None = None,
    offset: MeshCoordinate | None = None,
    physical_device_ids: Sequence[int] = (),
) -> MeshDevice:
    """Without a shape, it is the whole board. Whichever chips are named, it is timed at the board's corner."""
    shape = MeshShape(_board()["mesh"]) if mesh_shape is None else mesh_shape
    session.devices = [MeshDevice(shape, l1_small_size, dispatch_core_config)]
    return session.devices[0]


close_mesh_device = CloseDevice = close_device


@contextmanager
def _closing(device: MeshDevice) -> Iterator[MeshDevice]:
    try:
        yield device
    finally:
        close_device(device)


def manage_device(device_id: int) -> AbstractContextManager[MeshDevice]:
    return _closing(open_device(device_id=device_id))


def create_mesh_device(*args: Any, **kwargs: Any) -> AbstractContextManager[MeshDevice]:
    return _closing(open_mesh_device(*args, **kwargs))


def used_devices() -> list[MeshDevice]:
    return [each for each in session.devices if each.native.all_steps()]


def profile() -> Profile:
    """Of the last device to be opened that ran an op: its ops after the last signpost. TTNN has no such function."""
    if not session.devices:
        raise Error(f"{session.name} opened no device")
    return (used_devices() or session.devices)[-1].profile()


def begin_trace_capture(mesh_device: MeshDevice, *, cq_id: int | None = None) -> int:
    return mesh_device.native.begin_capture()


def end_trace_capture(mesh_device: MeshDevice, trace_id: int, *, cq_id: int | None = None) -> None:
    mesh_device.native.end_capture(trace_id)


def is_trace_capture_active(device: MeshDevice) -> bool:
    return device.native.is_capturing()


def execute_trace(mesh_device: MeshDevice, trace_id: int, *, cq_id: int | None = None, blocking: bool = True) -> None:
    mesh_device.native.execute_trace(trace_id, session.computes_values)


def release_trace(mesh_device: MeshDevice, trace_id: int) -> None:
    mesh_device.native.release_trace(trace_id)


__getattr__ = from_package("device")
