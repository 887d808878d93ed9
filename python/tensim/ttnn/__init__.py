"""TTNN's Python API on the simulator. `python -m tensim.ttnn script.py` runs an unchanged script with it."""

import sys
import typing

from tensim.ttnn import calls, configs, names, profiler
from tensim.ttnn.configs import (
    BlackholeComputeKernelConfig,
    Conv1dConfig,
    Conv2dConfig,
    Conv2dDRAMSliceHeight,
    Conv2dDRAMSliceWidth,
    Conv2dL1Full,
    Conv2dL1FullSliceConfig,
    Conv2dSliceConfig,
    Conv3dConfig,
    DeviceComputeKernelConfig,
    EmbeddingsType,
    GeluVariant,
    LayerNormDefaultProgramConfig,
    LayerNormShardedMultiCoreProgramConfig,
    LossReductionMode,
    MatmulMultiCoreReuseMultiCast1DProgramConfig,
    MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig,
    MatmulMultiCoreReuseMultiCastProgramConfig,
    MatmulMultiCoreReuseProgramConfig,
    MinimalMatmulConfig,
    Op2DDRAMSliceHeight,
    Op2DDRAMSliceWidth,
    Op2DL1Full,
    Op2DL1FullSliceConfig,
    Op2DSliceConfig,
    PaddingMode,
    ReduceType,
    SDPAProgramConfig,
    SigmoidMode,
    SoftmaxDefaultProgramConfig,
    SoftmaxShardedMultiCoreProgramConfig,
    ThrottleLevel,
    UnaryOpType,
    UnaryWithParam,
    WormholeComputeKernelConfig,
    get_conv_output_dim,
    init_device_compute_kernel_config,
)
from tensim.ttnn.cores import (
    CoreCoord,
    CoreGrid,
    CoreRange,
    CoreRangeSet,
    corerange_to_cores,
    num_cores_to_corerangeset,
    num_cores_to_corerangeset_in_subcoregrids,
)
from tensim.ttnn.creation import (
    allocate_tensor_on_device,
    allocate_tensor_on_host,
    arange,
    empty,
    empty_like,
    from_buffer,
    full,
    full_like,
    ones,
    ones_like,
    rand,
    randn,
    zeros,
    zeros_like,
)
from tensim.ttnn.device import (
    CloseDevice,
    CloseDevices,
    CreateDevice,
    CreateDevices,
    Device,
    GetDefaultDevice,
    GetNumAvailableDevices,
    GetNumPCIeDevices,
    MeshDevice,
    SetDefaultDevice,
    begin_trace_capture,
    close_device,
    close_mesh_device,
    create_mesh_device,
    end_trace_capture,
    execute_trace,
    get_arch_name,
    get_device_ids,
    get_fabric_config,
    get_num_devices,
    get_num_pcie_devices,
    is_trace_capture_active,
    manage_device,
    open_device,
    open_mesh_device,
    profile,
    release_trace,
    set_fabric_config,
)
from tensim.ttnn.dispatch import DispatchCoreAxis, DispatchCoreConfig, DispatchCoreType
from tensim.ttnn.fallback import get_fallback_function
from tensim.ttnn.files import DumpTensorMode, as_tensor, dump_tensor, load_tensor
from tensim.ttnn.memory import (
    DRAM_MEMORY_CONFIG,
    L1_BLOCK_SHARDED_MEMORY_CONFIG,
    L1_HEIGHT_SHARDED_MEMORY_CONFIG,
    L1_MEMORY_CONFIG,
    L1_WIDTH_SHARDED_MEMORY_CONFIG,
    MemoryConfig,
    ShardSpec,
    TensorSpec,
    create_sharded_memory_config,
)
from tensim.ttnn.meshes import (
    ConcatMesh2dToTensor,
    ConcatMeshToTensor,
    CppMeshToTensor,
    CppTensorToMesh,
    FabricConfig,
    FabricReliabilityMode,
    MeshComposerConfig,
    MeshCoordinate,
    MeshMapperConfig,
    MeshShape,
    MeshToTensor,
    PlacementReplicate,
    PlacementShard,
    ReplicateTensorToMesh,
    ShardTensor2dMesh,
    ShardTensorToMesh,
    TensorToMesh,
    Topology,
    concat_mesh_to_tensor_composer,
    create_mesh_composer,
    create_mesh_mapper,
    replicate_tensor_to_mesh_mapper,
    shard_tensor_to_mesh_mapper,
)
from tensim.ttnn.ordering import (
    MeshEvent,
    SubDeviceId,
    create_global_semaphore,
    event_synchronize,
    record_event,
    reset_global_semaphore_value,
    synchronize_device,
    wait_for_event,
)
from tensim.ttnn.profiler import (
    ReadDeviceProfiler,
    get_all_programs_perf_data,
    get_latest_programs_perf_data,
    start_tracy_zone,
    stop_tracy_zone,
    tracy_frame,
    tracy_message,
)
from tensim.ttnn.settings import CONFIG, manage_config, set_printoptions
from tensim.ttnn.tensor import (
    Tensor,
    get_memory_config,
    has_storage_type_of,
    has_tile_padding,
    is_sharded,
    is_tensor_storage_on_device,
)
from tensim.ttnn.transfers import (
    aggregate_tensor,
    copy_device_to_host_tensor,
    copy_host_to_device_tensor,
    deallocate,
    distribute_tensor,
    from_device,
    from_host_shards,
    from_torch,
    get_device_tensors,
    to_device,
    to_torch,
    ttnn_dtype_to_torch_dtype,
)
from tensim.ttnn.types import (
    DEVICE_STORAGE_TYPE,
    ROW_MAJOR_LAYOUT,
    TILE_LAYOUT,
    TILE_SIZE,
    Arch,
    BufferType,
    DataType,
    Layout,
    MathFidelity,
    QueueId,
    Shape,
    ShardOrientation,
    ShardStrategy,
    StorageType,
    TensorMemoryLayout,
    Tile,
    bfloat4_b,
    bfloat8_b,
    bfloat16,
    element_size,
    float32,
    int32,
    tile_size,
    uint8,
    uint16,
    uint32,
)

calls.add_functions(sys.modules[__name__])
names.submodule("core", shares_names=True)
names.submodule("distributed", shares_names=True)
vars(names.submodule("operations.ccl", shares_names=True))["MoEActivationFunction"] = configs.MoEActivationFunction
vars(names.submodule("experimental.profiler")).update(
    start=profiler.start, stop=profiler.stop, get_report=profiler.get_report
)


def __getattr__(name: str) -> typing.Any:
    raise names.missing(name)
