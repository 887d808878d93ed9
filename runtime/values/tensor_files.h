// Tensors in files: NumPy's npy and npz, and safetensors.
#pragma once

#include <filesystem>
#include <set>

#include "compiler/executable.h"

namespace tensim::runtime {

struct NamedArray {
  std::string name;
  kernels::HostArray array;
};

// The format is told by the contents. An npy file's one array is named arr_0. Throws an Error.
std::vector<NamedArray> read_tensors(const std::filesystem::path& path);

// For each name, the place of its array: that of the same name, or else arr_N, argN or input_N for the Nth name.
// Those that have a default may have none. Throws an Error that lists the others without an array. An array that is
// left over gets a note on standard error, or an Error if a default is used, since it may be that input under a wrong
// name.
std::vector<std::optional<size_t>> match_tensors(const std::vector<NamedArray>& arrays,
                                                 const std::vector<std::string>& names, const std::string& file,
                                                 const std::set<std::string>& with_default = {});

// One array for each argument, checked against its shape.
std::vector<kernels::HostArray> read_arguments(const std::filesystem::path& path,
                                               const compiler::Executable& executable);

// Throws an Error if `folder` could not be made or written to.
void check_output_folder(const std::filesystem::path& folder);
// Writes output_0.npy and so on.
void save_outputs(const std::filesystem::path& folder, std::span<const kernels::HostArray> outputs);

}  // namespace tensim::runtime
