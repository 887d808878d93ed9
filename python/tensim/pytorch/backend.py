"""The `tt` backend of torch.compile. Dynamo's graph is traced to ATen at once, and compiled when it is first run."""

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any, Literal

import torch
from torch import fx
from torch._dynamo import eval_frame
from torch._dynamo.utils import graph_break_reasons
from torch._export.utils import _special_op_to_preserve_cia
from torch._functorch.aot_autograd import aot_module_simplified
from torch.export.exported_program import _override_composite_implicit_decomp

from tensim import _native
from tensim.graph.core import Role, Value
from tensim.options import Options, current_options
from tensim.profiles import Call, HostOp
from tensim.program import Program
from tensim.pytorch.dtypes import TORCH_TYPES
from tensim.pytorch.importer import Placeholder, Traced, import_graph, is_read_as_number
from tensim.pytorch.sources import pin_sources, plain_path

aten = torch.ops.aten

_MOST_CACHED = 64
# Tracing would take these apart, and the device has each as one op.
_KEPT_WHOLE = [
    *(op.default for op in (aten.linear, aten.matmul, aten.scaled_dot_product_attention)),
    *(op.default for op in (aten.layer_norm, aten.rms_norm, aten.group_norm, aten.adaptive_avg_pool2d)),
    *(op.input for op in (aten.lstm, aten.gru, aten.rnn_tanh, aten.rnn_relu)),
    *(
        getattr(aten, name).vec
        for name in dir(torch._C._nn)
        if name.lstrip("_").startswith("upsample_") and "backward" not in name
    ),
]


@dataclass
class Session:
    """What tensim.profile, tensim.check and the command line ask of the graphs that run within them."""

    call: Call
    options: Options
    job: Literal["time", "check", "capture"]
    reports: list[_native.PccReport] = field(default_factory=list)
    captured: list[tuple[Traced, list[torch.Tensor]]] = field(default_factory=list)


session: ContextVar[Session | None] = ContextVar("session", default=None)


def _current_call() -> Call:
    """The graphs that one call of a compiled model runs share a record, which is kept in that call's own frame."""
    frame: FrameType | None = sys._getframe()
    outermost = sys._getframe()
    while frame is not None:
        if frame.f_code.co_filename == eval_frame.__file__:
            outermost = frame if frame.f_code.co_name == "compile_wrapper" else outermost
        frame = frame.f_back
    model = outermost.f_locals.get("fn")
    owner = getattr(model, "__self__", model)
    name = type(owner).__name__ if isinstance(owner, torch.nn.Module) else getattr(model, "__qualname__", "model")
    call: Call = outermost.f_locals.setdefault("tensim_call", Call(name.removesuffix(".forward")))
    return call


def _cached(cache: dict[Any, Any], key: object, make: Callable[[], Any]) -> Any:
    cache[key] = cache.pop(key) if key in cache else make()
    if len(cache) > _MOST_CACHED:
        del cache[next(iter(cache))]
    return cache[key]


def _memory_order(example: Any) -> list[int] | None:
    """Python after the graph may take a view that needs the strides which PyTorch would have given."""
    if not isinstance(example, torch.Tensor):
        return None
    strides = [stride if isinstance(stride, int) else stride.node.hint or 0 for stride in example.stride()]
    return sorted(range(example.ndim), key=lambda dim: -strides[dim]) if all(strides) else list(range(example.ndim))


