"""What the command line asks of an importer, and what it gets back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tensim import _native
from tensim.graph.core import Array, Graph


@dataclass(frozen=True)
class Request:
    model: str
    inputs: str | None = None
    values: bool = False
    """Whether weights and inputs are needed. Timing needs neither."""
    dims: Mapping[str, int] = field(default_factory=dict)
    batch: int | None = None
    seq: int | None = None
    decode: bool = False
    may_stay_open: bool = False
    """Whether the graph may leave its batch and length open, for the program to fill in."""

    def read_inputs(self, names: Sequence[str]) -> list[Array] | None:
        return None if self.inputs is None else list(self.inputs_by_name(names, set()).values())

    def inputs_by_name(self, names: Sequence[str], with_default: set[str]) -> dict[str, Array]:
        """Without those that are left to their defaults."""
        if self.inputs is None:
            return {}
        arrays = _native.read_tensors(self.inputs, names, with_default)
        return {name: array for name, array in zip(names, arrays, strict=True) if array is not None}


@dataclass(frozen=True)
class Imported:
    graph: Graph
    inputs: Sequence[Any] = ()
    """With values: one array for each argument that the graph has no data for."""
    files: Sequence[Path] = ()
    """Those that decided the graph, beside the model's own file and Python's modules."""
    seconds: int | None = None
    """How long the graph may be kept, if something other than a file decided it."""
    others: Sequence[Graph] = ()
    """Open graphs of the same model, for other sizes or for its other step."""


@dataclass(frozen=True)
class ImportedText:
    """StableHLO in generic form."""

    text: str
    arguments: Sequence[Any] | None = None
    """Without these, the program reads them from --inputs itself."""
