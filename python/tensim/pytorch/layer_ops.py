"""Lowers ATen's products, norms and attention."""

import math
from collections.abc import Callable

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
    return layers.matmul(op.x, shapes.transpose(op["weight"], 0, -1), op["bias"])


@lowers("addmm", "baddbmm", "addmv")
def _add_product(op: Op) -> Value:
    added = elementwise.scale(op.x, op["beta"]) if op["beta"] != 0 else None
    if op["alpha"] == 1:
        return layers.matmul(op[1], op[2], added)
    product = elementwise.scale(layers.matmul(op[1], op[2]), op["alpha"])
    return product if added is None else elementwise.add(product, added)


def _layer_norm(op: Op) -> Value:
    return layers.layer_norm(op.x, op["normalized_shape"], op["weight"], op["bias"], op["eps"])


def _rms_norm(op: Op) -> Value:
    epsilon = op.get("eps", torch.finfo(torch.float64 if op.dtype == "f64" else torch.float32).eps)
    return layers.rms_norm(op.x, op["normalized_shape"], op["weight"], epsilon)


def _group_norm(op: Op) -> Value:
    return layers.group_norm(op.x, op.get("num_groups", op.get("group")), op["weight"], op["bias"], op["eps"])


def _batch_norm(op: Op) -> Value | None:
    if op.get("training", False):
        return None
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
lowers("native_batch_norm", "_native_batch_norm_legit_no_training")(_without_statistics(_batch_norm))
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
