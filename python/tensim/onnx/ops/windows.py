"""Convolutions and pools."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

from tensim.graph import images, indexing, shapes
from tensim.graph.core import RefusalError, Value
from tensim.graph.elementwise import add, binary, cast, scale, unary, where
from tensim.graph.images import Axis
from tensim.graph.reductions import reduce
from tensim.onnx.node import Node, converts
from tensim.onnx.ops.norms import power

_MOST_TAPS = 1024


def _declared_axes(node: Node, kernel: Sequence[int]) -> list[Axis]:
    count = len(kernel)
    strides, dilations = (node.attribute(name) or [1] * count for name in ("strides", "dilations"))
    pads = node.attribute("pads") or [0] * (2 * count)
    if min(*kernel, *strides, *dilations) < 1 or min(pads) < 0:
        raise ValueError("kernel sizes, strides and dilations must be positive, and pads not negative")
    return [Axis(*each) for each in zip(kernel, strides, dilations, pads[:count], pads[count:], strict=True)]


def _auto_pad(node: Node) -> str:
    if node.attribute("auto_pad") == "":
        return "NOTSET"
    return node.choice("auto_pad", "NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID")


def _padded(axis: Axis, total: int, mode: str) -> Axis:
    before = total // 2 if mode == "SAME_UPPER" else total - total // 2
    return replace(axis, before=before, after=total - before)


def _axes(node: Node, kernel: Sequence[int]) -> list[Axis]:
    axes, mode = _declared_axes(node, kernel), _auto_pad(node)
    if not mode.startswith("SAME"):
        return axes
    return [
        _padded(axis, axis.over(size).same_padding(), mode) for axis, size in zip(axes, node[0].shape[2:], strict=True)
    ]


@converts("Conv")
def _convolution(node: Node) -> Value:
    x, weight = node[0], node[1]
    return images.convolution(x, weight, node.optional(2), _axes(node, weight.shape[2:]), node.attribute("group"))


def _transposed_as_convolution(
    x: Value, weight: Value, bias: Value | None, axes: Sequence[Axis], groups: int, extra: Sequence[int]
) -> Value:
    """Spreads the input out with zeros, and convolves it with the mirrored weights."""
    for dim, (axis, more) in enumerate(zip(axes, extra, strict=True), 2):
        gaps = [(0, axis.stride - 1 if each == dim + 1 else 0) for each in range(x.rank + 1)]
        spread = shapes.reshape(shapes.pad(shapes.unsqueeze(x, dim + 1), gaps), x.resized(dim, -1))
        sides = (axis.span - 1 - axis.before, axis.span - axis.stride - axis.after + more)
        x = shapes.pad(spread, [sides if each == dim else (0, 0) for each in range(x.rank)])
    grouped = shapes.transpose(shapes.reshape(weight, weight.resized(0, groups, -1)), 1, 2)
    mirrored = indexing.flip(shapes.reshape(grouped, (-1, *grouped.shape[2:])), range(2, x.rank))
    return images.convolution(x, mirrored, bias, [Axis(axis.kernel, 1, axis.dilation) for axis in axes], groups)


@converts("ConvTranspose")
def _transposed_convolution(node: Node) -> Value:
    x, weight, mode = node[0], node[1], _auto_pad(node)
    axes = _declared_axes(node, weight.shape[2:])
    extra = node.attribute("output_padding") or [0] * len(axes)
    wanted = node.attribute("output_shape", [])[-len(axes) :]
    if not wanted and mode.startswith("SAME"):
        wanted = [size * axis.stride for size, axis in zip(x.shape[2:], axes, strict=True)]
    for dim, size in enumerate(wanted):
        excess = replace(axes[dim], before=0, after=0).over(x.shape[dim + 2]).transposed_size() + extra[dim] - size
        axes[dim] = _padded(axes[dim], max(excess, 0), mode)
        extra[dim] += max(-excess, 0)
    direct = len(axes) < 3 and all(more < axis.stride for more, axis in zip(extra, axes, strict=True))
    convolve = images.transposed_convolution if direct else _transposed_as_convolution
    return convolve(x, weight, node.optional(2), axes, node.attribute("group"), extra)


def _covering(x: Value, axes: Sequence[Axis], ceil_mode: bool) -> list[Axis]:
    """With the padding that gives the same windows without ceil_mode."""
    return [
        replace(axis, after=axis.over(size).covering_padding(ceil_mode))
        for axis, size in zip(axes, x.shape[2:], strict=True)
    ]


def _taps(x: Value, axes: Sequence[Axis], fill: float) -> list[Value]:
    """For each place in the window, the elements that it meets."""
    if math.prod(axis.kernel for axis in axes) > _MOST_TAPS:
        raise RefusalError(f"its indices are found for windows of at most {_MOST_TAPS} elements")
    padded = shapes.pad(x, [(0, 0), (0, 0), *((axis.before, axis.after) for axis in axes)], fill)
    choices = [
        [range(at, at + axis.outputs(size) * axis.stride, axis.stride) for at in range(0, axis.span, axis.dilation)]
        for axis, size in zip(axes, x.shape[2:], strict=True)
    ]
    return [shapes.slice_box(padded, [*map(range, x.shape[:2]), *box]) for box in itertools.product(*choices)]


def _max_pool_with_indices(x: Value, axes: Sequence[Axis], column_major: bool) -> list[Value]:
    order = [0, 1, *(range(x.rank - 1, 1, -1) if column_major else range(2, x.rank))]
    counted = shapes.reshape(shapes.arange(x.graph, range(x.size), "i64"), [x.shape[dim] for dim in order])
    values, places = _taps(x, axes, -math.inf), _taps(shapes.permute(counted, order), axes, -1)
    best, best_place = values[0], places[0]
    for value, place in zip(values[1:], places[1:], strict=True):
        better = binary("logical_or", binary("gt", value, best), binary("lt", best_place, 0))
        best, best_place = where(better, value, best), where(better, place, best_place)
    return [best, best_place]


@converts("MaxPool")
def _max_pool(node: Node) -> list[Value]:
    x, axes, ceil_mode = node[0], _axes(node, node.attribute("kernel_shape")), bool(node.attribute("ceil_mode"))
    if node.wants(1):
        return _max_pool_with_indices(x, _covering(x, axes, ceil_mode), node.attribute("storage_order"))
    # Only 8-bit integers are allowed here, and bf16 holds each of them.
    return [cast(images.pool(x if x.is_float else cast(x, "bf16"), axes, ceil_mode), x.dtype)]


@converts("AveragePool")
def _average_pool(node: Node) -> Value:
    axes, ceil_mode = _axes(node, node.attribute("kernel_shape")), bool(node.attribute("ceil_mode"))
    count_padding = bool(node.attribute("count_include_pad"))
    # ONNX's tests count what ceil_mode adds to a dilated window as padding. PyTorch's plain ones do not.
    if count_padding and ceil_mode and any(axis.dilation > 1 for axis in axes):
        axes, ceil_mode = _covering(node[0], axes, ceil_mode), False
    return images.pool(node[0], axes, ceil_mode, average=True, count_padding=count_padding)


@converts("LpPool")
def _lp_pool(node: Node) -> Value:
    x, kernel, order = node[0], node.attribute("kernel_shape"), node.attribute("p")
    axes = _covering(x, _axes(node, kernel), bool(node.attribute("ceil_mode")))
    mean = images.pool(power(unary("abs", x), order), axes, ceil_mode=False, average=True)
    return power(scale(mean, math.prod(kernel)), 1 / order)


@converts("GlobalAveragePool")
def _global_average_pool(node: Node) -> Value:
    return images.global_average(node[0])


@converts("GlobalMaxPool")
def _global_max_pool(node: Node) -> Value:
    return reduce("max", node[0], range(2, node[0].rank), keep=True)


@converts("GlobalLpPool")
def _global_lp_pool(node: Node) -> Value:
    x, order = node[0], node.attribute("p")
    return power(reduce("sum", power(unary("abs", x), order), range(2, x.rank), keep=True), 1 / order)


@converts("MaxUnpool")
def _max_unpool(node: Node) -> Value:
    x, axes = node[0], _declared_axes(node, node.attribute("kernel_shape"))
    sizes = [axis.over(size).transposed_size() for size, axis in zip(x.shape[2:], axes, strict=True)]
    shape = node.fixed(2).tolist() if node.has(2) else [*x.shape[:2], *sizes]
    zeros = x.graph.full([math.prod(shape)], 0, x.dtype)
    return shapes.reshape(indexing.scatter(zeros, 0, shapes.reshape(node[1], [-1]), shapes.reshape(x, [-1])), shape)


@converts("Col2Im")
def _columns_to_image(node: Node) -> Value:
    x, sizes, axes = node[0], node.fixed(1).tolist(), _declared_axes(node, node.fixed(2).tolist())
    count = len(axes)
    parts = (*(axis.kernel for axis in axes), *(axis.outputs(size) for axis, size in zip(axes, sizes, strict=True)))
    padded = [axis.over(size).padded_input() for axis, size in zip(axes, sizes, strict=True)]
    places = x.graph.full((), 0, "i32")
    for dim, axis in enumerate(axes):
        taps, blocks = shapes.iota(x.graph, parts, dim), shapes.iota(x.graph, parts, count + dim)
        places = add(scale(places, padded[dim]), add(scale(taps, axis.dilation), scale(blocks, axis.stride)))
    rows = shapes.reshape(x, (-1, math.prod(parts)))
    zeros = x.graph.full((rows.shape[0], math.prod(padded)), 0, x.dtype)
    summed = indexing.scatter(zeros, 1, shapes.broadcast(shapes.reshape(places, [-1]), rows.shape), rows, "sum")
    image = shapes.reshape(summed, (x.shape[0], -1, *padded))
    return shapes.pad(image, [(0, 0), (0, 0), *((-axis.before, -axis.after) for axis in axes)])
