"""Ops that read or write at positions given by a tensor."""

from collections.abc import Callable

from tensim.graph import elementwise, indexing, shapes
from tensim.graph.core import Value
from tensim.graph.elementwise import add, binary, cast, subtract, where
from tensim.onnx.node import Node, converts

_REDUCTIONS: dict[str, indexing.Reduction] = {"none": None, "add": "sum", "mul": "prod", "max": "max", "min": "min"}


@converts("Gather")
def _gather(node: Node) -> Value:
    x, axis = node[0], node[0].axis(node.attribute("axis"))
    return indexing.take(x, axis, indexing.wrapped(node[1], x.shape[axis]))


@converts("GatherElements")
def _gather_elements(node: Node) -> Value:
    x, axis = node[0], node[0].axis(node.attribute("axis"))
    return indexing.gather(x, axis, indexing.wrapped(node[1], x.shape[axis]))


def _coordinates(indices: Value) -> list[Value]:
    """One tensor for each position along the last dimension."""
    if indices.known is not None:
        return [indices.graph.constant(indices.known[..., place], "i32") for place in range(indices.shape[-1])]
    return [shapes.select(indices, -1, place) for place in range(indices.shape[-1])]


@converts("GatherND")
def _gather_nd(node: Node) -> Value:
    x, indices = node[0], node[1]
    batches = [shapes.iota(x.graph, indices.shape[:-1], dim) for dim in range(node.attribute("batch_dims", 0))]
    return indexing.index(x, [*batches, *_coordinates(indices)])


def _scattered(node: Node, write: Callable[[Value, Value, indexing.Reduction], Value]) -> Value:
    x, updates, name = node[0], node[2], node.choice("reduction", *_REDUCTIONS, "mean")
    if updates.size == 0:
        return x
    if name != "mean":
        return write(x, updates, _REDUCTIONS[name])
    # The element that was there counts too.
    counts = write(x.graph.full(x.shape, 1, "i32"), x.graph.full(updates.shape, 1, "i32"), "sum")
    if x.is_float:
        return elementwise.divide(write(x, updates, "sum"), counts)
    wide = x if x.dtype.endswith(("32", "64")) else cast(x, "i32")
    return cast(binary("floor_divide", write(wide, updates, "sum"), counts), x.dtype)


@converts("Scatter", "ScatterElements")
def _scatter_elements(node: Node) -> Value:
    axis = node[0].axis(node.attribute("axis"))
    places = indexing.wrapped(node[1], node[0].shape[axis])
    return _scattered(node, lambda x, updates, reduction: indexing.scatter(x, axis, places, updates, reduction))


@converts("ScatterND")
def _scatter_nd(node: Node) -> Value:
    def write(x: Value, updates: Value, reduction: indexing.Reduction) -> Value:
        if places := _coordinates(node[1]):
            return indexing.index_put(x, places, updates, reduction)
        # An index without coordinates stands for the whole tensor.
        zeros = x.graph.full(node[1].shape[:-1], 0, "i32")
        return shapes.reshape(indexing.index_put(shapes.unsqueeze(x, 0), [zeros], updates, reduction), x.shape)

    return _scattered(node, write)


@converts("TensorScatter")
def _tensor_scatter(node: Node) -> Value:
    cache, update = node[0], node[1]
    axis = cache.axis(node.attribute("axis"))
    places = shapes.iota(cache.graph, update.shape, axis)
    if node.has(2):
        places = add(places, shapes.reshape(node[2], (-1, *[1] * (cache.rank - 1))))
    if node.choice("mode", "linear", "circular") == "circular":
        places = binary("remainder", places, cache.shape[axis])
    return indexing.scatter(cache, axis, shapes.broadcast(places, update.shape), update)


@converts("OneHot")
def _one_hot(node: Node) -> Value:
    depth, values = int(node.fixed(1).item()), node[2]
    indices = indexing.wrapped(cast(node[0], "i32") if node[0].is_float else node[0], depth)
    indices = shapes.unsqueeze(indices, axis := node.attribute("axis"))
    hot = binary("eq", shapes.iota(node.graph, indices.resized(axis, depth), axis), indices)
    return where(hot, shapes.select(values, 0, 1), shapes.select(values, 0, 0))


def reverse_within(x: Value, lengths: Value, time_axis: int, batch_axis: int) -> Value:
    """Reverses the first `lengths` steps of each sequence, and leaves the rest."""
    time = shapes.iota(x.graph, x.shape, time_axis)
    ends = shapes.reshape(elementwise.like(lengths, time), [-1 if dim == batch_axis else 1 for dim in range(x.rank)])
    places = where(binary("lt", time, ends), subtract(subtract(ends, 1), time), time)
    return indexing.gather(x, time_axis, shapes.broadcast(places, x.shape))


@converts("ReverseSequence")
def _reverse_sequence(node: Node) -> Value:
    return reverse_within(node[0], node[1], node.attribute("time_axis"), node.attribute("batch_axis"))
