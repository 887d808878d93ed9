"""Complex numbers in a trace, as far as a rotary embedding needs them. The device has none.

A complex tensor is a real one whose last dimension holds each real part and then its imaginary one. Products with
constant matrices move those parts, since a slice in steps of two would take the tiles apart.
"""

from typing import Any

import torch

aten = torch.ops.aten

_OF_OTHER_DIMENSIONS = (aten.unsqueeze.default, aten.slice.Tensor, aten.alias.default)


class ComplexTensor(torch.Tensor):
    pairs: torch.Tensor

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @classmethod
    def __torch_dispatch__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:  # type: ignore[override]
        return NotImplemented


def _complex(pairs: torch.Tensor) -> ComplexTensor:
    shape = (*pairs.shape[:-1], pairs.shape[-1] // 2)
    tensor: ComplexTensor = torch.Tensor._make_wrapper_subclass(
        ComplexTensor, shape, dtype=torch.complex64, device=pairs.device
    )
    tensor.pairs = pairs
    return tensor


def _mixed(x: torch.Tensor, block: list[list[float]]) -> torch.Tensor:
    """Each element or pair of a row, times the block."""
    with torch.utils._python_dispatch._disable_current_modes():
        matrix = torch.kron(
            torch.eye(x.shape[-1] // len(block), device="cpu"), torch.tensor(block, dtype=torch.float32, device="cpu")
        )
    return x @ matrix


def is_complex_op(func: Any, args: Any) -> bool:
    return func in (aten.view_as_complex.default, aten.polar.default) or any(
        isinstance(each, ComplexTensor) for each in args
    )


def call_complex(func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """None for an op that is not modelled."""
    x, other = (*args, None)[:2]
    if func is aten.view_as_complex.default:
        return _complex(x.flatten(-2))
    if func is aten.polar.default:
        return _complex(_mixed(x * other.cos(), [[1, 0]]) + _mixed(x * other.sin(), [[0, 1]]))
    if not isinstance(x, ComplexTensor):
        return None
    if func is aten.to.dtype_layout and kwargs.get("dtype") in (None, torch.complex64):
        return x
    if func is aten.view_as_real.default:
        return x.pairs.unflatten(-1, (-1, 2))
    if func.overloadpacket is aten.mul and isinstance(other, ComplexTensor):
        real, imaginary = _mixed(other.pairs, [[1, 1], [0, 0]]), _mixed(other.pairs, [[0, 0], [1, 1]])
        return _complex(x.pairs * real + _mixed(x.pairs, [[0, 1], [-1, 0]]) * imaginary)
    if func.overloadpacket is aten.mul and isinstance(other, int | float):
        return _complex(x.pairs * other)
    if func in _OF_OTHER_DIMENSIONS and (other is None or 0 <= other < x.ndim - (func is aten.slice.Tensor)):
        return _complex(func(x.pairs, *args[1:]))
    return None
