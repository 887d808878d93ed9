"""Lowers ATen's elementwise ops, and those that make a tensor from nothing."""

import math
from functools import partial
from typing import Any

import torch

from tensim.graph import elementwise, shapes
from tensim.graph.core import Value
from tensim.graph.elementwise import add, binary, divide, scale, subtract, unary, where
from tensim.graph.sizes import is_integer
from tensim.pytorch.dtypes import TORCH_TYPES, name_of
from tensim.pytorch.registry import LOWERINGS, Op, lowers

_UNARY = (
    *("abs", "acos", "asin", "atan", "bitwise_not", "ceil", "cos", "erf", "erfc", "exp", "exp2", "expm1", "floor"),
    *("hardsigmoid", "hardswish", "log", "log1p", "mish", "neg", "reciprocal", "relu", "relu6", "rsqrt", "sigmoid"),
    *("sign", "silu", "sin", "sqrt", "square", "tan", "tanh", "sinh", "cosh", "asinh", "acosh", "atanh"),
    *("log2", "log10", "erfinv", "trunc", "frac"),
)
_BINARY = {
    **{name: name for name in ("atan2", "bitwise_and", "bitwise_or", "bitwise_xor", "maximum", "minimum", "remainder")},
    **{name: name for name in ("floor_divide", "fmod", "hypot")},
    "mul": "multiply",
    "true_divide": "div",
    "max.other": "maximum",
    "min.other": "minimum",
    "bitwise_left_shift": "logical_left_shift",
    "__lshift__": "logical_left_shift",
    "bitwise_right_shift": "right_shift",
    "__rshift__": "right_shift",
}


def _unary(name: str, op: Op) -> Value:
    return unary(name, op.operand(0))


def _binary(name: str, op: Op) -> Value:
    return binary(name, op.operand(0), op.operand(1))


def _compare(name: str, op: Op) -> Value:
    def example(given: Any) -> Any:
        if not isinstance(given, Value):
            return given
        return torch.empty([1] * min(given.rank, 1), dtype=TORCH_TYPES[given.dtype], device="meta")

    common = name_of(torch.result_type(example(op[0]), example(op[1])))
    return binary(name, elementwise.cast(op.x, common), op[1])


def _logical(name: str, op: Op) -> Value:
    return binary(name, elementwise.cast(op.x, "i1"), op[1])


for _name in _UNARY:
    lowers(_name, f"prims.{_name}")(partial(_unary, _name))
for _name, _ttir in _BINARY.items():
    lowers(_name, f"prims.{_name}")(partial(_binary, _ttir))
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    lowers(_name, f"prims.{_name}")(partial(_compare, _name))
for _name in ("logical_and", "logical_or", "logical_xor"):
    lowers(_name)(partial(_logical, _name))


@lowers("add", "sub", "rsub", "prims.add", "prims.sub")
def _add(op: Op) -> Value:
    name = op.target.overloadpacket.__name__
    a, b = (op.operand(1), op.operand(0)) if name == "rsub" else (op.operand(0), op.operand(1))
    return (add if name == "add" else subtract)(a, scale(b, op.get("alpha", 1)))


@lowers("div", "prims.div")
def _divide(op: Op) -> Value:
    a, b = op.operand(0), op.operand(1)
    mode = op.get("rounding_mode")
    if mode == "floor":
        return binary("floor_divide", a, b)
    return unary("trunc", divide(a, b)) if mode == "trunc" else divide(a, b)


@lowers("pow", "prims.pow")
def _power(op: Op) -> Value:
    # A bf16 tensor's exponent would be rounded too, so those that have an op of their own use it.
    named = {0.5: "sqrt", -0.5: "rsqrt", -1: "reciprocal"}
    x = op.operand(0)
    return unary(named[op[1]], x) if x.is_float and op[1] in named else binary("pow", x, op.operand(1))


@lowers("elu")
def _elu(op: Op) -> Value | None:
    alpha, factor = float(op["alpha"]), float(op["scale"])
    if op["input_scale"] != 1:
        return None
    return unary("elu", op.x, parameter=alpha) if factor == 1 else unary("selu", op.x, scale=factor, alpha=alpha)


