"""Which arguments of Dynamo's graph stay the same from one call to the next: parameters and modules' buffers, unless
the model changes them. Neither a name nor a mark makes a tensor a constant."""

import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch import fx
from torch._dynamo.symbolic_convert import InstructionTranslator
from torch._guards import ChainedSource, Source
from torch.utils.weak import WeakIdKeyDictionary

from tensim.graph.core import Role
from tensim.pytorch.scope import Scope

# Tensors with a static address that a graph has written to, such as a KV cache. They stay on the device.
_caches = WeakIdKeyDictionary()


def _modules_above(source: Source | None) -> Iterator[torch.nn.Module]:
    """Those through which Dynamo reached a tensor, the nearest first."""
    while isinstance(source, ChainedSource):
        source, holder = source.base, None
        # Some sources are of objects that exist only during the trace.
        with suppress(Exception):
            holder = InstructionTranslator.current_tx().output.resolve_source_value(source)
        if isinstance(holder, torch.nn.Module):
            yield from holder.modules()


class Roles:
    """Of one graph's arguments. It is made while Dynamo compiles the graph."""

    def __init__(self, nodes: Sequence[fx.Node]) -> None:
        self._roles: list[Role] = ["input"] * len(nodes)
        # Parameters that were not reached through a module. After a graph break, a module's own arrive that way.
        self._loose: list[int] = []
        self._buffers: dict[int, tuple[weakref.ref[torch.nn.Module], str, weakref.ref[torch.Tensor]]] = {}
        for place, node in enumerate(nodes):
            if isinstance(node.meta["example_value"], torch.Tensor):
                self._find(place, node.meta["grapharg"].source, node.meta["grapharg"].example)

    def _find(self, place: int, source: Source | None, tensor: torch.Tensor) -> None:
        for module in _modules_above(source):
            if any(tensor is each for each in module._parameters.values()):
                self._roles[place] = "parameter"
                return
            for name in (name for name, each in module._buffers.items() if tensor is each):
                self._roles[place] = "constant"
                self._buffers[place] = (weakref.ref(module), name, weakref.ref(tensor))
                return
        if isinstance(tensor, torch.nn.Parameter):
            self._roles[place] = "parameter"
            self._loose.append(place)

    def of(self, args: Sequence[Any], scope: Scope) -> list[Role]:
        roles = list(self._roles)
        # Where no tensor would be left to feed the graph, a loose parameter is what feeds it.
        is_fed = any(role == "input" and isinstance(arg, torch.Tensor) for role, arg in zip(roles, args, strict=True))
        for place in self._loose:
            if scope.was_given(args[place]) or not is_fed:
                roles[place] = "input"
        for place, arg in enumerate(args):
            if roles[place] == "input" and isinstance(arg, torch.Tensor) and arg in _caches:
                roles[place] = "state"
        return roles

    def revised(self, roles: Sequence[Role], constants: Mapping[int, torch.Tensor], scope: Scope) -> list[Role]:
        """Once the call has ended. Another graph or the host may have written to a constant, or replaced it."""
        changes = {place: role for place, tensor in constants.items() if (role := scope.role_if_written(tensor))}
        # Only the call that compiled the graph shows this, since later ones may be of other modules.
        for place, (module, name, tensor) in self._buffers.items():
            if (owner := module()) is not None and owner._buffers.get(name) is not tensor():
                self._roles[place] = changes[place] = "input"
        self._buffers = {}
        return [changes.get(place, role) for place, role in enumerate(roles)]


def note_write(tensor: torch.Tensor, scope: Scope) -> None:
    """By a graph, on the device."""
    scope.note_write(tensor, "state")
    if getattr(tensor, "_dynamo_static_input_type", None):
        _caches[tensor] = True
