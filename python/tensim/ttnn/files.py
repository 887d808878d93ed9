"""Tensors in TTNN's .tensorbin files."""

import os
from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import Any

from tensim import _native
from tensim.errors import Error
from tensim.ttnn.absent_files import spec_in_ir
from tensim.ttnn.calls import operation, require
from tensim.ttnn.device import MeshDevice, session
from tensim.ttnn.memory import DRAM_MEMORY_CONFIG, MemoryConfig
from tensim.ttnn.meshes import Placement
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.transfers import from_device, from_torch, on_host, to_device
from tensim.ttnn.types import DataType, Layout
from tensim.ttnn.unshaped import unshaped

DumpTensorMode = Enum("DumpTensorMode", "DISTRIBUTED_GATHER LOCAL")

_FileName = str | os.PathLike[str]


def _path(file_name: _FileName) -> Path:
    require(str(file_name).endswith(".tensorbin"), f"the name {file_name} must end in .tensorbin")
    return Path(file_name)


def _read(path: Path) -> tuple[Tensor, MemoryConfig]:
    if not session.computes_values and path.resolve() in session.dumped:
        tensor, memory = session.dumped[path.resolve()]
        return from_device(tensor), memory
    if path.exists():
        native, fields = _native.ScriptTensor.load(path, session.computes_values)
        return Tensor.of(native), MemoryConfig.of(fields)
    if session.computes_values:
        raise Error(f"cannot read {path}: there is no such file. With --no-values, a script is timed without weights")
    spec = spec_in_ir(path)
    return on_host(spec, []) if spec else unshaped(path), DRAM_MEMORY_CONFIG


@operation
def load_tensor(file_name: _FileName, *, device: MeshDevice | None = None) -> Tensor:
    tensor, memory = _read(_path(file_name))
    return to_device(tensor, device, memory) if device else tensor


@operation
def dump_tensor(
    file_name: _FileName, tensor: Tensor, *, mode: DumpTensorMode = DumpTensorMode.DISTRIBUTED_GATHER
) -> None:
    """Without values it writes nothing, so that zeros never replace a real file. load_tensor still finds it."""
    path = _path(file_name)
    on_the_host = from_device(tensor)
    if not session.computes_values:
        session.dumped[path.resolve()] = (on_the_host, tensor.memory_config())
        return
    devices = filter(None, [tensor.device(), *session.devices])
    meshes = [each.shape.rows_and_columns() for each in devices if each.get_num_devices() == tensor.chips]
    tensor.native.dump(path, meshes[0] if meshes else (1, tensor.chips))


@operation
def as_tensor(
    tensor: Any,
    dtype: DataType | None = None,
    *,
    layout: Layout | None = Layout.ROW_MAJOR,
    device: MeshDevice | None = None,
    memory_config: MemoryConfig | None = None,
    cache_file_name: _FileName | None = None,
    preprocess: Callable[[Any], Any] | None = None,
    mesh_mapper: Placement | None = None,
    cache_dump_mode: DumpTensorMode = DumpTensorMode.DISTRIBUTED_GATHER,
) -> Any:
    """It reads a cache that is there, as TTNN does, but writes none."""
    require(memory_config or not device, "with a device, it needs a memory_config")
    names = [each.name if each else "None" for each in (dtype, layout)]
    cache = Path("{}_dtype_{}_layout_{}.tensorbin".format(cache_file_name, *names))
    if cache_file_name is not None and cache.is_file():
        cached = load_tensor(cache)
        return to_device(cached, device, memory_config) if device else cached
    return from_torch(
        preprocess(tensor) if preprocess else tensor,
        dtype,
        layout=layout,
        device=device,
        memory_config=memory_config,
        mesh_mapper=mesh_mapper,
    )
