"""Whole ONNX files: shapes, external data, errors and the command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import tensim
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from tensim.compiled_graph import CompiledGraph
from tensim.onnx import import_model
from tensim.options import Options
from tensim.profiles import Call
from tensim.request import Request

TENSIM = os.environ.get("TENSIM", Path(__file__).parents[2] / "build/bin/tensim")
WEIGHT = np.random.default_rng(0).standard_normal((64, 32), np.float32)
ROWS = np.random.default_rng(1).standard_normal((3, 64), np.float32)


def command(*words):
    environment = {**os.environ, "TENSIM_PYTHON": sys.executable}
    return subprocess.run([TENSIM, "run", *map(str, words)], capture_output=True, text=True, env=environment)


def parsed(text, opset=18):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}, "my": 1]> main {text}')


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(model, arrays=None, **options):
    onnx.save(parsed(model) if isinstance(model, str) else model, "model.onnx")
    if arrays is not None:
        np.savez("inputs.npz", **arrays)
        options |= {"inputs": "inputs.npz", "values": True}
    return import_model(Request("model.onnx", **options))


def values(imported):
    return CompiledGraph(imported.graph, Options()).run(imported.inputs, exact=True)


def steps(imported):
    return Call("model", [CompiledGraph(imported.graph, Options())]).profile().ops


def input_shapes(imported):
    return [each.value.shape for each in imported.graph.arguments if each.value.role == "input"]


def test_minilm_matches_onnxruntime():
    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    ids = np.array([[101, 2023, 2003, 2019, 2742, 6251, 29999, 102], [101, 2169, 6251, 2003, 4991, 102, 0, 0]])
    inputs = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": np.zeros_like(ids)}
    np.savez("inputs.npz", **inputs)
    done = command(path, "--inputs", "inputs.npz", "--save-outputs", "out", "--json", "run.json")
    assert done.returncode == 0, done.stderr
    (expected,) = onnxruntime.InferenceSession(path).run(None, inputs)
    assert tensim.pcc(np.load("out/output_0.npy"), expected) > 0.9999
    assert json.loads(Path("run.json").read_text())["total_ns"] > 0

    (exact,) = values(import_model(Request(path, "inputs.npz", values=True)))
    np.testing.assert_allclose(exact, expected, atol=1e-4)


def linear():
    model = parsed("(float[rows,64] x) => (y) { y = MatMul (x, weight) }")
    model.graph.initializer.append(numpy_helper.from_array(WEIGHT, "weight"))
    return model


@pytest.fixture
def external():
    Path("folder").mkdir()
    onnx.save(linear(), "folder/model.onnx", save_as_external_data=True, location="weights.bin")
    np.savez("inputs.npz", x=ROWS)
    return Request("folder/model.onnx", "inputs.npz", values=True)


def test_external_data_is_read_from_beside_the_model(external):
    done = command(external.model, "--inputs", external.inputs, "--save-outputs", "out")
    assert done.returncode == 0, done.stderr
    assert tensim.pcc(np.load("out/output_0.npy"), ROWS @ WEIGHT) > 0.9999


def test_timing_needs_no_data_file(external):
    with_data = command(external.model, "--dim", "rows=3", "--json", "with.json")
    Path("folder/weights.bin").unlink()
    without = command(external.model, "--dim", "rows=3", "--json", "without.json")
    assert (with_data.returncode, without.returncode) == (0, 0)
    first, second = (json.loads(Path(name).read_text())["total_ns"] for name in ("with.json", "without.json"))
    assert first == second > 0


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:100])])
def test_values_need_the_whole_data_file(external, damage):
    damage(Path("folder/weights.bin"))
    with pytest.raises(tensim.Error, match=r"model\.onnx: cannot read the tensor 'weight' .* 'weights\.bin'"):
        values(import_model(external))


def test_external_data_stays_in_the_models_folder(external):
    model = onnx.load(external.model, load_external_data=False)
    model.graph.initializer[0].external_data[0].value = "../weights.bin"
    Path(external.model).write_bytes(model.SerializeToString())
    Path("folder/weights.bin").rename("weights.bin")
    with pytest.raises(tensim.Error, match="in the model's folder"):
        values(import_model(external))


def test_initializers_are_parameters_even_when_listed_as_inputs():
    model = linear()
    model.graph.input.append(helper.make_tensor_value_info("weight", onnx.TensorProto.FLOAT, WEIGHT.shape))
    imported = load(model, {"x": ROWS})
    assert [each.value.role for each in imported.graph.arguments] == ["input", "parameter"]
    np.testing.assert_allclose(values(imported)[0], ROWS @ WEIGHT, atol=1e-4)


def test_sparse_initializers_are_made_dense():
    model = parsed("(float[2,3] x) => (y) { y = Add (x, w) }")
    data, places = numpy_helper.from_array(np.float32([5, 7]), "w"), numpy_helper.from_array(np.int64([1, 5]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(data, places, [2, 3]))
    assert values(load(model, {"x": np.zeros((2, 3))}))[0].tolist() == [[0, 5, 0], [0, 0, 7]]


CACHED = """(float[batch_size,sequence_length,4] x, float[batch_size,past_sequence_length,4] past, float[?,?] mask)
  => (y) { y = Concat <axis = 1> (past, x) }"""


def test_options_set_open_dimensions():
    imported = load(CACHED, batch=2, seq=5, dims={"past_sequence_length": 7, "mask:1": 9})
    assert input_shapes(imported) == [(2, 5, 4), (2, 7, 4), (2, 9)]


def test_a_dimension_may_be_a_formula():
    model = parsed("(float[past] x, float[total] mask) => (y) { y = Neg (mask) }")
    model.graph.input[1].type.tensor_type.shape.dim[0].dim_param = "past + 1"
    assert input_shapes(load(model, dims={"past": 7})) == [(7,), (8,)]


def test_unset_dimensions_are_listed_together():
    with pytest.raises(tensim.Error) as raised:
        load(CACHED)
    for advice in ("batch_size=N or --batch N", "sequence_length=N or --seq N", "past_sequence_length=N ", "mask:1=N"):
        assert f"--dim {advice}" in str(raised.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dims": {"row": 3}}, "no dimension named 'row'. It leaves open 'rows'"),
        ({"dims": {"rows": 3}, "batch": 2}, "--batch sets nothing"),
        ({"dims": {"rows": 3}, "seq": 2}, "--seq sets nothing"),
        ({"dims": {"rows": 3}, "decode": True}, "--decode is for"),
        ({"dims": {"rows": 3}, "values": True}, "values need --inputs"),
        ({"dims": {"rows": 2**31 - 1}}, "outside the limits"),
        ({"dims": {"rows": 4}, "arrays": {"x": ROWS}}, r"\[3, 64\].* makes rows 4"),
        ({"arrays": {"x": ROWS[:, :5]}}, r"'x' has the shape \[3, 5\], but model.onnx takes \[rows, 64\]"),
        ({"arrays": {"z": ROWS}}, "no tensor for x"),
    ],
)
def test_options_that_do_not_fit_are_errors(options, message):
    with pytest.raises(tensim.Error, match=message):
        load(linear(), **options)


@pytest.mark.parametrize(("given", "message"), [([0.5], "holds float64"), ([300], "do not fit uint8")])
def test_integer_inputs_are_never_changed(given, message):
    with pytest.raises(tensim.Error, match=message):
        load("(uint8[1] x) => (y) { y = Add (x, x) }", {"x": given})


def test_a_cache_may_be_empty():
    x = np.arange(8, dtype=np.float32).reshape(1, 2, 4)
    imported = load(CACHED, {"x": x, "past": np.zeros((1, 0, 4)), "mask": np.ones((1, 2))})
    np.testing.assert_array_equal(values(imported)[0], x)


def test_shape_arithmetic_costs_no_ops():
    imported = load(
        """(float[n,64] x) => (y) <int64[1] first = {0}, int64[1] two = {2}, int64[1] rest = {-1}> {
          s = Shape (x)  rows = Gather (s, first)  half = Div (rows, two)  t = Concat <axis = 0> (half, two, rest)
          r = Relu (x)  y = Reshape (r, t) }""",
        batch=64,
    )
    assert imported.graph.results[0].shape == (32, 2, 64)
    assert {step.ttnn_op for step in steps(imported)} <= {"ttnn.relu", "ttnn.reshape"}


def test_huge_constants_are_not_made():
    imported = load("() => (y) <int64[2] s = {200000, 200000}> { c = ConstantOfShape (s)  y = Shape (c) }", {})
    assert values(imported)[0].tolist() == [200000, 200000]


def test_an_input_that_decides_a_shape_must_be_given(capsys):
    model = "(float[6] x, int32[2] sizes) => (y) { s = Cast <to = 7> (sizes)  y = Reshape (x, s) }"
    with pytest.raises(tensim.UnsupportedError, match=r"the input 'sizes'\. Give them with --inputs"):
        load(model)
    assert load(model, {"x": np.zeros(6), "sizes": [3, 2]}).graph.results[0].shape == (3, 2)
    assert "'sizes' decide shapes" in capsys.readouterr().err


def test_unsupported_ops_are_listed_together_with_their_places():
    model = parsed(
        """(float[3,3] x, bool c) => (y, z) {
          a = NonZero (x)  b = my.Special (a)  unused = Multinomial (x)  y = Det (b)
          z = If (c) <then_branch = t () => (r) { r = RandomNormalLike (x) }, else_branch = e () => (r) { r = Neg (x) }>
        }"""
    )
    model.graph.node[0].name = "/blocks/blocks.0/head/NonZero"
    model.graph.node[1].name = "special"
    trace = 'File "net.py", line 9, in forward\nFile "head.py", line 31, in forward\nFile "a/torch/nn/x.py", line 5'
    notes = {"pkg.torch.onnx.name_scopes": "['', 'neck', 'neck.2', 'special']", "pkg.torch.onnx.stack_trace": trace}
    helper.set_metadata_props(model.graph.node[1], notes)
    with pytest.raises(tensim.UnsupportedError) as raised:
        load(model)
    message = str(raised.value)
    for part in (
        "NonZero: its result's shape",
        "of blocks.0.head",
        "my.Special",
        "Det",
        "If: its cond",
        "RandomNormal",
    ):
        assert part in message
    assert "node 'special' of neck.2 at head.py:31" in message
    assert "Multinomial" not in message


def test_names_stay_text():
    model = parsed("(float[4] x) => (y) { y = Relu (x) }")
    model.graph.node[0].name = name = 'a")} \\ %arg0'
    assert name in steps(load(model))[0].source


def test_nodes_may_be_in_any_order():
    assert values(load("(float[1] x) => (y) { y = Neg (a)  a = Abs (x) }", {"x": [2.0]}))[0] == -2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{ y = Add (x, nowhere) }", "node 'Add -> y' .* reads 'nowhere'"),
        ("{ z = Neg (x) }", "nothing makes the output 'y'"),
        ("{ y = Neg (z)  z = Neg (y) }", "cycle"),
        ("{ y = Neg (x)  y = Abs (x) }", "two nodes make 'y'"),
        ("{ y = Add (x) }", "node 'Add -> y' .* is not valid"),
        ("{ y = MatMul (x, x) }", r"MatMul of \[2, 3\], \[2, 3\]"),
        ('{ y = Softmax <axis = "last"> (x) }', "is not valid"),
        ("{ y = Gelu (x) }", "opset 18 has no such op"),
        ('{ y = my.F (x) } <domain: "my", opset_import: ["my": 1]> F (a) => (b) { b = my.F (a) }', "call themselves"),
    ],
)
def test_invalid_models_are_errors(text, message):
    with pytest.raises(tensim.Error, match=r"model\.onnx.*" + message):
        load("(float[2,3] x) => (y) " + text)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "not an ONNX model"),
        (b"PK\x03\x04 some archive", "not an ONNX model"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (linear().SerializeToString()[:1000], "cut off"),
        (linear().SerializeToString().replace(b"rows", b"\xffows"), "not UTF-8"),
        (parsed("(float[1] x) => (y) { y = Neg (x) }", 999).SerializeToString(), "opset 999"),
    ],
    ids=["empty", "zip", "pointer", "truncated", "name", "future"],
)
def test_foreign_files_are_errors(contents, message):
    Path("model.onnx").write_bytes(contents)
    with pytest.raises(tensim.Error, match=r"model\.onnx.*" + message):
        import_model(Request("model.onnx"))


def test_the_command_shows_an_error_without_a_traceback():
    done = command("absent.onnx")
    assert done.returncode != 0
    assert "cannot read absent.onnx" in done.stderr
    assert "Traceback" not in done.stderr
