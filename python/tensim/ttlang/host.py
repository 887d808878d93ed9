"""Times the TTNN ops that a script calls between its kernels, by calling each on the tensors' twins too."""

from collections.abc import Callable
from typing import Any

from ttl.sim import context, ttnnsim

from tensim import ttnn
from tensim.ttlang import tensors
from tensim.ttlang.record import unsupported

_OPS = ("add", "multiply", "matmul", "relu", "all_reduce", "all_gather", "to_memory_config")
_OPERATORS = {
    **{"add": "add", "radd": "add", "sub": "subtract", "mul": "multiply", "rmul": "multiply", "truediv": "divide"},
    **{"matmul": "matmul", "neg": "neg", "abs": "abs", "pow": "pow", "mod": "remainder"},
    **{name: name for name in ("rsub", "rtruediv", "floordiv", "rfloordiv", "rmod", "rpow")},
}


def _mirrored(given: Any) -> Any:
    if isinstance(given, ttnnsim.Tensor):
        return tensors.twin_of(given)
    return tensors.memory_of(given) if isinstance(given, ttnnsim.MemoryConfig) else given


def _timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def timed(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        # Within a kernel, this is the arithmetic of its blocks.
        if context.get_context().scheduler is not None or not isinstance(result, ttnnsim.Tensor):
            return result
        if not hasattr(ttnn, name):
            raise unsupported(f"timing ttnn.{name}")
        options = {key: _mirrored(each) for key, each in kwargs.items() if key != "mesh_device"}
        tensors.set_twin(result, getattr(ttnn, name)(*map(_mirrored, args), **options))
        # Its own ops forget the declared format, and the mesh.
        first = next(each for each in (*args, *kwargs.values()) if isinstance(each, ttnnsim.Tensor))
        result._dtype, result.mesh_shard_info = first.dtype, result.mesh_shard_info or first.mesh_shard_info
        return result

    return timed


def _placed(function: Callable[..., Any]) -> Callable[..., Any]:
    def placed(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        result.memory_config = kwargs.get("memory_config") or result.memory_config
        if result.memory_config is not ttnnsim.DRAM_MEMORY_CONFIG:
            tensors.twin_of(result)
        return result

    return placed


def _open_mesh(shape: Any) -> Any:
    ttnn.set_fabric_config(ttnn.FabricConfig.FABRIC_1D)
    ttnn.open_mesh_device(ttnn.MeshShape(shape.rows, shape.cols))
    return ttnnsim.MeshDevice(shape)


def install() -> None:
    grid = tensors.device().compute_with_storage_grid_size()
    context.get_context().config.default_full_grid = (grid.x, grid.y)
    ttnnsim.set_num_devices(ttnn.GetNumAvailableDevices())
    ttnnsim.Device.compute_with_storage_grid_size = lambda _device: ttnnsim.CoreCoord(grid.x, grid.y)
    ttnnsim.open_mesh_device = _open_mesh
    # With the ttnn package installed, it has all of that package's ops.
    borrowed = [name for name, thing in vars(ttnnsim).items() if str(thing.__doc__).startswith("Wrapper for ttnn.")]
    for name in (*_OPS, *borrowed):
        setattr(ttnnsim, name, _timed(name, getattr(ttnnsim, name)))
    for method, name in _OPERATORS.items():
        setattr(ttnnsim.Tensor, f"__{method}__", _timed(name, getattr(ttnnsim.Tensor, f"__{method}__")))
    for name in ("from_torch", "rand", "empty"):
        setattr(ttnnsim, name, _placed(getattr(ttnnsim, name)))
