"""Stands in for the attention and the cache of a transformers model while one of its steps is traced."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any
from unittest import mock

import torch
import transformers
from transformers import cache_utils

from tensim.graph import elementwise, layers, shapes
from tensim.graph.core import Value
from tensim.graph.sizes import round_up
from tensim.pytorch.scope import holding
from tensim.pytorch.tracer import Tracer, UntraceableError
from tensim.serving import experts
from tensim.serving.caches import TILE, PagedCache, Scores, Step, WindowCache, fresh_attention

_ATTENDING = ("full_attention", "sliding_attention", "chunked_attention")
# These keep a state of a fixed size, or none.
_RECURRENT = ("linear_attention", "conv", "dummy")
_UNMODELLED = ("position_bias", "indices", "block_indices", "sinks")

_current: ContextVar["ServedLayers"] = ContextVar("layers")


def _layer_types(config: Any) -> list[tuple[str, dict[str, Any]]]:
    return list(zip(*cache_utils.get_layer_types_and_kwargs(config.get_text_config(decoder=True)), strict=False))


def windows_of(config: Any, context: int) -> list[int]:
    """Those that the context is longer than."""
    windows = [given["sliding_window"] for _, given in _layer_types(config) if given.get("sliding_window")]
    return [window for window in dict.fromkeys(windows) if context > window]


def _padded(heads: Value, width: int) -> Value:
    """TTNN's heads are whole tiles of bf16. Zeros add nothing to the scores."""
    return shapes.pad(elementwise.cast(heads, "bf16"), [(0, 0)] * 3 + [(0, round_up(width, TILE) - heads.shape[3])])


class _Announcing(cache_utils.StaticLayer):  # type: ignore[no-untyped-call]
    """Only says that the next attention's keys and values are this layer's. That attention writes them."""

    def __init__(self, index: int, window: int | None, context: int) -> None:
        super().__init__(context)
        self.index = index
        self.window = window
        self.is_sliding = window is not None

    def update(self, key_states: Any, value_states: Any, *_args: Any, **_kwargs: Any) -> tuple[Any, Any]:
        _current.get().announce(self)
        return key_states, value_states

    def get_seq_length(self) -> Any:
        return _current.get().tokens_so_far()


