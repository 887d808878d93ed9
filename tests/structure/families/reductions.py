"""Reductions, scans, argmax and sorts."""

from draws import Draw, call

VOCABULARIES = (1000, 8192, 16384, 32000, 32768, 50257, 65536, 128256)


def reduce(draw: Draw) -> str:
    name, shape = draw.weighted(sum=4, mean=4, max=2, min=1, prod=0.7), draw.shape()
    dims: object = draw.dim(shape)
    if name != "prod" and len(shape) > 2 and draw.chance(0.25):
        dims = draw.one([-2, -1], [1, 2], [0, 1], None)
    return call(
        f"ttnn.{name}",
        draw.operand(shape, "i32" if draw.chance(0.04) else draw.float_format(), sharded=0.1),
        dim=dims,
        keepdim=draw.maybe(0.6, True),
        memory_config=draw.output_memory(),
        compute_kernel_config=None if name == "prod" else draw.compute(0.15),
    )


def scan(draw: Draw) -> str:
    shape = draw.shape(most=1 << 20)
    x = draw.operand(shape, draw.weighted(bf16=3, f32=2, i32=1), row_major=0.05, sharded=0.03)
    return call(draw.one("ttnn.cumsum", "ttnn.cumsum", "ttnn.cumprod"), x, draw.dim(shape))


def _scores(draw: Draw) -> list[int]:
    """Logits, a router's scores, or any small tensor."""
    kind = draw.weighted(logits=4, router=2, other=4)
    if kind == "other":
        return draw.shape(most=1 << 19)
    outer = draw.one([], [1], [1, 1])
    if kind == "logits":
        return [*outer, draw.one(1, 8, 32), draw.among(VOCABULARIES)]
    return [*outer, draw.length(), draw.one(8, 32, 64, 128, 256)]


def argmax(draw: Draw) -> str:
    shape = _scores(draw)
    return call(
        "ttnn.argmax",
        draw.operand(shape, draw.weighted(bf16=7, f32=2, i32=1), row_major=0.55, sharded=0.03),
        dim=None if draw.chance(0.08) else draw.dim(shape, last=0.7),
        keepdim=draw.maybe(0.4, True),
    )


def topk(draw: Draw) -> str:
    shape = _scores(draw)
    dim = draw.dim(shape, last=0.85)
    return call(
        "ttnn.topk",
        draw.operand(shape, draw.weighted(bf16=8, bf8=1, f32=1), row_major=0.03, sharded=0.03),
        min(draw.one(1, 2, 4, 8, 32, 32, 50, 64, 100), shape[dim]),
        dim=dim,
        largest=draw.maybe(0.15, False),
    )


def sort(draw: Draw) -> str:
    shape = _scores(draw)
    shape[-1] = min(shape[-1], 32768)
    x = draw.operand(shape, draw.weighted(bf16=7, f32=2, u16=1), row_major=0.1, sharded=0.03)
    return call("ttnn.sort", x, dim=draw.dim(shape, last=0.8), descending=draw.maybe(0.5, True))
