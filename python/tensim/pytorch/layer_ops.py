"""Lowers ATen's products, norms and attention."""

import math
from collections.abc import Callable, Sequence

import torch

from tensim.graph import elementwise, layers, shapes
from tensim.graph.core import RefusalError, Value
from tensim.pytorch.registry import LOWERINGS, Lowering, Op, lowers

# With tt_enable_composite_ops off, these are left to their decompositions.
COMPOSITES = {
    *("gelu", "layer_norm", "native_layer_norm", "rms_norm", "_fused_rms_norm"),
    *("scaled_dot_product_attention", "_scaled_dot_product_flash_attention_for_cpu"),
}


@lowers("linear")
def _linear(op: Op) -> Value:
    return _dense(op.x, op["weight"], op["bias"])


@lowers("addmm", "baddbmm", "addmv")
def _add_product(op: Op) -> Value:
    added = elementwise.scale(op.x, op["beta"]) if op["beta"] != 0 else None
    if op["alpha"] == 1:
        return layers.matmul(op[1], op[2], added)
    product = elementwise.scale(layers.matmul(op[1], op[2]), op["alpha"])
    return product if added is None else elementwise.add(product, added)


@lowers("linalg_solve_triangular")
def _solve_triangular(op: Op) -> Value:
    """Each round inverts blocks on the diagonal that are twice as large, so it takes two products for each doubling."""
    matrix = op.operand(0)
    rows, columns = (shapes.iota(op.graph, matrix.shape[-2:], dim) for dim in (0, 1))
    on_diagonal = elementwise.binary("eq", rows, columns)
    one = op.graph.full((), 1, matrix.dtype)
    inverse = elementwise.where(on_diagonal, one if op["unitriangular"] else elementwise.divide(one, matrix), 0)
    is_inside = elementwise.binary("lt" if op["upper"] else "gt", rows, columns)
    for level in range((matrix.shape[-1] - 1).bit_length()):
        joins = elementwise.binary("right_shift", elementwise.binary("bitwise_xor", rows, columns), level)
        between = elementwise.where(
            elementwise.binary("logical_and", elementwise.binary("eq", joins, 1), is_inside), matrix, 0
        )
        inverse = elementwise.subtract(inverse, layers.matmul(layers.matmul(inverse, between), inverse))
    return layers.matmul(inverse, op.operand(1)) if op["left"] else layers.matmul(op.operand(1), inverse)


def _layer_norm(op: Op) -> Value:
    return layers.layer_norm(op.x, op["normalized_shape"], op["weight"], op["bias"], op["eps"])


def _rms_norm(op: Op) -> Value:
    epsilon = op.get("eps", torch.finfo(torch.float64 if op.dtype == "f64" else torch.float32).eps)
    return layers.rms_norm(op.x, op["normalized_shape"], op["weight"], epsilon)


def _group_norm(op: Op, groups: int | None = None) -> Value:
    groups = groups or op.get("num_groups", op.get("group"))
    return layers.norm(
        "group_norm", op.x, op["weight"], op["bias"], num_groups=groups, channel_dim=1, epsilon=float(op["eps"])
    )


def _batch_norm(op: Op) -> Value | None:
    if op.get("training", False):
        # PyTorch spells an instance norm so.
        is_per_plane = op.get("running_mean") is None and op.x.shape[0] == 1
        return _group_norm(op, op.x.shape[1]) if is_per_plane else None
    return layers.batch_norm(op.x, op["weight"], op["bias"], op["running_mean"], op["running_var"], op["eps"])


def _attention(op: Op) -> Value | None:
    if op["dropout_p"] > 0:
        raise RefusalError("its dropout is random. Call model.eval()")
    operands = [shapes.with_rank(op[place], 4) for place in range(3)]
    if any(operand.size == 0 for operand in operands):
        return None
    users = elementwise.broadcast_shape([operand.shape[:-3] for operand in operands])
    heads = max(operand.shape[-3] for operand in operands)
    shared = max(operand.shape[-3] for operand in operands[1:])

    def batched(x: Value, count: int) -> Value:
        spread = shapes.broadcast(x, (*users, count, *x.shape[-2:]))
        return shapes.reshape(spread, (math.prod(users), count, *x.shape[-2:]))

    mask = op["attn_mask"]
    if mask is not None and len(users) > 1:
        mask = shapes.with_rank(mask, 4)
        mask = batched(mask, mask.shape[-3])
    query, key, value = (batched(x, count) for x, count in zip(operands, (heads, shared, shared), strict=True))
    result = layers.attention(query, key, value, mask, bool(op["is_causal"]), op["scale"])
    rank = max(op[place].rank for place in range(3))
    return shapes.reshape(result, (*users, *result.shape[1:])[-rank:])


