"""Ops that work on each element alone. Operands broadcast, and a number takes the type of the tensor beside it."""

import itertools
import math
from collections.abc import Sequence
from typing import TypeAlias

from tensim.graph.core import Attribute, Number, RefusalError, Shape, Value
from tensim.graph.sizes import match

Operand: TypeAlias = Value | Number

_GIVE_TRUTH = {
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "logical_and",
    "logical_or",
    "logical_xor",
    "logical_not",
    "isfinite",
    "signbit",
}


def broadcast_shape(shapes: Sequence[Shape]) -> Shape:
    result = []
    for sizes in itertools.zip_longest(*map(reversed, shapes), fillvalue=1):
        first, *others = [size for size in sizes if size != 1] or [1]
        if not all(match(first, other) for other in others):
            raise RefusalError(f"the shapes {' and '.join(str(list(shape)) for shape in shapes)} do not match")
        result.append(first)
    return tuple(reversed(result))


def cast(x: Value, dtype: str) -> Value:
    return x if x.dtype == dtype else x.graph.op("typecast", [x], x.shape, dtype)


def like(x: Operand, other: Value) -> Value:
    """`x` with the element type of `other`."""
    return cast(x, other.dtype) if isinstance(x, Value) else other.graph.full((), x, other.dtype)


def unary(name: str, x: Value, **attributes: Attribute) -> Value:
    return x.graph.op(name, [x], x.shape, "i1" if name in _GIVE_TRUTH else x.dtype, **attributes)


def binary(name: str, a: Operand, b: Operand) -> Value:
    """Both operands take the type of the first that is a tensor."""
    tensor = a if isinstance(a, Value) else b
    assert isinstance(tensor, Value)
    a, b = like(a, tensor), like(b, tensor)
    return a.graph.op(name, [a, b], broadcast_shape([a.shape, b.shape]), "i1" if name in _GIVE_TRUTH else a.dtype)


def add(a: Operand, b: Operand) -> Value:
    return binary("add", a, b)


def subtract(a: Operand, b: Operand) -> Value:
    return binary("subtract", a, b)


def multiply(a: Operand, b: Operand) -> Value:
    return binary("multiply", a, b)


def divide(a: Operand, b: Operand) -> Value:
    """Integers round towards zero."""
    return binary("div", a, b)


def scale(x: Value, factor: Number) -> Value:
    return x if factor == 1 else multiply(x, factor)


def where(condition: Value, if_true: Operand, if_false: Operand) -> Value:
    tensor = if_true if isinstance(if_true, Value) else if_false
    assert isinstance(tensor, Value)
    operands = [cast(condition, "i1"), like(if_true, tensor), like(if_false, tensor)]
    return tensor.graph.op("where", operands, broadcast_shape([each.shape for each in operands]), tensor.dtype)


def clamp(x: Value, low: Operand | None, high: Operand | None) -> Value:
    if not (isinstance(low, Value) or isinstance(high, Value) or low is None or high is None):
        return unary("relu6", x) if (low, high) == (0, 6) else unary("clamp_scalar", x, min=float(low), max=float(high))
    x = x if low is None else binary("maximum", x, low)
    return x if high is None else binary("minimum", x, high)


def is_nan(x: Value) -> Value:
    return binary("ne", x, x)


def is_inf(x: Value) -> Value:
    return binary("eq", unary("abs", x), math.inf) if x.is_float else x.graph.full(x.shape, False, "i1")
