"""From a PyTorch module to its parameters in the forms that TTNN's ops take. It keeps no cache on disk."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import nn

from tensim.errors import Error
from tensim.ttnn.device import MeshDevice
from tensim.ttnn.meshes import Placement
from tensim.ttnn.names import missing
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.transfers import from_torch, to_device
from tensim.ttnn.types import DataType, Layout, bfloat16


class ParameterList(list[Any]):
    pass


class ParameterDict(dict[Any, Any]):
    """Its entries are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no parameter {name}, only {', '.join(map(str, self))}")
        return self[name]


class ModuleArgs(ParameterDict):
    """A layer's sizes, and those of its input."""


def make_parameter_dict(dictionary: Mapping[Any, Any]) -> ParameterDict:
    if isinstance(dictionary, ParameterDict):
        return dictionary
    return ParameterDict(
        {key: make_parameter_dict(each) if isinstance(each, dict) else each for key, each in dictionary.items()}
    )


def preprocess_linear_weight(
    weight: torch.Tensor, *, dtype: DataType, layout: Layout = Layout.TILE, weights_mesh_mapper: Placement | None = None
) -> Any:
    return from_torch(weight.T, dtype, layout=layout, mesh_mapper=weights_mesh_mapper)


def preprocess_linear_bias(
    bias: torch.Tensor, *, dtype: DataType, layout: Layout = Layout.TILE, weights_mesh_mapper: Placement | None = None
) -> Any:
    return from_torch(bias.flatten()[None], dtype, layout=layout, mesh_mapper=weights_mesh_mapper)


def preprocess_layernorm_parameter(parameter: torch.Tensor, *, dtype: DataType, layout: Layout = Layout.TILE) -> Any:
    return preprocess_linear_bias(parameter, dtype=dtype, layout=layout)


def preprocess_embedding_weight(weight: torch.Tensor, *, dtype: DataType) -> Any:
    return from_torch(weight, dtype)


def fold_batch_norm2d_into_conv2d(conv: nn.Conv2d, bn: nn.BatchNorm2d) -> tuple[torch.Tensor, torch.Tensor]:
    if bn.running_mean is None or bn.running_var is None:
        raise Error("a batch norm without running statistics cannot be folded into a convolution")
    return nn.utils.fuse_conv_bn_weights(
        conv.weight, conv.bias, bn.running_mean, bn.running_var, bn.eps, bn.weight, bn.bias
    )


def _converted(module: nn.Module, name: str, parameter: torch.Tensor) -> Any:
    if isinstance(module, nn.Linear) and name == "weight":
        return preprocess_linear_weight(parameter, dtype=bfloat16)
    if isinstance(module, nn.Linear | nn.LayerNorm):
        return preprocess_linear_bias(parameter, dtype=bfloat16)
    return from_torch(parameter, bfloat16 if parameter.is_floating_point() else None)


def _left_in_torch(module: nn.Module, name: str, parameter: torch.Tensor) -> Any:
    return parameter.T.contiguous() if isinstance(module, nn.Linear) and name == "weight" else parameter


def _key(child: str) -> int | str:
    return int(child) if child.isdigit() else child


def convert_torch_model_to_ttnn_model(
    model: nn.Module,
    *,
    convert_to_ttnn: Callable[[nn.Module, str], bool],
    custom_preprocessor: Callable[..., Any] | None,
    name: str,
    ttnn_module_args: Any = None,
) -> Any:
    """Whatever the custom preprocessor gives for a module stands for all that is in it."""

    def of_child(key: str, child: nn.Module) -> Any:
        return convert_torch_model_to_ttnn_model(
            child,
            convert_to_ttnn=convert_to_ttnn,
            custom_preprocessor=custom_preprocessor,
            name=f"{name}.{key}" if name else key,
            ttnn_module_args=(ttnn_module_args or {}).get(_key(key)),
        )

    if isinstance(model, nn.ModuleList):
        return ParameterList(of_child(key, child) for key, child in model.named_children())
    if custom_preprocessor:
        offered = {"ttnn_module_args": ttnn_module_args, "convert_to_ttnn": convert_to_ttnn}
        taken = offered.keys() & inspect.signature(custom_preprocessor).parameters.keys()
        if custom := custom_preprocessor(model, name, **{key: offered[key] for key in taken}):
            return make_parameter_dict(custom)
    form = _converted if convert_to_ttnn(model, name) else _left_in_torch
    own = {key: form(model, key, parameter) for key, parameter in model.named_parameters(recurse=False)}
    children = {_key(key): of_child(key, child) for key, child in model.named_children()}
    return ParameterDict(own | {key: each for key, each in children.items() if each})


