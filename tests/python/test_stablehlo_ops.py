"""Each family of StableHLO ops on the simulator, beside XLA on the CPU. Integers must be exact."""

import itertools
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tensim
from jax import lax

FLOATS = ["float32", "bfloat16"]
INTEGERS = ["int32", "uint32", "int8", "uint8", "int16", "uint16"]
NUMBERS = ["float32", "bfloat16", "int32", "uint32", "int8"]


def sample(dtype, *shape, seed=0):
    random = np.random.default_rng([seed, *shape])
    if dtype == "bool":
        return random.random(shape) < 0.5
    # Floats are exact in bfloat16, in which the device pools and looks up.
    values = random.normal(0, 3, shape) if dtype in FLOATS else random.integers(-20, 20, shape)
    return np.asarray(values).astype(jnp.bfloat16 if dtype in FLOATS else np.int64).astype(jnp.dtype(dtype))


def agree(function, *arguments, **options):
    results = [
        jax.jit(function, compiler_options=own)(*jax.device_put(arguments, jax.devices(platform)[0]))
        for platform, own in (("tt", options), ("cpu", {}))
    ]
    jax.block_until_ready(results)
    tensim.last_profile()  # It raises unless each op can be timed too.
    for got, expected in zip(*map(jax.tree.leaves, results), strict=True):
        assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
        if not jnp.issubdtype(expected.dtype, jnp.floating):
            np.testing.assert_array_equal(got, expected)
            continue
        got, expected = np.asarray(got, np.float64), np.asarray(expected, np.float64)
        sizes = np.abs(expected[np.isfinite(expected)])
        np.testing.assert_allclose(got, expected, 0.02, 0.02 * np.median(sizes) if sizes.size else 0)


@pytest.mark.parametrize("dtype", FLOATS)
def test_functions_of_floats(dtype):
    names = "abs acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp expm1 floor is_finite log log1p"
    names += " logistic neg rsqrt sign sin sinh sqrt square tan tanh round"
    x = np.concatenate(
        [sample(dtype, 40), np.array([0, 0.5, -1.5, 2.5, 1e-3, np.inf, -np.inf, np.nan], jnp.dtype(dtype))]
    )
    agree(lambda x: [getattr(lax, name)(x) for name in names.split()] + [jnp.round(x)], x)


def test_functions_that_come_with_their_decomposition():
    agree(lambda x: (lax.erf_inv(x / 12), lax.lgamma(abs(x) + 1), jnp.exp2(x)), sample("float32", 20))


@pytest.mark.parametrize("dtype", FLOATS + INTEGERS)
def test_arithmetic(dtype):
    names = "add sub mul div rem max min eq ne lt le gt ge"
    a, b = sample(dtype, 5, 33), sample(dtype, 5, 33, seed=1)
    agree(lambda a, b: [getattr(lax, name)(a, b) for name in names.split()], a, b)
    agree(
        lambda a, b: (
            a * b * b < a,
            -a,
            a**3,
            lax.clamp(b[0, 0], a, b),
            jnp.clip(a, 1, 9),
            jnp.where(a < b, a, 7),
            a // 3,
            a % 3,
        ),
        a,
        b,
    )


@pytest.mark.parametrize("dtype", INTEGERS)
def test_bits(dtype):
    a, b = sample(dtype, 200), sample(dtype, 200, seed=1)
    names = "bitwise_and bitwise_or bitwise_xor shift_left shift_right_arithmetic shift_right_logical"
    agree(
        lambda a, b: [getattr(lax, name)(a, b) for name in names.split()] + [~a, lax.population_count(a), lax.clz(a)],
        a,
        b,
    )


def test_64_bit_integers_are_right_or_refused():
    with jax.enable_x64():
        a, places = np.array([-7, -7, -7, -7, 9, 9, 9]), np.array([0, 33, 63, 64, 2, 40, -1])
        agree(lambda a, b: (lax.shift_right_logical(a, b), a >> b, lax.population_count(a), lax.clz(a)), a, places)
        agree(lax.shift_left, a, np.array([0, 3, 64, 99, -1, 20, 1]))
        for function, value in [
            (partial(lax.shift_right_logical, y=1), -7),
            (lambda x: x * x, 2**20),
            (lambda x: x.astype("int64"), np.uint32(2**31)),
        ]:
            with pytest.raises(jax.errors.JaxRuntimeError, match="32 bits"):
                agree(function, np.array([value]))


