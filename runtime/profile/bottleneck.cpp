#include "runtime/profile/bottleneck.h"

#include <algorithm>
#include <array>

namespace tensim::runtime {
namespace {

const std::optional<sim::TimeSplit>& split_of(const sim::CoreStats& core, sim::Risc risc) {
  return core.riscs.at(static_cast<size_t>(risc));
}

}  // namespace

Utilization utilization(const sim::RunStats& stats) {
  using enum sim::Risc;
  if (stats.duration <= Cycles(0)) return {};
  Cycles compute;
  Cycles moving;
  for (const sim::CoreStats& core : stats.cores) {
    for (const sim::Risc risc : {Unpack, Math, Pack}) {
      if (const auto& split = split_of(core, risc)) compute = std::max(compute, split->busy);
    }
    for (const sim::Risc risc : {Brisc, Ncrisc}) {
      if (const auto& split = split_of(core, risc)) moving = std::max(moving, split->busy + split->waiting_for_noc);
    }
  }
  Cycles ethernet;
  for (const sim::ChipStats& chip : stats.chips)
    ethernet = std::max(ethernet, std::ranges::max(chip.ethernet, std::less<>()));
  return {.compute = compute / stats.duration,
          .dram = stats.busiest_bank / stats.duration,
          .link = stats.busiest_link / stats.duration,
          .data_mover = moving / stats.duration,
          .ethernet = ethernet / stats.duration};
}

Bound bound(const Utilization& shares, double kernel_ns, double gap_ns) {
  if (gap_ns > kernel_ns) return Bound::Dispatch;
  // Data movers also wait when DRAM or compute is the limit, so their share counts only if nothing is saturated.
  const double busiest = std::max({shares.compute, shares.dram, shares.link});
  if (shares.ethernet > 0 && busiest < std::max(kSaturated, shares.ethernet)) return Bound::Ethernet;
  if (busiest < kSaturated && shares.data_mover > busiest) return Bound::Noc;
  if (busiest == shares.compute) return Bound::Compute;
  return busiest == shares.dram ? Bound::Dram : Bound::Noc;
}

bool is_communication(const kernels::DeviceOp& op) { return op.traits().collective && !op.traits().overlaps_compute; }

double padding_waste(const kernels::DeviceOp& op) {
  double real = 0;
  double padded = 0;
  for (const auto* tensors : {&op.inputs, &op.outputs}) {
    for (const kernels::TensorSpec& tensor : *tensors) {
      real += static_cast<double>(tensor.volume());
      padded += static_cast<double>(tensor.padded_volume());
    }
  }
  return padded > 0 ? 1 - real / padded : 0;
}

std::optional<Cycles> risc_duration(const sim::RunStats& stats, sim::Risc risc) {
  std::optional<Cycles> start;
  Cycles end;
  for (const sim::CoreStats& core : stats.cores) {
    if (const auto& split = split_of(core, risc)) {
      start = std::min(start.value_or(split->start), split->start);
      end = std::max(end, split->end);
    }
  }
  return start ? std::optional(end - *start) : std::nullopt;
}

std::string_view to_string(Bound bound) {
  static constexpr std::array kNames = {"compute", "DRAM", "NoC", "dispatch", "fabric"};
  return kNames.at(static_cast<size_t>(bound));
}

}  // namespace tensim::runtime
