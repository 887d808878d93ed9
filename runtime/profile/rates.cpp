#include "runtime/profile/rates.h"

namespace tensim::runtime {

Rates rates_of(const Profile& profile) {
  if (profile.total_ns <= 0) return {};
  const sim::Board board = board_of(profile);
  double products = 0;
  double phases = 0;
  double bytes = 0;
  for (const ProfiledOp& op : profile.ops) {
    const Simulation& simulation = profile.simulation_of(op);
    bytes += static_cast<double>((simulation.stats.dram_read + simulation.stats.dram_written).count);
    if (simulation.stats.tiles.matmul == 0 || simulation.spec.outputs.empty()) continue;
    const kernels::TensorSpec& result = simulation.spec.outputs[0];
    const double filled = static_cast<double>(result.volume()) / static_cast<double>(result.padded_volume());
    const double own = static_cast<double>(simulation.stats.tiles.matmul) * filled;
    products += own;
    phases += own * (static_cast<int>(simulation.spec.compute.fidelity) + 1);
  }
  constexpr double kFlopsOfProduct = 2.0 * kernels::kTileSide * kernels::kTileSide * kernels::kTileSide;
  const double seconds = profile.total_ns / 1e9;
  return {.flops_per_s = products * kFlopsOfProduct / seconds,
          .flops_share = board.to_ns(board.compute.matmul_phase * phases) / board.grid.cores() / profile.total_ns,
          .dram_bytes_per_s = bytes / seconds,
          .dram_share = bytes / board.dram_gb_per_s() / profile.total_ns};
}

}  // namespace tensim::runtime
