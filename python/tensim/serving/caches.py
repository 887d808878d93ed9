"""Attention on a layer's KV cache, for one step: a token of each user, or a chunk of their prompts."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from tensim.graph import elementwise, shapes
from tensim.graph.core import Attribute, Graph, Value
from tensim.graph.elementwise import binary
from tensim.graph.sizes import round_up

TILE = 32
BLOCK = 32
# TTNN reads keys in chunks of up to this many positions, and a chunk of a prompt must start at a multiple of it.
LONGEST_KEY_CHUNK = 512


@dataclass(frozen=True)
class StepShape:
    users: int
    tokens: int
    """Of each user."""
    context: int
    """The positions that each user's cache must hold."""
    decode: bool
    resumes: bool = False
    """Whether a chunk of a prompt may have others before it. It then starts at a multiple of each window's cache."""

    @property
    def pages(self) -> int:
        return round_up(self.context, BLOCK) // BLOCK

    @property
    def table_width(self) -> int:
        return round_up(self.context, LONGEST_KEY_CHUNK) // BLOCK

    @property
    def new_pages(self) -> int:
        return round_up(self.tokens, BLOCK) // BLOCK


@dataclass(frozen=True)
class Scores:
    """How queries meet keys."""

    scale: float
    sinks: Value | None = None
    latent_width: int | None = None
    """If it is set, the values are the keys' first columns."""


class Step:
    """The inputs that the layers share, and what they work out from them. All users stand at one position."""

    def __init__(self, graph: Graph, shape: StepShape) -> None:
        self.graph = graph
        self.shape = shape
        self._made: dict[object, Value] = {}

    def once(self, key: object, make: Callable[[], Value]) -> Value:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def _input(self, name: str, *shape: int) -> Value:
        return self.once(name, lambda: self.graph.argument(name, shape, "i32", "input"))

    @property
    def position(self) -> Value:
        """That of the first new token."""
        return self._input("position", 1)

    @property
    def page_table(self) -> Value:
        return self._input("page_table", self.shape.users, self.shape.table_width)

    @property
    def new_pages(self) -> Value:
        """The part of the table that a chunk fills."""
        return self._input("new_pages", self.shape.users, self.shape.new_pages)

    def for_each_user(self, key: object, make: Callable[[], Value]) -> Value:
        return self.once(key, lambda: shapes.broadcast(make(), [self.shape.users]))

    def position_ids(self) -> Value:
        if self.shape.decode:
            return shapes.reshape(self.position, (1, 1))
        counted = shapes.reshape(shapes.count_from(self.graph, 0, self.shape.tokens), (1, -1))
        return elementwise.add(counted, self.position) if self.shape.resumes else counted


def _attention(name: str, *operands: Value, scores: Scores, **attributes: Attribute) -> Value:
    """`operands` are the queries, keys and values, and then any of a mask, a page table and positions."""
    query = operands[0]
    sinks = scores.sinks
    if sinks is not None:
        # TTNN scales a sink as it does a score.
        sinks = elementwise.cast(elementwise.scale(sinks, 1 / scores.scale), "bf16")
        is_decode = name.endswith("decode")
        sinks = shapes.reshape(sinks, (-1, 1) if is_decode else (1, -1, 1, 1))
        sinks = shapes.pad(sinks, [(0, 0), (0, TILE - 1)]) if is_decode else sinks
    shape = query.resized(3, scores.latent_width or operands[2].shape[3])
    given = [each for each in (*operands, sinks) if each is not None]
    return query.graph.op(
        name, given, shape, query.dtype, scale=scores.scale, head_dim_v=scores.latent_width, **attributes
    )


def fresh_attention(query: Value, key: Value, value: Value, scores: Scores, window: int | None = None) -> Value:
    """Of a chunk to itself."""
    name = "scaled_dot_product_attention"
    return _attention(name, query, key, value, scores=scores, is_causal=True, sliding_window_size=window)


def _in_rows(heads: Value) -> Value:
    """Decode's ops take [1, users, heads, D] for [users, heads, 1, D]."""
    return shapes.reshape(heads, (1, heads.shape[0], heads.shape[1], heads.shape[3]))


def _as_mask(allowed: Value) -> Value:
    return elementwise.where(allowed, allowed.graph.full((), 0, "bf16"), -math.inf)


