"""Takes each node in turn, and folds it, converts it, inlines it or notes why it cannot."""

from __future__ import annotations

import math
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import onnx
from onnx import helper, numpy_helper

from tensim.errors import Error
from tensim.graph.core import Graph, RefusalError, Shape, Source, Value
from tensim.onnx import folding, ops
from tensim.onnx.node import CONVERTERS, MALFORMED, Node
from tensim.onnx.ordering import needed_nodes, subgraphs
from tensim.onnx.sources import source_of, with_node_name
from tensim.onnx.tensors import (
    DTYPES,
    MOST_FOLDED,
    MOST_IN_SETTING,
    Computed,
    Entry,
    Folded,
    Stored,
    Tensor,
    TensorList,
    Unknown,
    check_shape,
    dtype_of,
)

_DEEPEST = 32
_MOST_NODES = 200_000


class _AlreadyRefusedError(Exception):
    """A subgraph's result follows from an op that is in the list of refusals."""


@dataclass(frozen=True)
class _Scope:
    entries: ChainMap[str, Entry]
    opsets: Mapping[str, int]
    attributes: Mapping[str, onnx.AttributeProto] = field(default_factory=dict)  # Those of the calling node.
    source: Source | None = None  # Set inside ONNX's definition of an op, whose nodes the user has never seen.
    depth: int = 0


@dataclass(frozen=True)
class _Inferred:
    element: int = 0
    shape: Shape | None = None


def _domain(name: str) -> str:
    return "" if name == "ai.onnx" else name


def _opsets(imports: Iterable[onnx.OperatorSetIdProto]) -> dict[str, int]:
    return {_domain(each.domain): each.version for each in imports}


def _full_name(proto: onnx.NodeProto) -> str:
    return f"{proto.domain}.{proto.op_type}" if _domain(proto.domain) else str(proto.op_type)


def _with_attributes(proto: onnx.NodeProto, callers: Mapping[str, onnx.AttributeProto]) -> onnx.NodeProto:
    """Fills in the attributes that refer to those of a function's caller."""
    if proto.domain != "ai.onnx" and not any(each.ref_attr_name for each in proto.attribute):
        return proto
    filled = helper.make_node(proto.op_type, proto.input, proto.output, proto.name, domain=_domain(proto.domain))
    for attribute in proto.attribute:
        if given := callers.get(attribute.ref_attr_name) if attribute.ref_attr_name else attribute:
            filled.attribute.append(given)
            filled.attribute[-1].name = attribute.name
    return filled


def _type_of(entry: Entry | None) -> onnx.TypeProto:
    if isinstance(entry, TensorList) and entry.items:
        return helper.make_sequence_type_proto(helper.make_tensor_type_proto(entry.items[0].element, None))
    return helper.make_tensor_type_proto(entry.element, entry.shape) if isinstance(entry, Tensor) else onnx.TypeProto()


def _static(proto: onnx.TypeProto) -> _Inferred:
    tensor = proto.tensor_type
    fixed = tensor.HasField("shape") and all(dim.HasField("dim_value") for dim in tensor.shape.dim)
    return _Inferred(tensor.elem_type, tuple(dim.dim_value for dim in tensor.shape.dim) if fixed else None)


def _infer(node: Node) -> list[_Inferred]:
    """Has ONNX check the node against its schema, and say what it can about the results."""
    if not node.schema or node.op in ops.STRUCTURAL:
        return [_Inferred()] * len(node.proto.output)
    tensors = {name: node.tensor(place) for place, name in enumerate(node.proto.input) if name}
    types = {"": onnx.TypeProto()} | {name: _type_of(tensor) for name, tensor in tensors.items()}
    data = {
        name: numpy_helper.from_array(tensor.known)
        for name, tensor in tensors.items()
        if tensor.size <= MOST_IN_SETTING and tensor.known is not None
    }
    if node.op == "Range":  # Runtimes take a vector of one for a scalar here, and exporters rely on that.
        for name in (name for name, tensor in tensors.items() if tensor.size == 1):
            types[name] = helper.make_tensor_type_proto(tensors[name].element, ())
            data.get(name, onnx.TensorProto()).ClearField("dims")
    imports = [helper.make_opsetid(node.proto.domain, node.opset)]
    results = onnx.shape_inference.infer_node_outputs(node.schema, node.proto, types, data, opset_imports=imports)
    return [_static(results.get(name, onnx.TypeProto())) for name in node.proto.output]


def _fold(node: Node, inferred: Sequence[_Inferred]) -> list[Entry] | None:
    small = all(each.shape is not None and math.prod(each.shape) <= MOST_FOLDED for each in inferred)
    if not folding.can_fold(node) or not (small or node.op in folding.ONLY_FOLDED):
        return None
    operands = [each if isinstance(each, Tensor) else None for each in node.inputs]
    if any(each and each.known is None for each in operands):
        return None
    arrays = folding.evaluate(node, [each.known if each else None for each in operands])
    if arrays is None or any(each.shape not in (None, a.shape) for a, each in zip(arrays, inferred, strict=True)):
        return None
    return [
        Folded(node.graph, array.astype(helper.tensor_dtype_to_np_dtype(each.element)) if each.element else array)
        for array, each in zip(arrays, inferred, strict=True)
    ]


