"""The times of a script's ops, for the script itself to read, and its signposts."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary

from tensim.errors import Error
from tensim.profiles import Op, Profile
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.names import from_package


@dataclass
class _Marks:
    """Each counts the calls that the device had run by then."""

    started: int | None = None
    stopped: int | None = None
    previous_read: int = 0
    latest_read: int = 0


_marks: WeakKeyDictionary[MeshDevice, _Marks] = WeakKeyDictionary()


def _marks_of(device: MeshDevice) -> _Marks:
    return _marks.setdefault(device, _Marks())


def _ops_between(device: MeshDevice, first: int, end: int) -> list[Op]:
    return Profile(device.native.profile_between(session.name, first, end)).ops if first < end else []


def start(device: MeshDevice) -> None:
    marks = _marks_of(device)
    marks.started, marks.stopped = device.native.all_steps(), None


def stop(device: MeshDevice) -> None:
    _marks_of(device).stopped = device.native.all_steps()


def get_report(device: MeshDevice) -> list[dict[str, Any]]:
    """A row for each device op between `start` and `stop`: its kernel's `duration_us`, and the fields of tensim.Op."""
    marks = _marks_of(device)
    if marks.started is None or marks.stopped is None:
        raise Error("ttnn.experimental.profiler.get_report: call start and then stop on this device first")
    ops = _ops_between(device, marks.started, marks.stopped)
    return [vars(op) | {"duration_us": op.kernel_ns / 1000} for op in ops]


def ReadDeviceProfiler(device: MeshDevice) -> None:
    marks = _marks_of(device)
    marks.previous_read, marks.latest_read = marks.latest_read, device.native.all_steps()


def _program(device: MeshDevice, number: int, op: Op) -> SimpleNamespace:
    cycles_per_ns = device.native.facts()["clock_mhz"] / 1000
    kernel = SimpleNamespace(
        start_timestamp=round(op.start_ns * cycles_per_ns),
        end_timestamp=round((op.start_ns + op.kernel_ns) * cycles_per_ns),
        duration=round(op.kernel_ns),
    )
    return SimpleNamespace(
        program_execution_uid=SimpleNamespace(runtime_id=number),
        program_analyses_results={"DEVICE KERNEL DURATION [ns]": kernel},
        core_count=op.cores,
        num_available_cores=device.core_grid.num_cores,
    )


def _perf_data(only_latest: bool) -> dict[int, list[SimpleNamespace]]:
    by_chip: dict[int, list[SimpleNamespace]] = {}
    for device in session.devices:
        marks = _marks_of(device)
        ops = _ops_between(device, marks.previous_read if only_latest else 0, marks.latest_read)
        if ops:
            programs = [_program(device, number, op) for number, op in enumerate(ops, 1)]
            by_chip |= dict.fromkeys(device.get_device_ids(), programs)
    return by_chip


def get_latest_programs_perf_data() -> dict[int, list[SimpleNamespace]]:
    """For each chip, the device ops between the last two calls of ReadDeviceProfiler."""
    return _perf_data(only_latest=True)


def get_all_programs_perf_data() -> dict[int, list[SimpleNamespace]]:
    return _perf_data(only_latest=False)


def tracy_message(source: str, color: int = 0) -> None:
    if "TT_SIGNPOST" in source:
        for device in session.devices:
            device.native.signpost()


def start_tracy_zone(source: str, functName: str, lineNum: int, color: int = 0) -> None:
    """Zones and frames are of the host's time, which is not simulated."""


def stop_tracy_zone(name: str = "", color: int = 0) -> None:
    pass


def tracy_frame() -> None:
    pass


__getattr__ = from_package("profiler")