@pytest.mark.parametrize("dtype", [*FLOATS, *INTEGERS, "bool"])
def test_conversions(dtype):
    x = sample(dtype, 50)
    x = x * x.dtype.type(37) if dtype != "bool" else x
    agree(lambda x: [x.astype(to) for to in [*FLOATS, *INTEGERS, "bool"]], x)
    twins = [to for to in FLOATS + INTEGERS if dtype != "bool" and jnp.dtype(to).itemsize == x.itemsize]
    agree(
        lambda x: (
            [
                lax.bitcast_convert_type(lax.bitcast_convert_type(x, to) + (to in INTEGERS), x.dtype)
                for to in twins
                if to in INTEGERS
            ]
            + [x]
        ),
        x,
    )


def test_a_nan_in_an_ops_settings_is_timed():
    agree(
        lambda x: (jnp.where(x > 0, x, np.nan), jnp.pad(x, 1, constant_values=np.nan)),
        sample("float32", 9),
        optimization_level=2,
    )


def test_float32_is_moved_without_rounding():
    x = np.linspace(1, 1.001, 40, dtype=np.float32)
    agree(lambda x: (jnp.searchsorted(x, x[::-1]), x[jnp.argsort(-x)] == x[::-1], jnp.argmax(x[::-1])), x)


def test_logic():
    agree(
        lambda a, b: (a & b, a | b, a ^ b, ~a, a + b, a * b, a < b, jnp.maximum(a, b), a.any(0), a.all(1), a.sum()),
        sample("bool", 3, 4),
        sample("bool", 3, 4, seed=1),
    )


def test_random_numbers_are_jaxs_own():
    def draw(seed):
        first, second = jax.random.split(jax.random.key(seed))
        return (
            jax.random.bits(first, (5, 7)),
            jax.random.uniform(second, (40,)),
            jax.random.normal(first, (40,)),
            jax.random.randint(first, (9,), 0, 99),
        )

    agree(draw, np.int32(3))


@pytest.mark.parametrize("dtype", ["float32", "int32", "bool"])
def test_shapes(dtype):
    def moved(x, fill):
        padded = (
            lax.pad(x, fill, [(1, -1, 1), (-2, 3, 0), (0, 2, 2)]),
            jnp.pad(x, 2),
            lax.pad(x[:0], fill, [(1, 1, 0)] * 3),
        )
        spread = lax.broadcast_in_dim(x, (5, 2, 4, 3), (3, 2, 0)), jnp.tile(x, 2), jnp.repeat(x, 2, 1)
        return (
            padded,
            spread,
            x.T,
            x[::-1, 1:, ::2],
            jnp.concatenate([x, x[:0], x[1:]]),
            x[:0],
            jnp.tril(x),
            jnp.roll(x, 2),
            fill,
            x,
        )

    agree(moved, sample(dtype, 3, 4, 5), sample(dtype))


@pytest.mark.parametrize("dtype", NUMBERS)
def test_products(dtype):
    a, b = sample(dtype, 3, 4, 5), sample(dtype, 5, 3, 6)
    specs = ["bij,jbk->bik", "bij,jck->bick", "bij,jbk->ik"]
    agree(
        lambda a, b: (
            [jnp.einsum(spec, a, b) for spec in specs]
            + [a[0, 0] @ b[:, 0, 0], jnp.outer(a[0], b[0]), a[:, :, :0] @ b[:0, 0]]
        ),
        a,
        b,
    )
    agree(partial(jnp.matmul, preferred_element_type="float32"), a, b[:, 0])


