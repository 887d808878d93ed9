"""The `tt` backend of torch.compile. Dynamo's graph is traced to ATen at once, and compiled when it is first run."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import fx
from torch._export.utils import _special_op_to_preserve_cia
from torch._functorch.aot_autograd import aot_module_simplified
from torch.export.exported_program import _override_composite_implicit_decomp
from torch.utils._python_dispatch import _disable_current_modes

from tensim.compiled_graph import CompiledGraph, LaterGraph
from tensim.errors import Error
from tensim.graph.core import Mark, Role, Value
from tensim.options import Options, current_options, with_absolute_paths
from tensim.profiles import Call, HostOp
from tensim.pytorch.dtypes import TORCH_TYPES
from tensim.pytorch.gradients import Gradients
from tensim.pytorch.importer import Placeholder, Traced, import_graph, is_overwritten
from tensim.pytorch.marks import mark_of
from tensim.pytorch.pieces import Pieces, allows_pieces
from tensim.pytorch.roles import Roles, note_write
from tensim.pytorch.scope import Scope, current_job, current_scope, holding, model_call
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


@dataclass(frozen=True)
class _Run:
    """One run of Dynamo's graph, and its arguments. Those of the ATen graph may be other objects."""

    scope: Scope
    roles: list[Role]
    marks: list[Mark | None]
    constants: dict[int, torch.Tensor]

    @property
    def weights(self) -> int:
        return hash(tuple(map(id, self.constants.values())))


_run: ContextVar[_Run] = ContextVar("run")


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


class _AtenGraph:
    _boxed_call = True

    def __init__(
        self,
        module: fx.GraphModule,
        names: list[str],
        roles: Roles,
        places: list[int | None],
        breaks: list[HostOp],
        options: Mapping[str, object],
    ) -> None:
        self._module = module
        self._names = names
        self._roles = roles
        self._places = places
        self._breaks = breaks
        self._options = options
        returned = module.graph.output_node().args[0]
        assert isinstance(returned, Sequence)
        self._returned: list[Any] = [node.meta.get("val") if isinstance(node, fx.Node) else None for node in returned]
        self._orders = list(map(_memory_order, self._returned))
        self._pieces: dict[object, Pieces | None] = {}
        self._traced: dict[object, Traced] = {}
        self._programs: dict[object, CompiledGraph] = {}

    def __call__(self, args: list[Any]) -> list[Any]:
        job, run = current_job.get(), _run.get()
        call = run.scope.call
        options = job.options if job else current_options(self._options)
        tensors = [arg.detach() for arg in args if isinstance(arg, torch.Tensor)]
        is_meta = any(tensor.is_meta for tensor in tensors)
        call.host_ops += self._breaks
        placeholders = self._placeholders(run, run.roles)
        if not job and not is_meta and allows_pieces(options):
            cut = partial(Pieces.cut, call.name, self._module, placeholders)
            # After a fault, the whole graph gives the error, with the right layer and every op that is refused.
            with suppress(Error):
                if pieces := _cached(self._pieces, placeholders, cut):
                    return self._run_pieces(pieces, run, args, options, tensors[0].device)
        traced = self._trace(call.name, placeholders, args, options)
        only_traces = job is not None and job.kind in ("trace", "capture")
        if job and only_traces:
            job.captured.append((traced, tensors))
        else:
            program = self._compile(traced, options)
            call.programs.append(program)
            call.weights.append(run.weights)
            if options.export_path:
                if options.export_tensors and is_meta:
                    raise Error("export_tensors needs real tensors, and these are on the meta device")
                given = [tensor.cpu().contiguous() for tensor in tensors] if options.export_tensors else None
                program.export(given, len(call.programs) - 1)
        if run.constants:
            self._revise_at_end(run, args, options, job.captured if job and only_traces else None)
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

    def _run_pieces(
        self, pieces: Pieces, run: _Run, args: Sequence[Any], options: Options, device: torch.device
    ) -> list[Any]:
        """The time is still that of the whole graph at this length."""
        results = pieces.run(args, options)
        call = run.scope.call
        trace = partial(self._trace, call.name, self._placeholders(run, run.roles), self._examples(run, args), options)
        call.programs.append(LaterGraph(lambda: self._compile(trace(), options)))
        call.weights.append(run.weights)
        self._revise_at_end(run, args, options, None)
        return [
            result
            if order is None
            else torch.empty_permuted(result.shape, order, dtype=like.dtype, device=device).copy_(
                torch.as_tensor(result)
            )
            for result, like, order in zip(results, self._returned, self._orders, strict=True)
        ]

    def _placeholders(self, run: _Run, roles: Sequence[Role]) -> tuple[Placeholder, ...]:
        return tuple(
            Placeholder("argument", "input") if at is None else Placeholder(self._names[at], roles[at], run.marks[at])
            for at in self._places
        )

    def _examples(self, run: _Run, args: Sequence[Any]) -> list[Any]:
        """For a later trace. The inputs themselves need not live that long."""
        return [
            torch.empty_like(arg, device="meta") if isinstance(arg, torch.Tensor) and at not in run.constants else arg
            for arg, at in zip(args, self._places, strict=True)
        ]

    def _trace(self, name: str, placeholders: tuple[Placeholder, ...], args: Sequence[Any], options: Options) -> Traced:
        shapes = tuple(arg.shape if isinstance(arg, torch.Tensor) else arg for arg in args)
        composites = options.tt_enable_composite_ops
        trace = partial(import_graph, name, self._module, placeholders, args, composites)
        traced: Traced = _cached(self._traced, (shapes, composites, placeholders), trace)
        return traced

    def _compile(self, traced: Traced, options: Options) -> CompiledGraph:
        program: CompiledGraph = _cached(
            self._programs, (traced.graph, options), lambda: CompiledGraph(traced.graph, options)
        )
        return program

    def _revise_at_end(
        self, run: _Run, args: Sequence[Any], options: Options, captured: list[tuple[Traced, list[torch.Tensor]]] | None
    ) -> None:
        """The graph that was just added is timed with the roles that the whole call shows."""
        programs = run.scope.call.programs
        place = len(programs if captured is None else captured) - 1
        examples = self._examples(run, args)

        def revise() -> None:
            if (roles := self._roles.revised(run.roles, run.constants, run.scope)) == run.roles:
                return
            traced = self._trace(run.scope.call.name, self._placeholders(run, roles), examples, options)
            if captured is None:
                programs[place] = self._compile(traced, options)
            else:
                captured[place] = (traced, captured[place][1])

        run.scope.at_end.append(revise)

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


