// What a signature's binder makes its calls in: a TTNN script's device, or whatever else holds the tensors.
#pragma once

#include "kernels/core/ops.h"
#include "kernels/core/signature.h"
#include "kernels/values/mesh_values.h"

namespace tensim::kernels {

class Script {
 public:
  Script() = default;
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  virtual ~Script() = default;

  // How the device was opened.
  struct Device {
    const sim::Board* board = nullptr;
    MeshShape mesh;
    bool has_fabric = false;
    std::array<bool, 2> rings{};  // For each axis, whether the fabric closes it.
    bool has_small_l1 = false;
  };
  // Throws an Error if the function's tensors are on the host.
  [[nodiscard]] virtual Device device() const = 0;
  [[nodiscard]] const sim::Board& board() const { return *device().board; }

  // Each checks the call as TTNN would, and runs it. The operands are in the order of the op's names, and null where
  // one is absent. An op that works in place is given no outputs.
  std::vector<TensorRef> run_all(Params<CallType> params, const std::vector<TensorRef>& operands,
                                 std::vector<TensorSpec> outputs, ComputeConfig compute = {});
  TensorRef run(Params<CallType> params, const std::vector<TensorRef>& operands, TensorSpec output,
                ComputeConfig compute = {}) {
    return run_all(std::move(params), operands, {std::move(output)}, compute)[0];
  }

  // The same, into a tensor that exists, which may be one of the operands.
  TensorRef run_into(Params<CallType> params, const std::vector<TensorRef>& operands, const TensorRef& output);

  // Another function, with arguments by place, that gives one tensor.
  TensorRef call(std::string_view function, std::vector<Argument> arguments);

  // Says of the function's calls what only their arguments tell.
  virtual void approximate(std::string_view clause) = 0;

  // The same memory under another shape of the same volume.
  virtual TensorRef view(const TensorRef& tensor, Shape shape) = 0;
  // The same memory under a shape that counts more of its padding as elements, or fewer.
  virtual TensorRef view_of_padding(const TensorRef& tensor, Shape shape) = 0;
  // A kernel's runtime arguments, which the values take as a tensor of int32.
  virtual TensorRef numbers(const Shape& values, const TensorRef& beside) = 0;

  // A tensor that TTNN's host code fills and writes to the device. `make` is called only if values are computed.
  virtual TensorRef constant(const TensorSpec& spec, const std::function<Values()>& make) = 0;

  virtual TensorRef converted_on_host(const TensorRef& tensor, DataType dtype, Layout layout) = 0;
  // To DRAM, unless it is on the device.
  virtual TensorRef to_device(const TensorRef& tensor) = 0;
  virtual TensorRef prepared_weights(const TensorRef& weights, const PrepareConvWeights& how, TensorSpec spec) = 0;
  virtual void deallocate(const TensorRef& tensor) = 0;

  // For an op whose time depends on them. Empty where they are not computed, and in a trace, whose replays may differ.
  virtual MeshValues known_values(const TensorRef& /*tensor*/) { return {}; }
  // Such an op's kernels are the same whatever the values, so a trace may then hold the call without them.
  virtual void load_kernels(const Call& /*call*/) {}

 protected:
  // With one operand for each of the call's inputs.
  virtual std::vector<TensorRef> submit(const Call& call, const std::vector<TensorRef>& operands) = 0;
  virtual void submit_into(const Call& call, const std::vector<TensorRef>& operands, const TensorRef& output) = 0;
};

Call call_on(Params<CallType> params, const std::vector<TensorRef>& operands, std::vector<TensorSpec> outputs,
             ComputeConfig compute = {});

// Of those that are there.
std::vector<ShapeRef> shapes_of(const std::vector<TensorRef>& operands);

// How a result differs from an operand.
struct Changes {
  std::optional<Shape> shape;
  std::optional<DataType> dtype;
  std::optional<Layout> layout;
  std::optional<MemoryConfig> memory;  // A sharding that leaves its shards out takes the operand's.
};
TensorSpec like(const TensorRef& tensor, const Changes& changes = {});

// For an op that moves elements. Shards do not outlast a change of shape, unless they are given.
TensorSpec rearranged(const TensorRef& tensor, Shape shape, std::optional<MemoryConfig> memory);

// The compute config that the call was given, or else TTNN's own for such an op.
ComputeConfig compute_for(const Traits& traits, const Arguments& given, const Script& script,
                          bool fp32_dest_acc = false);

inline void require(bool holds, std::string_view rule) {
  if (!holds) throw Error("{}", rule);
}

}  // namespace tensim::kernels
