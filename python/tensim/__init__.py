"""Runs models on a simulated Tenstorrent chip: their values in its arithmetic, and their time."""

from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from tensim.accuracy import Accuracy, OpAccuracy, pcc
from tensim.capacities import Capacity, CapacityRow, capacity
from tensim.errors import Error, UnsupportedError
from tensim.mesh import Mesh, data_parallel, mark_sharding, tensor_parallel
from tensim.options import current_options, set_compile_options
from tensim.profiles import FirstIteration, HostOp, Op, Profile
from tensim.records import Record, calling, last_profile, record
from tensim.sweeps import Sweep, SweepRow, sweep

if TYPE_CHECKING:
    from tensim.serving.server import Server

__version__ = version("tensim")
__all__ = [
    "Accuracy",
    "Capacity",
    "CapacityRow",
    "Error",
    "FirstIteration",
    "HostOp",
    "Mesh",
    "Op",
    "OpAccuracy",
    "Profile",
    "Record",
    "Sweep",
    "SweepRow",
    "UnsupportedError",
    "capacity",
    "check",
    "data_parallel",
    "last_profile",
    "mark_sharding",
    "pcc",
    "profile",
    "record",
    "serve",
    "set_compile_options",
    "sweep",
    "tensor_parallel",
]


def profile(
    model: Callable[..., Any],
    args: Any = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    options: Mapping[str, object] | None = None,
    **more_options: object,
) -> Profile:
    """Times a PyTorch model's `model(*args, **kwargs)`. Meta tensors are enough."""
    from tensim.pytorch import calls

    with calling("tensim.profile"):
        return calls.profile(model, args, kwargs, current_options({**(options or {}), **more_options}))


def check(
    model: Callable[..., Any],
    args: Any = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    options: Mapping[str, object] | None = None,
    **more_options: object,
) -> Accuracy:
    """Sets a PyTorch model's values on the device beside those on the CPU: as a whole, and op by op."""
    from tensim.pytorch import calls

    with calling("tensim.check"):
        return calls.check(model, args, kwargs, current_options({**(options or {}), **more_options}))


def serve(model: Any, context: int, *, longest_chunk: int | None = None, **options: object) -> "Server":
    """A transformers language model as `tensim run hf:` compiles it, with values, and caches of `context` positions."""
    from tensim.serving import server, steps

    return server.Server(model, context, current_options(options), longest_chunk or steps.LONGEST_CHUNK)
