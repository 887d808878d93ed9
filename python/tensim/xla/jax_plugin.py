"""JAX finds this module through its jax_plugins entry point, and calls `initialize` before it first uses a device."""

import jax
from jax._src import xla_bridge
from jax._src.interpreters import mlir

from tensim import options
from tensim.xla.library import library_path

_BELOW_THE_CPU = -100


def initialize() -> None:
    # Otherwise every JAX program in this environment would print a warning, whichever device it uses.
    xla_bridge._nonexperimental_plugins.add("tt")
    mlir._platforms_with_donation.append("tt")
    xla_bridge.register_plugin("tt", priority=_BELOW_THE_CPU, library_path=library_path())
    # JAX keeps what it has compiled, and does not know of these options.
    options.on_change.append(jax.clear_caches)
