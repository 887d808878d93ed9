"""Resizing and sampling of images."""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from tensim.graph import images, indexing, shapes
from tensim.graph.core import Array, RefusalError, Value
from tensim.graph.elementwise import add, binary, cast, clamp, multiply, scale, subtract, unary, where
from tensim.graph.resampling import Taps, along, mix, pick
from tensim.onnx.node import Node, converts

_LONGEST_LINE = 2**22
_TRANSFORMS = (
    "asymmetric",  # The only one before opset 11.
    "align_corners",
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "tf_crop_and_resize",
    "tf_half_pixel_for_nn",
)


@dataclass(frozen=True)
class _Line:
    """How one dimension is resized."""

    old: int
    new: int
    factor: float
    region: tuple[float, float] = (0, 1)

    def positions(self, transform: str) -> Array:
        """Where in the input each element of the result lies."""
        steps = np.arange(self.new, dtype=np.float64)
        centres = (steps + 0.5) / self.factor - 0.5
        fractions = steps / max(self.new - 1, 1)
        start, end = self.region
        positions: Array = {
            "asymmetric": steps / self.factor,
            "align_corners": fractions * (self.old - 1),
            "half_pixel": centres,
            "half_pixel_symmetric": centres + self.old / 2 * (1 - self.new / (self.old * self.factor)),
            "pytorch_half_pixel": centres if self.new > 1 else steps,
            "tf_crop_and_resize": (start + (end - start) * (fractions if self.new > 1 else steps + 0.5))
            * (self.old - 1),
            "tf_half_pixel_for_nn": centres + 0.5,
        }[transform]
        # A position that should be whole must not be floored to the one before.
        return positions.round(9)


def _lines(node: Node) -> list[_Line]:
    x = node[0]
    axes = [x.axis(axis) for axis in node.attribute("axes") or range(x.rank)]
    olds = [x.shape[axis] for axis in axes]
    factors = node.setting("scales", 2 if node.opset >= 11 else 1)
    if node.opset < 7:
        factors = [1, 1, node.attribute("height_scale"), node.attribute("width_scale")]
    if news := node.setting("sizes", 3):
        factors = [new / old for new, old in zip(news, olds, strict=True)]
        policy = node.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
        if policy != "stretch":
            factors = [min(factors) if policy == "not_larger" else max(factors)] * len(axes)
            news = [math.floor(old * factors[0] + 0.5) for old in olds]
    else:
        news = [int(np.float32(old) * np.float32(factor)) for old, factor in zip(olds, factors, strict=True)]
    if min(factors) <= 0:
        raise ValueError("its scales or sizes must be positive")
    if max(news) > _LONGEST_LINE:
        raise RefusalError(f"a dimension can be resized to at most {_LONGEST_LINE:,} elements")
    cropped = node.attribute("coordinate_transformation_mode") == "tf_crop_and_resize"
    region = node.setting("roi", 1) if cropped else [0] * len(axes) + [1] * len(axes)
    lines = [_Line(size, size, 1) for size in x.shape]
    for place, axis in enumerate(axes):
        lines[axis] = _Line(olds[place], news[place], factors[place], (region[place], region[len(axes) + place]))
    return lines


def _nearest(node: Node, line: _Line, positions: Array) -> Array:
    oldest = "floor" if line.factor >= 1 else "ceil"
    rounded = {
        "floor": np.floor(positions),
        "ceil": np.ceil(positions),
        "round_prefer_floor": np.ceil(positions - 0.5),
        "round_prefer_ceil": np.floor(positions + 0.5),
    }
    places: Array = rounded[node.choice("nearest_mode", oldest, *rounded)].clip(0, line.old - 1).astype(np.int64)
    return places


def _interpolation(node: Node, line: _Line, positions: Array, cubic: bool) -> Taps:
    stretch = max(1 / line.factor, 1) if node.attribute("antialias") else 1
    reach = math.ceil(stretch * (2 if cubic else 1))
    places = np.floor(positions).astype(np.int64)[:, None] + np.arange(1 - reach, reach + 1)
    d = np.abs(places - positions[:, None]) / stretch
    if cubic:
        a = node.attribute("cubic_coeff_a")
        weights = np.where(d <= 1, (d - 1) * ((a + 2) * d * d - d - 1), a * (d - 1) * (d - 2) ** 2 * (d < 2))
    else:
        weights = np.maximum(1 - d, 0)
    if node.attribute("exclude_outside"):
        weights = weights * ((places >= 0) & (places < line.old))
    totals = weights.sum(axis=1, keepdims=True)
    return Taps(places.clip(0, line.old - 1), weights / np.where(totals == 0, 1, totals))


