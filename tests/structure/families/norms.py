"""Softmax and the norms."""

from draws import TILE, Draw, call, divisors, tensor, tiles


def softmax(draw: Draw) -> str:
    shape = [1, draw.one(1, 32), draw.one(32000, 50257)] if draw.chance(0.06) else draw.shape(2)
    return call(
        "ttnn.softmax",
        draw.operand(shape, draw.float_format(), row_major=0.03, sharded=0.08),
        draw.dim(shape, last=0.7),
        numeric_stable=draw.maybe(0.3, True, False),
        memory_config=draw.output_memory(),
        compute_kernel_config=draw.compute(),
    )


def _weight(draw: Draw, width: int) -> str:
    """Language models keep theirs in rows of 32."""
    if width % TILE == 0 and draw.chance(0.3):
        return tensor([1, 1, width // TILE, TILE], layout="RM")
    return tensor(draw.one([width], [1, width]))


def row_norm(draw: Draw) -> str:
    name, dtype = draw.one("layer_norm", "rms_norm"), draw.float_format()
    shape = [1, draw.one(1, 32, 128), draw.one(5120, 8192)] if draw.chance(0.08) else draw.shape(2)
    x, weight = draw.operand(shape, dtype, row_major=0.03, sharded=0.08), draw.maybe(0.85, _weight(draw, shape[-1]))
    return call(
        f"ttnn.{name}",
        x,
        weight=weight,
        bias=weight if name == "layer_norm" else None,
        residual_input_tensor=draw.maybe(0.15, x),
        memory_config=draw.output_memory(),
        compute_kernel_config=draw.compute(),
    )


def sharded_row_norm(draw: Draw) -> str:
    name, width = draw.one("layer_norm", "rms_norm"), draw.one(768, 1024, 2048, 4096)
    if draw.chance(0.5):
        kind, y, block_h = "width", draw.among(divisors(tiles(width) // 8, 8)), 1
        rows, block_w = TILE, tiles(width) // (8 * y)
    else:
        kind, y, block_h = "block", draw.one(4, 8), draw.one(1, 2, 4, 7)
        rows, block_w = y * block_h * TILE, tiles(width) // 8
    memory, weight = call(kind, call("box", 8, y), block_h * TILE, block_w * TILE), _weight(draw, width)
    config = call(
        "ttnn.LayerNormShardedMultiCoreProgramConfig",
        compute_with_storage_grid_size=(8, y),
        subblock_w=max(divisors(block_w, 4)),
        block_h=block_h,
        block_w=block_w,
        inplace=False,
    )
    return call(
        f"ttnn.{name}",
        tensor([1, 1, rows, width], draw.one("bf16", "bf16", "bf8"), memory=memory),
        weight=weight,
        bias=weight if name == "layer_norm" else None,
        program_config=draw.maybe(0.8, config),
        memory_config=memory,
    )


def group_norm(draw: Draw) -> str:
    channels, pixels = draw.one(128, 256, 320, 512, 640, 1280), draw.one(64, 196, 256, 1024, 4096)
    weight = draw.maybe(0.6, tensor([1, 1, channels // TILE, TILE], layout="RM"))
    x = tensor([draw.one(1, 1, 2), 1, pixels, channels], layout=draw.layout("bf16", 0.15))
    return call("ttnn.group_norm", x, num_groups=draw.one(8, 32, 32), weight=weight, bias=weight, inplace=False)


def batch_norm(draw: Draw) -> str:
    (batch, height, width, channels), dtype = draw.image(), draw.one("bf16", "bf16", "f32")
    each = dict.fromkeys(("running_mean", "running_var", "weight", "bias"), tensor([1, channels, 1, 1], dtype))
    x = tensor([min(batch, 2), channels, height, width], dtype, memory=draw.interleaved())
    return call("ttnn.batch_norm", x, **each, memory_config=draw.output_memory())
