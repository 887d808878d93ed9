// ttnn-visualizer's NoC timeline, version 1. A position is [chip, y, x], and times are cycles.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "runtime/simulate/replays.h"
#include "sim/noc/torus.h"
#include "viz/exports/exports.h"
#include "viz/op_words.h"
#include "viz/reports/json_text.h"
#include "viz/text.h"

namespace tensim::viz {
namespace {

using sim::Torus;

// About 100 MB, which a browser still opens.
constexpr int64_t kMostTransfers = 100'000;

Json position(NocCoord at) { return {0, at.y, at.x}; }
const char* noc_name(NocId noc) { return noc == NocId::Noc0 ? "NOC0" : "NOC1"; }
int64_t whole(Cycles time) { return std::llround(time.count); }

Json link_json(const Torus::LinkPlace& place) {
  static constexpr std::array kPorts = {"NOC0_EAST", "NOC0_SOUTH", "NOC0_IN", "NOC0_OUT",
                                        "NOC1_WEST", "NOC1_NORTH", "NOC1_IN", "NOC1_OUT"};
  return {0, place.at.y, place.at.x, kPorts.at(4 * static_cast<size_t>(place.noc) + place.port)};
}

Json transfer_json(const sim::Transfer& transfer, size_t id, const Torus& torus, const sim::Board& board) {
  static constexpr std::array kTypes = {"READ", "WRITE_", "WRITE_MULTICAST"};
  const Torus::LinkPlace first = torus.place_of(transfer.links.at(0));
  Json links = Json::array();
  Json ends = Json::array();
  for (const bool last : {false, true}) {
    for (const int link : transfer.links) {
      const Torus::LinkPlace place = torus.place_of(link);
      if ((place.port == Torus::Out) != last) continue;
      links.push_back(link_json(place));
      if (last) ends.push_back(position(place.at));
    }
  }
  const Json shared = {{"src", position(first.at)},
                       {"dst", ends},
                       {"start_cycle", whole(transfer.start)},
                       {"end_cycle", whole(transfer.end)}};
  Json segment = {{"device_id", 0},
                  {"noc_type", noc_name(first.noc)},
                  {"injection_rate", board.noc.link_rate.count},
                  {"links", links}};
  segment.update(shared);
  Json entry = {{"id", id},
                {"total_bytes", transfer.size.count},
                {"noc_event_type", kTypes.at(static_cast<size_t>(transfer.kind))},
                {"fabric_event_type", false},
                {"route", Json::array({segment})}};
  entry.update(shared);
  return entry;
}

double percent(double share) { return std::round(std::min(share, 1.0) * 1e4) / 100; }

// The share of the time that links between routers carry data. Demand is the same: a packet that waits asks for no
// link.
struct LinkUse {
  double mean = 0;
  double most = 0;
};

LinkUse link_use(const sim::Timeline& timeline, const Torus& torus, std::optional<NocId> noc, std::optional<int> step) {
  LinkUse use;
  for (int link = 0; link < torus.links(); ++link) {
    const Torus::LinkPlace place = torus.place_of(link);
    if (place.port >= Torus::In || place.noc != noc.value_or(place.noc)) continue;
    const double share = step ? timeline.links[link].at(*step) : timeline.links[link].mean();
    use.mean += share / (torus.nodes() * (noc ? 2 : 4));
    use.most = std::max(use.most, share);
  }
  return {percent(use.mean), percent(use.most)};
}

Json per_noc(const sim::Timeline& timeline, const Torus& torus, std::optional<int> step) {
  Json figures;
  for (const NocId noc : {NocId::Noc0, NocId::Noc1}) {
    const LinkUse use = link_use(timeline, torus, noc, step);
    figures[noc_name(noc)] = {
        {"avg_link_demand", use.mean}, {"avg_link_util", use.mean}, {"max_link_demand", use.most}};
  }
  return figures;
}

struct StepTraffic {
  std::vector<size_t> transfers;
  double multicast = 0;  // In percent of all links' time.
};

// A multicast's time on its links is counted in the step where it ends.
std::vector<StepTraffic> traffic_by_step(const sim::Timeline& timeline, const Torus& torus, const sim::Board& board) {
  std::vector<StepTraffic> steps(timeline.steps.count);
  const auto step_of = [&](Cycles time) {
    return std::min(static_cast<int>(time / timeline.steps.length), timeline.steps.count - 1);
  };
  for (size_t id = 0; id < timeline.transfers.size(); ++id) {
    const sim::Transfer& transfer = timeline.transfers[id];
    for (int step = step_of(transfer.start); step <= step_of(transfer.end); ++step) steps[step].transfers.push_back(id);
    if (transfer.kind != sim::TransferKind::Multicast) continue;
    const auto hops =
        std::ranges::count_if(transfer.links, [&](int link) { return torus.place_of(link).port < Torus::In; });
    steps[step_of(transfer.end)].multicast +=
        100 * ((transfer.size / board.noc.link_rate) * hops / (timeline.steps.length * 4 * torus.nodes()));
  }
  return steps;
}

Json step_json(const sim::Timeline& timeline, const Torus& torus, int step, const StepTraffic& traffic) {
  Json demand = Json::array();
  for (int link = 0; link < torus.links(); ++link) {
    if (timeline.links[link].at(step) <= 0) continue;
    demand.emplace_back(link_json(torus.place_of(link))).push_back(percent(timeline.links[link].at(step)));
  }
  const LinkUse use = link_use(timeline, torus, {}, step);
  return {{"start_cycle", whole(timeline.steps.length * step)},
          {"end_cycle", whole(timeline.steps.length * (step + 1))},
          {"active_transfers", traffic.transfers},
          {"link_demand", demand},
          {"avg_link_demand", use.mean},
          {"avg_link_util", use.mean},
          {"mcast_write_link_util", std::min(traffic.multicast, use.mean)},
          {"noc", per_noc(timeline, torus, step)}};
}

Json zones_json(const sim::Timeline& timeline, const sim::Board& board) {
  static constexpr std::array kProcessors = {"BRISC", "NCRISC", "TRISC_0", "TRISC_1", "TRISC_2"};
  const auto zone = [](const std::string& name, Cycles start, Cycles end, const Json& inner) -> Json {
    return {{"id", name}, {"start", whole(start)}, {"end", whole(end)}, {"zones", inner}};
  };
  Json all = Json::array();
  for (const sim::CoreTimeline& core : timeline.cores) {
    for (size_t risc = 0; risc < core.lanes.size(); ++risc) {
      const std::optional<sim::Lane>& lane = core.lanes[risc];
      if (!lane) continue;
      Json waits = Json::array();
      for (const sim::Wait& wait : lane->waits) {
        if (wait.end - wait.start >= timeline.steps.length)
          waits.push_back(
              zone(fmt::format("{}[{}]", wait_text(*lane, wait), waits.size()), wait.start, wait.end, Json::array()));
      }
      const Json kernel = zone(fmt::format("{}-KERNEL[0]", kProcessors.at(risc)), lane->start, lane->end, waits);
      all.push_back({{"core", position(board.position(core.core))},
                     {"proc", kProcessors.at(risc)},
                     {"zones", Json::array({kernel})}});
    }
  }
  return all;
}

bool has_timeline(const runtime::Simulation& simulation) {
  return simulation.stats.transfers > 0 && simulation.stats.transfers <= kMostTransfers;
}

}  // namespace

size_t costliest_op_with_noc_timeline(const runtime::Profile& profile) {
  return std::ranges::max_element(profile.ops, {},
                                  [&](const runtime::ProfiledOp& op) {
                                    return std::pair(has_timeline(profile.simulation_of(op)),
                                                     profile.simulation_of(op).kernel_ns);
                                  }) -
         profile.ops.begin();
}

std::string noc_timeline(const runtime::Profile& profile, size_t op) {
  const runtime::Simulation& simulation = profile.simulation_of(profile.ops.at(op));
  if (!has_timeline(simulation)) {
    throw Error("op {} makes {} transfers, and a NoC timeline holds 1 to {}. `tensim view` shows any op", op,
                count_text(simulation.stats.transfers), count_text(kMostTransfers));
  }
  sim::TimelineRequest request{.transfers = true};
  for (const sim::CoreStats& core : simulation.stats.cores) request.detailed_cores.push_back(core.core);
  const sim::Timeline timeline = runtime::record_op(profile, simulation, request).wait();
  const sim::Board board = runtime::board_of(profile);
  const Torus torus(board.noc_size);

  Json steps = Json::array();
  double multicast = 0;
  for (const StepTraffic& traffic : traffic_by_step(timeline, torus, board)) {
    steps.push_back(step_json(timeline, torus, static_cast<int>(steps.size()), traffic));
    multicast += traffic.multicast / timeline.steps.count;
  }
  const LinkUse use = link_use(timeline, torus, {}, {});
  const Bytes moved = simulation.stats.dram_read + simulation.stats.dram_written;
  const Json common = {
      {"version", "1.0.0"},
      {"arch", board.architecture},
      {"mesh_device", board.name},
      {"congestion_model_name", "tensim"},
      {"cycles_per_timestep", whole(timeline.steps.length)},
      {"num_rows", board.noc_size.y},
      {"num_cols", board.noc_size.x},
      {"dram_bw_util", percent(static_cast<double>(moved.count) / simulation.kernel_ns / board.dram_gb_per_s())},
      {"link_util", use.mean},
      {"link_demand", use.mean},
      {"max_link_demand", use.most},
      {"mcast_write_link_util", multicast},
      {"noc", per_noc(timeline, torus, {})}};
  const auto text = [](const Json& value) { return value.dump(-1, ' ', true, Json::error_handler_t::replace); };
  // One at a time, because as a tree they would take ten times the memory.
  std::string transfers;
  for (size_t id = 0; id < timeline.transfers.size(); ++id)
    transfers += (id == 0 ? "" : ",") + text(transfer_json(timeline.transfers[id], id, torus, board));
  return fmt::format(
      R"({{"common_info":{},"chips":{{"0":[0,0,0,0]}},"noc_transfers":[{}],"timestep_data":{},"zones":{}}})"
      "\n",
      text(common), transfers, text(steps), text(zones_json(timeline, board)));
}

}  // namespace tensim::viz
