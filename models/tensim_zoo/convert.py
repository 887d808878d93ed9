"""Turns a model of the zoo into TTIR and tensors, for `tensim run zoo:NAME`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from tensim import convert
from tensim.errors import Error
from tensim.request import Imported, ImportedText, Request

from tensim_zoo import frameworks
from tensim_zoo.catalogue import find
from tensim_zoo.loader import Loader

if TYPE_CHECKING:
    import torch


def _with_weights(loader: Loader) -> torch.nn.Module:
    from tensim_zoo import values

    # The tensors are held here and then in the program, with a file in memory between the two.
    needed, allowed = 2 * values.memory_needed(loader), values.memory_available()
    if needed > allowed:
        raise Error(
            f"the values of {loader.name} need about {needed / 1e9:.3g} GB, and this host can spare "
            f"{allowed / 1e9:.3g}. `tensim zoo run {loader.name}` needs less, and can check fewer layers"
        )
    model, weights, why_random = values.load_with_weights(loader)
    print(f"tensim: {loader.name} has {weights} weights" + (f" ({why_random})" if why_random else ""), file=sys.stderr)
    return model


def _given_inputs(request: Request, loader: Loader) -> dict[str, torch.Tensor]:
    """Those of --inputs. The file sets the batch and sequence, unless an option does."""
    import torch

    if request.inputs is None:
        return {}
    model = loader.load_model("meta")
    usual = {name: each for name, each in loader.load_inputs(model).items() if isinstance(each, torch.Tensor)}
    given = dict(zip(usual, map(torch.from_numpy, request.read_inputs(list(usual)) or ()), strict=True))
    for name, tensor in given.items():
        if tensor.ndim != usual[name].ndim or not tensor.numel():
            shapes = f"a shape like {list(usual[name].shape)}, not {list(tensor.shape)}"
            raise Error(f"{request.inputs}: {name} should have {shapes}")
        if tensor.is_floating_point() and not usual[name].is_floating_point():
            raise Error(f"{request.inputs}: {name} should hold integers, not {tensor.dtype}")
    given = {name: tensor.to(usual[name].dtype) for name, tensor in given.items()}
    for name, tensor in given.items():
        is_sequence = not tensor.is_floating_point() and not loader.variant.decode
        seq = request.seq or (tensor.shape[1] if is_sequence else None)
        wanted = loader.load_inputs(model, request.batch or len(next(iter(given.values()))), seq)[name].shape
        if tensor.shape != wanted:
            raise Error(f"{request.inputs}: {name} should have the shape {list(wanted)}, not {list(tensor.shape)}")
    return given


def import_model(request: Request) -> Imported | ImportedText:
    loader = find(request.model.removeprefix("zoo:"))
    if request.decode:
        raise Error("--decode applies only to hf: models. In the zoo, decoding is a model of its own: see `tensim zoo`")
    if request.dims:
        raise Error("--dim does not apply to the zoo's models. Use --batch and --seq")
    frameworks.require(loader.framework)
    if loader.framework == "jax":
        from tensim_zoo import jax_stages

        return jax_stages.import_model(loader, request)
    from tensim.huggingface import quieten
    from tensim.huggingface_graphs import Predicting, call_graph
    from tensim.pytorch.calls import capture

    from tensim_zoo.weights import narrow_model, narrowed_inputs

    quieten()
    given = _given_inputs(request, loader)
    batch = len(next(iter(given.values()))) if given else request.batch
    model = _with_weights(loader) if request.values else loader.load_model("meta")
    inputs: dict[str, Any] = narrowed_inputs(loader.load_inputs(model, batch, request.seq) | given)
    if request.values:
        return capture(loader.name, narrow_model(model), (), inputs, values=True)
    inner = model.model if isinstance(model, Predicting) else None
    return Imported(call_graph(loader.name, narrow_model(model), inputs, request, inner))


if __name__ == "__main__":
    convert.run(import_model)
