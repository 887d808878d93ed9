"""Ops that make tensors or rearrange their elements."""

import math
from typing import Any

import numpy as np
from onnx import numpy_helper

from tensim.graph import elementwise, indexing, shapes
from tensim.graph.core import RefusalError, Value
from tensim.onnx.node import Node, Result, converts
from tensim.onnx.tensors import DTYPES, Folded, Stored, check_shape, dtype_of


@converts("Constant")
def _constant(node: Node) -> Result:
    if tensor := node.attribute("value") or node.attribute("sparse_value"):
        return Stored(node.graph, tensor, node.proto.output[0], node.model)
    for name, kind in (("float", np.float32), ("floats", np.float32), ("int", np.int64), ("ints", np.int64)):
        if (numbers := node.attribute(f"value_{name}")) is not None:
            return Folded(node.graph, np.array(numbers, kind))
    raise RefusalError("it holds no numbers, and the device has no element type string")


@converts("Identity")
def _identity(node: Node) -> Result:
    return node.inputs[0] or node.tensor(0)


@converts("Shape")
def _shape(node: Node) -> Result:
    return Folded(node.graph, np.array(node.tensor(0).shape[node.attribute("start") : node.attribute("end")], np.int64))


@converts("Size")
def _size(node: Node) -> Result:
    return Folded(node.graph, np.array(node.tensor(0).size, np.int64))


@converts("ConstantOfShape")
def _constant_of_shape(node: Node) -> Value:
    proto = node.attribute("value", numpy_helper.from_array(np.zeros(1, np.float32)))
    fill = Stored(node.graph, proto, node.proto.output[0], node.model).load().item()
    check_shape(shape := tuple(node.fixed(0).tolist()))
    return node.graph.full(shape, fill, dtype_of(proto.data_type))


@converts("Range")
def _range(node: Node) -> Value:
    start, limit, delta = (node.fixed(place).item() for place in range(3))
    dtype = DTYPES[node.tensor(0).element]
    if isinstance(start, int):
        return shapes.arange(node.graph, range(start, limit, delta), dtype)
    steps = shapes.arange(node.graph, range(math.ceil((limit - start) / delta)), "f32")
    return elementwise.cast(elementwise.add(elementwise.scale(steps, delta), start), dtype)


def _diagonal(node: Node, shape: tuple[int, ...]) -> Value:
    """Column minus row."""
    return elementwise.subtract(shapes.iota(node.graph, shape[-2:], 1), shapes.iota(node.graph, shape[-2:], 0))


@converts("EyeLike")
def _eye(node: Node) -> Value:
    ones = elementwise.binary("eq", _diagonal(node, node.tensor(0).shape), node.attribute("k"))
    return elementwise.cast(ones, dtype_of(node.attribute("dtype", node.tensor(0).element)))


@converts("Trilu")
def _triangle(node: Node) -> Value:
    x = node[0]
    if x.size == 0:
        return x
    offset = shapes.reshape(node[1], ()) if node.has(1) else 0
    kept = elementwise.binary("ge" if node.attribute("upper") else "le", _diagonal(node, x.shape), offset)
    return elementwise.where(kept, x, 0)


@converts("Reshape")
def _reshape(node: Node) -> Value:
    x, sizes = node[0], node.setting("shape", 1)
    if not node.attribute("allowzero"):
        sizes = [size or x.shape[dim] for dim, size in enumerate(sizes)]
    return shapes.reshape(x, sizes)


def as_matrix(x: Value, axis: int) -> Value:
    return shapes.reshape(x, (math.prod(x.shape[:axis]), math.prod(x.shape[axis:])))


@converts("Flatten")
def _flatten(node: Node) -> Value:
    return as_matrix(node[0], node.attribute("axis"))


@converts("Squeeze")
def _squeeze(node: Node) -> Value:
    x = node[0]
    axes = [x.axis(dim) for dim in node.setting("axes", 1)] or [dim for dim, size in enumerate(x.shape) if size == 1]
    return shapes.reshape(x, [size for dim, size in enumerate(x.shape) if dim not in axes])


@converts("Unsqueeze")
def _unsqueeze(node: Node) -> Value:
    x, axes = node[0], node.setting("axes", 1)
    shape = list(x.shape)
    for dim in sorted(dim % (x.rank + len(axes)) for dim in axes):
        shape.insert(dim, 1)
    return shapes.reshape(x, shape)


