"""Attention, its heads, rotary embedding and KV caches."""

from draws import TILE, Draw, call, tensor


def _heads(draw: Draw) -> tuple[int, int, int]:
    """Query heads, key heads and a head's size."""
    queries, keys = draw.one((4, 1), (6, 6), (8, 1), (8, 8), (12, 12), (14, 2), (16, 8), (16, 16), (32, 8))
    return queries, keys, draw.one(32, 64, 64, 64, 96, 128, 128, 256)


def _grid(draw: Draw) -> tuple[int, int]:
    return draw.one(draw.board.grid, draw.board.grid, (8, 8), (8, 4))


def _positions(*shape: int) -> str:
    return tensor(shape, "i32", "RM")


def prefill(draw: Draw) -> str:
    (heads, key_heads, size), length = _heads(draw), draw.length()
    while heads * length**2 * size > 1 << 30:
        length = draw.length()
    batch, is_causal = draw.one(1, 1, 2, 4) if length <= 256 else 1, draw.chance(0.55)
    keys = draw.one(77, 128, 1500) if not is_causal and draw.chance(0.25) else length
    dtype, memory = draw.weighted(bf16=7, bf8=3, f32=0.3), draw.interleaved()
    key = tensor([batch, key_heads, keys, size], dtype, memory=memory)
    sizes = (draw.one(32, 64, 128, 256), draw.one(32, 64, 128, 256, 512))
    return call(
        "ttnn.transformer.scaled_dot_product_attention",
        *(tensor([batch, heads, length, size], dtype, memory=memory), key, key),
        is_causal=None if is_causal else False,
        attn_mask=None if is_causal else draw.maybe(0.5, tensor([batch, 1, length, keys])),
        sliding_window_size=draw.maybe(0.15, 128, 512) if is_causal else None,
        attention_sink=draw.maybe(0.08, tensor([1, heads, 1, 1])) if is_causal else None,
        program_config=draw.maybe(0.6, call("chunks", _grid(draw), *sizes, exp_approx_mode=draw.maybe(0.4, False))),
        compute_kernel_config=draw.compute(0.4),
    )


def decode(draw: Draw) -> str:
    (heads, key_heads, size), users = _heads(draw), draw.one(1, 1, 2, 8, 32)
    length = draw.one(128, 256, 1024, 2048, 4096) if users * key_heads <= 32 else draw.one(128, 256, 512)
    dtype, is_paged, block = draw.one("bf16", "bf8"), draw.chance(0.4), draw.one(32, 64, 128)
    cache = tensor(
        [users * length // block, key_heads, block, size] if is_paged else [users, key_heads, length, size], dtype
    )
    memory = call("height", draw.cores(users), TILE, size) if draw.chance(0.3) else "DRAM"
    options: dict[str, object] = {"cur_pos_tensor": _positions(users)}
    if not is_paged and draw.chance(0.2):
        options = {"is_causal": False, "attn_mask": tensor([users, 1, heads, length])}
    elif not is_paged and draw.chance(0.4):
        options = {"cur_pos": f"[{draw.one(17, length // 2, length - 1)}]*{users}"}
    config = call("chunks", _grid(draw), TILE, draw.one(0, 32, 64, 128), exp_approx_mode=draw.maybe(0.4, False))
    return call(
        f"ttnn.transformer.{'paged_' * is_paged}scaled_dot_product_attention_decode",
        *(tensor([1, users, heads, size], memory=memory), cache, cache),
        *([_positions(users, length // block)] if is_paged else []),
        **options,
        sliding_window_size=None if "attn_mask" in options else draw.maybe(0.12, 128),
        program_config=draw.maybe(0.65, config),
        compute_kernel_config=draw.compute(0.4),
    )


def split_heads(draw: Draw) -> str:
    heads, key_heads, size = _heads(draw)
    shape = [draw.one(1, 1, 2, 8), min(draw.length(), 512), (heads + 2 * key_heads) * min(size, 128)]
    return call(
        "ttnn.transformer.split_query_key_value_and_split_heads",
        tensor(shape, draw.float_format(), memory=draw.interleaved()),
        num_heads=heads,
        num_kv_heads=key_heads if key_heads != heads else None,
        transpose_key=draw.maybe(0.6, False),
        memory_config=draw.output_memory(),
    )


def concatenate_heads(draw: Draw) -> str:
    heads, _, size = _heads(draw)
    shape = [draw.one(1, 1, 2, 8), heads, min(draw.length(), 512), size]
    x = tensor(shape, draw.float_format(), memory=draw.interleaved())
    return call("ttnn.transformer.concatenate_heads", x, memory_config=draw.output_memory())


def rotary(draw: Draw) -> str:
    (heads, _, size), length = _heads(draw), min(draw.length(), 1024)
    shape, token, covered = [1, heads, length, size], [], draw.one(length, 2048)
    if draw.chance(0.3):
        shape, token, covered = [1, heads, TILE, size], [draw.one(0, 17, 500)], 2048
    x, table = tensor(shape, draw.weighted(bf16=4, bf8=1), memory=draw.interleaved()), tensor([1, 1, covered, size])
    return call("ttnn.experimental.rotary_embedding", x, table, table, *token, memory_config=draw.output_memory())


def write_cache(draw: Draw) -> str:
    (_, heads, size), users, dtype = _heads(draw), draw.one(1, 8, 32), draw.one("bf16", "bf8")
    cache = tensor([users, heads, draw.one(512, 1024, 2048), size], dtype)
    if draw.chance(0.5):
        update = tensor([1, heads, draw.one(32, 77, 128, 512), size], dtype, memory=draw.interleaved())
        return call("ttnn.fill_cache", cache, update, draw.among(range(users)))
    update = tensor([1, heads, draw.one(users, TILE), size], memory=draw.interleaved())
    return call("ttnn.update_cache", cache, update, draw.one(0, 17, 500))


def write_paged_cache(draw: Draw) -> str:
    (_, heads, size), users, dtype = _heads(draw), draw.one(1, 8, 32), draw.one("bf16", "bf8")
    block = draw.one(32, 64, 128)
    cache, table = tensor([users * 1024 // block, heads, block, size], dtype), _positions(users, 1024 // block)
    if draw.chance(0.4):
        update = tensor([1, heads, draw.one(128, 256, 1024), size], dtype)
        return call("ttnn.experimental.paged_fill_cache", cache, update, table, batch_idx=draw.among(range(users)))
    update = tensor([1, users, heads, size], memory=call("height", draw.cores(users), TILE, size))
    is_paged = draw.chance(0.6)
    return call(
        "ttnn.experimental.paged_update_cache",
        cache if is_paged else tensor([users, heads, 1024, size], dtype),
        update,
        update_idxs_tensor=_positions(users),
        page_table=table if is_paged else None,
    )
