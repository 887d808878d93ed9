"""Tensors with no file and no IR to give their shapes. Calls on one wait until a later call tells its shape."""

import inspect
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from tensim.errors import Error
from tensim.ttnn import calls
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.memory import Spec
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.transfers import on_host
from tensim.ttnn.types import DataType, Layout, Shape

_T = TypeVar("_T")
_Given = dict[str, Any]
"""A call's arguments, by name."""

_KEEP_THE_SHAPE = {"to_device", "from_device", "to_layout", "to_dtype", "typecast", "to_memory_config"}
_KEEP_THE_SHAPE |= {"add", "subtract", "multiply", "divide", "sub", "mul", "div"}
_waiting: WeakValueDictionary[int, "_Unshaped"] = WeakValueDictionary()
"""By their ids, since comparing tensors is an op."""


class _Unshaped(Tensor):
    """It is an ordinary tensor once it has settled."""

    def __init__(self, path: Path, form: Spec, device: MeshDevice | None, make: Callable[[Shape], Tensor]) -> None:
        self.path, self.form, self._device, self._make = path, form, device, make
        self.needs: list[Any] = []
        """The other arguments of the call that waits."""
        _waiting[id(self)] = self

    def settle(self, shape: Sequence[int] | None) -> Tensor:
        if _waits(self):
            if not (shape or self.form.shape):
                raise Error(f"there is no {self.path}, and neither a ttnn.mlir nor its first uses give its shape")
            with calls.replaying("its file is absent, so its input's shape is inferred from later calls"):
                made = self._make(Shape(shape or self.form.shape))
            del _waiting[id(self)]
            self.become(made.native, made.device())
            del self._make, self.needs
        return self

    def __getattr__(self, name: str) -> Any:
        return getattr(self.settle(None), name) if name in ("native", "chips") else super().__getattr__(name)

    @property
    def dtype(self) -> DataType:
        return self.form.dtype if _waits(self) else self.spec.dtype

    @property
    def layout(self) -> Layout:
        return self.form.layout if _waits(self) else self.spec.layout


def _waits(argument: object) -> bool:
    return id(argument) in _waiting


def _told_shapes(name: str, given: _Given) -> dict[str, list[int]]:
    """Of the operands, by their names."""
    if name in ("conv2d", "prepare_conv_weights", "prepare_conv_bias"):
        inputs, outputs = given["in_channels"], given["out_channels"]
        return {
            "input_tensor": [given["batch_size"], given["input_height"], given["input_width"], inputs],
            "weight_tensor": [outputs, inputs // max(given.get("groups", 1), 1), *given["kernel_size"]],
            "bias_tensor": [1, 1, 1, outputs],
        }
    if name in ("layer_norm", "rms_norm"):
        return {operand: [given["input_tensor"].shape[-1]] for operand in ("weight", "bias")}
    if name == "linear" and given.get("bias") is not None:
        turned = given.get("transpose_b", False)
        if not _waits(given["input_tensor_b"]):
            return {"bias": [given["input_tensor_b"].shape[-2 if turned else -1]]}
        sides = [given["input_tensor_a"].shape[-2 if given.get("transpose_a") else -1], given["bias"].shape[-1]]
        return {"input_tensor_b": sides[:: -1 if turned else 1]}
    return {}


def _input_shape(name: str, given: _Given, result: Shape) -> Sequence[int]:
    if name == "permute":
        order = [dim % len(given["dims"]) for dim in given["dims"]]
        sizes = result.to_rank(len(order))
        return [sizes[order.index(dim)] for dim in range(len(order))]
    # A reshape's input is taken to be a vector, unless a later call has told more than the reshape did.
    return [math.prod(result)] if name == "reshape" and result == given["shape"] else result


def _postponed(name: str, given: _Given, source: _Unshaped, run: Callable[[], Any]) -> _Unshaped:
    def of_kind(kind: type[_T]) -> _T | None:
        return next((each for each in given.values() if isinstance(each, kind)), None)

    def make(shape: Shape) -> Any:
        source.settle(_input_shape(name, given, shape))
        return run()

    shape = Shape(given["shape"] if name == "reshape" else ())
    form = Spec(shape, of_kind(DataType) or source.dtype, of_kind(Layout) or source.layout)
    device = None if name == "from_device" else of_kind(MeshDevice) or source.device()
    result = _Unshaped(source.path, form, device, make)
    result.needs = list(given.values())
    return result


def _intercept(name: str, function: Callable[..., Any], args: Any, kwargs: Any, run: Callable[[], Any]) -> Any:
    arguments = [*args, *kwargs.values()]
    if name == "deallocate" and arguments:
        is_needed = any(arguments[0] is each for tensor in _waiting.values() for each in (tensor, *tensor.needs))
        return None if is_needed else run()
    if not any(map(_waits, arguments)):
        return run()
    given = inspect.signature(function).bind(*args, **kwargs).arguments
    for operand, shape in _told_shapes(name, given).items():
        if _waits(given.get(operand)):
            given[operand].settle(shape)
    first = next(iter(given.values()))
    can_wait = name in _KEEP_THE_SHAPE or name == "permute" or (name == "reshape" and -1 not in given["shape"])
    return _postponed(name, given, first, run) if can_wait and _waits(first) and not first.form.shape else run()


def unshaped(path: Path) -> Tensor:
    """It is taken to be rows of bfloat16, on the host."""
    session.interceptor = _intercept
    form = Spec(Shape(), DataType.BFLOAT16, Layout.ROW_MAJOR)
    return _Unshaped(path, form, None, lambda shape: on_host(Spec(shape, form.dtype, form.layout), []))
