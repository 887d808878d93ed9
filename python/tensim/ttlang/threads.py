"""What a thread's buffers, copies and pipes do while it is recorded."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tensim.ttlang.expressions import Compute, Expression
from tensim.ttlang.record import Core, Place, Record, unsupported, user_place
from tensim.ttlang.tensors import is_tiled, page_size
from tensim.ttnn.types import TILE_SIZE


@dataclass(frozen=True)
class Layout:
    """How an operation's nodes lie on the cores."""

    grid: Sequence[int]
    columns: int

    def core_of(self, node: int | Sequence[int]) -> Core:
        if not isinstance(node, int):
            node = (
                sum(at * math.prod(self.grid[axis + 1 :]) for axis, at in enumerate(node)) if len(node) > 1 else node[0]
            )
        return divmod(node, self.grid[1]) if len(self.grid) == 2 else (node % self.columns, node // self.columns)

    def cores_of(self, nodes: Any) -> tuple[Core, Core]:
        if isinstance(nodes, int):
            return self.core_of(nodes), self.core_of(nodes)
        runs = [range(each.start, each.stop) if isinstance(each, slice) else range(each, each + 1) for each in nodes]
        first, last = self.core_of([run[0] for run in runs]), self.core_of([run[-1] for run in runs])
        if first[0] > last[0] or math.prod(map(len, runs)) != (last[0] - first[0] + 1) * (last[1] - first[1] + 1):
            raise unsupported("a pipe whose receivers are no rectangle of cores")
        return first, last


@dataclass(frozen=True)
class Region:
    """A part of a tensor: in tiles for its last two dimensions, if it has them."""

    tensor: Any
    runs: tuple[range, ...]

    @staticmethod
    def of(tensor: Any, key: Any = None) -> "Region":
        sizes = list(tensor.shape)
        if is_tiled(tensor):
            sizes[-2:] = [math.ceil(size / TILE_SIZE) for size in sizes[-2:]]
        whole = Region(tensor, tuple(map(range, sizes)))
        return whole if key is None else whole[key]

    def __getitem__(self, key: Any) -> "Region":
        keys = key if isinstance(key, tuple) else (key,)
        slices = (each if isinstance(each, slice) else slice(each, each + 1) for each in keys)
        return Region(self.tensor, tuple(run[each] for run, each in zip(self.runs, slices, strict=True)))


class Transfer:
    def __init__(self, finish: Callable[[Place], None]) -> None:
        self._finish: Callable[[Place], None] | None = finish

    def wait(self) -> None:
        if self._finish:
            finish, self._finish = self._finish, None
            finish(user_place())


class Block(Expression):
    def __init__(self, thread: "Thread", source: Any, ending: str) -> None:
        super().__init__(thread, source.shape)
        self.owner = thread
        self.source = source
        self.number = self.buffer = thread.number_of(source)
        self.pages = len(self) if is_tiled(source.likeness_tensor) else 1
        self.transfers: list[Transfer] = []
        self._ending = ending

    def __enter__(self) -> "Block":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_rest: object) -> None:
        if kind is None:
            self.push()

    def push(self) -> None:
        # TT-Lang's compiler adds the waits that are left out.
        for transfer in self.transfers:
            transfer.wait()
        for expression in [each for each in self.thread.unstored.values() if each.reads(self)]:
            expression.put_in_l1()
        self.owner.held.pop((self.number, self._ending), None)
        self.thread.record.add(self._ending, user_place(), buffer=self.number, count=self.pages)

    pop = push

    def store(self, items: Expression) -> None:
        if not is_tiled(self.source.likeness_tensor):
            raise unsupported("computing on row-major blocks")
        items.pack_to(self.number, user_place())


