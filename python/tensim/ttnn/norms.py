"""Softmax and the norms."""

import math
from collections.abc import Callable

from tensim.ttnn.calls import axis, compute, launch, operation, require, with_optional
from tensim.ttnn.configs import Compute, LayerNormShardedMultiCoreProgramConfig
from tensim.ttnn.elementwise import BINARY
from tensim.ttnn.memory import MemoryConfig
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.types import TILE_SIZE, DataType, Layout


def _check_one_each(count: int, *tensors: Tensor | None) -> None:
    require(
        all(each is None or math.prod(each.shape) == count for each in tensors),
        f"its weights must have {count} elements",
    )


@operation
def softmax(
    input_tensor: Tensor,
    dim: int = -1,
    *,
    memory_config: MemoryConfig | None = None,
    compute_kernel_config: Compute | None = None,
    numeric_stable: bool = True,
) -> Tensor:
    params = {"dim": axis(input_tensor, dim), "numeric_stable": numeric_stable, "scale": None, "causal_mask": False}
    config = compute_kernel_config or compute(wide=input_tensor.dtype == DataType.FLOAT32)
    return launch({"Softmax": params}, [input_tensor], input_tensor.spec.but(memory=memory_config), config)


def _row_norm(name: str) -> Callable[..., Tensor]:
    def function(
        input_tensor: Tensor,
        *,
        epsilon: float = 1e-12,
        weight: Tensor | None = None,
        bias: Tensor | None = None,
        residual_input_tensor: Tensor | None = None,
        memory_config: MemoryConfig | None = None,
        program_config: LayerNormShardedMultiCoreProgramConfig | None = None,
        compute_kernel_config: Compute | None = None,
    ) -> Tensor:
        x = input_tensor
        require(x.layout == Layout.TILE, "the input must be tilized")
        _check_one_each(x.shape[-1], weight, bias)
        if program_config:
            shard = x.memory_config().shard_spec
            blocks = [program_config.block_h * TILE_SIZE, program_config.block_w * TILE_SIZE]
            require(shard and shard.shape == blocks, "block_h and block_w must be the input's shards, in tiles")
            require(program_config.block_w % program_config.subblock_w == 0, "subblock_w must divide block_w")
        if residual_input_tensor is not None:
            x = BINARY["add"](x, residual_input_tensor)
        inputs, places = with_optional([x], weight=weight, bias=bias)
        params = {"rms": name == "rms_norm", "has_residual": False, "epsilon": epsilon}
        params |= {"has_weight": weight is not None, "has_bias": bias is not None}
        config = compute_kernel_config or compute(wide=name == "layer_norm")
        return launch({"LayerNorm": params}, inputs, x.spec.but(memory=memory_config), config, places)

    return operation(function, name)


layer_norm = _row_norm("layer_norm")
rms_norm = _row_norm("rms_norm")


@operation
def group_norm(
    input_tensor: Tensor,
    *,
    num_groups: int,
    epsilon: float = 1e-12,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    memory_config: MemoryConfig | None = None,
    dtype: DataType | None = None,
    inplace: bool = True,
    output_layout: Layout | None = None,
    compute_kernel_config: Compute | None = None,
) -> Tensor:
    shape = input_tensor.shape
    require(not inplace, "only inplace=False is modelled")
    require(len(shape) == 4 and shape[1] == 1 and shape[3] % num_groups == 0, "the input must be [N, 1, H*W, groups*C]")
    _check_one_each(shape[3], weight, bias)
    inputs, places = with_optional([input_tensor], weight=weight, bias=bias)
    params = {"groups": num_groups, "epsilon": epsilon, "grid": None, "out_blocks": 0}
    output = input_tensor.spec.but(None, dtype, output_layout, memory_config)
    return launch({"GroupNorm": params}, inputs, output, compute_kernel_config, places)


@operation
def batch_norm(
    input: Tensor,
    *,
    running_mean: Tensor,
    running_var: Tensor,
    eps: float = 1e-5,
    weight: Tensor,
    bias: Tensor,
    memory_config: MemoryConfig | None = None,
    compute_kernel_config: Compute | None = None,
) -> Tensor:
    inputs = [input, running_mean, running_var, weight, bias]
    require(len(input.shape) == 4, "the input must be [N, C, H, W]")
    _check_one_each(input.shape[1], *inputs[1:])
    config = compute_kernel_config or compute(wide=True)
    return launch({"BatchNorm": {"epsilon": eps}}, inputs, input.spec.but(memory=memory_config), config)
