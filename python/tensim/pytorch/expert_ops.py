"""Mixtures of experts: two ops that keep a layer's routing visible to the compiler, and PyTorch's grouped product."""

import torch

from tensim.graph import elementwise, experts, reductions, shapes
from tensim.graph.core import RefusalError, Value
from tensim.pytorch.registry import Op, lowers


def _every_product(x: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return x @ weights if bias is None else x @ weights + bias[:, None]


@torch.library.custom_op("tensim::expert_matmul", mutates_args=())
def expert_matmul(
    x: torch.Tensor, weights: torch.Tensor, chosen: torch.Tensor, bias: torch.Tensor | None
) -> torch.Tensor:
    """[tokens, K] by [experts, K, N], to [experts, tokens, N]. The device leaves out the rows that were not chosen."""
    del chosen
    return _every_product(x, weights, bias).contiguous()


@torch.library.custom_op("tensim::expert_sum", mutates_args=())
def expert_sum(
    x: torch.Tensor, weights: torch.Tensor, chosen: torch.Tensor, scores: torch.Tensor, bias: torch.Tensor | None
) -> torch.Tensor:
    """[experts, tokens, K] by [experts, K, N], to [tokens, N]: the chosen experts' rows, summed by their scores."""
    tokens = torch.arange(len(chosen), device=chosen.device)[:, None]
    return (_every_product(x, weights, bias)[chosen, tokens] * scores[..., None]).sum(1).to(x.dtype)


expert_matmul.register_fake(lambda x, weights, *_: x.new_empty(weights.shape[0], x.shape[0], weights.shape[2]))
expert_sum.register_fake(lambda x, weights, *_: x.new_empty(x.shape[1], weights.shape[2]))

lowers("tensim.expert_matmul")(lambda op: experts.expert_matmul(op.x, op["weights"], op["chosen"], op["bias"]))
lowers("tensim.expert_sum")(lambda op: experts.expert_sum(op.x, op["weights"], op["chosen"], op["scores"], op["bias"]))


@lowers("_grouped_mm", "transformers.grouped_mm_fallback")
def _grouped_product(op: Op) -> Value:
    """Each row is a token with one choice. The rows past the last group's end count as that group's."""
    x, weights, ends = op.x, op[1], op["offs"]
    if (x.rank, weights.rank) != (2, 3) or ends is None or op.get("bias") is not None:
        raise RefusalError("it is modelled for groups of rows with a matrix each, and no bias")
    rows = x.shape[0]
    passed = elementwise.binary("ge", shapes.reshape(shapes.arange(op.graph, range(rows)), (rows, 1)), ends)
    groups = reductions.reduce("sum", elementwise.cast(passed, "i32"), [1], keep=True)
    chosen = elementwise.binary("minimum", groups, weights.shape[0] - 1)
    return experts.expert_sum(x, weights, chosen, op.graph.full((rows, 1), 1, x.dtype), None)