class ServedLayers:
    """The caches of one step."""

    def __init__(self, tracer: Tracer, step: Step, config: Any) -> None:
        self._tracer = tracer
        self._step = step
        self._announced: _Announcing | None = None
        self._caches: dict[Value, PagedCache] = {}  # By the step's keys.
        made: list[Any] = []
        for index, (kind, given) in enumerate(_layer_types(config)):
            window = given.get("sliding_window")
            window = window if window and step.shape.context > window else None
            if kind in _RECURRENT:
                made.append(cache_utils.STATIC_LAYER_TYPE_MAPPING[kind](max_cache_len=0, **given))
            elif kind not in _ATTENDING or (window and kind == "chunked_attention"):
                raise UntraceableError(f"its layers of the type {kind} have no such form")
            else:
                made.append(_Announcing(index, window, 0))
        self.cache = transformers.Cache(layers=made)

    @property
    def tensors(self) -> list[Value]:
        """As the step leaves them, in the order of their arguments."""
        return [tensor for cache in self._caches.values() for tensor in cache.tensors]

    @contextmanager
    def serving(self, model: Any) -> Iterator[None]:
        with ExitStack() as patches, holding(_current, self):
            configs = {id(each.config): each.config for each in model.modules() if hasattr(each, "config")}
            for config in configs.values():
                for part, name in (("attn", "tensim"), ("experts", experts.IMPLEMENTATION)):
                    patches.enter_context(
                        mock.patch.object(config, f"_{part}_implementation_internal", name, create=True)
                    )
            for module in filter(_is_latent, model.modules()):
                patches.enter_context(mock.patch.object(module, "expand_kv", lambda *halves: halves))
            yield
        self.announce(None)

    def tokens_so_far(self) -> Any:
        step = self._step
        return (
            self._tracer.tensor_of(shapes.reshape(step.position, ())) if step.shape.decode or step.shape.resumes else 0
        )

    def announce(self, layer: _Announcing | None) -> None:
        if self._announced is not None:
            raise UntraceableError("its attention is its own, and does not go through transformers' interface")
        self._announced = layer

    def attend(self, module: Any, query: Any, key: Any, value: Any, mask: Any, **given: Any) -> tuple[Any, None]:
        if mask is not None or any(given.get(name) is not None for name in _UNMODELLED):
            raise UntraceableError("its attention takes a bias or a mask of its own")
        if not (getattr(module, "is_causal", True) if given.get("is_causal") is None else given["is_causal"]):
            raise UntraceableError("its attention is not causal")
        note = (
            "The soft cap on attention's scores is left out, as in transformers' own SDPA. TTNN's attention has none."
        )
        if given.get("softcap") and note not in self._step.graph.notes:
            self._step.graph.notes.append(note)
        self._tracer.locate("attention")
        query, key, value, sinks = map(self._tracer.value_of, (query, key, value, given.get("s_aux")))
        scores = Scores(float(given.get("scaling") or query.shape[3] ** -0.5), sinks)
        if _is_latent(module):
            attended = self._attend_latent(module, query, key, value, scores)
        else:
            width = max(key.shape[3], value.shape[3])
            cache = self._cache_for(key, [_padded(key, width), _padded(value, width)])
            attended = shapes.slice_along(cache.attend(_padded(query, width), scores), 3, 0, value.shape[3])
        return self._tracer.tensor_of(elementwise.like(attended, query)), None

    def _cache_for(self, key: Value, new: list[Value]) -> PagedCache:
        layer, self._announced = self._announced, None
        if layer is None and key not in self._caches:
            raise UntraceableError("its attention reads keys that are in no cache")
        if layer is not None:
            if layer.window and len(new) == 1:
                raise UntraceableError("its latent attention has a window")
            name = f"cache.layers.{layer.index}"
            made = (
                WindowCache(self._step, name, new, layer.window) if layer.window else PagedCache(self._step, name, new)
            )
            self._caches[key] = made
        return self._caches[key]

    def _attend_latent(self, module: Any, query: Value, latent: Value, turned: Value, scores: Scores) -> Value:
        """The cache holds the latent beside the keys' rotary part. To read it, the queries are taken into its space."""
        (users, heads, tokens, _), width = query.shape, latent.shape[3]
        plain = query.shape[3] - turned.shape[3]
        keys = _padded(shapes.concat([latent, turned], 3), width + turned.shape[3])
        cache = self._cache_for(latent, [keys])
        weight = shapes.reshape(self._tracer.value_of(module.kv_b_proj.weight), (heads, -1, width))
        to_keys, to_values = shapes.split(weight, [plain, weight.shape[1] - plain], 1)
        if not self._step.shape.decode and not self._step.shape.resumes:
            # With nothing cached yet, expanding the keys and values is less work.
            cache.write()

            def expanded(by: Value) -> Value:
                rows = layers.matmul(
                    shapes.reshape(latent, (users, tokens, width)),
                    shapes.transpose(shapes.reshape(by, (-1, width)), 0, 1),
                )
                return shapes.transpose(shapes.reshape(rows, (users, tokens, heads, -1)), 1, 2)

            key = shapes.concat([expanded(to_keys), shapes.broadcast(turned, turned.resized(1, heads))], 3)
            query, key, value = (elementwise.cast(each, "bf16") for each in (query, key, expanded(to_values)))
            return shapes.transpose(fresh_attention(query, key, value, scores), 1, 2)

        def by_head(x: Value, matrices: Value) -> Value:
            """Of [heads, users, tokens, K] and [heads, K, N]."""
            rows = elementwise.like(shapes.reshape(x, (heads, users * tokens, -1)), matrices)
            return shapes.reshape(layers.matmul(rows, matrices), (heads, users, tokens, -1))

        own, rotary = shapes.split(query, [plain, turned.shape[3]], 3)
        absorbed = shapes.transpose(by_head(shapes.transpose(own, 0, 1), to_keys), 0, 1)
        query = _padded(shapes.concat([absorbed, rotary], 3), keys.shape[3])
        attended = cache.attend(query, Scores(scores.scale, latent_width=round_up(width, TILE)))
        attended = shapes.permute(shapes.slice_along(attended, 3, 0, width), (2, 0, 1, 3))
        return shapes.permute(by_head(attended, shapes.transpose(to_values, 1, 2)), (1, 2, 0, 3))


def _is_latent(module: torch.nn.Module) -> bool:
    return hasattr(module, "expand_kv") and hasattr(module, "kv_b_proj")


def _attend(module: Any, query: Any, key: Any, value: Any, attention_mask: Any = None, **given: Any) -> Any:
    return _current.get().attend(module, query, key, value, attention_mask, **given)


# transformers makes no mask for an attention that it has no mask function for.
transformers.AttentionInterface.register("tensim", _attend)
