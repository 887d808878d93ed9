// Between the objects of tensim.ttnn and the arguments of the binder.
#pragma once

#include "bindings.h"
#include "runtime/script/device.h"

namespace tensim {

// What a ttnn.MeshDevice and a ttnn.Tensor hold as `native`.
struct NativeDevice {
  std::shared_ptr<runtime::script::Device> device;
};
struct NativeTensor {
  runtime::script::TensorPtr tensor;
};

// For one call. It remembers the call's tensors and devices, so that a result that is one of them is the same object.
class ScriptArguments {
 public:
  // Throws an ArgumentError that says `name`, for an object that no function takes.
  kernels::Argument from_object(nanobind::handle object, std::string_view name, int depth = 0);
  [[nodiscard]] nanobind::object to_object(const kernels::Argument& argument) const;

  // The one that is an argument, or else that of the first tensor that has one. Null if there is none.
  [[nodiscard]] runtime::script::Device* device() const { return device_; }

 private:
  [[nodiscard]] bool is(nanobind::handle object, const char* type) const;
  runtime::script::Device* note_device(nanobind::handle device);
  kernels::Argument from_tensor(nanobind::handle object);
  [[nodiscard]] kernels::Argument from_enum(nanobind::handle object, std::string_view name) const;
  [[nodiscard]] nanobind::object to_tensor(const kernels::TensorRef& tensor) const;

  nanobind::module_ ttnn_ = nanobind::module_::import_("tensim.ttnn");
  std::map<const void*, nanobind::object> objects_;  // By the tensor or the device that each stands for.
  runtime::script::Device* device_ = nullptr;
};

}  // namespace tensim
