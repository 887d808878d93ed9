"""Finds the nodes that a graph's outputs need, and an order to run them in."""

import heapq
from collections.abc import Iterable, Sequence

import onnx


def subgraphs(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def _reads(node: onnx.NodeProto) -> set[str]:
    """With the names that its subgraphs take from outside."""
    names = set(node.input)
    for graph in subgraphs(node):
        inner = {each.name for each in graph.output}.union(*map(_reads, graph.node))
        own = {each.name for each in graph.input} | {each.name for each in graph.initializer}
        names |= inner - own.union(*(each.output for each in graph.node))
    return names - {""}


def needed_nodes(nodes: Sequence[onnx.NodeProto], outputs: Iterable[str]) -> tuple[list[onnx.NodeProto], set[str]]:
    """The nodes, in the file's order as far as that works, and every name that is read."""
    makers: dict[str, int] = {}
    for place, node in enumerate(nodes):
        for name in filter(None, node.output):
            if makers.setdefault(name, place) != place:
                raise ValueError(f"two nodes make {name!r}")
    read = set(outputs)
    waits_for: dict[int, set[int]] = {}
    readers: dict[int, list[int]] = {}
    pending = [makers[name] for name in read if name in makers]
    while pending:
        place = pending.pop()
        if place not in waits_for:
            names = _reads(nodes[place])
            read |= names
            waits_for[place] = {makers[name] for name in names if name in makers}
            for maker in waits_for[place]:
                readers.setdefault(maker, []).append(place)
                pending.append(maker)

    # Tools that edit a graph often leave it unsorted, and runtimes accept that.
    ready = sorted(place for place, earlier in waits_for.items() if not earlier)
    order = []
    while ready:
        place = heapq.heappop(ready)
        order.append(nodes[place])
        for reader in readers.get(place, []):
            waits_for[reader].remove(place)
            if not waits_for[reader]:
                heapq.heappush(ready, reader)
    if stuck := [place for place, earlier in waits_for.items() if earlier]:
        raise ValueError(f"{nodes[min(stuck)].output[0]!r} depends on a cycle of nodes")
    return order, read
