"""Data movement, reductions, norms and windows of tensim.ttnn, beside PyTorch."""

import enum

import pytest
import torch
from tensim import ttnn
from tensim.ttnn.configs import Config
from torch.nn import functional
from ttnn_values import assert_close, device, indices, launched, randn, rows, upload  # noqa: F401

pytestmark = pytest.mark.usefixtures("device")
HEIGHT = ttnn.TensorMemoryLayout.HEIGHT_SHARDED
Reduction = enum.Enum("LossReductionMode", "NONE MEAN SUM")

# Of x and y, which are [2, 3, 64, 128] in tiles, and r, which is x in rows.
EXACT = {
    "ttnn.split(x, 64, -1)": "x.split(64, -1)",
    "ttnn.split(x, [1, 2], 1)": "x.split([1, 2], 1)",
    "ttnn.split(r, 50, dim=3)": "x.split(50, 3)",
    "ttnn.chunk(x, 3, 2)": "x.chunk(3, 2)",
    "ttnn.stack([x, y], 2)": "torch.stack([x, y], 2)",
    "ttnn.roll(x, [1, -5], [1, 3])": "x.roll([1, -5], [1, 3])",
    "ttnn.roll(r[0, 0, :8], 7)": "x[0, 0, :8].roll(7)",
    "ttnn.expand(x[:1, :, :1], [4, -1, 5, 128])": "x[:1, :, :1].expand(4, -1, 5, 128)",
    "ttnn.repeat_interleave(x, 3, 1)": "x.repeat_interleave(3, 1)",
    "ttnn.repeat_interleave(r, 2, 2)": "x.repeat_interleave(2, 2)",
    "ttnn.repeat_interleave(x, 2, -1)": "x.repeat_interleave(2, -1)",
    "ttnn.repeat_interleave(x[0, 0], 35, 0)": "x[0, 0].repeat_interleave(35, 0)",
    "ttnn.view(x, [6, 2, 32, -1])": "x.view(6, 2, 32, -1)",
    "ttnn.reshape(x, [1, 1, 768, 64], [1, 1, 768, 64])": "x.reshape(1, 1, 768, 64)",
    "ttnn.squeeze(x[:1, :1, :1], [0, 2])": "x[:1, :1, :1].squeeze([0, 2])",
    "ttnn.softmax(upload(torch.tensor(3.0)))": "torch.tensor(1.0)",
    "ttnn.reallocate(x)": "x",
    "ttnn.move(x, memory_config=ttnn.L1_MEMORY_CONFIG)": "x",
    "ttnn.assign(x, memory_config=ttnn.DRAM_MEMORY_CONFIG, dtype=ttnn.float32)": "x",
    "[ttnn.copy(x, y), y]": "[x, x]",
    "[ttnn.assign(x, y), y]": "[x, x]",
    "ttnn.interleaved_to_sharded(x, (8, 1), [64, 128], HEIGHT, ttnn.ShardOrientation.ROW_MAJOR)": "x",
    "ttnn.tilize_with_zero_padding(r[:, :, :50])": "x[:, :, :50]",
    "ttnn.untilize_with_unpadding(x, [0, 1, 49, 99])": "x[:1, :2, :50, :100]",
    "ttnn.fill_implicit_tile_padding(x[:, :, :50], 0.0)": "x[:, :, :50]",
    "ttnn.pad(r, [2, 3, 70, 128], [0, 0, 2, 0], 1.0)": "functional.pad(x, (0, 0, 2, 4), value=1)",
    "ttnn.slice(x, indices([0, 0, 32, 0]), indices([2, 3, 64, 128]), slice_dim=2, num_devices=2)": "x[:, :, 32:]",
    "ttnn.fold(r, 3, 2)": "x.reshape(2, 1, 3, 32, 256).transpose(2, 3).flatten(3)",
    "ttnn.upsample(r, 2.0)": "x.repeat_interleave(2, 1).repeat_interleave(2, 2)",
    "ttnn.adaptive_max_pool2d(r, 2, 3, 64, 128, [1, 8])": (
        "x.reshape(2, 3, 8, 8, 128).amax([1, 3]).reshape(1, 1, 16, 128)"
    ),
}
ROUNDED = {
    "ttnn.var(x, -1)": "x.var(-1)",
    "ttnn.std(x, 1, True, correction=False, scalar=2.0)": "(2 * x).std(1, keepdim=True, correction=0)",
    "ttnn.var(x, [0, 2])": "x.var([0, 2])",
    "ttnn.std(x)": "x.std()",
    "ttnn.sum(x, 2, scalar=0.5)": "x.sum(2) / 2",
    "ttnn.cumsum(x, 2, reverse_order=True)": "x.flip(2).cumsum(2).flip(2)",
    "ttnn.experimental.fast_reduce_nc(x, dims=[0, 1])": "x.sum([0, 1], keepdim=True)",
    "ttnn.moreh_norm(x, 2, dim=-1, keepdim=True)": "x.norm(2, -1, keepdim=True)",
    "ttnn.moreh_norm(x, 3.0, dim=1)": "x.norm(3, 1)",
    "ttnn.experimental.intimg(x[:1])": "x[:1].cumsum(1).cumsum(2)",
    "ttnn.mse_loss(x, y)": "(x - y) ** 2",
    "ttnn.mse_loss(x, y, reduction=Reduction.MEAN)": "functional.mse_loss(x, y)",
    "ttnn.l1_loss(x, y, reduction=Reduction.SUM)": "functional.l1_loss(x, y, reduction='sum')",
    "ttnn.addmm(x[0, 0], x[1, 1, :, :64], y[0, 0], alpha=0.25, beta=3.0)": (
        "torch.addmm(x[0, 0], x[1, 1, :, :64], y[0, 0], alpha=0.25, beta=3)"
    ),
    "ttnn.experimental.minimal_matmul(x[0, 0, :, :64], y[0, 0], bias_tensor=x[1, 1, :1])": (
        "x[0, 0, :, :64] @ y[0, 0] + x[1, 1, :1]"
    ),
    "ttnn.experimental.dit_rms_norm_unary_fused(x, activation='silu')": (
        "functional.silu(functional.rms_norm(x, [128]))"
    ),
    "ttnn.global_avg_pool2d(x)": "x.mean([1, 2], keepdim=True)",
    "ttnn.adaptive_avg_pool2d(r, 2, 3, 64, 128, [1, 8])": (
        "x.reshape(2, 3, 8, 8, 128).mean([1, 3]).reshape(1, 1, 16, 128)"
    ),
    "ttnn.avg_pool2d(r, 2, 3, 64, 128, [3, 2], [3, 2], [0, 0], divisor_override=2)": (
        "x.reshape(2, 3, 32, 2, 128).sum([1, 3]).reshape(1, 1, 64, 128) / 2"
    ),
}
REFUSED = {
    "ttnn.split(x, [1, 1], 1)": "add up to 3",
    "ttnn.split(x, [], 1)": "add up to 3",
    "ttnn.copy(x, r)": "shape and layout",
    "ttnn.view(x, [2, 3, 128, 64])": "must keep the rows",
    "ttnn.expand(x, [4, 3, 64, 128])": "size 1",
    "ttnn.untilize_with_unpadding(x, [0, 0, 64, 0])": "within the padded input",
    "ttnn.plus_one(x)": "row-major int32",
    "ttnn.fold(r, 2, 2)": "whole patches",
    "ttnn.batch_norm(x)": "running_mean",
    "ttnn.adaptive_avg_pool2d(r, 2, 3, 64, 128, [2, 8])": "divides the image",
}