class PagedCache:
    """Every position, in blocks. Tensors are [users, heads, tokens, D], and results [users, tokens, heads, D]."""

    def __init__(self, step: Step, name: str, new: list[Value]) -> None:
        """`new` has the step's keys, and its values unless those are latent."""
        self._step = step
        self._new = new
        self.tensors = [
            step.graph.argument(f"{name}.{part}", self._shape_for(each), "bf16", "state")
            for part, each in zip(("keys", "values"), new, strict=False)
        ]
        self._before = self.tensors
        self._is_written = False

    def _shape_for(self, new: Value) -> tuple[int, ...]:
        return self._step.shape.users * self._step.shape.pages, new.shape[1], BLOCK, new.shape[3]

    def _write_each(self, name: str, updates: list[Value], *indices: Value) -> None:
        graph = self._step.graph
        pairs = zip(self.tensors, updates, strict=True)
        self.tensors = [graph.op(name, [cache, new, *indices], cache.shape, cache.dtype) for cache, new in pairs]

    def write(self) -> None:
        step = self._step
        if step.shape.decode:
            self._write_each("paged_update_cache", list(map(_in_rows, self._new)), self._positions(), step.page_table)
        else:
            self._write_each("paged_fill_cache", self._new, step.new_pages)

    def _positions(self) -> Value:
        return self._step.for_each_user("positions", lambda: self._step.position)

    def attend(self, query: Value, scores: Scores) -> Value:
        """A later layer may attend to the same cache."""
        if not self._is_written:
            self._is_written = True
            self.write()
        if self._step.shape.decode:
            attended = self._decode(_in_rows(query), scores)
            return shapes.reshape(attended, (query.shape[0], 1, *attended.shape[2:]))
        return shapes.transpose(self._prefill(query, scores), 1, 2)

    def _decode(self, query: Value, scores: Scores) -> Value:
        name = f"paged_{'flash_multi_latent' if scores.latent_width else 'scaled_dot_product'}_attention_decode"
        operands = self.tensors[0], self.tensors[-1], self._step.page_table, self._positions()
        return _attention(name, query, *operands, scores=scores, is_causal=True, has_config=True)

    def _prefill(self, query: Value, scores: Scores) -> Value:
        step = self._step
        if not step.shape.resumes:
            return fresh_attention(query, self._new[0], self._new[1], scores)
        name = "chunked_flash_mla_prefill" if scores.latent_width else "chunked_scaled_dot_product_attention"
        return _attention(name, query, self.tensors[0], self.tensors[-1], step.page_table, step.position, scores=scores)


class WindowCache(PagedCache):
    """The last positions, in a ring of whole tiles: position p lies at p modulo its length. A user has one page."""

    def __init__(self, step: Step, name: str, new: list[Value], window: int) -> None:
        self._window = window
        self._length = round_up(window, TILE)
        super().__init__(step, name, new)

    def _shape_for(self, new: Value) -> tuple[int, ...]:
        return new.resized(2, self._length)

    def write(self) -> None:
        step, length = self._step, self._length
        if step.shape.decode:
            slots = step.for_each_user(("slots", length), lambda: binary("remainder", step.position, length))
            self._write_each("paged_update_cache", list(map(_in_rows, self._new)), slots)
            return
        if step.shape.resumes:
            # The keys and values of the chunk's first queries are copied out before the ring is overwritten.
            pairs = zip(self.tensors, self._new, strict=True)
            self._before = [shapes.concat([ring, shapes.slice_along(new, 2, 0, length)], 2) for ring, new in pairs]
        self._write_each("fill_cache", [self._ring_after(*pair) for pair in zip(self.tensors, self._new, strict=True)])

    def _ring_after(self, ring: Value, new: Value) -> Value:
        count = new.shape[2]
        if count < self._length:
            rest = [shapes.slice_along(ring, 2, count, None)] if self._step.shape.resumes else []
            return shapes.concat([new, *rest], 2)
        turn = count - count % self._length
        parts = shapes.slice_along(new, 2, turn, None), shapes.slice_along(new, 2, count - self._length, turn)
        return shapes.concat(parts, 2)

    def _decode(self, query: Value, scores: Scores) -> Value:
        """Softmax does not mind the order of the keys. Only a ring that is longer than its window needs a mask."""
        step, window = self._step, self._window
        is_exact = window == self._length
        if is_exact:
            reach = step.for_each_user(("last", window), lambda: binary("minimum", step.position, window - 1))
        else:
            shape = (query.shape[1], 1, query.shape[2], self._length)
            reach = step.once(("ages", window, shape), lambda: shapes.broadcast(self._recent_slots(), shape))
        name = "scaled_dot_product_attention_decode"
        return _attention(name, query, *self.tensors, reach, scores=scores, is_causal=is_exact, has_config=True)

    def _recent_slots(self) -> Value:
        step, length = self._step, self._length
        back = shapes.count_from(step.graph, length, length, -1)
        ages = binary("remainder", elementwise.add(back, step.position), length)
        return _as_mask(binary("le", ages, binary("minimum", step.position, self._window - 1)))

    def _prefill(self, query: Value, scores: Scores) -> Value:
        step, length = self._step, self._length
        if not step.shape.resumes:
            return fresh_attention(query, self._new[0], self._new[1], scores, self._window)
        # Only the first queries reach back into the chunk before.
        first = shapes.slice_along(query, 2, 0, length)
        mask = step.once(("band", self._window), lambda: self._band(first.shape[2]))
        parts = [_attention("scaled_dot_product_attention", first, *self._before, mask, scores=scores, is_causal=False)]
        if query.shape[2] > length:
            later = fresh_attention(query, self._new[0], self._new[1], scores, self._window)
            parts.append(shapes.slice_along(later, 2, length, None))
        return shapes.concat(parts, 2)

    def _band(self, queries: int) -> Value:
        """Which of the ring's and the chunk's keys each query sees. Before the first chunk, the ring holds none."""
        graph, length = self._step.graph, self._length
        shape = (1, 1, queries, length + queries)
        keys = elementwise.subtract(shapes.iota(graph, shape, 3), length)
        ages = elementwise.subtract(shapes.iota(graph, shape, 2), keys)
        in_window = binary("logical_and", binary("ge", ages, 0), binary("lt", ages, self._window))
        return elementwise.add(
            _as_mask(in_window), _as_mask(binary("ge", elementwise.add(keys, self._step.position), 0))
        )
