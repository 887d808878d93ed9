"""Attention as models spell it: its heads move by whole tiles, and its values stay PyTorch's."""

import pytest
import tensim
import torch
from torch import nn
from torch.nn.functional import scaled_dot_product_attention as sdpa

HEADS, LENGTH = 4, 200


def scaled_query(rows):
    query, key, value = rows.chunk(3, -1)
    return [each.unflatten(-1, (HEADS, -1)).transpose(1, 2) for each in (query * 0.5, key, value)]


def stacked(rows):
    return rows.unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4).unbind(0)


def side_by_side(rows):
    return rows.unflatten(-1, (HEADS, -1)).transpose(1, 2).chunk(3, -1)


class Attention(nn.Module):
    def __init__(self, split, size):
        super().__init__()
        self.split = split
        self.qkv = nn.Linear(HEADS * size, 3 * HEADS * size)
        self.out = nn.Linear(HEADS * size, HEADS * size)

    def forward(self, x):
        earlier = torch.ones(LENGTH, LENGTH, dtype=torch.bool, device=x.device).tril()
        return self.out(sdpa(*self.split(self.qkv(x)), earlier).transpose(1, 2).flatten(2))


@pytest.mark.parametrize("size", [40, 64])
@pytest.mark.parametrize("split", [scaled_query, stacked, side_by_side])
def test_attention_is_five_ops(split, size):
    torch.manual_seed(0)
    model = Attention(split, size).bfloat16()
    x = 2 * torch.randn(2, LENGTH, HEADS * size).bfloat16()
    options = {"optimization_level": 1, "enable_trace": True}
    names = [op.name for op in tensim.profile(model, (x,), **options).ops]
    assert names == ["Matmul", "NlpCreateHeads", "SDPA", "NLPConcatHeads", "Matmul"]
    with torch.no_grad():
        assert tensim.pcc(torch.compile(model, backend="tt", options=options)(x), model.float()(x.float())) > 0.999
