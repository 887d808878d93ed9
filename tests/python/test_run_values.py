"""`tensim run` on saved programs, and with --inputs, --save-outputs and --pcc."""

import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import tensim
import torch
from torch import nn

MODELS = Path(__file__).parents[2] / "models"
SUBTRACT = """func.func @main(%a: tensor<2x3xTYPE> {ttir.name = "left"}, %b: tensor<2x3xTYPE>) -> tensor<2x3xTYPE> {
  %0 = "ttir.subtract"(%a, %b) : (tensor<2x3xTYPE>, tensor<2x3xTYPE>) -> tensor<2x3xTYPE>
  return %0 : tensor<2x3xTYPE>
}"""
A, B = np.arange(6, dtype=np.float32).reshape(2, 3), np.ones((2, 3), np.float32)


@pytest.fixture
def subtract(tmp_path, command):
    def run(element="bf16", status=0):
        (tmp_path / "m.mlir").write_text(SUBTRACT.replace("TYPE", element))
        text = command("run", "m.mlir", "--inputs", "in.npz", "--save-outputs", "out/deep", status=status)
        return text if status else np.load(tmp_path / "out/deep/output_0.npy")

    return run


@pytest.mark.parametrize(
    "save",
    [
        lambda path: np.savez(path, A, B),
        lambda path: np.savez_compressed(path, arg1=B, left=A, unused=B),
        lambda path: np.savez(path, np.asfortranarray(A), B.astype(">f8")),
        lambda path: np.savez(path, A.astype(np.float16), B.astype(bool)),
        lambda path: safetensors.torch.save_file(
            {"left": torch.tensor(A).bfloat16(), "arg1": torch.tensor(B)}, path, {"a": "b"}
        ),
    ],
)
def test_inputs_as_people_save_them(save, subtract, tmp_path):
    save(tmp_path / "in.npz")
    result = subtract()
    assert result.dtype == np.float32 and np.array_equal(result, A - B)


def test_outputs_keep_their_integer_type(subtract, tmp_path):
    large = A.astype(np.int64) + 2**30
    np.savez(tmp_path / "in.npz", large, B.astype(np.int8))
    result = subtract("i64")
    assert result.dtype == np.int64 and np.array_equal(result, large - 1)


FRACTIONAL = (64).to_bytes(8, "little") + b'{"a":{"dtype":"F32","shape":[],"data_offsets":[0,1e308]}}'.ljust(64)


def cut_off(save):
    def damaged(path):
        save(path)
        path.write_bytes(path.read_bytes()[:-9])

    return damaged


@pytest.mark.parametrize(
    ("save", "element", "message"),
    [
        (lambda path: None, "f32", "No such file"),
        (lambda path: path.write_text("1,2,3\n4,5,6\n"), "f32", "not an npz, npy or safetensors file"),
        (cut_off(lambda path: np.savez(path, A, B)), "f32", "cut off"),
        (cut_off(lambda path: safetensors.torch.save_file({"left": torch.tensor(A)}, path)), "f32", "cut off"),
        (lambda path: path.write_bytes(FRACTIONAL), "f32", "/data_offsets/1 should be a whole number"),
        (lambda path: torch.save(torch.ones(2), path), "f32", "no npz file"),
        (lambda path: np.savez(path, left=A, right=B), "f32", "no tensor for arg1. It holds left, right"),
        (lambda path: np.savez(path, A.T, B), "f32", "left should have the shape [2, 3], not [3, 2]"),
        (lambda path: np.savez(path, A, B), "i32", "left should hold integers"),
        (lambda path: np.savez(path, A, np.array(["text"])), "f32", "arr_1: its type is <U4"),
    ],
)
def test_bad_inputs_are_named_and_nothing_is_written(save, element, message, subtract, tmp_path):
    save(tmp_path / "in.npz")
    error = subtract(element, status=1)
    assert "in.npz" in error and message in error
    assert not (tmp_path / "out").exists()


def test_values_need_inputs_and_a_folder(command, tmp_path):
    assert "need --inputs" in command("run", MODELS / "mlp.mlir", "--pcc", status=1)
    (tmp_path / "file").touch()
    assert "not a folder" in command("run", MODELS / "mlp.mlir", "--save-outputs", "file/out", status=1)


def test_a_missing_python_is_named(command):
    assert "TENSIM_PYTHON" in command("run", "m.pt2", status=1, TENSIM_PYTHON="/no/python")


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2))
        self.head = nn.Linear(8 * 3 * 3, 10)
        self.register_buffer("calls", torch.zeros(1))

    def forward(self, image, scale):
        self.calls += 1
        return self.head(self.features(image).flatten(1)) * scale + self.calls


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    torch.manual_seed(0)
    model, path = Net().eval(), tmp_path_factory.mktemp("saved") / "net.pt2"
    shapes = ({0: torch.export.Dim("batch", max=64)}, None)
    torch.export.save(torch.export.export(model, (torch.randn(2, 3, 8, 8), 2), dynamic_shapes=shapes), path)
    return model, path


def test_a_saved_program_gives_values_and_time(saved, command, tmp_path):
    model, path = saved
    image = torch.randn(5, 3, 8, 8)
    np.savez(tmp_path / "in.npz", image=image)
    report = command("run", path, "--inputs", "in.npz", "--save-outputs", ".", "--pcc", "--json", "run.json")
    assert tensim.pcc(np.load(tmp_path / "output_0.npy"), model(image, 2)) > 0.999
    run = json.loads((tmp_path / "run.json").read_text())
    assert run["batch"] == 5 and 0.999 < run["pcc"]["outputs"][0] < 1
    assert {"features.0", "head"} <= {op["source"] for op in run["ops"]}
    assert "Where PCC drops most" in report


def test_a_saved_program_takes_a_batch_within_its_range(saved, command):
    assert "at batch 16" in command("run", saved[1], "--batch", 16)
    assert "exported for" in command("run", saved[1], "--batch", 65, status=1)


def test_a_file_that_is_no_program_is_refused(command, tmp_path):
    torch.save(nn.Linear(2, 2).state_dict(), tmp_path / "weights.pt2")
    error = command("run", "weights.pt2", status=1)
    assert "weights.pt2" in error and "Traceback" not in error
