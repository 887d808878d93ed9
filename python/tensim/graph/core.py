"""A TTIR function under construction, and its values."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
import numpy.typing as npt

from tensim.errors import Error, UnsupportedError
from tensim.graph.sizes import Size, whole

Array: TypeAlias = npt.NDArray[Any]
Shape: TypeAlias = tuple[int, ...]
Number: TypeAlias = bool | int | float
Attribute: TypeAlias = bool | int | float | str | Sequence[int] | None
Role: TypeAlias = Literal["input", "parameter", "constant", "state"]
# The rows and columns of a mesh, and the dimension that each of those axes splits, or -1.
Mark: TypeAlias = tuple[int, int, int, int]

# Element types go by their names in MLIR. NumPy has no bfloat16, so such data is held as float32.
NUMPY_TYPES: dict[str, type[np.generic]] = {
    "i1": np.bool_,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "ui8": np.uint8,
    "ui16": np.uint16,
    "ui32": np.uint32,
    "ui64": np.uint64,
    "f16": np.float16,
    "bf16": np.float32,
    "f32": np.float32,
    "f64": np.float64,
}


class RefusalError(Exception):
    """An op cannot be imported as it is used. The importer notes the reason, and goes on to find the others."""


@dataclass(frozen=True)
class Source:
    """Where an op came from."""

    name: str = ""
    module: str = ""
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return " at ".join(part for part in (self.module or self.name, place) if part)


@dataclass(frozen=True, eq=False)
class Value:
    """A tensor. The device has none without elements, so those are tracked here and never written out."""

    graph: Graph
    name: str
    shape: Shape
    dtype: str
    known: Array | None = None  # Its elements, if they are fixed when the graph is built.
    role: Role | None = None  # Set for an argument.

    @property
    def rank(self) -> int:
        return len(self.shape)

    @cached_property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "f" in self.dtype

    @cached_property
    def type(self) -> str:
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}{self.dtype}>"

    def axis(self, dim: int) -> int:
        """A dimension that may count from the end."""
        rank = max(self.rank, 1)
        if not -rank <= dim < rank:
            raise RefusalError(f"a tensor of rank {self.rank} has no dimension {dim}")
        return dim % rank

    def resized(self, dim: int, *sizes: int) -> Shape:
        """The shape, with `sizes` in place of one dimension."""
        dim = self.axis(dim)
        return (*self.shape[:dim], *sizes, *self.shape[dim + 1 :])


@dataclass(frozen=True)
class Argument:
    name: str
    value: Value
    load: Callable[[], Array] | None  # Unset for what the caller passes in each run.


@lru_cache(maxsize=4096)
def _quoted(text: str) -> str:
    plain = range(ord(" "), ord("~") + 1)
    data = text.encode(errors="replace")
    return '"' + "".join(chr(byte) if byte in plain and byte not in b'"\\' else f"\\{byte:02X}" for byte in data) + '"'


def _attribute(value: Attribute) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"0x{struct.pack('>d', value).hex().upper()} : f64"
    if isinstance(value, str):
        return _quoted(value)
    return f"[{', '.join(str(whole(item)) for item in value)}]" if isinstance(value, Sequence) else str(value)


def _array(numbers: Sequence[int]) -> str:
    return f"array<i64: {', '.join(str(int(number)) for number in numbers)}>"


def _location(source: Source) -> str:
    text = f"{_quoted(source.file)}:{source.line}:0" if source.file else "unknown"
    if source.module:
        text = f"{_quoted('::' + source.module)}({text})"
    return f"loc({_quoted(source.name)}({text}))"


class Graph:
    def __init__(self, name: str) -> None:
        self.name = name
        self.source = Source()  # That of the ops which are made next.
        self.arguments: list[Argument] = []
        self.results: list[Value] = []
        self.reads_overwritten = False  # Something needs a cache as it was before a write in place.
        self.overwritten: set[str] = set()
        self.shardings: dict[str, Sequence[int]] = {}  # Of arguments.
        self.weight_formats: dict[str, str] = {}  # Of arguments too.
        self.facts: dict[str, int | bool] = {}  # The function's `ttir.` attributes.
        self.notes: list[str] = []  # Sentences for the report.
        self.openness: dict[str, Any] | None = None  # If it has open sizes, what the program needs to fill them in.
        self._mesh: Sequence[int] | None = None
        self._lines: list[str] = []
        self._refusals: dict[str, list[Source]] = {}

    def argument(
        self, name: str, shape: Sequence[int], dtype: str, role: Role, load: Callable[[], Array] | None = None
    ) -> Value:
        value = Value(self, f"%arg{len(self.arguments)}", tuple(shape), dtype, role=role)
        self.arguments.append(Argument(name, value, load))
        return value

    def place(self, mark: Sequence[int]) -> Sequence[int]:
        """Puts the graph on a mark's mesh, and gives its sharding."""
        mesh = tuple(mark[:2])
        if self._mesh not in (None, mesh):
            raise Error(f"the tensors of {self.name} are marked for two meshes, {self._mesh} and {mesh}. Use one")
        self._mesh = mesh
        return mark[2:]

    def constant(self, data: npt.ArrayLike, dtype: str) -> Value:
        known = np.asarray(data).astype(NUMPY_TYPES[dtype])
        if known.size == 0 or (known == known.flat[0]).all():
            return self.full(known.shape, known.flat[0].item() if known.size else 0, dtype)
        value = self.argument(self.source.name or "constant", known.shape, dtype, "constant", lambda: known)
        return Value(self, value.name, value.shape, dtype, known, "constant")

    def full(self, shape: Sequence[int], fill: Number, dtype: str) -> Value:
        if dtype == "i1":
            fill = bool(fill)
        value = self.op("full", [], shape, dtype, fill_value=float(fill))
        if value.is_float or not math.isfinite(fill) or any(isinstance(size, Size) for size in value.shape):
            return value
        return Value(self, value.name, value.shape, dtype, np.broadcast_to(np.array(int(fill)), value.shape))

    def placeholder(self, shape: Sequence[int], dtype: str) -> Value:
        """Stands for the result of an op that was refused."""
        return Value(self, "%refused", tuple(shape), dtype)

    def op(
        self, name: str, operands: Sequence[Value], shape: Sequence[int], dtype: str, /, **given: Attribute
    ) -> Value:
        """One `ttir.` op. Attributes that are None are left out."""
        return self.op_with_results(name, operands, [(shape, dtype)], **given)[0]

    def op_with_results(
        self, name: str, operands: Sequence[Value], types: Sequence[tuple[Sequence[int], str]], /, **given: Attribute
    ) -> list[Value]:
        stem = f"%v{len(self._lines)}"
        results = [
            Value(self, f"{stem}_{place}", tuple(map(whole, shape)), dtype)
            for place, (shape, dtype) in enumerate(types)
        ]
        if any(size < 0 for size in results[0].shape):
            raise RefusalError(f"its result would have the shape {list(results[0].shape)}")
        if results[0].size == 0:
            return results
        if any(operand.size == 0 for operand in operands):
            raise RefusalError("an operand has no elements")
        self._note_reads(operands)
        attributes = ", ".join(f"{key} = {_attribute(value)}" for key, value in given.items() if value is not None)
        self._lines.append(
            f'  {", ".join(result.name for result in results)} = "ttir.{name}"'
            f"({', '.join(operand.name for operand in operands)}) {{{attributes}}}"
            f" : ({', '.join(operand.type for operand in operands)})"
            f" -> ({', '.join(result.type for result in results)}) {_location(self.source)}"
        )
        return results

    def _note_reads(self, values: Sequence[Value]) -> None:
        self.reads_overwritten |= any(value.name in self.overwritten for value in values)

    def refuse(self, what: str) -> None:
        """Notes that the op at `source` cannot be imported."""
        places = self._refusals.setdefault(what, [])
        if self.source not in places:
            places.append(self.source)

    def raise_refusals(self) -> None:
        if not self._refusals:
            return
        most_shown = 3
        lines = []
        for what, places in self._refusals.items():
            lines.append(f"  {what}")
            lines += [f"      in {place}" for place in places[:most_shown]]
            if len(places) > most_shown:
                lines.append(f"      and in {len(places) - most_shown} more places")
        raise UnsupportedError("\n".join([f"{self.name} uses ops that are not supported:", *lines]))

    def finish(self, results: Sequence[Value]) -> None:
        self.raise_refusals()
        self._note_reads(results)
        self.results = list(results)

    def text(self) -> str:
        """The function, without the arguments and results that have no elements."""
        arguments = []
        for argument in self.arguments:
            value = argument.value
            role = f"ttcore.argument_type = #ttcore.argument_type<{value.role}>"
            marks = "ttcore.kv_cache" if value.role == "state" else role
            if value.name in self.shardings:
                marks += f", ttir.sharding = {_array(self.shardings[value.name])}"
            if value.name in self.weight_formats:
                marks += f", ttcore.weight_dtype = {_quoted(self.weight_formats[value.name])}"
            if value.size:
                arguments.append(f"\n    {value.name}: {value.type} {{{marks}, ttir.name = {_quoted(argument.name)}}}")
        results = [result for result in self.results if result.size]
        types = ", ".join(result.type for result in results)
        returned = f" {', '.join(result.name for result in results)} : {types}" if results else ""
        facts = [f"ttir.{name} = {_attribute(fact)}" for name, fact in self.facts.items()]
        facts += [f"ttir.mesh = {_array(self._mesh)}"] if self._mesh else []
        facts += [f"ttir.notes = [{', '.join(map(_quoted, self.notes))}]"] if self.notes else []
        attributes = f" attributes {{{', '.join(facts)}}}" if facts else ""
        head = f"func.func @main({','.join(arguments)}) -> ({types}){attributes} {{"
        return "\n".join([head, *self._lines, f"  return{returned}", f"}} loc({_quoted(self.name)}:0:0)", ""])
