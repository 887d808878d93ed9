"""Builds a graph while a model's Python runs, by lowering each ATen op as it is called.

This is many times quicker than Dynamo, and its sizes may stay open. It follows no graph break and no write to an
argument, so a caller goes to Dynamo after an UntraceableError.
"""

import itertools
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any
from unittest import mock

import torch
from torch.nn.modules import module as module_hooks
from torch.utils._python_dispatch import TorchDispatchMode

from tensim.graph import elementwise, indexing, shapes
from tensim.graph.core import Graph, Role, Source, Value
from tensim.graph.sizes import OpenSizes, example_of, symbolic_of
from tensim.pytorch.complex_tensors import call_complex, is_complex_op
from tensim.pytorch.decompositions import decomposition_of
from tensim.pytorch.dtypes import TORCH_TYPES, name_of, to_numpy
from tensim.pytorch.importer import functional_of, is_check, is_random, with_declared_types
from tensim.pytorch.registry import Op, lowering_of
from tensim.pytorch.sources import is_library

aten = torch.ops.aten

_CPU = torch.device("cpu")


class UntraceableError(Exception):
    """The model does something that only Dynamo follows."""


@dataclass
class _Memory:
    """What a tensor and its views share."""

    writes: int = 0
    is_fixed: bool = False


@dataclass(frozen=True)
class _Part:
    """How a slice lies in another tensor."""

    whole: "TracedTensor"
    take: Callable[[Value], Value]
    put: Callable[[Value, Value], Value]


class TracedTensor(torch.Tensor):
    """It claims to be on the CPU, so that the numbers which a model makes beside it have values."""

    value: Value
    memory: _Memory
    seen_writes: int
    part: _Part | None

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @classmethod
    def __torch_dispatch__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:  # type: ignore[override]
        raise UntraceableError("a tensor is used after its trace has ended")

    def read(self) -> Value:
        if self.seen_writes != self.memory.writes:
            if self.part is None:
                raise UntraceableError("a tensor is read after a write to a view of it")
            self.value, self.seen_writes = self.part.take(self.part.whole.read()), self.memory.writes
        return self.value

    def write(self, value: Value) -> None:
        if self.memory.is_fixed:
            raise UntraceableError("the model writes to an argument")
        if self.part is None:
            self.memory.writes += 1
        else:
            self.part.whole.write(self.part.put(self.part.whole.read(), value))
        self.value, self.seen_writes = value, self.memory.writes


def _mapped(function: Callable[[Any], Any], given: Any) -> Any:
    return [_mapped(function, item) for item in given] if isinstance(given, list | tuple) else function(given)


def _key_of(given: Any) -> Any:
    if isinstance(given, Value):
        return given.type
    return tuple(map(_key_of, given)) if isinstance(given, list) else (type(given), given)


def _example(given: Any) -> Any:
    if isinstance(given, Value):
        return torch.empty(list(map(example_of, given.shape)), dtype=TORCH_TYPES[given.dtype], device="meta")
    return torch.device("meta") if isinstance(given, torch.device) else example_of(given)


@dataclass(frozen=True)
class _Kind:
    """What an op's schema says."""

    name: str
    is_check: bool
    is_view: bool
    takes_device: bool
    functional: Any
    """For an op that writes its first operand, the one that returns the same values."""


@cache
def _kind_of(func: torch._ops.OpOverload) -> _Kind:
    schema = func._schema
    functional = functional_of(func) if schema.is_mutable else None
    if schema.is_mutable and functional is None:
        raise UntraceableError(f"{func} writes to its operands")
    if is_random(func):
        raise UntraceableError(f"{func} is random")
    is_view = any(result.alias_info for result in schema.returns)
    name = (functional or func).overloadpacket.__name__
    return _Kind(name, is_check(func), is_view, any(each.name == "device" for each in schema.arguments), functional)


def _part_of(whole: TracedTensor, op: Op) -> _Part | None:
    if op.target is aten.slice.Tensor:
        dim, bounds = op["dim"], (op["start"], op["end"], op["step"])
        return _Part(
            whole,
            lambda x: shapes.slice_along(x, dim, *bounds),
            lambda x, new: indexing.put_slice(x, dim, range(x.shape[dim])[slice(*bounds)], new),
        )
    if op.target is aten.select.int:
        dim, index = op.x.axis(op["dim"]), op["index"]
        return _Part(
            whole,
            lambda x: shapes.select(x, dim, index),
            lambda x, new: indexing.put_slice(x, dim, range(x.shape[dim])[index:][:1], shapes.unsqueeze(new, dim)),
        )
    return None


