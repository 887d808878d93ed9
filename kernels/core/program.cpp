#include "kernels/core/program.h"

namespace tensim::kernels {

Program::Program(const DeviceOp& op, sim::Chip& chip, Loops* loops, bool audited)
    : op_(op), loops_(loops), compute_(op.compute), chip_(chip) {
  // About a third of the published profiles ran with a full queue.
  chip.start_late(board().launch.late_start * (op.queue == Queue::Unknown ? 1.0 / 3 : op.queue == Queue::Full ? 1 : 0));
  for (const TensorSpec& tensor : op.inputs) {
    inputs_.emplace_back(tensor, board(), audited);
    place_in_l1(inputs_.back(), fmt::format("input {}", inputs_.size() - 1));
  }
  for (const TensorSpec& tensor : op.outputs) {
    outputs_.emplace_back(tensor, board(), audited);
    if (!op.traits().in_place) place_in_l1(outputs_.back(), fmt::format("output {}", outputs_.size() - 1));
  }
}

// A tensor has the same address on every core that holds a part of it.
void Program::place_in_l1(const TensorPages& tensor, const std::string& name) {
  if (tensor.spec().in_dram()) return;
  if (tensor.spec().sharded()) {
    for (const Shard& shard : tensor.shards().all()) chip_.l1(shard.core).add_tensor(name, tensor.shards().size());
    return;
  }
  const Bytes page = round_up(tensor.page_size(), board().l1_alignment);
  for (int i = 0; i < grid().cores(); ++i) {
    chip_.l1(nth_core(i, grid(), CoreOrder::AlongRows))
        .add_tensor(name, page * ceil_div(tensor.spec().pages(), grid().cores()));
  }
}

TensorPages& Program::input(size_t index) {
  if (index >= inputs_.size()) throw Error("needs {} inputs, and has {}", index + 1, inputs_.size());
  return inputs_[index];
}

TensorPages& Program::output(size_t index) {
  if (index >= outputs_.size()) throw Error("needs {} outputs, and has {}", index + 1, outputs_.size());
  return outputs_[index];
}

int64_t Program::dst_tiles() const { return ComputeEngine::dst_capacity(board(), compute_mode(compute_)); }

CircularBuffer& Program::input_shard(LogicalCore core, TensorPages& tensor, int64_t pages) {
  CircularBuffer& shard = alias(core, "input shard", pages, tensor.spec().dtype);
  shard.push(pages, Cycles());
  shard_buffers_.push_back({&tensor, core, &shard, true});
  return shard;
}

CircularBuffer& Program::output_shard(LogicalCore core, TensorPages& tensor, int64_t pages) {
  CircularBuffer& shard = alias(core, "output shard", pages, tensor.spec().dtype);
  shard_buffers_.push_back({&tensor, core, &shard, false});
  return shard;
}

std::optional<std::string> Program::l1_overflow() const {
  if (l1_used() <= board().l1_free()) return std::nullopt;
  const LogicalCore core = *chip_.fullest_core();
  const bool all_in_dram =
      std::ranges::all_of(op_.inputs, &TensorSpec::in_dram) && std::ranges::all_of(op_.outputs, &TensorSpec::in_dram);
  const char* const usual =
      all_in_dram ? "Its rows must fit L1 whole. Make the last dimension shorter, or use a smaller number format."
                  : "Keep its tensors in DRAM, or use a smaller number format.";
  return fmt::format("core ({},{}) {}\n{}", core.x, core.y, chip_.l1(core).describe(), l1_advice_.value_or(usual));
}

Bytes Program::l1_used() const {
  const std::optional<LogicalCore> core = chip_.fullest_core();
  return core ? chip_.l1(*core).used() : Bytes();
}

Bytes Program::l1_buffers() const {
  Bytes most;
  for (const auto& [core, size] : buffers_) most = std::max(most, size);
  return most;
}

// A shard's traffic is whatever went through its buffer.
void Program::note_shard_traffic() {
  for (const auto& [tensor, core, buffer, is_input] : shard_buffers_) {
    const Shard* shard = tensor->traffic().empty() ? nullptr : tensor->shards().on(core);
    if (shard == nullptr) continue;
    const auto used = static_cast<double>(is_input ? buffer->popped() : buffer->pushed());
    tensor->note(shard->rows, shard->columns, used / static_cast<double>(buffer->pages()));
  }
}

}  // namespace tensim::kernels
