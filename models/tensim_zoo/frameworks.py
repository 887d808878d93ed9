"""The packages that the zoo needs to run a model, though not to list one."""

import sys
from importlib.util import find_spec

from tensim.errors import Error

_PACKAGES = {"torch": ("torch", "transformers"), "jax": ("jax", "flax")}


def require(framework: str) -> None:
    missing = [name for name in _PACKAGES[framework] if find_spec(name) is None]
    if missing:
        raise Error(
            f"the zoo needs {' and '.join(missing)}, which {sys.executable} lacks. "
            "Install tensim with its zoo extra, or in a checkout run `make python`"
        )