def move_to_device(parameters: Any, device: MeshDevice) -> Any:
    if isinstance(parameters, ParameterList):
        parameters[:] = [move_to_device(each, device) for each in parameters]
    elif isinstance(parameters, ParameterDict):
        parameters.update({key: move_to_device(each, device) for key, each in parameters.items()})
    return to_device(parameters, device) if isinstance(parameters, Tensor) else parameters


def preprocess_model_parameters(
    *,
    model_name: str | None = None,
    version: str | None = None,
    initialize_model: Callable[[], nn.Module],
    convert_to_ttnn: Callable[[nn.Module, str], bool] | None = None,
    custom_preprocessor: Callable[..., Any] | None = None,
    device: MeshDevice | None = None,
    prefix: str | None = "",
) -> Any:
    parameters = convert_torch_model_to_ttnn_model(
        initialize_model().eval(),
        convert_to_ttnn=convert_to_ttnn or (lambda module, name: True),
        custom_preprocessor=custom_preprocessor,
        name=prefix or "",
    )
    return move_to_device(parameters, device) if device else parameters


_WINDOW = ("kernel_size", "stride", "padding", "dilation")
_CONVOLUTION = (*_WINDOW, "in_channels", "out_channels", "groups", "padding_mode")
_SIZES: dict[type, tuple[str, ...]] = {
    nn.Conv2d: _CONVOLUTION,
    nn.ConvTranspose2d: (*_CONVOLUTION, "output_padding"),
    nn.MaxPool2d: _WINDOW,
    nn.GroupNorm: ("num_groups", "num_channels", "eps", "affine"),
}
Conv2dArgs = ConvTranspose2dArgs = MaxPool2dArgs = GroupNormArgs = ModuleArgs


def infer_ttnn_module_args(*, model: nn.Module, run_model: Callable[[nn.Module], Any], device: Any) -> ParameterDict:
    """Runs the model in PyTorch, to see what its convolutions, pools and group norms are given."""
    inputs: dict[nn.Module, torch.Size | None] = {}

    def note(module: nn.Module, args: tuple[Any, ...]) -> None:
        inputs[module] = getattr(args[0], "shape", None) if args else None

    def of(module: nn.Module) -> ParameterDict:
        names = next((names for kind, names in _SIZES.items() if isinstance(module, kind)), ())
        if names and (shape := inputs[module]):
            seen = {"batch_size": shape[0], "input_channels": shape[1], "dtype": bfloat16, "device": device}
            seen |= {"input_height": shape[-2], "input_width": shape[-1], "weights_dtype": bfloat16}
            return ModuleArgs({name: getattr(module, name) for name in names} | seen)
        ran = [(key, child) for key, child in module.named_children() if inputs.keys() & set(child.modules())]
        return ParameterDict({alias: of(child) for key, child in ran for alias in (key, _key(key))})

    hooks = [module.register_forward_pre_hook(note) for module in model.modules()]
    try:
        run_model(model)
    finally:
        for hook in hooks:
            hook.remove()
    return of(model)


def __getattr__(name: str) -> Any:
    own = [each for each, thing in globals().items() if getattr(thing, "__module__", "") == __name__ and each[0] != "_"]
    raise missing(f"model_preprocessing.{name}", [f"model_preprocessing.{each}" for each in own])
