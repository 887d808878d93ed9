"""Integers beside PyTorch and NumPy: narrow ones wrap, wide ones refuse to, and every op on them is exact."""

import jax.numpy as jnp
import numpy as np
import pytest
import torch
from doors import from_jax, from_onnx, from_pytorch, from_ttir, last_calls
from tensim import Error
from torch.nn import functional

NARROW = [torch.int8, torch.int16, torch.uint8]


def sample(dtype, *shape, seed=0):
    """From the type's whole range."""
    limits = torch.iinfo(dtype)
    numbers = np.random.default_rng([seed, *shape]).integers(limits.min, limits.max, shape, endpoint=True)
    numbers.flat[:2] = limits.min, limits.max
    return torch.tensor(numbers).to(dtype)


def agree(function, *tensors):
    for result, expected in zip(from_pytorch(function, *tensors), function(*tensors), strict=True):
        np.testing.assert_array_equal(result, expected.numpy(), strict=True)


@pytest.mark.parametrize("dtype", NARROW, ids=str)
def test_narrow_integers_wrap_within_a_graph(dtype):
    def function(a, b):
        odd = b | 1
        results = [a + b, a - b, a * b, -a, abs(a), ~a, a * a, a**3, a ** (b & 15), (a << 4) >> 4, a + 100, a * -1]
        results += [a // odd, a % odd, a.fmod(odd), a @ b.T, a.sum(1, dtype=dtype), odd.prod(1, dtype=dtype)]
        results += [a.cumsum(1, dtype=dtype), a.scatter_add(1, (b & 3).long(), b), a > 200, a == 300]
        return [each.float() for each in results]

    agree(function, sample(dtype, 4, 9), sample(dtype, 4, 9, seed=1))


@pytest.mark.parametrize("dtype", NARROW, ids=str)
def test_a_cast_to_a_narrow_integer_wraps(dtype):
    whole = torch.tensor([200, 300, -129, 40_000, -70_000])
    agree(lambda x: [each.to(dtype).float() for each in (x, x.float(), x.short(), torch.full((2,), 70_000))], whole)


def test_every_door_wraps_alike():
    a, b = sample(torch.int8, 40), sample(torch.int8, 40, seed=1)
    expected = (-(a * b)).float()
    np.testing.assert_array_equal(from_jax(lambda a, b: (-(a * b)).astype(jnp.float32), a, b), expected)
    np.testing.assert_array_equal(from_onnx("p = Mul (a, b) n = Neg (p) y = Cast <to = 1> (n)", a, b), expected)
    places = torch.full_like(a, 3)
    shifted = (a.view(torch.uint8) >> 3).view(torch.int8)
    np.testing.assert_array_equal(from_ttir("logical_right_shift", a, places), shifted)


def test_stablehlo_saturates_a_float():
    x = torch.tensor([-300.0, 5.5, 300.0])
    assert from_jax(lambda x: x.astype(jnp.int8), x).tolist() == [-128, 5, 127]
    assert from_jax(lambda x: x.astype(jnp.uint8), x).tolist() == [0, 5, 255]


def test_a_narrow_index_may_count_from_the_end_of_a_long_dimension():
    indices = torch.tensor([-1, 5], dtype=torch.int8)
    nodes = "n = Constant <value_int = 300> () v = Constant <value_ints = [0, 1]> () y = OneHot (a, n, v)"
    assert from_onnx(nodes, indices).argmax(1).tolist() == [299, 5]


@pytest.mark.parametrize(
    "compute",
    [
        lambda: from_pytorch(lambda x: (x * 1e10).long(), torch.tensor([1.0, 3.0])),
        lambda: from_pytorch(lambda x: x + torch.full((2,), 1e10).long(), torch.tensor([0, 0])),
        lambda: from_onnx("y = Cast <to = 7> (a)", torch.tensor([-3e9])),
        lambda: from_onnx("y = Cast <to = 13> (a)", torch.tensor([5e9])),
        lambda: from_onnx("y = Cast <to = 7> (a)", torch.tensor([2**31], dtype=torch.uint32)),
        lambda: from_onnx("y = Mul (a, a)", torch.tensor([70_000], dtype=torch.uint64)),
        lambda: from_pytorch(lambda x: 2**x, torch.tensor([3, 64])),
        lambda: from_pytorch(lambda x: x @ x, torch.full((2, 2), 40_000)),
        lambda: from_pytorch(torch.prod, torch.tensor([70_000, 3, 70_000])),
    ],
)
def test_a_wide_integer_that_does_not_fit_is_an_error(compute):
    with pytest.raises(Error, match="does not fit the device's integers"):
        compute()


def test_int32_wraps_beside_int64():
    agree(lambda x, places: [(x * 1_000_003)[places]], sample(torch.int32, 8), torch.tensor([3, 4]))


def test_an_infinity_may_be_cast_and_discarded():
    """As in T5's buckets of positions."""
    agree(lambda x: [torch.where(x < 2, x, 2 + x.float().log().long())], torch.arange(10))


def test_ops_that_ttnn_has_only_for_floats():
    def function(a, b):
        results = [a @ b.transpose(1, 2), a @ b[0, 0], functional.linear(a, b[0], b[1, :, 0]), a.argmax(1), a.argmin(0)]
        results += [*a.sort(1, descending=True), *a.topk(3), *(a >> 29).sort(stable=True), a.sign(), a.floor()]
        results += [(a | 1).prod(2, dtype=torch.int32), a ** (b & 0x7FFF_FFFF), (a % 5 - 2) ** (b % 7 - 3)]
        return [*results, a // (b >> 20 | 1), a // 7, a.signbit()]

    agree(function, sample(torch.int32, 2, 5, 7), sample(torch.int32, 2, 5, 7, seed=1))
    assert "matmul" not in last_calls()


def test_powers_of_int64():
    base, exponent = torch.tensor([2, -2, 3, -1, 0, 1, 7]), torch.tensor([30, 31, 19, 1001, 64, -5, 0])
    agree(lambda base, exponent: [base**exponent], base, exponent)


def test_a_long_product_goes_in_pieces():
    agree(lambda a, b: [a @ b], sample(torch.int32, 300, 200), sample(torch.int32, 200, 290))


def test_windows_over_integers():
    def function(image, weight, bias):
        convolved = functional.conv2d(image, weight, bias, (2, 1), (1, 2), groups=2)
        return [
            convolved,
            functional.conv1d(image[0], weight[0].T.reshape(1, 6, 2)),
            functional.max_pool2d(image, 3, 2, 1),
        ]

    image = sample(torch.int16, 2, 4, 6, 7).long()
    agree(function, image * 3, sample(torch.int8, 6, 2, 3, 2).long(), sample(torch.int16, 6).long())


def test_unsigned_words():
    a, b = sample(torch.uint32, 64), sample(torch.uint32, 64, seed=1).numpy()
    b = torch.tensor(np.maximum(b >> np.arange(64, dtype=np.uint32) % 32, 1))
    x, y = a.numpy(), b.numpy()
    np.testing.assert_array_equal(from_ttir("div", a, b), x // y)
    np.testing.assert_array_equal(from_ttir("fmod", a, b), x % y)
    np.testing.assert_array_equal(from_ttir("neg", a), -x)
    np.testing.assert_array_equal(from_ttir("clamp_scalar", a, min=5.0, max=3e9), x.clip(5, 3_000_000_000))
    np.testing.assert_array_equal(from_jax(jnp.sort, a), np.sort(x))


@pytest.mark.parametrize("dtype", [torch.int32, torch.float32], ids=str)
def test_a_scatter_of_maxima_or_minima(dtype):
    def function(x, places, source):
        return [x.scatter_reduce(dim, places, source, kind) for dim in (0, 1) for kind in ("amax", "amin")]

    x, source = (sample(torch.int32, 5, 6, seed=seed).to(dtype) for seed in (0, 1))
    agree(function, x, sample(torch.int32, 5, 6, seed=2).long() % 3, source)


def test_what_cannot_be_rewritten_is_refused():
    image = torch.ones(1, 2, 4, 4, dtype=torch.int32)
    with pytest.raises(Error, match=r"softmax on 1x2x4x4: in TTNN, this call takes no such integers"):
        from_ttir("softmax", image, dimension=3)
    with pytest.raises(Error, match="sums integers"):
        from_ttir("avg_pool2d", image, shape=(1, 1, 3, 4), kernel=[2, 2], stride=[1, 1])
    with pytest.raises(Error, match=r"conv_transpose2d .* takes no such integers"):
        from_pytorch(functional.conv_transpose2d, image.long(), torch.ones(2, 2, 3, 3, dtype=torch.int64))


def test_pytorch_reads_a_floats_bits_and_its_sign():
    x = torch.tensor([-1.5, -0.0, 0.0, 257.25])
    for function in (lambda x: x.view(torch.int32), lambda x: torch.copysign(x.abs() + 1, x)):
        np.testing.assert_array_equal(from_pytorch(function, x), function(x))
