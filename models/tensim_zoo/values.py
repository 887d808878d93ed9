"""Sets a model's values on the device, in bf16, beside PyTorch's in float32."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import torch
from tensim.accuracy import pcc
from torch.utils import _pytree as pytree

from tensim_zoo.loader import Loader, NoPretrainedWeightsError
from tensim_zoo.weights import narrow_model, narrowed_inputs

# 2 for PyTorch's bf16 weights, 4 for the device's, and room for the float32 weights that are being converted.
_BYTES_PER_PARAMETER = 8


class Loaded(NamedTuple):
    model: torch.nn.Module
    weights: Literal["pretrained", "random"]
    why_random: str | None


class Comparison(NamedTuple):
    pcc: float
    """That of the worst output."""
    unrelated: float
    """What the right answer to other inputs would score."""

    @property
    def tells_inputs_apart(self) -> bool:
        """Whether the device's error is far below the effect of the inputs. If not, a high PCC says nothing."""
        return 10 * (1 - self.pcc) < 1 - self.unrelated


def count_parameters(model: torch.nn.Module) -> int:
    return sum(parameter.numel() for parameter in model.parameters())


def memory_needed(loader: Loader, layers: int | None = None) -> int:
    return _BYTES_PER_PARAMETER * count_parameters(loader.load_model("meta", layers))


def memory_available() -> int:
    """Three quarters of what the host has free, or of a container's limit."""
    lines = Path("/proc/meminfo").read_text().splitlines()
    free = next(int(line.split()[1]) * 1024 for line in lines if line.startswith("MemAvailable:"))
    limit = Path("/sys/fs/cgroup/memory.max")
    if limit.exists() and (text := limit.read_text().strip()).isdecimal():
        free = min(free, int(text))
    return free * 3 // 4


def load_with_weights(loader: Loader, wanted: str = "auto", layers: int | None = None) -> Loaded:
    if wanted == "random" or (layers and wanted == "auto"):
        return Loaded(loader.load_model("random", layers), "random", None)
    try:
        return Loaded(loader.load_model("pretrained", layers), "pretrained", None)
    except NoPretrainedWeightsError as reason:
        if wanted == "pretrained":
            raise
        return Loaded(loader.load_model("random", layers), "random", str(reason))


def _worst(computed: Any, expected: Any) -> float:
    return min(pcc(*pair) for pair in zip(pytree.tree_leaves(computed), pytree.tree_leaves(expected), strict=True))


def compare(
    model: torch.nn.Module, inputs: dict[str, Any], other_inputs: dict[str, Any], options: Mapping[str, Any]
) -> Comparison:
    """Leaves the model in bf16, so that its weights are never held in both formats."""
    # Copied first, since a call writes to the cache among its inputs.
    narrow = narrowed_inputs(inputs)
    with torch.no_grad():
        expected = model(**inputs)
        unrelated = _worst(model(**other_inputs), expected)
        computed = torch.compile(narrow_model(model), backend="tt", dynamic=False, options=dict(options))(**narrow)
    return Comparison(_worst(computed, expected), unrelated)
