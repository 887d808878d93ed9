#include "analysis/explain.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "kernels/matmul/matmul/op.h"
#include "runtime/profile/error_range.h"
#include "runtime/profile/op_text.h"

namespace tensim::analysis {
namespace {

using kernels::DataType;
using kernels::MathFidelity;

// Each change is compiled and simulated, with all else as it is.
void try_options(const runtime::Model& model, runtime::Simulations& simulations, const runtime::RunOptions& options,
                 Explanation& explanation) {
  const runtime::Estimate before = total_estimate(explanation.profile);
  const auto advise = [&](const char* topic, const std::string& text, const auto& change) {
    runtime::RunOptions changed = options;
    changed.first_iteration = false;
    change(changed);
    try {
      const runtime::Estimate after =
          total_estimate(runtime::run(model.compile(simulations, changed), simulations, changed));
      explanation.advice.push_back({topic, text, before.ns - after.ns, true, too_close(before, after)});
    } catch (const Error&) {
      // An override may name an op that the change takes away. What cannot run is no advice.
      return;
    }
  };
  const compiler::CompileOptions& compile = options.compile;
  if (!explanation.profile.traced)
    advise("trace", "--trace: replay the ops without the host", [](runtime::RunOptions& with) { with.traced = true; });
  if (model.vendor_plan() != nullptr) return;
  if (compile.level < 1)
    advise("level", "-O1: fuse more ops", [](runtime::RunOptions& with) { with.compile.level = 1; });
  if (compile.level < 2)
    advise("level", "-O2: fuse more ops, and choose L1, shards and configs",
           [](runtime::RunOptions& with) { with.compile.level = 2; });
  if (!compile.weight_dtype && !compile.dtype) {
    advise("format", "--weight-dtype bfp8: halve the weights; check with --pcc",
           [](runtime::RunOptions& with) { with.compile.weight_dtype = DataType::Bfp8; });
  }
  if (!compile.dtype) {
    advise("format", "--dtype bfp8: halve weights and activations; check with --pcc",
           [](runtime::RunOptions& with) { with.compile.dtype = DataType::Bfp8; });
  }
  if (compile.fidelity.value_or(MathFidelity::HiFi4) > MathFidelity::HiFi2) {
    advise("fidelity", "--math-fidelity HiFi2: fewer passes; check with --pcc", [](runtime::RunOptions& with) {
      with.compile.fidelity = MathFidelity::HiFi2;
      with.compile.ttnn_fidelity = false;
    });
  }
}

// These need a change to the model, so they are bounds.
void weigh_padding(Explanation& explanation) {
  const runtime::Profile& profile = explanation.profile;
  Advice batch{"batch"};
  Advice padding{"padding"};
  std::vector<double> wasted(profile.simulations.size());
  int64_t fewest_rows = kernels::kTileSide;
  for (const runtime::ProfiledOp& op : profile.ops) {
    const runtime::Simulation& simulation = profile.simulation_of(op);
    const kernels::DeviceOp& spec = simulation.spec;
    const int64_t rows = spec.outputs[0].volume() / spec.outputs[0].dim(-1);
    if (spec.is<kernels::Matmul>() && rows < kernels::kTileSide) {
      batch.saved_ns += simulation.kernel_ns * (1 - static_cast<double>(rows) / kernels::kTileSide);
      fewest_rows = std::min(fewest_rows, rows);
    } else {
      wasted[op.simulation] += simulation.kernel_ns * runtime::padding_waste(spec);
      padding.saved_ns += simulation.kernel_ns * runtime::padding_waste(spec);
    }
  }
  if (wasted.empty()) return;
  const auto worst = static_cast<size_t>(std::ranges::max_element(wasted) - wasted.begin());
  const kernels::DeviceOp& spec = profile.simulations[worst].spec;
  const auto emptiness = [](const kernels::TensorSpec& tensor) { return tensor.padded_volume() - tensor.volume(); };
  padding.text = fmt::format("make the last two dimensions multiples of 32, first {} in {}",
                             runtime::shape_text(std::ranges::max(spec.inputs[0], spec.outputs[0], {}, emptiness)),
                             std::ranges::find(profile.ops, worst, &runtime::ProfiledOp::simulation)->source.name);
  batch.text = fmt::format("batch {} times as much: matmuls fill {} of a tile's 32 rows",
                           kernels::kTileSide / fewest_rows, fewest_rows);
  explanation.advice.push_back(padding);
  if (fewest_rows <= kernels::kTileSide / 2) explanation.advice.push_back(batch);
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
  constexpr double kWorthSaying = 0.01;
  std::erase_if(advice, [&](const Advice& each) { return each.saved_ns <= kWorthSaying * whole_ns; });
  std::ranges::sort(advice, std::greater(), &Advice::saved_ns);
}

Explanation explain(const runtime::Model& model, runtime::Simulations& simulations,
                    const runtime::RunOptions& options) {
  const compiler::Executable executable = model.compile(simulations, options, /*explaining=*/true);
  Explanation explanation{runtime::run(executable, simulations, options), executable.decisions};
  describe_l1(executable, simulations.board(), explanation);
  try_options(model, simulations, options, explanation);
  weigh_padding(explanation);
  rank_advice(explanation.advice, explanation.profile.total_ns);
  return explanation;
}

}  // namespace tensim::analysis
