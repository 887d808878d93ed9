"""Writes into a KV cache, at a position that the host gives."""

import numpy as np

from tensim.ttnn.calls import launch_all, operation, require
from tensim.ttnn.memory import Spec
from tensim.ttnn.recording import Contents, View
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.types import TILE_SIZE, DataType, Layout, Shape


def numbers(values: list[int], beside: Tensor) -> Tensor:
    """Arguments of a kernel, which the values take as a tensor."""
    shape = Shape([len(values)])
    view = View(Contents(beside.view.contents.number, [np.array(values, np.int64)]), shape, shape)
    return Tensor(Spec(shape, DataType.INT32, Layout.ROW_MAJOR), view, beside.device(), beside.allocation)


def check_update(cache: Tensor, update: Tensor) -> None:
    is_alike = len(cache.shape) == len(update.shape) == 4 and cache.shape[3] == update.shape[3]
    require(is_alike, f"{list(update.shape)} is not an update of the cache {list(cache.shape)}")


def check_positions(*tensors: Tensor | None) -> None:
    for tensor in tensors:
        is_plain = tensor is None or (tensor.dtype == DataType.INT32 and tensor.layout == Layout.ROW_MAJOR)
        require(is_plain, "positions and page tables must be row-major int32")


@operation
def update_cache(cache: Tensor, input: Tensor, update_idx: int, *, batch_offset: int = 0) -> Tensor:
    check_update(cache, input)
    inputs, details = [cache, input, numbers([update_idx], cache)], {"first_user": batch_offset, "positions": 2}
    return launch_all({"UpdateCache": {"paged": False}}, inputs, None, None, details)[0]


@operation
def fill_cache(cache_tensor: Tensor, input_tensor: Tensor, batch_idx: int, *, update_idx: int = 0) -> Tensor:
    check_update(cache_tensor, input_tensor)
    require(update_idx % TILE_SIZE == 0, f"update_idx must be a multiple of 32, not {update_idx}")
    positions = numbers(list(range(update_idx, update_idx + input_tensor.shape[2])), cache_tensor)
    specs = [cache_tensor.spec, input_tensor.spec]
    inputs, details = [cache_tensor, input_tensor, positions], {"first_user": batch_idx, "positions": 2}
    return launch_all({"FillCache": {}}, inputs, None, None, details, seen_as=(specs, specs[:1]))[0]
