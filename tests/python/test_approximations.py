"""An op that is timed as something else says so, in every report."""

import json

import jax
import numpy as np
import pytest
import tensim
import torch
from jax import lax
from tensim import ttnn
from torch import nn


def graph(name, operands, result, attributes=""):
    types = [f"tensor<{each}>" for each in operands]
    arguments = ", ".join(f"%a{place}: {each}" for place, each in enumerate(types))
    names = ", ".join(f"%a{place}" for place in range(len(types)))
    return f"""func.func @main({arguments}) -> tensor<{result}> {{
      %0 = "ttir.{name}"({names}) <{{{attributes}}}> : ({", ".join(types)}) -> tensor<{result}>
      return %0 : tensor<{result}>
    }}"""


HEADS = "1x4x256x64xbf16"
ATTENTION = "operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>, is_causal = true"
SCATTER = ["64x64xf32", "8x64xi32", "8x64xf32"], "64x64xf32"
APPROXIMATE = {
    "dynamic slice": graph("slice_dynamic", ["64x64xbf16", "2xi32", "2xi32"], "32x32xbf16"),
}
EXACT = [
    graph("scaled_dot_product_attention", [HEADS] * 3, HEADS, ATTENTION),
    graph("scaled_dot_product_attention", [HEADS] * 3, HEADS, ATTENTION + ", sliding_window_size = 64 : ui32"),
    graph("scatter", *SCATTER, "dim = 0 : i32, scatter_reduce_type = #ttcore.reduce_type<invalid>"),
    graph("scatter", *SCATTER, "dim = 0 : i32, scatter_reduce_type = #ttcore.reduce_type<sum>"),
    graph("sum", ["32x64xbf16"], "32x1xbf16", "dim_arg = [1 : i32], keep_dim = true"),
]


@pytest.fixture
def run(command, tmp_path):
    """The table as one line, and the ops of the JSON."""

    def timed(text, *words):
        (tmp_path / "model.mlir").write_text(text)
        table = command("run", "model.mlir", "--json", "report.json", *words)
        return " ".join(table.split()), json.loads((tmp_path / "report.json").read_text())["ops"]

    return timed


def notes(ops):
    return {op["approximation"] for op in ops} - {None}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("words", APPROXIMATE)
def test_the_table_and_the_json_name_it(words, level, run):
    table, ops = run(APPROXIMATE[words], level, "--top", "0")
    (note,) = notes(ops)
    assert words in note
    assert note in table


@pytest.mark.parametrize("text", EXACT)
def test_an_op_that_is_timed_as_itself_has_none(text, run):
    table, ops = run(text)
    assert not notes(ops)
    assert "~" not in table


def test_it_reaches_the_saved_profile_and_the_other_reports(run, command, tmp_path):
    run(APPROXIMATE["dynamic slice"], "--profile", "saved.json")
    profile = tensim.Profile.load(tmp_path / "saved.json")
    assert "dynamic slice" in profile.ops[0].approximation
    assert "dynamic slice" in profile._repr_html_()
    command("export", "saved.json", "--perfetto", "trace")
    assert b"dynamic slice" in (tmp_path / "trace").read_bytes()
    for words in (
        ["diff", "saved.json", "saved.json"],
        ["explain", "model.mlir"],
        ["sweep", "model.mlir", "-O", "0,1"],
    ):
        assert "imed approximately" in " ".join(command(*words).split())
    assert "timed approximately" in str(tensim.sweep(tmp_path / "model.mlir", grid={"optimization_level": [0]}))


def test_only_the_ops_within_a_loop_or_a_branch_that_needs_values_are_marked(run, tmp_path):
    def model(x):
        x = lax.while_loop(lambda value: value[0, 0] < 100, lax.exp, lax.sin(x))
        return lax.cond(x[0, 0] > 0, lax.tanh, lambda value: value, x)

    x = np.ones((32, 32), np.float32)
    text = jax.jit(model).lower(x).as_text()
    by_function = {op["detail"]: op["approximation"] for op in run(text)[1]}
    assert by_function["sin"] is None
    assert "one trip" in by_function["exp"]
    assert "branch" in by_function["tanh"]
    np.savez(tmp_path / "in.npz", x)
    assert not notes(run(text, "--inputs", "in.npz")[1])


def test_a_ttnn_script_names_them_too():
    with ttnn.manage_device(0) as device:
        x = ttnn.ones([1, 4, 256, 64], ttnn.bfloat16, ttnn.TILE_LAYOUT, device)
        ttnn.transformer.scaled_dot_product_attention(x, x, x)
        chunks = ttnn.SDPAProgramConfig(
            compute_with_storage_grid_size=(4, 4), q_chunk_size=32, k_chunk_size=32, exp_approx_mode=False
        )
        wide = ttnn.WormholeComputeKernelConfig(math_fidelity=ttnn.MathFidelity.HiFi2, fp32_dest_acc_en=True)
        ttnn.transformer.scaled_dot_product_attention(x, x, x, program_config=chunks, compute_kernel_config=wide)
        ttnn.zeros_like(x)
        plain, exact, filled = (op.approximation for op in ttnn.profile().ops)
    assert plain is None
    assert "exponential" in exact
    assert "copy" in filled


@pytest.mark.parametrize(("board", "blackhole"), [("n150", False), ("p150", True)])
def test_a_kernel_is_checked_only_on_the_chip_that_it_was_measured_on(board, blackhole):
    """The calibration has upsampling from Blackhole alone, and attention and matmuls from both chips."""

    def checked(model, shape, name):
        x = torch.empty(shape, dtype=torch.bfloat16, device="meta")
        ops = tensim.profile(model, (x,), device=board).to_dict()["ops"]
        return next(op["checked_against_silicon"] for op in ops if op["name"] == name)

    def attend(x):
        return nn.functional.scaled_dot_product_attention(x, x, x, is_causal=True)

    assert checked(nn.Upsample(scale_factor=2), (1, 32, 32, 32), "Upsample") == blackhole
    assert checked(attend, (1, 4, 64, 64), "SDPA")
    assert checked(nn.Linear(512, 512).bfloat16(), (512, 512), "Matmul")
