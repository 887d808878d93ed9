"""TTNN's API on the simulator. tests/ttnn holds it to the real package."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensim
import torch
from tensim import ttnn
from torch.nn import functional
from ttnn_cases import ACCEPTED, REFUSED, describe, maker

ANSWERS = json.loads((Path(__file__).parents[1] / "golden/ttnn_answers.json").read_text())


@pytest.fixture
def device():
    torch.manual_seed(0)
    with ttnn.manage_device(0) as opened:
        yield opened


def upload(tensor, device, **options):
    return ttnn.from_torch(tensor, **{"dtype": ttnn.bfloat16, "layout": ttnn.TILE_LAYOUT, "device": device} | options)


@pytest.mark.parametrize("call", ACCEPTED)
def test_a_call_gives_the_tensors_that_the_real_package_gave(call, device):
    """`make test-ttnn` records its answers."""
    result = eval(call, maker(ttnn, device))
    tensors = result if isinstance(result, list | tuple) else [result]
    assert [describe(tensor) for tensor in tensors] == ANSWERS[call]
    assert [list(ttnn.to_torch(tensor).shape) for tensor in tensors] == [answer[0] for answer in ANSWERS[call]]


@pytest.mark.parametrize("call", REFUSED)
def test_it_refuses_what_ttnn_refuses(call, device):
    with pytest.raises(RuntimeError, match=REFUSED[call]):
        eval(call, maker(ttnn, device))


# The real package crashes on these.
def test_an_op_needs_live_tensors_on_the_device(device):
    with pytest.raises(RuntimeError, match="must be on the device"):
        ttnn.relu(upload(torch.ones(32, 32), None))
    freed = upload(torch.ones(32, 32), device)
    ttnn.deallocate(freed)
    with pytest.raises(RuntimeError, match="deallocated"):
        ttnn.relu(freed)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("ttnn.relu(torch.ones(32, 32))", "ttnn.relu: input_tensor cannot be a torch.Tensor"),
        ("ttnn.relu(T(32, 32), memory_config=ttnn.bfloat16)", "ttnn.relu: memory_config must be a ttnn.MemoryConfig"),
        ("ttnn.relu(T(32, 32), colour=1)", "ttnn.relu: the keyword 'colour' is unknown"),
        ("ttnn.relu(T(32, 32), 1, 2)", "ttnn.relu: it takes 1 positional"),
        ("ttnn.transformer.concatenate_heads()", "ttnn.transformer.concatenate_heads: the argument .* is missing"),
    ],
)
def test_a_wrong_argument_is_a_type_error_that_names_it(call, words, device):
    with pytest.raises(TypeError, match=f"^{words}"):
        eval(call, maker(ttnn, device))


def test_functions_have_signatures_and_take_numpys_numbers(device):
    assert inspect.signature(ttnn.linear).parameters["bias"].kind == inspect.Parameter.KEYWORD_ONLY
    assert not hasattr(ttnn.experimental, "moe")
    x = upload(torch.ones(32, 64), device)
    assert ttnn.to_layout(x, ttnn.TILE_LAYOUT) is x
    y = ttnn.reshape(x * np.float32(2), [np.int64(64), 32])
    assert (y.shape, y.device(), ttnn.to_torch(y).unique().tolist()) == ([64, 32], device, [2])


def test_a_small_cnn_matches_pytorch():
    image, filters, bias, weights = (
        torch.randn(2, 3, 16, 16),
        torch.randn(32, 3, 3, 3),
        torch.randn(32),
        torch.randn(2048, 10),
    )
    device = ttnn.open_device(device_id=0, l1_small_size=8192)
    x, (height, width) = ttnn.conv2d(
        input_tensor=upload(image.permute(0, 2, 3, 1), device, layout=ttnn.ROW_MAJOR_LAYOUT),
        weight_tensor=ttnn.from_torch(filters, ttnn.bfloat16),
        bias_tensor=ttnn.from_torch(bias.reshape(1, 1, 1, 32), ttnn.bfloat16),
        **{
            "device": device,
            "in_channels": 3,
            "out_channels": 32,
            "batch_size": 2,
            "input_height": 16,
            "input_width": 16,
        },
        kernel_size=(3, 3),
        padding=(1, 1),
        conv_config=ttnn.Conv2dConfig(activation=ttnn.UnaryWithParam(ttnn.UnaryOpType.RELU)),
        return_output_dim=True,
    )
    x = ttnn.max_pool2d(x, 2, height, width, 32, [2, 2], [2, 2], [0, 0], [1, 1])
    assert x.is_sharded() and x.layout == ttnn.ROW_MAJOR_LAYOUT
    x = ttnn.reshape(x, [2, -1], memory_config=ttnn.DRAM_MEMORY_CONFIG)
    x = ttnn.to_layout(x, ttnn.TILE_LAYOUT) @ upload(weights, device)
    expected = functional.max_pool2d(functional.conv2d(image, filters, bias, padding=1).relu(), 2)
    assert tensim.pcc(ttnn.to_torch(x), expected.permute(0, 2, 3, 1).reshape(2, -1) @ weights) > 0.999
    ttnn.close_device(device)
    assert {"Conv2d", "Pool2D", "Matmul"} <= {op.name for op in ttnn.profile().ops}


def test_a_trace_reads_its_inputs_as_they_are_when_it_runs(device):
    x = upload(torch.ones(32, 32), device)
    ttnn.relu(x * 2)
    trace = ttnn.begin_trace_capture(device, cq_id=0)
    y = ttnn.relu(x * 2)
    with pytest.raises(RuntimeError, match="not supported during trace capture"):
        ttnn.to_torch(y)
    with pytest.raises(RuntimeError, match="Run it once before"):
        ttnn.exp(x)
    ttnn.end_trace_capture(device, trace, cq_id=0)
    for value in (3, -1):
        ttnn.copy_host_to_device_tensor(upload(torch.full((32, 32), float(value)), None), x)
        ttnn.tracy_message("`TT_SIGNPOST: step`")
        ttnn.execute_trace(device, trace, cq_id=0)
        assert ttnn.to_torch(y).unique().tolist() == [max(2 * value, 0)]
    report = ttnn.profile().to_dict()
    assert (report["traced"], len(report["ops"]), report["pcie"]["input_bytes"]) == (True, 2, 2048)


def test_memory_is_freed_with_the_last_view_of_it(device):
    make = maker(ttnn, device)["T"]
    first = make(8192, 4096, memory=ttnn.L1_MEMORY_CONFIG)
    view = ttnn.reshape(first, [2, 4096, 4096])
    ttnn.deallocate(first, force=False)
    with pytest.raises(RuntimeError, match="out of memory"):
        make(8192, 4096, memory=ttnn.L1_MEMORY_CONFIG)
    del view
    assert make(8192, 4096, memory=ttnn.L1_MEMORY_CONFIG).is_allocated()


def test_a_cache_is_filled_and_updated_where_the_host_says():
    with ttnn.manage_device(0) as device:
        cache, prompt, step = (
            ttnn.full([1, 1, rows, 32], value, layout=ttnn.TILE_LAYOUT, device=device)
            for rows, value in ((96, 0.0), (32, 1.0), (1, 2.0))
        )
        ttnn.fill_cache(cache, prompt, 0, update_idx=32)
        ttnn.update_cache(cache, step, 70)
        assert ttnn.to_torch(cache)[0, 0, :, 0].tolist() == [0] * 32 + [1] * 32 + [0] * 6 + [2] + [0] * 25


def test_an_unchanged_script_prints_its_profile(tmp_path):
    (tmp_path / "s.py").write_text(
        "import sys, ttnn\n"
        "device = ttnn.open_device(device_id=0)\n"
        "a = ttnn.full([64, 64], float(sys.argv[1]), layout=ttnn.TILE_LAYOUT, device=device)\n"
        "square = ttnn.matmul(a, a)\n"
        "print(square[0, 0].item(), hasattr(ttnn, 'moe'))\n"
        "ttnn.close_device(device)\n"
    )

    def run(*words):
        return subprocess.run(
            [sys.executable, "-m", "tensim.ttnn", *words], cwd=tmp_path, capture_output=True, text=True
        )

    done = run("--device", "p150", "--json", "r.json", "s.py", "0.5")
    assert done.stdout.startswith("16.0 False\ns on p150"), done.stderr
    first = json.loads((tmp_path / "r.json").read_text())["ops"][0]
    assert (first["name"], first["source"], first["location"]) == ("Matmul", "square", "s.py:4")
    assert run("none.py").stderr == "tensim: cannot read none.py: there is no such file\n"
    assert "different files" in run("--json", "s.py", "s.py", "1").stderr
