"""Unary and binary ops, and where."""

from collections.abc import Callable, Sequence

import numpy as np

from tensim import _native
from tensim.errors import Error
from tensim.ttnn.calls import launch, operation, require
from tensim.ttnn.configs import ActivationLike, GeluVariant, UnaryOpType, UnaryWithParam, activation
from tensim.ttnn.memory import MemoryConfig, Spec
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.transfers import on_host
from tensim.ttnn.types import DataType

Memory = MemoryConfig | None


@operation
def unary_chain(input_tensor: Tensor, ops_chain: Sequence[ActivationLike], *, memory_config: Memory = None) -> Tensor:
    params = {"Unary": {"chain": [activation(step) for step in ops_chain]}}
    return launch(params, [input_tensor], input_tensor.spec.but(memory=memory_config))


def _apply(tensor: Tensor, op_type: str, memory: Memory, *params: float) -> Tensor:
    return unary_chain(tensor, [UnaryWithParam(UnaryOpType[op_type], *params)], memory_config=memory)


def _unary(name: str, op_type: str = "") -> Callable[..., Tensor]:
    def function(
        input_tensor: Tensor, *, fast_and_approximate_mode: bool = False, memory_config: Memory = None
    ) -> Tensor:
        return _apply(input_tensor, op_type or name.upper(), memory_config, *[1] * fast_and_approximate_mode)

    return operation(function, name)


_PLAIN = (
    "abs acos asin atan bitwise_not cbrt ceil cos erf erfc exp exp2 expm1 floor hardsigmoid hardswish identity "
    "isfinite log log1p mish neg relu relu6 round rsqrt sigmoid sign silu sin softplus sqrt square tan tanh "
    "sinh cosh asinh acosh atanh log2 log10 erfinv softsign trunc frac signbit"
)
UNARY = {name: _unary(name) for name in _PLAIN.split()}
UNARY |= {"reciprocal": _unary("reciprocal", "RECIP"), "logical_not": _unary("logical_not", "LOGICAL_NOT_UNARY")}
UNARY |= {"log_sigmoid": _unary("log_sigmoid", "LOGSIGMOID")}


@operation
def gelu(
    input_tensor: Tensor,
    *,
    variant: GeluVariant = GeluVariant.Accurate,
    fast_and_approximate_mode: bool = False,
    memory_config: Memory = None,
) -> Tensor:
    is_fast = fast_and_approximate_mode or variant == GeluVariant.FastLut
    return _apply(input_tensor, "GELU_TANH" if variant == GeluVariant.Tanh else "GELU", memory_config, is_fast)


@operation
def elu(input_tensor: Tensor, *, alpha: float = 1.0, memory_config: Memory = None) -> Tensor:
    return _apply(input_tensor, "ELU", memory_config, alpha)


@operation
def celu(input_tensor: Tensor, *, alpha: float = 1.0, memory_config: Memory = None) -> Tensor:
    return _apply(input_tensor, "CELU", memory_config, alpha)


UNARY |= {"celu": celu}


@operation
def leaky_relu(input_tensor: Tensor, negative_slope: float, *, memory_config: Memory = None) -> Tensor:
    return _apply(input_tensor, "LEAKY_RELU", memory_config, negative_slope)


@operation
def clamp(
    input_tensor: Tensor, min: float | None = None, max: float | None = None, *, memory_config: Memory = None
) -> Tensor:
    return _apply(
        input_tensor, "CLAMP_TSS", memory_config, -np.inf if min is None else min, np.inf if max is None else max
    )


def _cast(tensor: Tensor, dtype: DataType, memory: Memory, *, keeps_bits: bool) -> Tensor:
    params = {"Unary": {"chain": [{"function": "Typecast", "arguments": [], "approximate": False}]}}
    return launch(params, [tensor], tensor.spec.but(dtype=dtype, memory=memory), details={"keeps_bits": keeps_bits})


@operation
def typecast(input_tensor: Tensor, dtype: DataType, *, memory_config: Memory = None) -> Tensor:
    if input_tensor.device() is None and not (dtype.is_integer or input_tensor.dtype.is_integer):
        shards = input_tensor.shards()
        values = shards and [_native.rounded(np.ascontiguousarray(each), dtype.value) for each in shards]
        return on_host(input_tensor.spec.but(dtype=dtype), values, input_tensor.chips)
    return _cast(input_tensor, dtype, memory_config, keeps_bits=False)


