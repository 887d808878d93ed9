#include "runtime/pjrt/shards.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "kernels/values/strided.h"

namespace tensim::runtime::pjrt {

using kernels::Shape;

Shards::Shards(const compiler::HostValue& value, MeshShape mesh)
    : mesh_(mesh),
      sharding_(value.declared.sharding),
      swapped_(value.swapped),
      element_size_(element_bytes(value.declared.type)),
      whole_(value.declared.shape),
      shape_(kernels::local_shape(whole_, mesh, sharding_)) {}

Shape Shards::strides(const Shape& shape) const {
  Shape all = kernels::strides_of(shape);
  for (int64_t& stride : all) stride *= element_size_;
  return all;
}

int64_t Shards::offset(int device) const {
  int64_t total = 0;
  for (const int axis : {0, 1}) {
    const int dim = sharding_.at(axis);
    const bool is_outer = sharding_[0] == sharding_[1] && axis == (swapped_ ? 1 : 0);
    if (dim >= 0)
      total +=
          mesh_.position(device, axis) * shape_[dim] * (is_outer ? mesh_.size(1 - axis) : 1) * strides(whole_)[dim];
  }
  return total;
}

std::vector<std::byte> Shards::join(std::span<const PJRT_Buffer::Held> parts) const {
  std::vector<std::byte> whole(kernels::volume(whole_) * element_size_);
  for (int device = 0; device < mesh_.chips(); ++device)
    copy_elements(shape_, element_size_, parts[device]->bytes.data(), strides(shape_), whole.data() + offset(device),
                  strides(whole_));
  return whole;
}

void Shards::split(std::span<const std::byte> whole, std::span<const PJRT_Buffer::Held> parts) const {
  for (int device = 0; device < mesh_.chips(); ++device) {
    std::vector<std::byte>& bytes = parts[device]->bytes;
    bytes.resize(kernels::volume(shape_) * element_size_);
    copy_elements(shape_, element_size_, whole.data() + offset(device), strides(whole_), bytes.data(), strides(shape_));
  }
}

// The devices are listed in the order of their parts, and those that hold the same one come together.
std::string Shards::text() const {
  if (!is_split()) return "{replicated}";
  Shape tiles;
  for (size_t dim = 0; dim < whole_.size(); ++dim) tiles.push_back(shape_[dim] == 0 ? 1 : whole_[dim] / shape_[dim]);
  const int64_t copies = mesh_.chips() / kernels::volume(tiles);
  if (copies > 1) tiles.push_back(copies);
  std::vector<int> devices(mesh_.chips());
  std::iota(devices.begin(), devices.end(), 0);
  std::ranges::stable_sort(devices, {}, [&](int device) { return offset(device); });
  return fmt::format("{{devices=[{}]{}{}}}", fmt::join(tiles, ","), fmt::join(devices, ","),
                     copies > 1 ? " last_tile_dim_replicate" : "");
}

std::string signature_module(const compiler::HostProgram& program) {
  static constexpr std::array kTypes = {"i1",   "i8",   "i16", "i32",  "i64", "ui8", "ui16",
                                        "ui32", "ui64", "f16", "bf16", "f32", "f64"};
  const auto type_of = [&](const compiler::HostValue& value) {
    const Shape shape = Shards(value, program.mesh).shape();
    return fmt::format("tensor<{}{}{}>", fmt::join(shape, "x"), shape.empty() ? "" : "x",
                       kTypes.at(static_cast<size_t>(value.declared.type)));
  };
  std::vector<std::string> arguments;
  std::vector<std::string> argument_shardings;
  for (const compiler::HostValue& argument : program.arguments) {
    arguments.push_back(fmt::format("%arg{}: {}", arguments.size(), type_of(argument)));
    argument_shardings.push_back('"' + Shards(argument, program.mesh).text() + '"');
  }
  std::string body;
  std::vector<std::string> results;
  std::vector<std::string> types;
  std::vector<std::string> shardings;
  for (const compiler::HostValue& result : program.results) {
    body += fmt::format("{} = stablehlo.custom_call @tensim() : () -> {}\n",
                        results.emplace_back(fmt::format("%{}", results.size())), types.emplace_back(type_of(result)));
    shardings.push_back(Shards(result, program.mesh).text());
  }
  return fmt::format(
      R"(module attributes {{mhlo.spmd_parameters_shardings = [{0}], mhlo.spmd_output_sharding = "{1}"}} {{
func.func @main({2}) -> ({3}) {{
{4}"func.return"({5}) : ({3}) -> ()
}}
}})",
      fmt::join(argument_shardings, ", "),
      shardings.size() == 1 ? shardings[0] : fmt::format("{{{}}}", fmt::join(shardings, ", ")),
      fmt::join(arguments, ", "), fmt::join(types, ", "), body, fmt::join(results, ", "));
}

}  // namespace tensim::runtime::pjrt
