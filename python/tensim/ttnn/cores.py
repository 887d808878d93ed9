"""Cores, and sets of them."""

from collections.abc import Iterable
from dataclasses import dataclass

from tensim.errors import Error


@dataclass(frozen=True, init=False)
class CoreCoord:
    x: int
    y: int

    def __init__(self, x: int | tuple[int, int], y: int | None = None) -> None:
        pair = x if isinstance(x, tuple) else (x, y)
        if None in pair:
            raise TypeError("a CoreCoord takes an x and a y")
        vars(self).update(zip("xy", pair, strict=True))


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

    def contains(self, core: CoreCoord) -> bool:
        return self.start.x <= core.x <= self.end.x and self.start.y <= core.y <= self.end.y


class CoreRangeSet:
    def __init__(self, core_ranges: Iterable[CoreRange]) -> None:
        self._ranges = tuple(sorted(core_ranges, key=lambda each: (each.start.y, each.start.x)))

    def ranges(self) -> list[CoreRange]:
        return list(self._ranges)

    def corners(self) -> list[tuple[tuple[int, int], tuple[int, int]]]:
        return [((each.start.x, each.start.y), (each.end.x, each.end.y)) for each in self._ranges]

    def num_cores(self) -> int:
        return sum(each.grid_size().x * each.grid_size().y for each in self._ranges)

    def size(self) -> int:
        return len(self._ranges)

    def empty(self) -> bool:
        return not self._ranges

    def contains(self, core: CoreCoord) -> bool:
        return any(each.contains(core) for each in self._ranges)

    def merge(self, other: "CoreRangeSet") -> "CoreRangeSet":
        return _set_of({*corerange_to_cores(self), *corerange_to_cores(other)})

    def subtract(self, other: "CoreRangeSet") -> "CoreRangeSet":
        return _set_of({*corerange_to_cores(self)} - {*corerange_to_cores(other)})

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


def _set_of(cores: set[CoreCoord]) -> CoreRangeSet:
    """Each run of cores along a row joins the one above it, if that has the same columns."""
    ranges: list[CoreRange] = []
    for first in sorted(cores, key=lambda core: (core.y, core.x)):
        if CoreCoord(first.x - 1, first.y) in cores:
            continue
        last = first
        while CoreCoord(last.x + 1, last.y) in cores:
            last = CoreCoord(last.x + 1, last.y)
        above = [each for each in ranges if (each.start.x, each.end) == (first.x, CoreCoord(last.x, last.y - 1))]
        ranges = [each for each in ranges if each not in above] + [CoreRange(above[0].start if above else first, last)]
    return CoreRangeSet(ranges)


def corerange_to_cores(
    core_range_set: CoreRangeSet, max_cores: int | None = None, row_wise: bool = False
) -> list[CoreCoord]:
    cores: list[CoreCoord] = []
    for (left, top), (right, bottom) in core_range_set.corners():
        by_columns = [CoreCoord(x, y) for x in range(left, right + 1) for y in range(top, bottom + 1)]
        cores += sorted(by_columns, key=lambda core: core.y) if row_wise else by_columns
    return cores[:max_cores]


def num_cores_to_corerangeset_in_subcoregrids(
    start_core: CoreCoord, target_num_cores: int, sub_core_grids: CoreRangeSet, row_wise: bool = False
) -> CoreRangeSet:
    cores = corerange_to_cores(sub_core_grids, row_wise=row_wise)
    onward = cores[cores.index(start_core) :] if start_core in cores else []
    if not 0 < target_num_cores <= len(onward):
        raise Error(f"{sub_core_grids} does not have {target_num_cores} cores from {start_core} on")
    return _set_of(set(onward[:target_num_cores]))
