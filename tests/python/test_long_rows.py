"""Rows that one core's L1 cannot hold: audio, and large vocabularies."""

import jax
import numpy as np
import pytest
import tensim
import torch
from torch import nn
from torch.nn import functional

LONG = 200_003  # Of float32, twice this is more than L1.

MOVES = {
    "slice": (lambda x: x[:, 1:], (1, LONG)),
    "vector": (lambda x: x[7:-9], (LONG,)),
    "last position": (lambda x: x[:, -1], (1, 5, 262_144)),
    "step": (lambda x: x[:, 3::2], (2, 2 * LONG)),
    "long step": (lambda x: x[:, 3::5000], (2, LONG)),
    "pad": (lambda x: functional.pad(x, (200, 200), value=2.0), (1, LONG)),
    "wide pad": (lambda x: functional.pad(x, (LONG, 0, 1, 0), value=2.0), (2, 7)),
    "join": (lambda x: torch.cat([x, x[:, :7], x], 1), (1, LONG)),
    "stack": (lambda x: torch.cat([x, -x]), (1, LONG)),
    "repeat": (lambda x: x.repeat(2, 3), (1, LONG)),
    "repeat a short row": (lambda x: x.repeat(1, 5001), (1, 77)),
    "expand": (lambda x: x.expand(3, 2 * LONG).clone(), (1, 2 * LONG)),
    "roll": (lambda x: x.roll(5, 1), (1, LONG)),
}


def compiled(function, x, **options):
    torch._dynamo.reset()
    with torch.no_grad():
        return torch.compile(function, backend="tt", dynamic=False, options=options)(x), function(x)


@pytest.mark.parametrize("name", MOVES)
def test_a_long_row_is_moved_exactly_and_timed(name):
    function, shape = MOVES[name]
    torch.manual_seed(0)
    assert torch.equal(*compiled(function, torch.randn(shape)))
    assert tensim.last_profile().kernel_ns > 0


@pytest.mark.parametrize("level", [0, 1, 2])
@pytest.mark.parametrize("board", ["n150", "p150"])
def test_pre_emphasis_runs_at_each_level(board, level):
    x = torch.empty(1, 192_000, device="meta")
    profile = tensim.profile(lambda x: x[:, 1:] - 0.97 * x[:, :-1], (x,), device=board, optimization_level=level)
    assert profile.kernel_ns > 0


@pytest.mark.parametrize(("begins", "sizes"), [((2, 0), (1, LONG)), ((1, 77), (2, LONG - 100))])
def test_a_dynamic_slice_of_a_long_row(begins, sizes):
    x = np.random.default_rng(0).standard_normal((4, LONG), np.float32)
    on_device = jax.device_put((x, *map(np.int32, begins)), jax.devices("tt")[0])
    sliced = jax.jit(lambda x, *begins: jax.lax.dynamic_slice(x, begins, sizes))(*on_device)
    np.testing.assert_array_equal(sliced, x[begins[0] :, begins[1] :][: sizes[0], : sizes[1]])
    assert tensim.last_profile().kernel_ns > 0


def test_a_row_that_fits_is_left_whole():
    profile = tensim.profile(lambda x: x[:, 1:], (torch.empty(1, 100_000, device="meta"),))
    assert [op.name for op in profile.ops].count("Slice") == 1


def test_a_table_of_long_rows_is_looked_up():
    table = torch.randn(3, 400_000).bfloat16()
    assert torch.equal(*compiled(lambda x: x.flip(0), table))
    ops = tensim.last_profile().to_dict()["ops"]
    (lookup,) = (op for op in ops if op["name"] == "Embeddings")
    assert lookup["dram_written_bytes"] == table.numel() * 2


def test_a_convolution_of_long_audio_costs_in_step_with_its_length():
    layer = nn.Conv1d(1, 512, 10, 5).bfloat16()
    short, long = (
        tensim.profile(layer, (torch.empty(1, 1, 16_000 * seconds, dtype=torch.bfloat16, device="meta"),))
        for seconds in (15, 30)
    )
    assert long.kernel_ns / short.kernel_ns == pytest.approx(2, rel=0.1)
    written = [op["inputs"][0]["shape"][2] for op in long.to_dict()["ops"] if op["name"] == "SliceWrite"]
    assert len(written) > 1
    assert 0 <= sum(written) - ((480_000 - 10) // 5 + 1) < 32  # The last slice is whole tiles too.


@pytest.mark.parametrize(
    "layer", [nn.Conv1d(1, 402, 400, 160, 200), nn.Conv1d(2, 66, 1500, 300, dilation=2, groups=2, bias=False)]
)
def test_a_window_too_wide_for_l1_is_convolved_in_parts(layer):
    torch.manual_seed(0)
    torch.testing.assert_close(*compiled(layer, torch.randn(1, layer.in_channels, 4000)), atol=0.01, rtol=0.01)
    assert [op.name for op in tensim.last_profile().ops].count("Conv2d") > 1


@pytest.mark.parametrize(
    ("layer", "shape"),
    [
        (nn.Conv2d(64, 64, 3, 1, 1), (1, 64, 3, 200_000)),
        (nn.ConvTranspose1d(64, 32, 4, 2, 1), (1, 64, 240_000)),
        (nn.MaxPool1d(3, 2), (1, 64, 480_000)),
    ],
)
def test_other_windows_are_sliced_along_their_rows(layer, shape):
    profile = tensim.profile(layer.bfloat16(), (torch.empty(shape, dtype=torch.bfloat16, device="meta"),))
    assert [op.name for op in profile.ops].count("SliceWrite") > 1


@pytest.mark.parametrize(
    "resize",
    [
        lambda x: functional.interpolate(x, scale_factor=2.0),
        lambda x: functional.interpolate(x, scale_factor=1.5, mode="linear"),
        lambda x: functional.interpolate(x, 30_001, mode="linear", align_corners=True),
        lambda x: functional.adaptive_avg_pool1d(x, 30_001),
    ],
)
def test_long_audio_is_resized(resize):
    torch.manual_seed(0)
    torch.testing.assert_close(*compiled(resize, torch.randn(1, 2, 160_000).bfloat16()), atol=0.04, rtol=0.02)