CONVOLUTIONS = {
    "plain": ((2, 4, 9, 8), (6, 4, 3, 3), (1, 1), "SAME", {}),
    "strided": ((2, 4, 9, 8), (6, 2, 3, 2), (2, 3), [(0, 2), (1, 0)], {"feature_group_count": 2}),
    "dilated": ((1, 3, 9, 8), (5, 3, 2, 3), (1, 2), [(-1, 2), (3, 3)], {"rhs_dilation": (2, 2)}),
    "transposed": (
        (1, 4, 5, 4),
        (6, 2, 3, 3),
        (1, 1),
        [(2, 1), (1, 3)],
        {"lhs_dilation": (2, 3), "feature_group_count": 2},
    ),
    "both": ((1, 3, 5, 4), (2, 3, 3, 3), (2, 1), [(0, 1), (1, 1)], {"lhs_dilation": (2, 2)}),
    "batch groups": ((4, 3, 6, 6), (6, 3, 2, 2), (1, 1), "VALID", {"batch_group_count": 2}),
    "1d": ((2, 4, 11), (3, 4, 3), (2,), "SAME", {}),
    "3d": ((1, 4, 4, 5, 6), (6, 2, 2, 3, 2), (1, 2, 1), "SAME", {"feature_group_count": 2}),
    "huge kernel": ((3, 2, 14, 14), (4, 2, 14, 13), (1, 1), [(1, 1), (1, 0)], {}),
}


@pytest.mark.parametrize("dtype", ["float32", "int32"])
@pytest.mark.parametrize("name", CONVOLUTIONS)
def test_convolutions(name, dtype):
    image, weights, strides, padding, more = CONVOLUTIONS[name]
    convolve = partial(lax.conv_general_dilated, window_strides=strides, padding=padding, **more)
    agree(convolve, sample(dtype, *image), sample(dtype, *weights))
    if dtype == "float32":
        agree(
            jax.grad(lambda x, w: jnp.sin(convolve(x, w) / 64).sum(), (0, 1)),
            sample(dtype, *image),
            sample(dtype, *weights),
        )


@pytest.mark.parametrize("dtype", NUMBERS)
def test_reductions_and_scans(dtype):
    def reduced(x):
        plain = [function(x, axis) for function in (jnp.sum, jnp.max, jnp.min) for axis in (0, (0, 2), None)]
        found = [function(x, axis) for function in (jnp.argmax, jnp.argmin) for axis in (1, 2, None)]
        scans = [function(x, 1, back) for function in (lax.cummax, lax.cummin, lax.cumprod) for back in (False, True)]
        return (
            plain,
            found,
            scans,
            jnp.prod(x, 0),
            jnp.max(x, 2, initial=5),
            x[:0].sum(0),
            lax.cumsum(abs(x), 2),
            lax.cumsum(abs(x), 0, True),
        )

    agree(reduced, sample(dtype, 3, 5, 7))


def test_reductions_with_a_region_of_their_own():
    x, y = sample("int32", 7, 6), sample("float32", 7, 6)
    agree(lambda x: (jnp.bitwise_xor.reduce(x, 0), jnp.bitwise_and.reduce(x, 1), jnp.bitwise_or.reduce(x, None)), x)
    agree(
        lambda x, y: lax.reduce(
            (x, y), (np.int32(0), np.float32(-np.inf)), lambda a, b: (a[0] + b[0], lax.max(a[1], b[1])), (0,)
        ),
        x,
        y,
    )
    agree(partial(lax.cumlogsumexp, axis=0), y)


WINDOWS = {
    "nhwc": ((2, 9, 8, 3), (1, 3, 3, 1), (1, 2, 2, 1), "SAME"),
    "nchw": ((2, 3, 8, 8), (1, 1, 2, 2), (1, 1, 2, 2), "VALID"),
    "1d": ((2, 11, 3), (1, 4, 1), (1, 1, 1), "SAME"),
    "3d": ((4, 5, 6), (2, 3, 2), (1, 2, 3), [(1, 0), (2, 2), (0, 1)]),
    "matrix": ((7, 9), (5, 2), (1, 2), "SAME"),
}


