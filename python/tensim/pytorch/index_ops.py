"""Lowers ATen's lookups and scatters. A write along a KV cache's positions is done in place."""

from tensim.graph import elementwise, indexing, layers, reductions, shapes
from tensim.graph.core import RefusalError, Value
from tensim.pytorch.registry import LOWERINGS, Op, lowers

_POSITIONS = 2
_REDUCTIONS: dict[str, indexing.Reduction] = {
    "add": "sum",
    "sum": "sum",
    "multiply": "prod",
    "prod": "prod",
    "amax": "max",
    "amin": "min",
}


def _is_cache(op: Op, dim: int) -> bool:
    cache = op.x
    return (
        op.may_overwrite
        and cache.role == "state"
        and cache.is_float
        and (cache.rank, cache.axis(dim)) == (4, _POSITIONS)
    )


def _write_cache(op: Op, positions: Value, update: Value) -> Value:
    return indexing.write_cache(op.x, positions, shapes.broadcast(update, op.x.resized(_POSITIONS, positions.size)))


def _is_mask(index: Value | None) -> bool:
    return index is not None and index.dtype in ("i1", "ui8")


@lowers("index.Tensor", "_unsafe_index")
def _index(op: Op) -> Value:
    if any(_is_mask(index) for index in op[1]):
        raise RefusalError("a mask's values decide the result's shape. Use torch.where")
    return indexing.index(op.x, op[1])


@lowers("index_put", "_unsafe_index_put")
def _index_put(op: Op) -> Value:
    x, indices, values = op.x, op[1], op.operand(2)
    given = [(dim, index) for dim, index in enumerate(indices) if index is not None]
    dim, first = given[0]
    if any(_is_mask(index) for index in indices):
        rest = x.rank - dim - first.rank
        if len(given) > 1 or any(size != 1 for size in values.shape[: max(values.rank - rest, 0)]):
            raise RefusalError("a mask's values decide how many elements it writes. Use torch.where")
        values = shapes.reshape(values, values.shape[max(values.rank - rest, 0) :])
        mask = shapes.reshape(first, first.shape + (1,) * rest)
        return elementwise.where(mask, elementwise.add(x, values) if op["accumulate"] else values, x)
    if len(given) == 1 and first.rank == 1 and not op["accumulate"] and _is_cache(op, dim):
        return _write_cache(op, indexing.wrapped(first, x.shape[dim]), values)
    return indexing.index_put(x, indices, values, "sum" if op["accumulate"] else None)


@lowers("index_copy")
def _index_copy(op: Op) -> Value | None:
    return _write_cache(op, shapes.with_rank(op["index"], 1), op["source"]) if _is_cache(op, op["dim"]) else None


def _put_slice(op: Op, places: range, values: Value) -> Value:
    if 0 < len(places) < op.x.shape[op["dim"]] and _is_cache(op, op["dim"]):
        return _write_cache(op, shapes.arange(op.graph, places), values)
    return indexing.put_slice(op.x, op["dim"], places, values)


@lowers("slice_scatter")
def _slice_scatter(op: Op) -> Value:
    return _put_slice(op, range(op.x.shape[op["dim"]])[op["start"] : op["end"] : op["step"]], op["src"])


@lowers("select_scatter")
def _select_scatter(op: Op) -> Value:
    place = op["index"] % op.x.shape[op["dim"]]
    return _put_slice(op, range(place, place + 1), shapes.unsqueeze(op["src"], op.x.axis(op["dim"])))


@lowers("scatter", "scatter_add", "scatter_reduce")
def _scatter(op: Op) -> Value:
    x, indices, source = (shapes.with_rank(each, 1) for each in (op.x, op["index"], op.operand(3)))
    if not isinstance(op[3], Value):
        source = shapes.broadcast(source, indices.shape)
    name = "sum" if op.target.overloadpacket.__name__ == "scatter_add" else op.get("reduce")

    def spread(start: Value, values: Value) -> Value:
        reduction = _REDUCTIONS.get(name, "sum") if name else None
        if not op.get("include_self", True):
            # Any of the values will do to start a maximum or a minimum.
            neutral = {"sum": 0, "prod": 1}.get(reduction or "")
            first = values if neutral is None else op.graph.full(indices.shape, neutral, start.dtype)
            start = indexing.scatter(start, op["dim"], indices, first)
        return indexing.scatter(start, op["dim"], indices, values, reduction)

    result = spread(x, source)
    if name == "mean":
        counts = spread(op.graph.full(x.shape, 1, x.dtype), op.graph.full(indices.shape, 1, x.dtype))
        result = elementwise.binary("div" if x.is_float else "floor_divide", result, counts)
    return shapes.reshape(result, op.x.shape)


@lowers("index_select")
def _index_select(op: Op) -> Value:
    taken = indexing.take(shapes.with_rank(op.x, 1), op["dim"], shapes.with_rank(op["index"], 1))
    return taken if op.x.rank else shapes.reshape(taken, ())


@lowers("masked_scatter")
def _masked_scatter(op: Op) -> Value:
    shape = elementwise.broadcast_shape([op.x.shape, op["mask"].shape])
    mask, source = shapes.broadcast(op["mask"], shape), shapes.reshape(op["source"], [op["source"].size])
    if source.size == 0:
        return shapes.broadcast(op.x, shape)
    counts = reductions.cumsum(elementwise.cast(shapes.reshape(mask, [mask.size]), "i32"), 0)
    places = elementwise.clamp(elementwise.subtract(counts, 1), 0, None)
    return elementwise.where(mask, shapes.reshape(indexing.gather(source, 0, places), shape), op.x)


def _count_below(bounds: Value, values: Value, inclusive: bool) -> Value:
    """For each value, how many of its row's bounds are less."""
    rows = shapes.unsqueeze(bounds, -2) if bounds.rank > 1 else bounds
    below = elementwise.binary("le" if inclusive else "lt", rows, shapes.unsqueeze(values, -1))
    return reductions.reduce("sum", elementwise.cast(below, "i64"), [-1])


@lowers("searchsorted.Tensor", "bucketize.Tensor")
def _search(op: Op) -> Value:
    bounds, values = op.get("sorted_sequence", op.get("boundaries")), op["self"]
    bounds = elementwise.like(bounds, values) if values.is_float and not bounds.is_float else bounds
    return _count_below(bounds, values, op["right"] or op.get("side") == "right")


@lowers("_embedding_bag", "_embedding_bag_forward_only")
def _embedding_bag(op: Op) -> list[Value | None]:
    total, mean = 0, 1
    if op["mode"] not in (total, mean) or op["padding_idx"] >= 0 or not op.uses_only_first_result():
        raise RefusalError("only sums and means are modelled, without padding_idx")
    indices, offsets = op["indices"], op["offsets"]
    bags = offsets.size - bool(op["include_last_offset"])
    owners = elementwise.subtract(_count_below(offsets, shapes.arange(op.graph, range(indices.size)), True), 1)
    members = elementwise.like(elementwise.binary("eq", shapes.iota(op.graph, (bags, 1), 0), owners), op.x)
    if op["mode"] == mean:
        members = elementwise.divide(members, elementwise.clamp(reductions.reduce("sum", members, [1], True), 1, None))
    if op["per_sample_weights"] is not None:
        members = elementwise.multiply(members, op["per_sample_weights"])
    return [layers.matmul(members, indexing.embedding(op.x, indices)), None, None, None]


LOWERINGS.update(
    {
        "embedding": lambda op: indexing.embedding(op["weight"], op["indices"]),
        "gather": lambda op: indexing.gather(op.x, op["dim"], op["index"]),
    }
)
