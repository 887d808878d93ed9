"""Products, norms and attention."""

import math
from collections.abc import Sequence

from tensim.graph import elementwise, shapes
from tensim.graph.core import Attribute, RefusalError, Value


def matmul(a: Value, b: Value, bias: Value | None = None) -> Value:
    """As numpy.matmul."""
    if not a.rank or not b.rank or a.shape[-1] != b.shape[max(b.rank - 2, 0)]:
        raise RefusalError(f"{list(a.shape)} cannot be multiplied by {list(b.shape)}")
    columns = b.shape[-1:] if b.rank > 1 else ()
    shape = (*elementwise.broadcast_shape([a.shape[:-2], b.shape[:-2]]), *a.shape[-2:-1], *columns)
    if a.shape[-1] == 0:
        product = a.graph.full(shape, 0, a.dtype)
    elif bias is not None and bias.shape == columns:
        return a.graph.op("linear", [a, elementwise.like(b, a), elementwise.like(bias, a)], shape, a.dtype)
    else:
        product = a.graph.op("matmul", [a, elementwise.like(b, a)], shape, a.dtype)
    return product if bias is None else elementwise.add(product, bias)


def norm(name: str, x: Value, weight: Value | None, bias: Value | None, **attributes: Attribute) -> Value:
    operands = [x, weight, bias]
    present = [elementwise.like(operand, x) for operand in operands if operand is not None]
    segments = [int(operand is not None) for operand in operands]
    return x.graph.op(name, present, x.shape, x.dtype, operandSegmentSizes=segments, **attributes)


def layer_norm(x: Value, shape: Sequence[int], weight: Value | None, bias: Value | None, epsilon: float) -> Value:
    """Over the last dimensions, which are `shape`."""
    return norm("layer_norm", x, weight, bias, normalized_shape=list(shape), epsilon=float(epsilon))


def rms_norm(x: Value, shape: Sequence[int], weight: Value | None, epsilon: float) -> Value:
    return norm("rms_norm", x, weight, None, normalized_shape=list(shape), epsilon=float(epsilon))


def batch_norm(
    x: Value, weight: Value | None, bias: Value | None, mean: Value, variance: Value, epsilon: float
) -> Value:
    """With fixed statistics. Channels are the second dimension."""
    weight = weight or x.graph.full(mean.shape, 1, x.dtype)
    bias = bias or x.graph.full(mean.shape, 0, x.dtype)
    operands = [x, weight, bias, mean, variance]
    return x.graph.op("batch_norm_inference", operands, x.shape, x.dtype, epsilon=float(epsilon), dimension=1)


def attention(query: Value, key: Value, value: Value, mask: Value | None, causal: bool, scale: float | None) -> Value:
    """Over [B, H, S, D], with as many key heads or fewer. A mask is added, or says with True where to attend."""
    operands = [query, key, value]
    if mask is not None:
        if mask.dtype == "i1":
            mask = elementwise.where(mask, query.graph.full((), 0, query.dtype), -math.inf)
        # A float32 bias stays so beside bfloat16 operands.
        mask = shapes.with_rank(mask if mask.dtype == "f32" else elementwise.like(mask, query), 4)
        # The importer tells a mask from a sink by its width.
        if key.shape[2] > 1:
            operands.append(shapes.broadcast(mask, mask.resized(3, key.shape[2])))
    attended = query.graph.op(
        "scaled_dot_product_attention",
        operands,
        query.resized(3, value.shape[3]),
        query.dtype,
        is_causal=causal,
        scale=None if scale is None else float(scale),
    )
    if mask is None or key.shape[2] > 1:
        return attended
    # The op is given no mask for a single key, but a row that attends to nothing is zero.
    return elementwise.where(elementwise.binary("eq", mask, -math.inf), 0, attended)
