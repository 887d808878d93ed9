"""Takes the writes out of an exported graph where that is plain. PyTorch's own way traces the graph again."""

import operator

import torch
from torch import fx

from tensim.pytorch.importer import functional_of

aten = torch.ops.aten


def _is_fresh(node: object) -> bool:
    """Whether its result shares memory with no other tensor."""
    if not isinstance(node, fx.Node) or not isinstance(target := node.target, torch._ops.OpOverload):
        return False
    may_alias = torch.Tag.maybe_aliasing_or_mutating in target.tags and target is not aten.batch_norm.default
    return not may_alias and not any(result.alias_info for result in target._schema.returns)


def _writes_in_secret(node: fx.Node, target: torch._ops.OpOverload) -> bool:
    """As a norm that updates its running statistics does, whose schema does not say so."""
    given = {formal.name: value for formal, value in zip(target._schema.arguments, node.args, strict=False)}
    return any((given | node.kwargs).get(name) for name in ("train", "training", "use_input_stats"))


def remove_writes(graph: fx.Graph) -> bool:
    """Replaces each op that overwrites a tensor which nothing else sees, such as a ReLU in place. False if a write of
    another kind is left. The graph means the same in either case."""
    for node in graph.nodes:
        target = node.target
        if node.op != "call_function" or target is operator.getitem:
            continue
        if not isinstance(target, torch._ops.OpOverload) or _writes_in_secret(node, target):
            return False
        if not target._schema.is_mutable:
            continue
        functional, written = functional_of(target), node.args[0]
        types = {getattr(each.meta.get("val"), "dtype", None) for each in node.all_input_nodes}
        if functional is None or not _is_fresh(written) or len(written.users) > 1 or len(types) > 1:
            return False
        node.target = functional
    return True
