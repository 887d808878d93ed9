"""Sizes that stay open while a graph is built, so that one graph serves other batches and lengths."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, cast

# In a graph's text, this stands on each side of an open size's number. Quoted text never holds it.
MARK = "\x01"


class OpenSizes:
    """Those of one graph. Each wraps a symbolic integer of the framework, which notes what is assumed of it."""

    def __init__(self) -> None:
        self.all: list[Size] = []
        self._by_expression: dict[Any, Size] = {}

    def wrap(self, symbolic: Any) -> Any:
        """A Size for a symbolic integer. A truth or a float is settled, and anything else stays as it is."""
        node = getattr(symbolic, "node", None)
        if node is None:
            return symbolic
        if not node.is_int():
            return bool(symbolic) if node.is_bool() else float(symbolic)
        expression = node.expr
        if expression.is_Integer:
            return int(expression)
        if expression not in self._by_expression:
            self.all.append(Size(self, symbolic, len(self.all)))
            self._by_expression[expression] = self.all[-1]
        return self._by_expression[expression]


def _both_ways(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    def reflected(a: Any, b: Any) -> Any:
        return function(b, a)

    return _method(function), _method(reflected)


def _method(function: Callable[[Any, Any], Any]) -> Any:
    def method(self: Size, other: Any) -> Any:
        # Symbolic arithmetic is slow, and each layer repeats that of the one before.
        key = (function, type(other), other)
        if key not in self.results:
            self.results[key] = self.owner.wrap(function(self.symbolic, symbolic_of(other)))
        return self.results[key]

    return method


class Size:
    """It stands for an int. Two sizes are equal only if they always are, and no other comparison is free.

    Any other is decided for the example and noted as an assumption. So is the size itself, if it is used as an int.
    """

    def __init__(self, owner: OpenSizes, symbolic: Any, number: int) -> None:
        self.owner = owner
        self.symbolic = symbolic
        self.example: int = int(symbolic.node.hint)
        self.results: dict[object, Any] = {}
        self._number = number

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __lt__, __gt__ = _both_ways(operator.lt)
    __le__, __ge__ = _both_ways(operator.le)
    matches = _method(operator.eq)

    def __neg__(self) -> Any:
        return self * -1

    def __bool__(self) -> bool:
        return not self.matches(0)

    def __index__(self) -> int:
        return int(self.symbolic)

    def __repr__(self) -> str:
        return f"{MARK}{self._number}{MARK}"


def example_of(size: Any) -> Any:
    return size.example if isinstance(size, Size) else size


def symbolic_of(size: Any) -> Any:
    return size.symbolic if isinstance(size, Size) else size


def whole(number: Any) -> int:
    """A plain int, unless it is an open size."""
    return cast("int", number) if isinstance(number, Size) else int(number)


def is_integer(number: Any) -> bool:
    return isinstance(number, int | Size)


def match(a: Any, b: Any) -> bool:
    """Whether two sizes are equal, where a graph is wrong unless they are."""
    return bool(a == b or (a.matches(b) if isinstance(a, Size) else isinstance(b, Size) and b.matches(a)))


def round_up(size: int, multiple: int) -> int:
    return (size + multiple - 1) // multiple * multiple
