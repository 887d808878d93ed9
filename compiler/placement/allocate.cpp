#include "compiler/placement/allocate.h"

#include <algorithm>
#include <numeric>

#include "kernels/core/choices.h"
#include "sim/memory/l1_heap.h"

namespace tensim::compiler {
namespace {

using kernels::l1_per_core;
using kernels::TensorSpec;

// Beside a tensor, room is left for buffers that are a little larger in TTNN than here.
constexpr Bytes kMargin(int64_t{64} << 10);

class Allocator {
 public:
  Allocator(const Executable& executable, CostModel& costs)
      : executable_(executable),
        costs_(costs),
        roots_(view_roots(executable)),
        last_use_(roots_.size()),
        live_(costs.board().l1_size) {
    for (size_t index = 0; index < executable.steps.size(); ++index) {
      for (const TensorId id : tensors_of(executable.steps[index])) last_use_[id] = index;
    }
  }

  Allocation run(const std::function<bool(TensorId)>& may_spill) {
    const sim::Board& board = costs_.board();
    for (size_t index = 0; index < executable_.steps.size(); ++index) {
      const Step& step = executable_.steps[index];
      for (const TensorId id : step.outputs) {
        if (roots_[id] == id && !executable_.tensors[id].spec.in_dram()) place(id, index);
      }
      const Bytes scratch = result_.plan.scratch.emplace_back(scratch_of(step, costs_));
      while (!live_.empty() && board.l1_reserved + scratch + kMargin > live_.lowest() && spill(index, may_spill))
        continue;
      const Bytes used = scratch + live_.used();
      if (used > result_.plan.peak) std::tie(result_.plan.peak, result_.plan.peak_step) = std::pair(used, index);
      live_.remove_if([&](const L1Block& block) { return block.last <= index; });
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::vector<TensorId> tensors_of(const Step& step) const {
    std::vector<TensorId> ids = step.inputs;
    ids.insert(ids.end(), step.outputs.begin(), step.outputs.end());
    for (TensorId& id : ids) id = roots_[id];
    return ids;
  }

  void place(TensorId id, size_t step) {
    const Bytes size = l1_per_core(executable_.tensors[id].spec, costs_.board());
    live_.add(result_.plan.blocks.emplace_back(L1Block{id, live_.first_fit(size), size, step, last_use_[id]}));
  }

  // A tensor that only waits goes first, the largest of them. The rest close up, since the next plan's will differ.
  bool spill(size_t step, const std::function<bool(TensorId)>& may_spill) {
    const std::vector<TensorId> used = tensors_of(executable_.steps[step]);
    const auto worth = [&](const auto& entry) {
      const L1Block& block = entry.second;
      return std::tuple(may_spill(block.tensor), std::ranges::count(used, block.tensor) == 0, block.size);
    };
    const auto victim = std::ranges::max_element(live_.blocks(), {}, worth);
    const bool only_waits = std::get<0>(worth(*victim)) && std::get<1>(worth(*victim));
    Bytes packed = result_.plan.scratch.back() + kMargin;
    for (const auto& [address, block] : live_.blocks()) packed += block.size;
    // If they would fit without their gaps, an input is to blame for where it lies.
    const bool spills = only_waits || (std::get<0>(worth(*victim)) && packed <= costs_.board().l1_free());
    result_.clashes.push_back({step, spills ? std::optional(victim->second.tensor) : std::nullopt});
    if (!spills) return false;
    live_.remove(victim->first);
    live_.close_up();
    return true;
  }

  const Executable& executable_;
  CostModel& costs_;
  std::vector<TensorId> roots_;
  std::vector<size_t> last_use_;
  sim::L1Heap<L1Block> live_;
  Allocation result_;
};

}  // namespace

Bytes scratch_of(const Step& step, CostModel& costs) {
  Bytes most;
  for (const kernels::DeviceOp& op : step.device_ops) {
    Bytes need = costs.l1_buffers(op);
    const auto add_unless_own = [&](const std::vector<TensorSpec>& tensors, const std::vector<TensorSpec>& own) {
      for (const TensorSpec& tensor : tensors) {
        const auto is_it = [&](const TensorSpec& other) {
          return other.memory == tensor.memory && other.size() == tensor.size() && other.layout == tensor.layout;
        };
        if (std::ranges::none_of(own, is_it)) need += l1_per_core(tensor, costs.board());
      }
    };
    add_unless_own(op.inputs, step.call.inputs);
    if (!op.traits().in_place) add_unless_own(op.outputs, step.call.outputs);
    most = std::max(most, need);
  }
  return most;
}

bool is_view(const Step& step) { return step.device_ops.empty(); }

std::vector<TensorId> view_roots(const Executable& executable) {
  std::vector<TensorId> roots(executable.tensors.size());
  std::iota(roots.begin(), roots.end(), 0);
  for (const Step& step : executable.steps) {
    if (is_view(step)) roots[step.outputs[0]] = roots[step.inputs[0]];
  }
  return roots;
}

Allocation allocate_l1(const Executable& executable, CostModel& costs, const std::function<bool(TensorId)>& may_spill) {
  return Allocator(executable, costs).run(may_spill);
}

}  // namespace tensim::compiler
