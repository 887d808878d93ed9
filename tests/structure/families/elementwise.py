"""Unary and binary ops, casts and where."""

from draws import Draw, call, tensor

COMMON_UNARY = ("relu", "gelu", "silu", "sigmoid", "tanh", "exp", "sqrt", "rsqrt", "neg", "log", "reciprocal")
RARE_UNARY = (
    "abs acos acosh asin asinh atan atanh cbrt ceil celu cos cosh elu erf erfc erfinv exp2 expm1 floor frac "
    "hardsigmoid hardswish identity isfinite log10 log1p log2 log_sigmoid logical_not mish relu6 round sign signbit "
    "sin sinh softplus softsign square tan trunc"
)
COMMON_BINARY = ("add", "add", "multiply", "multiply", "subtract", "divide")
RARE_BINARY = "maximum minimum pow remainder fmod atan2 eq ne lt le gt ge logical_and logical_or logical_xor"
INTEGER_BINARY = (
    "add subtract multiply eq lt maximum bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift "
    "logical_left_shift logical_right_shift"
)


def unary(draw: Draw) -> str:
    name = draw.among(COMMON_UNARY if draw.chance(0.35) else RARE_UNARY.split())
    dtype = draw.float_format()
    if draw.chance(0.06):
        name, dtype = draw.one("bitwise_not", "abs", "neg", "relu", "logical_not"), "i32"
    fast = draw.maybe(0.4, True) if name in ("gelu", "exp", "erf", "rsqrt") else None
    x = draw.operand(draw.shape(), dtype, sharded=0.25)
    return call(f"ttnn.{name}", x, fast_and_approximate_mode=fast, memory_config=draw.output_memory())


def with_parameter(draw: Draw) -> str:
    name, *numbers = draw.one(("leaky_relu", 0.1), ("clamp", -7.0, 7.0), ("pow", 2), ("pow", 3), ("pow", 0.5))
    x = draw.operand(draw.shape(), draw.float_format())
    return call(f"ttnn.{name}", x, *numbers, memory_config=draw.output_memory())


def chain(draw: Draw) -> str:
    steps = draw.shuffled(["RELU", "NEG", "SQUARE", "ABS", "SILU", "RECIP", "COS"])[: draw.one(2, 3)]
    listed = ",".join(f"Act(Op.{step})" for step in steps)
    return call("ttnn.unary_chain", draw.operand(draw.shape(), draw.float_format()), f"[{listed}]")


def cast(draw: Draw) -> str:
    if draw.chance(0.15):
        name, (source, target, _) = "bitcast", draw.shuffled(["f32", "i32", "u32"])
    else:
        name, source = "typecast", draw.any_format()
        target = draw.among([each for each in ("bf16", "bf16", "bf8", "bf4", "f32", "i32", "u32") if each != source])
    x = draw.operand(draw.shape(), source, row_major=0.15)
    return call(f"ttnn.{name}", x, target, memory_config=draw.output_memory())


def _broadcast(draw: Draw, shape: list[int]) -> list[int]:
    kind = draw.weighted(same=5, row=2, column=1.5, outer=1, channel=0.5, single=0.5)
    return {
        "same": shape,
        "row": shape[-1:] if draw.chance(0.5) else [1] * (len(shape) - 1) + shape[-1:],
        "column": [*shape[:-1], 1],
        "outer": [1] * (len(shape) - 2) + shape[-2:],
        "channel": shape[:-2] + [1] * len(shape[-2:]),
        "single": [1] * len(shape),
    }[kind]


def _operands(draw: Draw, dtype: str, other_dtype: str, count: int) -> list[str]:
    """Those of the first one's shape mostly share its memory."""
    shape, layout = draw.shape(), draw.layout(dtype if dtype == other_dtype else "bf8", 0.08)
    memory = draw.memory(shape, layout, 0.25)
    operands = [tensor(shape, dtype, layout, memory)]
    for _ in range(count - 1):
        other = _broadcast(draw, shape)
        place = memory if other == shape and draw.chance(0.75) else draw.interleaved()
        operands.append(tensor(other, other_dtype, layout, place))
    return operands


def binary(draw: Draw) -> str:
    is_common = draw.chance(0.7)
    name = draw.among(COMMON_BINARY if is_common else RARE_BINARY.split())
    dtype = draw.float_format()
    a, b = _operands(draw, dtype, draw.float_format() if draw.chance(0.15) else dtype, 2)
    options: dict[str, str | None] = {"memory_config": draw.output_memory()}
    if name in ("add", "multiply", "subtract"):
        fused = draw.maybe(0.2, "activations", "input_tensor_a_activations")
        options |= {"dtype": draw.maybe(0.15, "bf16", "bf8")}
        options |= {fused: f"[Act(Op.{draw.one('RELU', 'SILU')})]"} if fused else {}
    return call(f"ttnn.{name}", a, draw.one(0.125, 2.0) if name != "atan2" and draw.chance(0.2) else b, **options)


def on_integers(draw: Draw) -> str:
    dtype = draw.weighted(i32=4, u32=2, u16=1)
    a, b = _operands(draw, dtype, dtype, 2)
    return call(f"ttnn.{draw.among(INTEGER_BINARY.split())}", a, 3 if draw.chance(0.3) else b)


def where(draw: Draw) -> str:
    dtype = draw.weighted(bf16=6, f32=2, i32=1)
    condition, *branches = _operands(draw, dtype, dtype, 3)
    given = [(1 if dtype == "i32" else -1e4) if draw.chance(0.3) else each for each in branches]
    return call("ttnn.where", condition, *given, memory_config=draw.output_memory())
