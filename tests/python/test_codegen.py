"""Generated TTNN programs: their folder, and their values and times when they run on tensim.ttnn."""

import ast
import json
import runpy
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest
import tensim
import torch
from tensim import ttnn
from tensim.profiles import Call
from test_aten_ops import CASES, export_case
from torch import nn

ROOT = Path(__file__).parents[2]
MLP = ROOT / "models/mlp.mlir"


@pytest.fixture
def simulate(monkeypatch):
    """Runs a generated program in this process, and gives its outputs and its profile."""

    def run(folder):
        monkeypatch.setitem(sys.modules, "ttnn", ttnn)
        monkeypatch.setattr(sys, "argv", ["main.py"])
        runpy.run_path(str(folder / "main.py"), run_name="__main__")
        count = len(list((folder / "outputs").iterdir()))
        return [np.load(folder / f"outputs/output_{index}.npy") for index in range(count)], ttnn.profile()

    return run


@pytest.mark.parametrize("name", CASES)
def test_each_op_gives_the_same_through_its_ttnn_call(name, tmp_path, simulate):
    program, expected = export_case(name, tmp_path)
    outputs, profile = simulate(tmp_path)
    for output, wanted in zip(outputs, expected, strict=True):
        np.testing.assert_array_equal(output, wanted, strict=True)
    assert profile.kernel_ns == pytest.approx(Call(name, [program]).profile().kernel_ns)


def random_inputs(model, path):
    header = model.read_text().split("func.func")[1].split(") ->")[0]
    shapes = [[int(size) for size in text.split(">")[0].split("x")[:-1]] for text in header.split("tensor<")[1:]]
    random = np.random.default_rng(0)
    np.savez(path, *(random.normal(0, 0.1, shape).astype(np.float32) for shape in shapes))


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("small_cnn", ["-O2", "--trace"]),
        ("small_cnn", ["-O1", "--weight-dtype", "bfp8", "--device", "p150"]),
        ("decode_mlp", ["-O2", "--weight-dtype", "bfp4", "--device", "p150"]),
        ("transformer_block", ["-O2", "--trace"]),
        ("mlp", ["--no-const-eval", "--dtype", "bfp8", "--fp32-dest-acc", "off"]),
    ],
)
def test_a_model_keeps_its_values_and_its_time(model, options, command, tmp_path, simulate):
    path = ROOT / f"models/{model}.mlir"
    random_inputs(path, tmp_path / "in.npz")
    command("run", path, *options, "--inputs", "in.npz", "--save-outputs", "expected", "--json", "run.json")
    command("codegen", path, *options, "--inputs", "in.npz", "--export-path", "out")
    tensim.set_compile_options({"device": "p150" if "p150" in options else "n150"})
    (output,), profile = simulate(tmp_path / "out")
    report = json.loads((tmp_path / "run.json").read_text())
    np.testing.assert_array_equal(output, np.load(tmp_path / "expected/output_0.npy"))
    assert (profile.kernel_ns, profile.total_ns) == pytest.approx((report["kernel_ns"], report["total_ns"]))


def test_minimal_matmul_gives_a_matmuls_values(command, tmp_path, simulate):
    (tmp_path / "pins.json").write_text(json.dumps({"ops": [{"match": "*", "config": {"variant": "minimal"}}]}))
    random_inputs(MLP, tmp_path / "in.npz")
    command("run", MLP, "--inputs", "in.npz", "--save-outputs", "expected")
    command("codegen", MLP, "--overrides", "pins.json", "--inputs", "in.npz", "--export-path", "out")
    assert "ttnn.experimental.minimal_matmul(" in (tmp_path / "out/main.py").read_text()
    tensim.set_compile_options({"device": "n150"})
    (output,), _ = simulate(tmp_path / "out")
    expected = np.load(tmp_path / "expected/output_0.npy")
    np.testing.assert_allclose(output, expected, atol=0.02 * np.abs(expected).max())


@pytest.mark.parametrize("options", [{"optimization_level": 2}, {"optimization_level": 1, "dtype": "bfp8"}, {}])
def test_convolutions_with_folded_norms_keep_their_values(options, tmp_path, simulate):
    torch.manual_seed(0)
    layers = [nn.Conv2d(32, 64, 1), nn.Conv2d(64, 8, 3, groups=2), nn.ConvTranspose2d(8, 16, 3, 2, groups=2)]
    model = nn.Sequential(*(each for conv in layers for each in (conv, nn.BatchNorm2d(conv.out_channels), nn.ReLU6())))
    for norm in model[1::3]:
        norm.weight.data.uniform_(0.5, 2)
    export = {"backend": "codegen_py", "export_path": tmp_path, "export_tensors": True}
    expected = torch.compile(model.eval().bfloat16(), backend="tt", options=options | export)(
        torch.randn(2, 32, 8, 8).bfloat16()
    )
    (output,), profile = simulate(tmp_path)
    np.testing.assert_array_equal(output, expected.detach().float())
    assert profile.kernel_ns == pytest.approx(tensim.last_profile().kernel_ns)


def test_without_tensors_it_uses_ones(command, tmp_path, simulate):
    (
        tmp_path / "m.mlir"
    ).write_text("""func.func @main(%a: tensor<4x8xbf16>, %b: tensor<8x2xbf16>) -> tensor<4x2xbf16> {
      %0 = "ttir.matmul"(%a, %b) : (tensor<4x8xbf16>, tensor<8x2xbf16>) -> tensor<4x2xbf16>
      return %0 : tensor<4x2xbf16>
    }""")
    command("codegen", "m.mlir", "--export-path", "out")
    assert not list((tmp_path / "out/tensors").iterdir())
    assert simulate(tmp_path / "out")[0][0].tolist() == [[8, 8]] * 4


