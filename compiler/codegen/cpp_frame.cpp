#include "compiler/codegen/frame.h"

namespace tensim::compiler::codegen {
namespace {

constexpr std::string_view kCppMain = R"text(// @mark@.
// @title@
// Runs the model on a Tenstorrent card: main TENSORS_FOLDER OUTPUTS_FOLDER.
#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "ttnn/device.hpp"
#include "ttnn/operations/creation/creation.hpp"
#include "ttnn/operations/trace.hpp"
@op_includes@#include "ttnn/tensor/tensor.hpp"
#include "ttnn/tensor/tensor_ops.hpp"
@mesh_includes@
namespace {

using Activations = std::vector<ttnn::operations::unary::EltwiseUnaryWithParam>;
using Sizes = ttsl::SmallVector<int>;
using Slices = ttnn::operations::op_slicing::Op2DSliceConfig;
using Tensors = std::vector<ttnn::Tensor>;
using Weights = std::map<std::string, ttnn::Tensor>;

@configs@
std::filesystem::path tensors_folder;

// Calls `work` with a zero of the type in which the host holds this format.
template <typename Work>
auto with_host_type(ttnn::DataType dtype, Work work) {
  switch (dtype) {
    case ttnn::DataType::INT32: return work(int32_t{});
    case ttnn::DataType::UINT32: return work(uint32_t{});
    case ttnn::DataType::UINT16: return work(uint16_t{});
    case ttnn::DataType::UINT8: return work(uint8_t{});
    default: return work(float{});
  }
}

template <typename T>
ttnn::Tensor from_vector(std::vector<T> values, const ttnn::Shape& shape, ttnn::DataType dtype, ttnn::Layout layout) {
  const tt::tt_metal::TensorLayout form(dtype, tt::tt_metal::PageConfig(layout), ttnn::MemoryConfig());
  return ttnn::Tensor::from_vector(std::move(values), tt::tt_metal::TensorSpec(shape, form));
}

[[maybe_unused]] ttnn::Tensor ones(const ttnn::Shape& shape, ttnn::DataType dtype, ttnn::Layout layout) {
  return with_host_type(dtype, [&]<typename T>(T) { return from_vector(std::vector<T>(shape.volume(), 1), shape, dtype, layout); });
}

// The elements are the end of an npy file.
template <typename T>
std::vector<T> read_npy(const std::string& name, size_t count) {
  std::vector<T> values(count);
  const auto size = static_cast<std::streamsize>(count * sizeof(T));
  const std::filesystem::path path = tensors_folder / (name + ".npy");
  std::ifstream file(path, std::ios::binary);
  if (!file.seekg(-size, std::ios::end).read(reinterpret_cast<char*>(values.data()), size))
    throw std::runtime_error("cannot read " + path.string());
  return values;
}

[[maybe_unused]] ttnn::Tensor load(const std::string& name, const ttnn::Shape& shape, ttnn::DataType dtype, ttnn::Layout layout) {
  return with_host_type(dtype, [&]<typename T>(T) { return from_vector(read_npy<T>(name, shape.volume()), shape, dtype, layout); });
}

@mesh_helpers@void save(const ttnn::Tensor& tensor, const std::filesystem::path& path, const Sizes& shape) {
  with_host_type(tensor.dtype(), [&]<typename T>(T) {
    const char* kind = std::is_floating_point_v<T> ? "<f" : std::is_signed_v<T> ? "<i" : "<u";
    std::string header = std::string("{'descr': '") + kind + std::to_string(sizeof(T)) + "', 'fortran_order': False, 'shape': (";
    for (const int size : shape) header += std::to_string(size) + ",";
    header += ")}";
    header.resize(245, ' ');
    const std::vector<T> values = tensor.to_vector<T>();
    std::ofstream file(path, std::ios::binary);
    file << std::string("\x93NUMPY\1\0\366\0", 10) << header << '\n';
    if (!file.write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)).flush())
      throw std::runtime_error("cannot write " + path.string());
  });
}

@helpers@// Uploads the weights, and evaluates what depends only on them.
Weights prepare([[maybe_unused]] ttnn::MeshDevice* device) {
  Weights weights;
@prepare@  return weights;
}

Tensors forward([[maybe_unused]] ttnn::MeshDevice* device, [[maybe_unused]] Weights& weights, [[maybe_unused]] Tensors& inputs) {
@signature@@forward@}

void run(ttnn::MeshDevice* device, const std::filesystem::path& folder) {
  const ttnn::CoreCoord grid = device->compute_with_storage_grid_size();
  if (device->arch() != tt::ARCH::@architecture@ || grid.x < @columns@ || grid.y < @rows@)
    throw std::runtime_error("This needs @columns@x@rows@ cores of @architecture@, and the card is another");
  Weights weights = prepare(device);
  const Tensors host_inputs = {
@host_inputs@  };
@memories@  Tensors inputs;
  for (size_t index = 0; index < host_inputs.size(); ++index)
    inputs.push_back(ttnn::operations::core::to_device(host_inputs[index], device, memories[index]));

  // The first call compiles the kernels.
  forward(device, weights, inputs);
@iteration@
  std::filesystem::create_directories(folder);
@saves@}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: main TENSORS_FOLDER OUTPUTS_FOLDER");
  tensors_folder = argv[1];
  const tt::tt_metal::DispatchCoreConfig dispatch{@dispatch_cores@};
@open@  run(device.get(), argv[2]);
@close@
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
)text";

