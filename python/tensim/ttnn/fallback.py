"""TTNN's functions on the host."""

from collections.abc import Callable
from typing import Any

from tensim.ttnn.calls import caller, operation
from tensim.ttnn.device import MeshDevice
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.transfers import from_device, to_device


def _each_tensor(given: Any, change: Callable[[Tensor], object]) -> Any:
    if isinstance(given, dict):
        return {key: _each_tensor(each, change) for key, each in given.items()}
    if type(given) in (list, tuple):
        return type(given)(_each_tensor(each, change) for each in given)
    return change(given) if isinstance(given, Tensor) else given


def get_fallback_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """The report lists it as work on the host. Its values come from a spare device, whose ops are not timed."""

    def on_the_host(*args: Any, **kwargs: Any) -> Any:
        tensors: list[Tensor] = []
        _each_tensor((args, kwargs), tensors.append)
        device = tensors[0].device() if tensors else None
        if not device:
            return function(*args, **kwargs)
        spare = MeshDevice(device.shape, device.l1_small_size)
        args, kwargs = _each_tensor((args, kwargs), lambda tensor: to_device(from_device(tensor), spare))
        result = function(*args, **kwargs)
        device.native.note_host_op(caller())
        return _each_tensor(result, lambda tensor: to_device(from_device(tensor), device))

    return operation(on_the_host, function.__name__)
