"""Turns a call into an OpSpec, checks it as TTNN would, and runs it."""

import functools
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from tensim.errors import Error
from tensim.ttnn.configs import Compute
from tensim.ttnn.memory import Json, Spec
from tensim.ttnn.recording import Step, View, to_json
from tensim.ttnn.sources import script_source
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.types import MathFidelity

_P = ParamSpec("_P")
_R = TypeVar("_R")

_operation: ContextVar[str | None] = ContextVar("operation", default=None)
_NO_DETAILS: Json = {
    **dict.fromkeys(
        ["combine", "sliding_window", "weight", "bias", "mask", "positions", "page_table", "sink", "users"]
    ),
    **dict.fromkeys(["logical_shift", "keeps_bits", "causal"], False),
    **{"spacing": [1, 1], "overhang": [0, 0], "first_user": 0},
}


def operation(function: Callable[_P, _R], name: str = "") -> Callable[_P, _R]:
    """Names a function of TTNN in the profile, and in its errors."""
    module = function.__module__.rpartition(".")[2]
    title = f"ttnn.{module + '.' if module in ('transformer', 'experimental') else ''}{name or function.__name__}"

    @functools.wraps(function)
    def named(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        if _operation.get():
            return function(*args, **kwargs)
        token = _operation.set(title)
        try:
            return function(*args, **kwargs)
        except Error as error:
            raise Error(f"{title}: {error}") from None
        finally:
            _operation.reset(token)

    return named


def compute(fidelity: MathFidelity = MathFidelity.HiFi4, *, wide: bool = False, in_l1: bool = False) -> Compute:
    """For a call that was given no config."""
    return Compute(math_fidelity=fidelity, math_approx_mode=False, fp32_dest_acc_en=wide, packer_l1_acc=in_l1)


def op_spec(params: Json, inputs: Sequence[Spec], outputs: Sequence[Spec], config: Compute | None = None) -> Json:
    return {
        "params": params,
        "inputs": [spec.json() for spec in inputs],
        "outputs": [spec.json() for spec in outputs],
        "compute": (config or compute()).json(),
    }


def alias(tensor: Tensor, spec: Spec, view: View | None = None) -> Tensor:
    """Another tensor in the same memory."""
    if view is None and tensor.view.shape != tensor.view.stored:
        raise Error("a view of a tensor whose padding counts as rows is not modelled. Slice it first")
    view = view or View(tensor.view.contents, spec.shape, spec.shape)
    return Tensor(spec, view, tensor.device(), tensor.allocation)


def launch_all(
    params: Json,
    inputs: Sequence[Tensor],
    outputs: Sequence[Spec] | None,
    config: Compute | None = None,
    details: Json | None = None,
    *,
    seen_as: tuple[Sequence[Spec], Sequence[Spec]] | None = None,
    approximation: str = "",
) -> list[Tensor]:
    """Without `outputs` it writes into its first input. `seen_as` is the tensors as the kernels count them."""
    device = inputs[0].on_device()
    for tensor in inputs:
        tensor.on_device()
    for spec in outputs or ():
        device.check(spec)
    specs = seen_as or ([tensor.spec for tensor in inputs], outputs or [inputs[0].spec])
    call = op_spec(params, *specs, config)
    text = to_json(call)
    plan = device.plan(text)
    if outputs and not plan["launches"]:
        return [alias(inputs[0], outputs[0], inputs[0].view if outputs[0].shape == inputs[0].shape else None)]
    results = [
        Tensor(spec, View(device.recording.new_contents(spec), spec.shape, spec.shape), device, device.allocate(spec))
        for spec in outputs or ()
    ] or [inputs[0]]
    device.allocator.check_buffers(plan["scratch"])
    numbers = {
        "inputs": [tensor.view.contents.number for tensor in inputs],
        "outputs": [tensor.view.contents.number for tensor in results],
    }
    details = _NO_DETAILS | (details or {})
    entry = {"ttnn_op": _operation.get(), "call": call, **script_source(), **numbers}
    entry |= {"details": details, "approximation": approximation}
    written = [tensor.view.contents for tensor in results]
    device.submit(Step(entry, text, to_json(details), [each.view for each in inputs], written))
    return results


def launch(
    params: Json, inputs: Sequence[Tensor], output: Spec, config: Compute | None = None, details: Json | None = None
) -> Tensor:
    return launch_all(params, inputs, [output], config, details)[0]


def with_optional(inputs: Sequence[Tensor], **optional: Tensor | None) -> tuple[list[Tensor], Json]:
    """The inputs with those that are given, and the place of each of those."""
    given = {name: tensor for name, tensor in optional.items() if tensor is not None}
    return [*inputs, *given.values()], {name: len(inputs) + place for place, name in enumerate(given)}


def axis(tensor: Tensor, dim: int) -> int:
    rank = max(len(tensor.shape), 1)
    if not -rank <= dim < rank:
        raise Error(f"a tensor of {list(tensor.shape)} has no dimension {dim}")
    return dim % rank


def require(holds: object, rule: str) -> None:
    if not holds:
        raise Error(rule)