@operation
def bitcast(input_tensor: Tensor, dtype: DataType, *, memory_config: Memory = None) -> Tensor:
    words = {DataType.FLOAT32, DataType.INT32, DataType.UINT32}
    require({input_tensor.dtype, dtype} <= words, "only formats of 32 bits are modelled")
    return _cast(input_tensor, dtype, memory_config, keeps_bits=True)


def _broadcast(tensors: Sequence[Tensor], dtype: DataType | None, memory: Memory) -> Spec:
    try:
        shape = np.broadcast_shapes(*(tensor.shape for tensor in tensors))
    except ValueError:
        raise Error(f"the shapes {' and '.join(str(list(each.shape)) for each in tensors)} do not broadcast") from None
    sharded = [tensor for tensor in tensors if tensor.is_sharded() and tensor.shape == shape]
    return (sharded or tensors)[0].spec.but(shape, dtype or tensors[0].dtype, memory=memory)


def _binary(name: str, kind: str) -> Callable[..., Tensor]:
    def function(
        input_tensor_a: Tensor,
        input_tensor_b: Tensor | float,
        *,
        fast_and_approximate_mode: bool | None = None,
        rounding_mode: str | None = None,
        dtype: DataType | None = None,
        memory_config: Memory = None,
        activations: Sequence[ActivationLike] = (),
        input_tensor_a_activations: Sequence[ActivationLike] = (),
        input_tensor_b_activations: Sequence[ActivationLike] = (),
    ) -> Tensor:
        a, b = input_tensor_a, input_tensor_b
        if kind == "Power" and not isinstance(b, Tensor):
            return _apply(a, "POWER", memory_config, b)
        require(kind != "Atan2" or isinstance(b, Tensor), "it takes two tensors")
        # Only comparisons take uint8.
        dtype = dtype or (DataType.UINT16 if a.dtype == DataType.UINT8 else None)
        divides_integers = kind == "Divide" and a.dtype.is_integer
        is_modelled = rounding_mode == ("trunc" if divides_integers else None)
        require(is_modelled, 'only rounding_mode="trunc" is modelled for integers, and none for floats')
        tensors = [a, b] if isinstance(b, Tensor) else [a]
        params = {
            "function": kind,
            "scalar": None if isinstance(b, Tensor) else float(b),
            "on_a": [activation(step) for step in input_tensor_a_activations],
            "on_b": [activation(step) for step in input_tensor_b_activations],
            "on_output": [activation(step) for step in activations],
            "on_sfpu": None if fast_and_approximate_mode is None else not fast_and_approximate_mode,
            "legacy": False,
        }
        details = {"logical_shift": name == "logical_right_shift"}
        require(name != "logical_right_shift" or a.dtype != DataType.UINT16, "it takes no uint16")
        return launch({"Binary": params}, tensors, _broadcast(tensors, dtype, memory_config), details=details)

    return operation(function, name)


_KINDS = {
    **{name: name.title().replace("_", "") for name in ("add", "subtract", "multiply", "divide", "remainder", "atan2")},
    **{name: name.title() for name in ("maximum", "minimum", "fmod")},
    **{f"{kind}_{op}": kind.title() + op.title() for kind in ("logical", "bitwise") for op in ("and", "or", "xor")},
    **{"sub": "Subtract", "mul": "Multiply", "div": "Divide", "pow": "Power"},
    **{"eq": "Equal", "ne": "NotEqual", "lt": "Less", "le": "LessEqual", "gt": "Greater", "ge": "GreaterEqual"},
    **{f"{kind}_{way}_shift": "Shift" + way.title() for kind in ("logical", "bitwise") for way in ("left", "right")},
}
BINARY = {name: _binary(name, kind) for name, kind in _KINDS.items()}


@operation
def where(
    predicate: Tensor, true_value: Tensor | float, false_value: Tensor | float, *, memory_config: Memory = None
) -> Tensor:
    branches = [each for each in (true_value, false_value) if isinstance(each, Tensor)]
    if_true, if_false = (None if isinstance(each, Tensor) else float(each) for each in (true_value, false_value))
    output = _broadcast([predicate, *branches], branches[0].dtype if branches else None, memory_config)
    return launch({"Where": {"if_true": if_true, "if_false": if_false}}, [predicate, *branches], output)
