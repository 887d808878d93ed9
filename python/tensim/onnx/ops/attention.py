"""Attention. Forms that the device's op lacks are left to ONNX's definition."""

import math

from tensim.graph import layers, shapes
from tensim.graph.core import Value
from tensim.graph.elementwise import add, binary, where
from tensim.onnx.node import Node, converts


def _split_heads(x: Value, heads: int) -> Value:
    return x if x.rank == 4 else shapes.transpose(shapes.reshape(x, x.resized(2, heads, x.shape[2] // heads)), 1, 2)


def _mask(node: Node, query: Value, keys: int, causal_offset: int | None) -> Value | None:
    """As numbers to add to the scores."""
    mask = node.optional(3)
    zero = query.graph.full((), 0, query.dtype)
    if mask:
        mask = where(mask, zero, -math.inf) if mask.dtype == "i1" else add(zero, mask) if not mask.is_float else mask
        mask = shapes.pad(mask, [(0, 0)] * (mask.rank - 1) + [(0, keys - mask.shape[-1])], -math.inf)
    if causal_offset is None:
        return mask
    rows, columns = (shapes.iota(query.graph, (query.shape[2], keys), dim) for dim in (0, 1))
    return where(binary("le", columns, add(rows, causal_offset)), mask or zero, -math.inf)


@converts("Attention")
def _attention(node: Node) -> list[Value] | None:
    windowed = max(node.attribute("left_window_size", -1), node.attribute("right_window_size", -1)) >= 0
    if windowed or node.attribute("softcap") or node.has(6) or node.wants(3):
        return None
    query = _split_heads(node[0], node.attribute("q_num_heads"))
    key, value = (_split_heads(node[place], node.attribute("kv_num_heads")) for place in (1, 2))
    past = node[4].shape[2] if node.has(4) else 0
    if node.has(4):
        key, value = shapes.concat([node[4], key], 2), shapes.concat([node[5], value], 2)
    # The device's causal mask is square, and takes no other mask beside it.
    causal = bool(node.attribute("is_causal")) and past + 1 < key.shape[2]
    square = causal and not node.has(3) and query.shape[2] == key.shape[2] and not past
    mask = _mask(node, query, key.shape[2], past if causal and not square else None)
    y = layers.attention(query, key, value, mask, square, node.attribute("scale"))
    if node[0].rank == 3:
        y = shapes.reshape(shapes.transpose(y, 1, 2), (y.shape[0], y.shape[2], y.shape[1] * y.shape[3]))
    return [y, key, value]
