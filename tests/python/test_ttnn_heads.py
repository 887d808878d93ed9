"""The head ops, rotary embeddings and forms of attention of tensim.ttnn, beside PyTorch."""

import pytest
import torch
from tensim import ttnn
from torch.nn import functional
from ttnn_values import assert_close, by_height, device, indices, launched, randn, upload  # noqa: F401

EXPERIMENTAL, TRANSFORMER = ttnn.experimental, ttnn.transformer
pytestmark = pytest.mark.usefixtures("device")


def heads_of(columns, size=64):
    """From [B, 1, S, heads * size] to [B, heads, S, size]."""
    return columns.squeeze(1).unflatten(-1, (-1, size)).transpose(1, 2)


def attention(q, k, v, mask=None, **options):
    return functional.scaled_dot_product_attention(q, k, v, mask, enable_gqa=True, **options)


def paged(cache, block=32):
    """The blocks of [users, heads, positions, size] in a random order, and their page table."""
    blocks = cache.unflatten(2, (-1, block)).transpose(1, 2).flatten(0, 1)
    order = torch.randperm(len(blocks))
    return upload(blocks[order]), indices(order.argsort().reshape(len(cache), -1))


def test_heads_are_split_and_joined():
    x = randn(2, 1, 40, 512)
    q, k, v = EXPERIMENTAL.nlp_create_qkv_heads(upload(x), num_heads=4, num_kv_heads=2)
    queries, keys, values = map(heads_of, x.split([256, 128, 128], -1))
    assert_close([q, k, v], [queries, keys.mT, values], 0)
    assert_close(EXPERIMENTAL.nlp_concat_heads(q), x[..., :256], 0)
    assert launched() == ["NlpCreateHeads", "NLPConcatHeads"]


def test_shards_hold_each_heads_query_key_and_value_together():
    x = randn(2, 32, 384)
    memory = ttnn.create_sharded_memory_config([64, 384], ttnn.CoreGrid(x=2, y=2), ttnn.ShardStrategy.BLOCK)
    parts = TRANSFORMER.split_query_key_value_and_split_heads(
        upload(x, memory), num_heads=2, transpose_key=False, memory_config=ttnn.L1_HEIGHT_SHARDED_MEMORY_CONFIG
    )
    assert_close(parts, x.unflatten(-1, (2, 3, 64)).permute(3, 0, 2, 1, 4).unbind(), 0)


def test_in_decode_each_user_and_then_each_head_has_a_core():
    x = randn(1, 1, 5, 512)
    parts = EXPERIMENTAL.nlp_create_qkv_heads_decode(upload(x), num_heads=4, num_kv_heads=2)
    assert_close(parts, [part.reshape(1, 5, -1, 64) for part in x.split([256, 128, 128], -1)], 0)
    joined = EXPERIMENTAL.nlp_concat_heads_decode(parts[0], num_heads=4)
    assert_close(joined, functional.pad(x[..., :256], (0, 0, 0, 27)), 0)
    assert [op.cores for op in ttnn.profile().ops] == [5, 4]


PAIRS = torch.block_diag(*[torch.tensor([[0.0, 1], [-1, 0]])] * 16)


def turn_pairs(x, cos, sin):
    return x * cos + torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2) * sin


def swap_halves(x):
    return torch.cat([-x[..., 32:], x[..., :32]], -1)


@pytest.mark.parametrize("tables", [1, 3])
def test_rotary_embedding_in_prefill(tables):
    x, cos, sin = randn(2, 3, 40, 64), randn(1, tables, 64, 64), randn(1, tables, 64, 64)
    rotated = EXPERIMENTAL.rotary_embedding_llama(*map(upload, (x, cos, sin, PAIRS[None, None])))
    assert_close(rotated, turn_pairs(x, cos[:, :, :40], sin[:, :, :40]))
    rotated = EXPERIMENTAL.rotary_embedding_hf(*map(upload, (x, cos[:, :1], sin[:, :1])))
    assert_close(rotated, x * cos[:, :1, :40] + swap_halves(x) * sin[:, :1, :40])
    assert_close(EXPERIMENTAL.rotate_half(upload(x)), swap_halves(x), 0)


def test_in_decode_each_user_has_its_own_angles():
    q, k, cos, sin = randn(1, 4, 8, 64), randn(1, 4, 2, 64), randn(1, 8, 1, 64), randn(1, 8, 1, 64)
    operands = list(map(by_height, (q, cos[:, :4], sin[:, :4], PAIRS.expand(1, 4, 32, 32))))
    assert_close(
        EXPERIMENTAL.rotary_embedding_llama(*operands, is_decode_mode=True), turn_pairs(q, cos[:, :4], sin[:, :4])
    )
    rotated = EXPERIMENTAL.rotary_embedding_hf(*operands[:3], is_decode_mode=True)
    assert_close(rotated, q * cos[:, :4] + swap_halves(q) * sin[:, :4])
    tables = [by_height(each.expand(1, 8, 32, -1)) for each in (cos, sin, PAIRS)]
    both = EXPERIMENTAL.rotary_embedding_llama_fused_qk(operands[0], by_height(k), *tables)
    assert_close(both, [turn_pairs(q, cos[:, :4], sin[:, :4]), turn_pairs(k, cos[:, 4:], sin[:, 4:])])


def test_a_fused_update_writes_two_caches_in_one_launch():
    caches, updates, positions = randn(2, 4, 2, 64, 32), randn(2, 1, 4, 2, 32), torch.tensor([0, 5, 33, 63])
    first, second = map(upload, caches)
    EXPERIMENTAL.paged_fused_update_cache(
        first, by_height(updates[0]), second, by_height(updates[1]), update_idxs_tensor=indices(positions)
    )
    for cache, update in zip(caches, updates, strict=True):
        cache[range(4), :, positions] = update[0]
    assert_close([first, second], caches.unbind(), 0)
    assert launched() == ["PagedFusedUpdateCache"]


