"""Turns a functional ATen graph into TTIR, for one set of shapes."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import fx
from torch.utils import _pytree as pytree

from tensim.graph import elementwise, shapes
from tensim.graph.core import Graph, Mark, RefusalError, Role, Value
from tensim.graph.sizes import example_of
from tensim.pytorch import (  # noqa: F401 (they register)
    elementwise_ops,
    expert_ops,
    image_ops,
    index_ops,
    reduction_ops,
    shape_ops,
)
from tensim.pytorch.decompositions import decompose, decomposition_of, on_meta
from tensim.pytorch.dtypes import name_of, to_numpy
from tensim.pytorch.layer_ops import COMPOSITES
from tensim.pytorch.marks import CONSTRAINT
from tensim.pytorch.registry import Op, lowering_of
from tensim.pytorch.sources import source_of

aten = torch.ops.aten

# What a refused op gives, if not even its shape is known.
_UNKNOWN = object()
_DEEPEST_DECOMPOSITION = 16
_OF_SHAPE: dict[object, Callable[..., int]] = {
    aten.sym_size.int: lambda x, dim: x.shape[dim],
    aten.sym_numel.default: lambda x: x.size,
}


@dataclass(frozen=True)
class Placeholder:
    name: str
    role: Role
    mark: Mark | None = None


@dataclass(frozen=True)
class Traced:
    """A graph whose arguments are the tensors among the placeholders, in order."""

    graph: Graph
    outputs: list[Any]
    """What the ATen graph returns: values and plain numbers. The graph's first results are those values."""
    updated: list[int]
    """The placeholders that its further results overwrite."""


def is_check(target: torch._ops.OpOverload) -> bool:
    """Assertions and the like return nothing, and change nothing."""
    return not target._schema.returns and not target._schema.is_mutable


def functional_of(target: torch._ops.OpOverload) -> Any:
    """For an op that writes its first operand, the one that returns the same values, if there is one."""
    name = target.overloadpacket.__name__
    plain = name.replace("__i", "__") if name.startswith("__i") else name.removesuffix("_")
    if plain == name or torch.Tag.inplace_view in target.tags:
        return None
    return getattr(getattr(aten, plain, None), target._overloadname, None)


def _may_be_supported(target: torch._ops.OpOverload) -> bool:
    is_built_in = target in _OF_SHAPE or target is aten.copy_.default or is_check(target)
    return is_built_in or lowering_of(target) is not None or decomposition_of(target) is not None


class _Importer:
    def __init__(self, graph: Graph, composites: bool, in_place: bool) -> None:
        self.graph = graph
        self.updates: dict[fx.Node, Value] = {}
        self._composites = composites
        self._in_place = in_place
        self._depth = 0

    def run(self, module: fx.GraphModule, inputs: Sequence[Any]) -> Any:
        values: dict[fx.Node, Any] = dict(zip(module.graph.find_nodes(op="placeholder"), inputs, strict=True))
        for node in module.graph.nodes:
            args, kwargs = fx.node.map_arg((node.args, node.kwargs), values.__getitem__)
            if node.op == "output":
                return args[0]
            if node.op == "get_attr":
                values[node] = self._attribute(operator.attrgetter(node.target)(module))
            elif node.op != "placeholder":
                values[node] = self._call(node, args, kwargs) if self._depth else self._call_or_note(node, args, kwargs)
            if node.target is CONSTRAINT and isinstance(node.args[0], fx.Node):
                values[node.args[0]] = values[node]
        raise AssertionError("a graph ends with its output")

    def _attribute(self, held: Any) -> Any:
        if not isinstance(held, torch.Tensor):
            return held
        if held.is_meta:
            return self.graph.argument("constant", held.shape, name_of(held.dtype), "constant", lambda: to_numpy(held))
        return self.graph.constant(to_numpy(held), name_of(held.dtype))

    def _call_or_note(self, node: fx.Node, args: Any, kwargs: Any) -> Any:
        target = node.target
        name = str(target) if isinstance(target, torch._ops.OpOverload) else getattr(target, "__name__", str(target))
        source = source_of(node)
        self.graph.source = replace(source, name=name.removeprefix("aten.").partition(".")[0])
        if any(leaf is _UNKNOWN for leaf in pytree.tree_leaves((args, kwargs))):
            if isinstance(target, torch._ops.OpOverload) and not _may_be_supported(target):
                self.graph.refuse(f"{name}: {_reason(target)}")
            return _UNKNOWN
        try:
            return self._call(node, args, kwargs)
        except RefusalError as refusal:
            self.graph.refuse(f"{name}: {refusal}")
            return self._stand_in(node, args, kwargs)

    def _stand_in(self, node: fx.Node, args: Any, kwargs: Any) -> Any:
        """Results of the right shapes, so that the ops after a refused one are tried too."""
        if not isinstance(node.target, torch._ops.OpOverload):
            return _UNKNOWN
        try:
            results = node.target(*pytree.tree_map(on_meta, args), **pytree.tree_map(on_meta, kwargs))
            return pytree.tree_map(lambda x: self.graph.placeholder(x.shape, name_of(x.dtype)), results)
        except Exception:
            return _UNKNOWN

    def _call(self, node: fx.Node, args: Any, kwargs: Any) -> Any:
        target = node.target
        if isinstance(target, torch._ops.HigherOrderOperator):
            raise RefusalError("control flow within a graph, and ops that take a function, are not modelled")
        if not isinstance(target, torch._ops.OpOverload):
            # Arithmetic on sizes, or taking one of several results.
            assert callable(target)
            return target(*args, **kwargs)
        if is_check(target):
            return None
        if target in _OF_SHAPE:
            return _OF_SHAPE[target](*args)
        if target is aten._local_scalar_dense.default and isinstance(args[0], Value) and args[0].known is not None:
            return args[0].known.item()
        if target is aten.copy_.default and isinstance(node.args[0], fx.Node) and node.args[0].op == "placeholder":
            if self._depth:
                raise RefusalError("it writes to an operand")
            self.updates[node.args[0]] = shapes.broadcast(elementwise.like(args[1], args[0]), args[0].shape)
            return self.updates[node.args[0]]
        return with_declared_types(self._lower(node, target, args, kwargs), node.meta.get("val"))

    def _lower(self, node: fx.Node, target: torch._ops.OpOverload, args: Any, kwargs: Any) -> Any:
        lowering = lowering_of(target)
        if lowering and (self._composites or target.overloadpacket.__name__ not in COMPOSITES):
            result = lowering(
                Op(self.graph, target, args, kwargs, node.meta.get("val"), node, self._in_place and not self._depth)
            )
            if result is not None:
                return result
        if decomposition_of(target) is None or self._depth == _DEEPEST_DECOMPOSITION or is_random(target):
            raise RefusalError(f"it needs {target}, and {_reason(target)}" if self._depth else _reason(target))
        self._depth += 1
        try:
            return self.run(*decompose(target, args, kwargs))
        finally:
            self._depth -= 1


