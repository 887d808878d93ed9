"""Block arithmetic, and the calls that compute it when it is stored.

An expression is worked out in Dst, as many tiles at a time as fit. The matrix unit takes its operands from L1, so what
it is given that is not yet there is first packed into a buffer of its own.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from tensim.ttlang.record import Place, Record, unsupported, user_place

_ON_FPU = {"binary_add": "Add", "binary_subtract": "Add", "binary_multiply": "Multiply"}
_FROM_L1 = ("matmul", "Sum", "Max", "Copy", "Transpose")
_UNARY = {
    **{name: name for name in ("abs", "neg", "exp", "exp2", "expm1", "log", "sqrt", "square", "rsqrt", "tan", "tanh")},
    **{name: name for name in ("atan", "sin", "asin", "cos", "acos", "relu", "sigmoid", "gelu", "silu", "floor")},
    **{name: name for name in ("hardsigmoid", "ceil", "sign", "leaky_relu", "elu", "softplus", "round", "clamp")},
    **{"logp1": "log1p", "recip": "reciprocal", "rsub": "arithmetic_scalar", "threshold": "where_scalars"},
    **{name: name for name in ("atanh", "asinh", "acosh", "softsign", "selu", "celu", "frac", "trunc", "signbit")},
    **{name: name for name in ("prelu", "relu_max", "relu_min", "hardtanh")},
}
_COMBINING = {
    **{"max": "binary_maximum", "min": "binary_minimum"},
    **dict.fromkeys(["gt", "lt", "eq", "ne"], "binary_compare"),
    **{"where": "binary_where", "mask": "mask", "mask_posinf": "mask_posinf"},
}


class Compute:
    """What a thread knows of its expressions."""

    def __init__(self, record: Record, page_size: int) -> None:
        self.record = record
        self.page_size = page_size
        self.unstored: dict[int, Expression] = {}
        """Those that nothing has used yet."""


def _operator(function: str, with_scalar: str = "arithmetic_scalar") -> Callable[..., "Expression"]:
    def apply(own: "Expression", other: Any) -> "Expression":
        if isinstance(other, Expression):
            return own.derive(function, other)
        return own.derive(with_scalar)

    return apply


class Expression:
    """`kind` is an SFPU function, or one of _FROM_L1. With a `buffer`, it lies there instead."""

    def __init__(
        self, thread: Compute, shape: Sequence[int], kind: str = "", operands: Sequence["Expression"] = ()
    ) -> None:
        self.thread = thread
        self.shape = tuple(shape)
        self.kind = kind
        self.operands = operands
        self.buffer: int | None = None
        self.across = False
        self.place: Place = ("", 0)

    def derive(self, kind: str, *others: "Expression", shape: Sequence[int] | None = None) -> "Expression":
        made = Expression(self.thread, shape or self.shape, kind, (self, *others))
        made.place = user_place()
        for operand in made.operands:
            self.thread.unstored.pop(id(operand), None)
            if kind in _FROM_L1:
                operand.put_in_l1()
        self.thread.unstored[id(made)] = made
        return made

    __add__ = __radd__ = _operator("binary_add")
    __sub__ = _operator("binary_subtract")
    __mul__ = _operator("binary_multiply")
    __truediv__ = _operator("binary_divide")
    __floordiv__ = _operator("floor_divide", "floor_divide_scalar")
    __mod__ = _operator("binary_remainder", "remainder_scalar")
    __pow__ = _operator("binary_power", "power")

    def __neg__(self) -> "Expression":
        return self.derive("neg")

    def __abs__(self) -> "Expression":
        return self.derive("abs")

    def __matmul__(self, other: "Expression") -> "Expression":
        return self.derive(
            "matmul", other, shape=(*max(self.shape[:-2], other.shape[:-2]), *self.shape[-2:-1], other.shape[-1])
        )

    def __len__(self) -> int:
        return math.prod(self.shape)

    def _parts(self) -> list["Expression"]:
        """Itself and all that is yet to be computed for it, each once."""
        parts = {id(self): self}
        for part in (queue := [self]):
            queue += [parts.setdefault(id(each), each) for each in part.operands if id(each) not in parts]
        return queue

    def reads(self, block: "Expression") -> bool:
        return any(part is block for part in self._parts())

    def put_in_l1(self) -> None:
        if self.buffer is not None:
            return
        record, tiles = self.thread.record, len(self)
        name = f"intermediate of line {self.place[1]}"
        buffer = record.buffer((self.place, self.kind, tiles), name, tiles, self.thread.page_size)
        record.add("ReserveBack", self.place, buffer=buffer, count=tiles)
        self.pack_to(buffer, self.place)
        for kind in ("PushBack", "WaitFront", "PopFront"):
            record.add(kind, self.place, buffer=buffer, count=tiles)
        self.buffer, self.operands = buffer, ()

    def _split_sum(self) -> Sequence["Expression"]:
        """A product that is added comes last, since it adds itself to Dst."""
        is_product = [each.kind == "matmul" and each.buffer is None for each in self.operands]
        return self.operands[:: -1 if is_product[0] else 1] if self.kind == "binary_add" and any(is_product) else ()

    def _uses_fpu(self) -> bool:
        return self.kind in _ON_FPU and all(each.buffer is not None for each in self.operands)

    def _registers(self, known: dict[int, int]) -> int:
        """The tiles of Dst that one tile of it needs."""
        if self.buffer is not None or not self.operands or self.kind in _FROM_L1 or self._uses_fpu():
            return 1
        if id(self) not in known:
            needs = sorted((each._registers(known) for each in self._split_sum()[:1] or self.operands), reverse=True)
            known[id(self)] = max(need + held for held, need in enumerate(needs))
        return known[id(self)]

    def pack_to(self, buffer: int, place: Place) -> None:
        record, tiles = self.thread.record, len(self)
        self.thread.unstored.pop(id(self), None)
        room = max(record.dst_tiles // self._registers({}), 1)
        count = max(size for size in range(1, room + 1) if tiles % size == 0)
        for _ in range(tiles // count):
            record.add("Acquire", place)
            self._evaluate(count, place, set())
            record.add("Pack", place, buffer=buffer, count=count)

    def _evaluate(self, count: int, place: Place, done: set[int]) -> None:
        if id(self) in done:
            return
        done.add(id(self))
        add, buffers = self.thread.record.add, [each.buffer for each in self.operands]
        if self.buffer is not None:
            add("Copy", place, buffer=self.buffer, count=count)
        elif self.kind == "matmul":
            width, depth = math.gcd(count, self.shape[-1]), self.operands[0].shape[-1]
            add("Matmul", place, buffer=buffers[0], other=buffers[1], count=count // width, width=width, depth=depth)
        elif self.kind in _FROM_L1:
            each = max(len(self.operands[0]) // len(self), 1)
            add(self.kind, place, buffer=buffers[0], count=count * each, across=self.across)
        elif self._uses_fpu():
            add(_ON_FPU[self.kind], place, buffer=buffers[0], other=buffers[1], count=count)
        else:
            terms = self._split_sum() if self.operands else ()
            for operand in terms or self.operands:
                operand._evaluate(count, place, done)
            if not terms:
                add("Sfpu", place, function=self.kind, count=count)


def _reduce(kind: str) -> Callable[..., Expression]:
    def reduce(block: Expression, dims: Sequence[int], shape: Sequence[int]) -> Expression:
        made = block.derive(kind, shape=shape)
        made.across = any(dim % len(shape) == len(shape) - 1 for dim in dims)
        return made

    return reduce


def _reshaped(block: Expression, shape: Sequence[int]) -> Expression:
    view = Expression(block.thread, shape, block.kind, block.operands)
    view.buffer, view.across, view.place = block.buffer, block.across, block.place
    return view


def _squeeze(block: Expression, dims: Sequence[int]) -> Expression:
    gone = {dim % len(block.shape) for dim in dims}
    return _reshaped(block, [size for dim, size in enumerate(block.shape) if dim not in gone])


def _unsqueeze(block: Expression, dims: Sequence[int]) -> Expression:
    rank, sizes = len(block.shape) + len(dims), iter(block.shape)
    return _reshaped(block, [1 if dim in {each % rank for each in dims} else next(sizes) for dim in range(rank)])


_SHAPING: dict[str, Callable[..., Expression]] = {
    "reduce_sum": _reduce("Sum"),
    "reduce_max": _reduce("Max"),
    "matmul": lambda a, b, _output_hint=None: a @ b,
    "broadcast": lambda block, dims, shape: block.derive("Copy", shape=shape),
    "transpose": lambda block: block.derive("Transpose", shape=block.shape[::-1]),
    "squeeze": _squeeze,
    "unsqueeze": _unsqueeze,
}


def call(thread: Compute, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Expression:
    """A function of ttl.math or ttl.block."""
    blocks = [each for each in (*args, *kwargs.values()) if isinstance(each, Expression)]
    if name == "fill":
        made = Expression(thread, kwargs["shape"] if "shape" in kwargs else args[1], "fill")
        made.place = user_place()
        return made
    if name in _SHAPING:
        return _SHAPING[name](*args, **kwargs)
    if name not in _UNARY and name not in _COMBINING:
        raise unsupported(f"ttl's function {name}")
    return blocks[0].derive(_UNARY.get(name) or _COMBINING[name], *blocks[1:])
