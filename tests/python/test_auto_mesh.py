"""`--mesh auto`, and what `run` says of rates and memory."""

import json
from pathlib import Path

import pytest
import tensim
import torch
from torch import nn

BLOCK = Path(__file__).parents[2] / "models/transformer_block.mlir"


def layers(width, batch, count=2):
    with torch.device("meta"):
        model = nn.Sequential(*[nn.Linear(width, width, bias=False) for _ in range(count)]).bfloat16()
        return model, torch.empty(batch, width, dtype=torch.bfloat16)


@pytest.mark.parametrize(("width", "batch", "fastest"), [(4096, 32, (1, 4)), (128, 4096, (4, 1))])
def test_auto_is_the_fastest_of_the_whole_boards_meshes(width, batch, fastest):
    grid = {"mesh": ["1x4", "2x2", "4x1", "auto"]}
    *given, auto = tensim.sweep(*layers(width, batch), grid, device="quietbox2", enable_trace=True).rows
    assert auto.total_ns == min(row.total_ns for row in given)
    assert auto.mesh == fastest


def test_auto_passes_over_meshes_that_cannot_run_and_gives_each_reason_if_none_can():
    assert tensim.profile(*layers(256, 1), device="t3000", mesh="auto").mesh == (1, 8)
    assert tensim.profile(*layers(256, 1), device="n150", mesh="auto").mesh == (1, 1)
    with pytest.raises(tensim.Error, match=r"(?s)1x2: .*none that divide.*2x1: .*share the batch"):
        tensim.profile(torch.relu, torch.empty(1, 64), device="n300", mesh="auto")


def test_auto_keeps_a_models_own_mesh():
    x = tensim.mark_sharding(torch.empty(64, 64), tensim.Mesh(range(2), (2,), ("x",)), ("x", None))
    assert tensim.profile(torch.relu, x, device="t3000", mesh="auto").mesh == (1, 2)


def test_every_command_takes_auto(command, tmp_path):
    words = [BLOCK, "--device", "n300", "--mesh", "auto"]
    assert "The mesh is the fastest of these: 1x2 " in command("run", *words, "--profile", "p.json")
    mesh = "x".join(map(str, tensim.Profile.load(tmp_path / "p.json").mesh))
    assert f"{mesh} chips" in command("explain", *words)
    assert f"on {mesh}" in command("sweep", *words)
    command("codegen", *words, "--export-path", "auto")
    command("codegen", *words[:-1], mesh, "--export-path", "given")
    assert (tmp_path / "auto/main.py").read_text() == (tmp_path / "given/main.py").read_text()


def test_rates_and_the_parts_of_dram_follow_from_the_shapes():
    fields = tensim.profile(*layers(1024, 16), math_fidelity="HiFi2").to_dict()
    seconds = fields["total_ns"] / 1e9
    assert fields["flops_per_s"] == pytest.approx(2 * 2 * 16 * 1024 * 1024 / seconds)
    # 64 cores at 1 GHz, each with 4,096 FLOPs a cycle in each of two passes.
    assert fields["flops_share"] == pytest.approx(fields["flops_per_s"] / (64 * 4096e9 / 2))
    weights, rows = 2 * 1024 * 1024 * 2, 32 * 1024 * 2
    assert fields["dram_bytes_per_s"] == pytest.approx((weights + 4 * rows) / seconds)
    assert fields["dram_share"] == pytest.approx(fields["dram_bytes_per_s"] / 288e9)
    parts = [fields[f"dram_{part}_bytes"] for part in ("weight", "state", "activation")]
    assert parts == [weights, 0, 3 * rows]


@pytest.mark.parametrize(
    ("given", "advice"), [(None, "--weight-dtype bfp8 or bfp4,"), ("bfp8", "--weight-dtype bfp4,"), ("bfp4", "a small")]
)
def test_a_model_that_is_too_large_is_not_advised_the_format_that_it_has(given, advice):
    with pytest.raises(tensim.Error, match=f"(?s)n150 has 12.9 GB.*Use {advice}"):
        tensim.profile(*layers(65536, 32, 6), experimental_weight_dtype=given)


def test_a_sweep_shows_a_failures_whole_reason(command, tmp_path):
    words = ["--set", "dram.bank_bytes=100000,1000000000", "--csv", "s.csv", "--json", "s.json"]
    text = command("sweep", BLOCK, *words)
    reason = json.loads((tmp_path / "s.json").read_text())["rows"][0]["error"]
    assert len(reason.splitlines()) > 5
    for shown in text, (tmp_path / "s.csv").read_text():
        assert " ".join(reason.split()) in " ".join(shown.split())