constexpr std::string_view kCppPlain =
    R"text(  for (size_t index = 0; index < inputs.size(); ++index) ttnn::copy_to_device(host_inputs[index], inputs[index]);
  const Tensors outputs = forward(device, weights, inputs);
)text";

constexpr std::string_view kCppTraced =
    R"text(  const auto trace = ttnn::operations::trace::begin_trace_capture(device, std::nullopt);
  const Tensors outputs = forward(device, weights, inputs);
  ttnn::operations::trace::end_trace_capture(device, trace, std::nullopt);
  for (size_t index = 0; index < inputs.size(); ++index) ttnn::copy_to_device(host_inputs[index], inputs[index]);
  ttnn::operations::trace::execute_trace(device, trace, std::nullopt, true);
  ttnn::operations::trace::release_trace(device, trace);
)text";

constexpr std::string_view kBuild = R"text(# @mark@.
cmake_minimum_required(VERSION 3.24)
project(model LANGUAGES CXX)

find_package(TT-NN REQUIRED)
add_executable(main main.cpp)
target_compile_features(main PRIVATE cxx_std_20)
target_link_libraries(main PRIVATE TTNN::TTNN)
)text";

constexpr std::string_view kCppRun = R"text(#!/bin/sh
# @mark@. CMAKE_PREFIX_PATH names where TTNN is installed.
set -e
here=$(dirname -- "$0")
cmake -S "$here" -B "$here/build" -DCMAKE_BUILD_TYPE=Release
cmake --build "$here/build"
exec "$here/build/main" "$here/tensors" "${1:-$here/outputs}"
)text";

constexpr std::string_view kCppOnHost = R"text(ttnn::Tensor on_host(const ttnn::Tensor& tensor) {
  return from_vector(values_of<float>(tensor), tensor.logical_shape(), ttnn::DataType::FLOAT32, ttnn::Layout::ROW_MAJOR);
}

)text";

constexpr std::string_view kCppScaled =
    R"text(// Multiplies each output channel, on the host. `sizes` are the groups, their inputs and their outputs.
ttnn::Tensor scaled(const ttnn::Tensor& weights, const ttnn::Tensor& scale, const Sizes& sizes) {
  std::vector<float> values = values_of<float>(weights);
  const std::vector<float> factors = values_of<float>(scale);
  const size_t run = values.size() / sizes[0] / sizes[1] / sizes[2];
  for (size_t index = 0; index < values.size(); ++index)
    values[index] *= factors[index / run / sizes[2] / sizes[1] * sizes[2] + index / run % sizes[2]];
  return from_vector(std::move(values), weights.logical_shape(), ttnn::DataType::FLOAT32, ttnn::Layout::ROW_MAJOR);
}

)text";

