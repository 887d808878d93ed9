"""Scripts in TT-XLA's style. torch_xla needs an older PyTorch, so `make test-torch-xla` has a Python of its own."""

import copy
import functools
from concurrent.futures import ThreadPoolExecutor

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


@pytest.fixture(autouse=True)
def default_options():
    yield
    torch_xla.set_custom_compile_options({})


def ones():
    return torch.ones(64, 64).bfloat16().to(torch_xla.device())


def read(function, x):
    return function(x).cpu()


def synced(function, x):
    result = function(x)
    torch_xla.sync()
    return result


@functools.cache
def traced(function):
    return torch.compile(lambda x: function(x), backend="openxla")


def through_dynamo(function, x):
    return traced(function)(x)


def square(x):
    return x @ x


def board():
    return tensim.last_profile().to_dict()["board"]


@pytest.mark.parametrize("run", [read, synced, through_dynamo])
def test_a_graph_that_has_compiled_follows_the_options_and_the_board_file(run, tmp_path):
    for name in ("n150", "p150", "n150"):
        torch_xla.set_custom_compile_options({"device": name})
        run(square, ones())
        assert board()["name"] == name
    (path := tmp_path / "board.json").write_text('{"extends": "n150"}')
    torch_xla.set_custom_compile_options({"device": path})
    for mhz in (1000, 500):
        path.write_text(f'{{"extends": "n150", "clock_mhz": {mhz}}}')
        run(square, ones())
        assert board()["clock_mhz"] == mhz


@pytest.mark.parametrize("run", [read, synced])
def test_each_thread_has_its_own_last_profile(run):
    def other():
        run(torch.cos, x)
        return tensim.last_profile().ops[0].detail

    x = ones()
    run(torch.sin, x)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(run, torch.tanh, x).result()
        assert tensim.last_profile().ops[0].detail == "sin"
        assert pool.submit(other).result() == "cos"
    assert tensim.last_profile().ops[0].detail == "sin"


def test_a_record_has_each_execution():
    x = ones()
    with tensim.record() as run:
        read(torch.sin, x)
        synced(torch.cos, x)
        read(torch.sin, x)
    assert [op.detail for op in run.profile.ops] == ["sin", "cos", "sin"]


def test_a_board_file_that_is_broken_fails_that_call_alone(tmp_path):
    (path := tmp_path / "board.json").write_text('{"extends": "n150"}')
    torch_xla.set_custom_compile_options({"device": path})
    read(square, ones())
    path.write_text("{")
    for call in (lambda: read(square, ones()), tensim.last_profile):
        with pytest.raises(RuntimeError, match="not valid JSON"):
            call()
    path.write_text('{"extends": "p150"}')
    assert read(square, ones())[0, 0] == 64
