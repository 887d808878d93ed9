"""The ops that rearrange or look up elements."""

import builtins
import math
from collections.abc import Sequence

from tensim.ttnn.calls import alias, axis, launch, operation, require
from tensim.ttnn.memory import DRAM_MEMORY_CONFIG, Json, MemoryConfig
from tensim.ttnn.recording import View
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.types import DataType, Layout

Memory = MemoryConfig | None


def _rearranged(params: Json, tensors: Sequence[Tensor], shape: Sequence[int], memory: Memory) -> Tensor:
    """Shards do not outlast a change of shape, unless they are given."""
    spec = tensors[0].spec
    if memory is None and spec.memory.is_sharded() and spec.but(shape).matrix != spec.matrix:
        memory = DRAM_MEMORY_CONFIG
    return launch(params, tensors, spec.but(shape, memory=memory))


@operation
def reshape(
    input_tensor: Tensor,
    shape: Sequence[int],
    padded_shape: Sequence[int] | None = None,
    *,
    memory_config: Memory = None,
) -> Tensor:
    sizes, volume = list(shape), math.prod(input_tensor.shape)
    if padded_shape is not None:
        spec = input_tensor.spec.but(sizes)
        is_view = spec.padded_shape == input_tensor.padded_shape == padded_shape and len(sizes) == len(
            input_tensor.shape
        )
        require(is_view, "with a padded shape, only a view of the same padded shape is modelled")
        return alias(input_tensor, spec, View(input_tensor.view.contents, input_tensor.view.stored, spec.shape))
    if sizes.count(-1) == 1 and 0 not in sizes:
        sizes[sizes.index(-1)] = volume // -math.prod(sizes)
    require(math.prod(sizes) == volume, f"{list(input_tensor.shape)} and {list(shape)} differ in volume")
    if input_tensor.device() is None:
        return alias(input_tensor, input_tensor.spec.but(sizes))
    return _rearranged({"Reshape": {}}, [input_tensor], sizes, memory_config)


@operation
def unsqueeze(input_tensor: Tensor, dim: int) -> Tensor:
    sizes = list(input_tensor.shape)
    sizes.insert(dim if dim >= 0 else dim + len(sizes) + 1, 1)
    return reshape(input_tensor, sizes)


@operation
def unsqueeze_to_4D(tensor: Tensor) -> Tensor:
    return reshape(tensor, [1] * (4 - len(tensor.shape)) + list(tensor.shape))


@operation
def squeeze(input_tensor: Tensor, dim: int | None = None) -> Tensor:
    dropped = range(len(input_tensor.shape)) if dim is None else [axis(input_tensor, dim)]
    return reshape(input_tensor, [size for at, size in enumerate(input_tensor.shape) if size > 1 or at not in dropped])


@operation
def permute(input_tensor: Tensor, dims: Sequence[int], *, memory_config: Memory = None) -> Tensor:
    order = [axis(input_tensor, dim) for dim in dims]
    require(sorted(order) == list(range(len(input_tensor.shape))), f"{list(dims)} is not an order of its dimensions")
    shape = [input_tensor.shape[dim] for dim in order]
    return _rearranged({"Permute": {"order": order}}, [input_tensor], shape, memory_config)


@operation
def transpose(input_tensor: Tensor, dim1: int, dim2: int, *, memory_config: Memory = None) -> Tensor:
    order = list(range(len(input_tensor.shape)))
    order[axis(input_tensor, dim1)], order[axis(input_tensor, dim2)] = dim2, dim1
    return permute(input_tensor, order, memory_config=memory_config)


@operation
def concat(tensors: Sequence[Tensor], dim: int = 0, *, memory_config: Memory = None) -> Tensor:
    require(tensors, "it needs a tensor")
    dim = axis(tensors[0], dim)
    forms = {(each.shape[:dim], each.shape[dim + 1 :], each.dtype, each.layout) for each in tensors}
    require(len(forms) == 1, "the tensors must agree in dtype, layout and every other dimension")
    shape = [*tensors[0].shape[:dim], sum(each.shape[dim] for each in tensors), *tensors[0].shape[dim + 1 :]]
    return _rearranged({"Concat": {"dim": dim}}, tensors, shape, memory_config or DRAM_MEMORY_CONFIG)


