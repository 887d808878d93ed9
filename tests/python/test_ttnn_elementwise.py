"""The values of TTNN's unary, binary and ternary functions, against PyTorch. tests/structure has what they launch."""

import math

import pytest
import tensim
import torch
from tensim import ttnn
from torch.nn import functional

SHAPE = (1, 2, 32, 64)
FORMATS = {torch.float32: ttnn.float32, torch.bfloat16: ttnn.bfloat16, torch.int32: ttnn.int32}


def operands():
    generator = torch.Generator().manual_seed(0)

    def between(low, high, shape=SHAPE):
        return low + (high - low) * torch.rand(shape, generator=generator)

    special = torch.tensor([0, -0.0, 1, -2, 0.5, math.inf, -math.inf, math.nan])
    return {
        **{name: between(-4, 4) for name in "xyz"},
        "p": between(1.6, 5),
        "u": between(0.01, 0.99),
        "w": between(-4, 4).round(),
        "v": between(-4, 4).round(),
        "s": special.repeat(512).reshape(SHAPE),
        "t": special.repeat_interleave(8).repeat(64).reshape(SHAPE),
        "h": between(-4, 4).bfloat16(),
        "g": between(-4, 4).bfloat16(),
        "i": between(-100, 100).int(),
        "j": between(1, 9).int() * between(-1, 1).sign().int(),
        "big": between(2**24, 2**30).int() | 1,
        "row": between(0.5, 2, [64]),
        "pair": between(0.1, 1, [2]),
        "scales": 2 ** between(-4, -1, [32]).round(),
        "zeros": between(-5, 5, [32]).int(),
    }


OPERANDS = operands()


def alike(names, arguments):
    return {f"ttnn.{name}({arguments})": f"torch.{name}({arguments})" for name in names.split()}


def in_functional(names, arguments):
    return {f"ttnn.{name}({arguments})": f"F.{name}({arguments})" for name in names.split()}


def fused(steps):
    return {f"ttnn.unary_chain({x}, [act({step})])": wanted for (x, step), wanted in steps.items()}


COMPARISONS = {"eq": "==", "ne": "!=", "gt": ">", "lt": "<", "ge": ">=", "le": "<="}

