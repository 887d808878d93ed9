"""The values of the graphs in the fusions' FileCheck tests. Each is named for its fusion, or keeps_ if it has none."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import tensim
import torch
from tensim import _native
from tensim.options import Options


def read_graphs():
    for path in sorted((Path(__file__).parents[1] / "compiler/fusions").glob("*.mlir")):
        head, *functions = path.read_text().split("func.func @")
        for function in functions:
            yield function.partition("(")[0], f"{head}func.func @{function}"


GRAPHS = dict(read_graphs())


def fusion_of(name):
    return next((each for each in _native.fusion_names() if f"{name}_".startswith(each.replace("-", "_") + "_")), None)


def arguments_of(text):
    aliases = dict(re.findall(r"^(!\w+) = (\S+)", text, re.MULTILINE))
    random = np.random.default_rng(0)
    arrays = []
    for kind in re.findall(r"%\w+: (!\w+|tensor<\w+>)", text):
        *sizes, dtype = aliases.get(kind, kind)[len("tensor<") : -1].split("x")
        shape = tuple(map(int, sizes))
        if dtype == "i32":
            arrays.append(np.arange(5, 5 + np.prod(shape)).reshape(shape))
        else:
            arrays.append(torch.tensor(random.standard_normal(shape)).bfloat16().float().numpy())
    return arrays


def values(text, level, exact, off=()):
    program = _native.CompiledGraph(
        "graph", text, Options(optimization_level=level, enable_trace=True, disabled_fusions=off)
    )
    return program.run(arguments_of(text), exact)


def test_every_fusion_has_a_graph():
    assert {fusion_of(name) for name in GRAPHS} - {None} == set(_native.fusion_names())


@pytest.mark.parametrize("name", GRAPHS)
def test_values_hold(name):
    unfused = values(GRAPHS[name], 0, exact=True, off=("all",))
    for level in (0, 1):
        for fused, expected in zip(values(GRAPHS[name], level, exact=True), unfused, strict=True):
            np.testing.assert_allclose(fused, expected, rtol=2**-7, atol=1e-3)
    for placed, expected in zip(values(GRAPHS[name], 2, exact=False), unfused, strict=True):
        assert tensim.pcc(placed, expected) > 0.9995


@pytest.mark.parametrize("name", [name for name in GRAPHS if fusion_of(name)])
def test_a_fusion_is_made_unless_switched_off(name, command, tmp_path):
    (tmp_path / "graph.mlir").write_text(GRAPHS[name])

    def refusals(*options):
        command("explain", "graph.mlir", "-O1", "--json", "out.json", *options)
        decisions = json.loads((tmp_path / "out.json").read_text())["fusions"]
        return {each["reason"] for each in decisions if each["fusion"] == fusion_of(name)}

    assert refusals() == {""}
    assert refusals("--no-fusion", fusion_of(name)) == {"it is switched off"}


@pytest.mark.parametrize(("kernel", "stride"), [(7, 2), (3, 1)])
def test_fewer_channels_are_not_slower(kernel, stride):
    def profile(channels):
        meta = {"device": "meta", "dtype": torch.bfloat16}
        stem = torch.nn.Conv2d(channels, 32, kernel, stride, kernel // 2, **meta)
        return tensim.profile(
            stem, (torch.empty(2, channels, 64, 64, **meta),), optimization_level=2, enable_trace=True
        )

    narrow = profile(3)
    assert narrow.total_ns < profile(32).total_ns
    assert not narrow.host_ops


class Norm(torch.nn.Module):
    def forward(self, x):
        x = x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-5)
        return x * torch.sigmoid(x)


def test_the_fx_option_switches_norms_and_activations():
    def ops(**options):
        profile = tensim.profile(Norm(), (torch.empty(64, 512, dtype=torch.bfloat16),), optimization_level=1, **options)
        return [op.ttnn_op for op in profile.ops]

    assert ops() == ["ttnn.rms_norm", "ttnn.silu"]
    assert not {"ttnn.rms_norm", "ttnn.silu"} & set(ops(tt_enable_torch_fx_fusion_pass=False))


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("between", [torch.nn.Identity, torch.nn.ReLU])
def test_a_batch_norm_of_a_large_mean_keeps_its_precision(between, level):
    norm = torch.nn.BatchNorm2d(32)
    torch.manual_seed(0)
    norm.running_mean.fill_(50)
    norm.running_var.uniform_(0.5, 2)
    model = torch.nn.Sequential(torch.nn.MaxPool2d(2), between(), norm, torch.nn.MaxPool2d(2, 1)).eval().bfloat16()
    image = (torch.randn(2, 32, 14, 14) + 50).bfloat16()
    assert tensim.check(model, (image,), optimization_level=level).pcc > 0.9999
