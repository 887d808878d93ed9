// One device op being set up on a chip: its tensors, and the buffers and kernels that its plan puts on each core.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "base/error.h"
#include "kernels/core/costs.h"
#include "kernels/core/op.h"
#include "kernels/core/tensor_pages.h"
#include "sim/chip.h"

namespace tensim::kernels {

using sim::CircularBuffer;
using sim::ComputeEngine;
using sim::Kernel;
using sim::Semaphore;

class Loops;

// An inner loop is gone through in each turn of the outer ones.
enum class Nesting : uint8_t { Outer, Inner };

// The period of a loop with one unusual unit in every `spacing`. If those are rare, all units are taken to be alike.
int64_t period_unless_rare(int64_t spacing);

class Program {
 public:
  Program(const DeviceOp& op, sim::Chip& chip, Loops* loops, bool audited);

  [[nodiscard]] const DeviceOp& op() const { return op_; }
  [[nodiscard]] const sim::Board& board() const { return chip_.board(); }
  [[nodiscard]] GridSize grid() const { return board().grid; }
  [[nodiscard]] Cycles step(std::string_view name) const { return step_cost(board(), name); }

  // For one tile, in the form that the compute config selects.
  [[nodiscard]] Cycles sfpu(UnaryFunction function) const {
    return sfpu_cost(board(), function, compute_.approximate, compute_.fp32_dest_acc);
  }

  TensorPages& input(size_t index = 0);
  TensorPages& input(NamesOperand auto name) { return input(op_.needed_place(static_cast<int>(name))); }
  TensorPages& output(size_t index = 0);

  // Overrides the op's compute config, for ops that choose their own.
  void set_compute(ComputeConfig config) { compute_ = config; }
  [[nodiscard]] const ComputeConfig& compute_config() const { return compute_; }
  [[nodiscard]] int64_t dst_tiles() const;
  // The format of values between passes.
  [[nodiscard]] DataType intermediate_type() const {
    return compute_.fp32_dest_acc ? DataType::Float32 : DataType::BFloat16;
  }

  CircularBuffer& buffer(LogicalCore core, std::string name, int64_t pages, Bytes page_size) {
    buffers_[core.y * grid().x + core.x] += round_up(page_size * pages, board().l1_alignment);
    return chip_.circular_buffer(core, std::move(name), pages, page_size);
  }
  CircularBuffer& buffer(LogicalCore core, std::string name, int64_t tiles, DataType dtype) {
    return buffer(core, std::move(name), tiles, tile_size(dtype));
  }
  // The room that TTNN takes for buffers which the kernels here have no need of.
  void other_buffers(LogicalCore core, int64_t tiles) { buffer(core, "other buffers", tiles, DataType::BFloat16); }
  // Over storage that another buffer or a tensor owns.
  CircularBuffer& alias(LogicalCore core, std::string name, int64_t tiles, DataType dtype) {
    return chip_.aliased_buffer(core, std::move(name), tiles, tile_size(dtype));
  }
  // The core's own shard, as `pages` tile-sized pages. An input's are there from the start.
  CircularBuffer& input_shard(LogicalCore core, TensorPages& tensor, int64_t pages);
  CircularBuffer& output_shard(LogicalCore core, TensorPages& tensor, int64_t pages);
  sim::L1Map& l1(LogicalCore core) { return chip_.l1(core); }
  Semaphore& semaphore(std::string name) { return chip_.semaphore(std::move(name)); }

  // A kernel loop over `units` of work, which repeats every `period` of them. Returns those that the kernels are to go
  // through, which are fewer when skipping ahead. Buffers and choices of blocks must not depend on that.
  int64_t loop(int64_t units, int64_t period = 1, Nesting nesting = Nesting::Outer);
  Range loop(Range units, int64_t period = 1) { return {units.first, loop(units.count, period)}; }
  // Each core's share as such a loop.
  std::vector<Share> loops(std::vector<Share> shares, int64_t period = 1);
  // Deals out units that are all alike over the whole grid, as loops.
  std::vector<Share> deal(int64_t units, CoreOrder order = CoreOrder::DownColumns);

