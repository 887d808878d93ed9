// What each family's `compute` is given. It returns floats unrounded and in any shape of the right size.
#pragma once

#include "kernels/values/computation.h"
#include "kernels/values/product.h"

namespace tensim::kernels {

struct Evaluation {
  const OpSpec& op;
  const CallDetails& details;
  std::span<const Values> inputs;
  Arithmetic arithmetic;
  int64_t first_query = 0;  // Its place in the sequence, where attention is split between chips.

  [[nodiscard]] const Values& input(size_t index) const { return inputs[index]; }
  [[nodiscard]] const Shape& output_shape() const { return op.outputs[0].shape; }
  // Unset words for the first output: integers of its type, or float32.
  [[nodiscard]] Values blank() const;
  [[nodiscard]] Multiplier multiplier() const;
  // An input in the first output's format.
  [[nodiscard]] Values converted(size_t index) const;
  [[nodiscard]] bool refuses_overflow(DataType dtype) const;
  // The word for an integer result. Throws an Error if it overflows and may not.
  [[nodiscard]] float integer_result(int64_t value, DataType dtype) const;
};

// Throws an Error unless the element is from 0 to `size` - 1.
int64_t index_at(const Values& indices, int64_t place, int64_t size);

// In place, on floats.
void activate(const Activation& activation, std::span<float> values);
void activate(const std::optional<Activation>& activation, Values& values);

Values compute(const Unary& params, const Evaluation& call);
Values compute(const Binary& params, const Evaluation& call);
Values compute(const Where& params, const Evaluation& call);
Values compute(const Matmul& params, const Evaluation& call);
Values compute(const Reduce& params, const Evaluation& call);
Values compute(const ArgMax& params, const Evaluation& call);
Values compute(const CumSum& params, const Evaluation& call);
std::vector<Values> compute(const TopK& params, const Evaluation& call);
Values compute(const Softmax& params, const Evaluation& call);
Values compute(const LayerNorm& params, const Evaluation& call);
Values compute(const GroupNorm& params, const Evaluation& call);
Values compute(const BatchNorm& params, const Evaluation& call);
Values compute(const Permute& params, const Evaluation& call);
Values compute(const Slice& params, const Evaluation& call);
Values compute(const Concat& params, const Evaluation& call);
Values compute(const Repeat& params, const Evaluation& call);
Values compute(const Pad& params, const Evaluation& call);
Values compute(const Embedding& params, const Evaluation& call);
Values compute(const Gather& params, const Evaluation& call);
Values compute(const Scatter& params, const Evaluation& call);
Values compute(const UpdateCache& params, const Evaluation& call);
Values compute(const FillCache& params, const Evaluation& call);
Values compute(const Conv2d& params, const Evaluation& call);
Values compute(const Pool2d& params, const Evaluation& call);
Values compute(const Upsample& params, const Evaluation& call);
Values compute(const Sdpa& params, const Evaluation& call);
Values compute(const SdpaDecode& params, const Evaluation& call);
std::vector<Values> compute(const CreateHeads& params, const Evaluation& call);
Values compute(const ConcatHeads& params, const Evaluation& call);
Values compute(const RotaryEmbedding& params, const Evaluation& call);

// [H, W, I / groups, O], so that each group's columns are one matrix. The zeros that TTNN pads with are left out.
Values prepare_conv_weights(const PrepareConvWeights& params, const Values& weights);

}  // namespace tensim::kernels