def _dense(x: Value, weight: Value, bias: Value | None) -> Value:
    # One token of each user is one matrix, as in PyTorch's own decomposition. A batch would read the weight for each.
    if x.rank == 3 and x.shape[1] == 1 and x.shape[0] != 1 and weight.rank == 2:
        return shapes.unsqueeze(_dense(shapes.reshape(x, x.resized(1)), weight, bias), 1)
    return layers.matmul(x, shapes.transpose(weight, 0, -1), bias)


def _multi_head(op: Op, inputs: Sequence[Value], heads: int) -> Value:
    """The fast path of nn.MultiheadAttention. Its mask says with True, or minus infinity, what to leave out."""
    width = op["embed_dim"]
    weights, biases = (shapes.split(op[name], [width] * 3, 0) for name in ("qkv_weight", "qkv_bias"))
    query, key, value = (
        shapes.transpose(shapes.reshape(_dense(x, weight, bias), x.resized(2, heads, -1)), 1, 2)
        for x, weight, bias in zip(inputs, weights, biases, strict=True)
    )
    mask, hides_padding = op["mask"], op["mask_type"] == 1
    if mask is not None:
        mask = elementwise.unary(
            "logical_not", shapes.reshape(mask, (-1, 1, 1, key.shape[2])) if hides_padding else mask
        )
    attended = layers.attention(query, key, value, mask, False, None)
    return _dense(shapes.reshape(shapes.transpose(attended, 1, 2), inputs[0].shape), op["proj_weight"], op["proj_bias"])


@lowers("_native_multi_head_attention")
def _native_multi_head(op: Op) -> list[Value | None]:
    if not op.uses_only_first_result():
        raise RefusalError("the device's attention does not return its weights. Pass need_weights=False")
    return [_multi_head(op, [op["query"], op["key"], op["value"]], op["num_head"]), None]


@lowers("_transformer_encoder_layer_fwd")
def _encoder_layer(op: Op) -> Value:
    def attend(x: Value) -> Value:
        return _multi_head(op, [x] * 3, op["num_heads"])

    def feed_forward(x: Value) -> Value:
        hidden = elementwise.unary(
            "gelu" if op["use_gelu"] else "relu", _dense(x, op["ffn_weight_1"], op["ffn_bias_1"])
        )
        return _dense(hidden, op["ffn_weight_2"], op["ffn_bias_2"])

    def norm(x: Value, place: int) -> Value:
        return layers.layer_norm(x, x.shape[-1:], op[f"norm_weight_{place}"], op[f"norm_bias_{place}"], op["eps"])

    x = op.x
    for place, layer in enumerate((attend, feed_forward), 1):
        x = elementwise.add(x, layer(norm(x, place))) if op["norm_first"] else norm(elementwise.add(x, layer(x)), place)
    return x


@lowers("dropout", "native_dropout", "feature_dropout", "alpha_dropout")
def _dropout(op: Op) -> Value | list[Value]:
    if op["train"] is not False and op["p"] > 0:
        raise RefusalError("it is random. Call model.eval()")
    return [op.x, op.graph.full(op.x.shape, True, "i1")] if "native" in str(op.target) else op.x


def _without_statistics(lowering: Callable[[Op], Value | None]) -> Lowering:
    """For the native forms, whose further results serve only a backward pass."""

    def lower(op: Op) -> list[Value | None] | None:
        result = lowering(op) if op.uses_only_first_result() else None
        return None if result is None else [result, *[None] * (len(op.target._schema.returns) - 1)]

    return lower


lowers("matmul", "mm", "bmm", "mv", "dot")(lambda op: layers.matmul(op.operand(0), op.operand(1)))
lowers("native_batch_norm", "_native_batch_norm_legit", "_native_batch_norm_legit_no_training")(
    _without_statistics(_batch_norm)
)
LOWERINGS.update(
    {
        "layer_norm": _layer_norm,
        "native_layer_norm": _without_statistics(_layer_norm),
        "rms_norm": _rms_norm,
        "_fused_rms_norm": _without_statistics(_rms_norm),
        "group_norm": _group_norm,
        "native_group_norm": _without_statistics(_group_norm),
        "batch_norm": _batch_norm,
        "scaled_dot_product_attention": _attention,
        "_scaled_dot_product_flash_attention_for_cpu": _without_statistics(_attention),
    }
)
