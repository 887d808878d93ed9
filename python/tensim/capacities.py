"""Which boards serve a language model, and how fast. `_native` does the work, as for `tensim capacity`."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from tensim import _native
from tensim.errors import Error
from tensim.options import current_options, with_absolute_paths


@dataclass(frozen=True)
class CapacityRow:
    """One board. Times are None unless it fits, and bytes are for each chip. `Capacity.to_dict` has more."""

    board: str
    mesh: tuple[int, int] | None
    fits: bool
    first_token_ns: float | None
    first_token_range_ns: tuple[float, float] | None
    token_ns: float | None
    token_range_ns: tuple[float, float] | None
    tokens_per_s_user: float | None
    tokens_per_s: float | None
    weight_bytes: int | None
    cache_bytes: int | None
    activation_bytes: int | None
    missing_bytes: int | None
    max_context: int | None
    max_users: int | None
    fits_with: str | None
    """Options of the command line with which it would fit."""
    error: str | None
    """Why it has no figures at all."""
    notes: tuple[str, ...]


def _row(entry: dict[str, Any]) -> CapacityRow:
    frozen: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in entry.items()}
    return CapacityRow(**{field.name: frozen[field.name] for field in fields(CapacityRow)})


class Capacity:
    """It prints as the table of `tensim capacity`."""

    def __init__(self, native: _native.Capacity, with_curves: Callable[[], _native.Capacity]) -> None:
        self._native = native
        self._with_curves = with_curves
        self.rows = [_row(entry) for entry in self.to_dict()["rows"]]

    def to_dict(self) -> dict[str, Any]:
        """What `tensim capacity --json` writes."""
        return dict(json.loads(self._native.json()))

    def save_csv(self, path: str | os.PathLike[str]) -> None:
        _native.write_file(path, self._native.csv())

    def save_plot(self, path: str | os.PathLike[str]) -> None:
        """As SVG. It times each board again, for other numbers of users."""
        _native.check_plot_name(str(path))
        _native.check_writable(path)
        _native.write_file(path, self._with_curves().svg())

    def __repr__(self) -> str:
        return self._native.report().rstrip()


@contextmanager
def _importing_with_this_python() -> Iterator[None]:
    """The model is traced in a process of its own, which needs this environment's packages."""
    is_named = "TENSIM_PYTHON" in os.environ
    os.environ.setdefault("TENSIM_PYTHON", sys.executable)
    try:
        yield
    finally:
        if not is_named:
            os.environ.pop("TENSIM_PYTHON", None)


def capacity(
    model: str,
    users: int = 32,
    prompt: int = 1024,
    output: int = 128,
    device: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = "all",
    **options: object,
) -> Capacity:
    """Times `model`, which is "hf:ORG/NAME" or "hf:FOLDER", on each board for so many users and tokens.

    The options default to level 2, trace, bfp8 weights and cache, HiFi2 and the fastest mesh.
    """
    if not isinstance(model, str):
        raise Error(f'capacity needs a config, as "hf:ORG/NAME" or "hf:FOLDER", not a {type(model).__name__}')
    for name, count in (("users", users), ("prompt", prompt), ("output", output)):
        if isinstance(count, bool) or not isinstance(count, Integral) or not 0 < int(count) < 2**63:
            raise Error(f"{name} should be a whole number of 1 or more, not {count!r}")
    listed = device.split(",") if isinstance(device, str) else device if isinstance(device, Sequence) else [device]
    boards = [str(with_absolute_paths({"device": board})["device"]) for board in listed]
    settings = current_options({**_native.serving_defaults(), **options})

    def compute(with_curves: bool) -> _native.Capacity:
        with _importing_with_this_python():
            return _native.capacity(model, int(users), int(prompt), int(output), boards, settings, with_curves)

    return Capacity(compute(False), lambda: compute(True))