def _name(node: fx.Node) -> str:
    source = node.meta["grapharg"].source
    return plain_path(source.name if source is not None else node.name) or node.name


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
    names, roles, gradients = [_name(node) for node in nodes], Roles(nodes), Gradients(module.graph)
    written: list[int] = []
    breaks = _ending(module)
    pin_sources(module.graph)

    def compile_aten(gm: fx.GraphModule, example_inputs: Sequence[Any]) -> _AtenGraph:
        # An argument that is passed twice, or a view of another, may have been dropped or replaced.
        places = {node: getattr(node.meta.get("desc"), "idx", None) for node in gm.graph.find_nodes(op="placeholder")}
        written.extend(place for node, place in places.items() if place is not None and is_overwritten(node))
        return _AtenGraph(gm, names, roles, list(places.values()), breaks, overrides)

    # Only the forward pass is compiled.
    examples = [node.meta["example_value"] for node in nodes]
    examples = [example.detach() if getattr(example, "requires_grad", False) else example for example in examples]
    with _override_composite_implicit_decomp(dict.fromkeys(_KEPT_WHOLE, _special_op_to_preserve_cia)):
        compiled = aot_module_simplified(
            module, examples, fw_compiler=compile_aten, keep_inference_input_mutations=True
        )

    def run(*args: Any) -> Any:
        scope = current_scope.get() or Scope(Call("model"))
        now = roles.of(args, scope)
        constants = {place: args[place] for place, role in enumerate(now) if role in ("parameter", "constant")}
        # The ops here only move arguments and results, so the watch on the host is off.
        with _disable_current_modes(), holding(_run, _Run(scope, now, [mark_of(arg) for arg in args], constants)):
            results = compiled(*args)
            for place in written:
                note_write(args[place], scope)
                constants.pop(place, None)
            return gradients.forbid(scope.call.name, args, written, results)

    return run


def _watch_calls() -> None:
    """Dynamo has a hook around each call, but torch.compile's wrapper of a backend does not pass it on."""
    wrapper = sys._getframe(1).f_locals["backend"]
    wrapper.backend_ctx_ctor = model_call
    # This runs within torch.compile itself, so the working folder is still the one that the options were written for.
    if "options" in (keywords := getattr(wrapper, "kwargs", {})):
        keywords["options"] = with_absolute_paths(keywords["options"])


compile_graph._dynamo_backend_init = _watch_calls  # type: ignore[attr-defined]
