"""The experts implementation "tensim" of transformers, whose layers compile to sparse matmuls."""

from typing import Any

import torch
from transformers.integrations import moe

from tensim.pytorch.expert_ops import expert_matmul, expert_sum

IMPLEMENTATION = "tensim"


def routed_experts(experts: Any, hidden: torch.Tensor, chosen: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
    """`hidden` is [tokens, width]. `chosen` and `scores` are the router's, [tokens, k]."""
    if experts.has_post_expert_norm:
        # The norm comes between an expert's last product and the sum.
        return moe.grouped_mm_experts_forward(experts, hidden, chosen, scores)

    def weights(name: str) -> torch.Tensor:
        matrices: torch.Tensor = getattr(experts, name)
        return matrices if experts.is_transposed else matrices.mT

    def bias(name: str) -> torch.Tensor | None:
        return getattr(experts, f"{name}_bias") if experts.has_bias else None

    first = "gate_up_proj" if experts.has_gate else "up_proj"
    activate = experts._apply_gate if experts.has_gate else experts.act_fn
    inner = activate(expert_matmul(hidden, weights(first), chosen, bias(first)))
    result: torch.Tensor = expert_sum(inner, weights("down_proj"), chosen, scores, bias("down_proj"))
    return result


moe.ExpertsInterface.register(IMPLEMENTATION, routed_experts)