class Thread(Compute):
    def __init__(self, record: Record, layout: Layout, core: Core, names: dict[int, str], page: int) -> None:
        super().__init__(record, page)
        self.held: dict[tuple[int, str], Block] = {}
        self._layout = layout
        self._core = core
        self._names = names
        self._unfinished: set[str] = set()

    def number_of(self, source: Any) -> int:
        tiles, size = math.prod(source.shape), page_size(source.likeness_tensor)
        pages, size = (tiles, size) if is_tiled(source.likeness_tensor) else (1, tiles * size)
        return self.record.buffer(id(source), self._names.get(id(source), "unnamed"), pages * source.block_count, size)

    def take(self, source: Any, kind: str) -> Block:
        """One that is still held is passed on first, as in TT-Lang."""
        ending = "PushBack" if kind == "ReserveBack" else "PopFront"
        block = Block(self, source, ending)
        if earlier := self.held.get((block.number, ending)):
            earlier.push()
        self.held[block.number, ending] = block
        self.record.add(kind, user_place(), buffer=block.number, count=block.pages)
        return block

    def finish(self) -> None:
        for block in list(self.held.values()):
            block.push()

    def copy(self, src: Any, dst: Any) -> Transfer:
        reads = isinstance(dst, Block)
        block, other = (dst, src) if reads else (src, dst)
        if not isinstance(block, Block) or isinstance(other, Expression):
            raise unsupported("a copy that is not between a buffer's block and a tensor or a pipe")
        pipe = getattr(other, "pipe", other)
        if hasattr(pipe, "dst"):
            transfer = self._receive(pipe) if reads else self._send(block, pipe)
        else:
            transfer = self._move(
                block, other if isinstance(other, Region) else Region.of(other), "Read" if reads else "Write"
            )
        block.transfers.append(transfer)
        return transfer

    def _barrier(self, kind: str) -> Transfer:
        """One barrier ends all that are under way."""

        def finish(place: Place) -> None:
            if kind in self._unfinished:
                self._unfinished.remove(kind)
                self.record.add(kind, place)

        self._unfinished.add(kind)
        return Transfer(finish)

    def _move(self, block: Block, region: Region, kind: str) -> Transfer:
        tensor, place = region.tensor, user_place()
        self.record.tensors.setdefault(id(tensor), (self._names.get(id(tensor), "unnamed"), tensor))
        if kind == "Write":
            self.record.written.add(id(tensor))
        pad = (range(1),) * (2 - len(region.runs))
        *batches, rows, columns = pad + region.runs
        sizes = [len(run) for run in pad + Region.of(tensor).runs]
        if is_tiled(tensor):
            shape, first = {"count": len(rows), "width": len(columns), "depth": sizes[-1]}, columns.start
        else:
            shape, first, sizes[-1] = {"count": len(rows), "bytes": len(columns) * page_size(tensor)}, 0, 1
        for batch in itertools.product(*batches):
            page = sum(at * math.prod(sizes[axis + 1 :]) for axis, at in enumerate((*batch, rows.start, first)))
            self.record.add(kind, place, page, buffer=block.number, other=id(tensor), **shape)
        return self._barrier(kind + "Barrier")

    def _semaphores(self, pipe: Any) -> tuple[Core, tuple[Core, Core], int, int]:
        sender, (first, last) = self._layout.core_of(pipe.src), self._layout.cores_of(pipe.dst)
        name = f"pipe {sender} to {first}{'' if first == last else f'-{last}'}".replace(", ", ",")
        return sender, (first, last), self.record.semaphore(f"{name}: room"), self.record.semaphore(f"{name}: data")

    def _send(self, block: Block, pipe: Any) -> Transfer:
        """It waits until every other receiver has room."""
        place, (_, cores, room, data) = user_place(), self._semaphores(pipe)
        (left, top), (right, bottom) = cores
        to_self = left <= self._core[0] <= right and top <= self._core[1] <= bottom
        if others := (right - left + 1) * (bottom - top + 1) - to_self:
            self.record.add("Await", place, other=room, count=others)
        self.record.add("Send", place, buffer=block.number, count=block.pages, cores=cores, to_self=to_self)
        self.record.add("WritesFlushed", place)
        self.record.add("Signal", place, other=data, cores=cores, to_self=to_self)
        return Transfer(lambda _place: None)

    def _receive(self, pipe: Any) -> Transfer:
        sender, _, room, data = self._semaphores(pipe)
        if sender != self._core:
            self.record.add("Signal", user_place(), other=room, cores=(sender, sender))
        return Transfer(lambda place: self.record.add("Await", place, other=data))
