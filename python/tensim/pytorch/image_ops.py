"""Lowers ATen's convolutions, pools and resizing."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from tensim.graph import elementwise, images, reductions, shapes
from tensim.graph.core import RefusalError, Value
from tensim.graph.images import Axis
from tensim.graph.resampling import Taps, check_size, mix
from tensim.pytorch.registry import Op, lowers

_LONGEST_LINE = 2**24  # Past this, float32 cannot number the elements.
_WIDEST_WINDOW = 8  # Bicubic has 4 taps.
_NEGLIGIBLE = 1e-4


def _for_each(given: int | Sequence[int], count: int) -> list[int]:
    sizes = [given] if isinstance(given, int) else list(given)
    return sizes * count if len(sizes) == 1 else sizes


def _axes(op: Op, kernel: Sequence[int]) -> list[Axis]:
    lists = (op["stride"] or kernel, op.get("dilation", 1), op["padding"], op["padding"])
    return [Axis(*fields) for fields in zip(kernel, *(_for_each(each, len(kernel)) for each in lists), strict=True)]


def _spatial_rank(op: Op) -> int:
    return next((rank for rank in (1, 2, 3) if f"{rank}d" in str(op.target)), 0)


def _batched(op: Op) -> Value:
    return shapes.with_rank(op.x, _spatial_rank(op) + 2)


def _as_given(op: Op, image: Value) -> Value:
    """Without the batch, if the operand had none."""
    return shapes.reshape(image, image.shape[-op.x.rank :])


@lowers("convolution", "_convolution")
def _convolution(op: Op) -> Value:
    axes = _axes(op, op["weight"].shape[2:])
    if not op["transposed"]:
        return images.convolution(op.x, op["weight"], op["bias"], axes, op["groups"])
    extra = _for_each(op["output_padding"], len(axes))
    return images.transposed_convolution(op.x, op["weight"], op["bias"], axes, op["groups"], extra)


def _pool(op: Op, average: bool, count_padding: bool = True) -> Value:
    axes = _axes(op, _for_each(op["kernel_size"], _spatial_rank(op)))
    return _as_given(op, images.pool(_batched(op), axes, bool(op["ceil_mode"]), average, count_padding))


def _without_indices(op: Op, maxima: Value) -> list[Value | None]:
    if not op.uses_only_first_result():
        raise RefusalError("the places of the maxima are not modelled")
    return [maxima, None]


@lowers("avg_pool2d", "avg_pool3d")
def _average_pool(op: Op) -> Value:
    if op["divisor_override"] is None:
        return _pool(op, True, bool(op["count_include_pad"]))
    if op["ceil_mode"]:
        raise RefusalError("divisor_override is not modelled together with ceil_mode")
    window = math.prod(_for_each(op["kernel_size"], _spatial_rank(op)))
    return elementwise.scale(_pool(op, True), window / op["divisor_override"])


def _windows(size: int, count: int) -> list[range]:
    return [range(place * size // count, -(-(place + 1) * size // count)) for place in range(count)]


def _adaptive_pool(op: Op, average: bool) -> Value:
    x = _batched(op)
    counts = _for_each(op["output_size"], x.rank - 2)
    if average and set(counts) == {1}:
        return _as_given(op, images.global_average(x))
    if all(size % count == 0 for size, count in zip(x.shape[2:], counts, strict=True)):
        axes = [Axis(size // count, size // count) for size, count in zip(x.shape[2:], counts, strict=True)]
        return _as_given(op, x if all(axis.kernel == 1 for axis in axes) else images.pool(x, axes, False, average))
    for dim, count in enumerate(counts, 2):
        windows = _windows(x.shape[dim], count)
        if average:
            starts, lengths = np.array([(window.start, len(window)) for window in windows]).T[:, :, None]
            steps = np.arange(lengths.max())
            x = mix(x, dim, Taps(starts + np.minimum(steps, lengths - 1), (steps < lengths) / lengths))
        else:
            parts = [shapes.slice_along(x, dim, window.start, window.stop) for window in windows]
            x = shapes.concat([reductions.reduce("max", part, [dim], keep=True) for part in parts], dim)
    return _as_given(op, x)


def _probe(resize: Callable[[torch.Tensor], torch.Tensor], size: int, period: int) -> Taps:
    """Reads the taps of PyTorch's own op, which resizes each row. No window may hold `period` elements.

    A comb with a tooth every `period` elements gives one tap's weight, and with numbered teeth, its place.
    """
    period = min(period, size)
    check_size(size, period)
    places, offsets = torch.arange(size), torch.arange(period)[:, None]
    combs = (places % period == offsets).float()
    weights, moments = resize(combs), resize(combs * (places // period))
    teeth = torch.where(weights == 0, 0, moments / weights).round().long()
    return Taps((teeth * period + offsets).T.numpy(), weights.T.numpy())


def _resize_taps(op: Op, dim: int) -> Taps:
    """Along one spatial dimension."""
    rank, size = op.x.rank - 2, op.x.shape[dim + 2]
    if size > _LONGEST_LINE:
        raise RefusalError(f"a dimension of at most {_LONGEST_LINE:,} elements can be resized")
    arguments: dict[str, Any] = {}
    scales = [name for name in op.arguments if name.startswith("scales")]
    for name, given in list(op.arguments.items())[1:]:
        if name in ("output_size", "scale_factors") and given is not None:
            given = [given[dim] if axis == dim else 2 if name == "output_size" else 1.0 for axis in range(rank)]
        arguments[name] = None if name in scales and scales.index(name) != dim else given

    def resize(rows: torch.Tensor) -> torch.Tensor:
        lines = rows.reshape(-1, 1, *(size if axis == dim else 1 for axis in range(rank)))
        resized = op.target(lines.expand(-1, 1, *(size if axis == dim else 2 for axis in range(rank))), **arguments)
        return torch.as_tensor(resized).movedim(dim + 2, 1).flatten(2)[:, :, 0]

    # Antialiasing stretches the window as much as the line shrinks.
    stretch = math.ceil(size / resize(torch.zeros(1, size)).shape[1]) if "_aa" in str(op.target) else 1
    return _probe(resize, size, _WIDEST_WINDOW * stretch)


def _whole_factor(taps: Taps, size: int, mode: str) -> int:
    """The factor at which the device's op has these taps, or 0."""
    count = len(taps.places)
    if count % size != 0:
        return 0
    own = _probe(lambda rows: torch.nn.functional.interpolate(rows[None], count, mode=mode)[0], size, _WIDEST_WINDOW)
    same_places = (own.places == taps.places)[own.weights > _NEGLIGIBLE].all()
    return count // size if same_places and np.allclose(taps.weights, own.weights, atol=_NEGLIGIBLE) else 0


