"""The graphs of a Hugging Face model on the meta device: a step as it is served, or else one call."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import torch

from tensim.errors import Error
from tensim.graph.core import Graph, RefusalError
from tensim.graph.sizes import OpenSizes
from tensim.huggingface_inputs import example_inputs, max_positions, token_count
from tensim.pytorch.calls import capture, summary
from tensim.pytorch.open_sizes import Trace, trace_call, trace_open
from tensim.pytorch.tracer import UntraceableError
from tensim.request import Request
from tensim.serving.caches import StepShape
from tensim.serving.quantization import mark_quantized
from tensim.serving.steps import LONGEST_CHUNK, chunk_length, is_generator, trace_step


class Predicting(torch.nn.Module):
    """Returns only what a model predicts, so that its caches and hidden states are not among the graph's results."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, **inputs: Any) -> list[torch.Tensor]:
        outputs = self.model(**inputs)
        if isinstance(outputs, torch.Tensor):
            return [outputs]
        named = outputs.items() if isinstance(outputs, Mapping) else (("", each) for each in outputs)
        return [each for name, each in named if isinstance(each, torch.Tensor) and not name.startswith("encoder_")]


def _step(name: str, model: Any, decode: bool, sizes: OpenSizes, given: Mapping[str, int]) -> Graph:
    length = token_count(model, given["seq"])
    if decode:
        shape = StepShape(given["batch"], 1, length, decode=True)
        facts = {"position": length - 1}
    else:
        chunk = chunk_length(model.config, length, length)
        chunks = 1 if chunk == length else (length + chunk - 1) // chunk
        shape = StepShape(given["batch"], chunk, chunk * chunks, decode=False, resumes=chunks > 1)
        facts = {"position": 0, "chunks": chunks}
    graph = trace_step(name, model, shape, gives_logits=False, sizes=sizes)
    graph.facts |= facts
    return graph


def _open(trace: Trace, request: Request, defaults: Mapping[str, int]) -> Graph | None:
    graph = trace_open(trace, _wanted(request, defaults), defaults) if request.may_stay_open else None
    if graph is not None and graph.openness is not None:
        graph.openness["decode"] = request.decode
    return graph


def _wanted(request: Request, defaults: Mapping[str, int]) -> dict[str, int]:
    return {name: getattr(request, name) or default for name, default in defaults.items()}


def _served(name: str, model: Any, request: Request) -> list[Graph]:
    """A user who asks for one step will ask for the others next, and they cost little once Python has started."""
    defaults = {"batch": 1, "seq": token_count(model, None)}
    trace = partial(_step, name, model, request.decode)
    if (graph := _open(trace, request, defaults)) is None:
        return [trace(OpenSizes(), _wanted(request, defaults))]
    limit, own = max_positions(model) or 2 * LONGEST_CHUNK, _wanted(request, defaults)["seq"]
    lengths = [(True, own), (False, min(own, LONGEST_CHUNK)), (False, max(own, min(2 * LONGEST_CHUNK, limit)))]
    others = [
        _open(partial(_step, name, model, decode), replace(request, decode=decode, seq=seq), defaults)
        for decode, seq in dict.fromkeys(lengths)
        if (decode, seq) != (request.decode, own)
    ]
    return [graph, *filter(None, others)]


def call_graph(
    name: str, model: torch.nn.Module, inputs: Mapping[str, Any], request: Request, inner: Any = None
) -> Graph:
    """Of one call, without values. `inner` is the model of transformers within it, if there is one."""
    tokens = [each for each in inputs.values() if isinstance(each, torch.Tensor) and not each.is_floating_point()]
    defaults = {"batch": 1} | ({"seq": token_count(inner, None)} if tokens and inner else {})

    def trace(sizes: OpenSizes, given: Mapping[str, int]) -> Graph:
        if "seq" in given:
            token_count(inner, given["seq"])
        return trace_call(name, model, inputs, sizes, given)

    if all(isinstance(each, torch.Tensor | int) for each in inputs.values()):
        is_open = request.seq is None or "seq" in defaults
        with suppress(Exception):
            return (_open(trace, request, defaults) if is_open else None) or trace(
                OpenSizes(), _wanted(request, defaults)
            )
    return capture(name, model, (), inputs, values=False).graph


def graphs_of(name: str, model: Any, request: Request) -> list[Graph]:
    """The first is the request's."""
    graphs, notes = [], []
    if is_generator(model) and not request.dims:
        try:
            graphs = _served(name, model, request)
        except Error:
            raise
        except Exception as error:
            reason = (
                error if isinstance(error, UntraceableError | RefusalError) else f"its trace fails ({summary(error)})"
            )
            notes.append(
                f"This is the model as transformers runs it, since {reason}. So prefill writes no cache, decode reads "
                "all of a static one, and no token is chosen."
            )
    if not graphs:
        inputs = example_inputs(model, request.batch, request.seq, decode=request.decode, dims=request.dims)
        graphs = [call_graph(name, Predicting(model), inputs, request, model)]
        mark_quantized(graphs[0], model)
    if any("Experts" in type(module).__name__ and not hasattr(module, "has_gate") for module in model.modules()):
        notes.append(
            "Its experts do not go through transformers' interface, so they are timed as its own code runs them."
        )
    for graph in graphs:
        graph.notes += notes
        if (limit := max_positions(model)) is not None:
            graph.facts["max_positions"] = min(limit, 2**31 - 1)
    return graphs
