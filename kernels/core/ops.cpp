#include "kernels/core/ops.h"

#include <algorithm>

#include <fmt/format.h>

#include <ranges>
#include <set>

#include "kernels/core/audit.h"
#include "kernels/core/expansion.h"
#include "kernels/core/op_types.h"
#include "kernels/core/skip_ahead.h"
#include "kernels/core/workload.h"

namespace tensim::kernels {
namespace {

// Tensors without elements occur as outputs that an op was told to leave out.
void check_tensors(const OpTensors& op) {
  if (op.inputs.empty() || op.outputs.empty()) throw Error("an op needs an input and an output");
  for (const TensorSpec* tensor : {op.inputs.data(), op.outputs.data()}) {
    if (std::ranges::any_of(tensor->shape, [](int64_t size) { return size < 1; })) {
      throw Error("the tensor {} is empty", to_string(tensor->shape));
    }
  }
}

Description description(const DeviceOp& op) {
  check_tensors(op);
  return type_of(op).describe(op);
}

std::unique_ptr<Workload> make_workload(const DeviceOp& op, const sim::Board& board, Loops* loops = nullptr,
                                        bool audited = false) {
  check_tensors(op);
  auto workload = std::make_unique<Workload>(op, board, loops, audited);
  type_of(op).build(*workload);
  return workload;
}

void check_l1(Workload& workload) {
  if (const std::optional<std::string> overflow = workload.fullest().l1_overflow()) {
    const DeviceOp& op = workload.op();
    throw Error("{} of {} does not fit: {}", op_name(op), to_string(op.inputs[0].shape), *overflow);
  }
}

}  // namespace

Launches launches_of(const Call& call, const sim::Board& board) {
  check_tensors(call);
  Expansion expansion(call, board);
  type_of(call).expand(expansion);
  return expansion.take();
}

DeviceOp timing_key(DeviceOp op) {
  type_of(op).forget_values(op);
  return op;
}

MathFidelity highest_fidelity(bool fp32_dest_acc, const sim::Board& board) {
  return fp32_dest_acc && board.compute.hifi4_erratum ? MathFidelity::HiFi3 : MathFidelity::HiFi4;
}

MathFidelity usual_fidelity(const Traits& traits, std::span<const TensorSpec> inputs, bool fp32_dest_acc,
                            const sim::Board& board) {
  const MathFidelity highest = highest_fidelity(fp32_dest_acc, board);
  if (traits.fidelity == UsualFidelity::HiFi2) return MathFidelity::HiFi2;
  if (traits.fidelity == UsualFidelity::HighestSafe) return highest;
  if (traits.fidelity != UsualFidelity::ByFormats) return MathFidelity::HiFi4;
  if (inputs[0].dtype == DataType::Float32 && inputs[1].dtype == DataType::Float32) return highest;
  return is_block_float(inputs[0].dtype) && is_block_float(inputs[1].dtype) ? MathFidelity::LoFi : MathFidelity::HiFi2;
}

sim::RunStats simulate(const DeviceOp& op, const sim::Board& board, SimulationOptions options) {
  Loops loops;
  const std::unique_ptr<Workload> whole = make_workload(op, board, &loops);
  if (options.check_l1) check_l1(*whole);
  if (!options.skip_ahead) return whole->run();
  const auto short_run = [&](Loops cut) { return make_workload(op, board, &cut)->run(); };
  std::optional<sim::RunStats> stats = skip_ahead(loops, short_run);
  return stats ? std::move(*stats) : whole->run();
}

sim::Timeline record(const DeviceOp& op, const sim::Board& board, const sim::TimelineRequest& request) {
  return make_workload(op, board)->run_recorded(request);
}

Bytes l1_needed(const DeviceOp& op, const sim::Board& board) { return make_workload(op, board)->fullest().l1_used(); }

Bytes l1_buffers(const DeviceOp& op, const sim::Board& board) {
  return make_workload(op, board)->fullest().l1_buffers();
}

std::optional<std::string> l1_overflow(const DeviceOp& op, const sim::Board& board) {
  return make_workload(op, board)->fullest().l1_overflow();
}

Audit audit(const DeviceOp& op, const sim::Board& board) {
  const std::unique_ptr<Workload> built = make_workload(op, board, nullptr, /*audited=*/true);
  check_l1(*built);
  Audit result{.stats = built->run()};
  Program& program = built->programs()[built->programs().size() / 2];
  for (size_t i = 0; i < op.inputs.size(); ++i) result.read.push_back(program.input(i).traffic());
  for (size_t i = 0; i < op.outputs.size(); ++i) result.written.push_back(program.output(i).traffic());
  return result;
}

std::string op_name(const DeviceOp& op) { return description(op).name; }

std::string op_detail(const DeviceOp& op) { return description(op).detail; }

bool checked_against_silicon(const DeviceOp& op, const sim::Board& board) {
  const CheckedOn checked = description(op).checked;
  const auto on = [&](CheckedOn chip, std::string_view name) {
    return board.architecture == name && (checked == chip || checked == CheckedOn::Both);
  };
  return on(CheckedOn::Wormhole, "wormhole_b0") || on(CheckedOn::Blackhole, "blackhole");
}

std::string other_kernels(const DeviceOp& op, const std::string& sources) {
  const std::vector<std::string_view> own = description(op).kernels;
  std::set<std::string_view> others;
  for (size_t end = sources.find(".cpp"); end != std::string::npos && !own.empty();
       end = sources.find(".cpp", end + 1)) {
    std::string_view file(sources.data(), end);
    file.remove_prefix(file.find_last_of("/'\" [;,") + 1);
    // A file that was ported to Metalium's second API does the same work.
    constexpr std::string_view kPorted = "_metal2";
    const std::string_view stem = file.substr(0, file.size() - (file.ends_with(kPorted) ? kPorted.size() : 0));
    if (std::ranges::count(own, file) + std::ranges::count(own, stem) == 0) others.insert(file);
  }
  if (others.empty()) return "";
  return fmt::format("it ran {:.200}, and is timed with the kernels of ttnn {}",
                     fmt::to_string(fmt::join(others, ", ")), kModelledTtnn);
}

std::string approximation_of_launch(const DeviceOp& op, const sim::Board& board) {
  return type_of(op).approximation(op, board);
}

void add_approximation(std::string& to, std::string_view clauses) {
  for (const auto& part : std::views::split(clauses, std::string_view("; "))) {
    const std::string_view clause(part.begin(), part.end());
    if (clause.empty() || ("; " + to + ";").find(fmt::format("; {};", clause)) != std::string::npos) continue;
    to += to.empty() ? "" : "; ";
    to += clause;
  }
}

}  // namespace tensim::kernels
