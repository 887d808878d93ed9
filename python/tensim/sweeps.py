"""Times one model over a grid of options, boards and sizes. This traces the model, and `_native` does the rest."""

import importlib
import math
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tensim import _native
from tensim.errors import Error
from tensim.options import Options, current_options
from tensim.request import ImportedText, Request

_SIZES = ("batch", "seq")
_BOARD = "board."


@dataclass(frozen=True)
class SweepRow:
    point: dict[str, Any]
    error: str | None = None
    """Why the point has no figures."""
    total_ns: float = math.nan
    kernel_ns: float = math.nan
    batch: int = 0
    dram_peak_bytes: int = 0
    approximate_ns: float = 0
    """The kernels that are timed as something else."""
    mesh: tuple[int, int] = (1, 1)
    _errors: dict[str, float] = field(default_factory=dict, repr=False)

    @property
    def total_range_ns(self) -> tuple[float, float]:
        """As in a Profile."""
        return _native.total_range_ns(self._result)

    @property
    def samples_per_s(self) -> float:
        return _native.samples_per_s(self._result)

    @property
    def _result(self) -> tuple[str | None, float, float, int, int, float, tuple[int, int], dict[str, float]]:
        figures = self.total_ns, self.kernel_ns, self.batch, self.dram_peak_bytes, self.approximate_ns
        return self.error, *figures, self.mesh, self._errors


class Sweep:
    """It prints as the table of `tensim sweep`."""

    def __init__(self, model: str, rows: Sequence[SweepRow]) -> None:
        """Raises an Error if no point has run."""
        self.rows = list(rows)
        self._model = model
        self._table()

    @property
    def best(self) -> SweepRow:
        """The point with the most samples a second."""
        return self.rows[self._table().best()]

    def save_csv(self, path: str | os.PathLike[str]) -> None:
        self._table().save_csv(path)

    def save_plot(self, path: str | os.PathLike[str]) -> None:
        """As SVG."""
        self._table().save_plot(path)

    def _table(self) -> _native.Sweep:
        rows = [(list(map(str, row.point.values())), row._result) for row in self.rows]
        return _native.Sweep(self._model, list(self.rows[0].point), rows)

    def __repr__(self) -> str:
        return self._table().report().rstrip()


def _time(name: str, graphs: Sequence[str], options: Options) -> tuple[Any, ...]:
    """One point, as a function that an executor can pickle. A worker needs no framework for it, and no weights."""
    return _native.time_sweep_point(name, graphs, options)


def _time_plan(path: str, options: Options, names_board: bool) -> tuple[Any, ...]:
    return _native.time_vendor_plan(path, options, names_board)


def graph_text(model: str, sizes: Mapping[str, int]) -> str:
    """The TTIR of a model that `tensim run` takes."""
    is_open = model.startswith(("hf:", "zoo:")) or model.lower().endswith((".onnx", ".pt2"))
    if is_open or (not sizes and _native.holds_stablehlo(model)):
        is_zoo = model.startswith("zoo:")
        module = importlib.import_module("tensim_zoo.convert" if is_zoo else "tensim.convert")
        request = Request(model, batch=sizes.get("batch"), seq=sizes.get("seq"))
        imported = (module.import_model if is_zoo else module.import_named)(request)
        if isinstance(imported, ImportedText):
            return _native.stablehlo_graph(model, imported.text)
        return str(imported.graph.text())
    if sizes:
        raise Error(f"{model} has fixed shapes")
    try:
        return Path(model).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise Error(f"cannot read {model}: {error.strerror}") from None


def _trace(model: Callable[..., Any], inputs: Any, sizes: Mapping[str, int], composites: bool) -> list[str]:
    from tensim.pytorch import calls

    if sizes and not callable(inputs):
        raise Error(f"to sweep {' and '.join(sizes)}, pass a function of that name's value as `inputs`")
    return calls.graph_texts(model, inputs(**sizes) if callable(inputs) else inputs, composites)


def _options_at(point: Mapping[str, Any], common: Mapping[str, object]) -> Options:
    own = {name: value for name, value in point.items() if name not in _SIZES and not name.startswith(_BOARD)}
    changes = {name.removeprefix(_BOARD): value for name, value in point.items() if name.startswith(_BOARD)}
    options = current_options({**common, **own})
    return options.updated({"board_changes": dict(options.board_changes) | changes}) if changes else options


def sweep(
    model: Callable[..., Any] | str | os.PathLike[str],
    inputs: Any = (),
    grid: Mapping[str, Sequence[Any]] | None = None,
    *,
    executor: Executor | None = None,
    **options: object,
) -> Sweep:
    """Times each combination of `grid`, whose keys are options, "batch", "seq" or "board.KEY".

    `model` is a PyTorch model, or what `tensim run` takes. `inputs` are its arguments, or a function that makes them
    from `batch` and `seq`. The model is traced here, and each point is compiled and simulated by the executor.
    """
    grid = grid or {}
    for axis, values in grid.items():
        if isinstance(values, str) or not isinstance(values, Sequence) or not values:
            raise Error(f"the sweep's {axis} should be a list of values, not {values!r}")
    points = [
        {axis: grid[axis][place] for axis, place in zip(grid, places, strict=True)}
        for places in _native.sweep_points([(str(axis), list(map(str, values))) for axis, values in grid.items()])
    ]
    settings = [_options_at(point, options) for point in points]
    name = getattr(model, "__name__", type(model).__name__) if callable(model) else str(model)
    each = executor.map if executor else map

    if not callable(model) and _native.holds_vendor_plan(name):
        if any(axis in grid for axis in _SIZES):
            raise Error(f"{name} has fixed shapes")
        names_board = "device" in grid or "device" in options
        results = each(_time_plan, [str(Path(name).absolute())] * len(points), settings, [names_board] * len(points))
        return Sweep(name, [SweepRow(point, *result) for point, result in zip(points, results, strict=True)])

    graphs: dict[object, list[str]] = {}
    texts = []
    for point, setting in zip(points, settings, strict=True):
        sizes = {axis: point[axis] for axis in _SIZES if axis in point}
        key = (*sizes.values(), setting.tt_enable_composite_ops)
        if key not in graphs:
            composites = setting.tt_enable_composite_ops
            graphs[key] = _trace(model, inputs, sizes, composites) if callable(model) else [graph_text(name, sizes)]
        texts.append(graphs[key])
    results = each(_time, [name] * len(points), texts, settings)
    return Sweep(name, [SweepRow(point, *result) for point, result in zip(points, results, strict=True)])
