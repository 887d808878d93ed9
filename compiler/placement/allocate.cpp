#include "compiler/placement/allocate.h"

#include <algorithm>
#include <numeric>

#include "kernels/conv/upsample/op.h"
#include "kernels/core/choices.h"
#include "kernels/memory/move/op.h"
#include "kernels/normalization/group_norm/op.h"
#include "sim/memory/l1_heap.h"

namespace tensim::compiler {
namespace {

using kernels::l1_per_core;
using kernels::TensorSpec;

// Left free beside a step's buffers. TTNN's are up to two tiles larger than those here, but for these two ops.
Bytes margin_of(const Step& step) {
  return Bytes(int64_t{step.call.is<kernels::GroupNorm, kernels::Upsample>() ? 64 : 8} << 10);
}

bool is_among(const TensorSpec& tensor, const std::vector<TensorSpec>& own) {
  return std::ranges::any_of(own, [&](const TensorSpec& other) {
    return other.memory == tensor.memory && other.size() == tensor.size() && other.layout == tensor.layout;
  });
}

Bytes l1_of_others(const std::vector<TensorSpec>& tensors, const std::vector<TensorSpec>& own,
                   const sim::Board& board) {
  Bytes sum;
  for (const TensorSpec& tensor : tensors) {
    if (!is_among(tensor, own)) sum += l1_per_core(tensor, board);
  }
  return sum;
}

class Allocator {
 public:
  Allocator(const Executable& executable, CostModel& costs, const std::function<bool(TensorId)>& may_spill,
            bool may_move)
      : executable_(executable),
        board_(costs.board()),
        may_spill_(may_spill),
        may_move_(may_move),
        l1_small_(l1_small_size(executable)),
        roots_(view_roots(executable)),
        last_use_(roots_.size()),
        could_rise_(roots_.size()),
        live_(board_.l1_size) {
    for (size_t index = 0; index < executable.steps.size(); ++index) {
      const Step& step = executable.steps[index];
      for (const TensorId id : tensors_of(step)) last_use_[id] = index;
      scratch_.push_back(scratch_of(step, costs));
      held_.push_back(held_at_output(step, board_));
    }
  }

  // A tensor that is to be moved changes all addresses after it, so the steps are gone through again.
  Allocation run() {
    for (size_t index = 0; index < executable_.steps.size();) {
      if (run_step(index++)) continue;
      result_ = {.moves = std::move(result_.moves)};
      live_ = sim::L1Heap<L1Block>(board_.l1_size);
      index = 0;
    }
    return std::move(result_);
  }

 private:
  // False if it has added a move.
  bool run_step(size_t index) {
    const Step& step = executable_.steps[index];
    margin_ = margin_of(step) + l1_small_;
    const Bytes scratch = result_.plan.scratch.emplace_back(place_outputs(index));
    while (!live_.empty() && board_.l1_reserved + scratch + margin_ > live_.lowest()) {
      if (may_move_ && fits_without_gaps() && add_move(index)) return false;
      if (!spill(index)) break;
    }
    result_.rooms.push_back(room());
    const Bytes used = scratch + live_.used();
    if (used > result_.plan.peak) std::tie(result_.plan.peak, result_.plan.peak_step) = std::pair(used, index);
    live_.remove_if([&](const L1Block& block) { return block.last <= index; });
    for (const TensorId id : step.outputs) rise_if_moved(id, index);
    return true;
  }

  [[nodiscard]] std::vector<TensorId> tensors_of(const Step& step) const {
    std::vector<TensorId> ids = step.inputs;
    ids.insert(ids.end(), step.outputs.begin(), step.outputs.end());
    for (TensorId& id : ids) id = roots_[id];
    return ids;
  }

  [[nodiscard]] Bytes room() const {
    const auto lowest =
        std::ranges::find_if(live_.blocks(), [&](const auto& entry) { return may_spill_(entry.second.tensor); });
    const Bytes end = lowest == live_.blocks().end() ? board_.l1_size : lowest->first - margin_;
    return end - board_.l1_reserved;
  }

  // Gives the scratch that lies below all tensors.
  Bytes place_outputs(size_t index) {
    const Step& step = executable_.steps[index];
    if (step.call.is<kernels::Move>()) {
      const auto is_operand = [&](const L1Block& block) { return block.tensor == step.inputs[0]; };
      live_.remove_if(is_operand);
      std::ranges::find_if(result_.plan.blocks, is_operand)->last = index - 1;
    }
    const L1Block held{.address = live_.first_fit(held_[index]), .size = held_[index]};
    if (held.size > Bytes()) live_.add(held);
    for (const TensorId id : step.outputs) {
      if (roots_[id] != id || executable_.tensors[id].spec.in_dram()) continue;
      const Bytes size = l1_per_core(executable_.tensors[id].spec, board_);
      live_.add(result_.plan.blocks.emplace_back(L1Block{id, live_.first_fit(size), size, index, last_use_[id]}));
    }
    if (held.size > Bytes()) live_.remove(held.address);
    return held.address > live_.lowest() ? scratch_[index] - held.size : scratch_[index];
  }

