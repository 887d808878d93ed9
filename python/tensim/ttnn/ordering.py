"""Events and semaphores. Every call has ended by the time that it returns, so there is nothing to wait for."""

from collections.abc import Sequence
from dataclasses import dataclass

from tensim.ttnn.configs import Config
from tensim.ttnn.cores import CoreRangeSet
from tensim.ttnn.device import MeshDevice
from tensim.ttnn.types import BufferType


@dataclass
class SubDeviceId(Config):
    number: int


class MeshEvent:
    pass


class GlobalSemaphore(Config):
    """A collective's kernels have semaphores of their own. Its few bytes of L1 are not counted."""


def synchronize_device(
    device: MeshDevice, cq_id: int | None = None, sub_device_ids: Sequence[SubDeviceId] = ()
) -> None:
    pass


def record_event(
    mesh_device: MeshDevice, cq_id: int | None = None, sub_device_ids: Sequence[SubDeviceId] = ()
) -> MeshEvent:
    return MeshEvent()


def wait_for_event(cq_id: int | None = None, mesh_event: MeshEvent | None = None) -> None:
    pass


def event_synchronize(mesh_event: MeshEvent) -> None:
    pass


def create_global_semaphore(
    mesh_device: MeshDevice, cores: CoreRangeSet, initial_value: int, buffer_type: BufferType = BufferType.L1
) -> GlobalSemaphore:
    return GlobalSemaphore()


def reset_global_semaphore_value(global_semaphore: GlobalSemaphore, reset_value: int) -> None:
    pass
