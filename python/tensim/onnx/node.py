"""One node as its converter sees it, and the table of converters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import onnx
from onnx import helper

from tensim.graph.core import Array, Graph, RefusalError, Value
from tensim.graph.elementwise import Operand
from tensim.onnx import folding
from tensim.onnx.tensors import Entry, Origin, Tensor, TensorList

# What Python, NumPy and the onnx package raise for attributes and operands that make no sense.
MALFORMED = (
    ArithmeticError,
    LookupError,
    MemoryError,
    TypeError,
    ValueError,
    onnx.checker.ValidationError,
    onnx.shape_inference.InferenceError,
)


@dataclass(frozen=True)
class Node(Origin):
    schema: onnx.defs.OpSchema | None
    wanted: Sequence[bool]  # Whether anything reads each output.
    graph: Graph
    model: Path
    run: Callable[[onnx.GraphProto, Sequence[Entry]], list[Entry]]  # Imports a subgraph in this node's scope.

    def has(self, place: int) -> bool:
        return place < len(self.inputs) and self.inputs[place] is not None

    def wants(self, place: int) -> bool:
        return place < len(self.wanted) and self.wanted[place]

    def tensor(self, place: int) -> Tensor:
        entry = self.inputs[place] if self.has(place) else None
        if not isinstance(entry, Tensor):
            raise ValueError(f"its input {place} should be a tensor")
        return entry

    def sequence(self, place: int) -> list[Tensor]:
        entry = self.inputs[place]
        if not isinstance(entry, TensorList):
            raise ValueError(f"its input {place} should be a sequence")
        return list(entry.items)

    def __getitem__(self, place: int) -> Value:
        return self.tensor(place).value

    def optional(self, place: int) -> Value | None:
        return self[place] if self.has(place) else None

    def values(self) -> list[Value]:
        return [self[place] for place in range(len(self.inputs))]

    def operand(self, place: int) -> Operand | None:
        """A number, if the input is a single known one."""
        if self.has(place) and self.tensor(place).size == 1 and (known := self.tensor(place).known) is not None:
            return float(known.item()) if self[place].is_float else int(known.item())
        return self.optional(place)

    def fixed(self, place: int) -> Array:
        """The elements of an input that the choice of ops depends on."""
        formal = self.schema.inputs if self.schema else []
        return folding.elements(self.tensor(place), formal[place].name if place < len(formal) else "input")

    def attribute(self, name: str, default: Any = None) -> Any:
        """Falls back on the schema's default, and then on `default`."""
        found = next((each for each in self.proto.attribute if each.name == name), None)
        if found is None and self.schema and name in self.schema.attributes:
            found = self.schema.attributes[name].default_value
        if found is None or not found.type:
            return default
        value = helper.get_attribute_value(found)
        if found.type == onnx.AttributeProto.STRINGS:
            return [each.decode() for each in value]
        return value.decode() if isinstance(value, bytes) else value

    def choice(self, name: str, *choices: str) -> str:
        """The first is the default in opsets without the attribute."""
        value = self.attribute(name, choices[0])
        if value not in choices:
            raise RefusalError(f"its {name} is {value!r}, not one of {', '.join(choices)}")
        return str(value)

    def setting(self, name: str, place: int) -> list[Any]:
        """Numbers that older opsets give as an attribute and newer ones as an input. Empty if there are none."""
        if self.has(place):
            return list(self.fixed(place).ravel().tolist())
        value = self.attribute(name, [])
        return value if isinstance(value, list) else [value]


Result: TypeAlias = Value | Entry
# A converter that returns None leaves the node to the function that ONNX defines it by.
Converter: TypeAlias = Callable[[Node], Result | Sequence[Result | None] | None]
CONVERTERS: dict[str, Converter] = {}


def converts(*names: str) -> Callable[[Converter], Converter]:
    def register(converter: Converter) -> Converter:
        CONVERTERS.update(dict.fromkeys(names, converter))
        return converter

    return register
