"""What a name in an ONNX graph stands for while the graph is imported."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnx
from onnx import TensorProto, helper

from tensim.errors import Error
from tensim.graph.core import NUMPY_TYPES, Array, Graph, RefusalError, Shape, Value
from tensim.onnx.data_files import read_tensor

DTYPES: dict[int, str] = {
    TensorProto.BOOL: "i1",
    TensorProto.INT8: "i8",
    TensorProto.INT16: "i16",
    TensorProto.INT32: "i32",
    TensorProto.INT64: "i64",
    TensorProto.UINT8: "ui8",
    TensorProto.UINT16: "ui16",
    TensorProto.UINT32: "ui32",
    TensorProto.UINT64: "ui64",
    TensorProto.FLOAT16: "f16",
    TensorProto.BFLOAT16: "bf16",
    TensorProto.FLOAT: "f32",
    TensorProto.DOUBLE: "f64",
}
ELEMENTS = {dtype: element for element, dtype in DTYPES.items()}

MOST_FOLDED = 2**16
# Stored floats beyond a few bounds or scales are weights, whose values must not change the ops that are timed.
MOST_IN_SETTING = 16


def dtype_of(element: int) -> str:
    if element not in DTYPES:
        name = helper.tensor_dtype_to_string(element) if element in helper.get_all_tensor_dtypes() else str(element)
        raise RefusalError(f"the device has no element type {name.removeprefix('TensorProto.').lower()}")
    return DTYPES[element]


def check_shape(shape: Shape) -> None:
    if math.prod(max(size, 1) for size in shape) > 2**36 or not all(0 <= size < 2**31 for size in shape):
        raise RefusalError(f"the shape {list(shape)} is outside the limits of 2^36 elements, and 2^31 in a dimension")


class Tensor:
    """`known` has its elements if they are few and the same in every run. `value` puts it on the device."""

    def __init__(self, shape: Shape, element: int) -> None:
        self.shape = shape
        self.element = element
        self.size = math.prod(shape)

    @cached_property
    def known(self) -> Array | None:
        return None

    @cached_property
    def value(self) -> Value:
        raise NotImplementedError


@dataclass(frozen=True)
class Origin:
    """The node that made a tensor, as far as folding needs it."""

    proto: onnx.NodeProto
    opset: int
    inputs: Sequence[Entry | None]

    @property
    def op(self) -> str:
        return str(self.proto.op_type)


class Computed(Tensor):
    """The result of device ops."""

    def __init__(self, value: Value, origin: Origin | None = None, place: int = 0) -> None:
        super().__init__(value.shape, ELEMENTS[value.dtype])
        self.value = value
        self.origin = origin
        self.place = place


class Input(Computed):
    def __init__(self, value: Value, name: str, given: Array | None) -> None:
        super().__init__(value)
        self.name = name
        self.given = given
        self.decides_shapes = False


class Folded(Tensor):
    def __init__(self, graph: Graph, array: Array) -> None:
        super().__init__(array.shape, helper.np_dtype_to_tensor_dtype(array.dtype))
        self.known = self._array = array
        self._graph = graph

    @cached_property
    def value(self) -> Value:
        return self._graph.constant(self._array, dtype_of(self.element))


class Stored(Tensor):
    """An initializer or a Constant. Its data is read only when something needs it."""

    def __init__(self, graph: Graph, proto: TensorProto | onnx.SparseTensorProto, name: str, model: Path) -> None:
        element = proto.data_type if isinstance(proto, TensorProto) else proto.values.data_type
        super().__init__(tuple(proto.dims), element)
        self._graph = graph
        self._proto = proto
        self._name = str(name)  # Bytes, if it is not UTF-8.
        self._model = model
        self._is_float = "f" in DTYPES.get(element, "f")

    def load(self) -> Array:
        if isinstance(self._proto, TensorProto):
            return self._read(self._proto)
        dense = np.zeros(self.shape, helper.tensor_dtype_to_np_dtype(self.element))
        places = self._read(self._proto.indices)
        try:
            dense.flat[places if places.ndim == 1 else np.ravel_multi_index(tuple(places.T), self.shape)] = self._read(
                self._proto.values
            )
        except (IndexError, TypeError, ValueError) as cause:
            raise Error(f"{self._model}: the sparse tensor {self._name!r} is damaged: {cause}") from None
        return dense

    def _read(self, proto: TensorProto) -> Array:
        try:
            return read_tensor(proto, self._model)
        except (onnx.checker.ValidationError, OSError, RuntimeError, TypeError, ValueError) as cause:
            files = [entry.value for entry in proto.external_data if entry.key == "location"]
            if not files:
                raise Error(f"{self._model}: the tensor {self._name!r} is damaged: {cause}") from None
            raise Error(
                f"{self._model}: cannot read the tensor {self._name!r} from its data file {files[0]!r}, which must be "
                f"whole and in the model's folder: {cause}"
            ) from None

    @cached_property
    def known(self) -> Array | None:
        if self.size > (MOST_IN_SETTING if self._is_float else MOST_FOLDED):
            return None
        try:
            return self.load()
        except Error:
            if isinstance(self._proto, TensorProto) and self._proto.data_location == TensorProto.EXTERNAL:
                return None  # Timing may do without it. Whatever cannot will load it, and fail then.
            raise

    @cached_property
    def value(self) -> Value:
        dtype = dtype_of(self.element)
        check_shape(self.shape)
        # As constants, a number becomes an op's scalar operand and evenly spaced indices become a slice.
        if (self.size == 1 or dtype in ("i32", "i64")) and self.known is not None:
            return self._graph.constant(self.known, dtype)
        return self._graph.argument(
            self._name, self.shape, dtype, "parameter", lambda: self.load().astype(NUMPY_TYPES[dtype], copy=False)
        )


@dataclass(frozen=True)
class TensorList:
    """An ONNX sequence. It exists only during the import."""

    items: tuple[Tensor, ...]


class Unknown:
    """Follows from an op that was refused, so that nothing more can be said about it."""


Entry: TypeAlias = Tensor | TensorList | Unknown
