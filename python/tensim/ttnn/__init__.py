"""TTNN's Python API on the simulator. `python -m tensim.ttnn script.py` runs an unchanged script with it."""

import sys
from typing import Any

from tensim.ttnn import calls
from tensim.ttnn.configs import (
    Conv2dConfig,
    Conv2dDRAMSliceHeight,
    Conv2dDRAMSliceWidth,
    Conv2dL1Full,
    Conv2dL1FullSliceConfig,
    Conv2dSliceConfig,
    GeluVariant,
    LayerNormShardedMultiCoreProgramConfig,
    MatmulMultiCoreReuseMultiCast1DProgramConfig,
    MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig,
    MatmulMultiCoreReuseMultiCastProgramConfig,
    MatmulMultiCoreReuseProgramConfig,
    Op2DDRAMSliceHeight,
    Op2DDRAMSliceWidth,
    Op2DL1Full,
    Op2DL1FullSliceConfig,
    Op2DSliceConfig,
    SDPAProgramConfig,
    UnaryOpType,
    UnaryWithParam,
    WormholeComputeKernelConfig,
    init_device_compute_kernel_config,
)
from tensim.ttnn.device import (
    Device,
    GetNumAvailableDevices,
    MeshDevice,
    ReadDeviceProfiler,
    begin_trace_capture,
    close_device,
    close_mesh_device,
    end_trace_capture,
    execute_trace,
    manage_device,
    open_device,
    open_mesh_device,
    profile,
    release_trace,
    set_fabric_config,
    synchronize_device,
    tracy_message,
)
from tensim.ttnn.dispatch import DispatchCoreAxis, DispatchCoreConfig, DispatchCoreType
from tensim.ttnn.memory import (
    DRAM_MEMORY_CONFIG,
    L1_BLOCK_SHARDED_MEMORY_CONFIG,
    L1_HEIGHT_SHARDED_MEMORY_CONFIG,
    L1_MEMORY_CONFIG,
    L1_WIDTH_SHARDED_MEMORY_CONFIG,
    MemoryConfig,
    ShardSpec,
    create_sharded_memory_config,
)
from tensim.ttnn.meshes import (
    ConcatMesh2dToTensor,
    ConcatMeshToTensor,
    FabricConfig,
    MeshCoordinate,
    MeshShape,
    ReplicateTensorToMesh,
    ShardTensor2dMesh,
    ShardTensorToMesh,
    Topology,
)
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.transfers import (
    allocate_tensor_on_device,
    arange,
    copy_host_to_device_tensor,
    deallocate,
    empty,
    from_device,
    from_host_shards,
    from_torch,
    full,
    get_device_tensors,
    ones,
    rand,
    to_device,
    to_torch,
    zeros,
    zeros_like,
)
from tensim.ttnn.types import (
    ROW_MAJOR_LAYOUT,
    TILE_LAYOUT,
    TILE_SIZE,
    Arch,
    BufferType,
    CoreCoord,
    CoreGrid,
    CoreRange,
    CoreRangeSet,
    DataType,
    Layout,
    MathFidelity,
    Shape,
    ShardOrientation,
    ShardStrategy,
    StorageType,
    TensorMemoryLayout,
    bfloat4_b,
    bfloat8_b,
    bfloat16,
    float32,
    int32,
    num_cores_to_corerangeset,
    uint8,
    uint16,
    uint32,
)

calls.add_functions(sys.modules[__name__])


def __getattr__(name: str) -> Any:
    raise AttributeError(f"tensim does not model ttnn.{name}")
