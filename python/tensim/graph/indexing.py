"""Ops that read or write at positions given by a tensor. Indices are never negative, unless a function says so."""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
import numpy.typing as npt

from tensim.graph import elementwise, shapes
from tensim.graph.core import RefusalError, Value

Reduction: TypeAlias = Literal["sum", "prod", "max", "min"] | None


def wrapped(indices: Value, size: int) -> Value:
    """Makes negative indices count from the end."""
    if indices.known is not None:
        return indices.graph.constant(np.where(indices.known < 0, indices.known + size, indices.known), "i32")
    dtype = "i32" if indices.dtype in ("i8", "i16") else indices.dtype
    return indices.graph.op("wrap_indices", [indices], indices.shape, dtype, size=size)


def embedding(table: Value, indices: Value) -> Value:
    return table.graph.op("embedding", [indices, table], (*indices.shape, table.shape[1]), table.dtype)


def gather(x: Value, dim: int, indices: Value) -> Value:
    """As torch.gather."""
    operands = [shapes.with_rank(x, 1), shapes.with_rank(indices, 1)]
    return shapes.reshape(
        x.graph.op("gather_dim", operands, operands[1].shape, x.dtype, dim=x.axis(dim)), indices.shape
    )


def scatter(x: Value, dim: int, indices: Value, source: Value, reduction: Reduction = None) -> Value:
    """As torch.scatter."""
    if indices.size == 0:
        return x
    source = shapes.slice_box(elementwise.like(source, x), [range(size) for size in indices.shape])
    return x.graph.op("scatter", [x, indices, source], x.shape, x.dtype, dim=x.axis(dim), reduce=reduction)


def take(x: Value, dim: int, indices: Value) -> Value:
    """As numpy.take."""
    dim = x.axis(dim)
    shape = x.resized(dim, *indices.shape)
    if math.prod(shape) == 0:
        return x.graph.full(shape, 0, x.dtype)
    if indices.known is not None:
        places = indices.known.ravel()
        if places.min() < 0 or places.max() >= x.shape[dim]:
            raise RefusalError(f"an index is outside a dimension of {x.shape[dim]}")
        steps = np.unique(np.diff(places)) if places.size > 1 else [1]
        if len(steps) == 1 and steps[0] > 0:
            return shapes.reshape(shapes.slice_along(x, dim, int(places[0]), int(places[-1]) + 1, int(steps[0])), shape)
    return x.graph.op("index_tensor", [x, indices], shape, x.dtype, dims=[dim])


def take_known(x: Value, dim: int, indices: npt.ArrayLike) -> Value:
    return take(x, dim, x.graph.constant(indices, "i32"))


def flip(x: Value, dims: Sequence[int]) -> Value:
    for dim in dims:
        x = take_known(x, dim, np.arange(x.shape[dim])[::-1])
    return x


def pad_from_edges(x: Value, sides: Sequence[tuple[int, int]], mode: Literal["reflect", "edge", "wrap"]) -> Value:
    for dim, (low, high) in enumerate(sides):
        places = np.pad(np.arange(x.shape[dim]), (max(low, 0), max(high, 0)), mode)
        x = take_known(x, dim, places[max(-low, 0) : len(places) - max(-high, 0)])
    return x


class _IndexList:
    """NumPy's advanced indexing. Indices may be negative, and None takes a whole dimension."""

    def __init__(self, x: Value, indices: Sequence[Value | None]) -> None:
        given = {dim: each for dim, each in enumerate(indices) if each is not None}
        self.tensors = [each if each.known is None else wrapped(each, x.shape[dim]) for dim, each in given.items()]
        self.attributes = {"dims": list(given), "from_end": [dim for dim, each in given.items() if each.known is None]}
        # Indices that stand together keep their place in the result. Otherwise they come first.
        place = min(given) if max(given) - min(given) + 1 == len(given) else 0
        rest = [size for dim, size in enumerate(x.shape) if dim not in given]
        self.shape = (*rest[:place], *elementwise.broadcast_shape([each.shape for each in self.tensors]), *rest[place:])


def index(x: Value, indices: Sequence[Value | None]) -> Value:
    given = [(dim, each) for dim, each in enumerate(indices) if each is not None]
    if len(given) == 1:
        dim, only = given[0]
        return take(x, dim, wrapped(only, x.shape[dim]))
    listed = _IndexList(x, indices)
    return x.graph.op("index_tensor", [x, *listed.tensors], listed.shape, x.dtype, **listed.attributes)


def index_put(x: Value, indices: Sequence[Value | None], values: Value, reduction: Reduction = None) -> Value:
    listed = _IndexList(x, indices)
    shapes.check_broadcast(values, listed.shape)
    if math.prod(listed.shape) == 0:
        return x
    return x.graph.op(
        "index_put", [x, values, *listed.tensors], x.shape, x.dtype, **listed.attributes, reduce=reduction
    )


def put_slice(x: Value, dim: int, places: range, values: Value) -> Value:
    """`x` with `values` at those places along one dimension."""
    values = shapes.broadcast(elementwise.like(values, x), x.resized(dim, len(places)))
    if not places:
        return x
    if places.step == 1 or len(places) == 1:
        before, after = shapes.slice_along(x, dim, 0, places[0]), shapes.slice_along(x, dim, places[-1] + 1, None)
        return shapes.concat([before, values, after], dim)
    return index_put(x, [None] * x.axis(dim) + [x.graph.constant(places, "i32")], values)


def write_cache(cache: Value, positions: Value, update: Value) -> Value:
    """Writes [B, H, s, D] at `positions` of a cache [B, H, S, D], in place."""
    name = "update_cache" if positions.size == 1 else "fill_cache"
    written = cache.graph.op(name, [cache, elementwise.like(update, cache), positions], cache.shape, cache.dtype)
    cache.graph.overwritten.add(cache.name)
    return written
