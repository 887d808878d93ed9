"""What level 0 shares with TT-XLA's: its fusions, `ttnn_default`, and a weight's own format."""

import json
from pathlib import Path

import jax
import numpy as np
import pytest
import tensim
import torch
from test_fusions import GRAPHS, fusion_of
from torch import nn

BLOCK = Path(__file__).parents[2] / "models/transformer_block.mlir"
# From tt-mlir's TTIRFusing.cpp, TTNNFusing.cpp and TTIRToTTNN.cpp, without the patterns that need its optimizer.
AT_EVERY_LEVEL = {"gelu", "silu", "relu", "softmax", "rms-norm", "attention", "grouped-heads", "decode-attention"}
AT_EVERY_LEVEL |= {"bias", "qkv", "heads", "activation", "relu6", "hardsigmoid", "mish"}


@pytest.fixture
def result(command, tmp_path):
    def run(*words):
        command(*words, "--json", "out.json")
        return json.loads((tmp_path / "out.json").read_text())

    return run


def made(explained):
    return {each["fusion"] for each in explained["fusions"] if each["made"]}


def calls(run):
    return [op["ttnn_op"].rpartition(".")[2] for op in run["ops"]]


def test_level_0_makes_tt_mlirs_fusions_and_no_others(result, tmp_path):
    found = set()
    for text in (text for name, text in GRAPHS.items() if fusion_of(name)):
        # tt-mlir gives a matmul no ReLU.
        (tmp_path / "graph.mlir").write_text(text.replace('"ttir.relu"(%product)', '"ttir.sigmoid"(%product)'))
        result("run", "graph.mlir", "--profile", "saved.json")
        found |= {name for op in json.loads((tmp_path / "saved.json").read_text())["ops"] for name in op["fusions"]}
    assert found == AT_EVERY_LEVEL


def test_each_fusion_has_its_record_its_saving_and_its_switch(result, tmp_path):
    (tmp_path / "graph.mlir").write_text(GRAPHS["attention_with_scale_and_mask"])
    fused, unfused = (result("explain", "graph.mlir", *off) for off in ((), ("--no-fusion", "attention")))
    assert made(fused) == {"attention"}
    assert fused["saved_ns"]["attention"] == pytest.approx(unfused["total_ns"] - fused["total_ns"])
    assert [(each["fusion"], each["reason"]) for each in unfused["fusions"]] == [("attention", "it is switched off")]


def test_no_fusion_all_gives_the_raw_graph_at_any_level(result, tmp_path):
    (tmp_path / "graph.mlir").write_text(GRAPHS["silu_from_sigmoid"])
    assert calls(result("run", "graph.mlir")) == ["silu"]
    for level in ("-O0", "-O1", "-O2"):
        assert calls(result("run", "graph.mlir", level, "--no-fusion", "all")) == ["sigmoid", "multiply"]
    rows = result("sweep", "graph.mlir", "--no-fusion", "none,all")["rows"]
    assert rows[0]["total_ns"] < rows[1]["total_ns"]


@pytest.mark.parametrize(("activation", "is_fused"), [(nn.GELU, True), (nn.SiLU, True), (nn.ReLU, False)])
def test_a_matmul_takes_the_activations_that_tt_mlir_gives_it(activation, is_fused):
    model = nn.Sequential(nn.Linear(64, 64), activation()).bfloat16()
    x = torch.empty(64, 64, dtype=torch.bfloat16)
    assert ({op.ttnn_op for op in tensim.profile(model, (x,)).ops} == {"ttnn.linear"}) == is_fused
    assert len({op.ttnn_op for op in tensim.profile(model, (x,), disabled_fusions="all").ops}) == 2


def bounded(x, top):
    return torch.minimum(x.relu(), torch.full_like(x, top))


def softplus_below(x, threshold):
    return torch.where(x > threshold, x, x.exp().log1p())


FROM_PARTS = {
    "relu6": (lambda x: bounded(x, 6), "relu6"),
    "relu6, capped first": (lambda x: x.clamp_max(6).clamp_min(0), "relu6"),
    "relu5": (lambda x: bounded(x, 5), None),
    "hardsigmoid": (lambda x: bounded(x + 3, 6) / 6, "hardsigmoid"),
    "hardsigmoid by a product": (lambda x: nn.functional.relu6(3 + x) * (1 / 6), "hardsigmoid"),
    "another shift": (lambda x: nn.functional.relu6(x + 2) / 6, None),
    "mish": (lambda x: x * nn.functional.softplus(x).tanh(), "mish"),
    "mish by a logarithm": (lambda x: (1 + x.exp()).log().tanh() * x, "mish"),
    "mish with a threshold": (lambda x: x * softplus_below(x, 20).tanh(), "mish"),
    "a low threshold": (lambda x: x * softplus_below(x, 0.5).tanh(), None),
}


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
@pytest.mark.parametrize("name", FROM_PARTS)
def test_activations_from_their_parts(name, dtype):
    function, call = FROM_PARTS[name]
    x = torch.linspace(-30, 30, 1024).reshape(32, 32).to(dtype)
    torch.compiler.reset()
    computed = torch.compile(function, backend="tt")(x)
    torch.testing.assert_close(computed.double(), function(x.double()), rtol=0.02, atol=0.01)
    found = [op.ttnn_op for op in tensim.last_profile().ops]
    assert found == [f"ttnn.{call}"] if call else len(found) > 1


class Branches(nn.ModuleList):
    def forward(self, x):
        return torch.cat([layer(x) for layer in self], -1)


