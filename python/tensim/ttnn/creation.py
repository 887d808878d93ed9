"""Making tensors. The host makes their values."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from tensim.graph.core import Array
from tensim.ttnn.calls import call, operation, require
from tensim.ttnn.configs import WormholeComputeKernelConfig
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.memory import DRAM_MEMORY_CONFIG, MemoryConfig, Spec
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.transfers import from_arrays
from tensim.ttnn.types import DataType, Layout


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
    return from_arrays([array], dtype or DataType.BFLOAT16, layout, device, memory_config)


@operation
def zeros(shape: Sequence[int], *args: Any, **kwargs: Any) -> Tensor:
    return full(shape, 0, *args, **kwargs)


@operation
def ones(shape: Sequence[int], *args: Any, **kwargs: Any) -> Tensor:
    return full(shape, 1, *args, **kwargs)


empty = zeros


@operation
def allocate_tensor_on_device(
    shape: Sequence[int] | Spec,
    dtype: DataType | MeshDevice | None = None,
    layout: Layout | None = None,
    mesh_device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    """It also takes a spec and a device."""
    if isinstance(shape, Spec):
        return full(shape.shape, 0, shape.dtype, shape.layout, mesh_device or cast(MeshDevice, dtype), shape.memory)
    return full(shape, 0, cast(DataType, dtype), layout, mesh_device, memory_config)


@operation
def allocate_tensor_on_host(shape: Sequence[int] | Spec, *args: Any, **kwargs: Any) -> Tensor:
    if isinstance(shape, Spec):
        return full(shape.shape, 0, shape.dtype, shape.layout)
    given = dict(zip(("dtype", "layout"), args, strict=False)) | kwargs
    return full(shape, 0, given["dtype"], given["layout"])


def _made_by_kernel(values: Tensor, memory: MemoryConfig) -> Tensor:
    return cast(Tensor, call("clone", (values,), {"memory_config": memory}, "making the values is timed as a copy"))


@operation
def full_like(
    tensor: Tensor,
    fill_value: float,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    form = (tensor.shape, fill_value, dtype or tensor.dtype, layout or tensor.layout)
    if not tensor.device():
        return full(*form, device, memory_config)
    return _made_by_kernel(full(*form, tensor.on_device()), memory_config or tensor.memory_config())


@operation
def zeros_like(tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    return full_like(tensor, 0, *args, **kwargs)


@operation
def ones_like(tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    return full_like(tensor, 1, *args, **kwargs)


@operation
def empty_like(
    tensor: Tensor,
    *,
    dtype: DataType | None = None,
    layout: Layout | None = None,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    place = (device or tensor.device(), memory_config or tensor.memory_config())
    return full(tensor.shape, 0, dtype or tensor.dtype, layout or tensor.layout, *place)


@operation
def from_buffer(
    buffer: Sequence[float],
    shape: Sequence[int],
    dtype: DataType,
    device: MeshDevice | None,
    layout: Layout | None = None,
    memory_config: MemoryConfig | None = None,
) -> Tensor:
    array = np.asarray(buffer)
    require(array.size == np.prod(shape), f"{array.size} numbers do not make a tensor of {list(shape)}")
    return from_arrays([array.reshape(tuple(shape))], dtype, layout, device, memory_config)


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
    return from_arrays([array], dtype, layout, device, memory_config)


def _drawn(distribution: str, first: float, second: float, shape: Sequence[int], seed: int | None) -> Array:
    """They are not the card's numbers."""
    draw = getattr(np.random.default_rng(seed), distribution)
    return np.broadcast_to(draw(first, second, tuple(shape)) if session.computes_values else 0.0, tuple(shape))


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
    array = _drawn("uniform", low, high, shape, seed or None)
    return _made_by_kernel(from_arrays([array], dtype, layout, device, None), memory_config)


@operation
def randn(
    shape: Sequence[int],
    device: MeshDevice,
    *,
    dtype: DataType = DataType.BFLOAT16,
    layout: Layout = Layout.TILE,
    memory_config: MemoryConfig = DRAM_MEMORY_CONFIG,
    compute_kernel_config: WormholeComputeKernelConfig | None = None,
    seed: int | None = None,
) -> Tensor:
    array = _drawn("normal", 0, 1, shape, seed)
    return _made_by_kernel(from_arrays([array], dtype, layout, device, None), memory_config)
