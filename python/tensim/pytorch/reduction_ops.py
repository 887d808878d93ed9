"""Lowers ATen's reductions, scans and sorts."""

import math
from collections.abc import Sequence
from functools import partial

from tensim.graph import elementwise, images, reductions, shapes
from tensim.graph.core import RefusalError, Value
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


def _scan(name: str, neutral: float, op: Op) -> Value:
    """The device scans only sums and products. For the others, each step doubles the reach."""
    x = shapes.with_rank(op.operand(0), 1)
    dim = x.axis(op["dim"])
    for reach in (1 << step for step in range(math.ceil(math.log2(max(x.shape[dim], 1))))):
        sides = [(reach, -reach) if axis == dim else (0, 0) for axis in range(x.rank)]
        x = elementwise.binary(name, x, shapes.pad(x, sides, neutral))
    return shapes.reshape(x, op.x.shape)


def _scan_extremes(name: str, neutral: float, op: Op) -> list[Value | None]:
    if not op.uses_only_first_result():
        raise RefusalError("its indices are not modelled")
    return [_scan(name, neutral if op.x.dtype != "i1" else float(neutral > 0), op), None]


@lowers("kthvalue", "median")
def _ranked(op: Op) -> Value | list[Value]:
    x = shapes.with_rank(op.x, 1) if "dim" in op.arguments else shapes.reshape(op.x, [op.x.size])
    dim = op.get("dim", 0)
    place = op.get("k", (x.shape[dim] + 1) // 2) - 1
    results = [shapes.select(each, dim, place) for each in reductions.sort(x, dim, descending=False)]
    if "dim" not in op.arguments:
        return results[0]
    return [shapes.unsqueeze(each, dim) for each in results] if _keep(op) and op.x.rank else results


@lowers("_cdist_forward")
def _distances(op: Op) -> Value:
    if not 0 < op["p"] < math.inf:
        raise RefusalError("only a finite p above 0 is modelled")
    gaps = elementwise.unary("abs", elementwise.subtract(shapes.unsqueeze(op.x, -2), shapes.unsqueeze(op[1], -3)))
    total = reductions.reduce("sum", elementwise.binary("pow", gaps, op["p"]), [-1])
    return elementwise.binary("pow", total, 1 / op["p"])


@lowers("histc")
def _histogram(op: Op) -> Value:
    bins, low, high = op["bins"], op["min"], op["max"]
    if low == high:
        raise RefusalError("it is modelled only with a min and a max")
    x = elementwise.cast(shapes.reshape(op.x, (op.x.size, 1)), "f32")
    places = elementwise.divide(elementwise.scale(elementwise.subtract(x, low), bins), high - low)
    # The last bin includes its upper edge.
    places = elementwise.where(elementwise.binary("eq", x, high), bins - 1, elementwise.unary("floor", places))
    hits = elementwise.binary("eq", places, shapes.arange(op.graph, range(bins)))
    return reductions.reduce("sum", elementwise.cast(hits, "i32"), [0])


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
        "cumprod": lambda op: reductions.cumprod(op.operand(0), op["dim"]),
        "cummax": partial(_scan_extremes, "maximum", -math.inf),
        "cummin": partial(_scan_extremes, "minimum", math.inf),
        "cumsum": lambda op: reductions.cumsum(op.operand(0), op["dim"]),
    }
)
