"""Traces one step of a transformers language model: from its tokens to the choice of the next ones."""

import inspect
import math
from dataclasses import replace
from typing import Any

import torch
from transformers import cache_utils

from tensim.graph import reductions
from tensim.graph.core import Graph, Value
from tensim.graph.sizes import OpenSizes, round_up
from tensim.huggingface_inputs import DECODE_WITH_MASK
from tensim.pytorch.tracer import TracedTensor, Tracer, UntraceableError
from tensim.serving.attention import ServedLayers, windows_of
from tensim.serving.caches import LONGEST_KEY_CHUNK, TILE, Step, StepShape
from tensim.serving.quantization import mark_quantized

# A longer prompt goes in chunks, which bounds the activations.
LONGEST_CHUNK = 4096


def is_generator(model: Any) -> bool:
    """Whether it is a decoder that makes tokens from tokens, on a cache."""
    accepted = inspect.signature(model.forward).parameters
    is_decoder = model.can_generate() and not model.config.is_encoder_decoder
    return is_decoder and all(name in accepted for name in ("input_ids", "cache"))


def chunk_length(config: Any, prompt: int, context: int, longest: int = LONGEST_CHUNK) -> int:
    """Chunks are equal, and as few as can be."""
    unit = math.lcm(LONGEST_KEY_CHUNK, *(round_up(window, TILE) for window in windows_of(config, context)))
    longest = max(longest // unit, 1) * unit
    if prompt <= longest:
        return prompt
    count = (prompt + longest - 1) // longest
    return round_up((prompt + count - 1) // count, unit)


class _Holder(torch.nn.Module):
    """Paths within a Hugging Face model start with "model"."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model


class _StepTrace:
    def __init__(self, name: str, model: Any, shape: StepShape, sizes: OpenSizes | None) -> None:
        self._model = model
        self.tracer = Tracer(name, _Holder(model), sizes)
        self._step = Step(self.tracer.graph, shape)
        self._tokens = self.tracer.argument("input_ids", (shape.users, shape.tokens), torch.int32)
        self.layers = ServedLayers(self.tracer, self._step, model.config)
        self.recurrent = {
            index: layer
            for index, layer in enumerate(self.layers.cache.layers)
            if isinstance(layer, cache_utils.LinearAttentionCacheLayerMixin)
        }
        self.states: list[TracedTensor] = []

    def take_states(self, before: "_StepTrace") -> None:
        """Recurrent layers get an argument for each state that they made in another trace."""
        for index, layer in self.recurrent.items():
            vars(layer).update(vars(before.recurrent[index]))
            for kind in ("conv_states", "recurrent_states"):
                states = getattr(layer, kind)
                for place, made in states.items():
                    if made is not None:
                        shape = (self._step.shape.users, *made.value.shape[1:])
                        name = f"cache.layers.{index}.{kind}.{place}"
                        states[place] = self.tracer.argument(name, shape, made.dtype, "state")
                        self.states.append(states[place])

    def logits(self) -> Value:
        """Those of each user's last token."""
        accepted = inspect.signature(self._model.forward).parameters
        with self.tracer.running(), self.layers.serving(self._model):
            for layer in self.recurrent.values():
                layer.cumulative_length_linear = torch.zeros((), dtype=torch.int64)
            given = {"input_ids": self._tokens, "cache": self.layers.cache, "use_cache": True}
            if "position_ids" in accepted:
                given["position_ids"] = self.tracer.tensor_of(self._step.position_ids())
            elif len(self.recurrent) < len(self.layers.cache.layers):
                raise UntraceableError("it takes no positions")
            if self._model.config.model_type in DECODE_WITH_MASK:
                given["attention_mask"] = torch.ones_like(self._tokens)
            if "logits_to_keep" in accepted:
                given["logits_to_keep"] = 1
            logits: Value = self.tracer.value_of(self._model(**given).logits[:, -1])
        return logits


def trace_step(name: str, model: Any, shape: StepShape, *, gives_logits: bool, sizes: OpenSizes | None = None) -> Graph:
    """Its results are the next tokens, then any logits, and then the state arguments as it leaves them."""
    trace = _StepTrace(name, model, shape, sizes)
    if trace.recurrent:
        first = _StepTrace(name, model, StepShape(1, 2, 2, decode=False), None)
        first.logits()
        trace.take_states(first)
    logits = trace.logits()
    graph = trace.tracer.graph
    graph.source = replace(graph.source, name="next_token", module="")
    tokens = reductions.reduce("argmax", logits, [1], keep=True)
    states = [state.read() for state in trace.states] + trace.layers.tensors
    graph.finish([tokens, *([logits] if gives_logits else []), *states])
    graph.facts["owns_caches"] = True
    mark_quantized(graph, model)
    return graph
