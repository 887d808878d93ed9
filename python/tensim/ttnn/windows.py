"""Convolution, pooling and upsampling."""

import json
import math
from collections.abc import Callable, Sequence
from typing import Any

from tensim import _native
from tensim.errors import Error
from tensim.ttnn.calls import compute, launch, op_spec, operation, require
from tensim.ttnn.configs import Compute, Conv2dConfig, Conv2dL1FullSliceConfig, activation
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.memory import DRAM_MEMORY_CONFIG, Json, MemoryConfig, Spec
from tensim.ttnn.recording import to_json
from tensim.ttnn.shapes import reshape
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.transfers import from_array, to_device, to_memory_config, upload
from tensim.ttnn.types import TILE_SIZE, DataType, Layout, Shape, TensorMemoryLayout, round_up

Pair = Sequence[int]
_CHANNEL_ALIGNMENT = 8


class _Prepared(Tensor):
    """A convolution's weights, in the form that it reads."""


def _axes(sizes: Pair, kernel: Pair, stride: Pair, padding: Pair, dilation: Pair) -> list[dict[str, int]]:
    sides = [padding[:2], padding[2:]] if len(padding) == 4 else [(size, size) for size in padding]
    names = ("input", "kernel", "stride", "dilation")
    return [
        dict(zip(names, numbers, strict=True)) | {"pad_before": before, "pad_after": after}
        for *numbers, (before, after) in zip(sizes, kernel, stride, dilation, sides, strict=True)
    ]


def _span(along: dict[str, int]) -> int:
    return (along["kernel"] - 1) * along["dilation"] + 1


def _slack(along: dict[str, int]) -> int:
    return along["pad_before"] + along["input"] + along["pad_after"] - _span(along)


