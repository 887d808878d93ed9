"""How an ATen op becomes TTIR. An op without a lowering here goes through PyTorch's own decomposition of it."""

import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias

import torch
from torch import fx

from tensim.graph import elementwise
from tensim.graph.core import Graph, Value
from tensim.pytorch.dtypes import name_of


@cache
def _formals_of(target: torch._ops.OpOverload) -> list[tuple[str, Any]]:
    return [(formal.name, formal.default_value) for formal in target._schema.arguments]


class Op:
    """One call of an ATen op. Its arguments go by their places in the schema, or by their names, with defaults."""

    def __init__(
        self,
        graph: Graph,
        target: torch._ops.OpOverload,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        declared: Any,
        node: fx.Node | None = None,
        in_place: bool = False,
    ) -> None:
        """`declared` has tensors of the results' types. Without a node, the op's users are not known yet."""
        self.graph = graph
        self.target = target
        self.node = node
        self.may_overwrite = in_place
        self._declared = declared
        self.arguments: dict[str, Any] = {
            name: args[place] if place < len(args) else kwargs.get(name, default)
            for place, (name, default) in enumerate(_formals_of(target))
        }

    def __getitem__(self, key: int | str) -> Any:
        return list(self.arguments.values())[key] if isinstance(key, int) else self.arguments[key]

    def get(self, name: str, otherwise: Any = None) -> Any:
        value = self.arguments.get(name)
        return otherwise if value is None else value

    @property
    def x(self) -> Value:
        value = self[0]
        assert isinstance(value, Value)
        return value

    @property
    def dtype(self) -> str:
        """That of the first result."""
        result = self._declared
        return name_of((result if isinstance(result, torch.Tensor) else result[0]).dtype)

    def operand(self, key: int | str) -> Value:
        """A tensor or a number, as a tensor of the result's type."""
        given = self[key]
        return (
            elementwise.cast(given, self.dtype) if isinstance(given, Value) else self.graph.full((), given, self.dtype)
        )

    def uses_only_first_result(self) -> bool:
        users = [user for user in self.node.users if user.users] if self.node else []
        return all(user.target is operator.getitem and user.args[1] == 0 for user in users)


# None declines, and leaves the op to its decomposition.
Lowering: TypeAlias = Callable[[Op], Value | Sequence[Value | None] | None]

LOWERINGS: dict[str, Lowering] = {}


def lowers(*names: str) -> Callable[[Lowering], Lowering]:
    """Names are those of ATen, such as "add" for all its overloads or "max.dim" for one, or "prims.iota"."""

    def register(lowering: Lowering) -> Lowering:
        LOWERINGS.update(dict.fromkeys(names, lowering))
        return lowering

    return register


def lowering_of(target: torch._ops.OpOverload) -> Lowering | None:
    name = str(target).removeprefix("aten.")
    return LOWERINGS.get(name) or LOWERINGS.get(name.rpartition(".")[0])
