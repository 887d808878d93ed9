// What a tilize takes, and its one launch.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/layout/row_blocks.h"
#include "kernels/layout/tilize/op.h"

namespace tensim::kernels {

Refusal refusal(const Tilize& /*params*/, const Call& /*call*/) { return nullptr; }

std::optional<std::string> integer_refusal(const Tilize& /*params*/, const Call& call) {
  return unless_taken(call, call.input(Tilize::Input).dtype != DataType::UInt8 || is_whole_tiles(call.outputs[0]));
}

void expand(const Tilize& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const Tilize& /*params*/, const DeviceOp& op) {
  if (changes_padding(op)) return {"TilizeWithValPadding", "", CheckedOn::Both};
  return {"Tilize", "", CheckedOn::Blackhole};
}

std::string approximation(const Tilize& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
