// What argmax takes, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/reduction/arg_max/op.h"

namespace tensim::kernels {
namespace {

// For each result, the first core goes through what all the cores found. So with several results to a page, TTNN takes
// about the square root of a row's size. The rule is inferred from its launches.
std::optional<int64_t> most_cores(const TensorSpec& input, const TensorSpec& result) {
  if (input.tiled() || result.dim(-1) == 1) return std::nullopt;
  int64_t cores = 1;
  while (Bytes(8) * (cores * cores) < input.page_size()) cores *= 2;
  return cores;
}

}  // namespace

Refusal refusal(const ArgMax& params, const Call& call) {
  const TensorSpec& input = call.input(ArgMax::Input);
  if (is_block_float(input.dtype)) return "argmax takes no block formats";
  if (is_integer(input.dtype) && input.tiled()) return "integers must be row-major";
  if (input.sharded()) return "the input must be interleaved";
  return input.tiled() && !params.dim && !input.shape.empty() ? "a tiled input needs a dim" : nullptr;
}

std::optional<std::string> integer_refusal(const ArgMax& params, const Call& call) {
  const TensorSpec& input = call.input(ArgMax::Input);
  const bool along_rows = !params.dim || *params.dim + 1 >= std::ssize(input.shape);
  return unless_taken(call, input.dtype != DataType::UInt8 && along_rows);
}

// Row-major tensors have kernels only for their width and for the whole.
void expand(const ArgMax& params, Expansion& expansion) {
  TensorSpec input = expansion.input();
  const auto rank = static_cast<int>(input.shape.size());
  if (params.dim) check_dim(input, *params.dim);
  if (!params.dim) input = expansion.to_layout(input, Layout::RowMajor);
  if (params.dim && *params.dim + 1 < rank) input = expansion.to_layout(input, Layout::Tile);
  TensorSpec result = with_layout(expansion.output(), Layout::RowMajor);
  if (params.dim && *params.dim + 2 < rank) {
    result = with_layout(with_shape(result, input.shape), Layout::Tile);
    result.shape[*params.dim] = 1;
  }
  expansion.launch(ArgMax{.dim = params.dim, .cores = most_cores(input, result), .two_readers = !input.tiled()},
                   {input}, result);
  expansion.deliver(expansion.to_layout(result, Layout::RowMajor));
}

Description describe(const ArgMax& params, const DeviceOp& op) {
  const TensorSpec& input = op.inputs[0];
  if (op.outputs[0].tiled())
    return {"ArgMaxNC", "", CheckedOn::Neither, {"reader_argmax_nc", "argmax_nc_compute", "writer_argmax_nc"}};
  if (input.tiled())
    return {"ArgMax", "tiles", CheckedOn::Blackhole, {"reader_argmax_tile_layout", "reader_argmax_tile_layout_h"}};
  Description description{"ArgMax", "", CheckedOn::Blackhole, {"reader_argmax_interleaved_multicore"}};
  if (params.cores == 1)
    description.kernels.insert(description.kernels.end(),
                               {"reader_argmax_interleaved", "reader_argmax_interleaved_metal2"});
  return description;
}

std::string approximation(const ArgMax& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
