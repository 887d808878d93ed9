"""Seeded random graphs of awkward shapes compile, run within the chip's peaks, and keep their values."""

import math
import os
import random

import numpy as np
import pytest
import tensim
import torch
from tensim import _native
from tensim.compiled_graph import CompiledGraph
from tensim.options import Options
from tensim.pytorch.calls import capture
from torch.nn import functional

SIZES = [1, 1, 2, 3, 7, 13, 31, 32, 33, 64, 67, 127]
MOST_ELEMENTS = 150_000
DRAM_BYTES_PER_NS = {"n150": 288, "p150": 512}
FLOPS_PER_CYCLE = {"LoFi": 4096, "HiFi2": 2048, "HiFi3": 4096 / 3, "HiFi4": 1024}


def draw_step(draw, shape):
    """A name, a function of a tensor of that shape, and the shapes of its other arguments."""
    rank, dim, size = len(shape), draw.randrange(len(shape)), draw.choice(SIZES)
    order = draw.sample(range(rank), rank)
    start = draw.randrange(shape[dim])
    factor = draw.choice([each for each in range(1, shape[-1] + 1) if shape[-1] % each == 0])
    broadcast = [draw.choice([1, each]) for each in shape][draw.randrange(rank) :]
    joined = [*shape[:dim], size, *shape[dim + 1 :]]
    image = rank == 4 and min(shape[2:]) > 1
    width = shape[-1]
    steps = {
        "gelu": ([], functional.gelu),
        "silu": ([], functional.silu),
        "add": ([broadcast], lambda x, y: (x + y).relu()),
        "multiply": ([broadcast], lambda x, y: (x * y).tanh()),
        "residual": ([], lambda x: x + x.sigmoid()),
        "linear": ([[size, width], [size]], lambda x, w, b: functional.linear(x, w / width**0.5, b)),
        "batched": ([[*shape[:-2], width, size]], lambda x, y: x @ y / width**0.5),
        "softmax": ([], lambda x: x.softmax(dim) * shape[dim]),
        "layer norm": ([[width], [width]], lambda x, w, b: functional.layer_norm(x, [width], w, b, eps=0.1)),
        "rms norm": ([[width]], lambda x, w: x * (x.pow(2).mean(-1, keepdim=True) + 0.1).rsqrt() * w),
        "mean": ([], lambda x: x.mean(dim, keepdim=rank == 1 or start % 2 == 0)),
        "max": ([], lambda x: x.amax(dim, keepdim=True)),
        "cumsum": ([], lambda x: x.cumsum(dim) / shape[dim]),
        "permute": ([], lambda x: x.permute(order)),
        "split": ([], lambda x: x.unflatten(-1, (factor, -1)) if rank < 5 else x.flatten(-2)),
        "flatten": ([], lambda x: x.flatten(max(dim - 1, 0), dim)),
        "slice": ([], lambda x: x.narrow(dim, start, max((shape[dim] - start) // 2, 1))),
        "concat": ([joined], lambda x, y: torch.cat([x, y], dim)),
        "pad": ([], lambda x: functional.pad(x, (start % 3, size % 5))),
        "repeat": ([], lambda x: x.repeat([2 if each == dim else 1 for each in range(rank)])),
    }
    if rank == 4:
        keys = [*shape[:2], size, width]
        steps["attention"] = ([keys, keys], functional.scaled_dot_product_attention)
    if image:
        weight = [size, shape[1], 3, 3]
        steps["conv"] = ([weight], lambda x, w: functional.conv2d(x, w / (3 * shape[1] ** 0.5), None, 1 + dim % 2, 1))
        steps["pool"] = ([], lambda x: functional.max_pool2d(x, 2))
    # Few shapes have rank 4, so those that do favour what needs it.
    name = draw.choice([*steps, *3 * list(steps)[20:]])
    shapes, function = steps[name]
    return name, function, shapes


def draw_graph(seed):
    draw, generator = random.Random(seed), torch.Generator().manual_seed(seed)

    def new(shape):
        return torch.randn(shape, generator=generator).bfloat16().float()

    shape = [MOST_ELEMENTS + 1]
    while math.prod(shape) > MOST_ELEMENTS:
        shape = draw.choices(SIZES, k=1 + (seed + 3) % 5)
    first = last = new(shape)
    steps = []
    while len(steps) < 7:
        name, function, others = draw_step(draw, list(last.shape))
        if any(math.prod(each) > MOST_ELEMENTS for each in others):
            continue
        others = [new(each) for each in others]
        if (result := function(last, *others)).numel() <= MOST_ELEMENTS:
            steps.append((name, function, others))
            last = result
    return first, steps, last


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_GRAPHS", "30"))))
def test_a_random_graph(seed):
    first, steps, expected = draw_graph(seed)
    functions = [function for _, function, _ in steps]
    print(list(first.shape), [name for name, _, _ in steps])

    def model(x, others):
        for function, own in zip(functions, others, strict=True):
            x = function(x, *own)
        return x

    torch.compiler.reset()
    dtype = torch.float32 if seed % 3 == 0 else torch.bfloat16
    others = [[each.to(dtype) for each in own] for _, _, own in steps]
    imported = capture("random", model, (first.to(dtype), others), None, values=True)
    for device, peak in DRAM_BYTES_PER_NS.items():
        for level in range(3):
            program = CompiledGraph(imported.graph, Options(device=device, optimization_level=level, enable_trace=True))
            (exact,) = program.run(imported.inputs, exact=True)
            np.testing.assert_allclose(exact, expected, rtol=2**-6, atol=2**-6 * float(expected.abs().max()))
            (rounded,) = program.run(imported.inputs)
            assert np.linalg.norm(rounded - expected.numpy()) <= 0.1 * np.linalg.norm(expected) + 0.02

            report = tensim.Profile(_native.simulate("random", [program.native], [], None)).to_dict()
            assert {op["ttnn_op"] for op in report["host_ops"]} <= {"ttnn.prepare_conv_weights"}
            for op in report["ops"]:
                assert op["dram_read_bytes"] + op["dram_written_bytes"] < peak * op["kernel_ns"], op
                if op["name"] == "Matmul":
                    flops = 2 * math.prod(op["outputs"][0]["shape"]) * op["inputs"][0]["shape"][-1]
                    cycles = op["kernel_ns"] * report["board"]["clock_mhz"] / 1000
                    assert flops < cycles * op["cores"] * FLOPS_PER_CYCLE[op["fidelity"]], op
