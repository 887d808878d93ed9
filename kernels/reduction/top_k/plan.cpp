// The results of a top-k or a sort, what it refuses, and its names.

#include <bit>

#include "kernels/core/description.h"
#include "kernels/core/rules.h"
#include "kernels/reduction/top_k/op.h"

namespace tensim::kernels {

Shape top_k_shape(ShapeRef input, int64_t dim, std::optional<int64_t> k) {
  Shape shape = copy_of(input);
  int64_t& size = shape[axis_of(input, dim)];
  if (k && (*k < 1 || *k > size)) throw Error("cannot take {} of {} elements", *k, size);
  size = k.value_or(size);
  return shape;
}

DataType sort_index_type(const TensorSpec& input, int dim, bool sorts) {
  const auto length = static_cast<uint64_t>(round_up(input.dim(dim), kTileSide));
  const bool is_wide = input.dtype == DataType::Float32 || (sorts && input.dtype == DataType::UInt16) ||
                       (sorts ? std::bit_ceil(length) : length) > UINT16_MAX;
  return is_wide ? DataType::UInt32 : DataType::UInt16;
}

Refusal refusal(const TopK& params, const Call& call) {
  const TensorSpec& input = call.input(TopK::Input);
  if (params.sorts) {
    const int64_t length = input.dim(params.dim);
    return !input.tiled() && length > 1 && length <= 16 ? "row-major rows to sort need over 16 elements" : nullptr;
  }
  if (!input.tiled()) return "the input must be tiled";
  return input.sharded() ? "the input must be interleaved" : nullptr;
}

// ttnn.sort takes uint16, and ttnn.topk does not.
std::optional<std::string> integer_refusal(const TopK& params, const Call& call) {
  return unless_taken(call, params.sorts && call.input(TopK::Input).dtype == DataType::UInt16);
}

Description describe(const TopK& params, const DeviceOp& /*op*/) {
  if (params.cores_per_row == 1)
    return {"TopK", "", CheckedOn::Blackhole, {"reader_create_index_tensor", "topk", "writer_binary_interleaved"}};
  return {"TopK",
          "rows split",
          CheckedOn::Blackhole,
          {"reader_create_index_local_topk", "reader_read_index_local_topk", "topk_local", "writer_local_topk",
           "reader_final_topk", "topk_final", "writer_final_topk"}};
}

std::string approximation(const TopK& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
