"""Takes one model through the stages of a run: load, import, compile, simulate, values and PCC."""

import re
from collections.abc import Iterator
from typing import Any

from tensim.compiled_graph import CompiledGraph
from tensim.errors import Error
from tensim.options import Options
from tensim.profiles import Call
from tensim.pytorch.calls import capture

from tensim_zoo import values
from tensim_zoo.loader import Loader
from tensim_zoo.record import REQUIRED_PCC
from tensim_zoo.settings import Settings
from tensim_zoo.weights import narrow_model, narrowed_inputs

Findings = Iterator[dict[str, Any]]

_REDUCED_LAYERS = 2
_TOO_LARGE = re.compile(r"needs .+ of DRAM, and .+ has ")
_PASSED = {"status": "passed", "stage": None}


def run_stages(loader: Loader, settings: Settings) -> Findings:
    """Yields a Record's fields as it learns them, and each stage before it starts."""
    model = loader.load_model("meta")
    inputs = narrowed_inputs(loader.load_inputs(model, settings.batch, settings.seq))
    yield {"parameters": values.count_parameters(model), "stage": "import"}
    graph = capture(loader.name, narrow_model(model), (), inputs, values=False).graph
    yield {"stage": "compile"}
    try:
        program = CompiledGraph(graph, Options().updated(settings.all_options))
    except Error as error:
        if not _TOO_LARGE.search(str(error)):
            raise
        yield {"status": "too_large", "error": str(error)}
        return
    yield {"stage": "simulate"}
    profile = Call(loader.name, [program]).profile()
    yield {
        "total_ns": profile.total_ns,
        "kernel_ns": profile.kernel_ns,
        "device_ops": len(profile.ops),
        "dram_peak_bytes": profile.dram_peak_bytes,
        "stage": "values",
    }
    yield from _check_values(loader, settings) if settings.values else [_PASSED]


def _check_values(loader: Loader, settings: Settings) -> Findings:
    allowed = settings.memory or values.memory_available()
    needed = values.memory_needed(loader)
    layers, note = None, None
    if needed > allowed:
        note = f"the whole model's values need about {needed / 1e9:.3g} GB, and --memory is {allowed / 1e9:.3g}"
        layers = _REDUCED_LAYERS
        if settings.weights == "pretrained" or not loader.layers or values.memory_needed(loader, layers) > allowed:
            yield {**_PASSED, "note": note}
            return
    model, weights, why_random = values.load_with_weights(loader, settings.weights, layers)
    yield {"weights": weights, "pcc_layers": layers, "note": note or why_random}
    inputs, others = (loader.load_inputs(model, settings.batch, settings.seq, seed) for seed in (0, 1))
    found = values.compare(model, inputs, others, settings.all_options)
    yield {"pcc": found.pcc, "stage": "pcc"}
    if not found.pcc >= REQUIRED_PCC:
        raise Error(f"its PCC is below {REQUIRED_PCC}. `tensim run zoo:{loader.name} --pcc` shows which ops lose most")
    if found.unrelated >= REQUIRED_PCC and not found.tells_inputs_apart:
        raise Error(f"its PCC says nothing, since the output for other inputs scores {found.unrelated:.4f} too")
    yield _PASSED
