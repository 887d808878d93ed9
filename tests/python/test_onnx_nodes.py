"""The onnx package's own node tests, for every op that docs/onnx.md lists."""

import re
import warnings
from pathlib import Path

import numpy as np
import onnx
import pytest
import tensim
from onnx import TensorProto
from onnx.backend.test.case.node import collect_testcases
from onnx.reference import ReferenceEvaluator
from tensim.compiled_graph import CompiledGraph
from tensim.onnx import import_model, ops
from tensim.options import Options
from tensim.request import Request

DEVICE_TYPES = re.compile(r"BOOL|U?INT(8|16|32|64)|B?FLOAT16|FLOAT|DOUBLE")
# In the device's arithmetic, as a share of the largest expected value. bf16 itself rounds by up to 2^-8.
BF16_TOLERANCE = 2**-6
# Their one input is closer to the pole at -1 than float32 or, for float16 on the device, bf16 can be.
AT_A_POLE = {"test_log1p_near_negative_one_float64": (True, False), "test_log1p_near_negative_one_float16": (False,)}
# Their expected values were rounded to float16 after each step, and miss the true ones by more than ONNX's tolerance.
ROUNDED_STEPWISE = {"test_attention_4d_causal_fp16_expanded", "test_lrn_float16_large_values"}


def nodes_of(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from nodes_of(attribute.g)


def op_names(model):
    return {f"{node.domain}.{node.op_type}".lstrip(".") for node in nodes_of(model.graph)}


with warnings.catch_warnings(action="ignore"):
    CASES = [case for case in collect_testcases(None) if op_names(case.model) <= ops.supported()]


def arrays(data):
    return [onnx.numpy_helper.to_array(each) if isinstance(each, TensorProto) else each for each in data]


def refusal_rule(case):
    """The words that the case must be refused with, if the device cannot run it."""
    graph = case.model.graph
    ends = [*graph.input, *graph.output]
    if not all(each.type.HasField("tensor_type") for each in ends):
        return "tensors only"
    if not all(DEVICE_TYPES.fullmatch(TensorProto.DataType.Name(each.type.tensor_type.elem_type)) for each in ends):
        return "no element type"
    if "training" in case.name and "zero_ratio" not in case.name:
        return "training mode"
    if case.name == "test_unpack_uint32_axis_expanded":  # It holds 2^31 in an int64.
        return "does not fit the device's (i32|integers)"
    return None


def run(case, folder):
    inputs = arrays(case.data_sets[0][0])
    onnx.save(case.model, folder / "case.onnx")
    np.savez(folder / "inputs.npz", *(each if isinstance(each, np.ndarray | np.generic) else 0 for each in inputs))
    imported = import_model(Request(str(folder / "case.onnx"), str(folder / "inputs.npz"), values=True))
    program = CompiledGraph(imported.graph, Options())
    return {exact: program.run(imported.inputs, exact=exact) for exact in (True, False)}


def expected_outputs(case):
    inputs, outputs = map(arrays, case.data_sets[0])
    # ONNX's older definitions of LogSoftmax cannot give these results, so the graph's own are expected.
    if re.fullmatch(r"test_logsoftmax_small_log_probability_float(32|64)_.*_expanded(_ver18)?", case.name):
        return ReferenceEvaluator(case.model).run(None, {case.model.graph.input[0].name: inputs[0]})
    return outputs


def compare(case, got, expected, exact):
    rtol, atol = case.rtol, case.atol
    if expected.dtype.name == "bfloat16":
        expected, rtol = expected.astype(np.float32), max(rtol, 2**-6)  # As ONNX's own runner does.
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind != "f":
        np.testing.assert_array_equal(got, expected)
    elif exact in AT_A_POLE.get(case.name, ()):
        assert got == -np.inf
    elif exact:
        np.testing.assert_allclose(got, expected, rtol=2**-9 if case.name in ROUNDED_STEPWISE else rtol, atol=atol)
    else:
        largest = float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
        np.testing.assert_allclose(got, expected, rtol=0, atol=max(BF16_TOLERANCE * largest, atol))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("nodes")


@pytest.mark.parametrize("case", [case for case in CASES if not refusal_rule(case)], ids=lambda case: case.name)
def test_values_match(case, folder):
    for exact, results in run(case, folder).items():
        for got, expected in zip(results, expected_outputs(case), strict=True):
            compare(case, got, np.asarray(expected), exact)


@pytest.mark.parametrize("case", [case for case in CASES if refusal_rule(case)], ids=lambda case: case.name)
def test_what_the_device_lacks_is_refused(case, folder):
    with pytest.raises(tensim.Error, match=refusal_rule(case)):
        run(case, folder)


def test_every_op_has_a_test():
    tested = set().union(*(op_names(case.model) for case in CASES if not refusal_rule(case)))
    # test_onnx_ops.py sets the others beside onnxruntime.
    others = {name for name in ops.supported() if "Sequence" in name and name != "ReverseSequence"}
    assert ops.supported() - tested <= others | ops.FROM_ONNX_RUNTIME


def test_the_manual_lists_the_supported_ops():
    manual = (Path(__file__).parents[2] / "docs/onnx.md").read_text()
    table = manual.split("## Ops\n\n")[1].split("\n\n")[0]
    assert set(" ".join(re.findall(r"`([^`]+)`", table)).split()) == ops.supported()
