"""Generated C++ against the functions that the wheel's library exports. Their headers are in no package."""

import re
import subprocess

import numpy as np
import pytest
from conftest import HERE, ROOT
from test_aten_ops import CASES, export_case

THREE = "std::tuple<ttnn::Tensor, ttnn::Tensor, ttnn::Tensor>"
# A symbol does not say what its function returns.
RETURNS = {
    **dict.fromkeys(["max_pool2d", "topk", "sort"], "std::vector<ttnn::Tensor>"),
    **dict.fromkeys(["conv2d", "conv_transpose2d"], "std::variant<ttnn::Tensor, int>"),
    "split_query_key_value_and_split_heads": THREE,
    **dict.fromkeys(["nlp_create_qkv_heads", "nlp_create_qkv_heads_decode"], THREE),
    "get_device_tensors": "std::vector<ttnn::Tensor>",
    "open_mesh_device": "std::shared_ptr<ttnn::MeshDevice>",
    "begin_trace_capture": "ttsl::StrongType<unsigned, tt::tt_metal::distributed::MeshTraceIdTag>",
}


@pytest.fixture(scope="module")
def symbols(package):
    listing = subprocess.check_output(["nm", "-DC", "--defined-only", package / "build/lib/_ttnncpp.so"], text=True)
    return re.findall(r"^\w+ [TW] (?:ttnn::Tensor )?(ttnn::[\w:]+)(<int>)?\(([^()\n]*)\)$", listing, re.MULTILINE)


def parameters(text):
    """Whatever follows an optional one has a default, as does a number near the end."""
    parts = []
    for piece in text.split(", "):
        is_inside = parts and parts[-1].count("<") > parts[-1].count(">")
        parts.append(f"{parts.pop()}, {piece}" if is_inside else piece)
    first = next((at for at, part in enumerate(parts) if part.startswith("std::optional") or at > 2), len(parts))
    needed = [at + 1 for at, part in enumerate(parts) if re.fullmatch(r".*(?<! const)&|ttnn::Tensor const&", part)]
    return ", ".join(part + " = {}" * (at >= max([first, *needed])) for at, part in enumerate(parts))


def declarations(source, symbols, types):
    called = set(re.findall(r"(ttnn::[\w:]+)(?:<int>)?\(", source))
    lines = {}
    for name, template, text in symbols:
        if name in called and "::Tensor::" not in name:
            for used in re.findall(r"\b(?:tt|ttnn)::[\w:]+", text):
                space, _, kind = used.rpartition("::")
                if not re.search(rf"(struct|class) {kind}\b", types):
                    lines[f"namespace {space} {{ struct {kind} {{}}; }}"] = None
            space, _, function = name.rpartition("::")
            head = "template <typename> " * bool(template) + RETURNS.get(function, "ttnn::Tensor")
            lines[f"namespace {space} {{ {head} {function}({parameters(text)}); }}"] = None
    return "\n".join(sorted(lines, key=lambda line: "struct" not in line))


def check(folder, symbols):
    source = (folder / "main.cpp").read_text()
    functions = ", ".join(sorted(set(re.findall(r"UnaryOpType::(\w+)", source))))
    types = (HERE / "mock/types.h").read_text().replace("UNARY_OP_TYPES", functions).replace("#pragma once", "")
    text = types + declarations(source, symbols, types) + re.sub(r'#include "(ttnn|tt-metalium)/.*', "", source)
    (folder / "checked.cpp").write_text(text)
    done = subprocess.run(
        ["clang++-22", "-std=c++20", "-fsyntax-only", folder / "checked.cpp"], capture_output=True, text=True
    )
    assert done.returncode == 0, "\n".join(re.findall(r"error: .*\n.*", done.stderr))


@pytest.mark.parametrize(
    "model", [*ROOT.glob("models/*.mlir"), *ROOT.glob("tests/compiler/graphs/*.mlir")], ids=lambda path: path.stem
)
def test_a_models_calls_compile(model, symbols, tmp_path):
    options = ["-O2", "--backend", "codegen_cpp", *["--trace"] * (model.stem != "language_ops")]
    subprocess.run([ROOT / "build/bin/tensim", "codegen", model, *options, "--export-path", tmp_path], check=True)
    check(tmp_path, symbols)


def test_a_bias_in_a_block_format_compiles(symbols, tmp_path):
    options = ["-O1", "--weight-dtype", "bfp8", "--backend", "codegen_cpp", "--export-path", tmp_path]
    subprocess.run([ROOT / "build/bin/tensim", "codegen", ROOT / "models/small_cnn.mlir", *options], check=True)
    assert "from_device" in (tmp_path / "main.cpp").read_text()
    check(tmp_path, symbols)


def test_the_rarer_choices_compile(symbols, tmp_path):
    options = ["--overrides", HERE / "choices/pins.json", "--backend", "codegen_cpp", "--export-path", tmp_path]
    subprocess.run([ROOT / "build/bin/tensim", "codegen", HERE / "choices/graph.mlir", "-O2", *options], check=True)
    assert "minimal_matmul(" in (tmp_path / "main.cpp").read_text()
    check(tmp_path, symbols)


def test_a_meshs_calls_compile(symbols, tmp_path):
    model = ROOT / "tests/compiler/graphs/mesh/collectives.mlir"
    np.savez(tmp_path / "inputs.npz", np.ones((256, 1024), np.float32), np.ones((8, 20), np.float32))
    options = ["--device", "t3000", "--backend", "codegen_cpp", "--export-tensors", "--inputs", tmp_path / "inputs.npz"]
    subprocess.run([ROOT / "build/bin/tensim", "codegen", model, *options, "--export-path", tmp_path], check=True)
    check(tmp_path, symbols)


@pytest.mark.parametrize("name", CASES)
def test_each_ops_call_compiles(name, symbols, tmp_path):
    export_case(name, tmp_path, "codegen_cpp")
    check(tmp_path, symbols)
