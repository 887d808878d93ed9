"""Ops that rearrange, cut, join or look up elements."""

import math

from draws import TILE, Draw, call, divisors, tensor

SMALLER = 1 << 20


def _moved(draw: Draw, shape: list[int]) -> str:
    return draw.operand(shape, draw.any_format(), row_major=0.35, sharded=0.1)


def reshape(draw: Draw) -> str:
    shape = draw.shape(2)
    *outer, rows, columns = shape
    parts = draw.among(divisors(columns, 16)[-3:])
    pieces = draw.among(divisors(rows, 14)[-2:])
    target = draw.one(
        [*outer, rows, parts, columns // parts],
        [*outer, rows * columns],
        [1, 1, math.prod(shape[:-1]), columns],
        [math.prod(shape[:-1]), columns],
        [*outer, pieces, rows // pieces, columns],
    )
    source, target = (shape, target) if draw.chance(0.7) else (target, shape)
    return call("ttnn.reshape", _moved(draw, source), target)


def squeeze(draw: Draw) -> str:
    shape = draw.shape(most=SMALLER // 4)
    name, dim = draw.one("squeeze", "unsqueeze", "unsqueeze_to_4D"), draw.among(range(len(shape) + 1))
    if name == "squeeze":
        shape.insert(dim, 1)
    return call(f"ttnn.{name}", _moved(draw, shape), *([] if name == "unsqueeze_to_4D" else [dim]))


def permute(draw: Draw) -> str:
    shape = draw.shape(3, 2 * SMALLER)
    order = draw.shuffled(range(len(shape)))
    if len(shape) == 4 and draw.chance(0.7):
        order = draw.one([0, 2, 1, 3], [0, 2, 3, 1], [0, 3, 1, 2], [0, 1, 3, 2])
    return call("ttnn.permute", _moved(draw, shape), order, memory_config=draw.output_memory())


def transpose(draw: Draw) -> str:
    shape = draw.shape(2, 2 * SMALLER)
    dims = [-2, -1] if draw.chance(0.4) else sorted(draw.shuffled(range(len(shape)))[:2])
    return call("ttnn.transpose", _moved(draw, shape), *dims, memory_config=draw.output_memory())


def repeat(draw: Draw) -> str:
    shape = draw.shape(most=SMALLER // 2)
    counts = [1] * len(shape)
    for dim in draw.shuffled(range(len(shape)))[: draw.one(1, 1, 1, 2)]:
        counts[dim] = draw.one(2, 3, 4, 8)
        shape[dim] = draw.one(1, shape[dim])
    return call("ttnn.repeat", _moved(draw, shape), counts)


def cut(draw: Draw) -> str:
    shape = draw.shape()
    starts, ends, steps = [0] * len(shape), list(shape), [1] * len(shape)
    long = [dim for dim, size in enumerate(shape) if size > 1]
    for dim in draw.shuffled(long)[: draw.one(1, 1, 1, 2)]:
        size, half = shape[dim], shape[dim] // 2
        cuts = [(0, half, 1), (half, size, 1), (0, 1, 1), (size - 1, size, 1), (1, size, 1), (0, size, 2)]
        starts[dim], ends[dim], steps[dim] = draw.among(cuts + cuts[:2])
    stepped = [steps] if max(steps) > 1 else []
    return call("ttnn.slice", _moved(draw, shape), starts, ends, *stepped, memory_config=draw.output_memory())


def concat(draw: Draw) -> str:
    shape, dtype = draw.shape(most=SMALLER), draw.any_format()
    dim, layout = draw.dim(shape), draw.layout(dtype, 0.3)
    memory = draw.memory(shape, layout, 0.12)
    parts = [tensor(shape, dtype, layout, memory)] * draw.one(2, 2, 2, 3, 4)
    if memory in ("DRAM", "L1") and draw.chance(0.4):
        shape[dim] = draw.one(1, TILE, 2 * shape[dim]) if shape[dim] > TILE else 1
        parts[0] = tensor(shape, dtype, layout, memory)
    return call("ttnn.concat", f"[{','.join(parts)}]", dim, memory_config=draw.output_memory())


def pad(draw: Draw) -> str:
    shape = draw.shape(2, SMALLER)
    padding = [(0, 0)] * len(shape)
    for dim in draw.shuffled(range(len(shape))[-3:])[: draw.one(1, 1, 2)]:
        padding[dim] = draw.one((0, 1), (1, 1), (0, 3), (0, -shape[dim] % TILE or TILE))
    return call("ttnn.pad", _moved(draw, shape), padding, 0.0)


def embedding(draw: Draw) -> str:
    tokens = [draw.batch(), min(draw.length(), 512)]
    table = [draw.one(2, 512, 2048, 30522, 50257), draw.width()]
    return call(
        "ttnn.embedding",
        tensor(tokens, "u32", draw.layout("u32", 0.8), draw.interleaved()),
        tensor(table, layout=draw.layout("bf16", 0.85)),
        layout=draw.maybe(0.65, "TILE", "TILE", "RM"),
        memory_config=draw.output_memory(),
    )


def gather_or_scatter(draw: Draw) -> str:
    shape, dtype = draw.shape(2, SMALLER // 2), draw.weighted(bf16=7, f32=2, i32=1)
    dim, layout = draw.dim(shape, last=0.6), draw.layout(dtype, 0.3)
    picked = list(shape)
    picked[dim] = min(draw.one(1, 4, 8, 32, 64, 256), shape[dim])
    x = tensor(shape, dtype, layout, draw.interleaved())
    if draw.chance(0.5):
        return call("ttnn.gather", x, dim, tensor(picked, draw.one("u32", "u32", "u16"), layout))
    index = tensor(picked, draw.one("i32", "u32", "u16"), layout)
    return call("ttnn.scatter", x, dim, index, tensor(picked, dtype, layout), reduce=draw.maybe(0.2, "'add'"))