@converts("Transpose")
def _transpose(node: Node) -> Value:
    return shapes.permute(node[0], node.attribute("perm", range(node[0].rank)[::-1]))


@converts("Expand")
def _expand(node: Node) -> Value:
    return shapes.broadcast(node[0], elementwise.broadcast_shape([node[0].shape, tuple(node.fixed(1).tolist())]))


@converts("Tile")
def _tile(node: Node) -> Value:
    x = node[0]
    if node.opset < 6:
        axis = x.axis(int(node.fixed(2).item()))
        return shapes.repeat(x, [int(node.fixed(1).item()) if dim == axis else 1 for dim in range(x.rank)])
    return shapes.repeat(x, node.fixed(1).tolist())


@converts("Concat")
def _concat(node: Node) -> Value:
    return shapes.concat(node.values(), node.attribute("axis", 1))


def split_exactly(x: Value, sizes: list[int], axis: int) -> list[Value]:
    if sum(sizes) != x.shape[x.axis(axis)] or min(sizes, default=0) < 0:
        raise ValueError(f"the parts {sizes} do not make up a dimension of {x.shape[axis]}")
    return shapes.split(x, sizes, axis)


@converts("Split")
def _split(node: Node) -> list[Value]:
    x, axis, count = node[0], node.attribute("axis", 0), len(node.proto.output)
    size = x.shape[x.axis(axis)]
    part = -(-size // count)
    even = [max(min(part, size - place * part), 0) for place in range(count)]
    return split_exactly(x, node.setting("split", 1) or even, axis)


@converts("Slice")
def _slice(node: Node) -> Value:
    x, starts, ends = node[0], node.setting("starts", 1), node.setting("ends", 2)
    axes = node.setting("axes", 3) or range(len(starts))
    steps = node.setting("steps", 4) or [1] * len(starts)
    ranges = [range(size) for size in x.shape]
    backwards = []
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        dim = x.axis(axis)
        # Going backwards from before the first element, ONNX takes that element and Python none.
        ranges[dim] = range(x.shape[dim])[max(start, -x.shape[dim]) : end : step]
        if step < 0:
            ranges[dim] = ranges[dim][::-1]
            backwards.append(dim)
    return indexing.flip(shapes.slice_box(x, ranges), backwards)


@converts("Pad")
def _pad(node: Node) -> Value:
    x, pads = node[0], node.setting("pads" if node.opset > 1 else "paddings", 1)
    axes = node.setting("axes", 3) or range(x.rank)
    sides = [(0, 0)] * x.rank
    for axis, before, after in zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True):
        sides[x.axis(axis)] = (before, after)
    mode: Any = node.choice("mode", "constant", "edge", "reflect", "wrap")
    if mode != "constant":
        # The edges are those that are left after cutting.
        cut = shapes.pad(x, [(min(before, 0), min(after, 0)) for before, after in sides])
        return indexing.pad_from_edges(cut, [(max(before, 0), max(after, 0)) for before, after in sides], mode)
    fill = node.operand(2) if node.has(2) and node.tensor(2).size else node.attribute("value", 0)
    if not isinstance(fill, Value):
        return shapes.pad(x, sides, fill or 0)
    inside = shapes.pad(x.graph.full(x.shape, True, "i1"), sides)
    return elementwise.where(inside, shapes.pad(x, sides), shapes.reshape(fill, ()))


@converts("DepthToSpace")
def _depth_to_space(node: Node) -> Value:
    (batch, channels, height, width), block = node[0].shape, node.attribute("blocksize")
    depth = channels // block**2
    if node.choice("mode", "DCR", "CRD") == "DCR":
        parts, order = (batch, block, block, depth, height, width), (0, 3, 4, 1, 5, 2)
    else:
        parts, order = (batch, depth, block, block, height, width), (0, 1, 4, 2, 5, 3)
    moved = shapes.permute(shapes.reshape(node[0], parts), order)
    return shapes.reshape(moved, (batch, depth, height * block, width * block))


@converts("SpaceToDepth")
def _space_to_depth(node: Node) -> Value:
    (batch, channels, height, width), block = node[0].shape, node.attribute("blocksize")
    parts = shapes.reshape(node[0], (batch, channels, height // block, block, width // block, block))
    order = (0, 3, 5, 1, 2, 4) if node.choice("mode", "DCR", "CRD") == "DCR" else (0, 1, 3, 5, 2, 4)
    return shapes.reshape(shapes.permute(parts, order), (batch, channels * block**2, height // block, width // block))
