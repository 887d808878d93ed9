"""The products of a mixture of experts. The compiler chooses how they run, once it knows each chip's part."""

from tensim.graph import elementwise, shapes
from tensim.graph.core import Value


def _operands(x: Value, weights: Value, chosen: Value) -> list[Value]:
    count = weights.shape[0]
    ids = shapes.reshape(shapes.arange(x.graph, range(count)), (count, 1, 1))
    return [x, elementwise.like(weights, x), chosen, ids]


def _optional(bias: Value | None, x: Value) -> list[Value]:
    return [] if bias is None else [elementwise.like(bias, x)]


def expert_matmul(x: Value, weights: Value, chosen: Value, bias: Value | None) -> Value:
    """[tokens, K] by [experts, K, N], to [experts, tokens, N]. Only the rows that were chosen are defined."""
    shape = (weights.shape[0], x.shape[0], weights.shape[2])
    return x.graph.op("expert_matmul", [*_operands(x, weights, chosen), *_optional(bias, x)], shape, x.dtype)


def expert_sum(x: Value, weights: Value, chosen: Value, scores: Value, bias: Value | None) -> Value:
    """Each token's row of [experts, tokens, K] or [tokens, K] by its chosen experts' weights, summed by its scores."""
    count, depth, width = weights.shape
    operands = [*_operands(x, weights, chosen), elementwise.like(scores, x), *_optional(bias, x)]
    return x.graph.op("expert_sum", operands, (chosen.shape[0], width), x.dtype, experts=count, depth=depth)
