// Arrays between Python and C++, without a copy.
#include "bindings.h"

namespace nb = nanobind;

namespace tensim {

using kernels::HostArray;
using kernels::HostType;

namespace {

nb::dlpack::dtype dlpack_type(HostType type) {
  using enum nb::dlpack::dtype_code;
  const auto code = type == HostType::Bool       ? Bool
                    : type == HostType::BFloat16 ? Bfloat
                    : is_float(type)             ? Float
                    : type >= HostType::UInt8    ? UInt
                                                 : Int;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * element_bytes(type)), 1};
}

}  // namespace

HostArray borrowed(const Given& array) {
  for (int index = 0; index <= static_cast<int>(HostType::Float64); ++index) {
    const auto type = static_cast<HostType>(index);
    if (dlpack_type(type) != array.dtype()) continue;
    return {{array.shape_ptr(), array.shape_ptr() + array.ndim()},
            type,
            {static_cast<const std::byte*>(array.data()), array.nbytes()}};
  }
  throw Error("a tensor's element type is not one that the device has");
}

std::vector<HostArray> borrowed(const std::vector<Given>& arrays) {
  std::vector<HostArray> all;
  all.reserve(arrays.size());
  for (const Given& array : arrays) all.push_back(borrowed(array));
  return all;
}

kernels::Values floats_of(const HostArray& array) {
  return upload(array, kernels::DataType::Float32, kernels::Rounding::None);
}

Returned to_numpy(HostArray array) {
  if (array.type == HostType::BFloat16) array = download(floats_of(array), HostType::Float32);
  using Owner = std::shared_ptr<const void>;
  const nb::capsule owner(new Owner(array.owner), [](void* held) noexcept { delete static_cast<Owner*>(held); });
  const std::vector<size_t> shape(array.shape.begin(), array.shape.end());
  return {
      const_cast<std::byte*>(array.bytes.data()), shape.size(), shape.data(), owner, nullptr, dlpack_type(array.type)};
}

std::vector<Returned> to_numpy(const std::vector<HostArray>& arrays) {
  std::vector<Returned> all;
  all.reserve(arrays.size());
  for (const HostArray& array : arrays) all.push_back(to_numpy(array));
  return all;
}

}  // namespace tensim
