"""A tensor, on the host or on the device."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np

from tensim import _native, ttnn
from tensim.errors import Error
from tensim.graph.core import Array
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.memory import MemoryConfig, Spec
from tensim.ttnn.meshes import Placement
from tensim.ttnn.names import Suggesting
from tensim.ttnn.settings import printing
from tensim.ttnn.types import TILE_SIZE, DataType, Layout, Shape, StorageType, Tile, element_size


def _call(function: str, *args: Any) -> "Tensor":
    return cast(Tensor, getattr(ttnn, function)(*args))


def _method(function: str) -> Callable[..., Any]:
    def method(self: "Tensor", *args: Any, **kwargs: Any) -> Any:
        return getattr(ttnn, function)(self, *args, **kwargs)

    return method


def _from_array(
    tensor: Any,
    data_type: DataType | None = None,
    device: MeshDevice | None = None,
    layout: Layout | None = None,
    mem_config: MemoryConfig | None = None,
    tile: Tile | None = None,
    **more: Any,
) -> Any:
    return ttnn.from_torch(tensor, data_type, device=device, layout=layout, memory_config=mem_config, **more)


def _from_list(
    data: Sequence[float],
    shape: Sequence[int],
    data_type: DataType,
    layout: Layout,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    tile: Tile | None = None,
    pad_value: float = 0,
) -> Any:
    return ttnn.from_buffer(data, shape, data_type, device, layout, memory_config)


class Tensor(Suggesting):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """From a tensor of PyTorch or NumPy, from a flat list and a shape, or from another Tensor."""
        first = args[0] if args else kwargs.get("data")
        make = _from_list if isinstance(first, Sequence) else _from_array
        made = first if isinstance(first, Tensor) else make(*args, **kwargs)
        self.become(made.native, made.device())

    @staticmethod
    def of(native: _native.ScriptTensor, device: MeshDevice | None = None) -> "Tensor":
        tensor = Tensor.__new__(Tensor)
        tensor.become(native, device)
        return tensor

    def become(self, native: _native.ScriptTensor, device: MeshDevice | None) -> None:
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

    @property
    def tile(self) -> Tile:
        return Tile([TILE_SIZE, TILE_SIZE])

    def get_tile(self) -> Tile:
        return self.tile

    def logical_shape(self) -> Shape:
        return self.shape

    def logical_volume(self) -> int:
        return math.prod(self.shape)

    def volume(self) -> int:
        return math.prod(self.padded_shape)

    def element_size(self) -> int:
        return element_size(self.dtype)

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

    def to(self, target: MeshDevice | Layout, mem_config: MemoryConfig | None = None, cq_id: int = 0) -> "Tensor":
        if isinstance(target, Layout):
            return _call("to_layout", self, target)
        return ttnn.to_device(self, target, mem_config)

    def reshape(self, *shape: Any) -> "Tensor":
        return _call("reshape", self, shape if isinstance(shape[0], int) else shape[0])

    def item(self) -> float:
        if self.logical_volume() != 1:
            raise Error(f"item takes a tensor of one element, not {list(self.shape)}")
        return cast(float, self.values().item())

    def to_torch(self, mesh_composer: Placement | None = None) -> Any:
        return ttnn.to_torch(self, mesh_composer=mesh_composer)

    def to_numpy(self, mesh_composer: Placement | None = None) -> Array:
        """NumPy has no bfloat16, so that is widened."""
        whole = ttnn.transfers.joined(self, mesh_composer)
        return whole.astype(self.dtype.host_name if self.dtype.is_integer else np.float32)

    def to_list(self) -> Any:
        return self.to_numpy().tolist()

    def unpad(self, start: Sequence[int], end: Sequence[int]) -> "Tensor":
        return self[tuple(map(slice, start, end))]

    def __getitem__(self, index: Any) -> "Tensor":
        given = list(index) if isinstance(index, tuple) else [index]
        at = given.index(...) if ... in given else len(given)
        given[at : at + 1] = [slice(None)] * (len(self.shape) - len(given) + (at < len(given)))
        if len(given) != len(self.shape):
            raise IndexError(f"too many indices for a tensor of {list(self.shape)}")
        taken = [range(size)[each] for size, each in zip(self.shape, given, strict=True)]
        if not self._device:
            parts = [np.asarray(part[tuple(given)]) for part in ttnn.transfers.on_each_chip(self)]
            return ttnn.transfers.from_arrays(parts, self.dtype, self.layout, None, None)
        runs = [each if isinstance(each, range) else range(each, each + 1) for each in taken]
        part = _call("slice", self, [run.start for run in runs], [run.stop for run in runs], [run.step for run in runs])
        return _call("reshape", part, [len(each) for each in taken if isinstance(each, range)])

    def __rsub__(self, other: float) -> "Tensor":
        return _call("subtract", other, self)

    def __repr__(self) -> str:
        values = np.array2string(self.shards()[0], separator=", ", prefix="ttnn.Tensor(", **printing)
        form = f"dtype=DataType::{self.dtype.name}, layout=Layout::{self.layout.name}"
        return f"ttnn.Tensor({values}, shape={self.shape}, {form})"

    cpu = _method("from_device")
    __hash__ = object.__hash__
    __add__ = __radd__ = _method("add")
    __mul__ = __rmul__ = _method("multiply")
    __sub__ = _method("subtract")
    __truediv__ = _method("divide")
    __rtruediv__ = _method("rdiv")
    __matmul__ = _method("matmul")
    __neg__ = _method("neg")
    __eq__ = _method("eq")
    __ne__ = _method("ne")
    __lt__ = _method("lt")
    __le__ = _method("le")
    __gt__ = _method("gt")
    __ge__ = _method("ge")


get_memory_config = Tensor.memory_config
is_sharded = Tensor.is_sharded


def has_storage_type_of(tensor: Tensor, storage_type: StorageType) -> bool:
    return tensor.storage_type() == storage_type


def is_tensor_storage_on_device(tensor: Tensor) -> bool:
    return has_storage_type_of(tensor, StorageType.DEVICE)


def has_tile_padding(tensor: Tensor, *, dim: int | None = None) -> bool:
    padded = tensor.padded_shape[-len(tensor.shape) :]
    return tensor.shape != padded if dim is None else tensor.shape[dim] != padded[dim]