def _ignoring_nan(name: str, a: Value, b: Value) -> Value:
    return where(elementwise.is_nan(a), b, where(elementwise.is_nan(b), a, binary(name, a, b)))


def _bound(op: Op, name: str) -> Any:
    return op.operand(name) if isinstance(op.get(name), Value) else op.get(name)


@lowers("arange", "prims.iota")
def _arange(op: Op) -> Value:
    start, step = op.get("start", 0), op.get("step", 1)
    span = op.get("end", 0) - start
    count = op.get(
        "length",
        (span if step == 1 else -(-span // step)) if is_integer(span) and is_integer(step) else math.ceil(span / step),
    )
    if is_integer(start) and is_integer(step):
        return shapes.count_from(op.graph, start, max(count, 0), step, op.dtype)
    return add(scale(shapes.count_from(op.graph, 0, max(count, 0), dtype="f32"), step), start)


def _fill(value: int | None, op: Op) -> Value:
    shape = op["size"] if "size" in op.arguments else op.x.shape
    fill = op.get("fill_value", op.get("value")) if value is None else value
    if isinstance(fill, Value):
        return shapes.broadcast(elementwise.cast(fill, op.dtype), shape)
    return op.graph.full(shape, fill, op.dtype)


lowers("full", "full_like", "new_full", "fill")(partial(_fill, None))
lowers("ones", "ones_like", "new_ones")(partial(_fill, 1))
lowers("zeros", "zeros_like", "new_zeros", "zero", "empty", "empty_like", "new_empty")(partial(_fill, 0))
lowers("empty_strided", "new_empty_strided", "empty_permuted")(partial(_fill, 0))
lowers("alias", "alias_copy", "clone", "contiguous", "detach", "lift_fresh", "lift_fresh_copy")(lambda op: op.x)
lowers("_to_copy", "to", "type_as", "prims.convert_element_type", "prims.view_of", "prims.clone")(
    lambda op: op.operand(0)
)

LOWERINGS.update(
    {
        "scalar_tensor": lambda op: op.operand(0),
        "copy": lambda op: shapes.broadcast(op.operand(1), op.x.shape),
        "round.default": lambda op: unary("round", op.x),
        "prims.round": lambda op: unary("round", op.x),
        **dict.fromkeys(["signbit", "prims.signbit"], lambda op: unary("signbit", op.x)),
        "fmax": lambda op: _ignoring_nan("maximum", op.operand(0), op.operand(1)),
        "fmin": lambda op: _ignoring_nan("minimum", op.operand(0), op.operand(1)),
        "sgn": lambda op: unary("sign", op.x),
        "celu": lambda op: unary("celu", op.x, alpha=float(op["alpha"])),
        "log_sigmoid": lambda op: unary("log_sigmoid", op.x),
        "log_sigmoid_forward": lambda op: [unary("log_sigmoid", op.x), None] if op.uses_only_first_result() else None,
        "gelu": lambda op: unary("gelu", op.x, approximate="tanh" if op["approximate"] == "tanh" else None),
        "leaky_relu": lambda op: unary("leaky_relu", op.x, parameter=float(op["negative_slope"])),
        "softplus": lambda op: unary("softplus", op.x) if (op["beta"], op["threshold"]) == (1, 20) else None,
        "hardtanh": lambda op: elementwise.clamp(op.x, op["min_val"], op["max_val"]),
        "clamp": lambda op: elementwise.clamp(op.operand(0), _bound(op, "min"), _bound(op, "max")),
        "clamp_min": lambda op: binary("maximum", op.operand(0), op.operand(1)),
        "clamp_max": lambda op: binary("minimum", op.operand(0), op.operand(1)),
        "isnan": lambda op: elementwise.is_nan(op.x),
        "isinf": lambda op: elementwise.is_inf(op.x),
        "logical_not": lambda op: unary("logical_not", op.x),
        "masked_fill": lambda op: where(op[1], op.operand(2), op.x),
        "where": lambda op: where(op.x, op.operand(1), op.operand(2)) if len(op.arguments) == 3 else None,
        "prims.where": lambda op: where(op.x, op.operand(1), op.operand(2)),
    }
)
