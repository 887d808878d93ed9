"""Reductions, scans, sorts and softmax."""

import functools
import math
from collections.abc import Callable, Sequence

from tensim.graph import indexing, reductions, shapes
from tensim.graph.core import Value
from tensim.graph.elementwise import add, binary, cast, divide, multiply, subtract, unary, where
from tensim.graph.reductions import reduce
from tensim.onnx.node import Node, converts
from tensim.onnx.ops.shapes import as_matrix


def _mean(x: Value, axes: Sequence[int], keep: bool) -> Value:
    if x.is_float:
        return reduce("mean", x, axes, keep)
    return divide(reduce("sum", x, axes, keep), max(math.prod(x.shape[axis] for axis in axes), 1))


def _in_floats(function: str, x: Value) -> Value:
    return unary(function, x) if x.is_float else cast(unary(function, cast(x, "f32")), x.dtype)


def _log_sum_exp(x: Value, axes: Sequence[int], keep: bool) -> Value:
    if not x.is_float:
        return cast(_log_sum_exp(cast(x, "f32"), axes, keep), x.dtype)
    largest = reduce("max", x, axes, keep=True)
    shift = where(unary("isfinite", largest), largest, 0)
    total = unary("log", reduce("sum", unary("exp", subtract(x, shift)), axes, keep))
    return add(total, shapes.reshape(shift, total.shape))


_REDUCTIONS: dict[str, Callable[[Value, Sequence[int], bool], Value]] = {
    "ReduceL1": lambda x, axes, keep: reduce("sum", unary("abs", x), axes, keep),
    "ReduceL2": lambda x, axes, keep: _in_floats("sqrt", reduce("sum", multiply(x, x), axes, keep)),
    "ReduceLogSum": lambda x, axes, keep: _in_floats("log", reduce("sum", x, axes, keep)),
    "ReduceLogSumExp": _log_sum_exp,
    "ReduceMax": lambda x, axes, keep: reduce("reduce_or" if x.dtype == "i1" else "max", x, axes, keep),
    "ReduceMean": _mean,
    "ReduceMin": lambda x, axes, keep: reduce("reduce_and" if x.dtype == "i1" else "min", x, axes, keep),
    "ReduceProd": functools.partial(reduce, "prod"),
    "ReduceSum": functools.partial(reduce, "sum"),
    "ReduceSumSquare": lambda x, axes, keep: reduce("sum", multiply(x, x), axes, keep),
}


@converts(*_REDUCTIONS)
def _reduce(node: Node) -> Value:
    x = node[0]
    axes = node.setting("axes", 1) or range(0 if node.attribute("noop_with_empty_axes") else x.rank)
    return _REDUCTIONS[node.op](x, axes, bool(node.attribute("keepdims")))


@converts("ArgMax", "ArgMin")
def _arg_extreme(node: Node) -> Value:
    x, axis, keep = node[0], node[0].axis(node.attribute("axis")), bool(node.attribute("keepdims"))
    find = reductions.argmin if node.op == "ArgMin" else functools.partial(reduce, "argmax")
    if not node.attribute("select_last_index"):
        return find(x, [axis], keep)
    return subtract(x.shape[axis] - 1, find(indexing.flip(x, [axis]), [axis], keep))


@converts("TopK")
def _top_k(node: Node) -> list[Value]:
    x, (count,) = node[0], node.setting("k", 1)
    return reductions.top_k(x, count, x.axis(node.attribute("axis")), bool(node.attribute("largest", 1)))


def _delayed(x: Value, axis: int, steps: int, fill: int) -> Value:
    return shapes.pad(x, [(steps, -steps) if dim == axis else (0, 0) for dim in range(x.rank)], fill)


@converts("CumProd", "CumSum")
def _cumulate(node: Node) -> Value:
    axis = node[0].axis(node.fixed(1).item())
    flipped = [axis] if node.attribute("reverse") else []
    x = indexing.flip(node[0], flipped)
    if node.attribute("exclusive"):
        x = _delayed(x, axis, 1, int(node.op == "CumProd"))
    return indexing.flip(reductions.cumsum(x, axis) if node.op == "CumSum" else reductions.cumprod(x, axis), flipped)


def _hardmax(x: Value, axis: int) -> Value:
    return cast(binary("eq", shapes.iota(x.graph, x.shape, axis), reduce("argmax", x, [axis], keep=True)), x.dtype)


def _log_softmax(x: Value, axis: int) -> Value:
    """ONNX wants a probability near 1 to keep its small logarithm, so the ones are summed apart from the rest."""
    shifted = subtract(x, reduce("max", x, [axis], keep=True))
    terms = unary("exp", shifted)
    ones = unary("floor", terms)
    count, rest = (reduce("sum", each, [axis], keep=True) for each in (ones, subtract(terms, ones)))
    return subtract(shifted, unary("log1p", add(subtract(count, 1), rest)))


_NORMALIZERS = {"Hardmax": _hardmax, "LogSoftmax": _log_softmax, "Softmax": reductions.softmax}


@converts(*_NORMALIZERS)
def _normalize(node: Node) -> Value:
    x, axis = node[0], node[0].axis(node.attribute("axis"))
    # Before opset 13, these work on all the dimensions from `axis` on together.
    if node.opset < 13 and axis < x.rank - 1:
        return shapes.reshape(_NORMALIZERS[node.op](as_matrix(x, axis), 1), x.shape)
    return _NORMALIZERS[node.op](x, axis)
