"""Normalizations."""

import functools

from tensim.graph import layers, reductions, shapes
from tensim.graph.core import RefusalError, Value
from tensim.graph.elementwise import add, binary, cast, divide, multiply, scale, unary, where
from tensim.graph.reductions import reduce
from tensim.onnx.node import Node, converts


def _fitted(weight: Value | None, shape: tuple[int, ...]) -> Value | None:
    """In the shape that the device's norms take, unless it differs along the other dimensions too."""
    if weight is None or any(size > 1 for size in weight.shape[: -len(shape)]):
        return None
    return shapes.broadcast(shapes.reshape(weight, weight.shape[-len(shape) :]), shape)


def _normalized(x: Value, axis: int, weight: Value, bias: Value | None, epsilon: float, centred: bool) -> Value:
    shape = x.shape[x.axis(axis) :]
    own_weight = _fitted(weight, shape)
    own_bias = _fitted(bias, shape) if own_weight and centred else None
    if centred:
        y = layers.layer_norm(x, shape, own_weight, own_bias, epsilon)
    else:
        y = layers.rms_norm(x, shape, own_weight, epsilon)
    y = y if own_weight else multiply(y, weight)
    return add(y, bias) if bias and not own_bias else y


@converts("LayerNormalization")
def _layer_norm(node: Node) -> list[Value]:
    x, axis, epsilon = node[0], node.attribute("axis", -1), node.attribute("epsilon", 1e-5)
    y = _normalized(x, axis, node[1], node.optional(2), epsilon, centred=True)
    if not any(node.wanted[1:]):
        return [y]
    x, axes = cast(x, "f32"), range(x.axis(axis), x.rank)
    return [y, reduce("mean", x, axes, True), unary("rsqrt", add(reductions.variance(x, axes, True), epsilon))]


@converts("RMSNormalization", "SimplifiedLayerNormalization")
def _rms_norm(node: Node) -> Value:
    y = _normalized(node[0], node.attribute("axis", -1), node[1], None, node.attribute("epsilon", 1e-5), centred=False)
    return cast(y, node[1].dtype)


@converts("com.microsoft.SkipLayerNormalization", "com.microsoft.SkipSimplifiedLayerNormalization")
def _skip_norm(node: Node) -> list[Value | None]:
    if node.wants(1) or node.wants(2):
        raise RefusalError("its statistics are for training. Export the model for inference")
    centred = node.op == "SkipLayerNormalization"
    x = add(node[0], node[1])
    if skip_bias := node.optional(4 if centred else 3):
        x = add(x, skip_bias)
    bias = node.optional(3) if centred else None
    return [_normalized(x, -1, node[2], bias, node.attribute("epsilon", 1e-12), centred), None, None, x]


@converts("BatchNormalization")
def _batch_norm(node: Node) -> Value:
    if node.attribute("training_mode") or any(node.wanted[1:]):
        raise RefusalError("it is in training mode. Export the model for inference")
    x = node[0]
    # Before opset 9, each element of a sample could have statistics of its own.
    channels = x if node[1].rank == 1 and x.rank > 1 else shapes.reshape(x, (x.shape[0], -1))
    weight, bias, mean, variance = (shapes.reshape(cast(each, x.dtype), [-1]) for each in node.values()[1:])
    return shapes.reshape(layers.batch_norm(channels, weight, bias, mean, variance, node.attribute("epsilon")), x.shape)


def _in_groups(node: Node, groups: int, weight: Value, bias: Value) -> Value:
    epsilon = float(node.attribute("epsilon"))
    return layers.norm("group_norm", node[0], weight, bias, num_groups=groups, channel_dim=1, epsilon=epsilon)


@converts("InstanceNormalization")
def _instance_norm(node: Node) -> Value:
    return _in_groups(node, node[0].shape[1], node[1], node[2])


@converts("GroupNormalization")
def _group_norm(node: Node) -> Value:
    x, groups = node[0], node.attribute("num_groups")
    # Before opset 21 there was one weight for each group.
    weight, bias = (
        shapes.reshape(shapes.repeat(shapes.unsqueeze(each, 1), (1, x.shape[1] // each.size)), [-1])
        for each in (node[1], node[2])
    )
    return _in_groups(node, groups, weight, bias)


def power(x: Value, exponent: float) -> Value:
    return x if exponent == 1 else unary("sqrt", x) if exponent == 0.5 else binary("pow", x, exponent)


@converts("LpNormalization")
def _lp_norm(node: Node) -> Value:
    x, order = node[0], node.attribute("p")
    norm = power(reduce("sum", power(unary("abs", x), order), [node.attribute("axis")], keep=True), 1 / order)
    return divide(x, where(binary("eq", norm, 0), 1, norm))


@converts("LRN")
def _local_response_norm(node: Node) -> Value:
    x, size = node[0], node.attribute("size")
    channels = x.shape[1]
    before, after = min((size - 1) // 2, channels - 1), min(size // 2, channels - 1)
    squares = shapes.pad(multiply(x, x), [(before, after) if dim == 1 else (0, 0) for dim in range(x.rank)])
    total = functools.reduce(
        add, (shapes.slice_along(squares, 1, at, at + channels) for at in range(before + after + 1))
    )
    base = add(scale(total, node.attribute("alpha") / size), node.attribute("bias"))
    return divide(x, power(base, node.attribute("beta")))
