"""JAX finds this module through its jax_plugins entry point, and calls `initialize` before it first uses a device."""

import sys
import traceback
from pathlib import Path

import jax
from jax._src import compiler, dispatch, xla_bridge
from jax._src.interpreters import mlir

from tensim import _native, options, records
from tensim.xla.library import library_path

_BELOW_THE_CPU = -100


def _client_options() -> dict[str, int]:
    return {"chips": _native.board_chips(options.current_options({}))}


def _follow_options() -> None:
    # JAX keeps what it has compiled, and does not know of these options.
    jax.clear_caches()
    # Its own way to restart a back end would restart the CPU's too, and orphan the arrays there.
    if "tt" in xla_bridge._backends and xla_bridge._backends["tt"].device_count() != _client_options()["chips"]:
        xla_bridge._backends["tt"] = xla_bridge._init_backend("tt")
        xla_bridge.get_backend.cache_clear()
        xla_bridge.local_devices.cache_clear()


def _note_compilation(event: str, duration_secs: float, **details: str | int) -> None:
    """JAX's own functions, such as jnp.allclose, are jitted too, and are left out."""
    if event != dispatch.BACKEND_COMPILE_EVENT:
        return
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()) if frame.f_code.co_name == "cache_miss")
    jitted = next(frames, sys._getframe()).f_locals.get("jit_info")
    if jitted and str(Path(jax.__file__).parent) not in jitted.fun_sourceinfo:
        records.note_compilation(str(details["fun_name"]))


def initialize() -> None:
    # Otherwise every JAX program in this environment would print a warning, whichever device it uses.
    xla_bridge._nonexperimental_plugins.add("tt")
    mlir._platforms_with_donation.append("tt")
    xla_bridge.register_plugin("tt", priority=_BELOW_THE_CPU, library_path=library_path(), options=_client_options)
    options.on_change.append(_follow_options)
    jax.monitoring.register_event_duration_secs_listener(_note_compilation)
    # JAX compiles on a worker thread, and calls this on the user's if that fails.
    compiler.register_xla_runtime_error_handler(lambda _error: _native.claim_plugin_calls())