# A call, and the same in PyTorch.
CASES = {
    **alike("abs asinh atan ceil cos cosh deg2rad digamma erf erfc exp exp2 expm1 floor frac i0 lgamma neg", "x"),
    **alike("rad2deg reciprocal relu round sigmoid sign signbit sin sinh square tan tanh tril triu trunc", "x"),
    **alike("acos asin atanh erfinv logit", "u"),
    **alike("acosh log log10 log1p log2 rsqrt sqrt", "p"),
    **alike("isfinite isinf isnan isneginf isposinf logical_not", "s"),
    **in_functional("celu elu gelu glu hardshrink hardsigmoid hardswish hardtanh mish relu6 selu silu softplus", "x"),
    **in_functional("softshrink softsign tanhshrink", "x"),
    **{f"ttnn.{name}z({x})": f"{x} {sign} 0" for name, sign in COMPARISONS.items() for x in "wi"},
    "ttnn.alt_complex_rotate90(x)": "torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(3)",
    "ttnn.bitcast(h, ttnn.uint16)": "h.view(torch.int16).int() & 0xFFFF",
    "ttnn.bitcast(ttnn.bitcast(h, ttnn.uint16), ttnn.bfloat16)": "h",
    "ttnn.clamp(i, -3, 9)": "i.clamp(-3, 9)",
    "ttnn.clamp(i, -3.5, 9.5)": "i.clamp(-3.5, 9.5)",
    "ttnn.clamp(x, y, z)": "x.clamp(y, z)",
    "ttnn.clamp(x, y)": "x.clamp(y)",
    "ttnn.clip(x, max=y)": "x.clamp(max=y)",
    "ttnn.clip(x, -1, 2)": "x.clamp(-1, 2)",
    "ttnn.fill(x, 2.5)": "torch.full_like(x, 2.5)",
    "ttnn.fill(i, 2**24 + 1)": "torch.full_like(i, 2**24 + 1)",
    "ttnn.geglu(x)": "x[..., :32] * F.gelu(x[..., 32:])",
    "ttnn.geglu(x, variant=ttnn.GeluVariant.Tanh)": "x[..., :32] * F.gelu(x[..., 32:], approximate='tanh')",
    "ttnn.reglu(x)": "x[..., :32] * F.relu(x[..., 32:])",
    "ttnn.swiglu(x, 3)": "x[..., :32] * F.silu(x[..., 32:])",
    "ttnn.hardmish(x)": "x * (x + 2).clamp(0, 2) / 2",
    "ttnn.hardtanh(x, min_val=-2.0, max_val=0.5)": "F.hardtanh(x, -2, 0.5)",
    "ttnn.heaviside(w, 0.25)": "torch.heaviside(w, torch.tensor(0.25))",
    "ttnn.i1(x)": "torch.special.i1(x)",
    "ttnn.logit(x, eps=0.125)": "torch.logit(x, 0.125)",
    "ttnn.multigammaln(p)": "torch.special.multigammaln(p, 4)",
    "ttnn.polygamma(p, 1)": "torch.polygamma(1, p)",
    "ttnn.polygamma(p, 4)": "torch.polygamma(4, p)",
    "ttnn.rdiv(x, 3.0)": "3 / x",
    "ttnn.rdiv(x, 3.0, rounding_mode='floor')": "(3 / x).floor()",
    "ttnn.rdiv(x, 3.0, rounding_mode='trunc')": "(3 / x).trunc()",
    "ttnn.relu_max(x, 2.0)": "x.clamp(0, 2)",
    "ttnn.relu_min(i, 3)": "i.clamp(3)",
    "ttnn.round(x, decimals=2)": "x.double().round(decimals=2)",
    "ttnn.rpow(x, 3.0)": "3**x",
    "ttnn.selu(x, scale=2.0, alpha=0.5)": "2 * F.elu(x, 0.5)",
    "ttnn.sigmoid_accurate(x, True)": "x.sigmoid()",
    "ttnn.softcap(h, 2.0)": "2 * (h.float() / 2).tanh()",
    "ttnn.softplus(x, beta=2.0, threshold=3.0)": "F.softplus(x, 2, 3)",
    "ttnn.swish(x)": "F.silu(x)",
    "ttnn.threshold(w, 1.0, 7.0)": "F.threshold(w, 1, 7)",
    "ttnn.tril(i, diagonal=-3)": "i.tril(-3)",
    "ttnn.triu(x, diagonal=5)": "x.triu(5)",
    "ttnn.typecast(x, ttnn.float32, ttnn.int32)": "x.int()",
    "ttnn.xielu(x, alpha_n=0.3)": "x / 2 + torch.where(x > 0, 0.8 * x * x, 0.3 * (x.expm1() - x))",
    "ttnn.var_hw(h)": "h.float().var((2, 3), correction=0, keepdim=True)",
    "ttnn.std_hw(h)": "h.float().std((2, 3), correction=0, keepdim=True)",
    "ttnn.normalize_hw(h)": "F.layer_norm(h.float(), h.shape[2:])",
    "ttnn.normalize_global(h)": "F.layer_norm(h.float(), h.shape)",
    **fused(
        {
            **{(x, f"'UNARY_{name.upper()}', 1"): f"{x} {sign} 1" for name, sign in COMPARISONS.items() for x in "wi"},
            ("big", "'ADD_UNARY_SFPU', 2"): "big + 2",
            ("x", "'SUB_UNARY_SFPU', 2"): "x - 2",
            ("x", "'DIV_UNARY_SFPU', 3"): "x / 3",
            ("x", "'RSUB', 2"): "2 - x",
            ("x", "'POWER_ITERATIVE', 3"): "x**3",
            ("x", "'MAXIMUM', 1"): "x.clamp(1)",
            ("x", "'REMAINDER', 1.5"): "x % 1.5",
            ("x", "'FMOD', 1.5"): "x.fmod(1.5)",
            ("w", "'WHERE_TSS', 2, 3"): "torch.where(w != 0, 2, 3)",
            ("i", "'ABS_INT32'"): "i.abs()",
            ("i", "'BITWISE_XOR', 5"): "i ^ 5",
            ("i", "'LEFT_SHIFT', 3"): "i << 3",
            ("i", "'RIGHT_SHIFT', 3"): "i >> 3",
        }
    ),
    **alike("add atan2 div fmod hypot logaddexp logaddexp2 maximum minimum mul nextafter remainder rsub sub", "x, y"),
    **alike("eq ge gt le lt ne logical_and logical_or logical_xor", "w, v"),
    **alike("bitwise_and bitwise_or bitwise_xor div fmod gcd lcm remainder rsub", "i, j"),
    **alike("isclose logaddexp xlogy", "s, t"),
    **alike("div", "i, j, rounding_mode='floor'"),
    **alike("div", "i, j, rounding_mode='trunc'"),
    **alike("div", "x, y, rounding_mode='floor'"),
    **alike("div", "x, 0.5, rounding_mode='trunc'"),
    **alike("div mul remainder", "i, 2.5"),
    **alike("div mul", "i, x"),
    **alike("div pow sub", "3.0, x"),
    **alike("isclose", "x, y, rtol=0.5, atol=0.25"),
    **alike("isclose", "s, t, equal_nan=True"),
    **alike("nextafter rsub", "h, g"),
    **alike("pow xlogy", "p, u"),
    **{f"ttnn.pow({x}, {power})": f"{x}**{power}" for x in "xi" for power in range(5)},
    "ttnn.addalpha(x, y, 3.0)": "torch.add(x, y, alpha=3)",
    "ttnn.subalpha(x, row, 3.0)": "torch.sub(x, row, alpha=3)",
    "ttnn.bias_gelu(x, row)": "F.gelu(x + row)",
    "ttnn.bias_gelu(x, 0.5)": "F.gelu(x + 0.5)",
    "ttnn.clamped_silu_glu(x, y, 2.0)": "F.silu(x.clamp(max=2)) * y.clamp(-2, 2)",
    "ttnn.situ_glu(h, g, 2.0, 3.0)": "6 * (h.float() / 2).tanh() * h.float().sigmoid() * (g.float() / 3).tanh()",
    "ttnn.div_no_nan(x, w)": "torch.where(w == 0, 0, x / w)",
    "ttnn.div_no_nan(x, 0.0)": "x * 0",
    "ttnn.floor_div(x, w)": "(x / w).floor()",
    "ttnn.floor_div(i, j)": "i // j",
    "ttnn.floor_div(x, value=0.5)": "x // 0.5",
    "ttnn.floor_div(w, 0.0)": "w / 0",
    "ttnn.ldexp(x, w)": "torch.ldexp(x, w)",
    "ttnn.maximum(x, input_b=1.0)": "x.clamp(1)",
    "ttnn.outer(row, scales)": "torch.outer(row, scales)",
    "ttnn.polyval(x, [2.0, -1.0, 3.0])": "2 * x * x - x + 3",
    "ttnn.prelu(x, pair)": "F.prelu(x, pair)",
    "ttnn.prelu(x, 0.25)": "F.leaky_relu(x, 0.25)",
    "ttnn.rsub(big, 7)": "7 - big",
    "ttnn.squared_difference(x, y)": "(x - y) ** 2",
    "ttnn.subtract(2.0, x, input_tensor_b_activations=[act('EXP')], activations=[act('NEG')])": "x.exp() - 2",
    "ttnn.add(big, i, activations=[act('NEG')])": "-(big + i)",
    **alike("addcdiv addcmul", "x, y, row, value=3.0"),
    **alike("addcmul", "big, i, j, value=2"),
    **alike("lerp", "x, y, u"),
    **alike("lerp", "x, y, 0.25"),
    **{f"ttnn.mac({a}, {b}, {c})": f"{a} * {b} + {c}" for a, b, c in ("xyz", "xy2", "x2z", "x23", "iji")},
    "ttnn.snake_beta(x, row, p)": "x + (row * x).sin() ** 2 / p",
    "ttnn.where(i, x, 2.0)": "torch.where(i != 0, x, 2)",
    "ttnn.quantize(x, 0.125, 3)": "torch.fake_quantize_per_tensor_affine(x, 0.125, 3, -127, 127) * 8 + 3",
    "ttnn.quantize(x, 2**-6, 100, dtype=ttnn.uint8)": "(x * 64 + 100).round().clamp(0, 255)",
    "ttnn.quantize(x, scales, 3, axis=2)": "(x / scales[:, None] + 3).round()",
    "ttnn.quantize(w, scales, zeros, axis=-2)": "w / scales[:, None] + zeros[:, None]",
    "ttnn.dequantize(i, 2.0, 3)": "(i - 3) * 2",
    "ttnn.dequantize(i, scales, zeros, axis=2, dtype=ttnn.float32)": "(i - zeros[:, None]) * scales[:, None]",
    "ttnn.requantize(i, 0.25, 3, 1.0, -2)": "((i - 3) / 4 - 2).round()",
    "ttnn.requantize(i, scales, zeros, scales / 2, zeros, axis=2)": "2 * i - zeros[:, None]",
}


