"""The device's arithmetic, as a user of PyTorch sees it."""

import itertools

import pytest
import tensim
import torch
from torch import nn


def error_of(model, x, **options):
    """The root mean square, against float64 on the same numbers."""
    torch.compiler.reset()
    computed = torch.compile(model, backend="tt", options=options)(x).double()
    dtype = x.dtype
    expected = model.double()(x.double())
    model.to(dtype)
    return (computed - expected).square().mean().sqrt().item(), tensim.pcc(computed, expected)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("device", ["n150", "p150"])
def test_a_long_positive_sum_needs_32_bits(device):
    model = nn.Linear(2048, 1000, bias=False, dtype=torch.bfloat16)
    nn.init.uniform_(model.weight)
    x = torch.rand(1, 2048, dtype=torch.bfloat16)
    narrow, narrow_pcc = error_of(model, x, device=device, fp32_dest_acc_en=False)
    wide, wide_pcc = error_of(model, x, device=device, fp32_dest_acc_en=True)
    assert narrow_pcc < 0.98 < wide_pcc
    # The sums are near 512, where rounding the result alone costs 2 to 4 over the root of 12.
    assert 0.5 < wide < 1.2 and narrow > 2 * wide


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        (nn.Linear(256, 64), (32, 256)),
        (nn.Conv2d(16, 16, 3), (1, 16, 8, 8)),
        (nn.Conv2d(16, 16, 3, groups=16), (1, 16, 8, 8)),
    ],
)
def test_the_error_falls_from_lofi_to_hifi4(model, shape):
    x = torch.randn(shape)
    errors = [error_of(model, x, math_fidelity=name)[0] for name in ("LoFi", "HiFi2", "HiFi3", "HiFi4")]
    assert all(worse > better for worse, better in itertools.pairwise(errors))
    assert errors[0] > 10 * errors[3]


def test_the_error_grows_from_bf16_to_bfp4():
    model, x = nn.Linear(256, 64, dtype=torch.bfloat16), torch.randn(32, 256, dtype=torch.bfloat16)
    errors = [error_of(model, x, experimental_weight_dtype=name)[0] for name in (None, "bfp8", "bfp4")]
    assert errors[0] < errors[1] < errors[2] / 8


@pytest.mark.parametrize(("weights", "fidelity"), [("bfp4", "LoFi"), ("bfp8", "HiFi2")])
def test_block_formats_need_no_more_phases_than_their_bits(weights, fidelity):
    model, x = nn.Linear(64, 32), torch.randint(-64, 64, (8, 64)).float()
    errors = [
        error_of(model, x, experimental_weight_dtype=weights, math_fidelity=each)[0] for each in (fidelity, "HiFi4")
    ]
    assert errors[0] == errors[1]
