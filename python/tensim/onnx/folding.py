"""Works out shape arithmetic during the import, with ONNX's reference implementation."""

import sys
import warnings
from collections.abc import Sequence

import numpy as np
from onnx import helper
from onnx.reference import ReferenceEvaluator

from tensim.graph.core import Array, RefusalError
from tensim.onnx.tensors import Computed, Input, Origin, Stored, Tensor

# The shapes of their results depend on values, so the device cannot run them. They are no larger than their inputs.
ONLY_FOLDED = {"Compress", "NonZero", "Unique"}
_ARITHMETIC = """
    Abs Add And ArgMax ArgMin Cast Ceil Clip Concat ConstantOfShape CumSum Div Equal Expand Flatten Floor Gather
    GatherElements GatherND Greater GreaterOrEqual IsInf IsNaN Less LessOrEqual Log Max Min Mod Mul Neg Not Or Pad Pow
    Range Reciprocal ReduceMax ReduceMin ReduceProd ReduceSum Relu Reshape Round ScatterElements ScatterND Sign Slice
    Split Sqrt Squeeze Sub Sum Tile Transpose Unsqueeze Where Xor
"""
_FOLDED = ONLY_FOLDED | set(_ARITHMETIC.split())
_MOST_EVALUATED = 2**24


def can_fold(node: Origin) -> bool:
    # The reference implementation lacks the first opsets' way to broadcast.
    return node.op in _FOLDED and not any(each.name == "broadcast" and each.i for each in node.proto.attribute)


def evaluate(node: Origin, arrays: Sequence[Array | None]) -> list[Array] | None:
    """None where the reference implementation cannot do it."""
    names = [f"input{place}" if array is not None else "" for place, array in enumerate(arrays)]
    outputs = [f"output{place}" for place in range(len(node.proto.output))]
    proto = helper.make_node(node.op, names, outputs)
    proto.attribute.extend(node.proto.attribute)
    feeds = {name: array for name, array in zip(names, arrays, strict=True) if name}
    declared = [[helper.make_empty_tensor_value_info(name) for name in each] for each in (feeds, outputs)]
    graph = helper.make_graph([proto], "folded", declared[0], declared[1])
    try:
        with warnings.catch_warnings(action="ignore"):
            return [np.asarray(each) for each in ReferenceEvaluator(graph, {"": node.opset}).run(None, feeds)]
    except (ArithmeticError, AssertionError, LookupError, RuntimeError, TypeError, ValueError):
        return None


def _given(tensor: Input, what: str) -> Array:
    if tensor.given is None:
        raise RefusalError(f"its {what} depends on the values of the input {tensor.name!r}. Give them with --inputs")
    if not tensor.decides_shapes:
        print(f"note: the values of {tensor.name!r} decide shapes or ops, so they are compiled in", file=sys.stderr)
    tensor.decides_shapes = True
    return tensor.given


def elements(wanted: Tensor, what: str) -> Array:
    """Follows shape arithmetic back to the model's constants and to the inputs that were given."""
    refusal = RefusalError(f"its {what} is computed while the model runs, but the device needs it when compiling")
    found: dict[Tensor, Array] = {}
    pending = [wanted]
    while pending:
        tensor = pending.pop()
        if tensor in found:
            continue
        if tensor.known is not None:
            found[tensor] = tensor.known
        elif tensor.size > _MOST_EVALUATED:
            raise refusal
        elif isinstance(tensor, Stored):
            found[tensor] = tensor.load()
        elif isinstance(tensor, Input):
            found[tensor] = _given(tensor, what)
        elif isinstance(tensor, Computed) and tensor.origin and can_fold(tensor.origin):
            operands = [each if isinstance(each, Tensor) else None for each in tensor.origin.inputs]
            if missing := [each for each in operands if each and each not in found]:
                pending += [tensor, *missing]
            elif results := evaluate(tensor.origin, [found[each] if each else None for each in operands]):
                found[tensor] = results[tensor.place]
            else:
                raise refusal
        else:
            raise refusal
    return found[wanted]