constexpr std::string_view kCppAsMatrix = R"text(// A 1x1 convolution's weights, for a matmul.
ttnn::Tensor as_matrix(const ttnn::Tensor& weights, const ttnn::Shape& shape, ttnn::DataType dtype) {
  const std::vector<float> values = values_of<float>(weights);
  std::vector<float> matrix(values.size());
  for (size_t index = 0; index < values.size(); ++index)
    matrix[index % shape[2] * shape[3] + index / shape[2]] = values[index];
  return from_vector(std::move(matrix), shape, dtype, ttnn::Layout::TILE);
}

)text";

constexpr std::string_view kCppSliceAt =
    R"text(ttnn::Tensor slice_at(const ttnn::Tensor& tensor, const ttnn::Tensor& starts, Sizes ends, const Sizes& steps,
                      const ttnn::MemoryConfig& memory) {
  Sizes begins;
  for (const int start : values_of<int32_t>(starts)) {
    const int dim = static_cast<int>(begins.size());
    const int size = static_cast<int>(tensor.logical_shape()[dim]);
    begins.push_back(std::clamp(start < 0 ? start + size : start, 0, size - ends[dim]));
    ends[dim] += begins[dim];
  }
  return ttnn::slice<int>(tensor, begins, ends, steps, memory);
}

)text";

constexpr std::string_view kCppSplitUsers =
    R"text(std::array<ttnn::Tensor, 3> split_users(const ttnn::Tensor& rows, uint32_t heads, uint32_t kv_heads,
                                        const ttnn::MemoryConfig& shards, const ttnn::MemoryConfig& memory) {
  std::optional<std::array<ttnn::Tensor, 3>> outputs;
  const auto [query, key, value] =
      ttnn::experimental::nlp_create_qkv_heads_decode(rows, heads, kv_heads, outputs, true, std::nullopt, std::nullopt, shards);
  return {ttnn::to_memory_config(query, memory), ttnn::to_memory_config(key, memory), ttnn::to_memory_config(value, memory)};
}

)text";

constexpr std::string_view kCppJoinUsers =
    R"text(ttnn::Tensor join_users(const ttnn::Tensor& tensor, uint32_t heads, const ttnn::MemoryConfig& shards,
                        const ttnn::MemoryConfig& memory) {
  const ttnn::Tensor rows = ttnn::experimental::nlp_concat_heads_decode(ttnn::to_memory_config(tensor, shards), heads, std::nullopt);
  return ttnn::to_memory_config(rows, memory);
}

)text";

constexpr std::string_view kCppFirstPosition = R"text(uint32_t first_position(const ttnn::Tensor& tensor) {
  const std::vector<int32_t> positions = values_of<int32_t>(tensor);
  if (std::ranges::adjacent_find(positions, [](int32_t one, int32_t next) { return next != one + 1; }) != positions.end())
    throw std::runtime_error("TTNN writes a cache at consecutive positions, and these are not");
  return positions[0];
}

)text";

constexpr std::string_view kFirstTwo =
    R"text(std::pair<ttnn::Tensor, ttnn::Tensor> first_two(const Tensors& tensors) { return {tensors[0], tensors[1]}; }

)text";

constexpr std::string_view kChipHelpers = R"text(template <typename T>
std::vector<T> values_of(const ttnn::Tensor& tensor) { return tensor.to_vector<T>(); }

)text";

constexpr std::string_view kMeshIncludes = R"text(#include "tt-metalium/experimental/fabric/fabric.hpp"
#include "ttnn/distributed/api.hpp"
@collective_includes@)text";

constexpr std::string_view kCppMeshHelpers = R"text(const Sizes kMesh = {@mesh@};

template <typename T>
std::vector<T> values_of(const ttnn::Tensor& tensor) {
  const Tensors parts = ttnn::distributed::get_device_tensors(tensor);
  std::vector<T> first = parts[0].to_vector<T>();
  if (!std::ranges::all_of(parts, [&](const ttnn::Tensor& part) { return part.to_vector<T>() == first; }))
    throw std::runtime_error("TTNN takes this from the host, once for all chips, and theirs differ");
  return first;
}

size_t volume(const Sizes& shape) {
  size_t count = 1;
  for (const int size : shape) count *= size;
  return count;
}

ttnn::Shape shape_of(const Sizes& sizes) { return ttnn::Shape(ttsl::SmallVector<uint32_t>(sizes.begin(), sizes.end())); }