@pytest.fixture
def device():
    """A Blackhole, as softcap needs."""
    tensim.set_compile_options({"device": "p150"})
    with ttnn.manage_device(0) as opened:
        yield opened


def upload(tensor, device):
    return ttnn.from_torch(tensor, dtype=FORMATS[tensor.dtype], layout=ttnn.TILE_LAYOUT, device=device)


def act(name, *parameters):
    return ttnn.UnaryWithParam(ttnn.UnaryOpType[name], *parameters)


def run(call, device):
    code = compile(call, "call", "eval")
    used = {name: upload(OPERANDS[name], device) for name in code.co_names if name in OPERANDS}
    return eval(code, {"ttnn": ttnn, "act": act, **used})


def test_each_function_gives_pytorchs_values(device):
    faults = []
    for call, reference in CASES.items():
        result = run(call, device)
        wanted = eval(reference, {"torch": torch, "F": functional, **OPERANDS}).double()
        tolerance = {ttnn.float32: 2e-5, ttnn.bfloat16: 2e-2}.get(result.dtype, 0) * ("nextafter" not in call)
        got = ttnn.to_torch(result).double()
        if got.shape != wanted.shape or not torch.allclose(got, wanted, tolerance, tolerance, equal_nan=True):
            faults.append(call)
    assert faults == []


