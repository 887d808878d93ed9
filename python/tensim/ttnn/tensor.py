"""A tensor, on the host or on the device."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tensim import ttnn
from tensim.errors import Error
from tensim.graph.core import Array
from tensim.ttnn.allocator import Allocation
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.memory import MemoryConfig, Spec
from tensim.ttnn.recording import View
from tensim.ttnn.types import DataType, Layout, Shape, StorageType


def _method(function: str) -> Callable[..., Any]:
    def method(self: "Tensor", *args: Any, **kwargs: Any) -> Any:
        return getattr(ttnn, function)(self, *args, **kwargs)

    return method


class Tensor:
    def __init__(
        self, spec: Spec, view: View, device: MeshDevice | None = None, allocation: Allocation | None = None
    ) -> None:
        self.spec = spec
        self.view = view
        self.allocation = allocation
        self._device = device
        self.chips = device.get_num_devices() if device else 1
        if allocation:
            allocation.owners += 1

    def __del__(self) -> None:
        self.deallocate(force=False)

    @property
    def shape(self) -> Shape:
        return self.spec.shape

    @property
    def padded_shape(self) -> Shape:
        return self.spec.padded_shape

    @property
    def dtype(self) -> DataType:
        return self.spec.dtype

    @property
    def layout(self) -> Layout:
        return self.spec.layout

    def get_dtype(self) -> DataType:
        return self.dtype

    def get_layout(self) -> Layout:
        return self.layout

    def memory_config(self) -> MemoryConfig:
        return self.spec.memory

    def is_sharded(self) -> bool:
        return self.spec.memory.is_sharded()

    def storage_type(self) -> StorageType:
        return StorageType.DEVICE if self._device else StorageType.HOST

    def device(self) -> MeshDevice | None:
        return self._device

    def is_allocated(self) -> bool:
        return self._device is None or (self.allocation is not None and self.allocation.is_live)

    def deallocate(self, force: bool = False) -> None:
        if self.allocation:
            self.allocation.owners -= 1
            if force or self.allocation.owners == 0:
                self.allocation.free()
            self.allocation = None

    def on_device(self) -> MeshDevice:
        """Its device, for an op that needs it there."""
        if self._device is None:
            raise Error("its tensors must be on the device, and one is on the host")
        if not self.is_allocated():
            raise Error("one of its tensors has been deallocated")
        return self._device

    def values(self) -> Array:
        """As float32 or int64."""
        first, *others = self.shards()
        if not all(np.array_equal(first, other, equal_nan=True) for other in others):
            raise Error("the chips hold different values, and this needs one for all")
        return first

    def shards(self) -> list[Array]:
        """For each chip, or one for all."""
        if self._device:
            self.on_device().check_not_capturing("reading a tensor")
        if not session.computes_values:
            return [np.zeros(self.shape, np.int64 if self.dtype.is_integer else np.float32)]
        values = self.view.values()
        if values is None:
            raise Error("the tensor holds nothing until its trace has run")
        return values

    def to(self, target: MeshDevice | Layout, mem_config: MemoryConfig | None = None) -> "Tensor":
        return ttnn.to_layout(self, target) if isinstance(target, Layout) else ttnn.to_device(self, target, mem_config)

    def reshape(self, *shape: Any) -> "Tensor":
        return ttnn.reshape(self, shape if isinstance(shape[0], int) else shape[0])

    def item(self) -> float:
        return float(self.values().item())

    def __getitem__(self, index: Any) -> "Tensor":
        given = list(index) if isinstance(index, tuple) else [index]
        at = given.index(...) if ... in given else len(given)
        given[at : at + 1] = [slice(None)] * (len(self.shape) - len(given) + (at < len(given)))
        if len(given) != len(self.shape):
            raise IndexError(f"too many indices for a tensor of {list(self.shape)}")
        taken = [range(size)[each] for size, each in zip(self.shape, given, strict=True)]
        runs = [each if isinstance(each, range) else range(each, each + 1) for each in taken]
        part = ttnn.slice(self, [run.start for run in runs], [run.stop for run in runs], [run.step for run in runs])
        return ttnn.reshape(part, [len(each) for each in taken if isinstance(each, range)])

    def __repr__(self) -> str:
        values = np.array2string(self.shards()[0], precision=4, separator=", ", prefix="ttnn.Tensor(")
        form = f"dtype=DataType::{self.dtype.name}, layout=Layout::{self.layout.name}"
        return f"ttnn.Tensor({values}, shape={self.shape}, {form})"

    cpu = _method("from_device")
    to_torch = _method("to_torch")
    __add__ = __radd__ = _method("add")
    __mul__ = __rmul__ = _method("multiply")
    __sub__ = _method("subtract")
    __truediv__ = _method("divide")
    __matmul__ = _method("matmul")
    __neg__ = _method("neg")
    __eq__ = _method("eq")
    __ne__ = _method("ne")
    __lt__ = _method("lt")
    __le__ = _method("le")
    __gt__ = _method("gt")
    __ge__ = _method("ge")
