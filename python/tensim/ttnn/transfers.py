"""Moving tensors between PyTorch or NumPy, the host and the device."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tensim import _native
from tensim.graph.core import Array
from tensim.ttnn.calls import caller, operation, require
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.memory import DRAM_MEMORY_CONFIG, MemoryConfig, Spec
from tensim.ttnn.meshes import MeshShape, Placement
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.types import DataType, Layout, Shape, Tile

# For the types that the device does not have.
_NEAREST_TYPES = {
    "float16": DataType.BFLOAT16,
    "int64": DataType.UINT32,
    "int16": DataType.UINT16,
    "bool": DataType.UINT8,
}


def on_host(spec: Spec, values: Sequence[Array], chips: int = 1, *, rounds: bool = False) -> Tensor:
    """There are values for each chip, or one array for all, or none."""
    distinct = {id(each): each for each in values if session.computes_values}
    for key, array in distinct.items():
        is_cast = rounds and spec.dtype.is_integer
        distinct[key] = np.asarray(array.astype(np.int64).astype(spec.dtype.host_name) if is_cast else array, order="C")
    arrays = [distinct[id(each)] for each in values if distinct]
    return Tensor.of(_native.ScriptTensor(spec.fields(), arrays, chips, rounds))


def from_arrays(
    parts: Sequence[Array],
    dtype: DataType,
    layout: Layout | None,
    device: MeshDevice | None,
    memory: MemoryConfig | None,
) -> Tensor:
    spec = Spec(Shape(parts[0].shape), dtype, layout or (Layout.TILE if dtype.is_block else Layout.ROW_MAJOR))
    tensor = on_host(spec, parts, len(parts), rounds=True)
    return to_device(tensor, device, memory) if device else tensor


def _array_of(tensor: Any) -> Array:
    if not session.computes_values:
        return np.broadcast_to(np.float32(0), tuple(tensor.shape))
    if isinstance(tensor, np.ndarray):
        return tensor if tensor.dtype.kind in "biuf" else tensor.astype(np.float32)
    require(not tensor.is_meta, "a tensor on PyTorch's meta device has no values. With --no-values it needs none")
    return np.asarray((tensor.detach().float() if tensor.is_floating_point() else tensor).numpy())


@operation
def from_torch(
    tensor: Any,
    dtype: DataType | None = None,
    *,
    spec: Spec | None = None,
    tile: Tile | None = None,
    pad_value: float | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    mesh_mapper: Placement | None = None,
    preserve_nan_values: bool = False,
    enable_bfloat_opt: bool = False,
) -> Any:
    """Ops compute from a tensor's elements alone, so the value of its padding changes nothing."""
    if tensor is None:
        return None
    if isinstance(tensor, Tensor) or not (hasattr(tensor, "shape") and hasattr(tensor, "dtype")):
        raise TypeError(f"ttnn.from_torch: it takes a tensor of PyTorch or NumPy, not a {type(tensor).__name__}")
    if spec:
        require(not (dtype or layout or memory_config), "with a spec, it takes no dtype, layout or memory_config")
        require(spec.shape == tuple(tensor.shape), f"the spec is of {spec.shape}, and the tensor {list(tensor.shape)}")
        dtype, layout, memory_config = spec.dtype, spec.layout, spec.memory
    own = str(tensor.dtype).removeprefix("torch.")
    dtype = dtype or _NEAREST_TYPES.get(own) or DataType.__members__.get(own.upper())
    require(dtype, f"the device has no {own}, so give a dtype")
    assert dtype
    array = _array_of(tensor)
    return from_arrays(mesh_mapper.split(array) if mesh_mapper else [array], dtype, layout, device, memory_config)


@operation
def from_host_shards(tensors: Sequence[Tensor], mesh_shape: MeshShape) -> Tensor:
    require(len(tensors) == mesh_shape.mesh_size(), f"it needs a tensor for each chip of {mesh_shape}")
    require(
        all(each.spec == tensors[0].spec and not each.device() for each in tensors), "they must be alike, on the host"
    )
    return on_host(tensors[0].spec, [each.values() for each in tensors], len(tensors))


def on_each_chip(tensor: Tensor) -> list[Array]:
    shards = from_device(tensor).shards()
    return [shards[chip % len(shards)] for chip in range(tensor.chips)]


def joined(tensor: Tensor, composer: Placement | None) -> Array:
    require(composer or tensor.chips == 1, "a tensor on several chips needs a mesh_composer")
    parts = on_each_chip(tensor)
    return composer.join(parts) if composer else parts[0]


@operation
def get_device_tensors(tensor: Tensor) -> list[Tensor]:
    """They are copies on the host."""
    return [on_host(tensor.spec, [part]) for part in on_each_chip(tensor)]


@operation
def distribute_tensor(tensor: Tensor, mapper: Placement, mesh_device: MeshDevice | None = None) -> Tensor:
    require(not tensor.device() and tensor.chips == 1, "the tensor must be whole, and on the host")
    return from_arrays(mapper.split(tensor.values()), tensor.dtype, tensor.layout, mesh_device, None)


@operation
def aggregate_tensor(tensor: Tensor, composer: Placement) -> Tensor:
    return from_arrays([joined(tensor, composer)], tensor.dtype, tensor.layout, None, None)


def ttnn_dtype_to_torch_dtype(dtype: DataType) -> Any:
    import torch

    return getattr(torch, dtype.host_name)


@operation
def to_torch(
    tensor: Tensor,
    dtype: Any = None,
    *,
    torch_rank: int | None = None,
    mesh_composer: Placement | None = None,
    device: MeshDevice | None = None,
) -> Any:
    import torch

    whole = joined(tensor, mesh_composer)
    result = torch.tensor(whole).to(ttnn_dtype_to_torch_dtype(tensor.dtype))
    if torch_rank is not None and torch_rank < whole.ndim:
        result = result.reshape(Shape(whole.shape).to_rank(torch_rank))
    return result.to(dtype or result.dtype)


@operation
def to_device(tensor: Tensor, device: MeshDevice, memory_config: MemoryConfig | None = None) -> Tensor:
    if tensor.device():
        return tensor
    memory = memory_config or DRAM_MEMORY_CONFIG
    return Tensor.of(tensor.native.to_device(device.native, memory.fields(), caller()), device)


@operation
def from_device(tensor: Tensor, blocking: bool = True) -> Tensor:
    return Tensor.of(tensor.native.from_device(session.computes_values))


@operation
def copy_host_to_device_tensor(host_tensor: Tensor, device_tensor: Tensor, cq_id: int | None = None) -> None:
    host_tensor.native.copy_to(device_tensor.native)


@operation
def copy_device_to_host_tensor(
    device_tensor: Tensor, host_tensor: Tensor, blocking: bool = True, cq_id: int | None = None
) -> None:
    device_tensor.on_device()
    read = from_device(device_tensor)
    require(not host_tensor.device(), "the second tensor must be on the host")
    require(read.spec == host_tensor.spec, "the two tensors must have the same shape, dtype and layout")
    host_tensor.become(read.native, None)


@operation
def deallocate(tensor: Tensor, force: bool = True) -> None:
    tensor.deallocate(force)
