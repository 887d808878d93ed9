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
    if indices.dtype.startswith("u"):
        return indices
    if indices.dtype in ("i8", "i16"):
        indices = elementwise.cast(indices, "i32")
    return elementwise.where(elementwise.binary("lt", indices, 0), elementwise.add(indices, size), indices)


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
    table = shapes.reshape(shapes.move_axis(x, dim, 0), (x.shape[dim], -1))
    if dim == 0:
        return shapes.reshape(embedding(table, indices), shape)
    rows = shapes.reshape(embedding(table, indices), (indices.size, *x.resized(dim)))
    return shapes.reshape(shapes.move_axis(rows, 0, dim), shape)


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


class _Rows:
    """NumPy's advanced indexing, as rows of a matrix. Indices may be negative, and None takes a whole dimension."""

    def __init__(self, x: Value, indices: Sequence[Value | None]) -> None:
        given = {dim: index for dim, index in enumerate(indices) if index is not None}
        others = [dim for dim in range(x.rank) if dim not in given]
        self.order = [*given, *others]
        self.rest = [x.shape[dim] for dim in others]
        self.table = shapes.reshape(shapes.permute(x, self.order), (math.prod(x.shape[dim] for dim in given), -1))
        first, *later = given
        self.rows = wrapped(given[first], x.shape[first])
        for dim in later:
            above = elementwise.scale(elementwise.cast(self.rows, "i32"), x.shape[dim])
            self.rows = elementwise.add(above, wrapped(given[dim], x.shape[dim]))
        # Indices that stand together keep their place in the result. Otherwise they come first.
        place = first if max(given) - first == len(later) else 0
        picked, rest = list(range(self.rows.rank)), [self.rows.rank + dim for dim in range(len(others))]
        self.result_order = rest[:place] + picked + rest[place:]
        self.shape = [*self.rows.shape, *self.rest]


def index(x: Value, indices: Sequence[Value | None]) -> Value:
    given = [(dim, each) for dim, each in enumerate(indices) if each is not None]
    if len(given) == 1:
        dim, only = given[0]
        return take(x, dim, wrapped(only, x.shape[dim]))
    view = _Rows(x, indices)
    return shapes.permute(shapes.reshape(take(view.table, 0, view.rows), view.shape), view.result_order)


def index_put(x: Value, indices: Sequence[Value | None], values: Value, reduction: Reduction = None) -> Value:
    view = _Rows(x, indices)
    values = shapes.broadcast(values, [view.shape[dim] for dim in view.result_order])
    matrix = (view.rows.size, view.table.shape[1])
    source = shapes.reshape(shapes.permute(values, np.argsort(view.result_order).tolist()), matrix)
    rows = shapes.broadcast(shapes.reshape(view.rows, (view.rows.size, 1)), matrix)
    written = shapes.reshape(scatter(view.table, 0, rows, source, reduction), [x.shape[dim] for dim in view.order])
    return shapes.permute(written, np.argsort(view.order).tolist())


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
