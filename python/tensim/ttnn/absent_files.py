"""The form of a tensor whose file is absent, from the IR that TT-XLA exports with its generated code."""

import functools
import re
from pathlib import Path

from tensim.errors import Error
from tensim.ttnn.calls import script_frame
from tensim.ttnn.memory import Spec
from tensim.ttnn.types import DataType, Layout, Shape

_FORMATS = {
    "f32": DataType.FLOAT32,
    "bf16": DataType.BFLOAT16,
    "bfp_bf8": DataType.BFLOAT8_B,
    "bfp_bf4": DataType.BFLOAT4_B,
    "si32": DataType.INT32,
    "i32": DataType.INT32,
    "ui32": DataType.UINT32,
    "ui16": DataType.UINT16,
    "ui8": DataType.UINT8,
}
_ARGUMENT = re.compile(r"%arg(\d+): tensor<((?:\d+x)*)(?:!ttcore.tile<\w+, )?(\w+)>?(?:, (#\w+))?")


@functools.lru_cache(maxsize=4)
def _arguments(ir: Path, changed_ns: int) -> dict[int, Spec]:
    """Of its main function."""
    text = ir.read_text(errors="replace")
    main = re.search(r"func\.func @(?:main|forward)\(.*", text)
    tiled = set(re.findall(r"^(#\w+) = .*!ttcore\.tile<", text, re.MULTILINE))
    specs = {}
    for number, sizes, element, layout in _ARGUMENT.findall(main[0] if main else ""):
        if element not in _FORMATS:
            raise Error(f"argument {number} in {ir} is of {element}, which the device does not have")
        is_tiled = layout in tiled or _FORMATS[element].is_block
        shape = Shape(int(size) for size in sizes.split("x")[:-1])
        specs[int(number)] = Spec(shape, _FORMATS[element], Layout.TILE if is_tiled else Layout.ROW_MAJOR)
    return specs


def spec_in_ir(path: Path) -> Spec | None:
    """The file arg7.tensorbin is argument 7. The IR is looked for from the caller's folder, and from the file's."""
    number = re.fullmatch(r"\D*(\d+)", path.stem)
    folders = [Path(script_frame().f_code.co_filename).parent, path.parent, path.resolve().parent.parent]
    for folder in folders if number else []:
        for ir in [*folder.glob("ttnn.mlir"), *sorted(folder.glob("irs/ttnn*.mlir"))]:
            if number and (spec := _arguments(ir.resolve(), ir.stat().st_mtime_ns).get(int(number[1]))):
                return spec
    return None