def _as_upsample(node: Node, lines: list[_Line], mode: str, transform: str) -> Value | None:
    """The device's own op, where it gives the same result."""
    if len(lines) != 4 or not node[0].is_float or any(line.factor != 1 for line in lines[:2]):
        return None
    if transform == "tf_crop_and_resize" or any(line.factor % 1 for line in lines[2:]):
        return None
    if mode == "nearest":
        same = all(
            np.array_equal(_nearest(node, line, line.positions(transform)), np.arange(line.new) // line.factor)
            for line in lines
        )
    else:
        same = mode != "cubic" and transform in ("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel")
    return images.upsample(node[0], [int(line.factor) for line in lines[2:]], mode != "nearest") if same else None


@converts("Resize", "Upsample")
def _resize(node: Node) -> Value:
    x, lines = node[0], _lines(node)
    mode = node.choice("mode", "nearest", "linear", "bilinear", "cubic")
    transform = node.choice("coordinate_transformation_mode", *_TRANSFORMS)
    changed = {dim: line for dim, line in enumerate(lines) if line != _Line(line.old, line.old, 1)}
    if not changed or any(line.new == 0 for line in lines):
        return x.graph.full([line.new for line in lines], 0, x.dtype) if changed else x
    if whole := _as_upsample(node, lines, mode, transform):
        return whole
    if mode != "nearest" and not x.is_float:
        raise RefusalError("it would interpolate integers. Cast them to floats first")
    for dim, line in changed.items():
        positions = line.positions(transform)
        if mode == "nearest":
            x = pick(x, dim, _nearest(node, line, positions))
        else:
            x = mix(x, dim, _interpolation(node, line, positions, mode == "cubic"))
    for dim, line in changed.items() if transform == "tf_crop_and_resize" else ():
        positions = line.positions(transform)
        inside = along((positions >= 0) & (positions <= line.old - 1), x, dim, "i1")
        x = where(inside, x, node.attribute("extrapolation_value"))
    return x


def _cubic_weight(distance: Value, far: bool) -> Value:
    """Keys' kernel with a = -0.75, by Horner's rule."""
    first, *others = (-0.75, 3.75, -6, 3) if far else (1.25, -2.25, 0, 1)
    weight = distance.graph.full((), first, distance.dtype)
    for coefficient in others:
        weight = add(multiply(distance, weight), coefficient)
    return weight


def _sample_taps(node: Node, coordinate: Value, size: int) -> list[tuple[Value, Value]]:
    """The places along one dimension that each point of the grid reads, and their weights."""
    mode = node.choice("mode", "linear", "bilinear", "nearest", "cubic", "bicubic")
    padding = node.choice("padding_mode", "zeros", "border", "reflection")
    low, span = (0, size - 1) if node.attribute("align_corners") else (-0.5, size)
    position = add(scale(add(coordinate, 1), span / 2), low)

    def moved_inside(at: Value) -> Value:
        if padding == "reflection" and span:
            at = subtract(low + span, unary("abs", subtract(binary("remainder", subtract(at, low), 2 * span), span)))
        return clamp(at, 0, size - 1)

    if padding != "zeros" and not mode.endswith("cubic"):
        position = moved_inside(position)
    first = unary("round" if mode == "nearest" else "floor", position)
    rest = subtract(position, first)
    if mode == "nearest":
        taps = {0: position.graph.full((), 1, position.dtype)}
    elif mode.endswith("linear"):
        taps = {0: subtract(1, rest), 1: rest}
    else:
        taps = {step: _cubic_weight(unary("abs", subtract(rest, step)), step in (-1, 2)) for step in range(-1, 3)}
    results = []
    for step, weight in taps.items():
        wanted = add(first, step) if step else first
        place = moved_inside(wanted)
        results.append(
            (cast(place, "i32"), where(binary("eq", place, wanted), weight, 0) if padding == "zeros" else weight)
        )
    return results


@converts("GridSample")
def _grid_sample(node: Node) -> Value:
    x, grid = node[0], node[1]
    if not x.is_float or x.rank > 5:
        raise RefusalError("it is modelled for floats, over at most three dimensions")
    (batch, channels), sizes = x.shape[:2], x.shape[2:]
    points = shapes.reshape(cast(grid, "f32"), (batch, 1, -1, len(sizes)))
    pixels = shapes.reshape(x, (batch, channels, -1))
    # The grid gives the last dimension's coordinate first.
    lines = [_sample_taps(node, shapes.select(points, -1, -1 - dim), size) for dim, size in enumerate(sizes)]
    terms = []
    for (place, weight), *later in itertools.product(*lines):
        for size, (inner_place, inner_weight) in zip(sizes[1:], later, strict=True):
            place, weight = add(scale(place, size), inner_place), multiply(weight, inner_weight)
        places = shapes.broadcast(place, (batch, channels, points.shape[2]))
        terms.append(multiply(indexing.gather(pixels, 2, places), weight))
    return shapes.reshape(functools.reduce(add, terms), (batch, channels, *grid.shape[1:-1]))
