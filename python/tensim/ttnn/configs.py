"""Compute-kernel and program configs. Each gives its part of an OpSpec."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from tensim.errors import Error
from tensim.ttnn.memory import Json
from tensim.ttnn.types import Arch, CoreRangeSet, DataType, GridLike, Layout, MathFidelity, TensorMemoryLayout, as_coord


@dataclass(kw_only=True)
class WormholeComputeKernelConfig:
    math_fidelity: MathFidelity = MathFidelity.LoFi
    math_approx_mode: bool = True
    fp32_dest_acc_en: bool = False
    packer_l1_acc: bool = False
    dst_full_sync_en: bool = False

    def json(self) -> Json:
        return {
            "fidelity": self.math_fidelity.value,
            "fp32_dest_acc": self.fp32_dest_acc_en,
            "packer_l1_acc": self.packer_l1_acc,
            "approximate": self.math_approx_mode,
            "dst_full_sync": self.dst_full_sync_en,
        }


Compute = WormholeComputeKernelConfig


def init_device_compute_kernel_config(
    arch: Arch,
    device_kernel_config: WormholeComputeKernelConfig | None = None,
    math_fidelity: MathFidelity = MathFidelity.LoFi,
    math_approx_mode: bool = True,
    fp32_dest_acc_en: bool = False,
    packer_l1_acc: bool = False,
    dst_full_sync_en: bool = False,
) -> WormholeComputeKernelConfig:
    return device_kernel_config or WormholeComputeKernelConfig(
        math_fidelity=math_fidelity,
        math_approx_mode=math_approx_mode,
        fp32_dest_acc_en=fp32_dest_acc_en,
        packer_l1_acc=packer_l1_acc,
        dst_full_sync_en=dst_full_sync_en,
    )


_REGULAR = (
    "Identity Abs Neg Sign Square Sqrt Rsqrt Cbrt Power Exp Exp2 Expm1 Log Log1p Sin Cos Tan Asin Acos Atan Tanh "
    "Erf Erfc Relu Relu6 Elu Gelu Sigmoid Silu Mish Softplus Hardsigmoid Hardswish Floor Ceil Round IsFinite "
    "Sinh Cosh Asinh Acosh Atanh Log2 Log10 Erfinv Celu Softsign LogSigmoid Trunc Frac Signbit"
)
UnaryOpType = Enum(  # type: ignore[misc]
    "UnaryOpType",
    {name.upper(): name for name in _REGULAR.split()}
    | {"RECIP": "Reciprocal", "LEAKY_RELU": "LeakyRelu", "GELU_TANH": "GeluTanh", "CLAMP_TSS": "Clamp"}
    | {"LOGICAL_NOT_UNARY": "LogicalNot", "BITWISE_NOT": "BitwiseNot"},
)
_FIXED = {"Softplus": (1, 20), "Round": (0,)}


class UnaryWithParam:
    def __init__(self, op_type: Enum, *params: float) -> None:
        self.op_type = op_type
        self.params = params

    def json(self) -> Json:
        function = self.op_type.value
        if function in _FIXED and self.params not in ((), _FIXED[function]):
            raise Error(f"{self.op_type.name} is modelled only with its default parameters")
        takes_numbers = function in ("Clamp", "Power", "LeakyRelu", "Elu", "Celu")
        if takes_numbers and not self.params:
            raise Error(f"{self.op_type.name} needs a parameter")
        return {
            "function": function,
            "arguments": list(self.params) if takes_numbers else [],
            "approximate": not takes_numbers and function not in _FIXED and any(self.params),
        }


ActivationLike = UnaryWithParam | Enum | str | Sequence[object]


def activation(given: ActivationLike | None) -> Json | None:
    if isinstance(given, str):
        if given.upper().removesuffix("_APPROX") not in UnaryOpType.__members__:
            raise Error(f"there is no activation {given!r}")
        given = UnaryWithParam(UnaryOpType[given.upper().removesuffix("_APPROX")], given.endswith("_approx"))
    elif isinstance(given, Enum):
        given = UnaryWithParam(given)
    elif isinstance(given, Sequence):
        given = UnaryWithParam(*given)  # type: ignore[arg-type]
    return given.json() if given else None


class GeluVariant(Enum):
    Accurate = 0
    FastLut = 1
    Tanh = 2


@dataclass(kw_only=True)
class MatmulConfig:
    in0_block_w: int
    per_core_M: int
    per_core_N: int

    def variant(self) -> str:
        raise NotImplementedError

    def json(self) -> Json:
        own = vars(self)
        blocks = {
            "out_block_h": self.per_core_M,
            "out_block_w": self.per_core_N,
            "out_subblock_h": 1,
            "out_subblock_w": 1,
        }
        sizes = {"in0_block_w": self.in0_block_w, "per_core_m": self.per_core_M, "per_core_n": self.per_core_N}
        sizes |= {name: usual if own.get(name) is None else own[name] for name, usual in blocks.items()}
        if min(sizes.values()) < 1:
            raise Error(f"a program config's sizes must be positive, and these are {sizes}")
        return sizes | {
            "variant": self.variant(),
            "grid": vars(as_coord(own.get("compute_with_storage_grid_size", (1, 1)))),
            "transpose_mcast": own.get("transpose_mcast", False),
            "fuse_batch": own.get("fuse_batch", False),
        }


@dataclass(kw_only=True)
class MatmulMultiCoreReuseProgramConfig(MatmulConfig):
    compute_with_storage_grid_size: GridLike
    out_subblock_h: int
    out_subblock_w: int

    def variant(self) -> str:
        return "Reuse"


@dataclass(kw_only=True)
class _MulticastConfig(MatmulMultiCoreReuseProgramConfig):
    out_block_h: int | None = None
    out_block_w: int | None = None
    fused_activation: ActivationLike | None = None


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCastProgramConfig(_MulticastConfig):
    transpose_mcast: bool
    fuse_batch: bool = True

    def variant(self) -> str:
        return "Multicast2d"


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCast1DProgramConfig(_MulticastConfig):
    fuse_batch: bool
    mcast_in0: bool

    def variant(self) -> str:
        return "MulticastIn0" if self.mcast_in0 else "MulticastIn1"


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig(MatmulConfig):
    fused_activation: ActivationLike | None = None

    def variant(self) -> str:
        return "DramSharded"


@dataclass(kw_only=True)
class LayerNormShardedMultiCoreProgramConfig:
    compute_with_storage_grid_size: GridLike
    subblock_w: int
    block_h: int
    block_w: int
    inplace: bool


@dataclass(kw_only=True)
class SDPAProgramConfig:
    compute_with_storage_grid_size: GridLike
    q_chunk_size: int
    k_chunk_size: int
    exp_approx_mode: bool | None = None
    max_cores_per_head_batch: int = 16


@dataclass(kw_only=True)
class Conv2dConfig:
    weights_dtype: DataType | None = None
    activation: ActivationLike | None = None
    deallocate_activation: bool = False
    reallocate_halo_output: bool = True
    config_tensors_in_dram: bool = False
    act_block_h_override: int = 0
    reshard_if_not_optimal: bool = False
    override_sharding_config: bool = False
    shard_layout: TensorMemoryLayout | None = None
    core_grid: CoreRangeSet | None = None
    output_layout: Layout = Layout.TILE
    enable_act_double_buffer: bool = False
    enable_weights_double_buffer: bool = False
    enable_kernel_stride_folding: bool | None = None
    override_output_sharding_config: bool = False


Conv2dL1FullSliceConfig = object()
