// What holds an op back, judged from where its time went.
#pragma once

#include <optional>
#include <string_view>

#include "kernels/core/op.h"
#include "sim/statistics/run_stats.h"

namespace tensim::runtime {

BOOST_DEFINE_FIXED_ENUM_CLASS(Bound, uint8_t, Compute, Dram, Noc, Dispatch, Ethernet)

// A resource that is this busy is the limit, whatever else waits.
inline constexpr double kSaturated = 0.6;

// Shares of a kernel's duration, each for the busiest of its kind.
struct Utilization {
  double compute = 0;  // An unpack, math or pack processor.
  double dram = 0;     // A bank.
  double link = 0;
  double data_mover = 0;  // A reader or a writer, issuing transfers or waiting for them.
  double ethernet = 0;    // A link to another chip.
};

Utilization utilization(const sim::RunStats& stats);

// Dispatch if the wait before the kernel is longer than the kernel.
Bound bound(const Utilization& shares, double kernel_ns, double gap_ns);

// Whether the op does nothing but move data between chips, or sum it.
bool is_communication(const kernels::DeviceOp& op);

// The share of the operands' and results' elements that are padding.
double padding_waste(const kernels::DeviceOp& op);

// From the first start to the last end of one processor over all cores, as the device profiler counts it.
std::optional<Cycles> risc_duration(const sim::RunStats& stats, sim::Risc risc);

std::string_view to_string(Bound bound);  // "compute", "DRAM", "NoC", "dispatch" or "fabric"

}  // namespace tensim::runtime
