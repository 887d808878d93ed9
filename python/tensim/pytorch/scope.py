"""One call of a compiled model: it gathers the graphs that run, and notes each op that Dynamo leaves to the host."""

import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from tensim import _native
from tensim.options import Options
from tensim.profiles import Call, HostOp, set_last_call
from tensim.pytorch.importer import Traced
from tensim.pytorch.sources import is_library


@dataclass
class Job:
    """What tensim.profile, tensim.check, tensim.sweep and the command line ask of the graphs that run within them."""

    kind: Literal["time", "check", "trace", "capture"]
    call: Call
    options: Options
    reports: list[_native.PccReport] = field(default_factory=list)
    captured: list[tuple[Traced, list[torch.Tensor]]] = field(default_factory=list)


current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)
current_call: ContextVar[Call | None] = ContextVar("current_call", default=None)


@contextmanager
def holding(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


class _HostWatch(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, call: Call) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._call = call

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
            self._call.host_ops.append(
                HostOp(str(func).removesuffix(".default"), name, f"{Path(code.co_filename).name}:{line}")
            )
        return func(*args, **(kwargs or {}))


def _model_name() -> str:
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()) if frame.f_code.co_name == "compile_wrapper")
    model = next(frames, sys._getframe()).f_locals.get("fn")
    model = getattr(model, "__wrapped__", model)
    owner = getattr(model, "__self__", model)
    name = type(owner).__name__ if isinstance(owner, torch.nn.Module) else getattr(model, "__qualname__", "model")
    return name.removesuffix(".forward")


@contextmanager
def model_call() -> Iterator[None]:
    """Dynamo enters this around each call of a compiled model."""
    if current_call.get() is not None:
        yield
        return
    job = current_job.get()
    call = job.call if job else Call(_model_name())
    config = torch._dynamo.config
    # Dynamo would leave recurrent layers, and any function after its eighth recompilation, to the host.
    limit = max(config.recompile_limit, config.accumulated_recompile_limit)
    # A float that changes is compiled anew, since the device takes it as part of an op.
    settings = config.patch(allow_rnn=True, recompile_limit=limit, specialize_float=True)
    if not job or job.kind in ("time", "check"):
        set_last_call(call)
    with holding(current_call, call), settings, _HostWatch(call):
        yield
        # Dynamo saved the dispatcher's state with the watch on, and is about to restore that. So it is saved anew.
        torch._C._dynamo_restore_local_dispatch_key_set()
    torch._C._dynamo_save_local_dispatch_key_set()
    if call.host_ops and (not job or job.kind == "trace"):
        places = ", ".join(list(dict.fromkeys(op.location for op in call.host_ops))[:3])
        message = f"part of {call.name} runs on the host, at {places}. tensim.last_profile().host_ops lists it"
        warnings.warn(message, stacklevel=1)
