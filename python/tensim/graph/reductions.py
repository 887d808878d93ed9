"""Reductions, scans and sorts."""

import math
from collections.abc import Sequence

from tensim.graph import elementwise, shapes
from tensim.graph.core import Value

_OF_NOTHING = {
    "sum": 0,
    "prod": 1,
    "mean": math.nan,
    "max": -math.inf,
    "min": math.inf,
    "reduce_and": 1,
    "reduce_or": 0,
}


def reduce(name: str, x: Value, dims: Sequence[int] | None, keep: bool = False) -> Value:
    """One of sum, prod, mean, max, min, reduce_and, reduce_or and argmax. Without `dims`, over everything."""
    axes = sorted({x.axis(dim) for dim in dims}) if dims is not None and x.rank else list(range(x.rank))
    shape = [1 if dim in axes else size for dim, size in enumerate(x.shape) if keep or dim not in axes]
    dtype = {"argmax": "i64", "reduce_and": "i1", "reduce_or": "i1"}.get(name, x.dtype)
    if x.size == 0 or (name == "argmax" and not axes):
        return x.graph.full(shape, _OF_NOTHING.get(name, 0), dtype)
    return x.graph.op(name, [x], shape, dtype, dim_arg=axes, keep_dim=keep) if axes else elementwise.cast(x, dtype)


def argmin(x: Value, dims: Sequence[int] | None, keep: bool = False) -> Value:
    return reduce("argmax", elementwise.unary("neg" if x.is_float else "bitwise_not", x), dims, keep)


def variance(x: Value, dims: Sequence[int] | None, keep: bool = False, correction: float = 0) -> Value:
    centred = elementwise.subtract(x, reduce("mean", x, dims, keep=True))
    mean_square = reduce("mean", elementwise.multiply(centred, centred), dims, keep)
    count = x.size // max(mean_square.size, 1)
    return elementwise.scale(mean_square, count / (count - correction) if count > correction else math.nan)


def cumsum(x: Value, dim: int) -> Value:
    return x.graph.op("cumsum", [x], x.shape, x.dtype, dim=x.axis(dim)) if x.rank else x


def cumprod(x: Value, dim: int) -> Value:
    return x.graph.op("cumprod", [x], x.shape, x.dtype, dim=x.axis(dim)) if x.rank else x


def top_k(x: Value, k: int, dim: int, largest: bool) -> list[Value]:
    """Values and indices, in order. Equal values keep theirs."""
    shape = x.resized(dim, k)
    if x.shape[dim] == k == 1:
        return [x, x.graph.full(shape, 0, "i64")]
    return x.graph.op_with_results("topk", [x], [(shape, x.dtype), (shape, "i64")], k=k, dim=dim, largest=largest)


def sort(x: Value, dim: int, descending: bool) -> list[Value]:
    return x.graph.op_with_results("sort", [x], [(x.shape, x.dtype), (x.shape, "i64")], dim=dim, descending=descending)


def softmax(x: Value, dim: int) -> Value:
    rows = shapes.with_rank(x, 1)
    weights = x.graph.op("softmax", [rows], rows.shape, x.dtype, dimension=x.axis(dim), numericStable=True)
    return shapes.reshape(weights, x.shape)


def log_softmax(x: Value, dim: int) -> Value:
    shifted = elementwise.subtract(x, reduce("max", x, [dim], keep=True))
    total = reduce("sum", elementwise.unary("exp", shifted), [dim], keep=True)
    return elementwise.subtract(shifted, elementwise.unary("log", total))