// One chip's part of a tensor. `dims` has, for each axis of the mesh, the dimension that it splits or -1.
struct Part {
  Part(const Sizes& whole, const Sizes& dims, int chip) : whole(whole), shape(whole), corner(whole.size(), 0) {
    for (const int axis : {0, 1}) {
      if (dims[axis] < 0) continue;
      shape[dims[axis]] /= kMesh[axis];
      corner[dims[axis]] += shape[dims[axis]] * (axis == 0 ? chip / kMesh[1] : chip % kMesh[1]);
    }
  }

  // Of one of its elements, in the whole.
  size_t place(size_t index) const {
    size_t at = 0;
    for (size_t dim = shape.size(), stride = 1; dim-- > 0; index /= shape[dim], stride *= whole[dim])
      at += (corner[dim] + index % shape[dim]) * stride;
    return at;
  }

  Sizes whole, shape, corner;
};

[[maybe_unused]] ttnn::Tensor load_split(const std::string& name, const Sizes& shape, ttnn::DataType dtype, ttnn::Layout layout, const Sizes& dims) {
  return with_host_type(dtype, [&]<typename T>(T) {
    const std::vector<T> whole = read_npy<T>(name, volume(shape));
    Tensors parts;
    for (int chip = 0; chip < @chips@; ++chip) {
      const Part part(shape, dims, chip);
      std::vector<T> values(volume(part.shape));
      for (size_t index = 0; index < values.size(); ++index) values[index] = whole[part.place(index)];
      parts.push_back(from_vector(std::move(values), shape_of(part.shape), dtype, layout));
    }
    return ttnn::distributed::from_host_shards(parts, ttnn::MeshShape(@mesh@), 0);
  });
}

ttnn::Tensor joined(const ttnn::Tensor& tensor, const Sizes& dims, const Sizes& shape) {
  return with_host_type(tensor.dtype(), [&]<typename T>(T) {
    const Tensors parts = ttnn::distributed::get_device_tensors(tensor);
    std::vector<T> whole(volume(shape));
    for (int chip = @chips@ - 1; chip >= 0; --chip) {
      const Part part(shape, dims, chip);
      const std::vector<T> values = parts[chip].to_vector<T>();
      for (size_t index = 0; index < values.size(); ++index) whole[part.place(index)] = values[index];
    }
    const ttnn::DataType dtype = std::is_floating_point_v<T> ? ttnn::DataType::FLOAT32 : tensor.dtype();
    return from_vector(std::move(whole), shape_of(shape), dtype, ttnn::Layout::ROW_MAJOR);
  });
}

)text";

constexpr std::string_view kCppOpenMesh =
    R"text(  tt::tt_fabric::SetFabricConfig(tt::tt_fabric::FabricConfig::@fabric@);
  const auto board = ttnn::distributed::open_mesh_device(ttnn::MeshShape(@board_mesh@), @l1_small@, @trace_region@, 1, dispatch);
  const auto device = board->num_devices() == @chips@ ? board : board->create_submesh(ttnn::MeshShape(@mesh@));
)text";

}  // namespace

Frame cpp_frame() {
  return {
      {{"main.cpp", kCppMain}, {"CMakeLists.txt", kBuild}, {"run", kCppRun}},
      {{"on_host(", kCppOnHost},
       {"scaled(", kCppScaled},
       {"as_matrix(", kCppAsMatrix},
       {"slice_at(", kCppSliceAt},
       {"split_users(", kCppSplitUsers},
       {"join_users(", kCppJoinUsers},
       {"first_position(", kCppFirstPosition},
       {"first_two(", kFirstTwo}},
      kCppPlain,
      kCppTraced,
      {{"mesh_includes", ""},
       {"mesh_helpers", kChipHelpers},
       {"open", "  const auto device = ttnn::device::open_mesh_device(0, @l1_small@, @trace_region@, 1, dispatch);\n"},
       {"close", "  ttnn::device::close_device(*device);"}},
      {{"mesh_includes", kMeshIncludes},
       {"mesh_helpers", kCppMeshHelpers},
       {"open", kCppOpenMesh},
       {"close", "  device->close();\n  ttnn::distributed::close_mesh_device(board);"}}};
}

}  // namespace tensim::compiler::codegen
