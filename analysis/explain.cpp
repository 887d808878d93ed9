#include "analysis/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/error.h"
#include "kernels/matmul/matmul/op.h"
#include "runtime/model/fastest_mesh.h"
#include "runtime/model/overrides_file.h"
#include "runtime/profile/error_range.h"
#include "runtime/profile/op_text.h"
#include "runtime/values/pcc.h"

namespace tensim::analysis {
namespace {

using kernels::DataType;
using kernels::MathFidelity;
using kernels::TensorSpec;
using runtime::Profile;
using runtime::ProfiledOp;
using runtime::RunOptions;

constexpr double kWorthSaying = 0.01;

struct Trial {
  Advice advice;
  RunOptions options;
};

class Trials {
 public:
  explicit Trials(RunOptions options) : base_(std::move(options)) { base_.first_iteration = false; }

  // Gives the options for the caller to change.
  RunOptions& add(const char* topic, const std::string& text, const std::string& option) {
    return all_.emplace_back(Trial{{.topic = topic, .text = text, .simulated = true, .option = option}, base_}).options;
  }
  [[nodiscard]] const compiler::CompileOptions& given() const { return base_.compile; }
  [[nodiscard]] const std::vector<Trial>& all() const { return all_; }

 private:
  RunOptions base_;
  std::vector<Trial> all_;
};

void add_levels(Trials& trials) {
  const compiler::CompileOptions& given = trials.given();
  if (given.level < 1) trials.add("level", "fuse more ops", "-O1").compile.level = 1;
  if (given.level < 2) trials.add("level", "fuse more, choose L1, shards and configs", "-O2").compile.level = 2;
  if (!given.disabled_fusions.empty())
    trials.add("fusion", "allow every fusion", "leave out --no-fusion").compile.disabled_fusions.clear();
  if (!given.overrides.empty())
    trials.add("override", "let the compiler choose", "leave out --overrides").compile.overrides.clear();
}

void add_formats(Trials& trials, const Profile& profile) {
  const compiler::CompileOptions& given = trials.given();
  const bool has_float32 = std::ranges::any_of(profile.simulations, [](const runtime::Simulation& each) {
    return each.spec.outputs[0].dtype == DataType::Float32;
  });
  if (has_float32 && !given.dtype)
    trials.add("format", "run float32 as bf16", "--dtype bf16").compile.dtype = DataType::BFloat16;
  if (!given.block_format())
    trials.add("format", "8-bit weights and activations", "--dtype bfp8").compile.dtype = DataType::Bfp8;
  const std::optional<DataType> weights = given.weight_dtype ? given.weight_dtype : given.block_format();
  if (!weights) trials.add("format", "8-bit weights", "--weight-dtype bfp8").compile.weight_dtype = DataType::Bfp8;
  if (weights != DataType::Bfp4)
    trials.add("format", "4-bit weights", "--weight-dtype bfp4").compile.weight_dtype = DataType::Bfp4;
}

void add_arithmetic(Trials& trials) {
  const compiler::CompileOptions& given = trials.given();
  const auto lower_to = [&](MathFidelity fidelity, const std::string& name, const char* text) {
    if (given.fidelity.value_or(MathFidelity::HiFi4) > fidelity)
      set_fidelity(trials.add("fidelity", text, "--math-fidelity " + name).compile, name);
  };
  lower_to(MathFidelity::HiFi2, "HiFi2", "multiply in two passes");
  lower_to(MathFidelity::LoFi, "LoFi", "multiply in one pass");
  if (given.fp32_dest_acc)
    trials.add("dst", "sum in a 16-bit Dst", "--fp32-dest-acc off").compile.fp32_dest_acc = false;
}

// Cheaper arithmetic for the costliest matmul alone risks least of the model's accuracy.
void add_override(Trials& trials, const Profile& profile) {
  std::vector<const ProfiledOp*> matmuls;
  for (const ProfiledOp& op : profile.ops) {
    const kernels::DeviceOp& spec = profile.simulation_of(op).spec;
    if (spec.is<kernels::Matmul>() && !is_block_float(spec.inputs[1].dtype)) matmuls.push_back(&op);
  }
  if (matmuls.size() < 2) return;
  const ProfiledOp& costliest =
      *std::ranges::max(matmuls, {}, [&](const ProfiledOp* op) { return profile.simulation_of(*op).kernel_ns; });
  compiler::Override pin{.match = costliest.id, .weight_dtype = DataType::Bfp8};
  if (profile.simulation_of(costliest).spec.compute.fidelity > MathFidelity::HiFi2) pin.fidelity = MathFidelity::HiFi2;
  // The spaces let a report wrap it.
  const std::string entry = boost::replace_all_copy(runtime::override_text(pin), "\",\"", "\", \"");
  trials.add("override", "only the costliest matmul, in --overrides", entry).compile.overrides.push_back(pin);
}

std::optional<double> worst_pcc(const compiler::Executable& executable, std::span<const kernels::HostArray> arguments) {
  const std::vector<double> results = runtime::measure_pcc(executable, arguments).results;
  return results.empty() ? std::nullopt : std::optional(std::ranges::min(results));
}

// Each change is compiled and simulated, with all else as it is.
void try_options(const runtime::Model& model, runtime::Simulations& simulations, const RunOptions& options,
                 std::span<const kernels::HostArray> arguments, Explanation& explanation) {
  const Profile& profile = explanation.profile;
  Trials trials(options);
  if (!profile.traced) trials.add("trace", "replay the ops without the host", "--trace").traced = true;
  if (model.vendor_plan() == nullptr) {
    add_levels(trials);
    add_formats(trials, profile);
    add_arithmetic(trials);
    add_override(trials, profile);
  }
  const runtime::Estimate before = total_estimate(profile);
  for (auto [advice, changed] : trials.all()) {
    try {
      const compiler::Executable executable = model.compile(simulations, changed);
      const runtime::Estimate after = total_estimate(runtime::run(executable, simulations, changed));
      advice.saved_ns = before.ns - after.ns;
      advice.too_close = too_close(before, after);
      if (model.has_values() && advice.saved_ns > kWorthSaying * before.ns)
        advice.pcc = worst_pcc(executable, arguments);
    } catch (const Error&) {
      // An override may name an op that the change takes away. What cannot run is no advice.
      continue;
    }
    explanation.advice.push_back(advice);
  }
}

int64_t rows_of(const TensorSpec& tensor) { return tensor.volume() / tensor.dim(-1); }

// Each sample's share of the time falls with a larger batch, but the weights must still be read once.
bool bound_batch(const runtime::Model& model, const sim::Board& board, Explanation& explanation) {
  const Profile& profile = explanation.profile;
  double short_ns = 0;
  double weight_bytes = 0;
  int64_t fewest_rows = kernels::kTileSide;
  for (const ProfiledOp& op : profile.ops) {
    const runtime::Simulation& simulation = profile.simulation_of(op);
    const kernels::DeviceOp& spec = simulation.spec;
    if (!spec.is<kernels::Matmul>() || rows_of(spec.outputs[0]) > kernels::kTileSide / 2) continue;
    short_ns += simulation.kernel_ns;
    if (spec.inputs[1].in_dram()) weight_bytes += static_cast<double>(spec.inputs[1].size().count);
    fewest_rows = std::min(fewest_rows, rows_of(spec.outputs[0]));
  }
  constexpr double kTellingShare = 0.25;
  if (short_ns <= kTellingShare * profile.kernel_ns) return false;
  const int64_t times = kernels::kTileSide / fewest_rows;
  Advice advice{"batch",
                fmt::format("matmuls fill {} of a tile's 32 rows, so batch {} times as much", fewest_rows, times),
                profile.total_ns - weight_bytes / board.dram_gb_per_s() / static_cast<double>(times)};
  advice.detail = "the saving is for as many samples as now";
  if (model.takes_batch()) advice.option = fmt::format("--batch {}", times * std::max<int64_t>(profile.batch, 1));
  (advice.option.empty() ? explanation.model_changes : explanation.advice).push_back(advice);
  return true;
}

// Another shape may get another program, or turn an op into a view. So only the model without those ops is a bound.
void bound_padding(const sim::Board& board, bool leaves_short_rows, Explanation& explanation) {
  const auto is_sparse = [&](const TensorSpec& tensor) {
    return 4 * tensor.volume() <= 3 * tensor.padded_volume() &&
           (!leaves_short_rows || tensor.rows() > kernels::kTileSide);
  };
  Profile rest = explanation.profile;
  Advice advice{"padding"};
  double costliest_ns = 0;
  std::erase_if(rest.ops, [&](const ProfiledOp& op) {
    const runtime::Simulation& simulation = rest.simulation_of(op);
    const kernels::DeviceOp& spec = simulation.spec;
    const TensorSpec& tensor = !spec.inputs.empty() && is_sparse(spec.inputs[0]) ? spec.inputs[0] : spec.outputs[0];
    if (!is_sparse(tensor)) return false;
    if (simulation.kernel_ns > costliest_ns) {
      costliest_ns = simulation.kernel_ns;
      advice.text =
          fmt::format("ops work on padded tiles, most of all {} in {}", runtime::shape_text(tensor), op.source.name);
    }
    return true;
  });
  rest.total_ns = 0;
  runtime::schedule(rest, board);
  advice.saved_ns = explanation.profile.total_ns - rest.total_ns;
  if (rest.author == compiler::PlanAuthor::Tensim && rest.options.level == 0) {
    advice.text += ". The next level reshapes those that it can";
    advice.option = "-O1";
    explanation.advice.push_back(advice);
  } else {
    advice.text += ". Make the last two dimensions multiples of 32";
    explanation.model_changes.push_back(advice);
  }
}

void describe_l1(const compiler::Executable& executable, const sim::Board& board, Explanation& explanation) {
  const compiler::L1Plan& plan = executable.decisions.l1;
  explanation.l1_free = board.l1_free();
  if (plan.scratch.empty()) return;
  const compiler::Step& step = executable.steps[plan.peak_step];
  explanation.l1_peak_at = fmt::format("{} ({})", step.source.name, step.ttnn_op);
  for (const compiler::L1Block& block : plan.blocks) {
    if (block.first > plan.peak_step || block.last < plan.peak_step) continue;
    const compiler::Tensor& tensor = executable.tensors[block.tensor];
    explanation.l1_at_peak.push_back({tensor.name,
                                      runtime::shape_text(tensor.spec) + " " + to_string(tensor.spec.memory),
                                      block.address, block.size});
  }
  explanation.l1_at_peak.push_back({"the op's own buffers", "", board.l1_reserved, plan.scratch[plan.peak_step]});
  std::ranges::sort(explanation.l1_at_peak, std::greater(), &L1Occupant::address);
}

}  // namespace

void rank_advice(std::vector<Advice>& advice, double whole_ns) {
  std::erase_if(advice, [&](const Advice& each) { return each.saved_ns <= kWorthSaying * whole_ns; });
  std::ranges::sort(advice, std::greater(), &Advice::saved_ns);
}

Explanation explain(const runtime::Model& model, runtime::Simulations& simulations,
                    const runtime::RunOptions& options) {
  if (model.has_values() && model.has_host_flow())
    throw Error("a PCC needs one graph, and the host runs a loop or a branch of {}", model.name());
  const compiler::Executable executable = model.compile(simulations, options, /*explaining=*/true);
  Explanation explanation{runtime::run(executable, simulations, options), executable.decisions};
  describe_l1(executable, simulations.board(), explanation);
  std::vector<kernels::HostArray> arguments;
  if (model.has_values()) {
    arguments = model.arguments(executable);
    explanation.profile.pcc = worst_pcc(executable, arguments);
  }
  try_options(model, simulations, options.auto_mesh ? on_mesh(options, executable.mesh) : options, arguments,
              explanation);
  bound_padding(simulations.board(), bound_batch(model, simulations.board(), explanation), explanation);
  rank_advice(explanation.advice, explanation.profile.total_ns);
  rank_advice(explanation.model_changes, explanation.profile.total_ns);
  return explanation;
}

}  // namespace tensim::analysis
