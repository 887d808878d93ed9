"""Convolution, pooling and resizing. Images are [N, C, spatial dimensions]."""

from collections.abc import Sequence
from dataclasses import dataclass

from tensim import _native
from tensim.graph import elementwise, reductions, shapes
from tensim.graph.core import Attribute, RefusalError, Value


@dataclass(frozen=True)
class Axis:
    """A sliding window along one dimension."""

    kernel: int = 1
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0

    def over(self, size: int) -> _native.WindowAxis:
        """The compiler works out every size and padding that follows."""
        return _native.WindowAxis(size, self.kernel, self.stride, self.dilation, self.before, self.after)

    @property
    def span(self) -> int:
        return self.over(1).span()

    def outputs(self, size: int, ceil_mode: bool = False) -> int:
        return self.over(size).count(ceil_mode)


def _sliding(axes: Sequence[Axis]) -> dict[str, Attribute]:
    return {
        "stride": [axis.stride for axis in axes],
        "dilation": [axis.dilation for axis in axes],
        "padding": [axis.before for axis in axes] + [axis.after for axis in axes],
    }


def _on_channels_last(name: str, operands: Sequence[Value], shape: Sequence[int], **attributes: Attribute) -> Value:
    image, *others = operands
    operands = [shapes.move_axis(image, 1, image.rank - 1), *(elementwise.like(other, image) for other in others)]
    result = image.graph.op(name, operands, (shape[0], *shape[2:], shape[1]), image.dtype, **attributes)
    return shapes.move_axis(result, image.rank - 1, 1)


def _check(x: Value, axes: Sequence[Axis]) -> None:
    if len(axes) != x.rank - 2 or not 1 <= len(axes) <= 3:
        raise RefusalError("windows slide over one, two or three dimensions of [N, C, ...]")


def _last_windows(x: Value, weight: Value, bias: Value | None) -> Value:
    """A depthwise convolution of one or two windows, as in a decode step. TTNN's refuses a batch of rows so short."""
    channels, _, size = weight.shape
    taps = elementwise.like(shapes.reshape(weight, (channels, size)), x)
    windows = [shapes.slice_along(x, 2, first, first + size) for first in range(x.shape[2] - size + 1)]
    sums = shapes.concat(
        [reductions.reduce("sum", elementwise.multiply(each, taps), [2], keep=True) for each in windows], 2
    )
    return sums if bias is None else elementwise.add(sums, shapes.reshape(bias, (channels, 1)))


def convolution(x: Value, weight: Value, bias: Value | None, axes: Sequence[Axis], groups: int) -> Value:
    """Weights are [O, I / groups, ...]."""
    _check(x, axes)
    is_depthwise = groups > 1 and groups == x.shape[1] == weight.shape[0] and x.is_float
    if is_depthwise and list(axes) == [Axis(weight.shape[2])] and x.shape[2] <= weight.shape[2] + 1:
        return _last_windows(x, weight, bias)
    if len(axes) == 1:
        rows = convolution(shapes.unsqueeze(x, 2), shapes.unsqueeze(weight, 2), bias, [Axis(), *axes], groups)
        return shapes.reshape(rows, rows.resized(2))
    shape = (x.shape[0], weight.shape[0], *(axis.outputs(size) for axis, size in zip(axes, x.shape[2:], strict=True)))
    operands = [x, weight] if bias is None else [x, weight, bias]
    return _on_channels_last(f"conv{len(axes)}d", operands, shape, groups=groups, **_sliding(axes))


def transposed_convolution(
    x: Value, weight: Value, bias: Value | None, axes: Sequence[Axis], groups: int, extra: Sequence[int]
) -> Value:
    """Weights are [I, O / groups, ...]. Padding is cut from the result, and `extra` is added at its far side."""
    _check(x, axes)
    if len(axes) == 3:
        raise RefusalError("a transposed convolution is modelled over one or two dimensions")
    if len(axes) == 1:
        x, weight = shapes.unsqueeze(x, 2), shapes.unsqueeze(weight, 2)
        rows = transposed_convolution(x, weight, bias, [Axis(), *axes], groups, [0, *extra])
        return shapes.reshape(rows, rows.resized(2))
    # The device's op cuts no more than its window's reach.
    near = [Axis(a.kernel, a.stride, a.dilation, min(a.before, a.span - 1), min(a.after, a.span - 1)) for a in axes]
    sizes = [
        axis.over(size).transposed_size() + more for size, axis, more in zip(x.shape[2:], near, extra, strict=True)
    ]
    operands = [x, weight] if bias is None else [x, weight, bias]
    shape = (x.shape[0], weight.shape[1] * groups, *sizes)
    result = _on_channels_last(
        "conv_transpose2d", operands, shape, groups=groups, output_padding=list(extra), **_sliding(near)
    )
    cuts = [(done.before - axis.before, done.after - axis.after) for done, axis in zip(near, axes, strict=True)]
    return shapes.pad(result, [(0, 0), (0, 0), *cuts])


def pool(x: Value, axes: Sequence[Axis], ceil_mode: bool, average: bool = False, count_padding: bool = True) -> Value:
    """The maximum or the average of each window. Over three dimensions, the planes are pooled and then the depth."""
    _check(x, axes)
    if len(axes) == 1:
        rows = pool(shapes.unsqueeze(x, 2), [Axis(), *axes], ceil_mode, average, count_padding)
        return shapes.reshape(rows, rows.resized(2))
    if len(axes) == 3:
        planes = pool(shapes.reshape(x, (x.shape[0], -1, *x.shape[3:])), axes[1:], ceil_mode, average, count_padding)
        columns = pool(shapes.reshape(planes, (*x.shape[:3], -1)), [axes[0], Axis()], ceil_mode, average, count_padding)
        return shapes.reshape(columns, (*columns.shape[:3], *planes.shape[2:]))
    # ceil_mode allows a window larger than the image. What overhangs is not counted, so the device need not hold it.
    axes = [
        Axis(size)
        if ceil_mode and axis.kernel > size and (axis.dilation, axis.before, axis.after) == (1, 0, 0)
        else axis
        for axis, size in zip(axes, x.shape[2:], strict=True)
    ]
    shape = (*x.shape[:2], *(axis.outputs(size, ceil_mode) for axis, size in zip(axes, x.shape[2:], strict=True)))
    return _on_channels_last(
        "avg_pool2d" if average else "max_pool2d",
        [x],
        shape,
        kernel=[axis.kernel for axis in axes],
        ceil_mode=ceil_mode,
        count_include_pad=count_padding if average else None,
        **_sliding(axes),
    )


def global_average(x: Value) -> Value:
    """Keeps the spatial dimensions, as ones."""
    ones = (*x.shape[:2], *[1] * (x.rank - 2))
    if x.rank != 4:
        return reductions.reduce("mean", x, range(2, x.rank), keep=True)
    return _on_channels_last("global_avg_pool2d", [x], ones)


def upsample(x: Value, factors: Sequence[int], bilinear: bool) -> Value:
    """By whole factors over two dimensions. Bilinear samples at the centres of pixels."""
    shape = (*x.shape[:2], *(size * factor for size, factor in zip(x.shape[2:], factors, strict=True)))
    mode = "bilinear" if bilinear else "nearest"
    return _on_channels_last("upsample2d", [x], shape, scale_factor=list(factors), mode=mode)
