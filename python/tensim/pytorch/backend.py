"""The `tt` backend of torch.compile. Dynamo's graph is traced to ATen at once, and compiled when it is first run."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import fx
from torch._export.utils import _special_op_to_preserve_cia
from torch._functorch.aot_autograd import aot_module_simplified
from torch.export.exported_program import _override_composite_implicit_decomp
from torch.utils._python_dispatch import _disable_current_modes

from tensim.errors import Error
from tensim.graph.core import Mark, Role, Value
from tensim.options import current_options
from tensim.profiles import Call, HostOp
from tensim.program import Program
from tensim.pytorch.dtypes import TORCH_TYPES
from tensim.pytorch.importer import Placeholder, Traced, import_graph
from tensim.pytorch.marks import mark_of
from tensim.pytorch.scope import current_call, current_job, holding, model_call
from tensim.pytorch.sources import pin_sources, plain_path

aten = torch.ops.aten

_MOST_CACHED = 64
# Of the arguments of Dynamo's graph. Those of the ATen graph may be other objects.
_marks: ContextVar[list[Mark | None]] = ContextVar("marks")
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
        places: list[int | None],
        breaks: list[HostOp],
        options: Mapping[str, object],
    ) -> None:
        self._module = module
        self._placeholders = placeholders
        self._places = places
        self._breaks = breaks
        self._options = options
        returned = module.graph.output_node().args[0]
        assert isinstance(returned, Sequence)
        self._orders = [_memory_order(node.meta.get("val") if isinstance(node, fx.Node) else None) for node in returned]
        self._traced: dict[object, Traced] = {}
        self._programs: dict[object, Program] = {}

    def __call__(self, args: list[Any]) -> list[Any]:
        job = current_job.get()
        call = current_call.get() or Call("model")
        options = job.options if job else current_options(self._options)
        composites = options.tt_enable_composite_ops
        shapes = tuple(arg.shape if isinstance(arg, torch.Tensor) else arg for arg in args)
        marks = tuple(None if place is None else _marks.get()[place] for place in self._places)
        key = (shapes, composites, marks)
        traced: Traced = _cached(
            self._traced, key, lambda: import_graph(call.name, self._module, self._marked(marks), args, composites)
        )
        tensors = [arg.detach() for arg in args if isinstance(arg, torch.Tensor)]
        is_meta = any(tensor.is_meta for tensor in tensors)
        call.host_ops += self._breaks
        if job and job.kind in ("trace", "capture"):
            job.captured.append((traced, tensors))
        else:
            program: Program = _cached(self._programs, (key, options), lambda: Program(traced.graph, options))
            call.programs.append(program)
            if options.export_path:
                if options.export_tensors and is_meta:
                    raise Error("export_tensors needs real tensors, and these are on the meta device")
                given = [tensor.cpu().contiguous() for tensor in tensors] if options.export_tensors else None
                program.export(given, len(call.programs) - 1)
        if is_meta or (job and job.kind == "capture"):
            return self._outputs(traced, None, tensors)
        if job and job.kind != "check":
            # What comes after the graph may depend on its values, and PyTorch is the quickest way to them.
            return list(self._module(*args))
        inputs = [tensor.cpu().contiguous() for tensor in tensors]
        if job:
            job.reports.append(program.check(inputs))
        results = [torch.from_numpy(array) for array in program.run(inputs)]
        for place, result in zip(traced.updated, results[len(results) - len(traced.updated) :], strict=True):
            args[place].copy_(result)
        return self._outputs(traced, results, tensors)

    def _marked(self, marks: Sequence[Mark | None]) -> list[Placeholder]:
        unknown = Placeholder("argument", "input")
        kept = [unknown if place is None else self._placeholders[place] for place in self._places]
        return [replace(placeholder, mark=mark) for placeholder, mark in zip(kept, marks, strict=True)]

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


def _ending(module: fx.GraphModule) -> list[HostOp]:
    reason: Any = module.compile_subgraph_reason
    if not reason.graph_break:
        return []
    frame = reason.user_stack[-1] if reason.user_stack else None
    place = (frame.name, f"{Path(frame.filename).name}:{frame.lineno}") if frame else ("", "")
    return [HostOp(f"graph break: {reason.reason.strip().splitlines()[0]}", *place)]


def compile_graph(
    module: fx.GraphModule, _inputs: Sequence[Any], options: Mapping[str, object] | None = None
) -> Callable[..., Any]:
    overrides = dict(options or {})
    nodes = module.graph.find_nodes(op="placeholder")
    placeholders = [_placeholder(node) for node in nodes]
    breaks = _ending(module)
    pin_sources(module.graph)

    def compile_aten(gm: fx.GraphModule, example_inputs: Sequence[Any]) -> _CompiledGraph:
        # An argument that is passed twice, or a view of another, may have been dropped or replaced.
        places = [getattr(node.meta.get("desc"), "idx", None) for node in gm.graph.find_nodes(op="placeholder")]
        return _CompiledGraph(gm, placeholders, places, breaks, overrides)

    # Inference only, so nothing asks for a gradient.
    examples = [node.meta["example_value"] for node in nodes]
    examples = [example.detach() if getattr(example, "requires_grad", False) else example for example in examples]
    with _override_composite_implicit_decomp(dict.fromkeys(_KEPT_WHOLE, _special_op_to_preserve_cia)):
        compiled = aot_module_simplified(
            module, examples, fw_compiler=compile_aten, keep_inference_input_mutations=True
        )

    def run(*args: Any) -> Any:
        # The ops here only move arguments and results, so the watch on the host is off.
        with _disable_current_modes(), holding(_marks, [mark_of(arg) for arg in args]):
            return compiled(*args)

    return run


def _watch_calls() -> None:
    """Dynamo has a hook around each call, but torch.compile's wrapper of a backend does not pass it on."""
    wrapper = sys._getframe(1).f_locals["backend"]
    wrapper.backend_ctx_ctor = model_call


compile_graph._dynamo_backend_init = _watch_calls  # type: ignore[attr-defined]
