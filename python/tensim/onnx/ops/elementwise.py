"""Ops that work on each element alone."""

import functools
import math
from collections.abc import Callable

from onnx import TensorProto, helper

from tensim.graph import elementwise, shapes
from tensim.graph.core import RefusalError, Value
from tensim.graph.elementwise import add, binary, cast, clamp, multiply, scale, unary, where
from tensim.onnx.node import Node, Result, converts
from tensim.onnx.tensors import Folded, dtype_of

_UNARY = {
    **{name: name.lower() for name in ("Abs", "Acos", "Asin", "Atan", "Ceil", "Cos", "Erf", "Exp", "Expm1", "Floor")},
    **{name: name.lower() for name in ("Log", "Log1p", "Mish", "Neg", "Reciprocal", "Relu", "Round", "Sigmoid")},
    **{name: name.lower() for name in ("HardSwish", "Sign", "Sin", "Softplus", "Sqrt", "Tan", "Tanh")},
    **{name: name.lower() for name in ("Acosh", "Asinh", "Atanh", "Cosh", "Sinh", "Softsign")},
    "BitwiseNot": "bitwise_not",
    "Not": "logical_not",
}
_BINARY = {
    "Add": "add",
    "And": "logical_and",
    "BitwiseAnd": "bitwise_and",
    "BitwiseOr": "bitwise_or",
    "BitwiseXor": "bitwise_xor",
    "Div": "div",
    "Equal": "eq",
    "Greater": "gt",
    "GreaterOrEqual": "ge",
    "Less": "lt",
    "LessOrEqual": "le",
    "Mul": "multiply",
    "Or": "logical_or",
    "Sub": "subtract",
    "Xor": "logical_xor",
}
_VARIADIC = {"Max": "maximum", "Mean": "add", "Min": "minimum", "Sum": "add"}


def _operands(node: Node) -> tuple[Value, Value]:
    """Before opset 7, the second could be lined up with any axis of the first."""
    a, b = node[0], node[1]
    if node.attribute("broadcast") and (axis := node.attribute("axis")) is not None:
        b = shapes.reshape(b, (*b.shape, *[1] * (a.rank - a.axis(axis) - b.rank)))
    return a, b


@converts(*_UNARY)
def _unary(node: Node) -> Value:
    return unary(_UNARY[node.op], node[0])


@converts("IsNaN")
def _is_nan(node: Node) -> Value:
    return elementwise.is_nan(node[0])


@converts(*_BINARY)
def _binary(node: Node) -> Value:
    return binary(_BINARY[node.op], *_operands(node))


@converts(*_VARIADIC)
def _variadic(node: Node) -> Value:
    result = functools.reduce(functools.partial(binary, _VARIADIC[node.op]), node.values())
    return scale(result, 1 / len(node.inputs)) if node.op == "Mean" else result


@converts("Pow")
def _power(node: Node) -> Value:
    base, exponent = _operands(node)
    if exponent.is_float and not base.is_float:
        number = node.operand(1)
        if not (isinstance(number, float) and number.is_integer()):
            return cast(binary("pow", cast(base, "f32"), exponent), base.dtype)
    return binary("pow", base, exponent)


@converts("Mod")
def _modulo(node: Node) -> Value:
    return binary("fmod" if node.attribute("fmod") else "remainder", node[0], node[1])


@converts("BitShift")
def _shift(node: Node) -> Value:
    x, places = node[0], node[1]
    if node.choice("direction", "LEFT", "RIGHT") == "LEFT":
        return binary("logical_left_shift", x, places)
    return binary("logical_right_shift" if x.dtype.startswith("u") else "right_shift", x, places)


@converts("Where")
def _where(node: Node) -> Value:
    return where(node[0], node[1], node[2])


@converts("IsInf")
def _is_infinite(node: Node) -> Value:
    x, positive, negative = node[0], node.attribute("detect_positive"), node.attribute("detect_negative")
    if positive and negative:
        return elementwise.is_inf(x)
    if positive or negative:
        return binary("eq", x, math.inf if positive else -math.inf)
    return x.graph.full(x.shape, False, "i1")


@converts("Clip")
def _clip(node: Node) -> Value:
    if node.opset < 11:
        return clamp(node[0], node.attribute("min"), node.attribute("max"))
    return clamp(node[0], node.operand(1), node.operand(2))


@converts("Cast", "CastLike")
def _cast(node: Node) -> Result:
    to = node.attribute("to") if node.op == "Cast" else node.tensor(1).element
    element = TensorProto.DataType.Value(to) if isinstance(to, str) else to
    if (known := node.tensor(0).known) is not None:
        return Folded(node.graph, known.astype(helper.tensor_dtype_to_np_dtype(element)))
    return cast(node[0], dtype_of(element))


@converts("Dropout")
def _dropout(node: Node) -> list[Result]:
    if node.has(2) and node.fixed(2).item() and (not node.has(1) or node.fixed(1).item()):
        raise RefusalError("it is in training mode. Export the model for inference")
    x = node[0]
    return [x, x.graph.full(x.shape, 1, "i1" if node.opset >= 10 else x.dtype)] if node.wants(1) else [x]


def hard_sigmoid(x: Value, alpha: float, beta: float) -> Value:
    if math.isclose(alpha, 1 / 6, rel_tol=1e-5) and beta == 0.5:
        return unary("hardsigmoid", x)
    return clamp(add(scale(x, alpha), beta), 0, 1)


def _swish(x: Value, alpha: float) -> Value:
    return unary("silu", x) if alpha == 1 else multiply(x, unary("sigmoid", scale(x, alpha)))


def _gelu(x: Value, approximate: str) -> Value:
    return unary("gelu", x, approximate="tanh" if approximate == "tanh" else None)


_ACTIVATIONS: dict[str, Callable[[Value, Node], Value]] = {
    "Celu": lambda x, node: unary("celu", x, alpha=node.attribute("alpha")),
    "Elu": lambda x, node: unary("elu", x, parameter=node.attribute("alpha")),
    "Gelu": lambda x, node: _gelu(x, node.choice("approximate", "none", "tanh")),
    "HardSigmoid": lambda x, node: hard_sigmoid(x, node.attribute("alpha"), node.attribute("beta")),
    "LeakyRelu": lambda x, node: unary("leaky_relu", x, parameter=node.attribute("alpha")),
    "Selu": lambda x, node: unary("selu", x, scale=node.attribute("gamma"), alpha=node.attribute("alpha")),
    "Swish": lambda x, node: _swish(x, node.attribute("alpha")),
    "ThresholdedRelu": lambda x, node: where(binary("gt", x, node.attribute("alpha")), x, 0),
    "com.microsoft.BiasGelu": lambda x, node: _gelu(add(x, node[1]), "none"),
    "com.microsoft.FastGelu": lambda x, node: _gelu(add(x, node[1]) if node.has(1) else x, "tanh"),
    "com.microsoft.QuickGelu": lambda x, node: _swish(x, node.attribute("alpha", 1.702)),
}


@converts(*_ACTIVATIONS)
def _activation(node: Node) -> Value:
    return _ACTIVATIONS[f"{node.proto.domain}.{node.op}".lstrip(".")](node[0], node)


@converts("com.microsoft.Gelu")
def _runtime_gelu(node: Node) -> Value:
    return unary("gelu", node[0])


@converts("PRelu")
def _parametric_relu(node: Node) -> Value:
    x, slope = node[0], node[1]
    if node.opset < 7 and slope.rank == 1 and x.rank > 2:
        slope = shapes.reshape(slope, (-1, *[1] * (x.rank - 2)))
    return where(binary("lt", x, 0), multiply(x, slope), x)
