"""A mask reaches TTNN's attention ops where it keeps PyTorch's values, and is kept in float32 where it would not."""

import json
import math

import jax
import numpy as np
import pytest
import tensim
import torch
from tensim.compiled_graph import CompiledGraph
from tensim.graph.core import Graph
from tensim.options import Options
from torch.nn.functional import scaled_dot_product_attention as sdpa

KEYS = 96
LOWEST = torch.finfo(torch.float32).min
LOWEST_BF16 = torch.finfo(torch.bfloat16).min
CAUSAL = torch.ones(KEYS, KEYS, dtype=torch.bool).tril()
# The second user is padded on the left, and the third is all padding.
TOKENS = (torch.arange(KEYS) >= torch.tensor([0, 30, KEYS])[:, None])[:, None, None]
# Neighbours differ by 0.75, where bfloat16's numbers are 16 apart.
BIAS = (3000 + 0.75 * torch.arange(KEYS)).expand(1, 2, 1, KEYS).contiguous()


def heads(dtype, queries=KEYS, key_heads=2):
    generator = torch.Generator().manual_seed(1)
    shapes = [(3, 2, queries, 32), *[(3, key_heads, KEYS, 32)] * 2]
    return [torch.randn(shape, generator=generator).to(dtype) for shape in shapes]


def attends_in_one_op(function, arguments, level=0):
    """Checks each row against PyTorch first."""
    torch.compiler.reset()
    computed = torch.compile(function, backend="tt", options={"optimization_level": level}, dynamic=False)(*arguments)
    torch.testing.assert_close(computed, function(*arguments), rtol=0, atol=0.06, equal_nan=True)
    return any("scaled_dot_product" in op.ttnn_op for op in tensim.last_profile().ops)


def inverted(tokens):
    flipped = 1.0 - tokens.float()
    return flipped.masked_fill(flipped.bool(), LOWEST)


# What is done to the scores, with the operands that it takes.
FUSED = {
    "fill": (lambda s, m: s.masked_fill(~m, -1e4), [CAUSAL & TOKENS]),
    "float32 fill": (lambda s, m: s.float().masked_fill(~m, -3e4), [CAUSAL & TOKENS]),
    "lowest fill": (lambda s, m: torch.where(m, s.float(), LOWEST), [CAUSAL & TOKENS]),
    "equal fills": (lambda s, a, b: s.masked_fill(~a, -1e9).masked_fill(~b, -1e9), [CAUSAL, TOKENS]),
    "unequal fills": (lambda s, a, b: s.masked_fill(~a, -1e4).masked_fill(~b, -1e9), [CAUSAL, TOKENS]),
    "fill, then add": (
        lambda s, a, b: torch.where(a, s, LOWEST_BF16) + (~b).to(s.dtype) * LOWEST_BF16 * a,
        [CAUSAL, TOKENS],
    ),
    "integers times lowest": (lambda s, m: s.float() + (1.0 - m.float()) * LOWEST, [TOKENS.long()]),
    "booleans times lowest": (lambda s, m: s.float() + (1.0 - m.float()) * LOWEST, [TOKENS]),
    "added in float32": (lambda s, m: s.float() + (1.0 - m.float()) * -1e4, [TOKENS.long()]),
    "added in bfloat16": (lambda s, m: s + (1.0 - m.to(s.dtype)) * -1e4, [TOKENS.long()]),
    "inverted and filled": (lambda s, m: s.float() + inverted(m), [TOKENS.float()]),
    "given lowest": (torch.add, [torch.where(CAUSAL & TOKENS, 0.0, LOWEST_BF16).bfloat16()]),
    "given, added in float32": (lambda s, m: s.float() + m, [torch.where(CAUSAL & TOKENS, 0.0, -1e4).bfloat16()]),
    "infinite fill": (lambda s, m: s.masked_fill(~m, -math.inf), [CAUSAL & TOKENS]),
    "widened bias": (lambda s, bias: s.float() + bias, [(BIAS - 3000).bfloat16()]),
}
KEPT = {
    "float32 bias": (lambda s, bias: s.float() + bias, [BIAS]),
    "bias, then fill": (lambda s, bias, m: (s + bias).masked_fill(~m, -1e4), [BIAS.bfloat16() * 0, CAUSAL & TOKENS]),
    "fill beside an equal add": (
        lambda s, a, b: torch.where(a, s.float(), -1e4) + (~b).float() * -1e4,
        [CAUSAL, TOKENS],
    ),
    "fills that bfloat16 confuses": (
        lambda s, a, b: s.float().masked_fill(~a, -1e9).masked_fill(~b, -1.0001e9),
        [CAUSAL, TOKENS],
    ),
    "soft mask": (lambda s, m: s.float() + (1.0 - m) * -1e4, [0.5 + 1e-4 * torch.arange(KEYS)]),
}


