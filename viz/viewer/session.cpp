#include "viz/viewer/session.h"

#include <cmath>

#include "base/error.h"

namespace tensim::viz {
namespace {

template <typename Result>
void collect(Awaited<Result>& awaited) {
  if (!awaited.pending || !awaited.pending->done()) return;
  try {
    awaited.result = std::make_shared<Result>(awaited.pending->wait());
  } catch (const Error& error) {
    awaited.fault = error.what();
  }
  awaited.pending.reset();
}

LogicalCore last_to_finish(const sim::RunStats& stats) {
  const auto end_of = [](const sim::CoreStats& core) {
    Cycles end;
    for (const std::optional<sim::TimeSplit>& split : core.riscs) end = std::max(end, split ? split->end : end);
    return std::pair(core.riscs.back().has_value(), end.count);
  };
  return stats.cores.empty() ? LogicalCore() : std::ranges::max(stats.cores, {}, end_of).core;
}

size_t costliest_in_all(const Run& run) {
  const auto cost = [&](const Run::Launches& each) {
    return static_cast<double>(each.calls) * run.simulation(each.first).kernel_ns;
  };
  return std::ranges::max(run.launches, {}, cost).first;
}

size_t furthest_off(const analysis::Comparison& comparison) {
  const auto error = [](const analysis::ComparedRow& row) {
    return row.scored() ? std::abs(*row.simulated_ns - *row.measured.kernel_ns) : -1;
  };
  return std::ranges::max_element(comparison.rows, {}, error)->op.value_or(0);
}

// The op of `to` that is most like one of `from`.
size_t counterpart(const Run& from, size_t op, const Run& to) {
  const runtime::ProfiledOp& wanted = from.profile.ops[op];
  const auto likeness = [&](const runtime::ProfiledOp& other) {
    const runtime::Simulation& simulation = to.profile.simulation_of(other);
    return std::tuple(other.id == wanted.id, other.source.name == wanted.source.name,
                      simulation.name == from.simulation(op).name, simulation.kernel_ns);
  };
  return std::ranges::max_element(to.profile.ops, {}, likeness) - to.profile.ops.begin();
}

}  // namespace

Session::Session(ViewRequest request)
    : comparison(std::move(request.comparison)), colouring(request.options.colouring), moment(request.options.moment) {
  for (NamedProfile& named : request.profiles) runs_.push_back(std::make_shared<Run>(std::move(named)));
  const ViewOptions& options = request.options;
  panel = options.panel.value_or(comparison ? Panel::Measured : runs_.size() > 1 ? Panel::Compare : Panel::Chip);
  run_view = TimeView(run().profile.total_ns);
  op_ = options.op   ? find_op(run().profile, *options.op)
        : comparison ? furthest_off(*comparison)
                     : costliest_in_all(run());
  core_ = options.core.value_or(last_to_finish(simulation().stats));
  const GridSize grid = run().profile.board.grid;
  if (options.core && !CoreRange{{}, {grid.x - 1, grid.y - 1}}.contains(core_))
    throw Error("there is no core {},{}: the grid is {}x{}, counted from 0", core_.x, core_.y, grid.x, grid.y);
  chip_ = options.chip;
  if (const MeshShape mesh = run().profile.mesh; chip_ >= mesh.chips())
    throw Error("there is no chip {}: the mesh is {}, counted from 0", chip_, to_string(mesh));
  record();
}

void Session::update(double seconds) {
  constexpr double kPlayingSeconds = 8;
  collect(timeline);
  collect(decisions);
  if (what_if_ && what_if_->done()) take_what_if();
  if (playing && timeline.result) moment = std::fmod(moment.value_or(0) + seconds / kPlayingSeconds, 1);
  if (panel == Panel::Decisions && !decisions.pending && !decisions.result && decisions.fault.empty())
    decisions.pending = runtime::explain_again(run().profile);
}

void Session::record() {
  timeline.fault.clear();
  const kernels::ChipGroup* group = group_of(simulation().spec);
  timeline.pending = runtime::record_op(
      run().profile, simulation(),
      {.detailed_cores = {core_}, .position = group != nullptr ? group->mesh.position(chip_, group->axis) : 0});
}

void Session::show(size_t run) {
  if (run == shown_) return;
  op_ = counterpart(*runs_[shown_], op_, *runs_[run]);
  shown_ = run;
  chip_ = std::min(chip_, runs_[run]->profile.mesh.chips() - 1);
  run_view = TimeView(runs_[run]->profile.total_ns);
  core_ = last_to_finish(simulation().stats);
  decisions = {};
  timeline = {};
  what_if_.reset();
  pin_fault.clear();
  record();
}

void Session::select_op(size_t op) {
  const size_t before = launch().simulation;
  if (std::exchange(op_, op) != op) pin_fault.clear();
  run_view.reveal(launch().start_ns);
  if (launch().simulation == before) return;
  if (std::ranges::count(simulation().stats.cores, core_, &sim::CoreStats::core) == 0)
    core_ = last_to_finish(simulation().stats);
  timeline = {};
  record();
}

void Session::select_core(LogicalCore core) {
  const GridSize grid = run().profile.board.grid;
  core = {std::clamp(core.x, 0, grid.x - 1), std::clamp(core.y, 0, grid.y - 1)};
  if (std::exchange(core_, core) != core) record();
}

void Session::select_chip(int chip) {
  chip = std::clamp(chip, 0, run().profile.mesh.chips() - 1);
  if (std::exchange(chip_, chip) != chip) record();
}

std::optional<int> Session::step() const {
  if (!moment || !timeline.result) return std::nullopt;
  const int count = timeline.result->steps.count;
  return std::clamp(static_cast<int>(*moment * count), 0, count - 1);
}

void Session::move_by(int steps) {
  if (!timeline.result) return;
  const int count = timeline.result->steps.count;
  moment = (std::clamp(step().value_or(-1) + steps, 0, count - 1) + 0.5) / count;
  playing = false;
}

const sim::CoreTimeline* Session::core_timeline(LogicalCore core) const {
  if (!timeline.result) return nullptr;
  const auto found = std::ranges::find(timeline.result->cores, core, &sim::CoreTimeline::core);
  return found == timeline.result->cores.end() ? nullptr : &*found;
}

void Session::try_pin(compiler::Override pin) {
  pin.match = launch().id;
  pin_fault.clear();
  what_if_ = runtime::run_again(run().profile, runtime::with_pin(run().profile.options.overrides, pin));
}

void Session::take_what_if() {
  runtime::Pending<runtime::Profile> finished = *std::exchange(what_if_, std::nullopt);
  try {
    runs_.push_back(std::make_shared<Run>(NamedProfile{"With overrides", finished.wait()}));
  } catch (const Error& error) {
    pin_fault = error.what();
    return;
  }
  const std::shared_ptr<const Run> original = has_tried_ ? runs_[0] : shared_run();
  show(runs_.size() - 1);
  runs_ = {original, runs_.back()};
  shown_ = 1;
  has_tried_ = true;
}

void Session::undo_pins() {
  what_if_.reset();
  if (!std::exchange(has_tried_, false)) return;
  show(0);
  runs_.resize(1);
}

}  // namespace tensim::viz
