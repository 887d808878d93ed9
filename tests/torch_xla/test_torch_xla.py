"""Scripts in TT-XLA's style. torch_xla needs an older PyTorch, so `make test-torch-xla` has a Python of its own."""

import copy

import pytest
import tensim
import torch
import torch_xla
import torch_xla.runtime as xr
from torch import nn

xr.set_device_type("TT")


def cnn():
    features = [nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()]
    return nn.Sequential(*features, nn.Linear(392, 64), nn.GELU(), nn.LayerNorm(64)), torch.randn(4, 3, 16, 16)


def transformer():
    layer = nn.TransformerEncoderLayer(128, 4, 256, 0, "gelu", batch_first=True)
    return nn.Sequential(nn.Embedding(100, 128), layer, nn.Linear(128, 100)), torch.randint(100, (2, 32))


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("make", [cnn, transformer])
def test_a_model_matches_the_cpu_and_is_timed(make, compiled):
    torch.manual_seed(0)
    model, x = make()
    moved = copy.deepcopy(model.eval()).to(torch_xla.device())
    with torch.no_grad():
        got = (torch.compile(moved, backend="openxla") if compiled else moved)(x.to(torch_xla.device())).cpu()
        assert tensim.pcc(got, model(x)) > 0.999
    assert "Matmul" in [op.name for op in tensim.last_profile().ops]


def test_options_are_set_as_for_tt_xla():
    torch_xla.set_custom_compile_options({"device": "p150", "optimization_level": "1"})
    x = torch.randn(64, 64).bfloat16().to(torch_xla.device())
    torch.relu(x @ x + x).cpu()
    report = tensim.last_profile().to_dict()
    assert (report["board"]["name"], len(report["ops"])) == ("p150", 2)
