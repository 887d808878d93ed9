// One call of a TTNN function by a script: what the function's binder makes its Calls in.
#pragma once

#include "runtime/script/device.h"

namespace tensim::runtime::script {

// Every tensor that it is given must be a script::Tensor, and so is every one that it gives.
class FunctionCall final : public kernels::Script {
 public:
  // The device is null if the function's tensors are all on the host.
  FunctionCall(Caller caller, script::Device* device) : caller_(std::move(caller)), device_(device) {}

  [[nodiscard]] Script::Device device() const override { return needed_device().facts(); }
  void approximate(std::string_view clause) override { kernels::add_approximation(caller_.approximation, clause); }

  kernels::TensorRef view(const kernels::TensorRef& tensor, kernels::Shape shape) override;
  kernels::TensorRef view_of_padding(const kernels::TensorRef& tensor, kernels::Shape shape) override;
  kernels::TensorRef numbers(const kernels::Shape& values, const kernels::TensorRef& beside) override;

  kernels::TensorRef constant(const kernels::TensorSpec& spec, const std::function<kernels::Values()>& make) override;

  kernels::TensorRef converted_on_host(const kernels::TensorRef& tensor, kernels::DataType dtype,
                                       kernels::Layout layout) override;
  kernels::TensorRef to_device(const kernels::TensorRef& tensor) override;
  kernels::TensorRef prepared_weights(const kernels::TensorRef& weights, const kernels::PrepareConvWeights& how,
                                      kernels::TensorSpec spec) override;
  void deallocate(const kernels::TensorRef& tensor) override;

  kernels::MeshValues known_values(const kernels::TensorRef& tensor) override;
  void load_kernels(const kernels::Call& call) override { needed_device().load_kernels(call); }

 protected:
  std::vector<kernels::TensorRef> submit(const kernels::Call& call,
                                         const std::vector<kernels::TensorRef>& operands) override;
  void submit_into(const kernels::Call& call, const std::vector<kernels::TensorRef>& operands,
                   const kernels::TensorRef& output) override;

 private:
  [[nodiscard]] script::Device& needed_device() const;

  Caller caller_;
  script::Device* device_;
};

}  // namespace tensim::runtime::script
