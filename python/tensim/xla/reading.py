"""Has jaxlib read StableHLO in any of its forms, and print the generic one that the compiler takes."""

import codecs
import os
import re
from pathlib import Path
from typing import Any

from jaxlib.mlir import ir, passmanager
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import chlo, mhlo, sdy, stablehlo

from tensim import _native
from tensim.errors import Error

_LONGEST_MESSAGE = 600
_BYTECODE = b"ML\xefR"
_LARGEST_FILE = 1 << 29
# MLIR's parser makes room for as many results, or spatial dimensions, as such a number says.
_ABSURD_NUMBER = re.compile(rb"%[\w.$-]{1,99} ?# ?\d{7}|(?:dim_numbers = |stablehlo\.conv<)[][bfiox>\d, -]{0,200}\d{4}")

stablehlo.register_stablehlo_passes()


def _context() -> Any:
    registry = ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    context = ir.Context()
    context.enable_multithreading(False)
    context.append_dialect_registry(registry)
    for register in (
        stablehlo.register_dialect,
        chlo.register_dialect,
        sdy.register_dialect,
        mhlo.register_mhlo_dialect,
    ):
        register(context)
    # TT-XLA's exports have attributes of its own dialects.
    context.allow_unregistered_dialects = True
    return context


def _printed(module: Any) -> str:
    return str(module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True))


def _run(module: Any, passes: str) -> str:
    passmanager.PassManager.parse(f"builtin.module({passes})").run(module.operation)
    return _printed(module)


def _read(code: str | bytes, origin: str) -> tuple[str, str]:
    if isinstance(code, bytes) and (found := _ABSURD_NUMBER.search(code)):
        line = code.count(b"\n", 0, found.end()) + 1
        raise Error(f"{origin}:{line}: the number of a result or of a spatial dimension is too large")
    with _context():
        try:
            # jaxlib aborts if a message of its own quotes what is not UTF-8.
            module = ir.Module.parse(
                code.decode() if isinstance(code, bytes) and not code.startswith(_BYTECODE) else code
            )
            text = _printed(module)
            if '"vhlo.' in text:
                version = stablehlo.get_current_version()
                text = _run(module, f"vhlo-to-version{{target={version}}},vhlo-legalize-to-stablehlo")
            # This would take erf apart too, so it waits for a function that the compiler does not know.
            if set(re.findall(r'"(chlo\.\w+)"\(', text)) - set(_native.stablehlo_ops()):
                text = _run(module, "func.func(chlo-legalize-to-stablehlo)")
        except ir.MLIRError as error:
            causes = [f"{_place(each.location, origin)}: {each.message}" for each in error.error_diagnostics]
            raise Error((causes[0] if causes else f"{origin}: {error}")[:_LONGEST_MESSAGE]) from None
        except MemoryError:
            raise Error(f"{origin} has a size that is too large for jaxlib to read") from None
        except UnicodeError:
            raise Error(f"{origin} has a name or a string that is not UTF-8") from None
        attributes = module.operation.attributes
        return (ir.StringAttr(attributes["sym_name"]).value if "sym_name" in attributes else "model"), text


def _place(location: Any, origin: str) -> str:
    found = re.match(r'loc\("(.*?)":([1-9]\d*)', str(location))
    return f"{origin if found[1] == '-' else found[1]}:{found[2]}" if found else origin


def read_file(path: str) -> str:
    """An op without a location of its own gets its line in the file."""
    if Path(path).stat().st_size > _LARGEST_FILE:
        raise Error(f"{path} has more than {_LARGEST_FILE >> 20} MiB. Pass the weights as arguments, not as constants")
    code = Path(path).read_bytes().removeprefix(codecs.BOM_UTF8)
    # What is parsed from memory is placed in the file "-".
    name = "".join(f"\\{byte:02X}" for byte in os.fsencode(path))
    return _read(code, path)[1].replace('loc("-":', f'loc("{name}":')


def read_code(code: str | bytes) -> tuple[str, str]:
    """The module's name, and its text."""
    return _read(code, "the program")
