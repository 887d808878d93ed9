"""Records each call of a ttl.operation, and launches it on the simulated device."""

import contextlib
import copy
import importlib
import io
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from unittest import mock

import torch
from ttl.sim import dfb, program, ttl, ttnnsim

from tensim import _native, ttnn
from tensim.errors import Error
from tensim.ttlang import expressions, tensors
from tensim.ttlang.least_calls import least_calls
from tensim.ttlang.record import Record, place_text, user_place
from tensim.ttlang.threads import Layout, Region, Thread
from tensim.ttnn.memory import Fields

_ROLES = ("Compute", "Reader", "Writer")
_copies = importlib.import_module("ttl.sim.copy")
_running: list[Thread] = []


def _captured(function: Any) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells if cell != type(cell)()}


def _record_threads(record: Record, templates: Sequence[Any], grid: Sequence[int], pipes: Any, page: int) -> None:
    board = tensors.device().compute_with_storage_grid_size()
    if math.prod(grid) > board.x * board.y or (len(grid) == 2 and (grid[0] > board.x or grid[1] > board.y)):
        raise Error(f"{record.name} has a grid of {tuple(grid)}, and the board has {board.x}x{board.y} cores")
    layout = Layout(grid, board.x)
    captured = {name: thing for each in templates for name, thing in _captured(each.__wrapped__).items()}
    names = {id(thing): name for name, thing in captured.items()}
    active = pipes.active_node_set(tuple(grid))
    nodes = range(math.prod(grid)) if active is None else sorted(active)
    least = len(nodes) * sum(least_calls(each.__wrapped__, _captured(each.__wrapped__)) for each in templates)
    if least > record.steps_left:
        raise record.too_long(user_place(), least)
    for node in nodes:
        # A thread may change a list, and each node has its own.
        context = {name: copy.copy(thing) for name, thing in captured.items() if isinstance(thing, list | dict | set)}
        for role, template in zip(_ROLES, templates, strict=True):
            _running[:] = [Thread(record, layout, layout.core_of(node), names, page)]
            template.bind(context | {"_node": node, "grid": grid})()
            _running[0].finish()
            record.end_thread(layout.core_of(node), role, template.__name__)
    for thing in captured.values():
        if isinstance(thing, dfb.DataflowBuffer):
            _running[0].number_of(thing)


@contextlib.contextmanager
def _recording(record: Record, page: int) -> Iterator[None]:
    def make_program(*templates: Any, grid: Sequence[int], pipenets: Any) -> Callable[..., None]:
        return lambda *_args, **_kwargs: _record_threads(record, templates, grid, pipenets, page)

    sliced = ttnnsim.Tensor.__getitem__
    buffer_calls = {
        "reserve": lambda buffer, name=None: _running[0].take(buffer, "ReserveBack"),
        "wait": lambda buffer, name=None: _running[0].take(buffer, "WaitFront"),
    }
    with (
        mock.patch.object(program, "Program", make_program),
        mock.patch.object(_copies, "CopyTransaction", lambda src, dst, user_location: _running[0].copy(src, dst)),
        mock.patch.multiple(dfb.DataflowBuffer, **buffer_calls),  # type: ignore[call-overload]
        mock.patch.object(
            ttnnsim.Tensor, "__getitem__", lambda own, key: (Region.of if _running else sliced)(own, key)
        ),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        try:
            yield
        finally:
            _running.clear()


def _one_chips(given: Any, originals: dict[int, Any]) -> Any:
    if not isinstance(given, ttnnsim.Tensor) or given.mesh_shard_info is None:
        return given
    part = ttnnsim.Tensor(
        torch.zeros(1).expand(tensors.chip_shape(given)), given.layout, given.memory_config, given.dtype
    )
    originals[id(part)] = given
    return part


def _bystanders(operands: Sequence[Any]) -> list[Fields]:
    footprint = tensors.device().native.footprint
    return [
        {
            "name": getattr(tensor, "_name", f"{list(tensor.shape)} of the script"),
            "pages": 1,
            "page_size": footprint(twin.native),
        }
        for tensor, twin in tensors.tensors_in_l1()
        if not any(tensor is operand for operand in operands)
    ]


def _launch(record: Record, originals: Mapping[int, Any], compute: Fields, location: str) -> None:
    device, sides = tensors.device(), record.operands()
    operands = {key: originals.get(key, tensor) for key, (_, tensor) in record.tensors.items()}
    inputs, outputs = ([tensors.twin_of(operands[key]).native for key in side] for side in sides)
    keys: list[int | None] = []
    for side in sides:
        keys += side or [None]
    params = record.params(keys, _bystanders(list(operands.values())))
    caller = _native.Caller("ttnn.generic_op", record.name, location, "", False)
    device.native.launch_kernels(params, inputs, outputs, compute, caller)


def _timed(run: Callable[..., Any], name: str, options: Mapping[str, Any], with_values: bool) -> Callable[..., Any]:
    def timed(*args: Any, **kwargs: Any) -> None:
        types = [tensors.data_type(each) for each in (*args, *kwargs.values()) if isinstance(each, ttnnsim.Tensor)]
        wide = options.get("fp32_dest_acc_en")
        wide = ttnn.float32 in types if wide is None else wide
        compute = {"fp32_dest_acc": wide, "dst_full_sync": bool(options.get("dst_full_sync_en"))}
        record = Record(name.lstrip("_"), (4 if wide else 8) * (2 if compute["dst_full_sync"] else 1))
        originals: dict[int, Any] = {}
        parts = (
            [_one_chips(each, originals) for each in args],
            {key: _one_chips(each, originals) for key, each in kwargs.items()},
        )
        try:
            with _recording(record, tensors.tile_size(ttnn.float32 if wide else ttnn.bfloat16)):
                run(*parts[0], **parts[1])
        except Exception as error:
            # tt-lang-sim knows best what is wrong with a program.
            if not isinstance(error, Error):
                run(*args, **kwargs)
            raise
        _launch(record, originals, compute, place_text(user_place()))
        if with_values:
            run(*args, **kwargs)

    return timed


def _while_recording(own: Callable[..., Any], recorded: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **kwargs: (recorded if _running else own)(*args, **kwargs)


def install(with_values: bool) -> None:
    declare = ttl.operation

    def operation(*args: Any, **options: Any) -> Callable[..., Any]:
        return lambda body: _timed(declare(*args, **options)(body), body.__name__, options, with_values)

    ttl.operation = operation
    for space in (ttl.math, ttl.block):
        for name, own in list(vars(space).items()):
            recorded = lambda *args, name=name, **kwargs: expressions.call(_running[0], name, args, kwargs)  # noqa: E731
            setattr(space, name, _while_recording(own, recorded))