@pytest.mark.parametrize("name", ["add", "sub", "mul", "div", "rsub", "ge", "logical_or", "logaddexp", "bias_gelu"])
def test_a_form_in_place_writes_its_first_operand_and_every_view_of_it(name, device):
    x, y = upload(OPERANDS["x"], device), upload(OPERANDS["y"], device)
    view = ttnn.reshape(x, [64, 64])
    wanted = ttnn.to_torch(getattr(ttnn, name)(x, y))
    assert getattr(ttnn, f"{name}_")(x, y) is x
    assert torch.equal(ttnn.to_torch(view).reshape(SHAPE), wanted)
    assert not torch.equal(wanted, OPERANDS["x"])


def test_an_output_tensor_takes_the_result_each_time_that_a_trace_runs(device):
    x, total = upload(torch.ones(32, 32), device), upload(torch.zeros(32, 32).bfloat16(), device)
    assert ttnn.add(total, ttnn.exp(x), output_tensor=total) is total
    trace = ttnn.begin_trace_capture(device)
    ttnn.add(total, ttnn.exp(x), output_tensor=total)
    ttnn.end_trace_capture(device, trace)
    for _ in range(2):
        ttnn.execute_trace(device, trace)
    assert ttnn.to_torch(total).unique().tolist() == pytest.approx([3 * math.e], rel=0.01)


def test_a_triangle_of_infinities_is_a_causal_mask(device):
    blocked = torch.full((32, 32), -math.inf, dtype=torch.bfloat16)
    assert torch.equal(ttnn.to_torch(ttnn.triu(upload(blocked, device), diagonal=1)), blocked.triu(1))


def test_dropout_zeroes_its_share_and_follows_its_seed(device):
    ones = upload(torch.ones(64, 64).bfloat16(), device)
    first, again, other = (ttnn.to_torch(ttnn.experimental.dropout(ones, 0.25, 2.0, seed)) for seed in (1, 1, 2))
    assert first.unique().tolist() == [0, 2]
    assert (first == 0).float().mean().item() == pytest.approx(0.25, abs=0.03)
    assert torch.equal(first, again) and not torch.equal(first, other)


@pytest.mark.parametrize(
    ("call", "note"),
    [
        ("ttnn.xielu(x)", "xielu has no cost on this board, and is timed as elu"),
        ("ttnn.gcd(i, j)", "binary_gcd has no cost on this board, and is timed as binary_power"),
        ("ttnn.snake_beta(x, y, z)", "ternary_snake_beta has no cost on this board, and is timed as binary_atan2"),
        ("ttnn.lerp(x, y, z)", None),
    ],
)
def test_a_function_without_a_measured_cost_says_so(call, note, device):
    run(call, device)
    assert [op.approximation for op in device.profile().ops] == [note]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("ttnn.add_(row, x)", r"the result is .*, and the tensor that it is written to"),
        ("ttnn.add(x, y, dtype=ttnn.bfloat16, output_tensor=z)", "dtype must be the format of output_tensor"),
        ("ttnn.add(i, 2.5)", "cannot meet the number 2.5"),
        ("ttnn.div(x, y, rounding_mode='up')", "rounding_mode must be"),
        ("ttnn.polygamma(x, 12)", "k must be from 1 to 11"),
        ("ttnn.unary_chain(x, [act('THRESHOLD', 1.0)])", "THRESHOLD needs two parameters"),
        ("ttnn.quantize(x, row, 0, axis=2)", "as long as the axis"),
        ("ttnn.glu(row)", "four dimensions"),
    ],
)
def test_a_bad_call_names_its_fault(call, words, device):
    with pytest.raises(RuntimeError, match=words):
        run(call, device)
