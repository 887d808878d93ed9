"""PyTorch's own decomposition of one op, traced for the shapes at hand."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import torch
from torch import fx
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils import _pytree as pytree

from tensim.graph.core import RefusalError, Shape, Value
from tensim.pytorch.dtypes import TORCH_TYPES


class _Tensor(NamedTuple):
    shape: Shape
    dtype: str


@cache
def decomposition_of(target: torch._ops.OpOverload) -> Callable[..., Any] | None:
    if target._can_decompose():
        return target.decompose
    return decomposition_table.get(target)


def on_meta(given: Any) -> Any:
    """The same arguments, with empty tensors that have no memory."""
    if isinstance(given, Value | _Tensor):
        return torch.empty(given.shape, dtype=TORCH_TYPES[given.dtype], device="meta")
    return torch.device("meta") if isinstance(given, torch.device) else given


# The types tell 1 from 1.0 and True, which are equal as keys.
@lru_cache(maxsize=4096)
def _trace(
    target: torch._ops.OpOverload, leaves: tuple[tuple[Any, type], ...], structure: pytree.TreeSpec
) -> fx.GraphModule:
    decomposition = decomposition_of(target)
    assert decomposition is not None

    def call(*tensors: torch.Tensor) -> Any:
        given = iter(tensors)
        filled = [next(given) if isinstance(leaf, _Tensor) else leaf for leaf, _ in leaves]
        args, kwargs = pytree.tree_unflatten(filled, structure)
        # The CPU's own fused kernels are no decomposition.
        with sdpa_kernel(SDPBackend.MATH), torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
            return decomposition(*args, **kwargs)

    # Fake CPU tensors, so that the few constants which a decomposition makes have values.
    with torch._subclasses.FakeTensorMode(allow_non_fake_inputs=True), torch.inference_mode(False), torch.no_grad():
        tensors = [
            torch.empty(leaf.shape, dtype=TORCH_TYPES[leaf.dtype]) for leaf, _ in leaves if isinstance(leaf, _Tensor)
        ]
        traced = make_fx(call)(*tensors)
        if any(
            isinstance(node.target, torch._ops.OpOverload) and node.target._schema.is_mutable
            for node in traced.graph.nodes
        ):
            traced = make_fx(torch.func.functionalize(traced))(*tensors)
    return traced


def decompose(target: torch._ops.OpOverload, args: Any, kwargs: Any) -> tuple[fx.GraphModule, list[Value]]:
    """A graph, and the values for its placeholders."""
    leaves, structure = pytree.tree_flatten((_plain(args), _plain(kwargs)))
    described = [
        _Tensor(leaf.shape, leaf.dtype)
        if isinstance(leaf, Value)
        else torch.device("cpu")
        if isinstance(leaf, torch.device)
        else leaf
        for leaf in leaves
    ]
    try:
        traced = _trace(target, tuple((leaf, type(leaf)) for leaf in described), structure)
    except Exception as error:
        raise RefusalError(f"PyTorch could not decompose it ({str(error).strip().splitlines()[0][:120]})") from error
    return traced, [leaf for leaf in leaves if isinstance(leaf, Value)]


def _plain(given: Any) -> Any:
    """Without FX's immutable containers."""
    if isinstance(given, dict):
        return {key: _plain(value) for key, value in given.items()}
    return [_plain(item) for item in given] if isinstance(given, list | tuple) else given
