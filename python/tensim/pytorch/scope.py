"""One call of a compiled model: it gathers the graphs that run, and notes each op that Dynamo leaves to the host."""

import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from tensim import _native
from tensim.graph.core import Role
from tensim.options import Options
from tensim.profiles import Call, HostOp
from tensim.pytorch.importer import Traced
from tensim.pytorch.sources import is_library
from tensim.records import add_call, describe


@dataclass
class Job:
    """What tensim.profile, tensim.check, tensim.sweep and the command line ask of the graphs that run within them."""

    kind: Literal["time", "check", "trace", "capture"]
    call: Call
    options: Options
    reports: list[_native.PccReport] = field(default_factory=list)
    captured: list[tuple[Traced, list[torch.Tensor]]] = field(default_factory=list)


@dataclass
class Scope:
    """What is known of a call while it runs."""

    call: Call
    arguments: object = ()
    at_end: list[Callable[[], None]] = field(default_factory=list)
    _written: dict[int, Role] = field(default_factory=dict)

    @cached_property
    def _given(self) -> dict[int, object]:
        """All that the arguments hold, in containers and in objects' attributes, but not in modules."""
        found: dict[int, object] = {}
        pending: list[Any] = [self.arguments]
        while pending:
            if id(each := pending.pop()) in found:
                continue
            found[id(each)] = each
            if isinstance(each, Mapping | list | tuple):
                pending += each.values() if isinstance(each, Mapping) else each
            elif not isinstance(each, torch.nn.Module | torch.Tensor | type | ModuleType):
                pending += getattr(each, "__dict__", {}).values()
                pending += [getattr(each, name, None) for name in getattr(each, "__slots__", ())]
        return found

    def was_given(self, tensor: torch.Tensor) -> bool:
        return id(tensor) in self._given

    def note_write(self, tensor: torch.Tensor, role: Role) -> None:
        """What the device writes is state, and what the host writes is an input."""
        if torch._C._has_storage(tensor):
            self._written[tensor.untyped_storage()._cdata] = role

    def role_if_written(self, tensor: torch.Tensor) -> Role | None:
        return self._written.get(tensor.untyped_storage()._cdata) if self._written else None


current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)
current_scope: ContextVar[Scope | None] = ContextVar("current_scope", default=None)


@contextmanager
def holding(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


class _HostWatch(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, scope: Scope) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._scope = scope

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        return True

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if not getattr(func, "is_view", False):
            frames = (
                each for each in traceback.walk_stack(sys._getframe()) if not is_library(each[0].f_code.co_filename)
            )
            frame, line = next(frames, (sys._getframe(), 0))
            code = frame.f_code
            name = code.co_name.removeprefix("torch_dynamo_resume_in_")
            self._scope.call.host_ops.append(
                HostOp(str(func).removesuffix(".default"), name, f"{Path(code.co_filename).name}:{line}")
            )
        if isinstance(func, torch._ops.OpOverload) and func._schema.is_mutable:
            for place, formal in enumerate(func._schema.arguments):
                given = args[place] if place < len(args) else (kwargs or {}).get(formal.name)
                for tensor in tree_leaves(given) if formal.is_write else ():
                    if isinstance(tensor, torch.Tensor):
                        self._scope.note_write(tensor, "input")
        return func(*args, **(kwargs or {}))


def _wrapper_locals() -> dict[str, Any]:
    """Of Dynamo's function around the model: `fn`, `args` and `kwargs`."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()) if frame.f_code.co_name == "compile_wrapper")
    return dict(next(frames, sys._getframe()).f_locals)


def _name_of(model: object) -> str:
    model = getattr(model, "__wrapped__", model)
    owner = getattr(model, "__self__", model)
    name = type(owner).__name__ if isinstance(owner, torch.nn.Module) else getattr(model, "__qualname__", "model")
    return name.removesuffix(".forward")


def _open_growing_caches(arguments: Iterable[object]) -> None:
    """Dynamo would compile a decode step for the first length of transformers' default cache, and again for any."""
    if (caches := sys.modules.get("transformers.cache_utils")) is None:
        return
    for cache in (getattr(each, "self_attention_cache", each) for each in arguments if isinstance(each, caches.Cache)):
        for layer in getattr(cache, "layers", ()):
            for tensor in (layer.keys, layer.values) if isinstance(layer, caches.DynamicLayer) else ():
                if isinstance(tensor, torch.Tensor) and tensor.ndim == 4:
                    torch._dynamo.maybe_mark_dynamic(tensor, 2)


@contextmanager
def model_call() -> Iterator[None]:
    """Dynamo enters this around each call of a compiled model."""
    if current_scope.get() is not None:
        yield
        return
    job = current_job.get()
    wrapper = _wrapper_locals()
    call = job.call if job else Call(_name_of(wrapper.get("fn")))
    scope = Scope(call, (wrapper.get("args"), wrapper.get("kwargs")))
    if not job:
        _open_growing_caches([*wrapper.get("args", ()), *wrapper.get("kwargs", {}).values()])
    config = torch._dynamo.config
    # Dynamo would leave recurrent layers, and any function after its eighth recompilation, to the host.
    limit = max(config.recompile_limit, config.accumulated_recompile_limit)
    # A float that changes is compiled anew, since the device takes it as part of an op.
    settings = config.patch(allow_rnn=True, recompile_limit=limit, specialize_float=True)
    if not job or job.kind in ("time", "check"):
        add_call(call)
    handled = sys.exception()
    with holding(current_scope, scope), settings, _HostWatch(scope):
        yield
        # Dynamo saved the dispatcher's state with the watch on, and is about to restore that. So it is saved anew.
        torch._C._dynamo_restore_local_dispatch_key_set()
    torch._C._dynamo_save_local_dispatch_key_set()
    # Dynamo leaves this block in a `finally`, and does not pass the exception in.
    if (failure := sys.exception()) is not None and failure is not handled:
        call.failure = describe(failure)
        return
    for finish in scope.at_end:
        finish()
    if call.host_ops and (not job or job.kind == "trace"):
        places = ", ".join(list(dict.fromkeys(op.location for op in call.host_ops))[:3])
        message = f"part of {call.name} runs on the host, at {places}. tensim.last_profile().host_ops lists it"
        warnings.warn(message, stacklevel=1)
