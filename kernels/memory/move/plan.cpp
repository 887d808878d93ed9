// What a move launches, and how it appears in reports.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/memory/move/op.h"

namespace tensim::kernels {

Refusal refusal(const Move& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const Move& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const Move& /*params*/, const DeviceOp& /*op*/) {
  return {"Move",
          "",
          CheckedOn::Both,
          {"reader_unary_local_l1_copy_backwards", "reader_unary_start_id", "writer_unary_start_id",
           "reader_unary_interleaved_start_id", "writer_unary_interleaved_start_id",
           "reader_unary_stick_layout_interleaved_start_id", "writer_unary_stick_layout_interleaved_start_id"}};
}

std::string approximation(const Move& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
