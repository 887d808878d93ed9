#include "tests/kernels/example.h"

#include "generated/all_ops.h"

namespace tensim::kernels::testing {

#define TENSIM_DECLARE(Op) Examples examples(const Op&);
TENSIM_FOR_EACH_FOLDER(TENSIM_DECLARE)
#undef TENSIM_DECLARE

std::vector<DeviceOp> Example::launches(const sim::Board& board) const {
  const auto* called = std::get_if<Call>(&call);
  return called != nullptr ? device_ops(*called, board) : std::vector{std::get<DeviceOp>(call)};
}

Examples all_examples() {
  Examples all;
  boost::mp11::mp_for_each<AllFolders>(
      [&](const auto& op) { std::ranges::move(examples(op), std::back_inserter(all)); });
  return all;
}

}  // namespace tensim::kernels::testing
