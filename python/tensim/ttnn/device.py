"""The simulated device: opening it, its traces and its profile."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tensim import _native
from tensim.errors import Error
from tensim.options import current_options
from tensim.profiles import Profile
from tensim.ttnn.allocator import Allocation, Allocator
from tensim.ttnn.dispatch import DispatchCoreConfig
from tensim.ttnn.memory import Json, Spec
from tensim.ttnn.meshes import FabricConfig, MeshShape
from tensim.ttnn.recording import Recording, Section, Step, to_json
from tensim.ttnn.types import Arch, BufferType, CoreCoord, CoreGrid, MathFidelity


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
        self.native = _native.ScriptDevice(self.options, dispatch.cores if dispatch else "")
        self._facts = facts = self.native.facts()
        self.shape = shape
        self.rings = self.native.rings(*shape)
        self.links: int = facts["links"]
        self.fabric = session.fabric
        self.l1_small_size = l1_small_size
        self.allocator = Allocator(facts["dram"], facts["l1_reserved"], facts["l1"] - l1_small_size)
        self.recording = Recording()
        self.is_open = True
        self.traces: dict[int, list[Step]] = {}
        self.capture: int | None = None
        self.has_run: set[str] = set()
        self._plans: dict[str, Json] = {}

    def arch(self) -> Arch:
        return Arch(self._facts["architecture"])

    @property
    def highest_fidelity(self) -> MathFidelity:
        """The highest that gives right results with a 32-bit Dst."""
        return MathFidelity.HiFi3 if self._facts["hifi4_erratum"] else MathFidelity.HiFi4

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

    def plan(self, call: str) -> Json:
        if call not in self._plans:
            self._plans[call] = json.loads(self.native.plan(call))
        return self._plans[call]

    def check(self, spec: Spec) -> None:
        if not self.is_open:
            raise Error("the device is closed")
        in_dram = spec.memory.buffer_type == BufferType.DRAM
        spec.check(self.dram_grid_size() if in_dram else self.compute_with_storage_grid_size())

    def allocate(self, spec: Spec) -> Allocation:
        self.check(spec)
        size = self.native.footprint(to_json(spec.json()))
        return (
            self.allocator.in_dram(size) if spec.memory.buffer_type == BufferType.DRAM else self.allocator.in_l1(size)
        )

    def check_not_capturing(self, what: str) -> None:
        if self.capture is not None:
            raise Error(f"{what} is not supported during trace capture")

    def submit(self, step: Step, *, traced: bool = False) -> None:
        if self.capture is not None:
            if step.call not in self.has_run:
                raise Error("its kernels are not on the device yet. Run it once before the trace is captured")
            self.traces[self.capture].append(step)
            return
        if session.computes_values:
            step.evaluate()
        self.has_run.add(step.call)
        self.recording.add(step, traced=traced)

    def profile(self) -> Profile:
        section = self.recording.last_section()
        if section is None:
            raise Error(f"{session.name} ran no op on the device")
        peaks = {"dram_peak": self.allocator.dram_peak, "l1_peak": self.allocator.l1_peak}
        return Profile(
            self.native.profile(to_json(section | peaks | {"name": session.name, "mesh": self.shape._asdict()}))
        )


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
    device.is_open = False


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
        session.devices[-1].recording.sections.append(Section())


def begin_trace_capture(mesh_device: MeshDevice, *, cq_id: int | None = None) -> int:
    mesh_device.check_not_capturing("another capture")
    mesh_device.capture = max(mesh_device.traces, default=-1) + 1
    mesh_device.traces[mesh_device.capture] = []
    return mesh_device.capture


def end_trace_capture(mesh_device: MeshDevice, trace_id: int, *, cq_id: int | None = None) -> None:
    if mesh_device.capture != trace_id:
        raise Error(f"trace {trace_id} is not being captured")
    mesh_device.capture = None


def execute_trace(mesh_device: MeshDevice, trace_id: int, *, cq_id: int | None = None, blocking: bool = True) -> None:
    mesh_device.check_not_capturing("running a trace")
    if trace_id not in mesh_device.traces:
        raise Error(f"there is no trace {trace_id}")
    for step in mesh_device.traces[trace_id]:
        mesh_device.submit(step, traced=True)


def release_trace(mesh_device: MeshDevice, trace_id: int) -> None:
    mesh_device.traces.pop(trace_id, None)
