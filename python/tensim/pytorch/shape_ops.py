"""Lowers ATen's ops that rearrange elements."""

from functools import partial
from typing import Literal

import numpy as np
import torch
from torch import fx

from tensim.graph import elementwise, indexing, shapes
from tensim.graph.core import Array, RefusalError, Value
from tensim.pytorch.registry import LOWERINGS, Op, lowers

_SAME_WIDTH = ({"f32", "i32", "ui32"}, {"bf16", "i16", "ui16"}, {"i8", "ui8"})


@lowers("view.default", "view_copy.default", "_unsafe_view", "reshape", "_reshape_alias", "prims.reshape")
def _reshape(op: Op) -> Value:
    return shapes.reshape(op.x, op[1])


@lowers("view.dtype", "view_copy.dtype")
def _reinterpret(op: Op) -> Value:
    if op.dtype == op.x.dtype:
        return op.x
    if not any({op.dtype, op.x.dtype} <= alike for alike in _SAME_WIDTH):
        raise RefusalError(
            "bits are read as another type's only at the same width, of up to 32 bits, and not as float16"
        )
    return op.graph.op("bitcast_convert", [op.x], op.x.shape, op.dtype)


@lowers("squeeze", "squeeze_copy", "prims.squeeze")
def _squeeze(op: Op) -> Value:
    dims = op.get("dim", op.get("dimensions", range(op.x.rank)))
    axes = {op.x.axis(dim) for dim in ([dims] if isinstance(dims, int) else dims)}
    return shapes.reshape(op.x, [size for dim, size in enumerate(op.x.shape) if size != 1 or dim not in axes])


@lowers("expand", "expand_copy")
def _expand(op: Op) -> Value:
    x = shapes.with_rank(op.x, len(op[1]))
    return shapes.broadcast(x, [own if size == -1 else size for own, size in zip(x.shape, op[1], strict=True)])


@lowers("prims.broadcast_in_dim")
def _broadcast_in_dim(op: Op) -> Value:
    sizes = dict(zip(op[2], op.x.shape, strict=True))
    return shapes.broadcast(shapes.reshape(op.x, [sizes.get(dim, 1) for dim in range(len(op[1]))]), op[1])


@lowers("split", "split_copy", "unsafe_split", "split_with_sizes", "split_with_sizes_copy", "unsafe_split_with_sizes")
def _split(op: Op) -> list[Value]:
    sizes, length = op[1], op.x.shape[op["dim"]]
    if isinstance(sizes, int):
        sizes = [min(sizes, length - start) for start in range(0, length, sizes or 1)] or [0]
    return shapes.split(op.x, sizes, op["dim"])


def _sides(op: Op) -> list[tuple[int, int]]:
    """ATen lists padding from the last dimension."""
    given = list(zip(op[1][::2], op[1][1::2], strict=True))
    return [(0, 0)] * (op.x.rank - len(given)) + given[::-1]


def _pad_from_edges(mode: Literal["reflect", "edge"], op: Op) -> Value:
    return indexing.pad_from_edges(op.x, _sides(op), mode)


lowers("reflection_pad1d", "reflection_pad2d", "reflection_pad3d")(partial(_pad_from_edges, "reflect"))
lowers("replication_pad1d", "replication_pad2d", "replication_pad3d")(partial(_pad_from_edges, "edge"))


@lowers("roll")
def _roll(op: Op) -> Value:
    x = op.x if op["dims"] else shapes.reshape(op.x, [op.x.size])
    for shift, dim in zip(op["shifts"], op["dims"] or [0], strict=True):
        cut = -shift % max(x.shape[dim], 1)
        x = shapes.concat([shapes.slice_along(x, dim, cut, None), shapes.slice_along(x, dim, 0, cut)], dim)
    return shapes.reshape(x, op.x.shape)


@lowers("unfold", "unfold_copy")
def _unfold(op: Op) -> Value:
    x = shapes.with_rank(op.x, 1)
    dim = x.axis(op["dimension"])
    places = np.arange(0, x.shape[dim] - op["size"] + 1, op["step"])[:, None] + np.arange(op["size"])
    windows = shapes.move_axis(indexing.take_known(x, dim, places), dim + 1, -1)
    return windows if op.x.rank else shapes.reshape(windows, [op["size"]])