def _outputs(axes: list[dict[str, int]]) -> tuple[int, ...]:
    require(all(_slack(along) >= 0 and along["stride"] > 0 for along in axes), "the window does not fit the image")
    return tuple(_slack(along) // along["stride"] + 1 for along in axes)


def _flat(image: Tensor, pixels: int, channels: int) -> Tensor:
    require(
        math.prod(image.shape) == pixels * channels,
        f"{list(image.shape)} is not {pixels} pixels of {channels} channels",
    )
    return reshape(image, [1, 1, pixels, channels])


def _slide(
    params: Json,
    inputs: list[Tensor],
    output: Spec,
    config: Compute | None,
    details: Json,
    scheme: TensorMemoryLayout | None,
    stays_in_l1: bool,
) -> Tensor:
    """Without shards of its own, the output takes those of the scheme, or those that TTNN would choose."""
    device, wanted = inputs[0].on_device(), output.memory
    scheme = inputs[0].memory_config().memory_layout if inputs[0].is_sharded() else scheme
    if wanted.shard_spec or not (stays_in_l1 or scheme):
        return launch(params, inputs, output, config, details)
    call = to_json(op_spec(params, [x.spec for x in inputs], [output.but(memory=DRAM_MEMORY_CONFIG)], config))
    ways = json.loads(device.native.choices(call)) if scheme else device.plan(call)["launches"][::-1]
    memories = [MemoryConfig.of(way["outputs"][0]["memory"]) for way in ways]
    sharded = [memory for memory in memories if memory.is_sharded() and scheme in (None, memory.memory_layout)]
    result = launch(params, inputs, output.but(memory=sharded[0] if sharded else wanted), config, details)
    return result if stays_in_l1 else to_memory_config(result, wanted)


def _check_tables(device: MeshDevice, in_dram: bool) -> None:
    require(
        in_dram or device.l1_small_size, "out of memory: its tables need L1_SMALL. Open the device with l1_small_size"
    )


def _prepare(weights: Tensor, geometry: dict[str, Any], *, transposed: bool) -> Tensor:
    groups, inputs, outputs = geometry.get("groups", 1), geometry["in_channels"], geometry["out_channels"]
    height, width = geometry["kernel_size"]
    raw = [inputs, outputs // groups, height, width] if transposed else [outputs, inputs // groups, height, width]
    require(weights.shape == raw, f"the weights should be {raw}, not {list(weights.shape)}")
    dtype = (geometry.get("conv_config") or Conv2dConfig()).weights_dtype or weights.dtype
    values = None
    if session.computes_values:
        mirrored = transposed and geometry.get("mirror_kernel", True)
        values = [_native.prepared_weights(weights.values(), groups, transposed, mirrored, dtype.value)]
    shape = Shape([1, 1, height * round_up(width * round_up(inputs, _CHANNEL_ALIGNMENT)), outputs])
    made = upload(Spec(shape, dtype, Layout.TILE), values, geometry["device"])
    return _Prepared(made.spec, made.view, made.device(), made.allocation)


@operation
def prepare_conv_weights(*, weight_tensor: Tensor, weights_format: str, **geometry: Any) -> Tensor:
    require(weights_format in ("OIHW", "IOHW"), "only the formats OIHW and IOHW are modelled")
    return _prepare(weight_tensor, geometry, transposed=weights_format == "IOHW")


@operation
def prepare_conv_bias(*, bias_tensor: Tensor, out_channels: int, device: MeshDevice, **geometry: Any) -> Tensor:
    require(bias_tensor.shape == [1, 1, 1, out_channels], f"the bias should be [1, 1, 1, {out_channels}]")
    dtype = (geometry.get("conv_config") or Conv2dConfig()).weights_dtype or bias_tensor.dtype
    return from_array(bias_tensor.values(), dtype, Layout.TILE, device, None)


prepare_conv_transpose2d_weights = prepare_conv_weights
prepare_conv_transpose2d_bias = prepare_conv_bias


def _convolution(name: str) -> Callable[..., Any]:
    transposed = name == "conv_transpose2d"

    def function(
        *,
        input_tensor: Tensor,
        weight_tensor: Tensor,
        device: MeshDevice,
        in_channels: int,
        out_channels: int,
        batch_size: int,
        input_height: int,
        input_width: int,
        kernel_size: Pair,
        stride: Pair = (1, 1),
        padding: Pair = (0, 0),
        output_padding: Pair = (0, 0),
        dilation: Pair = (1, 1),
        groups: int = 1,
        dtype: DataType | None = None,
        bias_tensor: Tensor | None = None,
        conv_config: Conv2dConfig | None = None,
        compute_config: Compute | None = None,
        memory_config: MemoryConfig | None = None,
        slice_config: object = None,
        dram_slice_config: object = None,
        mirror_kernel: bool = True,
        return_output_dim: bool = False,
        return_weights_and_bias: bool = False,
    ) -> Any:
        own = conv_config or Conv2dConfig()
        if not isinstance(weight_tensor, _Prepared):
            sizes = {"in_channels": in_channels, "out_channels": out_channels, "kernel_size": kernel_size}
            rest = {"groups": groups, "device": device, "conv_config": own, "mirror_kernel": mirror_kernel}
            weight_tensor = _prepare(weight_tensor, sizes | rest, transposed=transposed)
        if bias_tensor is not None and bias_tensor.device() is None:
            bias_tensor = prepare_conv_bias(
                bias_tensor=bias_tensor, out_channels=out_channels, device=device, conv_config=own
            )
        axes = _axes((input_height, input_width), kernel_size, stride, padding, dilation)
        for along, extra in zip(axes, output_padding, strict=True) if transposed else ():
            along["input"] = (along["input"] - 1) * along["stride"] + 1
            along["pad_before"] = _span(along) - 1 - along["pad_before"]
            along["pad_after"] = _span(along) - 1 - along["pad_after"] + extra
            along["stride"] = 1
        if any(along["kernel"] * along["stride"] > 1 or along["pad_before"] for along in axes):
            _check_tables(device, own.config_tensors_in_dram)
        require(own.act_block_h_override % TILE_SIZE == 0, "act_block_h_override must be a multiple of 32")
        image = _flat(to_device(input_tensor, device), batch_size * input_height * input_width, in_channels)
        tuning = {
            "act_block_h": own.act_block_h_override // TILE_SIZE or 1,
            "buffers": 1 + own.enable_act_double_buffer,
        }
        params = {"window": {"batch": batch_size, "height": axes[0], "width": axes[1]}, "groups": groups}
        params |= {"activation": activation(own.activation), "blocks": None, "tuning": tuning}
        shape = Shape([1, 1, batch_size * math.prod(_outputs(axes)), out_channels])
        output = Spec(shape, dtype or image.dtype, own.output_layout, memory_config or DRAM_MEMORY_CONFIG)
        in_l1 = Conv2dL1FullSliceConfig in (slice_config, dram_slice_config)
        in_l1 |= image.memory_config() != DRAM_MEMORY_CONFIG
        result = _slide(
            {"Conv2d": params},
            [image, weight_tensor] + ([] if bias_tensor is None else [bias_tensor]),
            output,
            compute_config or compute(wide=image.dtype == DataType.FLOAT32),
            {"spacing": list(stride)} if transposed else {},
            own.shard_layout,
            in_l1 and (memory_config is None or memory_config.is_sharded()),
        )
        if own.deallocate_activation and input_tensor.memory_config() != DRAM_MEMORY_CONFIG:
            input_tensor.deallocate(force=True)
        extras = [_outputs(axes)] * return_output_dim + [(weight_tensor, bias_tensor)] * return_weights_and_bias
        return (result, *extras) if extras else result

    return operation(function, name)


conv2d = _convolution("conv2d")
conv_transpose2d = _convolution("conv_transpose2d")


def _pool(
    image: Tensor,
    sizes: tuple[int, int, int, int],
    axes: list[dict[str, int]],
    ceil_mode: bool,
    kind: Json,
    *,
    memory_config: MemoryConfig | None = None,
    applied_shard_scheme: TensorMemoryLayout | None = None,
    deallocate_input: bool = False,
    dtype: DataType = DataType.BFLOAT16,
    output_layout: Layout = Layout.ROW_MAJOR,
    config_tensor_in_dram: bool = False,
) -> Tensor:
    batch, height, width, channels = sizes
    _check_tables(image.on_device(), config_tensor_in_dram)
    if image.dtype not in (DataType.BFLOAT16, DataType.BFLOAT8_B):
        raise Error("the input must be bfloat16 or bfloat8_b")
    overhang = []
    for along in axes:
        extra = -_slack(along) % along["stride"] if ceil_mode else 0
        # A window may not start in the padding.
        overhang.append(extra if _slack(along) + extra < along["pad_before"] + along["input"] else 0)
        along["pad_after"] += overhang[-1]
    params = {
        "window": {"batch": batch, "height": axes[0], "width": axes[1]},
        "after_halo": False,
        "with_indices": False,
    }
    shape = Shape([1, 1, batch * math.prod(_outputs(axes)), channels])
    output = Spec(shape, dtype, output_layout, memory_config or DRAM_MEMORY_CONFIG)
    flat = _flat(image, batch * height * width, channels)
    stays = memory_config is None or memory_config.is_sharded()
    result = _slide(
        {"Pool2d": params | kind}, [flat], output, None, {"overhang": overhang}, applied_shard_scheme, stays
    )
    if deallocate_input:
        image.deallocate(force=True)
    return result


@operation
def max_pool2d(
    input_tensor: Tensor,
    batch_size: int,
    input_h: int,
    input_w: int,
    channels: int,
    kernel_size: Pair,
    stride: Pair,
    padding: Pair,
    dilation: Pair,
    ceil_mode: bool = False,
    **options: Any,
) -> Tensor:
    axes = _axes((input_h, input_w), kernel_size, stride, padding, dilation)
    kind = {"average": False, "count_include_pad": True}
    return _pool(input_tensor, (batch_size, input_h, input_w, channels), axes, ceil_mode, kind, **options)


@operation
def avg_pool2d(
    input_tensor: Tensor,
    batch_size: int,
    input_h: int,
    input_w: int,
    channels: int,
    kernel_size: Pair,
    stride: Pair,
    padding: Pair,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    **options: Any,
) -> Tensor:
    axes = _axes((input_h, input_w), kernel_size, stride, padding, (1, 1))
    kind = {"average": True, "count_include_pad": count_include_pad}
    return _pool(input_tensor, (batch_size, input_h, input_w, channels), axes, ceil_mode, kind, **options)


@operation
def upsample(
    input_tensor: Tensor, scale_factor: int | Pair, *, mode: str = "nearest", memory_config: MemoryConfig | None = None
) -> Tensor:
    require(
        len(input_tensor.shape) == 4 and mode in ("nearest", "bilinear"), "it takes [N, H, W, C], nearest or bilinear"
    )
    down, across = (scale_factor, scale_factor) if isinstance(scale_factor, int) else scale_factor
    batch, height, width, channels = input_tensor.shape
    output = input_tensor.spec.but(
        [batch, height * down, width * across, channels], None, Layout.ROW_MAJOR, memory_config
    )
    params = {"scale_h": down, "scale_w": across, "bilinear": mode == "bilinear"}
    return launch({"Upsample": params}, [input_tensor], output)
