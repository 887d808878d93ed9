// A client holds a buffer on each device for one value of a program, which runs on whole tensors.
#pragma once

#include "compiler/import/stablehlo/host_program.h"
#include "runtime/pjrt/objects.h"

namespace tensim::runtime::pjrt {

class Shards {
 public:
  // Without a mesh, every device holds it whole.
  Shards(const compiler::HostValue& value, MeshShape mesh);

  [[nodiscard]] const kernels::Shape& shape() const { return shape_; }  // Of each.
  [[nodiscard]] bool is_split() const { return shape_ != whole_; }

  // `parts` are by device.
  [[nodiscard]] std::vector<std::byte> join(std::span<const PJRT_Buffer::Held> parts) const;
  void split(std::span<const std::byte> whole, std::span<const PJRT_Buffer::Held> parts) const;

  // As XLA writes a sharding.
  [[nodiscard]] std::string text() const;

 private:
  // In the whole tensor's bytes.
  [[nodiscard]] int64_t offset(int device) const;
  [[nodiscard]] kernels::Shape strides(const kernels::Shape& shape) const;

  MeshShape mesh_;
  kernels::Sharding sharding_;
  bool swapped_;
  int64_t element_size_;
  kernels::Shape whole_;
  kernels::Shape shape_;
};

// A module with the program's signature and shardings, from which a client learns those that the compiler chose.
std::string signature_module(const compiler::HostProgram& program);

}  // namespace tensim::runtime::pjrt