@pytest.mark.parametrize(("widths", "products"), [([64, 64], 2), ([32, 96, 64, 64], 1), ([32] * 7, 1)])
def test_three_or_more_products_of_one_input_are_joined(widths, products):
    torch.manual_seed(0)
    model = Branches(nn.Linear(64, width) for width in widths).requires_grad_(False)
    x = torch.randn(32, 64)
    torch.compiler.reset()
    torch.testing.assert_close(torch.compile(model, backend="tt")(x), model(x), rtol=0, atol=0.02)
    assert sum(op.name == "Matmul" for op in tensim.last_profile().ops) == products


@pytest.mark.parametrize(
    ("graph", "call"),
    [
        ("llama_3_2_1b_prefill_layer", "scaled_dot_product_attention"),
        ("llama_3_2_1b_decode_layer", "scaled_dot_product_attention_decode"),
        ("bert_encoder_layer", "scaled_dot_product_attention"),
    ],
)
def test_published_graphs_reach_the_attention_ops(graph, call, result, published):
    assert call in calls(result("run", published(f"ttir/{graph}.mlir")))


class Layers(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.linear, self.norm = nn.Conv2d(32, 32, 1), nn.Linear(32, 32), nn.LayerNorm(32)

    def forward(self, x):
        x = self.norm(self.linear(self.conv(x))).softmax(-1)
        return nn.functional.scaled_dot_product_attention(x, x, x).sum(-1)


# As ttnn 0.81.1 launches each op when it is given no compute config.
@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize(("device", "highest"), [("n150", "HiFi3"), ("p150", "HiFi4")])
def test_ttnn_default_gives_each_op_its_own_fidelity(device, highest, level):
    x = torch.empty(1, 32, 32, 32, dtype=torch.bfloat16)
    options = {"device": device, "optimization_level": level, "math_fidelity": "ttnn_default"}
    ops = tensim.profile(Layers().bfloat16(), (x,), **options).ops
    assert {(op.ttnn_op.rpartition(".")[2], op.fidelity) for op in ops if op.fidelity} == {
        ("linear" if level else "conv2d", "HiFi4"),  # A 1x1 convolution keeps its fidelity as a matmul.
        *[("linear", "HiFi2"), ("layer_norm", "HiFi4"), ("softmax", highest)],
        *[("scaled_dot_product_attention", "HiFi2"), ("sum", highest)],
    }


def test_ttnn_default_follows_a_matmuls_formats():
    def fidelities(kind, **options):
        model = nn.Sequential(*(nn.Linear(64, 64, bias=False, dtype=kind) for _ in range(2)))
        ops = tensim.profile(model, (torch.empty(64, 64, dtype=kind),), math_fidelity="ttnn_default", **options).ops
        return [op.fidelity for op in ops if op.fidelity]

    assert fidelities(torch.float32) == ["HiFi3", "HiFi3"]
    assert fidelities(torch.bfloat16, dtype="bfp8") == ["HiFi2", "LoFi"]
    assert fidelities(torch.float32, overrides=[{"match": "*1:matmul", "weight_dtype": "bfp8"}]) == ["HiFi3", "HiFi2"]


def test_ttnn_default_through_the_other_doors(command, result, tmp_path):
    option = ("--math-fidelity", "ttnn_default")
    run = result("run", BLOCK, *option, "--profile", "saved.tensim")
    assert {op["fidelity"] for op in run["ops"] if op["name"] == "Matmul"} == {"HiFi2"}
    assert "TTNN's fidelities" in str(tensim.Profile.load(tmp_path / "saved.tensim"))
    assert result("sweep", BLOCK, "--math-fidelity", "HiFi4,ttnn_default")["rows"][1]["total_ns"] == run["total_ns"]
    command("codegen", BLOCK, *option, "--export-path", "program")
    assert "ttnn.MathFidelity.HiFi2" in (tmp_path / "program/main.py").read_text()
    x = jax.device_put(np.ones((32, 32), jax.numpy.bfloat16), jax.devices("tt")[0])
    jax.jit(lambda x: x @ x, compiler_options={"math_fidelity": "ttnn_default"})(x).block_until_ready()
    assert [op.fidelity for op in tensim.last_profile().ops] == ["HiFi2"]


def projections(*own_formats):
    weight = "tensor<64x64xbf16>"
    arguments = [
        f'%w{index}: {weight} {{ttcore.argument_type = #ttcore.argument_type<parameter>, ttir.name = "{name}.weight"'
        + (f', ttcore.weight_dtype = "{own}"}}' if own else "}")
        for index, (name, own) in enumerate(zip("qkv", own_formats, strict=True))
    ]
    products = [f'%{index} = "ttir.matmul"(%x, %w{index}) : ({weight}, {weight}) -> {weight}' for index in range(3)]
    results = ", ".join([weight] * 3)
    head = f"func.func @main(%x: {weight}, {', '.join(arguments)}) -> ({results}) {{"
    return "\n".join([head, *products, f"return %0, %1, %2 : {results}", "}"])


@pytest.mark.parametrize(
    ("own", "pins", "expected"),
    [
        (("bfp_bf8",) * 3, [], ["bfp8"]),
        (("bf16", "bfp_bf8", None), [], ["bf16", "bfp8", "bfp4"]),
        ((None,) * 3, [{"match": "k*", "weight_dtype": "bfp8"}], ["bfp4", "bfp8", "bfp4"]),
    ],
)
def test_a_weights_own_format_wins_and_is_not_fused_away(own, pins, expected, result, tmp_path):
    (tmp_path / "graph.mlir").write_text(projections(*own))
    (tmp_path / "pins.json").write_text(json.dumps({"version": 1, "ops": pins}))
    run = result("run", "graph.mlir", "--weight-dtype", "bfp4", "--overrides", "pins.json")
    assert [op["inputs"][1]["dtype"] for op in run["ops"] if op["name"] == "Matmul"] == expected
