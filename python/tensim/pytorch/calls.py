"""Calls a model once for tensim.profile, tensim.check or the command line."""

import copy
import itertools
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch.utils import _pytree as pytree

from tensim.accuracy import Accuracy, pcc
from tensim.compiled_graph import CompiledGraph
from tensim.errors import Error
from tensim.graph.core import Graph
from tensim.options import Options
from tensim.profiles import Call, Profile
from tensim.pytorch.backend import compile_graph
from tensim.pytorch.dtypes import to_numpy
from tensim.pytorch.marks import mark_of, set_mark
from tensim.pytorch.plain_calls import is_plain_call, trace_plain_call
from tensim.pytorch.scope import Job, current_job, holding
from tensim.records import add_call
from tensim.request import Imported

Model = Callable[..., Any]
Keywords = Mapping[str, Any] | None


def _arguments(args: Any, kwargs: Keywords) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """A lone tensor is the only argument, and a mapping, such as a tokenizer's, holds keywords."""
    if isinstance(args, Mapping) and kwargs is None:
        return (), dict(args)
    return tuple(args) if isinstance(args, tuple | list) else (args,), dict(kwargs or {})


def _uncompiled(model: Model) -> Model:
    return getattr(model, "_orig_mod", model)


def _name_of(model: Model) -> str:
    return getattr(model, "__name__", type(model).__name__)


def _run(job: Job, model: Model, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Any:
    with holding(current_job, job), torch.no_grad():
        result = torch.compile(model, backend=compile_graph, dynamic=False)(*args, **kwargs)
    if not job.call.programs and not job.captured:
        raise job.call.nothing_ran()
    return result


def _like(tensor: torch.Tensor, device: str | None = None) -> torch.Tensor:
    return set_mark(tensor.detach().to(device), mark_of(tensor))


def _to_meta(given: Any) -> Any:
    """A copy of anything, whose tensors have no memory."""

    class Emptying(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            return _like(args[0], "meta") if func is torch.Tensor.__deepcopy__ else func(*args, **(kwargs or {}))

    modules = [each for each in given if isinstance(each, torch.nn.Module)]
    parameters = itertools.chain.from_iterable(module.parameters() for module in modules)
    memo = {
        id(each): set_mark(torch.nn.Parameter(_like(each, "meta"), each.requires_grad), mark_of(each))
        for each in parameters
    }
    with Emptying():
        return copy.deepcopy(given, memo)


def _run_for_shapes(job: Job, model: Model, args: Any, kwargs: Keywords) -> Job:
    args, kwargs = _arguments(args, kwargs)
    held = [*model.parameters(), *model.buffers()] if isinstance(model, torch.nn.Module) else []
    if any(tensor.is_meta for tensor in _tensors_in((args, kwargs, held))):
        model, args, kwargs = _to_meta((model, args, kwargs))
    _run(job, model, args, kwargs)
    return job


def _traced_directly(model: Model, args: Any, kwargs: Keywords, composites: bool) -> Graph | None:
    """Without Dynamo, where that would give the same graph and nothing is computed."""
    args, kwargs = _arguments(args, kwargs)
    if not composites or not isinstance(model, torch.nn.Module) or not is_plain_call(model, args, kwargs):
        return None
    if not any(tensor.is_meta for tensor in _tensors_in((args, kwargs, [*model.parameters(), *model.buffers()]))):
        return None
    return trace_plain_call(_name_of(model), *_to_meta((model, args, kwargs)))


def profile(model: Model, args: Any, kwargs: Keywords, options: Options) -> Profile:
    model = _uncompiled(model)
    if not options.export_path and (graph := _traced_directly(model, args, kwargs, options.tt_enable_composite_ops)):
        call = Call(graph.name, [CompiledGraph(graph, options)], weights=[0])
        add_call(call)
        return call.profile()
    return _run_for_shapes(Job("time", Call(_name_of(model)), options), model, args, kwargs).call.profile()


def graph_texts(model: Model, args: Any, composites: bool) -> list[str]:
    """The TTIR of each graph that the call runs."""
    model = _uncompiled(model)
    if graph := _traced_directly(model, args, None, composites):
        return [graph.text()]
    job = Job("trace", Call(_name_of(model)), Options(tt_enable_composite_ops=composites))
    return [traced.graph.text() for traced, _ in _run_for_shapes(job, model, args, None).captured]


def _tensors_in(result: Any) -> list[torch.Tensor]:
    return [leaf for leaf in pytree.tree_leaves(result) if isinstance(leaf, torch.Tensor)]


def check(model: Model, args: Any, kwargs: Keywords, options: Options) -> Accuracy:
    model = _uncompiled(model)
    args, kwargs = _arguments(args, kwargs)
    # Each run gets inputs of its own, and the same buffers, since a model may write to either.
    buffers = list(model.buffers()) if isinstance(model, torch.nn.Module) else []
    before = [buffer.clone() for buffer in buffers]
    args, kwargs = pytree.tree_map_only(torch.Tensor, _like, (args, kwargs))
    if any(tensor.is_meta for tensor in _tensors_in((args, kwargs))):
        raise Error("tensim.check needs values, and meta tensors have none")
    own_args, own_kwargs = copy.deepcopy((args, kwargs))
    with torch.no_grad():
        expected = [tensor.clone() for tensor in _tensors_in(model(*own_args, **own_kwargs))]
        for buffer, saved in zip(buffers, before, strict=True):
            if not torch.equal(buffer, saved):
                buffer.copy_(saved)
    job = Job("check", Call(_name_of(model)), options)
    computed = _tensors_in(_run(job, model, args, kwargs))
    if not expected:
        raise Error(f"{job.call.name} returns no tensor to compare")
    accuracy = Accuracy([pcc(*pair) for pair in zip(computed, expected, strict=True)], job.reports)
    job.call.pcc = accuracy.pcc
    return accuracy


def capture(name: str, model: Model, args: Any, kwargs: Keywords, values: bool) -> Imported:
    """The model as one graph, for the command line."""
    job = Job("capture", Call(name), Options())
    _run(job, model, *_arguments(args, kwargs))
    if len(job.captured) > 1 or job.call.host_ops:
        places = "".join(f"\n  {op.location}: {op.ttnn_op}" for op in dict.fromkeys(job.call.host_ops))
        raise Error(f"{name} does not trace as one graph. Time it from Python, with tensim.profile{places}")
    traced, tensors = job.captured[0]
    return Imported(traced.graph, [to_numpy(tensor) for tensor in tensors] if values else ())


def summary(error: BaseException) -> str:
    """The gist of a framework's exception, whose text may run to pages."""
    lines = str(error).strip().splitlines()
    # Dynamo puts the cause at the end of its second line.
    causes = [line.rpartition("): got ")[2] for line in lines if "): got " in line]
    return causes[0][:300] if causes else f"{type(error).__name__}: {lines[0][:300] if lines else 'no reason given'}"
