#include "compiler/codegen/frame.h"

namespace tensim::compiler::codegen {
namespace {

constexpr std::string_view kMain = R"py(# @mark@.
# @title@
"""Runs the model on a Tenstorrent card, and writes its results to the folder given, or else to outputs/."""

import sys
from pathlib import Path

import numpy as np
import torch
import ttnn

HERE = Path(__file__).parent

@configs@

def ones(shape, dtype, layout):
    return from_numpy(np.ones(shape, np.float32), dtype, layout)


def load(name, shape, dtype, layout):
    return from_numpy(np.load(HERE / "tensors" / f"{name}.npy").reshape(shape), dtype, layout)


def from_numpy(array, dtype, layout):
    is_integer = dtype in (ttnn.int32, ttnn.uint32, ttnn.uint16, ttnn.uint8)
    tensor = torch.from_numpy(array.astype(np.int32 if is_integer else np.float32))
    return ttnn.from_torch(tensor, dtype=dtype, layout=layout)


@mesh_helpers@def save(values, path, shape, dtype):
    np.save(path, (values.float() if values.is_floating_point() else values).numpy().reshape(shape).astype(dtype))


@helpers@def prepare(device):
    """Uploads the weights, and evaluates what depends only on them."""
    weights = {}
@prepare@    return weights


@signature@@forward@

def run(device, folder):
    grid = device.compute_with_storage_grid_size()
    if device.arch() != ttnn.Arch.@architecture@ or grid.x < @columns@ or grid.y < @rows@:
        sys.exit(f"This needs @columns@x@rows@ cores of @architecture@, and the card has {grid.x}x{grid.y} of {device.arch().name}")
    weights = prepare(device)
    host_inputs = [
@host_inputs@    ]
@memories@    inputs = [ttnn.to_device(tensor, device, memory) for tensor, memory in zip(host_inputs, memories)]

    # The first call compiles the kernels.
    forward(device, weights, *inputs)
@iteration@
    folder.mkdir(parents=True, exist_ok=True)
@saves@

def main():
    dispatch = ttnn.DispatchCoreConfig(@dispatch_cores@)
@open@    try:
        run(device, Path(sys.argv[1]) if len(sys.argv) > 1 else HERE / "outputs")
    finally:
@close@


if __name__ == "__main__":
    main()
)py";

constexpr std::string_view kPlain = R"py(    for host_input, device_input in zip(host_inputs, inputs):
        ttnn.copy_host_to_device_tensor(host_input, device_input)
    ttnn.ReadDeviceProfiler(device)
    ttnn.tracy_message("`TT_SIGNPOST: @signpost@`")
    outputs = forward(device, weights, *inputs)
    ttnn.synchronize_device(device)
)py";

constexpr std::string_view kTraced = R"py(    trace = ttnn.begin_trace_capture(device, cq_id=0)
    outputs = forward(device, weights, *inputs)
    ttnn.end_trace_capture(device, trace, cq_id=0)
    for host_input, device_input in zip(host_inputs, inputs):
        ttnn.copy_host_to_device_tensor(host_input, device_input)
    ttnn.ReadDeviceProfiler(device)
    ttnn.tracy_message("`TT_SIGNPOST: @signpost@`")
    ttnn.execute_trace(device, trace, cq_id=0, blocking=True)
    ttnn.release_trace(device, trace)
)py";

constexpr std::string_view kRun = R"sh(#!/bin/sh
# @mark@. PYTHON names the interpreter that has ttnn.
exec "${PYTHON:-python3}" "$(dirname -- "$0")/main.py" "$@"
)sh";

constexpr std::string_view kOnHost = R"py(def on_host(tensor):
    return ttnn.from_torch(@read@(tensor).float(), dtype=ttnn.float32)


)py";

constexpr std::string_view kScaled = R"py(def scaled(weights, scale, sizes):
    """Multiplies each output channel, on the host. `sizes` are the groups, their inputs and their outputs."""
    values = @read@(weights).float()
    product = values.reshape(*sizes, -1) * @read@(scale).float().reshape(sizes[0], 1, sizes[2], 1)
    return ttnn.from_torch(product.reshape(values.shape), dtype=ttnn.float32)


)py";

constexpr std::string_view kAsMatrix = R"py(def as_matrix(weights, shape, dtype):
    """A 1x1 convolution's weights, for a matmul."""
    matrix = @read@(weights).reshape(shape[3], shape[2]).T.contiguous()
    return ttnn.from_torch(matrix.reshape(shape), dtype=dtype, layout=ttnn.TILE_LAYOUT)


)py";