  // Only shards are moved, and only as soon as they are made: TTNN cannot free a tensor that has a view.
  void rise_if_moved(TensorId id, size_t index) {
    const auto own = std::ranges::find(live_.blocks(), id, [](const auto& entry) { return entry.second.tensor; });
    if (own == live_.blocks().end() || own->second.first != index) return;
    L1Block block = own->second;
    live_.remove(block.address);
    const Bytes higher = live_.first_fit(block.size);
    could_rise_[id] = higher > block.address && executable_.tensors[id].spec.sharded() && may_spill_(id);
    if (result_.moves.contains(id)) block.address = higher;
    live_.add(block);
  }

  [[nodiscard]] bool fits_without_gaps() const {
    Bytes packed = result_.plan.scratch.back() + margin_;
    for (const auto& [address, block] : live_.blocks()) packed += block.size;
    return packed <= board_.l1_free();
  }

  // The highest of the live tensors that left a gap above itself.
  bool add_move(size_t index) {
    const auto from_top = live_.blocks() | std::views::reverse | std::views::values;
    const auto found = std::ranges::find_if(from_top, [&](const L1Block& block) {
      return block.first < index && could_rise_[block.tensor] && !result_.moves.contains(block.tensor);
    });
    if (found == from_top.end()) return false;
    result_.moves.insert((*found).tensor);
    return true;
  }

  // A tensor that only waits goes first, the largest of them. The rest close up, since the next plan's will differ.
  bool spill(size_t step) {
    const std::vector<TensorId> used = tensors_of(executable_.steps[step]);
    const auto worth = [&](const auto& entry) {
      const L1Block& block = entry.second;
      return std::tuple(may_spill_(block.tensor), std::ranges::count(used, block.tensor) == 0, block.size);
    };
    const auto victim = std::ranges::max_element(live_.blocks(), {}, worth);
    const bool only_waits = std::get<0>(worth(*victim)) && std::get<1>(worth(*victim));
    // If they would fit without their gaps, an input is to blame for where it lies.
    const bool spills = only_waits || (std::get<0>(worth(*victim)) && fits_without_gaps());
    const Bytes excess = board_.l1_reserved + result_.plan.scratch.back() + margin_ - live_.lowest();
    result_.clashes.push_back({step, spills ? std::optional(victim->second.tensor) : std::nullopt, excess});
    if (!spills) return false;
    live_.remove(victim->first);
    live_.close_up();
    return true;
  }

  const Executable& executable_;
  const sim::Board& board_;
  const std::function<bool(TensorId)>& may_spill_;
  bool may_move_;
  Bytes l1_small_;  // It lowers every tensor.
  std::vector<TensorId> roots_;
  std::vector<size_t> last_use_;
  std::vector<bool> could_rise_;  // For each tensor, once its step's operands had gone.
  std::vector<Bytes> scratch_;    // For each step, as is `held_`.
  std::vector<Bytes> held_;
  sim::L1Heap<L1Block> live_;
  Bytes margin_;  // Of the present step.
  Allocation result_;
};

}  // namespace

Bytes scratch_of(const Step& step, CostModel& costs) {
  Bytes most;
  for (const kernels::DeviceOp& op : step.device_ops) {
    Bytes need = costs.l1_buffers(op) + l1_of_others(op.inputs, step.call.inputs, costs.board());
    if (!op.traits().in_place) need += l1_of_others(op.outputs, step.call.outputs, costs.board());
    most = std::max(most, need);
  }
  return most;
}

Bytes held_at_output(const Step& step, const sim::Board& board) {
  const auto maker = std::ranges::find_if(step.device_ops.rbegin(), step.device_ops.rend(),
                                          [](const kernels::DeviceOp& op) { return !op.traits().in_place; });
  if (maker == step.device_ops.rend() || step.call.outputs[0].in_dram()) return {};
  return l1_of_others(maker->inputs, step.call.inputs, board);
}

Bytes l1_small_size(const Executable& executable) {
  constexpr Bytes kEach(2048);
  return kEach * std::ranges::count_if(executable.steps, [](const Step& step) {
           const auto* upsample = step.call.as<kernels::Upsample>();
           return upsample != nullptr && upsample->bilinear;
         });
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

Allocation allocate_l1(const Executable& executable, CostModel& costs, const std::function<bool(TensorId)>& may_spill,
                       bool may_move) {
  return Allocator(executable, costs, may_spill, may_move).run();
}

}  // namespace tensim::compiler
