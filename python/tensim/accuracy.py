"""How far the device's arithmetic takes a model from the CPU's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensim import _native


def pcc(a: Any, b: Any) -> float:
    """Pearson's correlation of two arrays or CPU tensors of one shape. It is 0 if their NaNs or infinities differ."""
    arrays = [each.detach().float().numpy() if hasattr(each, "detach") else each for each in (a, b)]
    return _native.pcc(*(np.asarray(array, np.float32, order="C") for array in arrays))


@dataclass(frozen=True)
class OpAccuracy:
    ttnn_op: str
    source: str
    location: str
    shape: list[int]
    dtype: str
    so_far: float
    """PCC against float32, with the errors of the ops before it."""
    alone: float
    """PCC against float32 on the same inputs."""
    lost: float
    """How far `so_far` is below that of the op's worst input."""


class Accuracy:
    """What `tensim.check` finds. It prints as a table of the ops that lose most."""

    def __init__(self, outputs: Sequence[float], graphs: Sequence[_native.PccReport]) -> None:
        self.outputs = list(outputs)
        """The PCC of each tensor that the model returns."""
        self.ops = [OpAccuracy(**op) for graph in graphs for op in json.loads(graph.json())["ops"]]
        self._graphs = graphs

    @property
    def pcc(self) -> float:
        """That of the worst output."""
        return min(self.outputs)

    @property
    def worst_op(self) -> OpAccuracy:
        return max(self.ops, key=lambda op: op.lost)

    def report(self, top: int = 10) -> str:
        title = f"PCC against the CPU: {self.pcc:.6f}"
        if len(self.outputs) > 1:
            title += f" for output {self.outputs.index(self.pcc)}, the worst of {len(self.outputs)}"
        return "\n".join([title + "\n", *(graph.report(top) for graph in self._graphs)]).rstrip()

    def __repr__(self) -> str:
        return self.report()
