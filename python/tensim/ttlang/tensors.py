"""Each of tt-lang-sim's tensors has a twin on the simulated device, without values, on which TTNN's ops are timed."""

import math
import weakref
from typing import Any

from tensim import ttnn
from tensim.ttlang.record import unsupported
from tensim.ttnn.calls import caller
from tensim.ttnn.device import session
from tensim.ttnn.memory import Spec
from tensim.ttnn.transfers import on_host

_TILE_BYTES = {"BFLOAT8_B": 1088, "FLOAT32": 4096, "INT32": 4096, "UINT32": 4096, "UINT8": 1024}
_twins: "weakref.WeakKeyDictionary[Any, ttnn.Tensor]" = weakref.WeakKeyDictionary()


def is_tiled(tensor: Any) -> bool:
    return bool(tensor.layout.name == "TILE")


def data_type(tensor: Any) -> ttnn.DataType:
    name = str(tensor.dtype).removeprefix("torch.").upper()
    found = ttnn.DataType.__members__.get({"FLOAT16": "BFLOAT16", "INT64": "UINT32"}.get(name, name))
    if found is None:
        raise unsupported(f"a tensor of {tensor.dtype}")
    return found


def tile_size(dtype: ttnn.DataType) -> int:
    return _TILE_BYTES.get(dtype.name, 2048)


def page_size(tensor: Any) -> int:
    """Of a tile, or else of an element."""
    return tile_size(data_type(tensor)) // (1 if is_tiled(tensor) else ttnn.TILE_SIZE**2)


def device() -> ttnn.MeshDevice:
    return session.devices[-1] if session.devices else ttnn.open_device()


def chip_shape(tensor: Any) -> list[int]:
    """tt-lang-sim keeps a tensor whole that a mesh would split."""
    shape, split = list(tensor.shape), tensor.mesh_shard_info
    for count, dim in zip(split.mesh_shape, split.dims, strict=True) if split else ():
        if dim is not None:
            shape[dim] //= count
    return shape


def memory_of(config: Any) -> ttnn.MemoryConfig:
    from ttl.sim import ttnnsim

    if config.strategy.name == "INTERLEAVED":
        in_l1 = config is ttnnsim.L1_MEMORY_CONFIG or config.buffer_type.name == "L1"
        return ttnn.L1_MEMORY_CONFIG if in_l1 else ttnn.DRAM_MEMORY_CONFIG
    shard = config.shard_spec
    if shard is None:
        raise unsupported("N-dimensional sharding")
    if shard.grid is not None:
        corners = [[ttnn.CoreCoord(at.x, at.y) for at in (each.start, each.end)] for each in shard.grid.ranges()]
        cores = ttnn.CoreRangeSet([ttnn.CoreRange(*each) for each in corners])
    else:
        grid = ttnn.CoreCoord(*shard.shard_grid[::-1]) if len(shard.shard_grid) == 2 else device().core_grid
        cores = ttnn.num_cores_to_corerangeset(math.prod(shard.shard_grid), grid, row_wise=True)
    spec = ttnn.ShardSpec(cores, shard.shard_shape, ttnn.ShardOrientation[shard.orientation.name])
    return ttnn.MemoryConfig(ttnn.TensorMemoryLayout[config.strategy.name], ttnn.BufferType.L1, spec)


def upload(spec: Spec) -> ttnn.Tensor:
    """Its errors name no function of TTNN, since the script called none."""
    target = device()
    return ttnn.Tensor.of(on_host(spec, []).native.to_device(target.native, spec.memory.fields(), caller()), target)


def twin_of(tensor: Any) -> ttnn.Tensor:
    if tensor not in _twins:
        layout = ttnn.TILE_LAYOUT if is_tiled(tensor) else ttnn.ROW_MAJOR_LAYOUT
        spec = Spec(ttnn.Shape(chip_shape(tensor)), data_type(tensor), layout, memory_of(tensor.memory_config))
        _twins[tensor] = upload(spec)
    return _twins[tensor]


def set_twin(tensor: Any, twin: ttnn.Tensor) -> None:
    _twins[tensor] = twin


def tensors_in_l1() -> list[tuple[Any, ttnn.Tensor]]:
    return [(tensor, twin) for tensor, twin in _twins.items() if twin.spec.memory.buffer_type == ttnn.BufferType.L1]
