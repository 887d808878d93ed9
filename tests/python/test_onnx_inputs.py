"""What an ONNX model takes from outside: inputs with defaults, and data files behind links."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import tensim
from tensim.compiled_graph import CompiledGraph
from tensim.onnx import import_model
from tensim.options import Options
from tensim.request import Request

X, GAIN, SHIFT = np.float32([[1, 2, 3], [4, 5, 6], [7, 8, 9]])
WEIGHT = np.arange(3 * 512, dtype=np.float32).reshape(3, 512)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parsed(text):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 18]> main {text}')


def result(model, *ordered, **named):
    np.savez("inputs.npz", *ordered, **named)
    imported = import_model(Request(str(model), "inputs.npz", values=True))
    return CompiledGraph(imported.graph, Options()).run(imported.inputs, exact=True)[0]


@pytest.fixture
def affine():
    inputs = "float[3] gain = {2, 2, 2}, float[3] x, float[3] shift = {1, 1, 1}"
    onnx.save(parsed(f"({inputs}) => (float[3] y) {{ t = Mul (x, gain) y = Add (t, shift) }}"), "affine.onnx")
    return "affine.onnx"


@pytest.mark.parametrize("given", [{}, {"gain": GAIN}, {"shift": SHIFT}, {"gain": GAIN, "shift": SHIFT}])
def test_a_given_input_replaces_its_default(affine, given):
    (expected,) = onnxruntime.InferenceSession(affine).run(None, {"x": X, **given})
    np.testing.assert_array_equal(result(affine, x=X, **given), expected)


def test_tensors_in_order_are_all_the_inputs_or_those_without_a_default(affine):
    np.testing.assert_array_equal(result(affine, GAIN, X, SHIFT), X * GAIN + SHIFT)
    np.testing.assert_array_equal(result(affine, X), X * 2 + 1)
    with pytest.raises(tensim.Error, match="holds arr_1, and the model has no such input"):
        result(affine, GAIN, X)


def test_a_misspelt_name_does_not_leave_the_default_in_use(affine):
    with pytest.raises(tensim.Error, match=r"holds gian, and the model has no such input.*gain, shift"):
        result(affine, x=X, gian=GAIN)


def test_a_tensor_that_no_input_could_take_is_named(affine, capfd):
    result(affine, x=X, gain=GAIN, shift=SHIFT, labels=X)
    assert "holds labels, and the model has no such input" in capfd.readouterr().err


def save_product(path, location="model.onnx_data"):
    model = parsed("(float[3] x) => (y) { y = MatMul (x, weight) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(WEIGHT, "weight"))
    onnx.external_data_helper.set_external_data(weight := model.graph.initializer[0], location)
    weight.ClearField("raw_data")
    path.write_bytes(model.SerializeToString())


@pytest.fixture
def cached():
    """As huggingface_hub lays it out."""
    folder, blobs = Path("hub/models--org--name/snapshots/1234/onnx"), Path("hub/models--org--name/blobs")
    folder.mkdir(parents=True)
    blobs.mkdir()
    save_product(blobs / "aa")
    (blobs / "bb").write_bytes(WEIGHT.tobytes())
    (folder / "model.onnx").symlink_to("../../../blobs/aa")
    (folder / "model.onnx_data").symlink_to("../../../blobs/bb")
    return folder / "model.onnx"


def test_data_in_the_hugging_face_cache_is_read(cached):
    np.testing.assert_array_equal(result(cached, X), X @ WEIGHT)


def test_so_is_a_blob_that_repositories_share(cached):
    Path("hub/blobs/cc").mkdir(parents=True)
    (blob := Path("hub/models--org--name/blobs/bb")).rename("hub/blobs/cc/ccdd")
    blob.symlink_to("../../blobs/cc/ccdd")
    np.testing.assert_array_equal(result(cached, X), X @ WEIGHT)


@pytest.mark.parametrize("location", ["../../../blobs/bb", "{outside}", "file_link", "folder_link/private"])
def test_a_model_cannot_name_a_file_outside_its_folder(cached, location):
    (outside := Path("private").absolute()).write_bytes(WEIGHT.tobytes())
    (cached.parent / "file_link").symlink_to(outside)
    (cached.parent / "folder_link").symlink_to(outside.parent)
    save_product(cached, location.format(outside=outside))
    with pytest.raises(tensim.Error, match=r"in the model's folder: (its path leaves|it is a link to a file outside)"):
        result(cached, X)
