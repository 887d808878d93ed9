#include "runtime/plan/plan_board.h"

#include <nlohmann/json.hpp>

#include "runtime/device_profile/choose_board.h"
#include "sim/board/compute_grid.h"
#include "sim/board/mesh.h"

namespace tensim::runtime {
namespace {

constexpr int kDramChannelsOfP100 = 7;
constexpr int kCoresOfWormholeCard = 64;

const char* board_name(const compiler::PlanSystem& system) {
  const bool is_blackhole = system.architecture == "blackhole";
  const int chips = std::max(system.chips, system.mesh.chips());
  if (is_blackhole && chips == 1 && system.dram_channels == kDramChannelsOfP100) return "p100a";
  // The descriptor counts the chips, so more cores on a Wormhole only mean that fewer rows are harvested.
  return usual_board(is_blackhole, chips, is_blackhole ? system.grid.cores() : kCoresOfWormholeCard);
}

// A Galaxy is a torus only where it is cabled as one.
sim::Board with_rings(const sim::Board& board, const compiler::PlanSystem& system) {
  const sim::MeshFit fit = sim::fit_mesh(board, system.mesh);
  nlohmann::json wraps = nlohmann::json::array();
  bool lacks_one = false;
  for (const int axis : {0, 1}) {
    const int length = system.mesh.size(axis);
    if (!system.rings.at(axis) || length <= 2) continue;
    lacks_one |= !fit.closed.at(axis);
    for (const int cabled : {0, 1}) {
      if (board.mesh.shape.size(cabled) == length) wraps.push_back(cabled);
    }
  }
  if (!lacks_one || wraps.empty()) return board;
  nlohmann::json config = nlohmann::json::parse(board.config);
  config["mesh"]["wraps"] = wraps;
  return sim::parse_board(config.dump(), board.name);
}

}  // namespace

sim::Board board_of(const compiler::VendorPlan& plan, std::span<const sim::BoardChange> changes) {
  const compiler::PlanSystem& system = plan.system;
  if (system.architecture.empty()) return sim::load_board(board_name(system), changes);
  if (system.architecture != "wormhole_b0" && system.architecture != "blackhole") {
    throw Error("{} is for a {:.40} chip, for which there is no board. Give a board file with --device", plan.name,
                system.architecture);
  }
  const sim::Board board =
      sim::with_room_for(with_rings(sim::load_board(board_name(system), changes), system), system.grid);
  return sim::with_dispatch_cores(board, sim::dispatch_cores_for_grid(board));
}

}  // namespace tensim::runtime