def _diagonal_places(op: Op) -> tuple[list[int], Array]:
    """The order that puts the two dimensions last, and the diagonal's places once they are flattened."""
    pair = [op.x.axis(op["dim1"]), op.x.axis(op["dim2"])]
    height, width = (op.x.shape[dim] for dim in pair)
    rows = np.arange(max(-op["offset"], 0), min(height, width - op["offset"]))
    return [dim for dim in range(op.x.rank) if dim not in pair] + pair, rows * (width + 1) + op["offset"]


@lowers("diagonal", "diagonal_copy")
def _diagonal(op: Op) -> Value:
    order, places = _diagonal_places(op)
    x = shapes.permute(op.x, order)
    return indexing.take_known(shapes.reshape(x, (*x.shape[:-2], -1)), -1, places)


@lowers("diagonal_scatter")
def _diagonal_scatter(op: Op) -> Value:
    order, places = _diagonal_places(op)
    x = shapes.permute(op.x, order)
    indices = [None] * (x.rank - 2) + [op.graph.constant(places, "i32")]
    written = indexing.index_put(shapes.reshape(x, (*x.shape[:-2], -1)), indices, op.operand(1))
    return shapes.permute(shapes.reshape(written, x.shape), np.argsort(order).tolist())


@lowers("as_strided", "as_strided_copy", "prims.as_strided")
def _as_strided(op: Op) -> Value:
    source = op.node and op.node.args[0]
    if not isinstance(source, fx.Node):
        raise RefusalError("it reads memory whose layout is not known")
    example = source.meta["val"]
    if not all(isinstance(size, int) for size in example.stride()) or example.storage_offset() != 0:
        raise RefusalError("it reads memory whose layout is not known")
    order = sorted(range(op.x.rank), key=lambda dim: -example.stride(dim))
    if not torch.empty_strided(op.x.shape, example.stride(), device="meta").permute(order).is_contiguous():
        raise RefusalError("it reads memory that its operand does not cover")
    places = np.array(op.get("storage_offset", 0))
    for size, stride in zip(op[1], op[2], strict=True):
        places = places[..., None] + np.arange(size) * stride
    return indexing.take_known(shapes.reshape(shapes.permute(op.x, order), [op.x.size]), 0, places)


def _triangle(comparison: str, op: Op) -> Value:
    offsets = elementwise.subtract(shapes.iota(op.graph, op.x.shape[-2:], 1), shapes.iota(op.graph, op.x.shape[-2:], 0))
    return elementwise.where(elementwise.binary(comparison, offsets, op["diagonal"]), op.x, 0)


lowers("permute", "permute_copy", "prims.transpose")(lambda op: shapes.permute(op.x, op[1]))
lowers("transpose", "transpose_copy")(lambda op: shapes.transpose(op.x, op[1], op[2]))
lowers("t", "t_copy")(lambda op: shapes.transpose(op.x, 0, -1))
lowers("unsqueeze", "unsqueeze_copy")(lambda op: shapes.unsqueeze(op.x, op[1]))
lowers("slice", "slice_copy")(lambda op: shapes.slice_along(op.x, op["dim"], op["start"], op["end"], op["step"]))
lowers("select", "select_copy")(lambda op: shapes.select(op.x, op["dim"], op["index"]))
lowers("cat", "prims.cat")(lambda op: shapes.concat([elementwise.cast(part, op.dtype) for part in op[0]], op["dim"]))
lowers("flip", "prims.rev")(lambda op: indexing.flip(op.x, op[1] if op.x.rank else []))
LOWERINGS.update(
    {
        "unbind": lambda op: [shapes.select(op.x, op["dim"], place) for place in range(op.x.shape[op["dim"]])],
        "stack": lambda op: shapes.concat(
            [shapes.unsqueeze(elementwise.cast(x, op.dtype), op[1]) for x in op[0]], op[1]
        ),
        "repeat": lambda op: shapes.repeat(op.x, op[1]),
        "constant_pad_nd": lambda op: shapes.pad(op.x, _sides(op), op["value"]),
        "tril": partial(_triangle, "le"),
        "triu": partial(_triangle, "ge"),
    }
)
