"""A tensor, on the host or on the device."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, cast

import numpy as np

from tensim import _native, ttnn
from tensim.errors import Error
from tensim.graph.core import Array
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.memory import MemoryConfig, Spec
from tensim.ttnn.types import DataType, Layout, Shape, StorageType


def _call(function: str, *args: Any) -> "Tensor":
    return cast(Tensor, getattr(ttnn, function)(*args))


def _method(function: str) -> Callable[..., Any]:
    def method(self: "Tensor", *args: Any, **kwargs: Any) -> Any:
        return getattr(ttnn, function)(self, *args, **kwargs)

    return method


class Tensor:
    def __init__(self, native: _native.ScriptTensor, device: MeshDevice | None = None) -> None:
        self.native = native
        self.chips = native.chips()
        self._device = device

    @cached_property
    def spec(self) -> Spec:
        return Spec.of(self.native.spec())

    @property
    def shape(self) -> Shape:
        return self.spec.shape

    @property
    def padded_shape(self) -> Shape:
        return Shape(self.native.padded_shape()) if self.layout == Layout.TILE else self.shape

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
        return self.native.is_allocated()

    def deallocate(self, force: bool = False) -> None:
        self.native.deallocate(bool(force))

    def on_device(self) -> MeshDevice:
        """Its device, for an op that needs it there."""
        self.native.check_live()
        assert self._device
        return self._device

    def values(self) -> Array:
        """As float32 or int64."""
        first, *others = self.shards()
        if not all(np.array_equal(first, other, equal_nan=True) for other in others):
            raise Error("the chips hold different values, and this needs one for all")
        return first

    def shards(self) -> list[Array]:
        """For each chip, or one for all."""
        arrays = self.native.arrays(session.computes_values)
        return arrays or [np.zeros(self.shape, np.int64 if self.dtype.is_integer else np.float32)]

    def to(self, target: MeshDevice | Layout, mem_config: MemoryConfig | None = None) -> "Tensor":
        if isinstance(target, Layout):
            return _call("to_layout", self, target)
        return ttnn.to_device(self, target, mem_config)

    def reshape(self, *shape: Any) -> "Tensor":
        return _call("reshape", self, shape if isinstance(shape[0], int) else shape[0])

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
        part = _call("slice", self, [run.start for run in runs], [run.stop for run in runs], [run.step for run in runs])
        return _call("reshape", part, [len(each) for each in taken if isinstance(each, range)])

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
