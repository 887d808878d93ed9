"""Weights for a comparison of values: random ones that exercise a whole model, and their conversion to bf16."""

import copy
from collections.abc import Callable
from typing import Any

import torch
from torch import nn

_CALIBRATION_BATCH = 8


def _vary(model: nn.Module) -> None:
    """Biases start as zeros and scales as ones, which would hide an op that drops or misplaces them."""
    for parameter in model.parameters():
        if parameter.is_floating_point() and parameter.numel() and parameter.min() == parameter.max():
            parameter.add_(torch.randn_like(parameter), alpha=0.02)


def _calibrate(model: nn.Module, inputs: Callable[[nn.Module, int], dict[str, Any]]) -> None:
    """With fresh statistics a CNN's signal fades layer by layer, until its output is the last bias alone.

    Statistics of real activations keep it alive, but make a deep random network chaotic, so that it amplifies any
    rounding. A positive shift keeps most units in their linear range, and so keeps that growth small.
    """
    norms = [module for module in model.modules() if isinstance(module, nn.modules.batchnorm._BatchNorm)]
    for norm in norms:
        norm.momentum = 1.0
        norm.train()
        for parameter in norm.parameters():
            parameter.normal_(1.0, 0.02)
    if not norms:
        return
    # Some architectures start so small that a norm's epsilon would outweigh the variance.
    for module in model.modules():
        if isinstance(module, nn.modules.conv._ConvNd):
            nn.init.kaiming_normal_(module.weight)
    model(**inputs(model, _CALIBRATION_BATCH))
    model.eval()


def random_model(build: Callable[[], nn.Module], inputs: Callable[[nn.Module, int], dict[str, Any]]) -> nn.Module:
    """The same model each time. `inputs` gives the keywords of a call for a batch size."""
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        model = build().eval()
        _vary(model)
        _calibrate(model, inputs)
    return model


def _narrowed(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.to(torch.bfloat16 if tensor.is_floating_point() else tensor.dtype, copy=True)


def narrow_model(model: nn.Module) -> nn.Module:
    """To bf16, in place. RoPE's frequencies stay in float32, as transformers keeps them: positions multiply them."""
    for parameter in model.parameters():
        parameter.data = _narrowed(parameter.data)
    for module in model.modules():
        for name, buffer in module.named_buffers(recurse=False):
            setattr(module, name, buffer if name.endswith("inv_freq") else _narrowed(buffer))
    return model


class _Narrowing(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.Tensor.__deepcopy__:
            return _narrowed(args[0])
        return func(*args, **(kwargs or {}))


def narrowed_inputs(inputs: dict[str, Any]) -> dict[str, Any]:
    """A copy in bf16, down to the tensors within a cache."""
    with _Narrowing():
        return copy.deepcopy(inputs)
