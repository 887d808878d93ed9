"""Lowers ATen's reductions, scans and sorts."""

import math
from collections.abc import Sequence
from functools import partial

from tensim.graph import elementwise, images, reductions, shapes
from tensim.graph.core import Value
from tensim.pytorch.registry import LOWERINGS, Op, lowers


def _dims(op: Op) -> Sequence[int] | None:
    """An empty list means all of them."""
    dims = op.get("dim", op.get("dims"))
    return [dims] if isinstance(dims, int) else dims or None


def _keep(op: Op) -> bool:
    return bool(op.get("keepdim", False))


def _reduce(name: str, op: Op) -> Value:
    return reductions.reduce(name, op.operand(0), _dims(op), _keep(op))


def _any_or_all(name: str, op: Op) -> Value:
    return reductions.reduce(name, op.x, [] if op.get("dim") == [] else _dims(op), _keep(op))


@lowers("mean")
def _mean(op: Op) -> Value:
    x, dims = op.operand(0), _dims(op)
    # After a convolution the image is channels-last, and the device's global pool takes it so.
    if x.rank == 4 and dims and x.size and sorted(x.axis(dim) for dim in dims) == [2, 3]:
        pooled = images.global_average(x)
        return pooled if _keep(op) else shapes.reshape(pooled, x.shape[:2])
    return _reduce("mean", op)


@lowers("var", "prims.var")
def _variance(op: Op) -> Value:
    return reductions.variance(op.x, _dims(op), _keep(op), op.get("correction", int(op.get("unbiased", True))))


@lowers("cumprod")
def _cumprod(op: Op) -> Value:
    """The device has no such scan, so each step doubles the reach of the products."""
    x = shapes.with_rank(op.operand(0), 1)
    dim = x.axis(op["dim"])
    for reach in (1 << step for step in range(math.ceil(math.log2(max(x.shape[dim], 1))))):
        sides = [(reach, -reach) if axis == dim else (0, 0) for axis in range(x.rank)]
        x = elementwise.multiply(x, shapes.pad(x, sides, 1))
    return shapes.reshape(x, op.x.shape)


@lowers("topk", "sort")
def _sort(op: Op) -> list[Value]:
    x = shapes.with_rank(op.x, 1)
    if "k" in op.arguments:
        results = reductions.top_k(x, op["k"], op["dim"], bool(op["largest"]))
    else:
        results = reductions.sort(x, op["dim"], bool(op["descending"]))
    return results if op.x.rank else [shapes.reshape(result, ()) for result in results]


lowers("sum", "prims.sum")(partial(_reduce, "sum"))
lowers("prod", "prims.prod")(partial(_reduce, "prod"))
lowers("amax", "max.default", "prims.amax")(partial(_reduce, "max"))
lowers("amin", "min.default", "prims.amin")(partial(_reduce, "min"))
lowers("_softmax", "softmax")(lambda op: reductions.softmax(op.operand(0), op["dim"]))
lowers("_log_softmax", "log_softmax")(lambda op: reductions.log_softmax(op.operand(0), op["dim"]))
LOWERINGS.update(
    {
        "any": partial(_any_or_all, "reduce_or"),
        "all": partial(_any_or_all, "reduce_and"),
        "argmax": lambda op: reductions.reduce("argmax", op.x, _dims(op), _keep(op)),
        "argmin": lambda op: reductions.argmin(op.x, _dims(op), _keep(op)),
        "max.dim": lambda op: [_reduce("max", op), reductions.reduce("argmax", op.x, _dims(op), _keep(op))],
        "min.dim": lambda op: [_reduce("min", op), reductions.argmin(op.x, _dims(op), _keep(op))],
        "cumsum": lambda op: reductions.cumsum(op.operand(0), op["dim"]),
    }
)
