"""Graphs that look like a fusion's pattern, but whose values it would change. Each is set beside PyTorch."""

import pytest
import tensim
import torch
from torch import nn

GENERATOR = torch.Generator().manual_seed(2)


def normal(*shape):
    return torch.randn(shape, generator=GENERATOR)


def whole(*shape):
    """Small integers, whose products and sums bfloat16 holds."""
    return torch.randint(-2, 3, shape, generator=GENERATOR).bfloat16()


def normalized(x, count):
    return x * torch.rsqrt((x * x).sum(-1, keepdim=True) / count + 1e-6)


def softmax_rounded_at_the_end(x):
    exponentials = (x - x.amax(-1, keepdim=True)).exp()
    return exponentials.bfloat16() / exponentials.sum(-1, keepdim=True).bfloat16()


def layer_norm_rounded_at_the_end(x):
    centred = x - x.mean(-1, keepdim=True)
    return centred.bfloat16() * torch.rsqrt((centred * centred).mean(-1, keepdim=True) + 1e-5).bfloat16()


X = normal(32, 512)
ROW = 1000 + normal(512)

# The function, its arguments, and how far any element may be from PyTorch's.
CASES = {
    "silu of another slope": (lambda x: x * torch.sigmoid(1.004 * x), [X], 1e-5),
    "silu with an offset": (lambda x: (x + 1e-3) * torch.sigmoid(x), [X], 1e-5),
    "gelu of another width": (lambda x: x * 0.5 * (1 + torch.erf(x * 0.71)), [X], 1e-5),
    "gelu of another cubic": (lambda x: x * 0.5 * (1 + torch.tanh(0.8 * (x + 0.044 * x**3))), [X], 1e-5),
    "softmax of large float32 scores": (softmax_rounded_at_the_end, [X + 3000], 2e-3),
    "layer norm of a large float32 mean": (layer_norm_rounded_at_the_end, [X + 300], 0.3),
    "float32 bias on a bfloat16 product": (
        lambda x, w, b: (x @ w).float() + b,
        [whole(32, 32), whole(32, 512), ROW],
        1e-3,
    ),
    "float32 bias on a float32 product": (
        lambda x, w, b: x @ w + b,
        [whole(32, 32).float(), whole(32, 512).float(), ROW],
        1e-3,
    ),
    "float32 bias on a bfloat16 norm": (
        lambda x, w, b: nn.functional.rms_norm(x, [512], w).float() + b,
        [X.bfloat16(), torch.ones(512).bfloat16(), ROW],
        0.05,
    ),
    "floor of a rounded product": (
        lambda a, b: (a * b).floor(),
        [torch.full((32, 64), x).bfloat16() for x in (10.0, 0.69921875)],
        0,
    ),
    "comparison with a rounded root": (lambda a, b: a.sqrt() == b, [X.abs().bfloat16(), X.abs().bfloat16().sqrt()], 0),
    "heads of integers": (
        lambda x: x.transpose(1, 2).reshape(1, 32, 64),
        [torch.arange(2048, dtype=torch.int32).reshape(1, 2, 32, 32) + 2**25],
        0,
    ),
    "relu of a NaN": (lambda x: torch.maximum(x, torch.zeros(())), [X.log()], 1e-5),
}


def compiled(function, level):
    torch.compiler.reset()
    return torch.compile(function, backend="tt", options={"optimization_level": level}, dynamic=False)


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("name", CASES)
def test_the_values_are_pytorchs(name, level):
    function, arguments, tolerance = CASES[name]
    computed = compiled(function, level)(*arguments)
    torch.testing.assert_close(computed, function(*arguments), rtol=0, atol=tolerance, equal_nan=True)


@pytest.mark.parametrize("count", [511, 512])
def test_a_sum_over_one_less_than_the_width_is_no_mean(count):
    compiled(lambda x: normalized(x, count), 0)(X)
    assert ("ttnn.rms_norm" in [op.ttnn_op for op in tensim.last_profile().ops]) == (count == 512)
