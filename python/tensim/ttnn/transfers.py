"""Making tensors, and moving them between the host, the device's memories and its layouts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tensim import _native
from tensim.graph.core import Array
from tensim.ttnn.calls import launch, launch_all, operation, require
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.memory import DRAM_MEMORY_CONFIG, MemoryConfig, Spec
from tensim.ttnn.meshes import MeshShape, Placement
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


def on_host(spec: Spec, values: list[Array] | None, chips: int = 1) -> Tensor:
    require(spec.layout == Layout.TILE or not spec.dtype.is_block, f"{spec.dtype.name} exists only in TILE_LAYOUT")
    tensor = Tensor(spec.but(memory=DRAM_MEMORY_CONFIG), View(Contents(values=values), spec.shape, spec.shape))
    tensor.chips = chips
    return tensor


def upload(spec: Spec, values: list[Array] | None, device: MeshDevice) -> Tensor:
    """The values may have another shape than the spec's."""
    device.check_not_capturing("writing a tensor")
    contents = device.recording.new_contents(spec, values)
    device.recording.sections[-1].uploaded.add(contents.number)
    shape = spec.shape if values is None else values[0].shape
    return Tensor(spec, View(contents, shape, shape), device, device.allocate(spec))


def from_array(
    array: Array, dtype: DataType, layout: Layout | None, device: MeshDevice | None, memory: MemoryConfig | None
) -> Tensor:
    layout = layout or (Layout.TILE if dtype.is_block else Layout.ROW_MAJOR)
    values = None
    if session.computes_values:
        plain = array.astype(np.int64).astype(_TORCH_TYPES[dtype]) if dtype.is_integer else array
        values = [_native.rounded(np.asarray(plain, order="C"), dtype.value)]
    tensor = on_host(Spec(Shape(array.shape), dtype, layout), values)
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
    if mesh_mapper is None:
        return from_array(array, dtype, layout, device, memory_config)
    parts = [from_array(part, dtype, layout, None, None) for part in mesh_mapper.split(array)]
    spread = from_host_shards(parts, mesh_mapper.mesh)
    return to_device(spread, device, memory_config) if device else spread


@operation
def from_host_shards(tensors: Sequence[Tensor], mesh_shape: MeshShape) -> Tensor:
    require(len(tensors) == mesh_shape.mesh_size(), f"it needs a tensor for each chip of {mesh_shape}")
    require(
        all(each.spec == tensors[0].spec and not each.device() for each in tensors), "they must be alike, on the host"
    )
    return on_host(
        tensors[0].spec, [each.values() for each in tensors] if session.computes_values else None, len(tensors)
    )


@operation
def get_device_tensors(tensor: Tensor) -> list[Tensor]:
    """They are copies on the host."""
    shards = from_device(tensor).shards()
    return [on_host(tensor.spec, [shards[chip % len(shards)]]) for chip in range(tensor.chips)]


@operation
def to_torch(
    tensor: Tensor, dtype: Any = None, *, torch_rank: int | None = None, mesh_composer: Placement | None = None
) -> Any:
    import torch

    require(mesh_composer or tensor.chips == 1, "a tensor on several chips needs a mesh_composer")
    parts = [part.values() for part in get_device_tensors(tensor)]
    whole = mesh_composer.join(parts) if mesh_composer else parts[0]
    result = torch.tensor(whole).to(getattr(torch, _TORCH_TYPES[tensor.dtype]))
    return result.reshape(whole.shape[-(torch_rank or 0) :]).to(dtype or result.dtype)


@operation
def to_device(tensor: Tensor, device: MeshDevice, memory_config: MemoryConfig | None = None) -> Tensor:
    if tensor.device():
        return tensor
    require(tensor.chips in (1, device.get_num_devices()), f"the tensor is for {tensor.chips} chips")
    return upload(tensor.spec.but(memory=memory_config or DRAM_MEMORY_CONFIG), tensor.view.values(), device)


@operation
def from_device(tensor: Tensor, blocking: bool = True) -> Tensor:
    if device := tensor.device():
        device.recording.sections[-1].downloaded.add(tensor.view.contents.number)
    return on_host(tensor.spec, tensor.shards(), tensor.chips)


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
        parts = [from_array(part, dtype, layout, None, None) for part in tensor.shards()]
        return on_host(parts[0].spec, [part.values() for part in parts], tensor.chips)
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


def _filled(values: Tensor, memory: MemoryConfig) -> Tensor:
    output, note = values.spec.but(memory=memory), "making the values is timed as a copy"
    return launch_all({"ToMemory": {}}, [values], [output], approximation=note)[0]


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
    """The host draws them, so they are not the card's numbers."""
    array = np.random.default_rng(seed or None).uniform(low, high, tuple(shape))
    return _filled(from_array(array, dtype, layout, device, None), memory_config)
