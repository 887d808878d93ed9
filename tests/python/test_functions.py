"""The elementwise functions from every front end, beside PyTorch in float64, at values where a formula would fail."""

import itertools
import json
import math
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import pytest
import tensim
import torch
from doors import from_jax, from_onnx, from_pytorch, from_ttir, last_calls
from jax import lax
from torch.nn import functional

SIZES = [0, 1e-30, 1e-8, 0.003, 0.1, 0.5, 0.999, 1, 1.0001, 1.5, 2.5, 30, 89, 1e4, 1e20, 3e38, math.inf]
NUMBERS = [*SIZES, *(-float(size) for size in SIZES), math.nan]
# A unit in the last place of bfloat16, and a few of float32.
TOLERANCES = {torch.bfloat16: 2**-7, torch.float32: 1e-6}

# By TTIR's name: PyTorch's function, ONNX's op, and the JAX function that is one op of StableHLO.
UNARY = {
    **{name: (getattr(torch, name), name.title(), getattr(lax, name)) for name in ("sinh", "cosh")},
    **{name: (getattr(torch, name), name.title(), getattr(lax, name)) for name in ("asinh", "acosh", "atanh")},
    **{name: (getattr(torch, name), None, None) for name in ("log2", "log10", "trunc", "frac")},
    "erfinv": (torch.erfinv, None, lax.erf_inv),
    "signbit": (torch.signbit, None, jnp.signbit),
    "selu": (functional.selu, "Selu", None),
    "celu": (functional.celu, "Celu", None),
    "softsign": (functional.softsign, "Softsign", None),
    "log_sigmoid": (functional.logsigmoid, None, None),
}
BINARY = {
    "fmod": (torch.fmod, "Mod <fmod = 1>", lax.rem),
    "remainder": (torch.remainder, None, None),
    "floor_divide": (torch.floor_divide, None, None),
    "hypot": (torch.hypot, None, None),
}


def check_every_door(name, row, *tensors):
    function, onnx_op, jax_function = row
    dtype = tensors[0].dtype
    expected = function(*(tensor.double() for tensor in tensors)).to(dtype).float().numpy()
    results = {"PyTorch": from_pytorch(function, *tensors), "TTIR": from_ttir(name, *tensors)}
    # ONNX has no Celu of bfloat16.
    if onnx_op and (name, dtype) != ("celu", torch.bfloat16):
        results["ONNX"] = from_onnx(f"y = {onnx_op} ({', '.join('ab'[: len(tensors)])})", *tensors)
    if jax_function:
        results["JAX"] = from_jax(jax_function, *tensors)
    # A NaN's sign is not kept.
    counted = ~tensors[0].isnan().numpy() | (name != "signbit")
    for door, result in results.items():
        np.testing.assert_allclose(result[counted], expected[counted], TOLERANCES[dtype], 2e-38, err_msg=door)


@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
@pytest.mark.parametrize("name", UNARY)
def test_a_function_of_one_number(name, dtype):
    check_every_door(name, UNARY[name], torch.tensor(NUMBERS).to(dtype))


@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
@pytest.mark.parametrize("name", BINARY)
def test_a_function_of_two(name, dtype):
    sizes = [0, 1e-15, 0.1, 1, 3, 7.5, 1e20, math.inf]
    numbers = [*sizes, *(-size for size in sizes), math.nan]
    a, b = torch.tensor(list(itertools.product(numbers, numbers))).to(dtype).T
    check_every_door(name, BINARY[name], a.contiguous(), b.contiguous())


def test_the_parameters_of_selu_and_celu():
    x = torch.tensor(NUMBERS)
    selu, celu = 3 * functional.elu(x, 2), functional.celu(x, 2)
    for result, expected in [
        (from_ttir("selu", x, scale=3.0, alpha=2.0), selu),
        (from_onnx("y = Selu <gamma = 3.0, alpha = 2.0> (a)", x), selu),
        (from_onnx("y = Celu <alpha = 2.0> (a)", x), celu),
        (from_pytorch(lambda x: functional.celu(x, 2), x), celu),
    ]:
        np.testing.assert_allclose(result, expected, 1e-6)


def test_logaddexp_does_not_overflow():
    numbers = [-math.inf, -1e20, -100, 0, 0.003, 100, 1e20, math.inf]
    a, b = (each.contiguous() for each in torch.tensor(list(itertools.product(numbers, numbers))).T)
    for result in (from_pytorch(torch.logaddexp, a, b), from_jax(jnp.logaddexp, a, b)):
        np.testing.assert_allclose(result, torch.logaddexp(a, b), 1e-6, 1e-37)


def test_a_function_that_ttnn_has_is_one_call():
    from_pytorch(torch.asinh, torch.ones(32, 32))
    assert last_calls() == ["asinh"]
    from_jax(lax.asinh, torch.ones(32, 32))
    assert last_calls() == ["asinh"]


def test_a_board_file_need_not_give_its_cost(tmp_path):
    configs = Path(__file__).parents[2] / "configs"
    board = json.loads((configs / "chips/wormhole.json").read_text())
    del board["sfpu_cycles"]["asinh"]
    (tmp_path / "chip.json").write_text(json.dumps(board))
    board = json.loads((configs / "boards/n150.json").read_text()) | {"extends": "chip.json"}
    (tmp_path / "board.json").write_text(json.dumps(board))
    from_pytorch(torch.asinh, torch.ones(32, 32), device=str(tmp_path / "board.json"))
    assert "log1p" in tensim.last_profile().ops[0].approximation
