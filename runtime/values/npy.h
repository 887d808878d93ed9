// NumPy's format for one array.
#pragma once

#include "kernels/values/host_array.h"

namespace tensim::runtime {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// Throws an Error that gives the cause, and no file name.
kernels::HostArray parse_npy(std::string contents);
std::string npy_contents(const kernels::HostArray& array);

// Throws an Error unless `bytes` is exactly the size of the array, whose shape may be absurd.
void check_size(const kernels::HostArray& array);

}  // namespace tensim::runtime
