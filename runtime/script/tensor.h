// A script's tensors, on the host or on the device, and their ways between the two.
#pragma once

#include "compiler/executable.h"
#include "kernels/core/arguments.h"
#include "runtime/script/memory.h"

namespace tensim::runtime::script {

class Device;

// A buffer's elements. Views share them, and a trace writes them again.
struct Contents {
  compiler::TensorId id = 0;   // In the Recording, if they are on the device.
  kernels::MeshValues values;  // Empty until they are computed.
};

struct View {
  std::shared_ptr<Contents> contents;
  kernels::Shape stored;  // In which the contents are laid out.
  kernels::Shape shape;   // It may count more of their padding, or less.

  // Empty if the contents are.
  [[nodiscard]] kernels::MeshValues values() const;
};

View whole_view(Contents contents, const kernels::Shape& shape);

struct Tensor : kernels::TensorHandle {
  Tensor(kernels::TensorSpec spec, View view, int chips, std::shared_ptr<Device> device = nullptr,
         std::shared_ptr<Allocation> allocation = nullptr);

  View view;
  int chips;
  std::shared_ptr<Device> device;
  std::shared_ptr<Allocation> allocation;  // After the device, which must outlast it.

  [[nodiscard]] bool is_allocated() const { return !on_device || (allocation && allocation->is_live()); }
  // Unless it is forced, the memory stays for as long as another tensor shares it.
  void deallocate(bool force);
  // For an op that needs it there. Throws an Error if it is on the host, or deallocated.
  [[nodiscard]] Device& live_device() const;
  // As the host reads them. Empty for a script that computes no values.
  [[nodiscard]] kernels::MeshValues read(bool computes_values) const;
};
using TensorPtr = std::shared_ptr<Tensor>;

[[noreturn]] void refuse_host_tensor();

TensorPtr host_tensor(kernels::TensorSpec spec, kernels::MeshValues values, int chips);
// Another tensor in the same memory.
TensorPtr alias(const Tensor& tensor, kernels::TensorSpec spec, View view);
// The same, with the elements in the spec's shape.
TensorPtr alias(const Tensor& tensor, const kernels::TensorSpec& spec);

// One that is on a device stays as it is.
TensorPtr to_device(const TensorPtr& tensor, Device& device, const kernels::MemoryConfig& memory,
                    const compiler::Source& source);
TensorPtr from_device(const Tensor& tensor, bool computes_values);
void copy_to_device(const Tensor& from, const Tensor& to);

}  // namespace tensim::runtime::script
