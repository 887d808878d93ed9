"""Where a tensor lies, and a tensor as an OpSpec describes it."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

from tensim.errors import Error
from tensim.ttnn.types import (
    TILE_SIZE,
    BufferType,
    CoreCoord,
    CoreGrid,
    CoreRange,
    CoreRangeSet,
    DataType,
    Layout,
    Shape,
    ShardOrientation,
    ShardStrategy,
    TensorMemoryLayout,
    num_cores_to_corerangeset,
    round_up,
)

Json = dict[str, Any]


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

    def json(self) -> Json:
        shard = self.shard_spec if self.is_sharded() else None
        return {
            "buffer": self.buffer_type.value,
            "layout": self.memory_layout.value,
            "shard": shard
            and {
                "grid": [{"first": astuple(each.start), "last": astuple(each.end)} for each in shard.grid.ranges()],
                "height": shard.shape[0],
                "width": shard.shape[1],
                "column_major": shard.orientation == ShardOrientation.COL_MAJOR,
            },
        }

    @staticmethod
    def of(memory: Json) -> "MemoryConfig":
        shard = memory["shard"] and ShardSpec(
            CoreRangeSet(CoreRange(CoreCoord(*r["first"]), CoreCoord(*r["last"])) for r in memory["shard"]["grid"]),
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

    def but(
        self,
        shape: Sequence[int] | None = None,
        dtype: DataType | None = None,
        layout: Layout | None = None,
        memory: MemoryConfig | None = None,
    ) -> "Spec":
        """A sharding that leaves its shards out takes those of this one."""
        if memory is None or (memory.is_sharded() and replace(self.memory, shard_spec=None) == memory):
            memory = self.memory
        return Spec(self.shape if shape is None else Shape(shape), dtype or self.dtype, layout or self.layout, memory)

    @property
    def padded_shape(self) -> Shape:
        if self.layout == Layout.ROW_MAJOR:
            return self.shape
        *outer, height, width = (1,) * (2 - len(self.shape)) + self.shape
        return Shape([*outer, round_up(height), round_up(width)])

    @property
    def matrix(self) -> tuple[int, int]:
        """Its padded rows, and their width."""
        *outer, width = self.padded_shape or (1,)
        return math.prod(outer), width

    def json(self) -> Json:
        fields = {"shape": self.shape, "dtype": self.dtype.value, "layout": self.layout.value}
        return fields | {"memory": self.memory.json(), "padded_to": []}

    def check(self, grid: CoreCoord) -> None:
        """`grid` is that of the cores, or of the DRAM banks."""
        if min(self.shape, default=1) < 1:
            raise Error(f"a tensor of {list(self.shape)} is empty, which is not modelled")
        if self.dtype.is_block and self.layout != Layout.TILE:
            raise Error(f"{self.dtype.name} exists only in TILE_LAYOUT")
        if not self.memory.is_sharded():
            return
        shard, kind = self.memory.shard_spec, self.memory.memory_layout
        if shard is None:
            raise Error(f"this {kind.name} memory config needs a shard spec")
        if self.layout == Layout.TILE and any(size % TILE_SIZE for size in shard.shape):
            raise Error(f"shards of {shard.shape} are not whole tiles")
        box = shard.grid.bounding_box()
        if box.end.x >= grid.x or box.end.y >= grid.y:
            raise Error(f"the shards' grid {shard.grid} does not lie within {grid.x}x{grid.y}")
        down, across = (math.ceil(size / each) for size, each in zip(self.matrix, shard.shape, strict=True))
        size = box.grid_size()
        rows, columns = (size.y, size.x) if shard.orientation == ShardOrientation.ROW_MAJOR else (size.x, size.y)
        most_down, most_across = {
            TensorMemoryLayout.HEIGHT_SHARDED: (shard.num_cores(), 1),
            TensorMemoryLayout.WIDTH_SHARDED: (1, shard.num_cores()),
        }.get(kind, (rows, columns))
        if down > most_down or across > most_across:
            raise Error(
                f"{list(self.padded_shape)} takes {down} by {across} shards of {shard.shape}, and {kind.name} on "
                f"{shard.grid} has {most_down} by {most_across}"
            )
