"""One operation as the calls that its threads make: kernels/custom/custom/op.h describes them."""

import sys
from array import array
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from tensim import _native
from tensim.errors import Error
from tensim.ttnn.memory import Fields

Core: TypeAlias = tuple[int, int]
Place: TypeAlias = tuple[str, int]

_OWN_FOLDERS = (str(Path(__file__).parents[1]), "/ttl/sim/")


def user_place() -> Place:
    frame = sys._getframe(2)
    while frame.f_back and (
        frame.f_code.co_filename.startswith(_OWN_FOLDERS[0]) or _OWN_FOLDERS[1] in frame.f_code.co_filename
    ):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def place_text(place: Place) -> str:
    return f"{Path(place[0]).name}:{place[1]}"


def unsupported(what: str) -> Error:
    return Error(f"{place_text(user_place())}: {what} is not supported")


@dataclass
class Record:
    name: str
    dst_tiles: int
    buffers: dict[Hashable, Fields] = field(default_factory=dict)
    semaphores: dict[str, int] = field(default_factory=dict)
    tensors: dict[int, tuple[str, Any]] = field(default_factory=dict)
    """By their ids. Calls name them so, until it is known which are written."""
    written: set[int] = field(default_factory=set)
    calls: dict[tuple[Any, ...], int] = field(default_factory=dict)
    threads: list[Fields] = field(default_factory=list)
    steps: "array[int]" = field(default_factory=lambda: array("i"))
    """Of the thread that is running."""
    steps_left: int = _native.MOST_KERNEL_STEPS
    _numbers: dict[Hashable, int] = field(default_factory=dict)

    def buffer(self, key: Hashable, name: str, pages: int, page_size: int) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.buffers)
            self.buffers[key] = {"name": name, "pages": pages, "page_size": page_size}
        return self._numbers[key]

    def semaphore(self, name: str) -> int:
        return self.semaphores.setdefault(name, len(self.semaphores))

    def add(self, kind: str, place: Place, page: int = 0, **fields: Any) -> None:
        key = (kind, place, *fields.items())
        self.steps.extend((self.calls.setdefault(key, len(self.calls)), page))
        self.steps_left -= 1
        if self.steps_left < 0:
            raise self.too_long(place)

    def too_long(self, place: Place, least: int | None = None) -> Error:
        count = f" It makes at least {least:,}." if least else ""
        return Error(
            f"{place_text(place)}: {self.name} makes more than {_native.MOST_KERNEL_STEPS:,} calls, which is the "
            f"most that can be timed.{count} Use larger blocks, or smaller tensors"
        )

    def end_thread(self, core: Core, role: str, name: str) -> None:
        self.threads.append(
            {"core": core, "role": role, "name": name, "steps": _native.pack_steps(self.steps.tobytes())}
        )
        del self.steps[:]

    def operands(self) -> tuple[list[int], list[int]]:
        return [key for key in self.tensors if key not in self.written], [
            key for key in self.tensors if key in self.written
        ]

    def params(self, operands: list[int | None], bystanders: list[Fields]) -> Fields:
        """A kernels::Custom. The fields that a call leaves out have their defaults."""
        calls = []
        for kind, place, *fields in self.calls:
            call = dict(fields) | {"kind": kind, "place": place_text(place)}
            if kind in ("Read", "Write"):
                call["other"] = operands.index(call["other"])
            calls.append(call)
        return {
            "name": self.name,
            "tensors": ["" if key is None else self.tensors[key][0] for key in operands],
            "buffers": list(self.buffers.values()),
            "bystanders": bystanders,
            "semaphores": list(self.semaphores),
            "calls": calls,
            "threads": self.threads,
        }
