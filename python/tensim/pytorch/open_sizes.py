"""Traces with a symbolic batch and length, and notes what the trace assumed of them.

runtime/model/open_graph.h reads the result. The sizes are PyTorch's own symbolic integers, so a branch on one is
noted wherever it is: in a model, in PyTorch or in a lowering.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import sympy  # type: ignore[import-untyped]
import torch
from torch._dynamo.source import ConstantSource
from torch.fx.experimental import _config as shapes_config
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv

from tensim.graph.core import Graph
from tensim.graph.sizes import OpenSizes
from tensim.pytorch.tracer import Tracer

Trace = Callable[[OpenSizes, Mapping[str, int]], Graph]

_OPERATORS = {"Add": "+", "Mul": "*", "FloorDiv": "//", "CleanDiv": "//", "Mod": "%", "PythonMod": "%"}
_OPERATORS |= {"Min": "min", "Max": "max", "And": "min", "Or": "max", "Equality": "==", "StrictLessThan": "<"}


def _plain(expression: Any, names: Mapping[Any, str]) -> Any:
    """Raises a KeyError for what the program cannot evaluate."""
    kind = type(expression).__name__
    if expression.is_Symbol:
        return names[expression]
    if expression.is_Integer or expression in (sympy.true, sympy.false):
        return int(expression) if expression.is_Integer else int(bool(expression))
    if kind in ("Unequality", "LessThan", "GreaterThan"):
        return ["==", 0, _plain(expression.negated, names)]
    operands = [_plain(operand, names) for operand in expression.args]
    if kind in ("Pow", "PowByNatural") and isinstance(operands[1], int) and operands[1] > 0:
        return ["*", *operands[:1] * operands[1]]
    return ["<", *reversed(operands)] if kind == "StrictGreaterThan" else [_OPERATORS[kind], *operands]


def _trace_near(trace: Trace, examples: Mapping[str, int], wanted: Mapping[str, int]) -> Graph | None:
    """None if what it assumes of the examples does not hold of the wanted sizes."""
    environment, sizes = ShapeEnv(specialize_zero_one=False, duck_shape=False), OpenSizes()
    names, given = {}, {}
    for name, example in examples.items():
        source = ConstantSource(name)
        symbol = environment.create_symbol(example, source, DimDynamic.DYNAMIC, do_not_specialize_zero_one=True)
        symbolic: Any = environment.create_symintnode(symbol, hint=example, source=source)
        torch._check(symbolic >= 1)
        names[symbol], given[name] = name, sizes.wrap(symbolic)
    # A size of 1 then takes the way of any other, wherever PyTorch only looks for a shortcut.
    with shapes_config.patch(backed_size_oblivious=True):  # type: ignore[attr-defined]
        graph = trace(sizes, given)
    assumptions = [guard.expr for guard in environment.guards]
    assumptions += [check.expr for checks in environment.deferred_runtime_asserts.values() for check in checks]
    if not all(
        each.xreplace({symbol: sympy.Integer(wanted[name]) for symbol, name in names.items()}) for each in assumptions
    ):
        return None
    graph.openness = {
        "sizes": [_plain(size.symbolic.node.expr, names) for size in sizes.all],
        "assumptions": [_plain(each, names) for each in dict.fromkeys(assumptions)],
    }
    return graph


def trace_open(trace: Trace, wanted: Mapping[str, int], defaults: Mapping[str, int]) -> Graph | None:
    """None if it cannot be traced so. A trace with plain sizes then gives the graph, or a clearer reason."""
    # From a batch of 1, it would not show which dimensions are the batch.
    tried = [{**wanted, "batch": 2}] * (wanted["batch"] == 1) + [dict(wanted)]
    for examples in tried:
        with suppress(Exception):
            if (graph := _trace_near(trace, examples, wanted)) and graph.openness is not None:
                graph.openness["defaults"] = dict(defaults)
                return graph
    return None


def trace_call(
    name: str, model: torch.nn.Module, inputs: Mapping[str, Any], sizes: OpenSizes, given: Mapping[str, int]
) -> Graph:
    """Of a call with these keywords. Each tensor leads with the batch, and each matrix of integers is of tokens."""
    tracer = Tracer(name, model, sizes)

    def traced(key: str, example: Any) -> Any:
        if not isinstance(example, torch.Tensor):
            return example
        shape = [given["batch"], *example.shape[1:]]
        if "seq" in given and example.ndim == 2 and not example.is_floating_point():
            shape[1] = given["seq"]
        return tracer.argument(key, shape, example.dtype)

    keywords = {key: traced(key, example) for key, example in inputs.items()}
    with tracer.running():
        results = torch.utils._pytree.tree_leaves(model(**keywords))
        tracer.graph.finish([tracer.value_of(result) for result in results if isinstance(result, torch.Tensor)])
    return tracer.graph
