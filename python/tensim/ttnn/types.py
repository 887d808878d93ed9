"""TTNN's enumerations and shapes. An enumerator's value is its name in C++."""

from collections.abc import Sequence
from enum import Enum

from tensim import _native
from tensim.errors import Error
from tensim.ttnn.names import from_package

TILE_SIZE = 32


class Constant(Enum):
    def __repr__(self) -> str:
        return str(self)


class DataType(Constant):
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

    @property
    def host_name(self) -> str:
        """Of the type that PyTorch gets it in."""
        return "float32" if self.is_block else self.name.lower()


class Layout(Constant):
    TILE = "Tile"
    ROW_MAJOR = "RowMajor"


class BufferType(Constant):
    DRAM = "Dram"
    L1 = "L1"


class TensorMemoryLayout(Constant):
    INTERLEAVED = "Interleaved"
    HEIGHT_SHARDED = "HeightSharded"
    WIDTH_SHARDED = "WidthSharded"
    BLOCK_SHARDED = "BlockSharded"


class ShardStrategy(Constant):
    HEIGHT = "HeightSharded"
    WIDTH = "WidthSharded"
    BLOCK = "BlockSharded"


class ShardOrientation(Constant):
    ROW_MAJOR = 0
    COL_MAJOR = 1


MathFidelity = Enum("MathFidelity", {name: name for name in _native.MATH_FIDELITIES})  # type: ignore[misc]


class Arch(Constant):
    WORMHOLE_B0 = "wormhole_b0"
    BLACKHOLE = "blackhole"


class StorageType(Constant):
    HOST = 0
    DEVICE = 1


float32, bfloat16, bfloat8_b, bfloat4_b, int32, uint32, uint16, uint8 = tuple[DataType, ...](DataType)
TILE_LAYOUT = Layout.TILE
ROW_MAJOR_LAYOUT = Layout.ROW_MAJOR
DEVICE_STORAGE_TYPE = StorageType.DEVICE
QueueId = int


class Shape(tuple[int, ...]):
    @property
    def rank(self) -> int:
        return len(self)

    def to_rank(self, new_rank: int) -> "Shape":
        if any(size != 1 for size in self[: max(len(self) - new_rank, 0)]):
            raise Error(f"{self} cannot have {new_rank} dimensions")
        return Shape(((1,) * new_rank + self)[len(self) :])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"Shape({list(self)})"


class Tile:
    def __init__(self, tile_shape: Sequence[int], transpose_tile: bool = False) -> None:
        if list(tile_shape) != [TILE_SIZE] * 2 or transpose_tile:
            raise Error(f"only plain tiles of {TILE_SIZE}x{TILE_SIZE} are modelled")
        self.tile_shape = list(tile_shape)

    def get_tile_size(self, dtype: DataType) -> int:
        return tile_size(dtype)


def tile_size(dtype: DataType) -> int:
    return _native.tile_size(dtype.value)


def element_size(dtype: DataType) -> int:
    if dtype.is_block:
        raise ValueError(f"an element of {dtype} has no size of its own")
    return tile_size(dtype) // TILE_SIZE**2


__getattr__ = from_package("types")
