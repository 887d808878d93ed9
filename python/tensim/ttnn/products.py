"""matmul and linear."""

import math
from typing import Any

import numpy as np

from tensim.ttnn.calls import compute, launch, op_spec, operation, require
from tensim.ttnn.configs import ActivationLike, Compute, MatmulConfig
from tensim.ttnn.configs import activation as activation_json
from tensim.ttnn.elementwise import unary_chain
from tensim.ttnn.memory import DRAM_MEMORY_CONFIG, Json, MemoryConfig, ShardSpec, Spec
from tensim.ttnn.recording import to_json
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.types import (
    TILE_SIZE,
    CoreCoord,
    CoreGrid,
    DataType,
    MathFidelity,
    ShardOrientation,
    TensorMemoryLayout,
    num_cores_to_corerangeset,
)


def _product_shape(a: Tensor, b: Tensor, transpose_a: bool, transpose_b: bool) -> list[int]:
    require(len(a.shape) > 1 and len(b.shape) > 1, "only operands of two dimensions or more are modelled")
    rows, depth = a.shape[-2:][:: -1 if transpose_a else 1]
    other_depth, columns = b.shape[-2:][:: -1 if transpose_b else 1]
    require(depth == other_depth, f"the first operand's width is {depth}, and the second's height {other_depth}")
    batches = {tuple(size for size in each.shape[:-2] if size > 1) for each in (a, b)} - {()}
    require(
        len(batches) < 2, f"the batches of {list(a.shape)} and {list(b.shape)} must match, or one be a single matrix"
    )
    return [*np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), rows, columns]


def _usual_compute(a: Tensor, b: Tensor, dtype: DataType, is_tuned: bool) -> Compute:
    fidelity = MathFidelity.LoFi if is_tuned or (a.dtype.is_block and b.dtype.is_block) else MathFidelity.HiFi2
    if a.dtype == b.dtype == DataType.FLOAT32:
        fidelity = a.on_device().highest_fidelity
    return compute(fidelity, wide=dtype == DataType.FLOAT32, in_l1=dtype != DataType.FLOAT32)


def _shards(output: Spec, config: Json, device_grid: CoreCoord) -> MemoryConfig:
    """Each core keeps what it computes."""
    shape = (config["per_core_m"] * TILE_SIZE, config["per_core_n"] * TILE_SIZE)
    down, across = (math.ceil(size / each) for size, each in zip(output.matrix, shape, strict=True))
    grid = device_grid if config["variant"] == "DramSharded" else CoreCoord(**config["grid"])
    if output.memory.memory_layout == TensorMemoryLayout.BLOCK_SHARDED:
        grid = CoreCoord(down, across) if config["transpose_mcast"] else CoreCoord(across, down)
    cores = num_cores_to_corerangeset(down * across, grid, row_wise=True)
    shards = ShardSpec(cores, shape, ShardOrientation(config["transpose_mcast"]))
    return MemoryConfig(output.memory.memory_layout, output.memory.buffer_type, shards)


@operation
def linear(
    input_tensor_a: Tensor,
    input_tensor_b: Tensor,
    *,
    bias: Tensor | None = None,
    transpose_a: bool = False,
    transpose_b: bool = False,
    memory_config: MemoryConfig | None = None,
    dtype: DataType | None = None,
    program_config: MatmulConfig | None = None,
    activation: ActivationLike | None = None,
    compute_kernel_config: Compute | None = None,
    core_grid: CoreGrid | None = None,
) -> Tensor:
    a, b = input_tensor_a, input_tensor_b
    device = a.on_device()
    require(not (program_config and core_grid), "it takes a program config or a core grid, not both")
    shape = _product_shape(a, b, transpose_a, transpose_b)
    if bias is not None:
        require(
            math.prod(bias.shape) == bias.shape[-1] == shape[-1], f"only a bias of one row of {shape[-1]} is modelled"
        )
    output = Spec(a.spec.but(shape).shape, dtype or a.dtype, a.layout, memory_config or DRAM_MEMORY_CONFIG)
    config = compute_kernel_config or _usual_compute(a, b, output.dtype, bool(program_config or core_grid))
    # Only with a core grid does TTNN fuse the `activation` argument.
    fused = activation if core_grid else getattr(program_config, "fused_activation", None)
    params: Json = {
        "config": program_config.json() if program_config else None,
        "core_grid": core_grid and vars(core_grid),
        "activation": activation_json(fused),
        "transpose_a": transpose_a,
        "transpose_b": transpose_b,
    }
    inputs = [a, b] if bias is None else [a, b, bias]
    if output.memory.is_sharded():
        if params["config"] is None:
            unsharded = op_spec(
                {"Matmul": params}, [x.spec for x in inputs], [output.but(memory=DRAM_MEMORY_CONFIG)], config
            )
            params["config"] = device.plan(to_json(unsharded))["launches"][-1]["params"]["Matmul"]["config"]
        output = output.but(memory=_shards(output, params["config"], device.compute_with_storage_grid_size()))
    result = launch({"Matmul": params}, inputs, output, config)
    return result if activation is None or core_grid else unary_chain(result, [activation])


@operation
def matmul(input_tensor_a: Tensor, input_tensor_b: Tensor, **options: Any) -> Tensor:
    if "bias" in options:
        raise TypeError("ttnn.matmul takes no bias, and ttnn.linear does")
    return linear(input_tensor_a, input_tensor_b, **options)
