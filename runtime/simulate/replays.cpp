#include "runtime/simulate/replays.h"

#include <algorithm>
#include <cmath>

#include "runtime/profile/profile_json.h"
#include "runtime/simulate/run.h"

namespace tensim::sim {
BOOST_DESCRIBE_ENUM(Waiting, Input, Space, Barrier, Semaphore)
BOOST_DESCRIBE_ENUM(TransferKind, Read, Write, Multicast)
BOOST_DESCRIBE_STRUCT(Steps, (), (length, count))
BOOST_DESCRIBE_STRUCT(Load, (), (shares))
BOOST_DESCRIBE_STRUCT(Wait, (), (start, end, cause, name))
BOOST_DESCRIBE_STRUCT(Lane, (), (start, end, running, waiting, waits, names))
BOOST_DESCRIBE_STRUCT(BufferLevel, (), (time, filled))
BOOST_DESCRIBE_STRUCT(BufferTimeline, (), (name, pages, page_size, levels))
BOOST_DESCRIBE_STRUCT(L1Occupant, (), (name, address, size, is_tensor))
BOOST_DESCRIBE_STRUCT(CoreTimeline, (), (core, detailed, lanes, buffers, l1))
BOOST_DESCRIBE_STRUCT(Transfer, (), (kind, size, start, end, links))
BOOST_DESCRIBE_STRUCT(Timeline, (), (steps, duration, end, cores, links, bank_reads, bank_writes, transfers))
}  // namespace tensim::sim

namespace tensim::compiler {
BOOST_DESCRIBE_STRUCT(FusionDecision, (), (fusion, source, refusal))
BOOST_DESCRIBE_STRUCT(FusionSaving, (), (fusion, ns))
BOOST_DESCRIBE_STRUCT(Alternative, (), (text, kernel_ns, with_moves_ns, pin))
BOOST_DESCRIBE_STRUCT(PlacementDecision, (), (id, source, fidelity, chosen, runners_up, remark, memories))
BOOST_DESCRIBE_STRUCT(L1Block, (), (tensor, address, size, first, last))
BOOST_DESCRIBE_STRUCT(L1Plan, (), (blocks, scratch, peak, peak_step))
BOOST_DESCRIBE_STRUCT(Decisions, (), (fusions, savings, placements, l1))
}  // namespace tensim::compiler

namespace tensim {
template <>
inline constexpr bool kWrittenAsList<sim::Wait> = true;
template <>
inline constexpr bool kWrittenAsList<sim::BufferLevel> = true;
template <>
inline constexpr bool kWrittenAsList<sim::Transfer> = true;
}  // namespace tensim

namespace tensim::runtime {

template <typename Result>
Pending<Result>::Pending(const std::function<Result()>& task)
    : job_([&] {
        std::string bytes;
        nlohmann::json::to_cbor(encode(task()), bytes);
        return bytes;
      }) {}

template <typename Result>
Result Pending<Result>::wait() {
  const TaskResult finished = job_.wait();
  if (!finished.succeeded) throw Error("{}", finished.text);
  Result result;
  decode(nlohmann::json::from_cbor(finished.text), result);
  return result;
}

template class Pending<sim::Timeline>;
template class Pending<compiler::Decisions>;
template class Pending<Profile>;

namespace {

// In whole cycles, which ttnn-visualizer needs.
sim::Steps steps_until(Cycles end) {
  constexpr double kMostSteps = 200;
  const double length = std::max(std::ceil(end.count / kMostSteps), 1.0);
  return {Cycles(length), std::max(static_cast<int>(std::ceil(end.count / length)), 1)};
}

const compiler::GraphText& graph_of(const Profile& profile) {
  if (!profile.graph) throw Error("this profile does not hold its model's graph, so it cannot be compiled again");
  return *profile.graph;
}

}  // namespace

Pending<sim::Timeline> record_op(const Profile& profile, const Simulation& simulation, sim::TimelineRequest request) {
  return Pending<sim::Timeline>([&] {
    const sim::Board board = board_of(profile);
    Cycles end;
    for (const sim::CoreStats& core : simulation.stats.cores) {
      for (const std::optional<sim::TimeSplit>& split : core.riscs) end = std::max(end, split ? split->end : end);
    }
    request.steps = steps_until(end);
    sim::Timeline timeline = kernels::record(simulation.spec, board, request);
    if (timeline.end == end) return timeline;
    // That was another chip of the mesh, or another version of the simulator.
    request.steps = steps_until(timeline.end);
    return kernels::record(simulation.spec, board, request);
  });
}

Pending<compiler::Decisions> explain_again(const Profile& profile) {
  return Pending<compiler::Decisions>([&] {
    Simulations simulations(board_of(profile), {}, /*exact=*/false);
    const compiler::Timing timing = simulations.timing(profile.traced, /*explaining=*/true);
    return compiler::compile(graph_of(profile), simulations.board(), profile.options, timing).decisions;
  });
}

Pending<Profile> run_again(const Profile& profile, const std::vector<compiler::Override>& overrides) {
  return Pending<Profile>([&] {
    Simulations simulations(board_of(profile), {}, /*exact=*/false);
    RunOptions options{.compile = profile.options, .traced = profile.traced, .first_iteration = false};
    options.compile.overrides = overrides;
    Profile again = run(
        compiler::compile(graph_of(profile), simulations.board(), options.compile, simulations.timing(options.traced)),
        simulations, options);
    again.model = profile.model;
    again.host_ops = profile.host_ops;
    return again;
  });
}

std::vector<compiler::Override> with_pin(std::vector<compiler::Override> overrides, const compiler::Override& pin) {
  for (compiler::Override& earlier : overrides) {
    if (earlier.match == pin.match) earlier.unpin_placement();
  }
  std::erase_if(overrides, [](const compiler::Override& each) {
    return !(each.pins_placement() || each.dtype || each.weight_dtype || each.fidelity || each.fp32_dest_acc ||
             each.kernel);
  });
  overrides.push_back(pin);
  return overrides;
}

}  // namespace tensim::runtime
