"""Making tensors, and moving them between the host, the device's memories and its layouts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tensim import _native
from tensim.graph.core import Array
from tensim.ttnn.calls import launch, operation, require
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.memory import DRAM_MEMORY_CONFIG, MemoryConfig, Spec
from tensim.ttnn.recording import Contents, View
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


def _on_host(spec: Spec, values: Array | None) -> Tensor:
    require(spec.layout == Layout.TILE or not spec.dtype.is_block, f"{spec.dtype.name} exists only in TILE_LAYOUT")
    return Tensor(spec.but(memory=DRAM_MEMORY_CONFIG), View(Contents(values=values), spec.shape, spec.shape))


def upload(spec: Spec, values: Array | None, device: MeshDevice) -> Tensor:
    """The values may have another shape than the spec's."""
    device.check_not_capturing("writing a tensor")
    contents = device.recording.new_contents(spec, values)
    device.recording.sections[-1].uploaded.add(contents.number)
    shape = spec.shape if values is None else values.shape
    return Tensor(spec, View(contents, shape, shape), device, device.allocate(spec))


def from_array(
    array: Array, dtype: DataType, layout: Layout | None, device: MeshDevice | None, memory: MemoryConfig | None
) -> Tensor:
    layout = layout or (Layout.TILE if dtype.is_block else Layout.ROW_MAJOR)
    values = None
    if session.computes_values:
        plain = array.astype(np.int64).astype(_TORCH_TYPES[dtype]) if dtype.is_integer else array
        values = _native.rounded(np.asarray(plain, order="C"), dtype.value)
    tensor = _on_host(Spec(Shape(array.shape), dtype, layout), values)
    return to_device(tensor, device, memory) if device else tensor


@operation
def from_torch(
    tensor: Any,
    dtype: DataType | None = None,
    *,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    own = str(tensor.dtype).removeprefix("torch.")
    usual = {"float16": DataType.BFLOAT16, "int64": DataType.UINT32, "bool": DataType.UINT8}
    dtype = dtype or usual.get(own) or DataType.__members__.get(own.upper())
    require(dtype, f"the device has no {own}, so give a dtype")
    assert dtype
    array = (tensor.detach().float() if tensor.is_floating_point() else tensor).numpy()
    return from_array(array, dtype, layout, device, memory_config)


@operation
def to_torch(tensor: Tensor, dtype: Any = None, *, torch_rank: int | None = None) -> Any:
    import torch

    result = torch.tensor(from_device(tensor).values()).to(getattr(torch, _TORCH_TYPES[tensor.dtype]))
    return result.reshape(tensor.shape[-(torch_rank or 0) :]).to(dtype or result.dtype)


@operation
def to_device(tensor: Tensor, device: MeshDevice, memory_config: MemoryConfig | None = None) -> Tensor:
    if tensor.device():
        return tensor
    return upload(tensor.spec.but(memory=memory_config or DRAM_MEMORY_CONFIG), tensor.view.values(), device)


@operation
def from_device(tensor: Tensor, blocking: bool = True) -> Tensor:
    if device := tensor.device():
        device.recording.sections[-1].downloaded.add(tensor.view.contents.number)
    return _on_host(tensor.spec, tensor.values())


@operation
def copy_host_to_device_tensor(host_tensor: Tensor, device_tensor: Tensor, cq_id: int | None = None) -> None:
    device = device_tensor.on_device()
    device.check_not_capturing("writing a tensor")
    require(host_tensor.device() is None, "the first tensor must be on the host")
    same = host_tensor.spec == device_tensor.spec.but(memory=DRAM_MEMORY_CONFIG)
    require(same, "the two tensors must have the same shape, dtype and layout")
    device_tensor.view.contents.values = host_tensor.view.values()
    device.recording.refilled.add(device_tensor.view.contents.number)


@operation
def deallocate(tensor: Tensor, force: bool = True) -> None:
    tensor.deallocate(force)


@operation
def to_memory_config(tensor: Tensor, memory_config: MemoryConfig, dtype: DataType | None = None) -> Tensor:
    wanted = tensor.spec.but(dtype=dtype, memory=memory_config)
    return tensor if wanted == tensor.spec else launch({"ToMemory": {}}, [tensor], wanted)


@operation
def sharded_to_interleaved(input_tensor: Tensor, memory_config: MemoryConfig = DRAM_MEMORY_CONFIG) -> Tensor:
    return to_memory_config(input_tensor, memory_config)


@operation
def interleaved_to_sharded(input_tensor: Tensor, sharded_memory_config: MemoryConfig) -> Tensor:
    return to_memory_config(input_tensor, sharded_memory_config)


@operation
def clone(input: Tensor, *, dtype: DataType | None = None, memory_config: MemoryConfig | None = None) -> Tensor:
    return launch({"ToMemory": {}}, [input], input.spec.but(dtype=dtype, memory=memory_config))


@operation
def to_layout(
    tensor: Tensor, layout: Layout, dtype: DataType | None = None, memory_config: MemoryConfig | None = None
) -> Tensor:
    if tensor.layout == layout:
        return tensor
    dtype = dtype or (DataType.BFLOAT16 if tensor.dtype.is_block else tensor.dtype)
    if tensor.device() is None:
        return from_array(tensor.values(), dtype, layout, None, None)
    params = {"Tilize" if layout == Layout.TILE else "Untilize": {"single_core": False}}
    return launch(params, [tensor], tensor.spec.but(dtype=dtype, layout=layout, memory=memory_config))


@operation
def tilize(input_tensor: Tensor, *, memory_config: MemoryConfig | None = None, dtype: DataType | None = None) -> Tensor:
    return to_layout(input_tensor, Layout.TILE, dtype, memory_config)


@operation
def untilize(input_tensor: Tensor, *, memory_config: MemoryConfig | None = None) -> Tensor:
    return to_layout(input_tensor, Layout.ROW_MAJOR, None, memory_config)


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
    return from_array(array, dtype or DataType.BFLOAT16, layout, device, memory_config)


@operation
def zeros(shape: Sequence[int], *args: Any, **kwargs: Any) -> Tensor:
    return full(shape, 0, *args, **kwargs)


@operation
def ones(shape: Sequence[int], *args: Any, **kwargs: Any) -> Tensor:
    return full(shape, 1, *args, **kwargs)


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
    return from_array(array, dtype, layout, device, memory_config)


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
    """The host draws them, so they are not the card's numbers. Its kernel is timed as a pass over the tensor."""
    array = np.random.default_rng(seed or None).uniform(low, high, tuple(shape))
    return clone(from_array(array, dtype, layout, device, None), memory_config=memory_config)