def names():
    x, y = randn(2, 2, 3, 64, 128)
    return globals() | {"x": upload(x), "y": upload(y), "r": rows(x)}, globals() | {"x": x, "y": y}


@pytest.mark.parametrize("call", EXACT | ROUNDED)
def test_a_call_matches_pytorch(call):
    ours, theirs = names()
    assert_close(eval(call, ours), eval((EXACT | ROUNDED)[call], theirs), 0 if call in EXACT else 0.02)


@pytest.mark.parametrize("call", REFUSED)
def test_a_refusal_names_its_cause(call):
    with pytest.raises(RuntimeError, match=REFUSED[call]):
        eval(call, names()[0])


def test_a_copy_in_a_trace_writes_its_target_each_time(device):  # noqa: F811
    total = upload(torch.zeros(32, 32))
    ttnn.copy(total + 1, total)
    trace = ttnn.begin_trace_capture(device)
    ttnn.copy(total + 1, total)
    ttnn.end_trace_capture(device, trace)
    for _ in range(3):
        ttnn.execute_trace(device, trace)
    assert_close(total, torch.full((32, 32), 4), 0)


def test_positions_count_up_in_place():
    positions = indices([-1, 0, 7])
    ttnn.plus_one(positions, skip_negative_entries=True)
    assert_close(ttnn.plus_one(positions), torch.tensor([0, 2, 9]), 0)


def test_rows_are_gathered_and_scattered():
    x, source, index = randn(2, 40, 32), randn(2, 8, 32), torch.randperm(40)[:16].reshape(2, 8)
    spread, places = index[..., None].expand(2, 8, 32), upload(index.int(), dtype=ttnn.uint32)
    assert_close(ttnn.tosa_gather(upload(x), places), x.gather(1, spread), 0)
    assert_close(ttnn.tosa_scatter(upload(x), places, upload(source)), x.scatter(1, spread, source), 0)
    added = ttnn.scatter_add(upload(x), 1, upload(spread.int(), dtype=ttnn.int32), upload(source))
    assert_close(added, x.scatter_add(1, spread, source))


