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

namespace {

std::map<const OpType*, std::array<PartialTraffic::Bytes, 2>>& partial_traffic() {
  static std::map<const OpType*, std::array<PartialTraffic::Bytes, 2>> registered;
  return registered;
}

std::optional<double> part_of(const DeviceOp& op, size_t side, size_t index) {
  const PartialTraffic::Bytes bytes = partial_traffic()[op.params.type()].at(side);
  return bytes != nullptr ? bytes(op, index) : std::nullopt;
}

}  // namespace

PartialTraffic::PartialTraffic(const OpType& type, Bytes read, Bytes written) {
  partial_traffic()[&type] = {read, written};
}
std::optional<double> PartialTraffic::to_read(const DeviceOp& op, size_t index) { return part_of(op, 0, index); }
std::optional<double> PartialTraffic::to_write(const DeviceOp& op, size_t index) { return part_of(op, 1, index); }

double unpadded_bytes(const TensorSpec& tensor) {
  return static_cast<double>(tensor.size().count) * static_cast<double>(tensor.volume()) /
         static_cast<double>(tensor.padded_volume());
}

Examples all_examples() {
  Examples all;
  boost::mp11::mp_for_each<AllFolders>(
      [&](const auto& op) { std::ranges::move(examples(op), std::back_inserter(all)); });
  return all;
}

}  // namespace tensim::kernels::testing
