"""Branches, loops and sequences. The device has none of them, so they are resolved during the import."""

from collections.abc import Sequence

import numpy as np
import onnx

from tensim.graph import shapes
from tensim.graph.core import RefusalError, Value
from tensim.onnx import folding
from tensim.onnx.node import Node, Result, converts
from tensim.onnx.ops.recurrent import stack
from tensim.onnx.ops.shapes import split_exactly
from tensim.onnx.tensors import Computed, Entry, Folded, Tensor, TensorList, dtype_of

_MOST_ROUNDS = 10_000


def _tensor(entry: Entry) -> Tensor:
    if not isinstance(entry, Tensor):
        raise ValueError("its subgraph gives a sequence where a tensor is needed")
    return entry


def _body(node: Node, name: str = "body") -> onnx.GraphProto:
    body = node.attribute(name)
    if not isinstance(body, onnx.GraphProto):
        raise ValueError(f"it has no {name}")
    return body


def _stacked(node: Node, rounds: Sequence[Entry], declared: onnx.ValueInfoProto, axis: int = 0) -> Result:
    tensors = [_tensor(each) for each in rounds]
    if not tensors:
        kind = declared.type.tensor_type
        return node.graph.full([0, *(dim.dim_value for dim in kind.shape.dim)], 0, dtype_of(kind.elem_type))
    return stack([tensor.value for tensor in tensors], axis)


@converts("If")
def _if(node: Node) -> list[Entry]:
    return node.run(_body(node, "then_branch" if node.fixed(0).item() else "else_branch"), [])


@converts("Loop")
def _loop(node: Node) -> list[Result]:
    body = _body(node)
    count = node.fixed(0).item() if node.has(0) else _MOST_ROUNDS + 1
    going: Entry = Folded(node.graph, np.array(bool(node.fixed(1).item()) if node.has(1) else True))
    state = [entry or node.tensor(place) for place, entry in enumerate(node.inputs[2:], 2)]
    rounds: list[list[Entry]] = []
    while len(rounds) < count and (not node.has(1) or folding.elements(_tensor(going), "condition").item()):
        if len(rounds) == _MOST_ROUNDS:
            raise RefusalError(f"it is unrolled, for at most {_MOST_ROUNDS:,} rounds")
        going, *results = node.run(body, [Folded(node.graph, np.array(len(rounds), np.int64)), going, *state])
        state = results[: len(state)]
        rounds.append(results[len(state) :])
    scanned = enumerate(body.output[1 + len(state) :])
    return [*state, *(_stacked(node, [each[place] for each in rounds], declared) for place, declared in scanned)]


def _scan_one(node: Node, inputs: Sequence[Value]) -> list[Result]:
    body, count = _body(node), node.attribute("num_scan_inputs")
    state: list[Entry] = [Computed(value) for value in inputs[:-count]]
    axes = node.attribute("scan_input_axes") or [0] * count
    backwards = node.attribute("scan_input_directions") or node.attribute("directions") or [0] * count
    length = inputs[-count].shape[axes[0]]
    if length > _MOST_ROUNDS:
        raise RefusalError(f"it is unrolled, for at most {_MOST_ROUNDS:,} rounds")
    rounds = []
    for step in range(length):
        slices = [
            Computed(shapes.select(x, axis, -1 - step if reverse else step))
            for x, axis, reverse in zip(inputs[-count:], axes, backwards, strict=True)
        ]
        results = node.run(body, [*state, *slices])
        state = results[: len(state)]
        rounds.append(results[len(state) :])
    declared = body.output[len(state) :]
    axes = node.attribute("scan_output_axes") or [0] * len(declared)
    backwards = node.attribute("scan_output_directions") or [0] * len(declared)
    return [
        *state,
        *(
            _stacked(node, [each[place] for each in rounds][:: -1 if backwards[place] else 1], info, axes[place])
            for place, info in enumerate(declared)
        ),
    ]


@converts("Scan")
def _scan(node: Node) -> Sequence[Result]:
    if node.opset >= 9:
        return _scan_one(node, node.values())
    if node.has(0):
        raise RefusalError("sequences of different lengths left Scan in opset 9. Export a newer one")
    # In opset 8, every input and output has a batch dimension first.
    inputs = [node[place] for place in range(1, len(node.inputs))]
    runs = [_scan_one(node, [shapes.select(x, 0, row) for x in inputs]) for row in range(inputs[0].shape[0])]
    return [
        stack([each if isinstance(each, Value) else _tensor(each).value for each in rows], 0)
        for rows in zip(*runs, strict=True)
    ]


def _position(node: Node, place: int, length: int) -> int:
    position = int(node.fixed(place).item())
    if not -length <= position < length + (node.op == "SequenceInsert"):
        raise ValueError(f"the position {position} is outside a sequence of {length}")
    return position


@converts("SequenceConstruct", "SequenceEmpty")
def _sequence(node: Node) -> Result:
    return TensorList(tuple(node.tensor(place) for place in range(len(node.inputs))))


@converts("SequenceAt")
def _sequence_at(node: Node) -> Result:
    items = node.sequence(0)
    return items[_position(node, 1, len(items))]


@converts("SequenceInsert")
def _sequence_insert(node: Node) -> Result:
    items = node.sequence(0)
    items.insert(_position(node, 2, len(items)) if node.has(2) else len(items), node.tensor(1))
    return TensorList(tuple(items))


@converts("SequenceErase")
def _sequence_erase(node: Node) -> Result:
    items = node.sequence(0)
    del items[_position(node, 1, len(items)) if node.has(1) else -1]
    return TensorList(tuple(items))


@converts("SequenceLength")
def _sequence_length(node: Node) -> Result:
    return Folded(node.graph, np.array(len(node.sequence(0)), np.int64))


@converts("SplitToSequence")
def _split_to_sequence(node: Node) -> Result:
    x, axis = node[0], node[0].axis(node.attribute("axis"))
    split = node.fixed(1).tolist() if node.has(1) else 1
    if isinstance(split, int):
        if x.shape[axis] > split * _MOST_ROUNDS:
            raise RefusalError(f"a sequence has at most {_MOST_ROUNDS:,} tensors")
        split = [min(split, x.shape[axis] - start) for start in range(0, x.shape[axis], split)]
    parts = split_exactly(x, split, axis)
    if not node.has(1) and not node.attribute("keepdims"):
        parts = [shapes.reshape(part, x.resized(axis)) for part in parts]
    return TensorList(tuple(Computed(part) for part in parts))


@converts("ConcatFromSequence")
def _concat_from_sequence(node: Node) -> Value:
    join = stack if node.attribute("new_axis") else shapes.concat
    return join([item.value for item in node.sequence(0)], node.attribute("axis"))