def test_sampling_draws_among_the_best_by_their_chances():
    scores = torch.full((1, 1, 32, 64), -30.0)
    scores[..., [40, 3, 9]] = torch.tensor([0.6, 0.3, 0.1]).log()
    operands = upload(scores), indices((100 + torch.arange(64)).expand(1, 1, 32, 64))

    def draws(k, p):
        settings = indices([k] * 32), rows(torch.full([32], p)), rows(torch.ones(32))
        return torch.cat(
            [ttnn.to_torch(ttnn.sampling(*operands, *settings, seed=seed)).flatten() for seed in range(20)]
        )

    assert set(draws(1, 1.0).tolist()) == {140}
    assert set(draws(32, 0.8).tolist()) == {140, 103}
    all_three = draws(3, 1.0)
    assert [float((all_three == token).float().mean()) for token in (140, 103, 109)] == pytest.approx(
        [0.6, 0.3, 0.1], abs=0.06
    )


def test_a_batch_norm_in_training_moves_its_running_statistics():
    x, mean, variance = 2 * randn(2, 3, 4, 4) + 1, torch.zeros(3), torch.ones(3)
    running = [upload(each.reshape(1, 3, 1, 1)) for each in (mean, variance)]
    result = ttnn.batch_norm(upload(x), running_mean=running[0], running_var=running[1], training=True, momentum=0.5)
    expected = functional.batch_norm(x, mean, variance, training=True, momentum=0.5)
    assert_close([result, *running], [expected, mean.reshape(1, 3, 1, 1), variance.reshape(1, 3, 1, 1)], 0.015)


def test_a_max_pool_says_where_its_maxima_are():
    x = randn(2, 8, 8, 32)
    results = ttnn.max_pool2d(rows(x), 2, 8, 8, 32, [3, 3], [2, 2], [1, 1], [1, 1], return_indices=True)
    expected = functional.max_pool2d(x.permute(0, 3, 1, 2), 3, 2, 1, return_indices=True)
    assert_close(results, [each.permute(0, 2, 3, 1).reshape(1, 1, 32, 32) for each in expected], 0)
    assert launched()[-1] == "Pool2D"


@pytest.mark.parametrize("options", [{"align_corners": False}, {"align_corners": True, "mode": "nearest"}])
def test_grid_sample(options):
    image, grid = randn(2, 6, 10, 32), randn(2, 4, 5, 2)
    expected = functional.grid_sample(image.permute(0, 3, 1, 2), grid, **options).permute(0, 2, 3, 1)
    assert_close(ttnn.grid_sample(rows(image), rows(grid), **options), expected)


def test_conv1d(device):  # noqa: F811
    x, weights = randn(2, 40, 32), randn(64, 32, 3)
    sizes = {"in_channels": 32, "out_channels": 64, "batch_size": 2, "input_length": 40, "kernel_size": 3}
    result, length = ttnn.conv1d(
        input_tensor=rows(x),
        weight_tensor=ttnn.from_torch(weights, ttnn.bfloat16),
        device=device,
        **sizes,
        stride=2,
        padding=[2, 0],
        return_output_dim=True,
    )
    expected = functional.conv1d(functional.pad(x.mT, (2, 0)), weights, stride=2)
    assert length == 20
    assert_close(result, expected.mT.reshape(1, 1, 40, 64))


def test_conv3d_is_faster_with_blocks_of_whole_tiles(device):  # noqa: F811
    x, weights, bias = randn(1, 3, 8, 16, 64), randn(32, 64, 3, 3, 3), randn(32)
    blocks = Config()
    vars(blocks).update(H_out_block=4, W_out_block=8, C_in_block=32, C_out_block=32)
    for config, mode in [(None, "zeros"), (blocks, "replicate")]:
        result = ttnn.experimental.conv3d(
            input_tensor=rows(x),
            weight_tensor=ttnn.from_torch(weights, ttnn.bfloat16),
            bias_tensor=upload(bias[None]),
            device=device,
            config=config,
            dtype=ttnn.bfloat16,
            output_channels=32,
            kernel_size=[3, 3, 3],
            stride=[1, 1, 2],
            padding=[1, 1, 1],
            padding_mode=mode,
        )
        padded = functional.pad(x.permute(0, 4, 1, 2, 3), [1] * 6, "constant" if mode == "zeros" else mode)
        assert_close(result, functional.conv3d(padded, weights, bias, [1, 1, 2]).permute(0, 2, 3, 4, 1), 0.05)
    by_points, by_tiles = (op.kernel_ns for op in ttnn.profile().ops if op.name == "Conv3d")
    assert by_tiles < by_points


def test_a_table_in_a_block_format_gives_bfloat16():
    table, tokens = randn(64, 32), torch.randint(64, [2, 8])
    result = ttnn.embedding(rows(tokens.int(), ttnn.uint32), upload(table, dtype=ttnn.bfloat8_b))
    assert result.dtype == ttnn.bfloat16
    assert_close(result, table[tokens])
