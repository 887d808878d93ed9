#include "analysis/compare/alignment.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "kernels/core/ops.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/matmul/matmul/op.h"
#include "runtime/profile/op_text.h"

namespace tensim::analysis {
namespace {

using namespace kernels;

constexpr size_t kMostPairs = 400'000'000;

// Padded, because the oldest files give no other size, and as a matrix, because ranks are not kept.
std::string size_text(const TensorSpec& tensor) {
  return fmt::format("{}x{}", round_up(tensor.rows(), kTileSide), round_up(tensor.padded_width(), kTileSide));
}

// A matmul's detail is its program config, which a row may leave unset.
std::string function_text(const DeviceOp& op) {
  const bool has_function = op.is<Unary>() || op.is<Binary>();
  return has_function ? op_detail(op) : "";
}

// Numbers that are equal for ops that may be counterparts, and for ops that surely are.
struct Identity {
  int loose = -1;
  int strict = -1;
};

std::vector<Identity> identify(std::span<const DeviceOp* const> ops, std::map<std::string, int>& numbers) {
  const auto number = [&](const std::string& text) { return numbers.try_emplace(text, numbers.size()).first->second; };
  std::vector<Identity> identities(ops.size());
  for (size_t index = 0; index < ops.size(); ++index) {
    const DeviceOp* op = ops[index];
    if (!op) continue;
    const std::string loose = fmt::format("{} {}", op->params.type()->name, size_text(op->outputs.at(0)));
    std::string strict = loose + " " + function_text(*op);
    for (const TensorSpec& input : op->inputs) strict += " " + size_text(input);
    identities[index] = {number(loose), number(strict)};
  }
  return identities;
}

class Differences {
 public:
  void compare(std::string_view what, const std::string& device, const std::string& model) {
    if (device != model) found_.push_back(fmt::format("{} {}, ours {}", what, device, model));
  }

  void compare(std::string_view side, const std::vector<TensorSpec>& device, const std::vector<TensorSpec>& model) {
    compare(fmt::format("{} count", side), std::to_string(device.size()), std::to_string(model.size()));
    for (size_t index = 0; index < std::min(device.size(), model.size()); ++index) {
      const TensorSpec& theirs = device[index];
      const TensorSpec& ours = model[index];
      const std::string name = fmt::format("{} {}", side, index);
      if (theirs.layout == ours.layout && size_text(theirs) != size_text(ours))
        compare(name, runtime::shape_text(theirs), runtime::shape_text(ours));
      compare(name, to_string(theirs.dtype), to_string(ours.dtype));
      compare(name, runtime::layout_text(theirs), runtime::layout_text(ours));
      compare(name, runtime::memory_text(theirs), runtime::memory_text(ours));
    }
  }

  [[nodiscard]] std::string text() const { return fmt::format("{}", fmt::join(found_, "; ")); }

 private:
  std::vector<std::string> found_;
};

std::string config_text(const MatmulConfig& config) {
  return fmt::format("{} {}x{} tiles a core, K blocks of {}", boost::describe::enum_to_string(config.variant, ""),
                     config.per_core_m, config.per_core_n, config.in0_block_w);
}

}  // namespace

// The heaviest common subsequence, in which a sure pair outweighs two possible ones.
std::vector<std::optional<size_t>> align(std::span<const DeviceOp* const> device,
                                         std::span<const DeviceOp* const> model) {
  if (device.size() * model.size() > kMostPairs) {
    throw Error("{} rows are too many to line up with {} ops. Select one iteration with --signpost", device.size(),
                model.size());
  }
  std::map<std::string, int> numbers;
  const std::vector<Identity> rows = identify(device, numbers);
  const std::vector<Identity> ops = identify(model, numbers);

  enum class Step : uint8_t { Pair, SkipRow, SkipOp };
  std::vector<Step> steps(rows.size() * ops.size());
  std::vector<int> before(ops.size() + 1);
  std::vector<int> current(ops.size() + 1);
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t op = 0; op < ops.size(); ++op) {
      const int paired =
          rows[row].loose != ops[op].loose ? -1 : before[op] + (rows[row].strict == ops[op].strict ? 3 : 1);
      const int best = current[op + 1] = std::max({paired, before[op + 1], current[op]});
      steps[row * ops.size() + op] = best == paired           ? Step::Pair
                                     : best == before[op + 1] ? Step::SkipRow
                                                              : Step::SkipOp;
    }
    before.swap(current);
  }

  // Walking back from the end takes the last of several iterations, which is the warmest.
  std::vector<std::optional<size_t>> counterparts(rows.size());
  for (size_t row = rows.size(), op = ops.size(); row > 0 && op > 0;) {
    const Step step = steps[(row - 1) * ops.size() + op - 1];
    if (step == Step::Pair) counterparts[row - 1] = op - 1;
    if (step != Step::SkipOp) --row;
    if (step != Step::SkipRow) --op;
  }
  return counterparts;
}

std::string differences(const DeviceOp& device, const DeviceOp& model) {
  Differences found;
  found.compare("function", function_text(device), function_text(model));
  if (const std::optional<std::string> fidelity = runtime::fidelity_text(device)) {
    found.compare("fidelity", *fidelity, runtime::fidelity_text(model).value_or(""));
    found.compare("Dst", device.compute.fp32_dest_acc ? "32-bit" : "16-bit",
                  model.compute.fp32_dest_acc ? "32-bit" : "16-bit");
  }
  found.compare("input", device.inputs, model.inputs);
  found.compare("output", device.outputs, model.outputs);
  const auto* theirs = device.as<Matmul>();
  const auto* ours = model.as<Matmul>();
  if (theirs && ours && theirs->config && ours->config)
    found.compare("config", config_text(*theirs->config), config_text(*ours->config));
  return found.text();
}

}  // namespace tensim::analysis
