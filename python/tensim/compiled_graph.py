"""A graph compiled for a board."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tensim import _native
from tensim.graph.core import NUMPY_TYPES, Argument, Array, Graph
from tensim.options import Options


def all_arguments(
    arguments: Sequence[Argument], inputs: Sequence[Any], held: Mapping[str, Any] | None = None
) -> list[Any]:
    """The inputs among the data that the graph holds, as its text takes them. `held` stands for that data, by name."""
    given = iter(inputs)
    held = held or {}
    arrays = [
        next(given) if not argument.load else held[argument.name] if argument.name in held else argument.load()
        for argument in arguments
    ]
    return [
        np.asarray(array, order="C") if isinstance(array, np.ndarray | np.generic) else array
        for array, argument in zip(arrays, arguments, strict=True)
        if argument.value.size
    ]


class CompiledGraph:
    """Inputs are NumPy arrays or contiguous CPU tensors: one for each argument that the graph has no data for."""

    def __init__(self, graph: Graph, options: Options) -> None:
        self._arguments = graph.arguments
        self._results = graph.results
        self.native = _native.CompiledGraph(graph.name, graph.text(), options)

    def run(self, inputs: Sequence[Any], *, exact: bool = False, held: Mapping[str, Any] | None = None) -> list[Array]:
        """The results on its target or, if `exact`, in float32 throughout."""
        computed = iter(self.native.run(all_arguments(self._arguments, inputs, held), exact))
        return [
            next(computed) if result.size else np.zeros(result.shape, NUMPY_TYPES[result.dtype])
            for result in self._results
        ]

    def export(self, inputs: Sequence[Any] | None, place: int) -> None:
        """Writes it as a TTNN program, once. `place` counts the model's earlier graphs."""
        self.native.export_once([] if inputs is None else all_arguments(self._arguments, inputs), place)

    def check(self, inputs: Sequence[Any]) -> _native.PccReport:
        """Each op beside the same op in float32."""
        return self.native.check(all_arguments(self._arguments, inputs))


class LaterGraph:
    """One that is compiled only if it is timed."""

    def __init__(self, compile_graph: Callable[[], CompiledGraph]) -> None:
        self._compile = compile_graph

    @cached_property
    def native(self) -> _native.CompiledGraph:
        return self._compile().native
