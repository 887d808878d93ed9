"""Where a model's time goes on the chip."""

from __future__ import annotations

import json
import os
import warnings
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, TypeVar

from tensim import _native
from tensim.compiled_graph import CompiledGraph, LaterGraph
from tensim.errors import Error

_Record = TypeVar("_Record")


@dataclass(frozen=True)
class Op:
    """One launch of a device op. `Profile.to_dict` has more about each."""

    name: str
    detail: str
    ttnn_op: str
    source: str
    location: str
    kernel_ns: float
    range_ns: tuple[float, float]
    """Where a card's `kernel_ns` should fall, four times in five."""
    gap_ns: float
    start_ns: float
    cores: int
    bound: str
    fidelity: str | None
    approximation: str | None
    """In what way it is timed as something else."""


@dataclass(frozen=True)
class HostOp:
    """Work on the host. It is not timed."""

    ttnn_op: str
    source: str
    location: str


@dataclass(frozen=True)
class FirstIteration:
    total_ns: float
    """The steady state's time, plus the upload and the evaluation of constants."""
    upload_bytes: int
    upload_ns: float
    const_eval_ns: float
    device_ops: int


def _record(kind: type[_Record], entry: dict[str, Any]) -> _Record:
    return kind(**{each.name: entry[each.name] for each in fields(kind)})  # type: ignore[arg-type]


class Profile:
    """One steady-state iteration. It prints as the table of `tensim run`."""

    def __init__(self, native: _native.Profile) -> None:
        self._native = native

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Profile:
        return Profile(_native.load_profile(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        self._native.save(path)

    def to_dict(self) -> dict[str, Any]:
        """What `tensim run --json` writes."""
        return dict(json.loads(self._native.json()))

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return self.to_dict()

    @property
    def total_ns(self) -> float:
        """The kernels and the gaps between them."""
        return float(self._fields["total_ns"])

    @property
    def total_range_ns(self) -> tuple[float, float]:
        """Where a card's `total_ns` should fall, four times in five."""
        low, high = self._fields["total_range_ns"]
        return low, high

    @property
    def kernel_ns(self) -> float:
        return float(self._fields["kernel_ns"])

    @property
    def communication_ns(self) -> float:
        """The kernels that only move data between chips, or sum it."""
        return float(self._fields["communication_ns"])

    @property
    def mesh(self) -> tuple[int, ...]:
        return tuple(self._fields["mesh"])

    @property
    def dram_peak_bytes(self) -> int:
        """On each chip."""
        return int(self._fields["dram_peak_bytes"])

    @cached_property
    def ops(self) -> list[Op]:
        return [_record(Op, op | {"range_ns": tuple(op["range_ns"])}) for op in self._fields["ops"]]

    @cached_property
    def host_ops(self) -> list[HostOp]:
        return [_record(HostOp, op) for op in self._fields["host_ops"]]

    @property
    def first_iteration(self) -> FirstIteration | None:
        """None in a saved profile that does not have it."""
        first = self._fields["first_iteration"]
        return _record(FirstIteration, first) if first else None

    def report(self, top: int = 10) -> str:
        return self._native.report(top).rstrip()

    def diff(self, other: Profile, top: int = 10) -> str:
        """The table of `tensim diff`."""
        return _native.diff(self._native, other._native, top).rstrip()

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        return self._native.html(10)


def announced(name: str, native: _native.Profile) -> Profile:
    """A total of 0 ns would pass for a result."""
    if not native.has_ops():
        warnings.warn(
            f"no op of {name} runs on the device in each iteration, so its time is 0 ns: it only makes views, or "
            "depends only on parameters and buffers. With enable_const_eval=False, ops on those are timed too",
            stacklevel=1,
        )
    return Profile(native)


@dataclass
class Call:
    """What one call of a model ran, in order. It is simulated only if someone asks."""

    name: str
    programs: list[CompiledGraph | LaterGraph] = field(default_factory=list)
    host_ops: list[HostOp] = field(default_factory=list)
    weights: list[int] = field(default_factory=list)
    """For each program, a hash of which tensors its weights were. Blocks that are alike share a program."""
    pcc: float | None = None
    failure: str | None = None
    _profile: Profile | None = None

    def nothing_ran(self) -> Error:
        listed = "".join(f"\n  {op.ttnn_op} at {op.location}" for op in list(dict.fromkeys(self.host_ops))[:10])
        advice = "With fullgraph=True, torch.compile says what stops its tracing."
        return Error(f"no part of {self.name} ran on the device. {advice}{' On the host:' if listed else ''}{listed}")

    def check(self) -> None:
        if self.failure is not None:
            raise Error(f"the call of {self.name} failed, so it has no profile: {self.failure}")

    def profile(self) -> Profile:
        self.check()
        if not self.programs:
            raise self.nothing_ran()
        if self._profile is None:
            natives = [program.native for program in self.programs]
            self._profile = simulate(self.name, natives, self.weights, self.host_ops, self.pcc)
        return self._profile


def simulate(
    name: str,
    programs: list[_native.CompiledGraph],
    weights: list[int],
    host_ops: list[HostOp],
    pcc: float | None = None,
) -> Profile:
    listed = [(op.ttnn_op, op.source, op.location) for op in host_ops]
    return announced(name, _native.simulate(name, programs, listed, pcc, weights))
