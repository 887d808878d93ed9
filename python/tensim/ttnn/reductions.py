"""Reductions, scans and sorts."""

from collections.abc import Callable, Sequence

from tensim.ttnn.calls import axis, compute, launch, launch_all, operation, require
from tensim.ttnn.configs import Compute
from tensim.ttnn.memory import MemoryConfig
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.types import DataType, Layout, round_up

Memory = MemoryConfig | None
_MOST_NARROW_INDICES = 0xFFFF


def _reduced(tensor: Tensor, dim: int | Sequence[int] | None, keepdim: bool) -> tuple[list[int], list[int]]:
    """The dimensions, and the shape that is left."""
    given = range(len(tensor.shape)) if dim is None else [dim] if isinstance(dim, int) else dim
    dims = sorted({axis(tensor, each) for each in given})
    return dims, [1 if at in dims else size for at, size in enumerate(tensor.shape) if keepdim or at not in dims]


def _reduction(name: str, kind: str) -> Callable[..., Tensor]:
    def function(
        input_tensor: Tensor,
        dim: int | Sequence[int] | None = None,
        keepdim: bool = False,
        *,
        memory_config: Memory = None,
        compute_kernel_config: Compute | None = None,
    ) -> Tensor:
        dims, shape = _reduced(input_tensor, dim, keepdim)
        config = compute_kernel_config or compute(input_tensor.on_device().highest_fidelity, wide=True)
        output = input_tensor.spec.but(shape, layout=Layout.TILE, memory=memory_config)
        return launch({"Reduce": {"function": kind, "dims": dims}}, [input_tensor], output, config)

    return operation(function, name)


_KINDS = {"sum": "Sum", "mean": "Mean", "max": "Max", "min": "Min", "prod": "Product"}
REDUCTIONS = {name: _reduction(name, kind) for name, kind in _KINDS.items()}


@operation
def argmax(
    input_tensor: Tensor, dim: int | None = None, keepdim: bool = False, *, memory_config: Memory = None
) -> Tensor:
    dims, shape = _reduced(input_tensor, dim, keepdim)
    output = input_tensor.spec.but(shape, DataType.UINT32, Layout.ROW_MAJOR, memory_config)
    return launch({"ArgMax": {"dim": None if dim is None else dims[0]}}, [input_tensor], output)


@operation
def cumsum(input: Tensor, dim: int, *, dtype: DataType | None = None, memory_config: Memory = None) -> Tensor:
    return launch({"CumSum": {"dim": axis(input, dim)}}, [input], input.spec.but(dtype=dtype, memory=memory_config))


@operation
def cumprod(input_tensor: Tensor, dim: int, *, dtype: DataType | None = None, memory_config: Memory = None) -> Tensor:
    params, output = (
        {"CumSum": {"dim": axis(input_tensor, dim)}},
        input_tensor.spec.but(dtype=dtype, memory=memory_config),
    )
    return launch(params, [input_tensor], output, details={"combine": "Product"})


@operation
def topk(
    input_tensor: Tensor,
    k: int = 32,
    dim: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    memory_config: Memory = None,
) -> list[Tensor]:
    dim, shape = axis(input_tensor, dim), list(input_tensor.shape)
    require(0 < k <= shape[dim], f"k must be from 1 to {shape[dim]}")
    is_wide = input_tensor.dtype == DataType.FLOAT32 or round_up(shape[dim]) > _MOST_NARROW_INDICES
    shape[dim] = k
    values = input_tensor.spec.but(shape, memory=memory_config)
    indices = values.but(dtype=DataType.UINT32 if is_wide else DataType.UINT16)
    return launch_all({"TopK": {"dim": dim, "k": k, "largest": largest}}, [input_tensor], [values, indices])


@operation
def sort(
    input_tensor: Tensor, dim: int = -1, descending: bool = False, stable: bool = False, *, memory_config: Memory = None
) -> list[Tensor]:
    require(input_tensor.dtype not in (DataType.BFLOAT8_B, DataType.BFLOAT4_B), "it takes no block formats")
    return topk(input_tensor, input_tensor.shape[axis(input_tensor, dim)], dim, descending, memory_config=memory_config)
