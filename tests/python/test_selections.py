"""Ops that only select keep every bit of float32 wherever what follows could tell, and are fast where it cannot."""

import jax.numpy as jnp
import numpy as np
import pytest
import torch
from doors import from_jax, from_onnx, from_pytorch, from_ttir, last_calls
from jax import lax
from torch import nn
from torch.nn import functional


def normal(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


def frozen(tensor):
    return nn.Parameter(tensor, requires_grad=False)


HEAT = normal(1, 2, 12, 13)
TABLE = frozen(normal(50, 40))
ROWS = torch.tensor([3, 49, 3, 0])
SELECTIONS = {
    "max_pool": lambda x: functional.max_pool2d(x, 3, 2, 1),
    "max_pool_ceil": lambda x: functional.max_pool2d(x, (2, 3), 2, dilation=(3, 1), ceil_mode=True),
    "max_pool_wide": lambda x: functional.max_pool2d(x, (9, 13), 1, (4, 6)),
    "max_pool1d": lambda x: functional.max_pool1d(x[0], 5, 3),
    "max_pool3d": lambda x: functional.max_pool3d(x, 2),
    "adaptive_max_pool": lambda x: functional.adaptive_max_pool2d(x, (3, 1)),
    "flip": lambda x: x.flip(1, 3),
    "roll": lambda x: x.roll(3, 2),
    "index": lambda x: x[:, :, ROWS % 12],
    "gather": lambda x: x.gather(2, x.argsort(2)),
    "scatter": lambda x: x.scatter(3, x.argsort(3), x),
    "sort": lambda x: x.sort(2).values,
    "top_k": lambda x: x.topk(3).values,
    "extremes": lambda x: torch.maximum(x.amax(2), x.amin(2)),
    "nearest": lambda x: functional.interpolate(x, scale_factor=2),
    "nearest_uneven": lambda x: functional.interpolate(x, (17, 9)),
    "pad": lambda x: functional.pad(x, (1, 2, 3, 0), value=1001.0),
    "reflect": lambda x: functional.pad(x, (2, 2, 1, 1), "reflect"),
    "parameter": lambda x: TABLE[x.argmax(3)],
    "embedding": lambda x: functional.embedding(x.argmax(3), TABLE),
    "fixed_rows": lambda x: TABLE[torch.arange(40) * 7 % 50][:12, :13] + 0 * x,
}


@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize("name", SELECTIONS)
def test_a_result_is_exact(name, level):
    result = from_pytorch(SELECTIONS[name], HEAT, optimization_level=level)
    np.testing.assert_array_equal(result, SELECTIONS[name](HEAT))


def test_peaks_are_found_from_every_door():
    expected = (functional.max_pool2d(HEAT, 3, 1, 1) == HEAT).numpy()
    assert expected.sum() > 20
    pool = "p = MaxPool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (a)"
    for result in (
        from_pytorch(lambda x: functional.max_pool2d(x, 3, 1, 1) == x, HEAT),
        from_onnx(f"{pool} y = Equal (p, a)", HEAT),
        from_jax(lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (1, 1, 3, 3), (1,) * 4, "SAME") == x, HEAT),
    ):
        np.testing.assert_array_equal(result, expected)


def test_lookups_are_exact_from_every_door():
    table, rows = TABLE.data, ROWS.int()
    for result in (
        from_onnx("y = Gather (a, b)", table, rows),
        from_jax(lambda table, rows: table[rows], table, rows),
        from_ttir("embedding", rows, table, shape=(4, 40), dtype="f32"),
    ):
        np.testing.assert_array_equal(result, table[rows])
    np.testing.assert_array_equal(from_ttir("reverse", table, dimensions=[0]), table.flip(0))


def test_a_large_table_is_read_by_rows_with_every_bit():
    table = normal(3000, 32)
    table[3, :5] = torch.tensor([-0.0, 1e-42, 3.4e38, -torch.inf, torch.nan])
    result = from_pytorch(nn.Embedding.from_pretrained(table), ROWS)
    np.testing.assert_array_equal(result.view(np.int32), table[ROWS].view(torch.int32))
    assert "gather" not in last_calls()


def test_a_difference_tells_though_a_product_follows():
    table = frozen(1000 + normal(50, 40))
    result = from_pytorch(lambda rows: (table[rows] - 1000) @ TABLE.T, ROWS)
    np.testing.assert_allclose(result, (table[ROWS] - 1000) @ TABLE.T, atol=0.1)


@pytest.mark.parametrize(
    "between",
    [
        lambda pooled, x: pooled + (-300.0),
        lambda pooled, x: pooled - torch.full((2, 1, 1), 300.0),
        lambda pooled, x: functional.batch_norm(pooled, torch.full((2,), 300.0), torch.ones(2)),
        lambda pooled, x: functional.group_norm(pooled, 1),
        lambda pooled, x: (pooled + (-x)).sign(),
        lambda pooled, x: (x / pooled) ** 300,
    ],
)
def test_raw_data_far_from_zero_is_pooled_exactly_though_a_product_follows(between):
    weight = frozen(torch.ones(1, 2, 1, 1))

    def model(x):
        return functional.conv2d(between(functional.max_pool2d(x, 3, 1, 1), x), weight)

    np.testing.assert_allclose(from_pytorch(model, HEAT + 300), model(HEAT + 300), atol=0.05, rtol=0.02)


def test_a_cache_keeps_float32():
    def write(cache, place, update):
        return cache.index_copy_(2, place, update) + 0

    cache, place, update = normal(1, 2, 32, 32), torch.tensor([5]), normal(1, 2, 1, 32)
    expected = write(cache.clone(), place, update)
    np.testing.assert_array_equal(from_pytorch(write, cache, place, update), expected)


def test_a_pool_before_a_residual_block_is_one_call():
    weight = frozen(normal(2, 2, 3, 3))

    def block(x):
        x = functional.max_pool2d(x, 2)
        return (x + functional.conv2d(x, weight, padding=1)).relu()

    from_pytorch(block, HEAT)
    assert "max_pool2d" in last_calls()


def test_tokens_before_a_norm_and_a_product_are_one_call():
    def layer(rows):
        x = TABLE[rows]
        centred = x - x.mean(-1, keepdim=True)
        return x + centred * centred.square().mean(-1, keepdim=True).rsqrt() @ TABLE[:40]

    from_pytorch(layer, ROWS)
    assert "embedding" in last_calls()
    assert "gather" not in last_calls()


def test_what_was_bfloat16_is_pooled_by_one_call():
    pool, image = lambda x: functional.max_pool2d(x.float(), 2), HEAT.bfloat16()
    np.testing.assert_array_equal(from_pytorch(pool, image), pool(image))
    assert "max_pool2d" in last_calls()
