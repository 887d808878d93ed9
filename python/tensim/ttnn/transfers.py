"""Making tensors, and moving them between the host and the device."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from tensim import _native
from tensim.graph.core import Array
from tensim.ttnn.calls import caller, operation, require
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.memory import DRAM_MEMORY_CONFIG, MemoryConfig, Spec
from tensim.ttnn.meshes import MeshShape, Placement
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.types import DataType, Layout, Shape

_TORCH_TYPES = {
    DataType.FLOAT32: "float32",
    DataType.BFLOAT16: "bfloat16",
    DataType.BFLOAT8_B: "float32",
    DataType.BFLOAT4_B: "float32",
    DataType.INT32: "int32",
    DataType.UINT32: "uint32",
    DataType.UINT16: "uint16",
    DataType.UINT8: "uint8",
}


def on_host(spec: Spec, values: Sequence[Array], chips: int = 1, *, rounds: bool = False) -> Tensor:
    """There are values for each chip, or one array for all, or none."""
    arrays = [np.asarray(each, order="C") for each in values] if session.computes_values else []
    return Tensor(_native.ScriptTensor(spec.fields(), arrays, chips, rounds))


def _from_arrays(
    parts: Sequence[Array],
    dtype: DataType,
    layout: Layout | None,
    device: MeshDevice | None,
    memory: MemoryConfig | None,
) -> Tensor:
    spec = Spec(Shape(parts[0].shape), dtype, layout or (Layout.TILE if dtype.is_block else Layout.ROW_MAJOR))
    if dtype.is_integer and session.computes_values:
        parts = [part.astype(np.int64).astype(_TORCH_TYPES[dtype]) for part in parts]
    tensor = on_host(spec, parts, len(parts), rounds=True)
    return to_device(tensor, device, memory) if device else tensor


@operation
def from_torch(
    tensor: Any,
    dtype: DataType | None = None,
    *,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    mesh_mapper: Placement | None = None,
) -> Tensor:
    own = str(tensor.dtype).removeprefix("torch.")
    usual = {"float16": DataType.BFLOAT16, "int64": DataType.UINT32, "bool": DataType.UINT8}
    dtype = dtype or usual.get(own) or DataType.__members__.get(own.upper())
    require(dtype, f"the device has no {own}, so give a dtype")
    assert dtype
    array = (tensor.detach().float() if tensor.is_floating_point() else tensor).numpy()
    return _from_arrays(mesh_mapper.split(array) if mesh_mapper else [array], dtype, layout, device, memory_config)


@operation
def from_host_shards(tensors: Sequence[Tensor], mesh_shape: MeshShape) -> Tensor:
    require(len(tensors) == mesh_shape.mesh_size(), f"it needs a tensor for each chip of {mesh_shape}")
    require(
        all(each.spec == tensors[0].spec and not each.device() for each in tensors), "they must be alike, on the host"
    )
    return on_host(tensors[0].spec, [each.values() for each in tensors], len(tensors))


def _on_each_chip(tensor: Tensor) -> list[Array]:
    shards = from_device(tensor).shards()
    return [shards[chip % len(shards)] for chip in range(tensor.chips)]


@operation
def get_device_tensors(tensor: Tensor) -> list[Tensor]:
    """They are copies on the host."""
    return [on_host(tensor.spec, [part]) for part in _on_each_chip(tensor)]


@operation
def to_torch(
    tensor: Tensor, dtype: Any = None, *, torch_rank: int | None = None, mesh_composer: Placement | None = None
) -> Any:
    import torch

    require(mesh_composer or tensor.chips == 1, "a tensor on several chips needs a mesh_composer")
    parts = _on_each_chip(tensor)
    whole = mesh_composer.join(parts) if mesh_composer else parts[0]
    result = torch.tensor(whole).to(getattr(torch, _TORCH_TYPES[tensor.dtype]))
    return result.reshape(whole.shape[-(torch_rank or 0) :]).to(dtype or result.dtype)


@operation
def to_device(tensor: Tensor, device: MeshDevice, memory_config: MemoryConfig | None = None) -> Tensor:
    if tensor.device():
        return tensor
    memory = memory_config or DRAM_MEMORY_CONFIG
    return Tensor(tensor.native.to_device(device.native, memory.fields(), caller()), device)


@operation
def from_device(tensor: Tensor, blocking: bool = True) -> Tensor:
    return Tensor(tensor.native.from_device(session.computes_values))


@operation
def copy_host_to_device_tensor(host_tensor: Tensor, device_tensor: Tensor, cq_id: int | None = None) -> None:
    host_tensor.native.copy_to(device_tensor.native)


@operation
def deallocate(tensor: Tensor, force: bool = True) -> None:
    tensor.deallocate(force)


@operation
def full(
    shape: Sequence[int],
    fill_value: float,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    array = np.broadcast_to(np.float64(fill_value), tuple(shape))
    return _from_arrays([array], dtype or DataType.BFLOAT16, layout, device, memory_config)


@operation
def zeros(shape: Sequence[int], *args: Any, **kwargs: Any) -> Tensor:
    return full(shape, 0, *args, **kwargs)


@operation
def ones(shape: Sequence[int], *args: Any, **kwargs: Any) -> Tensor:
    return full(shape, 1, *args, **kwargs)


def _filled(values: Tensor, memory: MemoryConfig) -> Tensor:
    noted = caller("making the values is timed as a copy")
    return cast(Tensor, _native.call_function("clone", (values,), {"memory_config": memory}, noted))


@operation
def zeros_like(tensor: Tensor) -> Tensor:
    return _filled(zeros(tensor.shape, tensor.dtype, tensor.layout, tensor.on_device()), tensor.memory_config())


empty = allocate_tensor_on_device = zeros


@operation
def arange(
    *bounds: int,
    dtype: DataType = DataType.BFLOAT16,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig = DRAM_MEMORY_CONFIG,
    layout: Layout = Layout.ROW_MAJOR,
    **named: int,
) -> Tensor:
    given = dict(
        zip(("end",) if len(bounds) == 1 and "end" not in named else ("start", "end", "step"), bounds, strict=False)
    )
    given |= named
    array = np.arange(given.get("start", 0), given["end"], given.get("step", 1))
    return _from_arrays([array], dtype, layout, device, memory_config)


@operation
def rand(
    shape: Sequence[int],
    device: MeshDevice,
    *,
    dtype: DataType = DataType.BFLOAT16,
    layout: Layout = Layout.TILE,
    memory_config: MemoryConfig = DRAM_MEMORY_CONFIG,
    low: float = 0.0,
    high: float = 1.0,
    seed: int = 0,
) -> Tensor:
    """The host draws them, so they are not the card's numbers."""
    array = np.random.default_rng(seed or None).uniform(low, high, tuple(shape))
    return _filled(_from_arrays([array], dtype, layout, device, None), memory_config)
