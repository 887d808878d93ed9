"""Random shapes, formats and memories like those of real models, as text in the names of vocabulary.py."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")
TILE = 32


@dataclass(frozen=True)
class Board:
    grid: tuple[int, int]
    dram_banks: int


BOARDS = {"n150": Board((8, 8), 12), "p150": Board((11, 10), 8)}

WIDTHS = (64, 128, 256, 384, 512, 768, 1024, 1280, 2048, 3072, 4096)
RAGGED_WIDTHS = (10, 40, 80, 100, 144, 312, 1000)
LENGTHS = (32, 64, 128, 256, 384, 512, 1024, 2048)
RAGGED_LENGTHS = (1, 1, 7, 49, 50, 77, 197, 577, 1500)
# The side of a CNN's feature map, and the channels that it may have.
STAGES = {
    224: (3, 16, 32),
    112: (16, 32, 64),
    80: (64, 128),
    64: (32, 128, 320),
    56: (24, 64, 96, 256),
    32: (3, 64, 320, 640),
    28: (40, 128, 192, 512),
    20: (256, 512),
    14: (80, 256, 384, 1024),
    7: (160, 512, 2048),
}
# Keeps the simulation of a call to about a second.
MOST_ELEMENTS = 4 << 20
MOST_SHARD_ELEMENTS = 96 << 10


def tiles(size: int) -> int:
    return math.ceil(size / TILE)


def divisors(number: int, most: int) -> list[int]:
    return [each for each in range(1, most + 1) if number % each == 0]


def call(function: str, *arguments: object, **keywords: object) -> str:
    """Keywords that are None are left out."""
    words = [*map(str, arguments), *(f"{name}={value}" for name, value in keywords.items() if value is not None)]
    return f"{function}({','.join(words)})".replace(" ", "")


def tensor(shape: Sequence[int], dtype: str = "bf16", layout: str = "TILE", memory: str = "DRAM") -> str:
    given, usual = [dtype, layout, memory], ["bf16", "TILE", "DRAM"]
    while given and given[-1] == usual[len(given) - 1]:
        given.pop()
    return call("T", list(shape), *given)


class Draw:
    def __init__(self, seed: str, board: Board) -> None:
        self._random = random.Random(seed)
        self.board = board

    def chance(self, share: float) -> bool:
        return self._random.random() < share

    def among(self, items: Sequence[Item]) -> Item:
        return self._random.choice(items)

    def one(self, *items: Item) -> Item:
        return self.among(items)

    def weighted(self, **weights: float) -> str:
        return self._random.choices(list(weights), list(weights.values()))[0]

    def maybe(self, share: float, *items: Item) -> Item | None:
        return self.among(items) if self.chance(share) else None

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        return self._random.sample(items, len(items))

    def width(self) -> int:
        return self.among(RAGGED_WIDTHS if self.chance(0.2) else WIDTHS)

    def length(self) -> int:
        return self.among(RAGGED_LENGTHS if self.chance(0.35) else LENGTHS)

    def batch(self) -> int:
        return self.one(1, 1, 1, 1, 2, 4, 8)

    def image(self) -> list[int]:
        """Batch, height, width and channels."""
        side = self.among(list(STAGES))
        size = [side, side * 3 // 2 if self.chance(0.1) else side, self.among(STAGES[side])]
        batch = self.batch()
        return [batch if batch * math.prod(size) <= MOST_ELEMENTS // 2 else 1, *size]

    def _any_shape(self) -> list[int]:
        kind = self.weighted(matrix=2, tokens=4, padded=3, heads=3, scores=1, image=2, planes=1, vector=0.3, video=0.3)
        length, heads = self.length(), self.one(2, 4, 8, 12, 16, 32)
        batch, height, width, channels = self.image()
        return {
            "matrix": [length, self.width()],
            "tokens": [self.batch(), length, self.width()],
            "padded": [1, 1, length, self.width()],
            "heads": [self.batch(), heads, length, self.one(32, 64, 64, 80, 128)],
            "scores": [self.batch(), heads, length, length],
            "image": [batch, height, width, channels],
            "planes": [batch, channels, height, width],
            "vector": [self.width()],
            "video": [batch, self.one(2, 4, 8), height, width, channels],
        }[kind]

    def shape(self, least_rank: int = 1, most: int = MOST_ELEMENTS) -> list[int]:
        while True:
            shape = self._any_shape()
            if len(shape) >= least_rank and math.prod(matrix(shape, "TILE")) <= most:
                return shape

    def float_format(self) -> str:
        return self.weighted(bf16=7, bf8=1.5, f32=1.5)

    def any_format(self) -> str:
        return self.weighted(bf16=12, bf8=2, f32=3, i32=1.5, u32=1, u16=0.3)

    def layout(self, dtype: str, row_major: float) -> str:
        return "RM" if dtype not in ("bf8", "bf4") and self.chance(row_major) else "TILE"

    def interleaved(self) -> str:
        return self.weighted(DRAM=3, L1=1)

    def output_memory(self) -> str | None:
        return self.maybe(0.25, "DRAM", "L1")

    def cores(self, count: int) -> str:
        """A rectangle where one has that many."""
        x, y = self.board.grid
        across = max(divisors(count, x))
        return call("box", across, count // across) if count // across <= y else call("first", count)

    def shards(self, shape: Sequence[int], layout: str = "TILE", kind: str | None = None) -> str:
        """Interleaved DRAM, if the shards would be too large for anyone to try."""
        kind = kind or self.weighted(height=2, width=1, block=1.5)
        rows, columns = matrix(shape, layout)
        x, y = self.one(self.board.grid, (8, 8), (8, 4), (4, 4))
        down, across = {"height": (x * y, 1), "width": (1, x * y), "block": (y, x)}[kind]
        unit = TILE if layout == "TILE" else 1
        height = math.ceil(rows / unit / down) * unit
        width = columns if kind == "height" else math.ceil(tiles(columns) / across) * TILE
        down, across = math.ceil(rows / height), math.ceil(columns / width)
        if height * width > MOST_SHARD_ELEMENTS:
            return "DRAM"
        return call(kind, call("box", across, down) if kind == "block" else self.cores(down * across), height, width)

    def memory(self, shape: Sequence[int], layout: str = "TILE", sharded: float = 0.15) -> str:
        return self.shards(shape, layout) if len(shape) > 1 and self.chance(sharded) else self.interleaved()

    def operand(self, shape: Sequence[int], dtype: str, row_major: float = 0.1, sharded: float = 0.15) -> str:
        layout = self.layout(dtype, row_major)
        return tensor(shape, dtype, layout, self.memory(shape, layout, sharded))

    def dim(self, shape: Sequence[int], last: float = 0.4) -> int:
        return -1 if self.chance(last) else self.among(range(len(shape)))

    def compute(self, share: float = 0.3) -> str | None:
        flags = {name: self.maybe(0.4, True) for name in ("approx", "fp32", "l1_acc")}
        return self.maybe(share, call("compute", repr(self.one("LoFi", "HiFi2", "HiFi2", "HiFi4")), **flags))


def matrix(shape: Sequence[int], layout: str) -> tuple[int, int]:
    """The rows and columns that it takes in memory."""
    *outer, rows, columns = [1, *shape]
    if layout == "TILE":
        rows, columns = tiles(rows) * TILE, tiles(columns) * TILE
    return math.prod(outer) * rows, columns
