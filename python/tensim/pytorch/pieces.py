"""The values of a graph whose sizes change at each call, but not where it meets its weights: a decode step on a cache
that grows. The graph is cut where the changing sizes begin and end. The pieces with the weights are compiled once, and
the others, of which every layer has the same, once for each length.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import torch
from torch import fx
from torch.fx.experimental.symbolic_shapes import has_free_symbols
from torch.utils import _pytree as pytree

from tensim.compiled_graph import CompiledGraph
from tensim.graph.core import Value
from tensim.options import Options
from tensim.pytorch.importer import Placeholder, import_graph, is_check, is_overwritten

aten = torch.ops.aten

_PRODUCTS = (aten.linear, aten.matmul, aten.mm, aten.addmm, aten.bmm, aten.convolution)
_MOST_PROGRAMS = 64


def allows_pieces(options: Options) -> bool:
    """The others decide something from the graph as a whole, or need the whole program at once."""
    is_plain = options.optimization_level == 0 and options.all_dtype in (None, "BFloat16")
    return (
        is_plain and options.target == "simulator" and not (options.mesh or options.export_path or options.names_files)
    )


def _is_symbolic(node: fx.Node) -> bool:
    kinds = (torch.Tensor, torch.SymInt, torch.SymFloat, torch.SymBool)
    return any(isinstance(leaf, kinds) and has_free_symbols(leaf) for leaf in pytree.tree_leaves(node.meta.get("val")))


def _dtype_of(node: fx.Node) -> torch.dtype | None:
    return getattr(node.meta.get("val"), "dtype", None)


def _stages(graph: fx.Graph, weights: set[fx.Node]) -> dict[fx.Node, int]:
    """The piece that each op is in: an even one if its sizes change. An op that is left out is copied into each piece
    that reads it, so that the compiler sees what it would in the whole graph. Those are what depends only on weights,
    and a float32 lookup up to its first product, whose format depends on what follows it."""
    symbolic = set(filter(_is_symbolic, graph.nodes))
    returned = set(graph.output_node().all_input_nodes)
    constant, looked_up = set(weights), set()
    stages: dict[fx.Node, int] = {}
    ready = dict.fromkeys(graph.nodes, 0)
    for node in graph.nodes:
        target, inputs = node.target, node.all_input_nodes
        if node.op in ("placeholder", "output") or (isinstance(target, torch._ops.OpOverload) and is_check(target)):
            continue
        varies = node in symbolic or not symbolic.isdisjoint(inputs)
        ready[node] = max((ready[each] for each in inputs), default=0)
        may_copy = not varies and node not in returned
        follows_copies = all(each in constant or each in looked_up for each in inputs)
        if target is operator.getitem and inputs[0] in stages:
            stages[node] = ready[node]
        elif may_copy and constant.issuperset(inputs):
            constant.add(node)
        elif may_copy and (
            (target is aten.embedding.default and _dtype_of(node) == torch.float32)
            or (follows_copies and getattr(target, "overloadpacket", None) not in _PRODUCTS)
        ):
            looked_up.add(node)
        else:
            stages[node] = ready[node] = ready[node] + (ready[node] % 2 == varies)
    return stages


@dataclass(frozen=True)
class _Program:
    outputs: list[Any]
    compiled: CompiledGraph | None
    """None if it only works out sizes."""


def _compile(
    name: str, module: fx.GraphModule, placeholders: list[Placeholder], options: Options, sizes: tuple[Any, ...]
) -> _Program:
    examples = [
        torch.empty(size, dtype=_dtype_of(node), device="meta") if isinstance(size, tuple) else size
        for node, size in zip(module.graph.find_nodes(op="placeholder"), sizes, strict=True)
    ]
    traced = import_graph(name, module, placeholders, examples, options.tt_enable_composite_ops)
    has_tensors = any(result.size for result in traced.graph.results)
    return _Program(traced.outputs, CompiledGraph(traced.graph, options) if has_tensors else None)


@dataclass(frozen=True)
class _Piece:
    inputs: list[fx.Node]
    outputs: list[fx.Node]
    program: Callable[[Options, tuple[Any, ...]], _Program]

    def run(self, values: dict[fx.Node, Any], options: Options) -> None:
        given = [values[node] for node in self.inputs]
        program = self.program(options, tuple(tuple(each.shape) if hasattr(each, "shape") else each for each in given))
        arrays = [each for each in given if hasattr(each, "shape")]
        computed = iter(program.compiled.run(arrays) if program.compiled else ())
        for node, output in zip(self.outputs, program.outputs, strict=True):
            is_tensor = isinstance(output, Value)
            values[node] = (next(computed) if program.compiled else torch.empty(output.shape)) if is_tensor else output


def _extract(
    module: fx.GraphModule, own: Sequence[fx.Node], stages: dict[fx.Node, int], outputs: Sequence[fx.Node]
) -> tuple[fx.GraphModule, list[fx.Node]]:
    """The ops as a graph of their own, and what its arguments are in the whole."""
    inside, pending = set(own), list(own)
    inputs: dict[fx.Node, None] = {}
    for node in pending:
        for each in (each for each in node.all_input_nodes if each not in inside):
            if each in stages or each.op == "placeholder":
                inputs[each] = None
            else:
                inside.add(each)
                pending.append(each)
    graph = fx.Graph()
    copies = {node: graph.placeholder(f"argument_{place}") for place, node in enumerate(inputs)}
    for node, copy in copies.items():
        copy.meta = dict(node.meta)
    for node in sorted(inside):
        copies[node] = graph.node_copy(node, copies.__getitem__)
    graph.output([copies[node] for node in outputs])
    return fx.GraphModule(module, graph), list(inputs)


def _structure(graph: fx.Graph) -> str:
    """The same for graphs that do the same."""
    numbers = {node: f"%{place}" for place, node in enumerate(graph.nodes)}
    return repr([(node.target, _dtype_of(node), fx.map_arg((node.args, node.kwargs), numbers.get)) for node in numbers])


@dataclass(frozen=True)
class Pieces:
    _graph: fx.Graph
    _pieces: list[_Piece]

    @staticmethod
    def cut(name: str, module: fx.GraphModule, placeholders: Sequence[Placeholder]) -> "Pieces | None":
        """None for a graph of any other kind."""
        named = dict(zip(module.graph.find_nodes(op="placeholder"), placeholders, strict=True))
        weights = {node for node, each in named.items() if each.role in ("parameter", "constant")}
        matrices = {node for node in weights if named[node].role == "parameter" and node.meta["val"].ndim > 1}
        if not matrices or not any(map(_is_symbolic, named)) or any(each.mark for each in placeholders):
            return None
        # float16 would round what passes between the pieces, where the device has another format.
        if any(map(is_overwritten, named)) or any(_dtype_of(node) == torch.float16 for node in module.graph.nodes):
            return None
        stages = _stages(module.graph, weights)
        members: dict[int, list[fx.Node]] = {}
        for node, stage in stages.items():
            members.setdefault(stage, []).append(node)
        pieces = []
        programs: dict[object, Any] = {}
        for stage, own in sorted(members.items()):
            outputs = [node for node in own if any(stages.get(user) != stage for user in node.users)]
            part, inputs = _extract(module, own, stages, outputs)
            arguments = [named.get(node, Placeholder(node.name, "input")) for node in inputs]
            key: object = stage
            if stage % 2 == 0:
                if not matrices.isdisjoint(inputs):
                    return None
                key, arguments = _structure(part.graph), [replace(each, role="input") for each in arguments]
            programs.setdefault(key, lru_cache(_MOST_PROGRAMS)(partial(_compile, name, part, arguments)))
            pieces.append(_Piece(inputs, outputs, programs[key]))
        return Pieces(module.graph, pieces)

    def run(self, args: Sequence[Any], options: Options) -> list[Any]:
        """What the graph returns, with arrays or tensors of any type for its tensors."""
        given = (arg.detach().cpu().contiguous() if isinstance(arg, torch.Tensor) else arg for arg in args)
        values = dict(zip(self._graph.find_nodes(op="placeholder"), given, strict=True))
        for piece in self._pieces:
            piece.run(values, options)
        returned: Any = self._graph.output_node().args[0]
        return [values[each] if isinstance(each, fx.Node) else each for each in returned]
