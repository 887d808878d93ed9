"""Names that are not ASCII, from each front end to each output."""

import json
import unicodedata

import jax
import numpy as np
import onnx
import pytest
import tensim
import torch
from torch import nn

NAMES = ["réseau", "注意力层", "परत", "e\u0301tage"]


@pytest.fixture
def model(tmp_path):
    """Each op has another size, so that it has its own row."""
    arguments = ", ".join(f"%a{place}: tensor<{32 * place + 32}x32xbf16>" for place in range(len(NAMES)))
    types = [f"tensor<{32 * place + 32}x32xbf16>" for place in range(len(NAMES))]
    lines = [
        f'%{place} = "ttir.relu"(%a{place}) : ({kind}) -> {kind} loc("{name}.0")'
        for place, (name, kind) in enumerate(zip(NAMES, types, strict=True))
    ]
    results = f"{', '.join(f'%{place}' for place in range(len(NAMES)))} : {', '.join(types)}"
    text = "\n".join([f"func.func @main({arguments}) -> ({', '.join(types)}) {{", *lines, f"return {results} }}"])
    (tmp_path / "模型é.mlir").write_text(text, encoding="utf-8")
    return "模型é.mlir"


def columns(text):
    wide = sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    return len(text) + wide - sum(unicodedata.category(each) == "Mn" for each in text)


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_names_reach_the_report_and_the_json(locale, model, command, tmp_path):
    report = command("run", model, "--json", "run.json", LC_ALL=locale)
    assert report.startswith("模型é on n150") and all(name in report for name in NAMES)
    fields = json.loads((tmp_path / "run.json").read_text())
    assert (fields["model"], [op["source"] for op in fields["ops"]]) == ("模型é", [f"{name}.0" for name in NAMES])


def test_names_reach_the_exports_and_generated_code(model, command, tmp_path):
    command("run", model, "--profile", "p.json")
    command("export", "p.json", "--perfetto", "trace")
    command("codegen", model, "--export-path", "python")
    command("codegen", model, "--export-path", "cpp", "--backend", "codegen_cpp")
    for file in ("trace", "python/main.py", "cpp/main.cpp"):
        assert [name for name in NAMES if name.encode() not in (tmp_path / file).read_bytes()] == [], file
    code = (tmp_path / "python/main.py").read_text(encoding="utf-8")
    assert "模型é" in code
    compile(code, "main.py", "exec")


def test_a_table_stays_aligned(model, command, tmp_path):
    for name in NAMES:
        (tmp_path / f"{name}.json").write_text('{"extends": "n150"}')
    report = command("sweep", model, "--device", ",".join(f"{name}.json" for name in NAMES), LC_ALL="C")
    rows = [line for line in report.splitlines() if ".json" in line and " us" in line][: len(NAMES)]
    assert len(rows) == len(NAMES)
    assert len({columns(row[: row.index(" us")]) for row in rows}) == 1


def test_what_would_drive_a_terminal_is_still_made_harmless(command, tmp_path):
    (tmp_path / "m.mlir").write_text(r"""!t = tensor<32x32xbf16>
        func.func @main(%a: !t) -> !t { %0 = "ttir.relu"(%a) : (!t) -> !t loc("a.\1B\C2\9B\E2\80\AE\FFb")
        return %0 : !t }""")
    assert json.loads(command("run", "m.mlir", "--json", "-"))["ops"][0]["source"] == "a.???b"


@pytest.mark.parametrize("name", [*NAMES, "किताब"])
def test_each_framework_keeps_them(name, command, tmp_path):
    layers = nn.Sequential()
    layers.add_module(name, nn.Linear(8, 8))
    assert tensim.profile(layers, torch.ones(2, 8)).ops[0].source == name

    jax.jit(jax.named_scope(name)(lambda x: x + x))(jax.device_put(np.ones(8, np.float32), jax.devices("tt")[0]))
    assert name in tensim.last_profile().ops[0].source

    x, y = (onnx.helper.make_tensor_value_info(each, onnx.TensorProto.FLOAT, [2]) for each in (name, "y"))
    graph = onnx.helper.make_graph([onnx.helper.make_node("Neg", [name], ["y"], name)], "main", [x], [y])
    onnx.save(onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 18)]), tmp_path / "m.onnx")
    np.savez(tmp_path / "in.npz", **{name: np.ones(2, np.float32)})
    assert name in json.loads(command("run", "m.onnx", "--inputs", "in.npz", "--json", "-"))["ops"][0]["source"]