def test_a_chunk_attends_to_all_before_it_and_a_later_one_takes_longer():
    q, k, v = randn(2, 4, 256, 64), randn(2, 2, 256, 64), randn(2, 2, 256, 64)
    blocks, table = paged(torch.cat([k, v], -1))
    keys, values = ttnn.chunk(blocks, 2, -1)
    expected = attention(q, k, v, is_causal=True)
    for start, options in [
        (0, {"chunk_start_idx": 0}),
        (128, {"chunk_start_idx": 128}),
        (64, {"chunk_start_idx_tensor": indices([64])}),
    ]:
        result = TRANSFORMER.chunked_scaled_dot_product_attention(
            upload(q[:, :, start : start + 64]), keys, values, table, **options
        )
        assert_close(result, expected[:, :, start : start + 64], 0.05)
    early, late, unknown = ttnn.profile().ops[-3:]
    assert early.kernel_ns < late.kernel_ns < unknown.kernel_ns
    assert "position is not known" in unknown.approximation
    with pytest.raises(RuntimeError, match="within the page table's 256 positions"):
        TRANSFORMER.chunked_scaled_dot_product_attention(upload(q), keys, values, table, 32)


def test_latent_attention_takes_its_values_from_the_keys():
    q, k, v = randn(2, 4, 64, 96), randn(2, 1, 64, 96), randn(2, 1, 64, 32)
    expected = attention(q, k, k[..., :64], is_causal=True)
    assert_close(TRANSFORMER.flash_mla_prefill(upload(q), upload(k), 64), expected)
    assert_close(TRANSFORMER.flash_mla_prefill(upload(q), upload(k), upload(v), is_causal=False), attention(q, k, v))
    blocks, table = paged(k)
    assert_close(
        TRANSFORMER.chunked_flash_mla_prefill(upload(q[:, :, 32:]), blocks, 64, table, 32), expected[:, :, 32:]
    )
    one, positions = upload(q[None, :, :, 40]), indices([40, 40])
    results = [
        TRANSFORMER.flash_multi_latent_attention_decode(one, upload(k), None, 64, cur_pos_tensor=positions),
        TRANSFORMER.paged_flash_multi_latent_attention_decode(one, blocks, None, 64, table, cur_pos_tensor=positions),
    ]
    assert_close(results, [expected[None, :, :, 40]] * 2)
    with pytest.raises(RuntimeError, match="head_dim_v must be a multiple of 32, and at most 96"):
        TRANSFORMER.flash_mla_prefill(upload(q), upload(k), 128)


def test_joint_sequences_attend_to_each_other():
    first, second = randn(3, 1, 2, 50, 32), randn(3, 1, 2, 20, 32)
    config = ttnn.SDPAProgramConfig(compute_with_storage_grid_size=(4, 4), q_chunk_size=32, k_chunk_size=32)
    results = TRANSFORMER.joint_scaled_dot_product_attention(
        *map(upload, first), *map(upload, second), joint_strategy="rear", program_config=config
    )
    assert_close(results, attention(*torch.cat([first, second], 3)).split([50, 20], 2))


def test_softmax_scales_and_masks_in_place():
    x, row, square = randn(2, 3, 64, 64), randn(2, 1, 1, 64), randn(2, 1, 64, 64)
    scores = upload(x)
    TRANSFORMER.attention_softmax_(scores, head_size=4, attention_mask=upload(row))
    assert launched() == ["Softmax"]
    assert_close(scores, (x / 2 + row).softmax(-1))
    assert_close(TRANSFORMER.attention_softmax(upload(x), head_size=4), (x / 2).softmax(-1))
    assert_close(
        ttnn.scale_mask_softmax_in_place(upload(x), 3.0, upload(square), is_causal_mask=True),
        (3 * x + square).softmax(-1),
    )


def test_decode_can_take_some_of_the_users():
    x = randn(1, 1, 32, 192)
    parts = EXPERIMENTAL.nlp_create_qkv_heads_decode(upload(x), num_heads=1, batch_offset=indices([[8]]), slice_size=4)
    assert_close(parts, x[:, 0, 8:12, None].split(64, -1), 0)


def test_a_models_own_split_and_a_slice_of_its_cache():
    x = randn(1, 1, 64, 2304)
    parts = EXPERIMENTAL.nlp_create_qkv_heads_vit(upload(x))
    assert_close(parts, list(map(heads_of, x.chunk(3, -1))), 0)
    assert ttnn.profile().ops[0].cores == 2
    loaded = EXPERIMENTAL.nlp_kv_cache_load_slice(parts[0], seq_len_start=32, seq_len_end=64)
    assert loaded.is_sharded()
    assert_close(loaded, heads_of(x[..., 32:, :768]), 0)


@pytest.mark.parametrize("device", ["p150"], indirect=True)
def test_the_indexer_sums_gated_heads_up_to_each_query(device):  # noqa: F811
    q, k, gates = randn(1, 4, 32, 64), randn(1, 1, 96, 64), randn(1, 4, 32, 1)
    expected = ((q @ k.mT).relu() * gates).sum(1, keepdim=True)
    hidden = torch.arange(96) > 40 + torch.arange(32)[:, None]
    for weights in (gates, gates.transpose(1, 3)):
        scores = ttnn.to_torch(
            EXPERIMENTAL.indexer_score_dsa(upload(q), upload(k), upload(weights), chunk_start_idx=40)
        )
        torch.testing.assert_close(scores.float(), expected.masked_fill(hidden, -torch.inf), rtol=0.03, atol=0.4)
