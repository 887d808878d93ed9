"""Changes of layout and memory, and new tensors."""

from draws import Draw, call, tensor


def to_layout(draw: Draw) -> str:
    shape, dtype = draw.shape(), draw.any_format()
    layout = draw.layout(dtype, 0.55)
    x = tensor(shape, dtype, layout, draw.memory(shape, layout, 0.2))
    return call("ttnn.to_layout", x, "RM" if layout == "TILE" else "TILE", memory_config=draw.output_memory())


def tilize(draw: Draw) -> str:
    """Or untilize. Both are meant for whole tiles."""
    shape, dtype = draw.shape(2), draw.any_format()
    while (shape[-1] % 32 or shape[-2] % 32) and draw.chance(0.9):
        shape = draw.shape(2)
    layout = draw.layout(dtype, 0.55)
    x = tensor(shape, dtype, layout, draw.memory(shape, layout, 0.2))
    if layout == "TILE":
        return call("ttnn.untilize", x, memory_config=draw.output_memory())
    return call("ttnn.tilize", x, dtype=draw.maybe(0.2, "bf8") if dtype == "bf16" else None)


def to_memory(draw: Draw) -> str:
    shape, dtype = draw.shape(2), draw.float_format()
    layout = draw.layout(dtype, 0.25)
    way = draw.weighted(interleaved_to_sharded=3, sharded_to_interleaved=3, reshard=3, move=1)
    source, target = draw.shuffled(["DRAM", "L1"])
    if way in ("sharded_to_interleaved", "reshard"):
        source = draw.shards(shape, layout)
    if way in ("interleaved_to_sharded", "reshard"):
        target = draw.shards(shape, layout)
    is_named = "_to_" in way and "(" in source + target and draw.chance(0.4)
    return call(f"ttnn.{way if is_named else 'to_memory_config'}", tensor(shape, dtype, layout, source), target)


def clone(draw: Draw) -> str:
    x = draw.operand(draw.shape(), draw.float_format(), row_major=0.25, sharded=0.1)
    return call("ttnn.clone", x, dtype=draw.maybe(0.25, "bf16", "bf8"), memory_config=draw.output_memory())


def upload(draw: Draw) -> str:
    shape, dtype = draw.shape(most=1 << 20), draw.any_format()
    source = "int32" if dtype[0] in "iu" else draw.one("float32", "bfloat16")
    layout = draw.layout(dtype, 0.3)
    options = {"dtype": dtype, "layout": layout, "device": "device", "memory_config": draw.memory(shape, layout)}
    return call("ttnn.from_torch", call("values", shape, repr(source)), **options)


def create(draw: Draw) -> str:
    name = draw.one("zeros", "ones", "full", "zeros_like", "zeros_like", "arange", "rand", "rand")
    shape, dtype = draw.shape(most=1 << 20), draw.one("bf16", "bf16", "f32")
    if name == "zeros_like":
        return call("ttnn.zeros_like", draw.operand(shape, dtype, row_major=0.2))
    if name == "arange":
        return call("ttnn.arange", 0, draw.length(), 1, dtype=draw.one(dtype, "i32"), device="device")
    options = {"dtype": dtype, "layout": draw.layout(dtype, 0.25), "memory_config": draw.output_memory()}
    return call(f"ttnn.{name}", shape, *([1.5] if name == "full" else []), device="device", **options)
