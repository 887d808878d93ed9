#include "runtime/values/pcc.h"

#include <algorithm>
#include <cmath>

#include "base/interrupts.h"
#include "runtime/values/evaluator.h"

namespace tensim::runtime {

using compiler::TensorId;
using kernels::MeshValues;
using kernels::Values;

double pcc(const Values& a, const Values& b) {
  // A mask's lowest float32 is minus infinity in bfloat16, and means the same.
  constexpr double kInfinite = 3e38;
  const auto is_finite = [](double value) { return std::abs(value) < kInfinite; };
  const auto for_each_finite = [&](auto visit) {
    bool agree = true;
    for (int64_t index = 0; index < a.size(); ++index) {
      const double x = a.number(index);
      const double y = b.number(index);
      if (is_finite(x) && is_finite(y)) {
        visit(x, y);
      } else {
        agree &= is_finite(x) == is_finite(y) && (x > 0) == (y > 0) && std::isnan(x) == std::isnan(y);
      }
    }
    return agree;
  };
  double count = 0;
  double mean_a = 0;
  double mean_b = 0;
  if (!for_each_finite([&](double x, double y) { ++count, mean_a += x, mean_b += y; })) return 0;
  if (count == 0) return 1;
  mean_a /= count;
  mean_b /= count;
  double aa = 0;
  double bb = 0;
  double ab = 0;
  for_each_finite([&](double x, double y) {
    aa += (x - mean_a) * (x - mean_a);
    bb += (y - mean_b) * (y - mean_b);
    ab += (x - mean_a) * (y - mean_b);
  });
  if (aa > 0 && bb > 0) return std::clamp(ab / std::sqrt(aa) / std::sqrt(bb), -1.0, 1.0);
  const double error = std::abs(mean_a - mean_b) + std::sqrt((aa + bb) / count);
  return error == 0 ? 1 : std::max(0.0, 1 - error / std::max(std::abs(mean_a), std::abs(mean_b)));
}

namespace {

double worst_pcc(const MeshValues& a, const MeshValues& b) {
  double worst = 1;
  for (int chip = 0; chip < std::max(std::ssize(a.all()), std::ssize(b.all())); ++chip)
    worst = std::min(worst, pcc(a.on(chip), b.on(chip)));
  return worst;
}

}  // namespace

PccReport measure_pcc(const compiler::Executable& executable, std::span<const kernels::HostArray> arguments) {
  check_arguments(executable, arguments);
  std::vector<MeshValues> device(executable.tensors.size());
  std::vector<MeshValues> exact(executable.tensors.size());
  std::vector<double> so_far(executable.tensors.size(), 1);
  const auto fetch = [&](TensorId id) {
    if (!device[id].empty()) return;
    const auto place = std::ranges::lower_bound(executable.arguments, id) - executable.arguments.begin();
    device[id] = upload_argument(executable, place, arguments[place], false);
    exact[id] = upload_argument(executable, place, arguments[place], true);
    so_far[id] = worst_pcc(device[id], exact[id]);
  };

  PccReport report;
  const std::vector<std::vector<TensorId>> freed = last_uses(executable);
  for (size_t index = 0; index < freed.size(); ++index) {
    stop_if_interrupted();
    const compiler::Instruction& instruction = executable.instructions[index];
    double worst_input = 1;
    for (const TensorId id : instruction.inputs) {
      fetch(id);
      worst_input = std::min(worst_input, so_far[id]);
    }
    const std::vector<MeshValues> computed = evaluate(executable, instruction, device, false);
    const std::vector<MeshValues> alone = evaluate(executable, instruction, device, true);
    const std::vector<MeshValues> expected = evaluate(executable, instruction, exact, true);
    const bool is_view =
        !instruction.inputs.empty() && computed[0].on(0).words() == device[instruction.inputs[0]].on(0).words();
    for (size_t place = 0; place < computed.size(); ++place) {
      const TensorId id = instruction.outputs[place];
      so_far[id] = is_view ? worst_input : worst_pcc(computed[place], expected[place]);
      device[id] = computed[place];
      exact[id] = expected[place];
    }
    if (!is_view) {
      const kernels::TensorSpec& spec = instruction.computation.outputs[0];
      const double reached = so_far[instruction.outputs[0]];
      report.ops.push_back({instruction.ttnn_op, instruction.source, spec.shape, spec.dtype, reached,
                            worst_pcc(computed[0], alone[0]), std::max(worst_input - reached, 0.0)});
    }
    for (const TensorId id : freed[index]) device[id] = exact[id] = {};
  }
  for (size_t index = 0; index < executable.results.size(); ++index) {
    const TensorId id = executable.results[index];
    const compiler::Declared& declared = executable.declared_results[index];
    fetch(id);
    report.results.push_back(
        pcc(whole(device[id], executable.mesh, declared), whole(exact[id], executable.mesh, declared)));
  }
  return report;
}

}  // namespace tensim::runtime
