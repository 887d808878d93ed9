// How a padded slice appears in reports.

#include "kernels/conv/padded_slice/op.h"
#include "kernels/core/description.h"

namespace tensim::kernels {

Description describe(const PaddedSlice& /*params*/, const DeviceOp& /*op*/) {
  return {"PaddedSlice",
          "",
          CheckedOn::Blackhole,
          {"padded_slice_reader_rm_interleaved_start_id", "padded_slice_reader_tiled_interleaved_start_id",
           "writer_unary_sharded", "writer_unary_sharded_padded_rm", "writer_unary_sharded_padded_tiled",
           "pack_untilize", "untilize", "pack_untilize_variable_num_blocks", "untilize_variable_num_blocks"}};
}

std::string approximation(const PaddedSlice& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
