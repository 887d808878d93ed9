"""Settles the shapes of a model's inputs, from --inputs, --dim, --batch and --seq."""

import math
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import onnx

from tensim.errors import Error
from tensim.graph.core import NUMPY_TYPES, Array, Graph, RefusalError, Shape, Source
from tensim.onnx.tensors import Entry, Input, Unknown, check_shape, dtype_of
from tensim.request import Request

_NO_NAME = {"", "?", "None", "-1"}
# What tf2onnx, paddle2onnx and torch.export call a dimension that nobody named.
_MADE_UP = re.compile(r"unk__\d+|(p2o\.)?DynamicDimension\.\d+|s\d+|.*_dynamic_axes_\d+")
_BATCH = re.compile(r"\w*batch\w*|n|b|bs", re.IGNORECASE)
_SEQUENCE = re.compile(r"(?!\w*(past|total|cache|kv))(\w*seq\w*|length|(num_)?tokens)", re.IGNORECASE)


@dataclass(frozen=True)
class _Open:
    """A dimension that the model leaves open."""

    name: str
    place: str  # As INPUT:AXIS.
    option: str | None


@dataclass(frozen=True)
class _Declared:
    name: str
    dtype: str
    dims: list[int | _Open] | None

    def __str__(self) -> str:
        return f"[{', '.join(dim.name if isinstance(dim, _Open) else str(dim) for dim in self.dims or [])}]"


def _dimension(dim: onnx.TensorShapeProto.Dimension, owner: str, axis: int, request: Request) -> int | _Open:
    if dim.HasField("dim_value") and dim.dim_value >= 0:
        return int(dim.dim_value)
    place = f"{owner}:{axis}"
    name = place if dim.dim_param in _NO_NAME or place in request.dims else dim.dim_param
    if _BATCH.fullmatch(name) or (axis == 0 and (name == place or _MADE_UP.fullmatch(name))):
        return _Open(name, place, "--batch")
    return _Open(name, place, "--seq" if _SEQUENCE.fullmatch(name) else None)


def _declared(info: onnx.ValueInfoProto, request: Request) -> _Declared:
    if not info.type.HasField("tensor_type"):
        raise RefusalError("the device takes tensors only, and no sequences, optionals or maps")
    tensor = info.type.tensor_type
    dims = [_dimension(dim, info.name, axis, request) for axis, dim in enumerate(tensor.shape.dim)]
    return _Declared(info.name, dtype_of(tensor.elem_type), dims if tensor.HasField("shape") else None)


def _terms(name: str) -> list[list[str]]:
    """Exporters name some dimensions by a formula, such as `past_length + 1`."""
    return [[factor.strip() for factor in term.split("*")] for term in name.split("+")]


def _sizes_from_options(dims: Sequence[_Open], request: Request) -> dict[str, int]:
    names = list(dict.fromkeys(dim.name for dim in dims))
    listed = f"It leaves open {', '.join(map(repr, names))}" if names else "Its shapes are all fixed"
    if unknown := [name for name in request.dims if name not in names]:
        raise Error(f"{request.model} has no dimension named {' or '.join(map(repr, unknown))}. {listed}")
    sizes = dict(request.dims)
    for option, size, what in (("--batch", request.batch, "batch size"), ("--seq", request.seq, "sequence length")):
        if size is None:
            continue
        matches = {dim.name: size for dim in dims if dim.option == option and dim.name not in request.dims}
        if not matches:
            advice = ". Use --dim NAME=N" if names else ""
            raise Error(
                f"{option} sets nothing, since no {what} is plainly left open in {request.model}. {listed}{advice}"
            )
        sizes |= matches
    return sizes


def _shapes_from_options(
    declared: Sequence[_Declared], dims: Sequence[_Open], sizes: dict[str, int], model: str
) -> list[Shape]:
    if shapeless := [each.name for each in declared if each.dims is None]:
        raise Error(f"{model} declares no shape for {', '.join(map(repr, shapeless))}. Give an example with --inputs")
    unset: dict[str, list[_Open]] = {}
    for dim in dims:
        terms = _terms(dim.name)
        if dim.name not in sizes and all(word in sizes or word.isdecimal() for term in terms for word in term):
            sizes[dim.name] = sum(math.prod(sizes[w] if w in sizes else int(w) for w in term) for term in terms)
        if dim.name not in sizes:
            unset.setdefault(dim.name, []).append(dim)
    if unset:
        lines = [f"{model} leaves dimensions open. Give --inputs FILE, or set each of these:"]
        for name, places in unset.items():
            short = f" or {places[0].option} N" if places[0].option else ""
            shown = ", ".join(dim.place for dim in places[:3]) + (", ..." if len(places) > 3 else "")
            lines.append(f"  --dim {shlex.quote(name + '=N')}{short}   ({shown})")
        raise Error("\n".join(lines))
    return [tuple(sizes[dim.name] if isinstance(dim, _Open) else dim for dim in each.dims or []) for each in declared]


