// What argmax takes, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/reduction/arg_max/op.h"

namespace tensim::kernels {

Refusal refusal(const ArgMax& /*params*/, const Call& call) {
  const TensorSpec& input = call.input(ArgMax::Input);
  if (is_block_float(input.dtype)) return "argmax takes no block formats";
  return is_integer(input.dtype) && input.tiled() ? "integers must be row-major" : nullptr;
}

std::optional<std::string> integer_refusal(const ArgMax& params, const Call& call) {
  const TensorSpec& input = call.input(ArgMax::Input);
  const bool along_rows = !params.dim || *params.dim + 1 >= std::ssize(input.shape);
  return unless_taken(call, input.dtype != DataType::UInt8 && along_rows);
}

void expand(const ArgMax& params, Expansion& expansion) {
  TensorSpec input = expansion.input();
  const int last = std::max(static_cast<int>(input.shape.size()) - 1, 0);
  if (params.dim) check_dim(input, *params.dim);
  if (params.dim && *params.dim != last) input = expansion.swap_dims(input, *params.dim, last);
  input = expansion.to_layout(input, Layout::RowMajor);
  const Shape shape = params.dim ? Shape(input.shape.begin(), input.shape.begin() + last) : Shape{};
  const TensorSpec result = with_shape(with_layout(expansion.output(), Layout::RowMajor), shape);
  expansion.deliver(expansion.launch(ArgMax{params.dim ? std::optional(last) : std::nullopt}, {input}, result));
}

Description describe(const ArgMax& /*params*/, const DeviceOp& /*op*/) { return {"ArgMax"}; }

std::string approximation(const ArgMax& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