class Tracer(TorchDispatchMode):
    """A parameter or a buffer becomes an argument when it is first used."""

    def __init__(self, name: str, model: torch.nn.Module, sizes: OpenSizes | None = None) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.graph = Graph(name)
        self.sizes = sizes or OpenSizes()
        self._paths = {module: path for path, module in model.named_modules()}
        self._held: dict[int, tuple[str, Role]] = {id(each): (path, "constant") for path, each in model.named_buffers()}
        self._held |= {id(each): (path, "parameter") for path, each in model.named_parameters()}
        self._met: dict[int, tuple[torch.Tensor, TracedTensor]] = {}
        self._modules = [""]
        self._declared: dict[object, Any] = {}
        self._layouts: dict[str, tuple[list[Any], list[Any]]] = {}
        self._is_decomposing = False

    @contextmanager
    def running(self) -> Iterator[None]:
        """Without autograd, composite ops such as attention arrive whole."""
        with (
            module_hooks.register_module_forward_pre_hook(self._enter),
            module_hooks.register_module_forward_hook(self._leave, always_call=True),
            # A model then takes no shortcut that needs its tensors' values.
            mock.patch.object(torch.compiler, "is_compiling", lambda: True),
            torch.inference_mode(),
            torch._C._AutoDispatchBelowADInplaceOrView(),
            self,
        ):
            yield

    def _enter(self, module: torch.nn.Module, _args: Any) -> None:
        self._modules.append(self._paths.get(module, self._modules[-1]))

    def _leave(self, _module: torch.nn.Module, _args: Any, _result: Any) -> None:
        self._modules.pop()

    def locate(self, name: str) -> None:
        """The next ops are of this name, and come from the model's line that is running."""
        frame: Any = sys._getframe(1)
        while frame.f_back and is_library(frame.f_code.co_filename):
            frame = frame.f_back
        self.graph.source = Source(name, self._modules[-1], frame.f_code.co_filename, frame.f_lineno)

    def tensor_of(self, value: Value, memory: _Memory | None = None, part: _Part | None = None) -> TracedTensor:
        if value.type not in self._layouts:
            strides = list(itertools.accumulate(reversed(value.shape), operator.mul, initial=1))[-2::-1]
            self._layouts[value.type] = list(map(symbolic_of, value.shape)), list(map(symbolic_of, strides))
        # Working out a storage's size from symbolic ones would take most of a trace's time.
        tensor: TracedTensor = torch.Tensor._make_wrapper_subclass(
            TracedTensor, *self._layouts[value.type], dtype=TORCH_TYPES[value.dtype], device=_CPU, storage_size=0
        )
        tensor.value, tensor.part = value, part
        tensor.memory = memory or _Memory(is_fixed=value.role not in (None, "state") and value.known is None)
        tensor.seen_writes = tensor.memory.writes
        return tensor

    def argument(self, name: str, shape: Sequence[int], dtype: torch.dtype, role: Role = "input") -> TracedTensor:
        return self.tensor_of(self.graph.argument(name, shape, name_of(dtype), role))

    def value_of(self, given: Any) -> Any:
        """Of a tensor or a symbolic number. Anything else stays as it is."""
        return self._traced(given).read() if isinstance(given, torch.Tensor) else self.sizes.wrap(given)

    def _traced(self, tensor: torch.Tensor) -> TracedTensor:
        if isinstance(tensor, TracedTensor):
            return tensor
        if id(tensor) not in self._met:
            name, role = self._held.get(id(tensor), ("constant", "constant"))
            with torch.utils._python_dispatch._disable_current_modes():
                if id(tensor) in self._held or tensor.is_meta:
                    value = self.graph.argument(
                        name, tensor.shape, name_of(tensor.dtype), role, partial(to_numpy, tensor)
                    )
                else:
                    value = self.graph.constant(to_numpy(tensor), name_of(tensor.dtype))
            self._met[id(tensor)] = (tensor, self.tensor_of(value, _Memory(is_fixed=True)))
        return self._met[id(tensor)][1]

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is aten.detach_.default:
            return args[0]
        kind, kwargs = _kind_of(func), kwargs or {}
        if kind.is_check:
            return None
        if not self._is_decomposing:
            self.locate(kind.name)
        if is_complex_op(func, args):
            if (made := self._decomposed(call_complex, func, args, kwargs)) is None:
                raise UntraceableError(f"the device has no {func} of complex numbers")
            return made
        if kind.functional:
            written = self._traced(args[0])
            result = self._call(kind.functional, args, kwargs).read()
            written.write(shapes.broadcast(elementwise.like(result, written.value), written.value.shape))
            return args[0]
        if func is aten._local_scalar_dense.default:
            if (known := self.value_of(args[0]).known) is None:
                raise UntraceableError("the model reads a tensor's value")
            return known.item()
        return self._call(func, args, kwargs)

    def _call(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if lowering := lowering_of(func):
            values = _mapped(self.value_of, args)
            named = {name: _mapped(self.value_of, given) for name, given in kwargs.items()}
            declared = self._declare(func, values, named)
            op = Op(self.graph, func, values, named, declared)
            if (result := lowering(op)) is not None:
                return self._results(with_declared_types(result, declared), op, args)
        if (decomposition := decomposition_of(func)) is None:
            raise UntraceableError(f"the device has no {func}")
        return self._decomposed(decomposition, *args, **kwargs)

    def _decomposed(self, decomposition: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        was_decomposing, self._is_decomposing = self._is_decomposing, True
        try:
            with self:
                return decomposition(*args, **kwargs)
        finally:
            self._is_decomposing = was_decomposing

    def _declare(self, func: Any, values: list[Any], named: dict[str, Any]) -> Any:
        """PyTorch's own results, without values."""
        key = (func, _key_of(values), *named, _key_of(list(named.values())))
        if key not in self._declared:
            examples = {name: _mapped(_example, given) for name, given in named.items()}
            if _kind_of(func).takes_device and not any(isinstance(given, torch.device) for given in values):
                examples["device"] = torch.device("meta")
            self._declared[key] = func(*_mapped(_example, values), **examples)
        return self._declared[key]

    def _results(self, results: Any, op: Op, args: Any) -> Any:
        memory, part = None, None
        is_cast = isinstance(results, Value) and args and isinstance(op[0], Value) and results.dtype != op.x.dtype
        if _kind_of(op.target).is_view and not is_cast and op.target is not aten.lift_fresh.default:
            viewed = self._traced(args[0])
            memory, part = viewed.memory, _part_of(viewed, op)
        return _mapped(lambda value: value and self.tensor_of(value, memory or _Memory(), part), results)