def with_declared_types(result: Any, declared: Any) -> Any:
    if isinstance(result, list | tuple) and isinstance(declared, list | tuple):
        return [with_declared_types(*pair) for pair in zip(result, declared, strict=True)]
    if not isinstance(result, Value) or not isinstance(declared, torch.Tensor):
        return result
    sizes = zip(map(example_of, result.shape), declared.shape, strict=False)
    if result.rank != declared.ndim or any(isinstance(wanted, int) and size != wanted for size, wanted in sizes):
        raise RefusalError(f"this use is not modelled: it gave {list(result.shape)} for {list(declared.shape)}")
    return elementwise.cast(result, name_of(declared.dtype))


def is_random(target: torch._ops.OpOverload) -> bool:
    # Attention and recurrent layers are tagged too, for their dropout.
    has_dropout = any("dropout" in formal.name or "train" in formal.name for formal in target._schema.arguments)
    return torch.Tag.nondeterministic_seeded in target.tags and not has_dropout


def _reason(target: torch._ops.OpOverload) -> str:
    if is_random(target):
        return "random numbers are not modelled. Make them outside, and pass them in"
    if {torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output} & set(target.tags):
        return "the device needs every size and number of a graph before it runs"
    return "the device has no such op"


def import_graph(
    name: str,
    module: fx.GraphModule,
    placeholders: Sequence[Placeholder],
    inputs: Sequence[Any],
    composites: bool,
    in_place: bool = True,
) -> Traced:
    """Of the tensors among `inputs`, only shapes and types matter. Raises an UnsupportedError."""
    graph = Graph(name)
    nodes = module.graph.find_nodes(op="placeholder")
    values = [_argument(graph, *each) for each in zip(nodes, placeholders, inputs, strict=True)]
    importer = _Importer(graph, composites, in_place)
    outputs = list(importer.run(module, values))
    graph.finish([output for output in outputs if isinstance(output, Value)] + list(importer.updates.values()))
    if graph.reads_overwritten:
        return import_graph(name, module, placeholders, inputs, composites, in_place=False)
    return Traced(graph, outputs, [nodes.index(node) for node in importer.updates])


def is_overwritten(placeholder: fx.Node) -> bool:
    return any(user.target is aten.copy_.default and user.args[0] is placeholder for user in placeholder.users)


def _argument(graph: Graph, node: fx.Node, placeholder: Placeholder, given: Any) -> Any:
    if not isinstance(given, torch.Tensor):
        return given
    try:
        if given.layout != torch.strided or given.is_nested:
            raise RefusalError("the device has only dense tensors")
        role = "state" if is_overwritten(node) else placeholder.role
        value = graph.argument(placeholder.name, given.shape, name_of(given.dtype), role)
        if placeholder.mark:
            graph.shardings[value.name] = graph.place(placeholder.mark)
        return value
    except RefusalError as refusal:
        graph.source = replace(source_of(node), name=placeholder.name)
        graph.refuse(f"the argument {placeholder.name}: {refusal}")
        return _UNKNOWN
