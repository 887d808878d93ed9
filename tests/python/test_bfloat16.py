"""A float32 model that is run as bf16."""

import copy
import runpy
import sys

import jax
import numpy as np
import pytest
import tensim
import torch
from doors import from_pytorch
from tensim import ttnn
from torch import nn


class Attention(nn.Module):
    """As an exporter spells it out, with a tokenizer's mask."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.qkv, self.norm = nn.Linear(64, 192), nn.LayerNorm(64)

    def forward(self, x, shown):
        q, k, v = self.qkv(x).view(2, 32, 3, 2, 32).permute(2, 0, 3, 1, 4)
        mask = (1 - shown[:, None, None, :].to(x.dtype)) * torch.finfo(x.dtype).min
        weights = (q @ k.transpose(2, 3) / 32**0.5 + mask).softmax(-1)
        return self.norm(x + (weights @ v).transpose(1, 2).reshape(2, 32, 64))


def tokens():
    """Every token of the second sample is hidden."""
    torch.manual_seed(1)
    return torch.randn(2, 32, 64), (torch.arange(32) < torch.tensor([[20], [0]])).long()


def test_it_runs_the_ops_of_the_converted_model_and_keeps_the_values():
    model, (x, shown) = Attention().eval(), tokens()
    result = from_pytorch(model, x, shown, dtype="bf16")
    asked = tensim.last_profile()
    converted = tensim.profile(copy.deepcopy(model).bfloat16(), (x.bfloat16(), shown))
    assert [op.name for op in asked.ops] == [op.name for op in converted.ops]
    assert "SDPA" in [op.name for op in asked.ops]
    assert asked.kernel_ns == converted.kernel_ns
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, model(x, shown).detach(), atol=0.06)


def test_a_block_format_leaves_no_float32_around_it():
    ops = tensim.profile(Attention().eval(), tokens(), dtype="bfp8").to_dict()["ops"]
    formats = {tensor["dtype"] for op in ops for tensor in op["inputs"] + op["outputs"]}
    assert formats == {"bf16", "bfp8", "i32"}


@pytest.mark.parametrize(
    "function",
    [
        lambda x, at: x * (at.float()[:, None] * torch.linspace(0.1, 1, 32)).cos(),
        lambda x, at: x * (at.float()[:, None] <= at.float()[None, :]),
        lambda x, at: x * (at.float()[:, None] - at.float()[None, :]) / 32,
        lambda x, at: x[(at.float() * 0.5).long() - 2000],
    ],
    ids=["angle", "comparison", "distance", "index"],
)
def test_positions_beyond_256_stay_exact(function):
    x, positions = torch.rand(32, 32), torch.arange(4001, 4033)
    np.testing.assert_allclose(from_pytorch(function, x, positions, dtype="bf16"), function(x, positions), atol=0.02)


def test_jax_takes_the_option_and_gives_float32():
    x = np.random.default_rng(0).standard_normal((64, 64), np.float32)
    step = jax.jit(lambda a: jax.nn.relu(a @ a), compiler_options={"dtype": "bf16"})
    result = np.asarray(step(jax.device_put(x, jax.devices("tt")[0])))
    assert {op["outputs"][0]["dtype"] for op in tensim.last_profile().to_dict()["ops"]} == {"bf16"}
    assert result.dtype == np.float32
    assert tensim.pcc(result, np.maximum(x @ x, 0)) > 0.9999


def test_the_generated_program_gives_the_same(tmp_path, monkeypatch):
    export = {"backend": "codegen_py", "export_path": tmp_path, "export_tensors": True}
    expected = from_pytorch(Attention().eval(), *tokens(), dtype="bf16", **export)
    monkeypatch.setitem(sys.modules, "ttnn", ttnn)
    monkeypatch.setattr(sys, "argv", ["main.py"])
    runpy.run_path(str(tmp_path / "main.py"), run_name="__main__")
    np.testing.assert_array_equal(np.load(tmp_path / "outputs/output_0.npy"), expected)