  // For loops that write too seldom for a short run to count it: the whole op writes each page of its output once.
  void note_output_written_once();

  // Keeps a plan alive for the kernels that refer to it.
  template <typename Plan>
  Plan& keep(Plan plan) {
    return make<Plan>(std::move(plan));
  }
  template <typename Plan, typename... Arguments>
  Plan& make(Arguments&&... arguments) {
    const auto kept = std::make_shared<Plan>(std::forward<Arguments>(arguments)...);
    plans_.push_back(kept);
    return *kept;
  }
  // A tensor that only this op's kernels use.
  TensorPages& scratch(TensorSpec spec) { return make<TensorPages>(keep(std::move(spec)), board(), false); }

  // Each starts `kernel(processor, arguments...)`, or `plan.kernel(processor, arguments...)` for a member function.
  template <typename... Call>
  void reader(LogicalCore core, Call&&... call) {
    mover(core, sim::Risc::Ncrisc, NocId::Noc0, std::forward<Call>(call)...);
  }
  template <typename... Call>
  void writer(LogicalCore core, Call&&... call) {
    mover(core, sim::Risc::Brisc, NocId::Noc1, std::forward<Call>(call)...);
  }
  template <typename... Call>
  void mover(LogicalCore core, sim::Risc risc, NocId noc, Call&&... call) {
    start(chip_.data_mover(core, risc, noc), std::forward<Call>(call)...);
  }
  template <typename... Call>
  void compute(LogicalCore core, Call&&... call) {
    start(chip_.compute_engine(core, compute_mode(compute_)), std::forward<Call>(call)...);
  }

  // Many factories put their kernels on more cores than have work.
  void launch_on(LogicalCore core) { chip_.launch_on(core); }
  void launch_on(GridSize cores) {
    for (int index = 0; index < cores.cores(); ++index) launch_on(nth_core(index, cores, CoreOrder::AlongRows));
  }

  // What to change if the buffers do not fit.
  void set_l1_advice(std::string advice) { l1_advice_ = std::move(advice); }
  [[nodiscard]] Bytes l1_used() const;     // On the fullest core.
  [[nodiscard]] Bytes l1_buffers() const;  // The same, without tensors.
  [[nodiscard]] std::optional<std::string> l1_overflow() const;

  // In place of the chip's own list of who waits.
  void set_hang_report(std::function<std::string()> report) { hang_report_ = std::move(report); }
  [[nodiscard]] const std::function<std::string()>& hang_report() const { return hang_report_; }

  // After the run, for the audit.
  void note_shard_traffic();

  static sim::ComputeMode compute_mode(const ComputeConfig& config) {
    return {static_cast<int>(config.fidelity) + 1, config.fp32_dest_acc, config.dst_full_sync};
  }

 private:
  template <typename Processor, typename Function, typename First, typename... Rest>
  static void start(Processor& processor, Function function, First&& first, Rest&&... rest) {
    if constexpr (std::is_member_function_pointer_v<Function>) {
      processor.thread().start(std::invoke(function, first, processor, std::forward<Rest>(rest)...));
    } else {
      processor.thread().start(function(processor, std::forward<First>(first), std::forward<Rest>(rest)...));
    }
  }

  void place_in_l1(const TensorPages& tensor, const std::string& name);

  struct ShardBuffer {
    TensorPages* tensor;
    LogicalCore core;
    const CircularBuffer* buffer;
    bool is_input;
  };

  const DeviceOp& op_;
  Loops* loops_;  // Null if nothing is skipped.
  ComputeConfig compute_;
  std::deque<TensorPages> inputs_;
  std::deque<TensorPages> outputs_;
  std::vector<std::shared_ptr<void>> plans_;
  std::vector<ShardBuffer> shard_buffers_;
  std::map<int, Bytes> buffers_;  // By core.
  std::optional<std::string> l1_advice_;
  std::function<std::string()> hang_report_;
  sim::Chip& chip_;
};

}  // namespace tensim::kernels