@pytest.mark.parametrize("queries", [KEYS, 1], ids=["prefill", "decode"])
@pytest.mark.parametrize("name", [*FUSED, *KEPT])
def test_attention_is_fused_only_if_every_row_keeps_its_values(name, queries):
    hide, masks = (FUSED | KEPT)[name]
    masks = [mask[..., :queries, :] if mask.dim() > 1 else mask for mask in masks]

    def attention(q, k, v, *masks):
        return hide(q @ k.transpose(-1, -2) / 8, *masks).softmax(-1).to(v.dtype) @ v

    assert attends_in_one_op(attention, [*heads(torch.bfloat16, queries), *masks]) == (name in FUSED)


def test_a_given_bfloat16_mask_goes_to_the_op_as_it_is_and_is_added_in_float32():
    def attention(q, k, v, mask):
        return (q @ k.transpose(-1, -2) / 8 + mask).softmax(-1) @ v

    given = [*heads(torch.bfloat16), torch.where(CAUSAL & TOKENS, 0.0, -1e4).bfloat16()]
    computed = torch.compile(attention, backend="tt", dynamic=False)(*given)
    # TTNN scales the mask with the scores, so one op divides it first.
    assert [op.name for op in tensim.last_profile().ops] == ["BinaryNg", "SDPA"]
    torch.testing.assert_close(computed.float(), attention(*(each.float() for each in given)), rtol=0, atol=0.06)


def test_with_16_bit_sums_a_large_mask_leaves_nothing_of_the_scores():
    q, k, v = heads(torch.bfloat16)
    mask = torch.full((KEYS, KEYS), -1e4, dtype=torch.bfloat16)
    attention = torch.compile(lambda *operands: sdpa(*operands), backend="tt", options={"fp32_dest_acc_en": False})
    torch.testing.assert_close(attention(q, k, v, mask), v.mean(2, keepdim=True).expand_as(q), rtol=0, atol=0.02)


def test_a_float32_result_is_not_rounded():
    def attention(q, k, v):
        return (q.float() @ k.float().transpose(-1, -2)).softmax(-1) @ v.float()

    assert not attends_in_one_op(attention, heads(torch.bfloat16))


def hidden_by(tokens, number):
    return torch.where(tokens, 0.0, number)


EXPLICIT = {
    "lowest": (lambda m: hidden_by(m, LOWEST), CAUSAL & TOKENS, True),
    "infinite": (lambda m: hidden_by(m, -math.inf), CAUSAL & TOKENS, True),
    "integers times lowest": (lambda m: (1.0 - m) * LOWEST, TOKENS.long(), True),
    "lowest twice": (lambda m: hidden_by(m, LOWEST) + hidden_by(m.flip(-1), LOWEST), TOKENS, True),
    "given lowest": (lambda m: m, hidden_by(CAUSAL & TOKENS, LOWEST), False),
    "bias": (lambda m: m, BIAS, False),
}


@pytest.mark.parametrize(
    ("dtype", "queries", "key_heads", "level"),
    [(torch.float32, KEYS, 2, 0), (torch.float32, 1, 1, 0), (torch.bfloat16, KEYS, 1, 2)],
)
@pytest.mark.parametrize("name", EXPLICIT)
def test_explicit_attention_keeps_a_float32_mask(name, dtype, queries, key_heads, level):
    make, given, is_known = EXPLICIT[name]

    def attention(q, k, v, given):
        return sdpa(q, k, v, make(given), enable_gqa=True)

    arguments = [*heads(dtype, queries, key_heads), given[..., :queries, :]]
    assert attends_in_one_op(attention, arguments, level) == is_known


