"""Where a sharding is kept: on the tensor itself, or as an op within a model that is being compiled."""

from typing import Any, TypeVar

import torch

from tensim.graph.core import Mark
from tensim.pytorch.registry import Op, lowers

_Tensor = TypeVar("_Tensor", bound=torch.Tensor)


@torch.library.custom_op("tensim::sharding_constraint", mutates_args=())
def _constrain(tensor: torch.Tensor, mark: list[int]) -> torch.Tensor:
    return tensor.clone()


_constrain.register_fake(lambda tensor, _mark: torch.empty_like(tensor))
# It holds for the later uses of its operand too, so it stays though its result is dropped.
CONSTRAINT = torch.fx.node.has_side_effect(torch.ops.tensim.sharding_constraint.default)


@lowers("tensim.sharding_constraint")
def _lower(op: Op) -> Any:
    sharding = op.graph.place(op["mark"])
    return op.graph.op("sharding_constraint", [op.x], op.x.shape, op.x.dtype, sharding=sharding)


def set_mark(tensor: _Tensor, mark: Mark | None) -> _Tensor:
    if mark is not None and torch.compiler.is_compiling():
        _constrain(tensor, list(mark))
    elif mark is not None:
        tensor.__dict__["tensim_sharding"] = mark
    return tensor


def mark_of(given: object) -> Mark | None:
    return getattr(given, "tensim_sharding", None)