@pytest.mark.parametrize("dtype", ["float32", "int32"])
@pytest.mark.parametrize("name", WINDOWS)
def test_windows(name, dtype):
    shape, *window = WINDOWS[name]
    least, most = (-np.inf, np.inf) if dtype == "float32" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    kinds = [(0, lax.add), (least, lax.max), (most, lax.min)]
    for dilations in [
        (None, None),
        (None, [min(size, 2) if size < 4 else 1 for size in window[0]]),
        ([2] * len(shape), None),
    ]:
        pads = window[2] if dilations == (None, None) else [(0, 0)] * len(shape)
        settings = (*window[:2], pads, *dilations)
        agree(
            lambda x, settings=settings: [
                lax.reduce_window(x, np.array(start, dtype), f, *settings) for start, f in kinds
            ],
            sample(dtype, *shape),
        )
    if dtype == "float32":
        agree(jax.grad(lambda x: (lax.reduce_window(x, -np.inf, lax.max, *window) ** 2).sum()), sample(dtype, *shape))


@pytest.mark.parametrize("dtype", ["float32", "int32", "uint32", "bool"])
def test_sorts(dtype):
    x, y = sample(dtype, 5, 40), sample("int32", 5, 40, seed=1)
    agree(
        lambda x, y: (jnp.sort(x), jnp.argsort(x, 0), jnp.argsort(x, descending=True), lax.sort((x, y), num_keys=2)),
        x,
        y,
    )
    if dtype != "bool":
        agree(partial(lax.top_k, k=3), x)


@pytest.mark.parametrize("dtype", ["float32", "int32", "bool"])
def test_reads_at_indices_in_and_out_of_range(dtype):
    def read(x, i):
        along = jnp.take_along_axis(x, i.reshape(1, 6, 1) % 5, 1)
        sliced = (
            lax.dynamic_slice(x, (i[0], 1, i[2]), (2, 3, 4)),
            jax.vmap(partial(lax.dynamic_slice_in_dim, slice_size=2))(x, i[:4]),
        )
        return x[i], x[:, i, i[::-1]], x[i[1]], x.at[i].get(mode="fill", fill_value=True), along, sliced

    agree(read, sample(dtype, 4, 5, 6), np.array([1, -2, 9, 0, -30, 3], np.int32))


@pytest.mark.parametrize("dtype", ["float32", "int32", "bool"])
def test_writes_at_indices_in_and_out_of_range(dtype):
    def written(x, i, y):
        kinds = ["set", "max", "min"] + ["add", "multiply", "subtract"] * (dtype != "bool")
        places = [(i, y[:, :5, :]), ((slice(None), i, i), y[:, 0, :4].T), ((i[0], 2), y[0, 0])]
        scattered = [getattr(x.at[place], kind)(update) for kind, (place, update) in itertools.product(kinds, places)]
        boxes = [lax.dynamic_update_slice(x, y[:2, :3, :4], corner) for corner in ((i[0], 1, i[2]), (1, 9, 1))]
        return scattered, boxes, x.at[1:3].set(y[0]), x.at[...].set(y[:4])

    agree(written, sample(dtype, 4, 5, 6), np.array([1, -2, 9, 0, -30, 4], np.int32), sample(dtype, 6, 5, 6, seed=1))


@pytest.mark.parametrize("level", [0, 2])
def test_loops_and_branches(level):
    def flow(x, n):
        carried, stacked = lax.scan(lambda total, row: (total + row, total * 2), x[0], x, reverse=True)
        nested = lax.fori_loop(
            0,
            n,
            lambda i, v: lax.cond(i % 2 == 0, lambda: v + x[i], lambda: lax.fori_loop(0, i, lambda _, w: w - 1, v)),
            x[1],
        )
        swapped = lax.while_loop(lambda pair: pair[0] < 50 * n, lambda pair: (pair[1], pair[0] + pair[1]), (1, 1))
        return carried, stacked, nested, swapped, lax.switch(n, [jnp.sin, jnp.cos, jnp.abs], x), x, n

    for trips in (0, 1, 4):
        agree(flow, sample("float32", 5, 8), np.int32(trips), optimization_level=level)


def test_a_loop_too_long_to_unroll():
    agree(lambda x: lax.scan(lambda total, each: (total * 3 + each, total), x[0], x), sample("int32", 1500))
