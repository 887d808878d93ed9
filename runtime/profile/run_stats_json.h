// The fields of sim::RunStats, listed so that it can be saved.
#pragma once

#include "base/described_json.h"
#include "kernels/core/tensor_spec.h"
#include "sim/statistics/run_stats.h"

namespace tensim::sim {
BOOST_DESCRIBE_STRUCT(TimeSplit, (), (start, end, busy, waiting_for_input, waiting_for_space, waiting_for_noc))
BOOST_DESCRIBE_STRUCT(CoreStats, (), (core, riscs, l1_used))
BOOST_DESCRIBE_STRUCT(TileCounts, (), (matmul, fpu, sfpu, packed))
BOOST_DESCRIBE_STRUCT(ChipStats, (), (duration, ethernet))
BOOST_DESCRIBE_STRUCT(RunStats, (),
                      (duration, cores, tiles, transfers, dram_read, dram_written, busiest_bank, busiest_link, chips,
                       idle_cores))
}  // namespace tensim::sim

namespace tensim {
template <>
inline constexpr bool kWrittenAsList<sim::TimeSplit> = true;
template <>
inline constexpr bool kWrittenAsList<LogicalCore> = true;
}  // namespace tensim
