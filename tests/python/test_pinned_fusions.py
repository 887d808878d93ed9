"""An override keeps the op that it names from being fused away, and leaves the other fusions alone."""

import json
from pathlib import Path

import pytest
import tensim
import torch
from torch import nn

BLOCK = Path(__file__).parents[2] / "models/transformer_block.mlir"
REASON = "an override needs an op that it would take in"


@pytest.fixture
def explain(command, tmp_path):
    def run(*pins, level=0, status=0):
        (tmp_path / "pins.json").write_text(json.dumps({"version": 1, "ops": pins}))
        done = command("explain", BLOCK, f"-O{level}", "--overrides", "pins.json", "--json", "out.json", status=status)
        return done if status else json.loads((tmp_path / "out.json").read_text())

    return run


def held_back(explained):
    return {each["fusion"] for each in explained["fusions"] if each["reason"] == REASON}


@pytest.mark.parametrize(
    ("pin", "fusion", "level"),
    [
        ({"match": "attention.key", "sharding": "block"}, "qkv", 0),
        ({"match": "attention.value", "grid": "4x4"}, "qkv", 0),
        ({"match": "attention.key", "config": {"in0_block_w": 2}}, "qkv", 0),
        ({"match": "attention.value:linear", "fidelity": "LoFi"}, "qkv", 0),
        ({"match": "*:softmax", "memory": "l1"}, "attention", 0),
        ({"match": "*:matmul", "memory": "l1"}, "attention", 0),
        ({"match": "*:gelu", "memory": "l1"}, "activation", 0),
        ({"match": "*:softmax", "memory": "l1"}, "attention", 1),
    ],
)
def test_a_pin_holds_back_the_fusion_that_would_take_its_op(pin, fusion, level, explain):
    assert held_back(explain(pin, level=level)) == {fusion}


@pytest.mark.parametrize("match", ["attention.query", "attention.*", "*:scaled_dot_product_attention"])
def test_a_pin_that_suits_the_fused_op_holds_nothing_back(match, explain):
    assert not held_back(explain({"match": match, "memory": "l1"}))


def test_the_error_names_the_pin_that_is_wrong(explain):
    pins = [{"match": match, "memory": "l1"} for match in ("attention.key", "mlp.dwon")]
    assert "'mlp.dwon' matches no op" in explain(*pins, status=1)


class Projections(nn.Module):
    def __init__(self):
        super().__init__()
        self.q, self.k, self.v = (nn.Linear(64, 64) for _ in range(3))

    def forward(self, x):
        return self.q(x) * self.k(x) * self.v(x)


def test_other_layers_stay_fused():
    model = nn.Sequential(Projections(), Projections()).bfloat16()
    x = torch.empty(64, 64, dtype=torch.bfloat16)
    ops = tensim.profile(model, (x,), overrides=[{"match": "*1.k", "memory": "l1"}]).ops
    assert sum(op.name == "Matmul" for op in ops) == 1 + 3
