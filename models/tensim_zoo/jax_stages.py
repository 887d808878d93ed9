"""Takes a JAX model through the stages of a run, or into StableHLO for `tensim run`."""

from collections.abc import Iterator, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import tensim
from tensim.errors import Error
from tensim.request import ImportedText, Request
from tensim.xla.reading import read_code

from tensim_zoo.loader import JaxModel, Loader
from tensim_zoo.record import REQUIRED_PCC
from tensim_zoo.settings import Settings


def _narrowed(model: JaxModel, inputs: Mapping[str, Any]) -> Any:
    """The parameters and the inputs, in the model's type for the device."""

    def narrow(leaf: Any) -> Any:
        dtype = jnp.dtype(model.dtype) if jnp.issubdtype(leaf.dtype, jnp.floating) else leaf.dtype
        return leaf.update(dtype=dtype) if isinstance(leaf, jax.ShapeDtypeStruct) else np.asarray(leaf).astype(dtype)

    return jax.tree.map(narrow, (model.parameters, dict(inputs)))


def import_model(loader: Loader, request: Request) -> ImportedText:
    model = loader.load_model("random" if request.values else "meta")
    inputs = loader.load_inputs(model, request.batch, request.seq)
    for name, given in zip(inputs, request.read_inputs(list(inputs)) or inputs.values(), strict=True):
        if given.shape != inputs[name].shape or given.dtype.kind != inputs[name].dtype.kind:
            wanted = f"{inputs[name].dtype} of shape {list(inputs[name].shape)}"
            raise Error(f"{request.inputs}: {name} should be {wanted}. --batch and --seq set its size")
        inputs[name] = given.astype(inputs[name].dtype)
    parameters, inputs = _narrowed(model, inputs)
    lowered = jax.jit(model.function, keep_unused=True).trace(parameters, **inputs).lower(lowering_platforms=("tt",))
    text = read_code(lowered.as_text(debug_info=True))[1]
    if not request.values:
        return ImportedText(text)
    leaves = jax.tree.leaves((parameters, inputs))
    return ImportedText(text, [leaf.astype(np.float32) if leaf.dtype == jnp.bfloat16 else leaf for leaf in leaves])


def _worst(computed: Any, expected: Any) -> float:
    pairs = zip(jax.tree.leaves(computed), jax.tree.leaves(expected), strict=True)
    return min(tensim.pcc(np.asarray(a, np.float32), np.asarray(b)) for a, b in pairs)


def run_stages(loader: Loader, settings: Settings) -> Iterator[dict[str, Any]]:
    """As tensim_zoo.stages does. These models are small, and the plugin times only what it has computed."""
    model = loader.load_model("pretrained" if settings.weights == "pretrained" else "random")
    inputs = loader.load_inputs(model, settings.batch, settings.seq)
    yield {"parameters": sum(leaf.size for leaf in jax.tree.leaves(model.parameters)), "stage": "import"}
    parameters, narrow = jax.device_put(_narrowed(model, inputs), jax.devices("tt")[0])
    lowered = jax.jit(model.function).lower(parameters, **narrow)
    yield {"stage": "compile"}
    compiled = lowered.compile({name: str(value) for name, value in settings.all_options.items()})
    yield {"stage": "values"}
    computed = jax.block_until_ready(compiled(parameters, **narrow))
    yield {"stage": "simulate"}
    profile = tensim.last_profile()
    yield {"total_ns": profile.total_ns, "kernel_ns": profile.kernel_ns, "device_ops": len(profile.ops)}
    yield {"dram_peak_bytes": profile.dram_peak_bytes, "stage": "pcc"}
    if settings.values:
        pcc = _worst(computed, jax.jit(model.function)(model.parameters, **inputs))
        yield {"pcc": pcc, "weights": "random"}
        if not pcc >= REQUIRED_PCC:
            raise Error(
                f"its PCC is below {REQUIRED_PCC}. `tensim run zoo:{loader.name} --pcc` shows which ops lose most"
            )
    yield {"status": "passed", "stage": None}
