// The simulated chips as a TTNN script drives them, one call at a time. They all allocate alike.
#pragma once

#include <unordered_set>

#include "kernels/core/script.h"
#include "kernels/custom/custom/op.h"
#include "runtime/script/recording.h"
#include "runtime/script/tensor.h"
#include "runtime/simulate/run.h"

namespace tensim::runtime::script {

// The function of TTNN that a script has called, and where.
struct Caller {
  std::string ttnn_op;  // "ttnn.linear"
  compiler::Source source;
  std::string approximation;  // What only the function's arguments tell.
  bool computes_values = true;
};

struct Opening {
  MeshShape mesh;
  Bytes l1_small_size;
  bool has_fabric = false;
  bool wants_rings = false;
  Bytes allowed_overlap;  // Of an op's buffers with L1's tensors. Its step then says so.
};

// Its tensors keep it alive, so a shared_ptr must own it.
class Device : public std::enable_shared_from_this<Device> {
 public:
  Device(const sim::Board& board, const Parallelism& parallelism, const Opening& opening, bool exact);

  [[nodiscard]] const sim::Board& board() const { return simulations_.board(); }
  [[nodiscard]] const kernels::Script::Device& facts() const { return facts_; }
  [[nodiscard]] Recording& recording() { return recording_; }
  [[nodiscard]] compiler::CostModel& costs() { return costs_; }
  [[nodiscard]] const Memory& memory() const { return memory_; }
  [[nodiscard]] bool is_open() const { return is_open_; }
  void close() { is_open_ = false; }

  // What a tensor takes of each core's L1, or of all DRAM.
  [[nodiscard]] Bytes footprint(const kernels::TensorSpec& spec) const;
  // The values may be empty, or have another shape than the spec's.
  TensorPtr upload(const kernels::TensorSpec& spec, kernels::MeshValues values, const compiler::Source& source);

  struct Plan {
    std::vector<kernels::DeviceOp> launches;
    Bytes scratch;  // The L1 that they need beside the call's tensors.
    Bytes held;     // The part of that which has its address before the results do.
  };
  // Throws an Error if TTNN would refuse the call.
  const Plan& plan(const kernels::Call& call);
  // Checks the call as TTNN would, and runs or captures it. There is an operand for each of its inputs.
  // With `into`, the call writes that tensor, and allocates none.
  std::vector<TensorPtr> launch(const kernels::Call& call, const std::vector<TensorPtr>& operands, const Caller& caller,
                                const TensorPtr& into = nullptr);
  // Simulates a user's kernels at once, without values. Throws an Error if they hang, or cannot run.
  void launch_kernels(const kernels::Custom& custom, const std::vector<TensorPtr>& read,
                      const std::vector<TensorPtr>& written, kernels::ComputeConfig compute, const Caller& caller);

  // As if the call had run, so that a trace may hold it.
  void load_kernels(const kernels::Call& call);
  [[nodiscard]] bool is_capturing() const { return capture_.has_value(); }
  void check_not_capturing(std::string_view what) const;
  int64_t begin_capture();
  void end_capture(int64_t trace);
  void execute_trace(int64_t trace, bool computes_values);
  void release_trace(int64_t trace) { traces_.erase(trace); }

  // Of the last section that has device ops.
  Profile profile(const std::string& name);
  // Of the recording's steps with these numbers.
  Profile profile_between(const std::string& name, size_t first, size_t end);

 private:
  // A call with the buffers that it reads and writes, each time that it runs.
  struct Command {
    compiler::Step step;
    std::vector<View> inputs;
    std::vector<std::shared_ptr<Contents>> outputs;

    void evaluate() const;
  };

  void check(const kernels::TensorSpec& spec) const;
  TensorPtr allocate(const kernels::TensorSpec& spec, const compiler::Source& source);
  void submit(Command command, const Plan& plan, bool computes_values);

  Simulations simulations_;
  compiler::CostModel costs_;
  kernels::Script::Device facts_;
  Memory memory_;
  Bytes allowed_overlap_;
  Recording recording_;
  bool is_open_ = true;
  std::unordered_map<kernels::Call, Plan, kernels::OpHash> plans_;
  std::unordered_set<kernels::DeviceOp, kernels::OpHash> has_run_;  // By their timing keys.
  std::map<int64_t, std::vector<Command>> traces_;
  std::optional<int64_t> capture_;
};

}  // namespace tensim::runtime::script
