"""Where a tensor lies, and its form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tensim.errors import Error
from tensim.ttnn.cores import CoreCoord, CoreGrid, CoreRange, CoreRangeSet, num_cores_to_corerangeset
from tensim.ttnn.types import (
    BufferType,
    DataType,
    Layout,
    Shape,
    ShardOrientation,
    ShardStrategy,
    TensorMemoryLayout,
    Tile,
)

Fields = dict[str, Any]
"""Of a C++ struct, by name."""


@dataclass(frozen=True)
class ShardSpec:
    grid: CoreRangeSet
    shard_shape: Sequence[int]
    shard_orientation: ShardOrientation

    def __post_init__(self) -> None:
        object.__setattr__(self, "shard_shape", Shape(self.shard_shape))

    @property
    def shape(self) -> list[int]:
        return list(self.shard_shape)

    @property
    def orientation(self) -> ShardOrientation:
        return self.shard_orientation

    def num_cores(self) -> int:
        return self.grid.num_cores()


@dataclass(frozen=True)
class MemoryConfig:
    memory_layout: TensorMemoryLayout = TensorMemoryLayout.INTERLEAVED
    buffer_type: BufferType = BufferType.DRAM
    shard_spec: ShardSpec | None = None

    def is_sharded(self) -> bool:
        return self.memory_layout != TensorMemoryLayout.INTERLEAVED

    @property
    def interleaved(self) -> bool:
        return not self.is_sharded()

    def fields(self) -> Fields:
        shard = self.shard_spec if self.is_sharded() else None
        return {
            "buffer": self.buffer_type.value,
            "layout": self.memory_layout.value,
            "shard": shard
            and {
                "grid": shard.grid.corners(),
                "height": shard.shape[0],
                "width": shard.shape[1],
                "column_major": shard.orientation == ShardOrientation.COL_MAJOR,
            },
        }

    @staticmethod
    def of(memory: Fields) -> "MemoryConfig":
        shard = memory["shard"] and ShardSpec(
            CoreRangeSet(CoreRange(CoreCoord(**r["first"]), CoreCoord(**r["last"])) for r in memory["shard"]["grid"]),
            (memory["shard"]["height"], memory["shard"]["width"]),
            ShardOrientation(memory["shard"]["column_major"]),
        )
        return MemoryConfig(TensorMemoryLayout(memory["layout"]), BufferType(memory["buffer"]), shard)


DRAM_MEMORY_CONFIG = MemoryConfig()
L1_MEMORY_CONFIG = MemoryConfig(buffer_type=BufferType.L1)
L1_HEIGHT_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.HEIGHT_SHARDED, BufferType.L1)
L1_WIDTH_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.WIDTH_SHARDED, BufferType.L1)
L1_BLOCK_SHARDED_MEMORY_CONFIG = MemoryConfig(TensorMemoryLayout.BLOCK_SHARDED, BufferType.L1)


def create_sharded_memory_config(
    shape: Sequence[int],
    core_grid: CoreGrid | CoreRangeSet,
    strategy: ShardStrategy,
    orientation: ShardOrientation | None = None,
    use_height_and_width_as_shard_shape: bool = False,
) -> MemoryConfig:
    orientation = orientation or ShardOrientation.ROW_MAJOR
    by_columns = orientation == ShardOrientation.COL_MAJOR
    if use_height_and_width_as_shard_shape:
        shard = tuple(shape)[-2:][:: -1 if by_columns else 1]
    elif isinstance(core_grid, CoreRangeSet):
        raise Error("with a CoreRangeSet, give the shard's own shape and use_height_and_width_as_shard_shape=True")
    else:
        rows, width = math.prod(tuple(shape)[:-1]), shape[-1]
        down, across = {
            ShardStrategy.HEIGHT: (core_grid.num_cores, 1),
            ShardStrategy.WIDTH: (1, core_grid.num_cores),
            ShardStrategy.BLOCK: (core_grid.x, core_grid.y) if by_columns else (core_grid.y, core_grid.x),
        }[strategy]
        if rows % down or width % across:
            raise Error(f"{rows} rows of {width} do not divide between {down} by {across} cores")
        shard = (rows // down, width // across)
    if isinstance(core_grid, CoreGrid):
        core_grid = num_cores_to_corerangeset(core_grid.num_cores, core_grid, row_wise=True)
    return MemoryConfig(TensorMemoryLayout(strategy.value), BufferType.L1, ShardSpec(core_grid, shard, orientation))


@dataclass(frozen=True)
class Spec:
    shape: Shape
    dtype: DataType
    layout: Layout
    memory: MemoryConfig = DRAM_MEMORY_CONFIG

    @property
    def memory_config(self) -> MemoryConfig:
        return self.memory

    def fields(self) -> Fields:
        form = {"shape": list(self.shape), "dtype": self.dtype.value, "layout": self.layout.value}
        return form | {"memory": self.memory.fields()}

    @staticmethod
    def of(spec: Fields) -> "Spec":
        memory = MemoryConfig.of(spec["memory"])
        return Spec(Shape(spec["shape"]), DataType(spec["dtype"]), Layout(spec["layout"]), memory)


def TensorSpec(
    shape: Sequence[int],
    dtype: DataType,
    layout: Layout,
    memory_layout: TensorMemoryLayout | BufferType = TensorMemoryLayout.INTERLEAVED,
    shard_spec: ShardSpec | None = None,
    buffer_type: BufferType = BufferType.DRAM,
    tile: Tile | None = None,
) -> Spec:
    """An interleaved tensor may have its buffer type in the fourth place."""
    if isinstance(memory_layout, BufferType):
        return Spec(Shape(shape), dtype, layout, MemoryConfig(buffer_type=memory_layout))
    return Spec(Shape(shape), dtype, layout, MemoryConfig(memory_layout, buffer_type, shard_spec))