def test_a_single_key_that_is_hidden_gives_zeros():
    q, k, v = heads(torch.float32)
    assert attends_in_one_op(lambda *operands: sdpa(*operands), [q, k[:, :, :1], v[:, :, :1], TOKENS[..., :1]])


@pytest.mark.parametrize("has_bias", [False, True])
def test_jax_attention(has_bias):
    q, k, v = (jax.numpy.asarray(x.transpose(1, 2).numpy(), "bfloat16") for x in heads(torch.float32))
    arguments = (q, k, v, BIAS.numpy() if has_bias else None, (CAUSAL & TOKENS).numpy())
    attention = jax.jit(jax.nn.dot_product_attention)
    computed = attention(*jax.device_put(arguments, jax.devices("tt")[0]))
    np.testing.assert_allclose(np.float32(computed), np.float32(attention(*arguments)), atol=0.06)
    assert any("scaled_dot_product" in op.ttnn_op for op in tensim.last_profile().ops) != has_bias


def run_ttir(name, tensors, **attributes):
    graph = Graph(name)
    operands = [graph.argument("x", x.shape, "f32" if x.is_floating_point() else "i32", "input") for x in tensors]
    graph.finish([graph.op(name, operands, tensors[0].shape, "f32", is_causal=False, **attributes)])
    return torch.tensor(CompiledGraph(graph, Options()).run([x.contiguous().numpy() for x in tensors], exact=False)[0])


def test_a_window_and_a_sink_keep_a_float32_bias():
    q, k, v = heads(torch.float32)
    sinks = torch.tensor([3040.0, 3060.0]).reshape(1, 2, 1, 1) * 4
    is_far = (torch.arange(KEYS) - torch.arange(KEYS)[:, None]).abs() > 10
    scores = (q @ k.mT / 4 + BIAS).masked_fill(is_far, -math.inf)
    expected = torch.cat([scores, sinks.expand(3, 2, KEYS, 1) / 4], -1).softmax(-1)[..., :-1] @ v
    computed = run_ttir("scaled_dot_product_attention", [q, k, v, BIAS, sinks], scale=0.25, sliding_window_size=20)
    torch.testing.assert_close(computed, expected, rtol=0, atol=0.02)


@pytest.mark.parametrize("paged", [False, True])
def test_the_decode_ops_keep_a_float32_bias(paged):
    q, k, v = heads(torch.float32, queries=1, key_heads=1)
    expected = sdpa(q, k, v, BIAS, enable_gqa=True).reshape(1, 3, 2, 32)
    operands = [k, v]
    if paged:
        table = torch.tensor([[4, 0, 7], [2, 8, 5], [1, 6, 3]], dtype=torch.int32)
        operands = [*(x.reshape(9, 1, 32, 32)[table.flatten().argsort()] for x in operands), table]
    name = "paged_" * paged + "scaled_dot_product_attention_decode"
    computed = run_ttir(name, [q.reshape(1, 3, 2, 32), *operands, BIAS.reshape(1, 1, 2, KEYS)])
    torch.testing.assert_close(computed, expected, rtol=0, atol=0.02)


def test_explain_says_why_a_mask_stays_in_float32(command, tmp_path):
    graph = Graph("biased")
    x = graph.argument("x", (1, 2, 64, 32), "bf16", "input")
    bias = graph.argument("bias", (1, 2, 64, 64), "f32", "input")
    graph.finish([graph.op("scaled_dot_product_attention", [x, x, x, bias], x.shape, "bf16", is_causal=False)])
    (tmp_path / "biased.mlir").write_text(graph.text())
    command("explain", "biased.mlir", "--json", "out.json")
    (decision,) = [
        each for each in json.loads((tmp_path / "out.json").read_text())["fusions"] if each["fusion"] == "attention"
    ]
    assert not decision["made"]
    assert "mask in bfloat16" in decision["reason"]
