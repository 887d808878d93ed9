// TTNN's .tensorbin files, as ttnn.dump_tensor writes them and TT-XLA exports a model's weights.
#pragma once

#include <filesystem>

#include "kernels/values/mesh_values.h"

namespace tensim::runtime::script {

struct TensorFile {
  kernels::TensorSpec spec;  // Of each chip's part, with the memory that it takes on a device.
  int chips = 1;
  kernels::MeshValues values;
};

// Without values it reads only the header. Throws an Error that names the file and the cause.
TensorFile read_tensor_file(const std::filesystem::path& path, bool with_values);
void write_tensor_file(const std::filesystem::path& path, const kernels::TensorSpec& spec,
                       const kernels::MeshValues& values, MeshShape mesh);

}  // namespace tensim::runtime::script
