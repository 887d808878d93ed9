"""Ops that rearrange elements."""

import math
from collections.abc import Sequence

from tensim.graph.core import Graph, Number, RefusalError, Value
from tensim.graph.elementwise import broadcast_shape, cast
from tensim.graph.sizes import match

# PyTorch writes the largest integer for a slice without an end.
_NO_END = 2**62


def reshape(x: Value, shape: Sequence[int]) -> Value:
    """One size may be -1."""
    rest = math.prod(size for size in shape if size != -1)
    sizes = tuple(x.size // (rest or 1) if size == -1 else size for size in shape)
    if not match(math.prod(sizes), x.size):
        raise RefusalError(f"{list(x.shape)} cannot be reshaped to {list(shape)}")
    return x if sizes == x.shape else x.graph.op("reshape", [x], sizes, x.dtype)


def unsqueeze(x: Value, dim: int) -> Value:
    dim %= x.rank + 1
    return reshape(x, (*x.shape[:dim], 1, *x.shape[dim:]))


def with_rank(x: Value, rank: int) -> Value:
    return reshape(x, (1,) * (rank - x.rank) + x.shape)


def permute(x: Value, order: Sequence[int]) -> Value:
    axes = [x.axis(dim) for dim in order]
    if sorted(axes) != list(range(x.rank)):
        raise RefusalError(f"{list(order)} is no order for {x.rank} dimensions")
    if axes == sorted(axes):
        return x
    return x.graph.op("permute", [x], [x.shape[dim] for dim in axes], x.dtype, permutation=axes)


def transpose(x: Value, first: int, second: int) -> Value:
    swapped = {x.axis(first): x.axis(second), x.axis(second): x.axis(first)}
    return permute(x, [swapped.get(dim, dim) for dim in range(x.rank)])


def move_axis(x: Value, source: int, destination: int) -> Value:
    order = [dim for dim in range(x.rank) if dim != x.axis(source)]
    order.insert(x.axis(destination), x.axis(source))
    return permute(x, order)


def check_broadcast(x: Value, shape: Sequence[int]) -> None:
    if broadcast_shape([x.shape, tuple(shape)]) != tuple(shape):
        raise RefusalError(f"{list(x.shape)} cannot be broadcast to {list(shape)}")


def broadcast(x: Value, shape: Sequence[int]) -> Value:
    check_broadcast(x, shape)
    x = with_rank(x, len(shape))
    return x if x.shape == tuple(shape) else x.graph.op("broadcast", [x], shape, x.dtype)


def repeat(x: Value, times: Sequence[int]) -> Value:
    x = with_rank(x, len(times))
    shape = tuple(size * count for size, count in zip(x.shape, times, strict=True))
    return x if shape == x.shape else x.graph.op("repeat", [x], shape, x.dtype)


def _slice(x: Value, boxes: Sequence[tuple[int, int, int]]) -> Value:
    """For each dimension, the first element, how many, and the step."""
    shape = tuple(count for _, count, _ in boxes)
    if shape == x.shape:
        return x
    return x.graph.op(
        "slice_static",
        [x],
        shape,
        x.dtype,
        begins=[first for first, _, _ in boxes],
        ends=[0 if count == 0 else first + (count - 1) * step + 1 for first, count, step in boxes],
        step=[1 if count in (0, 1) else step for _, count, step in boxes],
    )


def slice_box(x: Value, ranges: Sequence[range]) -> Value:
    """One range for each dimension, within its size and with a positive step."""
    return _slice(x, [(taken.start, len(taken), taken.step) for taken in ranges])


def slice_along(x: Value, dim: int, start: int | None, stop: int | None, step: int = 1) -> Value:
    """As Python slices, with a positive step."""
    size = x.shape[x.axis(dim)]

    def within(bound: int) -> int:
        bound = bound + size if bound < 0 else bound
        return 0 if bound < 0 else bound if bound <= size else size

    first, end = within(start or 0), size if stop is None or stop >= _NO_END else within(stop)
    boxes = [(0, length, 1) for length in x.shape]
    boxes[x.axis(dim)] = (first, (end - first + step - 1) // step if end > first else 0, step)
    return _slice(x, boxes)


def select(x: Value, dim: int, index: int) -> Value:
    size = x.shape[x.axis(dim)]
    if not -size <= index < size:
        raise RefusalError(f"the index {index} is outside a dimension of {size}")
    index = index + size if index < 0 else index
    return reshape(slice_along(x, dim, index, index + 1), x.resized(dim))


def split(x: Value, sizes: Sequence[int], dim: int) -> list[Value]:
    return [slice_along(x, dim, sum(sizes[:place]), sum(sizes[: place + 1])) for place in range(len(sizes))]


def concat(parts: Sequence[Value], dim: int) -> Value:
    """The result has the type of the first part. Empty vectors are skipped, whatever the rank."""
    ranked = [part for part in parts if part.shape != (0,)] or list(parts)
    filled = [cast(part, parts[0].dtype) for part in ranked if part.size]
    if len(filled) == 1:
        return filled[0]
    dim = ranked[0].axis(dim)
    shape = ranked[0].resized(dim, sum(part.shape[dim] for part in ranked))
    return parts[0].graph.op("concat", filled, shape, parts[0].dtype, dim=dim)


def pad(x: Value, sides: Sequence[tuple[int, int]], fill: Number = 0) -> Value:
    """Before and after each dimension. Negative padding cuts."""
    shape = tuple(size + sum(pair) for size, pair in zip(x.shape, sides, strict=True))
    cuts = [(max(-low, 0), max(-high, 0)) for low, high in sides]
    x = _slice(x, [(cut[0], max(size - sum(cut), 0), 1) for size, cut in zip(x.shape, cuts, strict=True)])
    added = [(max(low, 0), max(high, 0)) for low, high in sides]
    if shape == x.shape:
        return x
    if x.size == 0:
        return x.graph.full(shape, fill, x.dtype)
    return x.graph.op("pad", [x], shape, x.dtype, padding=[side for pair in added for side in pair], value=float(fill))


def arange(graph: Graph, values: range, dtype: str = "i32") -> Value:
    return count_from(graph, values.start, len(values), values.step, dtype)


def count_from(graph: Graph, start: int, count: int, step: int = 1, dtype: str = "i32") -> Value:
    """As `arange`, but the sizes may be open."""
    return graph.op("arange", [], [count], dtype, start=start, end=start + count * step, step=step)


def iota(graph: Graph, shape: Sequence[int], dim: int) -> Value:
    """Counts along `dim`, and broadcasts to `shape`."""
    dim %= len(shape)
    return reshape(count_from(graph, 0, shape[dim]), [-1 if axis == dim else 1 for axis in range(len(shape))])
