"""Convolutions, pools and upsampling."""

from draws import Draw, call, tensor

MOST_MULTIPLIES = 4 << 30


def _image(draw: Draw, size: list[int]) -> str:
    """As it comes from the host, or from the layer before."""
    batch, height, width, channels = size
    dtype = draw.weighted(bf16=6, bf8=1)
    layout = draw.layout(dtype, 0.5)
    shape = size if layout == "RM" and draw.chance(0.4) else [1, 1, batch * height * width, channels]
    if channels % 32 == 0 and draw.chance(0.25):
        return tensor(shape, dtype, layout, draw.shards(shape, layout, "height" if channels < 256 else "block"))
    return tensor(shape, dtype, layout, draw.interleaved())


def _config(draw: Draw, channels: int) -> str | None:
    config = call(
        "ttnn.Conv2dConfig",
        weights_dtype=draw.maybe(0.5, "bf8", "bf16"),
        activation=draw.maybe(0.45, "Act(Op.RELU)", "Act(Op.RELU)", "Act(Op.RELU6)", "Act(Op.SILU)"),
        shard_layout=draw.maybe(0.4, *(["HEIGHT"] if channels < 256 else ["HEIGHT", "BLOCK", "BLOCK", "WIDTH"])),
        act_block_h_override=draw.maybe(0.25, 32, 64),
        deallocate_activation=draw.maybe(0.25, True),
        enable_act_double_buffer=draw.maybe(0.15, True),
        enable_weights_double_buffer=draw.maybe(0.15, True),
        config_tensors_in_dram=draw.maybe(0.3, True),
        output_layout=draw.maybe(0.08, "RM"),
    )
    return draw.maybe(0.8, config)


def conv2d(draw: Draw) -> str:
    while True:
        size = draw.image()
        batch, height, width, channels = size
        kernel, stride, groups = draw.one(1, 1, 3, 3, 3, 3, 5), draw.one(1, 1, 2), 1
        outputs = draw.one(channels, channels, 2 * channels, max(channels // 4, 16))
        if channels == 3:
            kernel, stride, outputs = draw.one((7, 2, 64), (3, 2, 32), (3, 1, 64), (4, 4, 96), (16, 16, 768))
        elif kernel > 1 and draw.chance(0.2):
            outputs = groups = channels
        if batch * height * width * channels * outputs * kernel**2 <= MOST_MULTIPLIES * stride**2:
            break
    dilation = 2 if kernel == 3 and stride == 1 and draw.chance(0.1) else 1
    padding = kernel // 2 * dilation if kernel % 2 else 0
    return call(
        "conv",
        *("'conv2d'", _image(draw, size), size, outputs, kernel),
        stride=(stride, stride) if stride > 1 else None,
        padding=(padding, padding) if padding else None,
        dilation=(dilation, dilation) if dilation > 1 else None,
        groups=groups if groups > 1 else None,
        bias=draw.maybe(0.7, True),
        conv_config=_config(draw, channels),
        compute_config=draw.compute(),
        slice_config=draw.maybe(0.35, "ttnn.Conv2dL1FullSliceConfig"),
    )


def conv_transpose2d(draw: Draw) -> str:
    side, channels = draw.one((8, 512), (14, 256), (16, 256), (28, 128), (32, 128), (64, 64))
    size, (kernel, padding, extra) = (
        [draw.one(1, 1, 2), side, side, channels],
        draw.one((2, 0, 0), (4, 1, 0), (3, 1, 1)),
    )
    return call(
        "conv",
        *("'conv_transpose2d'", _image(draw, size), size, channels // 2, kernel),
        stride=(2, 2),
        padding=(padding, padding),
        output_padding=(extra, extra) if extra else None,
        bias=draw.maybe(0.7, True),
        conv_config=_config(draw, channels),
    )


def pool(draw: Draw) -> str:
    size, is_max = draw.image(), draw.chance(0.6)
    kernel, stride, padding = draw.one((2, 2, 0), (3, 2, 1), (3, 2, 0), (3, 1, 1), (5, 1, 2))
    if not is_max and size[1] <= 14 and draw.chance(0.5):
        kernel, stride, padding = size[1], 1, 0
    return call(
        "ttnn.max_pool2d" if is_max else "ttnn.avg_pool2d",
        *(_image(draw, size), *size, [kernel] * 2, [stride] * 2, [padding] * 2, *([[1, 1]] if is_max else [])),
        ceil_mode=draw.maybe(0.15, True),
        output_layout=draw.maybe(0.2, "TILE"),
        config_tensor_in_dram=draw.maybe(0.3, True),
        memory_config=draw.maybe(0.15, "DRAM"),
    )


def upsample(draw: Draw) -> str:
    side, channels = draw.one((8, 1280), (16, 640), (20, 256), (32, 320), (40, 128), (64, 64))
    size, layout = [draw.one(1, 1, 2), side, side, channels], draw.layout("bf16", 0.8)
    memory = draw.shards(size, layout, draw.one("height", "block")) if draw.chance(0.35) else draw.interleaved()
    x = tensor(size, "bf16", layout, memory)
    return call("ttnn.upsample", x, draw.one(2, 2, 2, 4), mode=draw.maybe(0.3, "'bilinear'"))