constexpr std::string_view kSliceAt = R"py(def slice_at(tensor, starts, spans, steps, memory_config):
    begins = [
        max(min(start + size if start < 0 else start, size - span), 0)
        for start, size, span in zip(@read@(starts).flatten().tolist(), tensor.shape, spans)
    ]
    ends = [begin + span for begin, span in zip(begins, spans)]
    return ttnn.slice(tensor, begins, ends, steps, memory_config=memory_config)


)py";

constexpr std::string_view kFirstOf = R"py(def first_of(results):
    return results[0]


)py";

constexpr std::string_view kSplitUsers = R"py(def split_users(rows, heads, kv_heads, shards, memory):
    query, key, value = ttnn.experimental.nlp_create_qkv_heads_decode(
        rows, num_heads=heads, num_kv_heads=kv_heads, memory_config=shards
    )
    return ttnn.to_memory_config(query, memory), ttnn.to_memory_config(key, memory), ttnn.to_memory_config(value, memory)


)py";

constexpr std::string_view kJoinUsers = R"py(def join_users(tensor, heads, shards, memory):
    rows = ttnn.experimental.nlp_concat_heads_decode(ttnn.to_memory_config(tensor, shards), num_heads=heads)
    return ttnn.to_memory_config(rows, memory)


)py";

constexpr std::string_view kFirstPosition = R"py(def first_position(tensor):
    positions = @read@(tensor).flatten().tolist()
    if positions != list(range(positions[0], positions[0] + len(positions))):
        raise ValueError(f"TTNN writes a cache at consecutive positions, and these are {positions}")
    return positions[0]


)py";

constexpr std::string_view kMeshHelpers = R"py(MESH = (@mesh@)


def load_split(name, shape, dtype, layout, dims):
    """`dims` has, for each axis of the mesh, the dimension that it splits or -1."""
    parts = [np.load(HERE / "tensors" / f"{name}.npy").reshape(shape)]
    for count, dim in zip(MESH, dims):
        parts = [part for whole in parts for part in (np.split(whole, count, dim) if dim >= 0 else [whole] * count)]
    return ttnn.from_host_shards([from_numpy(part, dtype, layout) for part in parts], ttnn.MeshShape(*MESH))


def joined(tensor, dims):
    parts = [ttnn.to_torch(part) for part in ttnn.get_device_tensors(tensor)]
    for count, dim in zip(MESH[::-1], dims[::-1]):
        parts = [torch.cat(parts[at : at + count], dim) if dim >= 0 else parts[at] for at in range(0, len(parts), count)]
    return parts[0]


def replicated(tensor):
    first, *others = [ttnn.to_torch(part) for part in ttnn.get_device_tensors(tensor)]
    if not all(torch.equal(first, other) for other in others):
        raise ValueError("TTNN takes this from the host, once for all chips, and theirs differ")
    return first


)py";

constexpr std::string_view kOpenMesh = R"py(    ttnn.set_fabric_config(ttnn.FabricConfig.@fabric@)
    board = ttnn.open_mesh_device(ttnn.MeshShape(@board_mesh@), @l1_small@, @trace_region@, dispatch_core_config=dispatch)
    device = board if board.get_num_devices() == @chips@ else board.create_submesh(ttnn.MeshShape(*MESH))
)py";

constexpr std::string_view kCloseMesh = R"py(        for submesh in board.get_submeshes():
            ttnn.close_mesh_device(submesh)
        ttnn.close_mesh_device(board))py";

}  // namespace

Frame python_frame() {
  return {{{"main.py", kMain}, {"run", kRun}},
          {{"on_host(", kOnHost},
           {"scaled(", kScaled},
           {"as_matrix(", kAsMatrix},
           {"slice_at(", kSliceAt},
           {"first_of(", kFirstOf},
           {"split_users(", kSplitUsers},
           {"join_users(", kJoinUsers},
           {"first_position(", kFirstPosition}},
          kPlain,
          kTraced,
          {{"mesh_helpers", ""},
           {"read", "ttnn.to_torch"},
           {"open",
            "    device = ttnn.open_device(device_id=0, l1_small_size=@l1_small@, trace_region_size=@trace_region@, "
            "dispatch_core_config=dispatch)\n"},
           {"close", "        ttnn.close_device(device)"}},
          {{"mesh_helpers", kMeshHelpers}, {"read", "replicated"}, {"open", kOpenMesh}, {"close", kCloseMesh}}};
}

}  // namespace tensim::compiler::codegen