def _definition(node: Node) -> onnx.FunctionProto:
    """The function that ONNX defines an op by."""
    schema = node.schema
    assert schema
    if schema.has_context_dependent_function:  # type: ignore[attr-defined]
        versions = schema.context_dependent_function_opset_versions  # type: ignore[attr-defined]
        data = schema.get_context_dependent_function_with_opset_version(  # type: ignore[attr-defined]
            max((each for each in versions if each <= node.opset), default=min(versions)),
            node.proto.SerializeToString(),
            [_type_of(entry).SerializeToString() for entry in node.inputs],
        )
    else:
        versions = schema.function_opset_versions  # type: ignore[attr-defined]
        data = schema.get_function_with_opset_version(  # type: ignore[attr-defined]
            max((each for each in versions if each <= node.opset), default=min(versions))
        )
    function = onnx.FunctionProto()
    function.ParseFromString(data)
    if not function.node:
        raise RefusalError("ONNX has no definition of it for these operands")
    for name, attribute in schema.attributes.items():
        if attribute.default_value.type:
            function.attribute_proto.append(attribute.default_value)
            function.attribute_proto[-1].name = name
    return function


class Walker:
    def __init__(self, graph: Graph, model: onnx.ModelProto, path: Path) -> None:
        self._graph = graph
        self._model = model
        self._path = path
        self._functions = {(each.domain, each.name, each.overload): each for each in model.functions}
        self._annotated = {info.name: info.type for info in model.graph.value_info}
        self._visited = 0

    def run(self, inputs: Mapping[str, Entry]) -> list[Value]:
        opsets = _opsets(self._model.opset_import) or {"": 1}
        if opsets.get("", 1) > (newest := onnx.defs.onnx_opset_version()):
            raise Error(f"{self._path} uses opset {opsets['']}, but the onnx package here knows none after {newest}")
        entries = self._run_graph(self._model.graph, inputs, _Scope(ChainMap(), opsets))
        results = []
        for info, entry in zip(self._model.graph.output, entries, strict=True):
            self._graph.source = Source(f"output {info.name!r}")
            try:
                if isinstance(entry, Tensor):
                    results.append(entry.value)
                elif not isinstance(entry, Unknown):
                    raise RefusalError("the device returns tensors only, and no sequences")
            except RefusalError as refusal:
                self._graph.refuse(f"an output: {refusal}")
        return results

    def _run_graph(self, proto: onnx.GraphProto, inputs: Mapping[str, Entry], outer: _Scope) -> list[Entry]:
        stored: dict[str, onnx.TensorProto | onnx.SparseTensorProto] = {each.name: each for each in proto.initializer}
        stored |= {each.values.name: each for each in proto.sparse_initializer}
        entries = {name: Stored(self._graph, each, name, self._path) for name, each in stored.items()} | dict(inputs)
        scope = replace(outer, entries=outer.entries.new_child(entries), depth=outer.depth + 1)
        return self._run_nodes(proto.node, [info.name for info in proto.output], scope)

    def _call(
        self, function: onnx.FunctionProto, node: Node, outer: _Scope, source: Source | None = None
    ) -> list[Entry]:
        entries = {name: entry for name, entry in zip(function.input, node.inputs, strict=False) if entry}
        absent = set(function.input) - set(entries)
        nodes = list(function.node)
        for place, proto in enumerate(nodes):
            if absent.intersection(proto.input):
                nodes[place] = onnx.NodeProto()
                nodes[place].CopyFrom(proto)
                nodes[place].input[:] = ["" if name in absent else name for name in proto.input]
        attributes = {each.name: each for each in (*function.attribute_proto, *node.proto.attribute)}
        opsets = {**outer.opsets, **_opsets(function.opset_import)}
        scope = _Scope(ChainMap(entries), opsets, attributes, source, outer.depth + 1)
        outputs = [name if wanted else "" for name, wanted in zip(function.output, node.wanted, strict=False)]
        return self._run_nodes(nodes, outputs, scope)

    def _run_nodes(self, nodes: Sequence[onnx.NodeProto], outputs: Sequence[str], scope: _Scope) -> list[Entry]:
        if scope.depth > _DEEPEST:
            raise Error(f"{self._path}: functions and subgraphs nest more than {_DEEPEST} deep, or call themselves")
        needed, read = needed_nodes(nodes, outputs)
        self._visited += len(needed) + 1
        if self._visited > _MOST_NODES:
            raise Error(f"{self._path} has more than {_MOST_NODES:,} nodes, once its functions and loops are unrolled")
        for proto in needed:
            source = scope.source or source_of(proto)
            try:
                results = self._visit(_with_attributes(proto, scope.attributes), read, scope, source)
            except MALFORMED as error:
                shapes = [list(e.shape) for name in proto.input if isinstance(e := scope.entries.get(name), Tensor)]
                cause = str(error).strip() or "the host's memory ran out"
                place = f"{with_node_name(source)} ({_full_name(proto)} of {', '.join(map(str, shapes)) or 'nothing'})"
                raise Error(f"{self._path}: {place} is not valid: {cause}") from error
            scope.entries.update(zip(proto.output, results, strict=False))
        if missing := [name for name in outputs if name and name not in scope.entries]:
            raise ValueError(f"nothing makes the output {missing[0]!r}")
        return [scope.entries[name] if name else Unknown() for name in outputs]

    def _node(self, proto: onnx.NodeProto, read: set[str], scope: _Scope, source: Source) -> Node:
        def run(body: onnx.GraphProto, inputs: Sequence[Entry]) -> list[Entry]:
            if len(inputs) != len(body.input):
                raise ValueError(f"its subgraph takes {len(body.input)} inputs, not {len(inputs)}")
            results = self._run_graph(body, dict(zip((each.name for each in body.input), inputs, strict=True)), scope)
            self._graph.source = source
            if any(isinstance(result, Unknown) for result in results):
                raise _AlreadyRefusedError
            return results

        if missing := [name for name in proto.input if name and name not in scope.entries]:
            raise ValueError(f"it reads {missing[0]!r}, which nothing makes")
        opset = scope.opsets.get(proto.domain, 1)
        has_schema = _full_name(proto) not in ops.FROM_ONNX_RUNTIME and onnx.defs.has(
            proto.op_type, opset, proto.domain
        )
        schema = onnx.defs.get_schema(proto.op_type, opset, proto.domain) if has_schema else None
        inputs = [scope.entries[name] if name else None for name in proto.input]
        wanted = [bool(name) and name in read for name in proto.output]
        return Node(proto, opset, inputs, schema, wanted, self._graph, self._path, run)

    def _visit(self, proto: onnx.NodeProto, read: set[str], scope: _Scope, source: Source) -> list[Entry]:
        node = self._node(proto, read, scope, source)
        if function := self._functions.get((proto.domain, proto.op_type, proto.overload)):
            return self._call(function, node, scope)
        self._graph.source = source
        name = _full_name(proto)
        supported = name in CONVERTERS or name in ops.INLINED
        inferred = [_static(self._annotated.get(output, onnx.TypeProto())) for output in proto.output]
        reason = None if supported or name in folding.ONLY_FOLDED else ops.why_not(name)
        try:
            if not any(isinstance(entry, Unknown) for entry in node.inputs):
                if reason is None:
                    inferred = self._check(node, name)
                    return _fold(node, inferred) or self._convert(node, name, scope, source)
            elif name in folding.ONLY_FOLDED:
                reason = ops.why_not(name)
        except RefusalError as refusal:
            reason = str(refusal)
        except _AlreadyRefusedError:
            return [Unknown()] * len(proto.output)
        if reason is not None:
            self._graph.source = with_node_name(source)
            self._graph.refuse(f"{name}: {reason}" if reason else name)
        for body in subgraphs(proto):
            self._run_graph(body, {each.name: Unknown() for each in body.input}, scope)
        return [self._stand_in(each) for each in inferred]

    def _stand_in(self, result: _Inferred) -> Entry:
        """With its shape, the ops after a refused one can be checked too."""
        if result.shape is None or result.element not in DTYPES or min(result.shape, default=0) < 0:
            return Unknown()
        return Computed(self._graph.placeholder(result.shape, DTYPES[result.element]))

    def _check(self, node: Node, name: str) -> list[_Inferred]:
        # ONNX Runtime's optimizer writes LayerNormalization into models older than the op.
        if not node.schema and name not in (*ops.FROM_ONNX_RUNTIME, "LayerNormalization"):
            raise ValueError(f"opset {node.opset} has no such op")
        for entry in node.inputs:
            if isinstance(entry, Tensor):
                dtype_of(entry.element)
        inferred = _infer(node)
        for result in inferred:
            if result.element:
                dtype_of(result.element)
            check_shape(result.shape or ())
        return inferred

    def _convert(self, node: Node, name: str, scope: _Scope, source: Source) -> list[Entry]:
        if name in folding.ONLY_FOLDED:
            raise RefusalError(ops.why_not(name))
        converted = CONVERTERS[name](node) if name in CONVERTERS else None
        if converted is None:
            return self._call(_definition(node), node, scope, source)
        results = list(converted) if isinstance(converted, Sequence) else [converted]
        if any(wanted and (place >= len(results) or not results[place]) for place, wanted in enumerate(node.wanted)):
            raise ValueError("it has more outputs than it makes")
        return [
            Computed(result, node, place) if isinstance(result, Value) else result or Unknown()
            for place, result in enumerate(results)
        ]
