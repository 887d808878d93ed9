"""Linear quantization, as arithmetic on floats and 32-bit integers."""

import numpy as np

from tensim.graph import layers, shapes
from tensim.graph.core import NUMPY_TYPES, Value
from tensim.graph.elementwise import add, cast, clamp, divide, multiply, subtract, unary
from tensim.onnx.node import Node, converts
from tensim.onnx.tensors import dtype_of


def _spread(node: Node, place: int) -> Value | None:
    """A scale or a zero point, in a shape that broadcasts to the data."""
    x, given = node[0], node.optional(place)
    if given is None or given.size == 1:
        return given and shapes.reshape(given, ())
    axis = x.axis(node.attribute("axis", 1))
    if not (block := node.attribute("block_size")):
        return shapes.reshape(given, (-1, *[1] * (x.rank - axis - 1)))
    blocks = shapes.broadcast(shapes.unsqueeze(given, axis + 1), given.resized(axis, given.shape[axis], block))
    return shapes.slice_along(shapes.reshape(blocks, given.resized(axis, -1)), axis, 0, x.shape[axis])


def _centred(x: Value, zero: Value | None) -> Value:
    return subtract(cast(x, "i32"), zero) if zero else cast(x, "i32")


def _quantized(steps: Value, zero: Value | None, dtype: str) -> Value:
    limits = np.iinfo(np.dtype(NUMPY_TYPES[dtype]).name)
    rounded = unary("round", steps)
    return cast(clamp(add(rounded, zero) if zero else rounded, limits.min, limits.max), dtype)


@converts("QuantizeLinear")
def _quantize(node: Node) -> Value:
    step, zero = _spread(node, 1), _spread(node, 2)
    dtype = zero.dtype if zero else dtype_of(named) if (named := node.attribute("output_dtype")) else "ui8"
    return _quantized(divide(cast(node[0], "f32"), step or 1), zero, dtype)


@converts("DequantizeLinear")
def _dequantize(node: Node) -> Value:
    dtype = dtype_of(node.attribute("output_dtype") or node.tensor(1).element)
    return cast(multiply(cast(_centred(node[0], _spread(node, 2)), "f32"), _spread(node, 1) or 1), dtype)


def _for_rows(x: Value | None) -> Value | None:
    return shapes.unsqueeze(x, 1) if x and x.rank == 1 and x.size > 1 else x


@converts("MatMulInteger")
def _integer_matmul(node: Node) -> Value:
    return layers.matmul(_centred(node[0], _for_rows(node.optional(2))), _centred(node[1], node.optional(3)))


@converts("QLinearMatMul")
def _quantized_matmul(node: Node) -> Value:
    a, a_step, a_zero, b, b_step, b_zero, step, zero = node.values()
    product = cast(layers.matmul(_centred(a, _for_rows(a_zero)), _centred(b, b_zero)), "f32")
    ratio = divide(multiply(cast(b_step, "f32"), _for_rows(a_step) or 1), step)
    return _quantized(multiply(product, ratio), zero, zero.dtype)
