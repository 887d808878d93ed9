"""Traces a library's model without Dynamo, for its time alone."""

import inspect
from collections.abc import Mapping
from typing import Any

import torch
from torch.utils import _pytree as pytree

from tensim.graph.core import Graph
from tensim.pytorch.marks import mark_of
from tensim.pytorch.tracer import Tracer

# Other code may break Dynamo's graph, which a profile should show.
_LIBRARIES = ("torch.nn.", "torchvision.", "transformers.")


def is_plain_call(model: torch.nn.Module, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> bool:
    """Whether it runs only those libraries' code, on tensors and numbers, on one chip."""
    leaves = pytree.tree_leaves((args, kwargs))
    return (
        all(leaf is None or isinstance(leaf, torch.Tensor | int | float | str) for leaf in leaves)
        and not any(map(mark_of, (*leaves, *model.parameters(), *model.buffers())))
        and all(
            type(module).__module__.startswith(_LIBRARIES)
            and not (module._forward_hooks or module._forward_pre_hooks or "forward" in vars(module))
            # Such a tensor is an input, and the tracer would take it for a constant.
            and not any(isinstance(each, torch.Tensor) for each in vars(module).values())
            for module in model.modules()
        )
    )


def _tensors_of(result: Any) -> list[torch.Tensor]:
    """Also those within an object, such as a cache."""
    found: dict[int, Any] = {}
    pending = [result]
    while pending:
        if id(each := pending.pop()) not in found:
            found[id(each)] = each
            if isinstance(each, Mapping | list | tuple):
                pending += reversed(list(each.values() if isinstance(each, Mapping) else each))
            elif not isinstance(each, torch.Tensor | torch.nn.Module) and not callable(each):
                pending += reversed(getattr(each, "__dict__", {}).values())
    return [each for each in found.values() if isinstance(each, torch.Tensor)]


def trace_plain_call(
    name: str, model: torch.nn.Module, args: tuple[Any, ...], kwargs: Mapping[str, Any]
) -> Graph | None:
    """None if it needs Dynamo, which also has the clearer errors. The model may be changed."""
    tracer = Tracer(name, model)
    buffers = list(model.buffers())
    arguments: dict[int, torch.Tensor] = {}

    def traced(key: str, given: Any) -> Any:
        def argument(tensor: torch.Tensor) -> torch.Tensor:
            if id(tensor) not in arguments:
                arguments[id(tensor)] = tracer.argument(key, tensor.shape, tensor.dtype)
            return arguments[id(tensor)]

        return pytree.tree_map_only(torch.Tensor, argument, given)

    try:
        names = [*inspect.signature(model.forward).parameters, *["input"] * len(args)]
        args = tuple(map(traced, names, args))
        kwargs = {key: traced(key, given) for key, given in kwargs.items()}
        with tracer.running():
            tracer.graph.finish([tracer.value_of(result) for result in _tensors_of(model(*args, **kwargs))])
    except Exception:
        return None
    # A buffer that the model replaces is an input.
    return tracer.graph if list(map(id, model.buffers())) == list(map(id, buffers)) else None
