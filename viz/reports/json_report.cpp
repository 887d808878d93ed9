#include "viz/reports/json_report.h"

#include <array>

#include "kernels/core/description.h"
#include "runtime/profile/op_text.h"
#include "runtime/profile/rates.h"
#include "viz/mesh_load.h"
#include "viz/op_words.h"
#include "viz/reports/json_text.h"

namespace tensim::viz {
namespace {

Json board_json(const runtime::BoardSummary& board) {
  return {{"name", board.name},
          {"architecture", board.architecture},
          {"grid", {board.grid.x, board.grid.y}},
          {"clock_mhz", board.clock_mhz},
          {"chips", board.chips}};
}

Json tensors_json(const std::vector<kernels::TensorSpec>& tensors) {
  Json list = Json::array();
  for (const kernels::TensorSpec& tensor : tensors) {
    list.push_back({{"shape", tensor.shape},
                    {"dtype", to_string(tensor.dtype)},
                    {"layout", runtime::layout_text(tensor)},
                    {"memory", runtime::memory_text(tensor)}});
  }
  return list;
}

Json simulation_json(const runtime::Simulation& simulation) {
  const runtime::Utilization shares = runtime::utilization(simulation.stats);
  return {{"name", simulation.name},
          {"detail", simulation.detail},
          {"kernel_ns", simulation.kernel_ns},
          {"cores", simulation.stats.cores.size()},
          {"inputs", tensors_json(simulation.spec.inputs)},
          {"outputs", tensors_json(simulation.spec.outputs)},
          {"fidelity", or_null(runtime::fidelity_text(simulation.spec))},
          {"padding_waste", runtime::padding_waste(simulation.spec)},
          {"checked_against_silicon", simulation.checked_against_silicon},
          {"utilization",
           {{"compute", shares.compute},
            {"dram", shares.dram},
            {"link", shares.link},
            {"data_mover", shares.data_mover},
            {"ethernet", shares.ethernet}}},
          {"communication", runtime::is_communication(simulation.spec)},
          {"dram_read_bytes", simulation.stats.dram_read.count},
          {"dram_written_bytes", simulation.stats.dram_written.count},
          {"noc_transfers", simulation.stats.transfers}};
}

Json host_ops_json(const std::vector<compiler::HostOp>& ops) {
  Json list = Json::array();
  for (const compiler::HostOp& op : ops)
    list.push_back({{"ttnn_op", op.ttnn_op}, {"source", op.source.name}, {"location", op.source.location}});
  return list;
}

Json first_iteration_json(const runtime::Profile& profile) {
  const runtime::FirstIteration& first = *profile.first_iteration;
  return {{"total_ns", profile.total_ns + first.extra_ns()},
          {"upload_bytes", first.upload.size.count},
          {"upload_ns", first.upload.ns},
          {"const_eval_ns", first.const_eval_ns},
          {"device_ops", first.device_ops},
          {"host_ops", host_ops_json(first.host_ops)}};
}

// Shards are equal, so every chip needs the same memory.
Json chips_json(const runtime::Profile& profile) {
  Json chips = Json::array();
  const Bytes l1_peak = profile.l1_peak();
  for (const MeshLoad::Chip& chip : load_of(profile).chips) {
    chips.push_back({{"kernel_ns", chip.kernel_ns},
                     {"sending_ns", chip.sending_ns},
                     {"dram_peak_bytes", profile.dram_peak.count},
                     {"l1_peak_bytes", l1_peak.count}});
  }
  return chips;
}

Json pcc_json(const runtime::PccReport& report) {
  Json ops = Json::array();
  for (const runtime::OpPcc& op : report.ops) {
    ops.push_back({{"ttnn_op", op.ttnn_op},
                   {"source", op.source.name},
                   {"location", op.source.location},
                   {"shape", op.shape},
                   {"dtype", to_string(op.dtype)},
                   {"so_far", op.so_far},
                   {"alone", op.alone},
                   {"lost", op.lost}});
  }
  return {{"outputs", report.results}, {"ops", std::move(ops)}};
}

Json riscs_json(const runtime::RiscTimes& times) {
  static constexpr std::array kNames = {"BRISC", "NCRISC", "TRISC0", "TRISC1", "TRISC2"};
  Json riscs;
  for (size_t risc = 0; risc < times.size(); ++risc) riscs[kNames.at(risc)] = or_null(times.at(risc));
  return riscs;
}

Json sums_json(const analysis::ErrorSums& sums) {
  return {{"rows", sums.rows},
          {"simulated_ns", sums.simulated_ns},
          {"measured_ns", sums.measured_ns},
          {"total_error", or_null(sums.total_error())},
          {"per_op_error", or_null(sums.per_op_error())}};
}

// A collective's time on one chip may be less than the op's.
Json row_range_json(const analysis::ComparedRow& row, const runtime::Profile& profile) {
  if (!row.op || !row.simulated_ns) return {};
  const runtime::Estimate whole = op_estimate(profile, profile.ops.at(*row.op));
  return range_json(whole.ns > 0 ? whole.scaled(*row.simulated_ns / whole.ns) : whole);
}

Json row_json(const analysis::ComparedRow& row, const runtime::Profile& profile) {
  static constexpr std::array kStatuses = {"simulated", "not_modelled", "host_op", "differs", "extra", "stale_shapes"};
  return {{"row", row.row},
          {"line", row.line},
          {"chip", row.chip},
          {"name", row.name},
          {"detail", row.detail},
          {"tensors", row.tensors},
          {"fidelity", or_null(row.fidelity)},
          {"source", row.source.name},
          {"status", kStatuses.at(static_cast<size_t>(row.status))},
          {"remark", row.remark},
          {"absurd", row.absurd},
          {"simulated_ns", or_null(row.simulated_ns)},
          {"range_ns", row_range_json(row, profile)},
          {"measured_ns", or_null(row.measured.kernel_ns)},
          {"simulated_cores", row.simulated_cores},
          {"measured_cores", row.measured_cores},
          {"simulated_risc_ns", riscs_json(row.simulated_risc_ns)},
          {"measured_risc_ns", riscs_json(row.measured.risc_ns)}};
}

}  // namespace

std::string json_report(const runtime::PccReport& pcc) { return dump(pcc_json(pcc)); }

std::string json_report(const runtime::Profile& profile, const std::optional<runtime::PccReport>& pcc) {
  std::vector<Json> simulations;
  simulations.reserve(profile.simulations.size());
  for (const runtime::Simulation& simulation : profile.simulations) simulations.push_back(simulation_json(simulation));
  Json ops = Json::array();
  for (const runtime::ProfiledOp& op : profile.ops) {
    ops.emplace_back(simulations.at(op.simulation))
        .update({{"ttnn_op", op.ttnn_op},
                 {"source", op.source.name},
                 {"location", op.source.location},
                 {"range_ns", range_json(op_estimate(profile, op))},
                 {"start_ns", op.start_ns},
                 {"gap_ns", op.gap_ns},
                 {"bound", to_string(op.bound)},
                 {"approximation", or_null(op.approximation)},
                 {"simulation", op.simulation}});
  }

  const runtime::Rates rates = rates_of(profile);
  const std::optional<Bytes> activations = profile.dram_activations();
  const auto part = [&](Bytes size) { return activations ? Json(size.count) : Json(); };
  return dump({{"model", profile.model},
               {"board", board_json(profile.board)},
               {"modelled_ttnn", kernels::kModelledTtnn},
               {"plan", author_key(profile)},
               {"traced", profile.traced},
               {"optimization_level", profile.options.level},
               {"total_ns", profile.total_ns},
               {"total_range_ns", range_json(total_estimate(profile))},
               {"kernel_ns", profile.kernel_ns},
               {"compute_ns", profile.kernel_ns - profile.communication_ns()},
               {"communication_ns", profile.communication_ns()},
               {"approximate_ns", profile.approximate_ns()},
               {"mesh", {profile.mesh.rows, profile.mesh.columns}},
               {"chips", chips_json(profile)},
               {"batch", profile.batch},
               {"pcie",
                {{"input_bytes", profile.inputs.size.count},
                 {"input_ns", profile.inputs.ns},
                 {"output_bytes", profile.outputs.size.count},
                 {"output_ns", profile.outputs.ns}}},
               {"dram_peak_bytes", profile.dram_peak.count},
               {"dram_weight_bytes", part(profile.dram_weights)},
               {"dram_state_bytes", part(profile.dram_state)},
               {"dram_activation_bytes", part(activations.value_or(Bytes()))},
               {"dram_bytes_per_s", rates.dram_bytes_per_s},
               {"dram_share", rates.dram_share},
               {"flops_per_s", rates.flops_per_s},
               {"flops_share", rates.flops_share},
               {"notes", profile.notes},
               {"l1_peak_bytes", profile.l1_peak().count},
               {"ops_evaluated_once", profile.ops_evaluated_once},
               {"first_iteration", profile.first_iteration ? first_iteration_json(profile) : Json()},
               {"host_ops", host_ops_json(profile.host_ops)},
               {"pcc", pcc ? pcc_json(*pcc) : Json()},
               {"ops", std::move(ops)}});
}

std::string json_report(const analysis::Comparison& comparison) {
  const analysis::Accuracy accuracy = analysis::accuracy(comparison);
  Json kinds = Json::object();
  for (const auto& [name, sums] : accuracy.by_kind) kinds[name] = sums_json(sums);
  Json missing = Json::array();
  for (const analysis::MissingOp& op : comparison.missing) {
    missing.push_back({{"name", op.name},
                       {"tensors", op.tensors},
                       {"source", op.source.name},
                       {"location", op.source.location},
                       {"simulated_ns", op.simulated_ns}});
  }
  const std::string frame = dump({{"file", comparison.file},
                                  {"model", comparison.model},
                                  {"board", board_json(comparison.board)},
                                  {"modelled_ttnn", kernels::kModelledTtnn},
                                  {"notes", comparison.notes},
                                  {"compared", sums_json(accuracy.scored)},
                                  {"with_unmodelled", sums_json(accuracy.with_unmodelled)},
                                  {"kinds", std::move(kinds)},
                                  {"ops", Json::array()},
                                  {"missing", std::move(missing)}});
  // As a tree, the rows would take several times the memory of their text. So each is written out on its own.
  constexpr std::string_view kOpening = "\n \"ops\": [";
  const size_t place = frame.find(kOpening) + kOpening.size();
  std::string text = frame.substr(0, place);
  for (const analysis::ComparedRow& row : comparison.rows) {
    std::string lines = '\n' + dump(row_json(row, comparison.profile));
    lines.pop_back();
    if (text.size() > place) text += ',';
    for (const char character : lines) character == '\n' ? text += "\n  " : text += character;
  }
  text.append("\n ").append(frame, place);
  return text;
}

std::string json_report(const analysis::TraceReplay& replay) {
  return dump({{"file", replay.file},
               {"board", replay.board},
               {"simulated_cycles", replay.simulated.count},
               {"measured_cycles", replay.measured.count},
               {"cores", replay.cores},
               {"reads", replay.reads},
               {"writes", replay.writes},
               {"multicasts", replay.multicasts},
               {"barriers", replay.barriers},
               {"bytes", replay.moved.count},
               {"not_replayed", replay.left_out}});
}

}  // namespace tensim::viz
