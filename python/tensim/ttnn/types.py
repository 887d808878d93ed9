"""TTNN's enumerations, shapes and sets of cores. An enumerator's value is its name in C++."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from tensim import _native
from tensim.errors import Error

TILE_SIZE = 32


class DataType(Enum):
    FLOAT32 = "Float32"
    BFLOAT16 = "BFloat16"
    BFLOAT8_B = "Bfp8"
    BFLOAT4_B = "Bfp4"
    INT32 = "Int32"
    UINT32 = "UInt32"
    UINT16 = "UInt16"
    UINT8 = "UInt8"

    @property
    def is_integer(self) -> bool:
        return "INT" in self.name

    @property
    def is_block(self) -> bool:
        return self.name.endswith("_B")


class Layout(Enum):
    TILE = "Tile"
    ROW_MAJOR = "RowMajor"


class BufferType(Enum):
    DRAM = "Dram"
    L1 = "L1"


class TensorMemoryLayout(Enum):
    INTERLEAVED = "Interleaved"
    HEIGHT_SHARDED = "HeightSharded"
    WIDTH_SHARDED = "WidthSharded"
    BLOCK_SHARDED = "BlockSharded"


class ShardStrategy(Enum):
    HEIGHT = "HeightSharded"
    WIDTH = "WidthSharded"
    BLOCK = "BlockSharded"


class ShardOrientation(Enum):
    ROW_MAJOR = 0
    COL_MAJOR = 1


MathFidelity = Enum("MathFidelity", {name: name for name in _native.MATH_FIDELITIES})  # type: ignore[misc]


class Arch(Enum):
    WORMHOLE_B0 = "wormhole_b0"
    BLACKHOLE = "blackhole"


class StorageType(Enum):
    HOST = 0
    DEVICE = 1


float32, bfloat16, bfloat8_b, bfloat4_b, int32, uint32, uint16, uint8 = tuple[DataType, ...](DataType)
TILE_LAYOUT = Layout.TILE
ROW_MAJOR_LAYOUT = Layout.ROW_MAJOR


class Shape(tuple[int, ...]):
    @property
    def rank(self) -> int:
        return len(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"Shape({list(self)})"


@dataclass(frozen=True)
class CoreCoord:
    x: int
    y: int


@dataclass(frozen=True, kw_only=True)
class CoreGrid:
    x: int
    y: int

    @property
    def num_cores(self) -> int:
        return self.x * self.y


@dataclass(frozen=True)
class CoreRange:
    start: CoreCoord
    end: CoreCoord

    def __post_init__(self) -> None:
        if not (0 <= self.start.x <= self.end.x and 0 <= self.start.y <= self.end.y):
            raise Error(f"a range of cores cannot run from {self.start} to {self.end}")

    def grid_size(self) -> CoreCoord:
        return CoreCoord(self.end.x - self.start.x + 1, self.end.y - self.start.y + 1)


class CoreRangeSet:
    def __init__(self, core_ranges: Iterable[CoreRange]) -> None:
        self._ranges = tuple(sorted(core_ranges, key=lambda each: (each.start.y, each.start.x)))

    def ranges(self) -> list[CoreRange]:
        return list(self._ranges)

    def corners(self) -> list[tuple[tuple[int, int], tuple[int, int]]]:
        return [((each.start.x, each.start.y), (each.end.x, each.end.y)) for each in self._ranges]

    def num_cores(self) -> int:
        return sum(each.grid_size().x * each.grid_size().y for each in self._ranges)

    def bounding_box(self) -> CoreRange:
        starts, ends = [each.start for each in self._ranges], [each.end for each in self._ranges]
        return CoreRange(
            CoreCoord(min(core.x for core in starts), min(core.y for core in starts)),
            CoreCoord(max(core.x for core in ends), max(core.y for core in ends)),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CoreRangeSet) and self._ranges == other._ranges

    def __hash__(self) -> int:
        return hash(self._ranges)

    def __repr__(self) -> str:
        return "{" + ", ".join(f"[{r.start.x}-{r.start.y} - {r.end.x}-{r.end.y}]" for r in self._ranges) + "}"


GridLike = CoreCoord | CoreGrid | tuple[int, int] | list[int]


def as_coord(grid: GridLike) -> CoreCoord:
    return CoreCoord(grid.x, grid.y) if isinstance(grid, CoreCoord | CoreGrid) else CoreCoord(*grid)


def num_cores_to_corerangeset(target_num_cores: int, grid_size: GridLike, row_wise: bool = False) -> CoreRangeSet:
    grid = as_coord(grid_size)
    if not 0 < target_num_cores <= grid.x * grid.y:
        raise Error(f"a grid of {grid.x}x{grid.y} does not have {target_num_cores} cores")
    line = grid.x if row_wise else grid.y
    whole, rest = divmod(target_num_cores, line)
    boxes = [((0, 0), (line - 1, whole - 1))] * (whole > 0) + [((0, whole), (rest - 1, whole))] * (rest > 0)
    order = 1 if row_wise else -1
    return CoreRangeSet(CoreRange(CoreCoord(*first[::order]), CoreCoord(*last[::order])) for first, last in boxes)