_RESIZES = (
    *(f"upsample_nearest{rank}d" for rank in (1, 2, 3)),
    *(f"_upsample_nearest_exact{rank}d" for rank in (1, 2, 3)),
    *("upsample_linear1d", "upsample_bilinear2d", "upsample_trilinear3d", "upsample_bicubic2d"),
    *("_upsample_bilinear2d_aa", "_upsample_bicubic2d_aa"),
)


@lowers(*_RESIZES)
def _resize(op: Op) -> Value:
    x = op.x
    if not x.is_float and "nearest" not in str(op.target):
        raise RefusalError("the device interpolates floats only")
    taps = [_resize_taps(op, dim) for dim in range(x.rank - 2)]
    for mode in ("nearest", "linear") if x.rank == 4 and x.is_float else ():
        factors = [_whole_factor(each, size, mode) for each, size in zip(taps, x.shape[2:], strict=True)]
        if all(factors):
            return x if factors == [1, 1] else images.upsample(x, factors, mode == "linear")
    for dim, each in reversed(list(enumerate(taps, 2))):
        x = mix(x, dim, each)
    return x


lowers("max_pool1d", "max_pool2d", "max_pool3d")(lambda op: _pool(op, False))
lowers("max_pool2d_with_indices", "max_pool3d_with_indices")(lambda op: _without_indices(op, _pool(op, False)))
lowers("adaptive_max_pool2d", "adaptive_max_pool3d")(lambda op: _without_indices(op, _adaptive_pool(op, False)))
lowers("adaptive_avg_pool2d", "_adaptive_avg_pool2d", "adaptive_avg_pool3d", "_adaptive_avg_pool3d")(
    lambda op: _adaptive_pool(op, True)
)
