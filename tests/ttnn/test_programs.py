"""Generated Python on the mock device: TTNN must take every call, and give the tensor that the compiler planned."""

import json
import subprocess
import sys

import numpy as np
import pytest
from conftest import HERE, ROOT
from tensim import huggingface
from tensim.pytorch.calls import capture
from tensim.request import Request
from test_aten_ops import CASES, export_case
from test_mixtures import FORMS, Layer, routed
from test_serving import KINDS, small_model

GRAPHS = ROOT.parent / "shared/data/ttir"
MODELS = ["zoo:mnist", "zoo:resnet-50", "zoo:bert-base", "zoo:mobilenet-v2"]
MODELS += [*sorted(ROOT.glob("models/*.mlir")), *sorted(ROOT.glob("tests/compiler/graphs/*.mlir"))]
MODELS += sorted(GRAPHS.glob("llama_3_2_1b_*_layer.mlir"))


@pytest.fixture
def judge(real_python):
    def run(board, folders):
        command = [sys.executable, HERE / "watch.py", "simulated", board, *folders]
        subprocess.run(command, env={"PYTHONPATH": ROOT / "tests/python"}, check=True)
        real_python(board, HERE / "watch.py", "real", board, *folders)
        logs = {folder.name: json.loads((folder / "calls.json").read_text()) for folder in folders}
        calls = {f"{name}:{key}": call for name, log in logs.items() for key, call in log.items()}
        assert calls
        assert {key: call["fault"] for key, call in calls.items() if "fault" in call} == {}
        return calls.values()

    return run


@pytest.mark.parametrize("board", ["n150", "p150"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("model", MODELS, ids=lambda model: getattr(model, "stem", model))
def test_a_model_runs(model, level, board, judge, tmp_path):
    trace = ["--trace"] * ("language_ops" not in str(model))
    command = [ROOT / "build/bin/tensim", "codegen", model, level, "--device", board, *trace, "--export-path", tmp_path]
    subprocess.run(command, check=True)
    calls = judge(board, [tmp_path])
    # The compiler leaves this much beside each op's buffers.
    for call in calls:
        margin = 64 << 10 if {"GroupNorm", "Upsample"} & set(call["launches"]) else 8 << 10
        assert call["real_scratch"] - call["scratch"] <= margin, call


def test_block_formats_run(judge, tmp_path):
    for name, model in {"cnn": "zoo:resnet-50", "block": ROOT / "models/transformer_block.mlir"}.items():
        options = ["-O2", "--dtype", "bfp8", "--device", "p150", "--export-path", tmp_path / name]
        subprocess.run([ROOT / "build/bin/tensim", "codegen", model, *options], check=True)
    judge("p150", sorted(tmp_path.iterdir()))


def test_the_rarer_choices_run(judge, tmp_path):
    options = ["--overrides", HERE / "choices/pins.json", "--weight-dtype", "bfp8", "--export-path", tmp_path]
    subprocess.run([ROOT / "build/bin/tensim", "codegen", HERE / "choices/graph.mlir", "-O2", *options], check=True)
    judge("n150", [tmp_path])


def test_meshes_run(judge, tmp_path):
    block = ROOT / "models/transformer_block.mlir"
    np.savez(tmp_path / "inputs.npz", np.ones((256, 1024), np.float32), np.ones((8, 20), np.float32))
    runs = {
        "each": [ROOT / "tests/compiler/graphs/mesh/collectives.mlir", "--export-tensors", "--inputs", "inputs.npz"],
        "ring": [block, "--mesh", "1x8", "-O2"],
        "vendor": [GRAPHS / "llama_3_1_70b_tp_decode_layer.mlir"],
    }
    # With Ethernet dispatch the mock t3000 reports 8x8, and then refuses even a ReLU on the last row.
    board = ["--device", "t3000", "--grid", "8x7"]
    for name, words in runs.items():
        command = [ROOT / "build/bin/tensim", "codegen", *words, *board, "--export-path", name]
        subprocess.run(command, check=True, cwd=tmp_path)
        judge("t3000", [tmp_path / name])


def test_every_op_runs(judge, tmp_path):
    for name in CASES:
        export_case(name, tmp_path / name)
    judge("n150", sorted(tmp_path.iterdir()))


@pytest.mark.parametrize("board", ["n150", "p150", "t3000"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_served_model_runs(kind, board, judge, tmp_path):
    small_model(kind).config.save_pretrained(tmp_path / "model")
    steps = {"decode": (32, 600, True), "crowd": (140, 64, True), "prompt": (2, 75, False), "chunk": (2, 4200, False)}
    mesh = ["--mesh", "2x4", "--grid", "8x7"] * (board == "t3000")
    options = ["--device", board, *mesh, "-O0" if board == "p150" else "-O2", "--kv-dtype", "bfp8"]
    for name, (batch, seq, decode) in steps.items():
        request = Request(f"hf:{tmp_path}/model", batch=batch, seq=seq, decode=decode)
        (tmp_path / "step.mlir").write_text(huggingface.import_model(request).graph.text())
        command = [ROOT / "build/bin/tensim", "codegen", "step.mlir", *options, *["--trace"] * decode]
        subprocess.run([*command, "--export-path", name], check=True, cwd=tmp_path)
    judge(board, [tmp_path / name for name in steps])


@pytest.mark.parametrize(("form", "experts", "tokens", "mesh"), FORMS)
def test_each_form_of_experts_runs(form, experts, tokens, mesh, judge, tmp_path):
    layer = Layer(experts, 256, 128)
    graph = capture(form, layer, routed(layer, tokens, 2), None, values=False).graph
    (tmp_path / "layer.mlir").write_text(graph.text())
    board = ["p150"] if mesh == "1x1" else ["t3000", "--mesh", mesh, "--grid", "8x7"]
    command = [ROOT / "build/bin/tensim", "codegen", "layer.mlir", "-O2", "--weight-dtype", "bfp8", "--device", *board]
    subprocess.run([*command, "--export-path", form], check=True, cwd=tmp_path)
    judge(board[0], [tmp_path / form])