@pytest.mark.parametrize(
    ("backend", "own"), [("codegen_py", {"main.py"}), ("codegen_cpp", {"main.cpp", "CMakeLists.txt"})]
)
def test_the_folder_keeps_its_other_files(backend, own, command, tmp_path):
    out = tmp_path / "out"
    (out / "irs").mkdir(parents=True)
    (out / "irs/notes.txt").write_text("mine")
    for _ in range(2):
        command("codegen", MLP, "--backend", backend, "--export-path", out)
    assert {path.name for path in out.iterdir()} == {"run", "irs", "tensors", *own}
    assert (out / "irs/notes.txt").read_text() == "mine"
    assert "ttir.linear" in (out / "irs/ttir.mlir").read_text()
    assert "plan.linear" in (out / "irs/ttnn.mlir").read_text()


def test_it_overwrites_nothing_that_it_did_not_write(command, tmp_path):
    (tmp_path / "main.py").write_text("mine")
    assert "main.py is there already" in command("codegen", MLP, "--export-path", ".", status=1)
    assert [path.name for path in tmp_path.iterdir()] == ["main.py"]
    (tmp_path / "out/irs").mkdir(parents=True)
    (tmp_path / "out/irs/ttir.mlir").write_text(MLP.read_text())
    assert "already uses that file" in command("codegen", "out/irs/ttir.mlir", "--export-path", "out", status=1)


def test_an_export_path_is_needed(command):
    assert "--export-path is required" in command("codegen", MLP, status=2)
    with pytest.raises(tensim.Error, match="codegen_py needs export_path"):
        tensim.set_compile_options({"backend": "codegen_py"})


def test_the_run_script_works_from_any_folder(command, tmp_path):
    command("codegen", MLP, "--export-path", "a 'folder' $HOME")
    done = subprocess.run(
        [tmp_path / "a 'folder' $HOME/run", "x y"],
        env={"PYTHON": "/bin/echo", "PATH": "/bin"},
        capture_output=True,
        text=True,
    )
    assert done.stdout == f"{tmp_path}/a 'folder' $HOME/main.py x y\n"


@pytest.mark.parametrize(
    "name", ['../../x"]\nimport evil #', '"""; evil() \\', "*/ evil(); //\r", "class", "é@forward@"]
)
def test_names_stay_names(name, command, tmp_path, simulate):
    text = "".join(f"\\{byte:02X}" for byte in name.encode())
    (tmp_path / 'm"\n.mlir').write_text(f"""
    func.func @main(%a: tensor<4xbf16> {{ttir.name = "{text}"}}) -> tensor<4xbf16> {{
      %0 = "ttir.neg"(%a) : (tensor<4xbf16>) -> tensor<4xbf16> loc("{text}"("{text}":1:1))
      return %0 : tensor<4xbf16>
    }}""")
    np.save(tmp_path / "in.npy", np.arange(4, dtype=np.float32))
    for backend in ("codegen_py", "codegen_cpp"):
        command("codegen", 'm"\n.mlir', "--backend", backend, "--inputs", "in.npy", "--export-path", "deep/out")
    out = tmp_path / "deep/out"
    assert [path.parent for path in (tmp_path / "deep").rglob("*.npy")] == [out / "tensors"]
    assert "'evil'" not in ast.dump(ast.parse((out / "main.py").read_text()))
    lines = (out / "main.cpp").read_text().splitlines()
    assert not [line for line in lines if "evil(" in line.split("//")[0] or line.endswith("\\")]
    assert simulate(out)[0][0].tolist() == [0, -1, -2, -3]


def test_a_trace_cannot_hold_the_hosts_work(command):
    error = command(
        "codegen", ROOT / "tests/compiler/graphs/language_ops.mlir", "--trace", "--export-path", "out", status=1
    )
    assert "ttnn.slice (slice): the host reads a position from the device in each iteration" in error


def test_what_a_trace_cannot_hold_is_listed(tmp_path):
    options = {"backend": "codegen_py", "export_path": tmp_path, "enable_trace": True, "enable_const_eval": False}

    def model(x):
        x = x * torch.arange(2)
        return x + torch.arange(3, 5)

    with pytest.raises(tensim.Error, match=r"(?s)a trace cannot hold.*a trace cannot hold"):
        torch.compile(model, backend="tt", options=options)(torch.ones(2, 2))
    assert not list(tmp_path.iterdir())


def test_each_graph_of_a_torch_model_gets_a_folder(tmp_path, simulate):
    def model(x):
        x = x + 1
        torch._dynamo.graph_break()
        return x * 3

    options = {"backend": "codegen_py", "export_path": tmp_path, "export_tensors": True}
    with pytest.warns(UserWarning, match="runs on the host"):
        assert torch.compile(model, backend="tt", options=options)(torch.ones(2)).tolist() == [6, 6]
    assert [simulate(folder)[0][0].tolist() for folder in (tmp_path, tmp_path / "graph_2")] == [[2, 2], [6, 6]]


def test_jax_exports_too(tmp_path, simulate):
    options = {"backend": "codegen_py", "export_path": str(tmp_path), "export_tensors": True}
    x = jax.device_put(np.arange(3, dtype=np.float32), jax.devices("tt")[0])
    jax.jit(lambda x: x * x, compiler_options=options)(x).block_until_ready()
    assert simulate(tmp_path)[0][0].tolist() == [0, 1, 4]
