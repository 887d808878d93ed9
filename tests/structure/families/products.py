"""Matmuls, with and without program configs."""

import math

from draws import TILE, Draw, call, divisors, tensor, tiles

MOST_MULTIPLIES = 6 << 30


def _sizes(draw: Draw) -> tuple[list[int], int, int, int]:
    """The first operand's batch dimensions, and M, K and N."""
    while True:
        outer = draw.one([], [1], [1, 1], [draw.batch()], [draw.batch(), 1])
        m, k = draw.length(), draw.width()
        n = draw.one(8192, 11008, 32000) if draw.chance(0.06) else draw.width()
        if math.prod(outer) * max(m, 256) * k * n <= MOST_MULTIPLIES:
            return outer, m, k, n


def _formats(draw: Draw) -> tuple[str, str]:
    first = draw.weighted(bf16=7, bf8=2, f32=1)
    return first, first if first == "f32" else draw.weighted(bf16=4, bf8=4, bf4=1)


def _subblock(m: int, n: int, compute: str | None, one_row: bool = False) -> tuple[int, int]:
    room = 4 if "fp32" in (compute or "") else 8
    wide = max(divisors(n, room))
    return 1 if one_row and wide != n else max(divisors(m, room // wide)), wide


def untuned(draw: Draw) -> str:
    (outer, m, k, n), (first, second) = _sizes(draw), _formats(draw)
    transpose_b, bias = draw.maybe(0.15, True), draw.maybe(0.45, tensor(draw.one([n], [1, n])))
    x, y = draw.one(draw.board.grid, (8, 8), (8, 4), (4, 4))
    return call(
        "ttnn.linear" if bias else "ttnn.matmul",
        draw.operand([*outer, m, k], first, row_major=0.02, sharded=0.12),
        tensor([n, k] if transpose_b else [k, n], second),
        bias=bias,
        transpose_b=transpose_b,
        activation=draw.maybe(0.2, "'relu'", "'gelu'", "'silu'"),
        core_grid=draw.maybe(0.3, call("ttnn.CoreGrid", x=x, y=y)),
        dtype=draw.maybe(0.2, "bf16", "bf8"),
        memory_config=draw.output_memory(),
        compute_kernel_config=draw.compute(),
    )


def batched(draw: Draw) -> str:
    """Attention's two products."""
    outer = [draw.one(1, 1, 2, 4), draw.one(1, 4, 8, 12, 16)][draw.one(0, 0, 1) :]
    length, size = draw.one(32, 49, 64, 77, 128, 197, 256, 384), draw.one(32, 64, 64, 80, 128)
    m = 1 if draw.chance(0.15) else length
    k, n = draw.one((size, length), (length, size))
    dtype, memory, compute = draw.float_format(), draw.interleaved(), draw.compute()
    transpose_b, transpose_a, config = draw.maybe(0.25, True), draw.maybe(0.05, True), None
    if draw.chance(0.25):
        config = call("reuse", draw.board.grid, tiles(k), tiles(m), tiles(n), _subblock(tiles(m), tiles(n), compute))
    return call(
        "ttnn.matmul",
        tensor([*outer, k, m] if transpose_a else [*outer, m, k], dtype, memory=memory),
        tensor([*outer, n, k] if transpose_b else [*outer, k, n], dtype, memory=memory),
        transpose_a=transpose_a,
        transpose_b=transpose_b,
        program_config=config,
        core_grid=None if config else draw.maybe(0.25, "device.core_grid"),
        compute_kernel_config=compute,
    )


def _tuned(draw: Draw, a: str, b: str, n: int, config: str, compute: str | None, memory: str | None) -> str:
    bias = draw.maybe(0.4, tensor([1, n]))
    options = {"bias": bias, "program_config": config, "memory_config": memory, "compute_kernel_config": compute}
    return call("ttnn.linear" if bias else "ttnn.matmul", a, b, **options)


def multicast_2d(draw: Draw) -> str:
    (_, _, k, n), (first, second), compute = _sizes(draw), _formats(draw), draw.compute(0.6)
    m = draw.one(197, 256, 384, 512, 1024, 2048)
    x, y = draw.one(draw.board.grid, (8, 8), (8, 4))
    per_m, per_n = math.ceil(tiles(m) / y), math.ceil(tiles(n) / x)
    is_sharded = tiles(k) % x == 0 and tiles(n) % x == 0 and draw.chance(0.5)
    depth = tiles(k) // x if is_sharded else tiles(k)
    memory = call("block", call("box", x, math.ceil(tiles(m) / per_m)), per_m * TILE, depth * TILE)
    config = call(
        "mcast_2d",
        *((x, y), draw.among(divisors(depth, 8)[-2:]), per_m, per_n, _subblock(per_m, per_n, compute, is_sharded)),
        transpose_mcast=False,
        fused_activation=draw.maybe(0.25, "Act(Op.RELU)", "Act(Op.SILU)"),
    )
    a = tensor([1, 1, m, k], first, memory=memory if is_sharded else draw.interleaved())
    return _tuned(draw, a, tensor([k, n], second), n, config, compute, "L1_BLOCK" if is_sharded else None)


def multicast_1d(draw: Draw) -> str:
    (first, second), compute = _formats(draw), draw.compute(0.6)
    x, y = draw.one(draw.board.grid, (8, 8), (8, 4))
    is_wide, is_sharded = draw.chance(0.6), draw.chance(0.4)
    if is_wide:
        m, k, n = draw.one(1, 32, 32, 64, 128), draw.one(1024, 2048, 4096), draw.one(1000, 2048, 3072, 4096)
        per_m, per_n = tiles(m), math.ceil(tiles(n) / (x * y))
        depth = tiles(k) // 32 if is_sharded else tiles(k)
        memory = call("width", "box(8,4)", per_m * TILE, depth * TILE)
    else:
        m, k, n = draw.one(3136, 4096, 6272, 12544), draw.one(64, 128, 256), draw.one(32, 64, 128, 256)
        per_m, per_n, depth = math.ceil(tiles(m) / (x * y)), tiles(n), tiles(k)
        x, y = draw.board.grid if is_sharded else (x, y)
        memory = call("height", call("first", math.ceil(tiles(m) / per_m)), per_m * TILE, k)
    blocks = (draw.among(divisors(depth, 8)[-2:]), per_m, per_n, _subblock(per_m, per_n, compute, is_sharded))
    config = call("mcast_1d", (x, y), *blocks, fuse_batch=True, mcast_in0=is_wide)
    a = tensor([1, 1, m, k], first, memory=memory if is_sharded else draw.interleaved())
    output = ("L1_WIDTH" if is_wide else "L1_HEIGHT") if is_sharded else None
    return _tuned(draw, a, tensor([k, n], second), n, config, compute, output)


def dram_sharded(draw: Draw) -> str:
    """A language model's decoding step."""
    k, n, cores = draw.one(2048, 3072, 4096), draw.one(2048, 3072, 4096, 6144), draw.one(8, 16, 32)
    banks, depth = draw.board.dram_banks, tiles(k) // cores
    weights = call("dram_width", call("box", banks, 1), k, math.ceil(tiles(n) / banks) * TILE)
    sizes = {"in0_block_w": max(divisors(depth, 8)), "per_core_M": 1, "per_core_N": tiles(n) // cores}
    return call(
        "ttnn.linear",
        tensor([1, 1, TILE, k], memory=call("width", call("box", 8, cores // 8), TILE, depth * TILE)),
        tensor([1, 1, k, n], draw.one("bf8", "bf4", "bf16"), memory=weights),
        program_config=call("ttnn.MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig", **sizes),
        memory_config="L1_WIDTH",
        compute_kernel_config=draw.compute(0.7),
    )


def sparse(draw: Draw) -> str:
    """A mixture of experts: the way up, where all share the tokens, or the way down."""
    experts, m, k = draw.one(4, 8, 32), draw.one(1, 32, 32, 64), draw.one(256, 512, 1024)
    n, is_down = draw.one(256, 512, 768, 1024), draw.chance(0.5)
    groups = 1 if is_down else draw.one(1, 1, 4)
    across = draw.one(4, 8)
    per_n = draw.among(divisors(tiles(n) // across, 2))
    blocks = (draw.among(divisors(tiles(k), 8)), tiles(m), per_n, (1, 1))
    return call(
        "ttnn.sparse_matmul",
        tensor([1, experts if is_down else groups, m, k], memory=draw.interleaved()),
        tensor([1, experts, k, n], draw.one("bf8", "bf4", "bf16")),
        sparsity=tensor([1, groups, 1, experts], layout="RM"),
        nnz=draw.maybe(0.7, 2 * groups, 4 * groups),
        is_input_a_sparse=is_down or None,
        program_config=call(
            "mcast_1d", (across, tiles(n) // per_n // across), *blocks, fuse_batch=False, mcast_in0=True
        ),
        memory_config=draw.output_memory(),
    )