def _checked(array: Array, declared: _Declared, sizes: dict[str, int], request: Request) -> Array:
    """In the declared type. The sizes that it gives to open dimensions are added to `sizes`."""
    subject = f"{request.inputs}: {declared.name!r}"
    if declared.dims is not None:
        mismatch = f"{subject} has the shape {list(array.shape)}, but {request.model} takes {declared}"
        if array.ndim != len(declared.dims):
            raise Error(mismatch)
        for size, dim in zip(array.shape, declared.dims, strict=True):
            if isinstance(dim, _Open) and sizes.setdefault(dim.name, size) != size:
                raise Error(f"{mismatch}, and an option or another input makes {dim.name} {sizes[dim.name]}")
            if isinstance(dim, int) and dim != size:
                raise Error(mismatch)
    wanted = np.dtype(NUMPY_TYPES[declared.dtype])
    if wanted.kind != "f" and array.dtype.kind == "f" and array.size:
        raise Error(f"{subject} holds {array.dtype}, but {request.model} takes {wanted}")
    with np.errstate(over="ignore"):
        converted = array.astype(wanted, copy=False)
    if wanted.kind != "f" and not np.array_equal(converted, array):
        raise Error(f"{subject} has values that do not fit {wanted}, which {request.model} takes")
    return converted


def _all_declared(graph: Graph, infos: list[onnx.ValueInfoProto], request: Request) -> list[_Declared] | None:
    """None, with a refusal in the graph for each, if the device cannot take some."""
    declared = []
    for info in infos:
        try:
            declared.append(_declared(info, request))
        except RefusalError as refusal:
            graph.source = Source(f"input {info.name!r}")
            graph.refuse(f"an input: {refusal}")
    return declared if len(declared) == len(infos) else None


def bind_inputs(graph: Graph, proto: onnx.GraphProto, request: Request) -> tuple[dict[str, Entry], list[Array]]:
    """Makes the graph's first arguments, and returns the arrays that were given for them."""
    # An initializer is its input's default. Before IR version 4, every one was listed as an input.
    stored = {each.name for each in proto.initializer} | {each.values.name for each in proto.sparse_initializer}
    names = [info.name for info in proto.input]
    # Protocol Buffers hands over text that is not UTF-8 as bytes.
    for info in proto.input:
        if not all(
            isinstance(name, str) for name in (info.name, *(dim.dim_param for dim in info.type.tensor_type.shape.dim))
        ):
            raise ValueError(f"a name in the input {info.name!r} is not UTF-8")
    # What the model itself lacks is said before any fault of the file of inputs.
    infos = [info for info in proto.input if info.name not in stored]
    if (declared := _all_declared(graph, infos, request)) is not None:
        given = request.inputs_by_name(names, stored & set(names))
        infos = [info for info in proto.input if info.name not in stored or info.name in given]
        declared = _all_declared(graph, infos, request)
    if declared is None:
        return {info.name: Unknown() for info in infos}, []

    dims = [dim for each in declared for dim in each.dims or [] if isinstance(dim, _Open)]
    sizes = _sizes_from_options(dims, request)
    if request.inputs is None and request.values and declared:
        raise Error(f"values need --inputs FILE, with a tensor for {', '.join(repr(each.name) for each in declared)}")
    arrays = [_checked(given[each.name], each, sizes, request) for each in declared] if given else []
    shapes = [array.shape for array in arrays] or _shapes_from_options(declared, dims, sizes, request.model)
    inputs: dict[str, Entry] = {}
    for place, (each, shape) in enumerate(zip(declared, shapes, strict=True)):
        try:
            check_shape(shape)
        except RefusalError as refusal:
            raise Error(f"{request.model}: for the input {each.name!r}, {refusal}") from None
        value = graph.argument(each.name, shape, each.dtype, "input")
        inputs[each.name] = Input(value, each.name, arrays[place] if arrays else None)
    return inputs, arrays
