"""What the PJRT plugin calls to read a program and its options."""

from collections.abc import Sequence

from tensim.errors import Error
from tensim.options import Options, current_options


def translate(code: bytes, form: str, options: Sequence[tuple[str, str]]) -> tuple[str, str, Options | None]:
    """The program's name, its StableHLO in generic form, and its options, unless they are just the global ones."""
    try:
        from jaxlib import _jax

        from tensim.xla.reading import read_code
    except ModuleNotFoundError as missing:
        raise Error(f"reading StableHLO needs {missing.name}. Install tensim with its jax extra") from None
    name, text = read_code(_jax.mlir.hlo_to_stablehlo(code) if form == "hlo" else code)
    # Options for XLA's own back ends may be set for a whole program.
    own = {key: value for key, value in options if not key.startswith("xla_")}
    return name, text, current_options(own) if own else None