class _CompiledGraph:
    _boxed_call = True

    def __init__(
        self,
        module: fx.GraphModule,
        placeholders: list[Placeholder],
        breaks: list[HostOp],
        options: Mapping[str, object],
    ) -> None:
        self._module = module
        self._placeholders = placeholders
        self._breaks = breaks
        self._options = options
        self._as_number = [is_read_as_number(node) for node in module.graph.find_nodes(op="placeholder")]
        returned = module.graph.output_node().args[0]
        assert isinstance(returned, Sequence)
        self._orders = [_memory_order(node.meta.get("val") if isinstance(node, fx.Node) else None) for node in returned]
        self._traced: dict[object, Traced] = {}
        self._programs: dict[object, Program] = {}

    def __call__(self, args: list[Any]) -> list[Any]:
        asked = session.get()
        call = asked.call if asked else _current_call()
        options = asked.options if asked else current_options(self._options)
        composites = options.tt_enable_composite_ops
        shapes = tuple(
            (arg.item() if number and not arg.is_meta else arg.shape) if isinstance(arg, torch.Tensor) else arg
            for arg, number in zip(args, self._as_number, strict=True)
        )
        traced: Traced = _cached(
            self._traced,
            (shapes, composites),
            lambda: import_graph(call.name, self._module, self._placeholders, args, composites),
        )
        tensors = [arg.detach() for arg in args if isinstance(arg, torch.Tensor)]
        if call.programs and not call.ends_at_break:
            call.host_ops.append(HostOp("Python between two graphs", call.name, ""))
        call.host_ops += self._breaks
        call.ends_at_break = bool(self._breaks)
        if asked and asked.job == "capture":
            asked.captured.append((traced, tensors))
            return self._outputs(traced, None, tensors)
        program: Program = _cached(self._programs, (shapes, options), lambda: Program(traced.graph, options))
        call.add(program)
        if any(tensor.is_meta for tensor in tensors):
            return self._outputs(traced, None, tensors)
        if asked and asked.job == "time":
            # What comes after the graph may depend on its values, and PyTorch is the quickest way to them.
            return list(self._module(*args))
        inputs = [tensor.cpu().contiguous() for tensor in tensors]
        if asked:
            asked.reports.append(program.check(inputs))
        results = [torch.from_numpy(array) for array in program.run(inputs)]
        for place, result in zip(traced.updated, results[len(results) - len(traced.updated) :], strict=True):
            args[place].copy_(result)
        return self._outputs(traced, results, tensors)

    def _outputs(self, traced: Traced, results: list[torch.Tensor] | None, tensors: list[torch.Tensor]) -> list[Any]:
        """Without results, they are left empty."""
        device = "meta" if any(tensor.is_meta for tensor in tensors) else tensors[0].device if tensors else "cpu"
        computed = iter(results or ())
        outputs = []
        for output, order in zip(traced.outputs, self._orders, strict=True):
            if isinstance(output, Value):
                assert order is not None
                tensor = torch.empty_permuted(output.shape, order, dtype=TORCH_TYPES[output.dtype], device=device)
                output = tensor if results is None else tensor.copy_(next(computed))
            outputs.append(output)
        return outputs


def _placeholder(node: fx.Node) -> Placeholder:
    source = node.meta["grapharg"].source
    expression = source.name if source is not None else node.name
    is_parameter = isinstance(node.meta["example_value"], torch.nn.Parameter)
    is_static = "_buffers" in expression or node.meta.get("tensor_dict", {}).get("_dynamo_static_input_type")
    role: Role = "parameter" if is_parameter else "constant" if is_static else "input"
    return Placeholder(plain_path(expression) or node.name, role)


class _Breaks:
    """Dynamo notes each graph break, even one that leaves no graph for a backend to see."""

    def __init__(self) -> None:
        self._last: object = None

    def take_new(self) -> list[HostOp]:
        places = [place for place, reason in enumerate(graph_break_reasons) if reason is self._last]
        new = graph_break_reasons[places[0] + 1 if places else 0 :]
        self._last = graph_break_reasons[-1] if graph_break_reasons else None
        found = []
        for reason in new:
            frame = reason.user_stack[-1] if reason.user_stack else None
            location = f"{Path(frame.filename).name}:{frame.lineno}" if frame else ""
            found.append(
                HostOp(f"graph break: {reason.reason.strip().splitlines()[0]}", frame.name if frame else "", location)
            )
        return list(dict.fromkeys(found))


_breaks = _Breaks()


def compile_graph(
    module: fx.GraphModule, _inputs: Sequence[Any], options: Mapping[str, object] | None = None
) -> Callable[..., Any]:
    overrides = dict(options or {})
    nodes = module.graph.find_nodes(op="placeholder")
    placeholders = [_placeholder(node) for node in nodes]
    breaks = _breaks.take_new()
    for each in breaks:
        message = f"tensim: the code at {each.location} runs on the host, and is not timed ({each.ttnn_op})"
        warnings.warn(message, stacklevel=1)
    pin_sources(module.graph)

    def compile_aten(aten_module: fx.GraphModule, _examples: Sequence[Any]) -> _CompiledGraph:
        # An argument that is passed twice, or a view of another, may have been dropped or replaced.
        places = [
            getattr(node.meta.get("desc"), "idx", None) for node in aten_module.graph.find_nodes(op="placeholder")
        ]
        kept = [Placeholder("argument", "input") if place is None else placeholders[place] for place in places]
        return _CompiledGraph(aten_module, kept, breaks, overrides)

    # Inference only, so nothing asks for a gradient.
    examples = [node.meta["example_value"] for node in nodes]
    examples = [example.detach() if isinstance(example, torch.Tensor) else example for example in examples]
    with _override_composite_implicit_decomp(dict.fromkeys(_KEPT_WHOLE, _special_op_to_preserve_cia)):
        compiled: Callable[..., Any] = aot_module_simplified(
            module, examples, fw_compiler=compile_aten, keep_inference_input_mutations=True
        )
    return compiled


def _keep_work_off_the_host() -> None:
    """Dynamo would leave recurrent layers, and any function after its eighth recompilation, to the CPU."""
    config = torch._dynamo.config
    config.allow_rnn = True
    config.recompile_limit = max(config.recompile_limit, config.accumulated_recompile_limit)
    _breaks.take_new()


compile_graph._dynamo_backend_init = _keep_work_off_the_host  # type: ignore[attr-defined]