@operation
def repeat(input_tensor: Tensor, repeat_dims: Sequence[int], *, memory_config: Memory = None) -> Tensor:
    rank = max(len(repeat_dims), len(input_tensor.shape))
    sizes, times = ([1] * (rank - len(each)) + list(each) for each in (input_tensor.shape, repeat_dims))
    shape = [size * count for size, count in zip(sizes, times, strict=True)]
    return _rearranged({"Repeat": {}}, [input_tensor], shape, memory_config)


@operation
def pad(
    input_tensor: Tensor, padding: Sequence[Sequence[int]], value: float, *, memory_config: Memory = None
) -> Tensor:
    pairs = [(0, 0)] * (len(input_tensor.shape) - len(padding)) + [tuple(pair) for pair in padding]
    require(len(pairs) == len(input_tensor.shape) and min(map(min, pairs)) >= 0, f"{padding} is not a padding of it")
    shape = [size + sum(pair) for size, pair in zip(input_tensor.shape, pairs, strict=True)]
    params = {"before": [pair[0] for pair in pairs], "value": value, "single_core": False}
    return _rearranged({"Pad": params}, [input_tensor], shape, memory_config)


@operation
def slice(
    input_tensor: Tensor,
    slice_start: Sequence[int],
    slice_end: Sequence[int],
    slice_step: Sequence[int] | None = None,
    *,
    memory_config: Memory = None,
) -> Tensor:
    steps = list(slice_step or [1] * len(input_tensor.shape))
    lengths = {len(each) for each in (input_tensor.shape, slice_start, slice_end, steps)}
    require(
        len(lengths) == 1 and min(steps, default=1) > 0,
        "it needs a start, an end and a positive step for each dimension",
    )
    is_block = input_tensor.dtype in (DataType.BFLOAT8_B, DataType.BFLOAT4_B)
    require(not is_block or max(steps, default=1) == 1, "a block format cannot be sliced with a step")
    bounds = zip(input_tensor.shape, slice_start, slice_end, steps, strict=True)
    runs = [range(size)[builtins.slice(*each)] for size, *each in bounds]
    params = {"begins": [run.start for run in runs], "steps": steps}
    return _rearranged({"Slice": params}, [input_tensor], [len(run) for run in runs], memory_config)


@operation
def embedding(
    input_tensor: Tensor,
    weight: Tensor,
    *,
    layout: Layout | None = None,
    dtype: DataType | None = None,
    memory_config: Memory = None,
) -> Tensor:
    rows = input_tensor.shape if len(input_tensor.shape) < 3 else (input_tensor.shape[0], input_tensor.shape[-1])
    output = weight.spec.but([*rows, weight.shape[-1]], dtype, layout, memory_config or input_tensor.memory_config())
    return launch({"Embedding": {}}, [input_tensor, weight], output)


def _check_index(input: Tensor, dim: int, index: Tensor) -> None:
    require(len(index.shape) == len(input.shape), "the index must have the input's rank")
    sizes = enumerate(zip(index.shape, input.shape, strict=True))
    require(all(own <= most for at, (own, most) in sizes if at != dim), "the index is larger than the input")


@operation
def gather(input: Tensor, dim: int, index: Tensor, *, memory_config: Memory = None) -> Tensor:
    _check_index(input, axis(input, dim), index)
    return _rearranged({"Gather": {"dim": axis(input, dim)}}, [input, index], index.shape, memory_config)


@operation
def scatter(
    input: Tensor, dim: int, index: Tensor, src: Tensor, *, memory_config: Memory = None, reduce: str | None = None
) -> Tensor:
    functions = {None: None, "add": "Sum", "multiply": "Product"}
    require(reduce in functions, f"reduce must be 'add' or 'multiply', not {reduce!r}")
    require(
        src.shape == index.shape and src.dtype == input.dtype, "src must have the index's shape and the input's dtype"
    )
    require(index.dtype.is_integer, "the index must hold integers")
    _check_index(input, axis(input, dim), index)
    params, output = {"Scatter": {"dim": axis(input, dim)}}, input.spec.but(memory=memory_config)
    return launch(params, [input, index, src], output, details={"combine": functions[reduce]})
