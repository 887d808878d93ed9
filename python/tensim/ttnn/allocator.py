"""The device's memory, as TT-Metalium hands it out."""

from dataclasses import dataclass

from tensim.errors import Error
from tensim.ttnn.sources import script_source

_MOST_LISTED = 5
_WAY_OUT = "Free a tensor with ttnn.deallocate, or keep it in DRAM with memory_config=ttnn.DRAM_MEMORY_CONFIG"


@dataclass(frozen=True)
class _Block:
    """A tensor's place in each core's L1."""

    size: int
    name: str
    location: str

    def __str__(self) -> str:
        return f"{self.name!r}, made at {self.location}, takes {self.size:,} B of each core"


def _listed(lines: list[str]) -> str:
    more = [f"and {len(lines) - _MOST_LISTED} more"] if len(lines) > _MOST_LISTED else []
    return "".join(f"\n  {line}" for line in lines[:_MOST_LISTED] + more)


class Allocation:
    """It is freed with the last tensor that holds it, or sooner when asked."""

    def __init__(self, allocator: "Allocator", size: int, address: int | None) -> None:
        self._allocator = allocator
        self._size = size
        self.address = address
        """In L1. DRAM's are not modelled."""
        self.is_live = True
        self.owners = 0

    def free(self) -> None:
        if self.is_live:
            self.is_live = False
            self._allocator.release(self._size, self.address)

    def __del__(self) -> None:
        self.free()


class Allocator:
    """L1 tensors take the highest gap that fits, the same on every core. Circular buffers grow from the bottom."""

    def __init__(self, dram_size: int, l1_base: int, l1_top: int) -> None:
        self._dram_size = dram_size
        self._dram_used = 0
        self._l1_base = l1_base
        self._l1_top = l1_top
        self._blocks: dict[int, _Block] = {}
        self.dram_peak = 0
        self.l1_peak = 0

    def in_dram(self, size: int) -> Allocation:
        if size > (free := self._dram_size - self._dram_used):
            raise Error(f"out of memory: the tensor needs {size:,} B of DRAM, and {free:,} B are free")
        self._dram_used += size
        self.dram_peak = max(self.dram_peak, self._dram_used)
        return Allocation(self, size, None)

    def in_l1(self, size: int) -> Allocation:
        top, widest = self._l1_top, 0
        for address, taken in [
            *sorted(((at, block.size) for at, block in self._blocks.items()), reverse=True),
            (self._l1_base, 0),
        ]:
            if top - address - taken >= size:
                self._blocks[top - size] = _Block(size, **script_source())
                return Allocation(self, size, top - size)
            top, widest = address, max(widest, top - address - taken)
        largest = [str(block) for block in sorted(self._blocks.values(), key=lambda block: -block.size)]
        raise Error(
            f"out of memory: the tensor needs {size:,} B of L1 on each core, and the widest gap is {widest:,} B"
            f"{_listed(largest)}\n{_WAY_OUT}"
        )

    def release(self, size: int, address: int | None) -> None:
        if address is None:
            self._dram_used -= size
        else:
            del self._blocks[address]

    def check_buffers(self, size: int) -> None:
        lowest = min(self._blocks, default=self._l1_top)
        if (end := self._l1_base + size) > lowest:
            room = f"the buffers fit {lowest - self._l1_base:,} B, with smaller blocks in the op's config"
            if not self._blocks:
                raise Error(
                    f"its circular buffers clash with the top of L1: they end at {end:#x}, which is {end - lowest:,} B "
                    f"into the room that l1_small_size keeps. Lower that, or make {room}"
                )
            within = [f"{block}, from {at:#x}" for at, block in sorted(self._blocks.items()) if at < end]
            raise Error(
                f"its circular buffers clash with L1 tensors: they end at {end:#x}, and the lowest tensor starts at "
                f"{lowest:#x}, so they overlap by {end - lowest:,} B{_listed(within)}\n{_WAY_OUT}. Or make {room}"
            )
        self.l1_peak = max(self.l1_peak, size + self._l1_top - lowest)
