// What the optimizer knows of time: the simulator's answers, each asked for once, and a cheap bound until then.
#pragma once

#include <functional>
#include <unordered_map>

#include "compiler/executable.h"
#include "kernels/core/ops.h"

namespace tensim::compiler {

struct OpTime {
  double kernel_ns = 0;  // Infinite for an op that cannot run.
  int64_t cores = 0;
};

// Gives one time for each device op.
using Simulator = std::function<std::vector<OpTime>(const std::vector<kernels::DeviceOp>&)>;

// How the model will be run, and how to time it.
struct Timing {
  bool traced = false;
  Simulator simulator;      // Unset: one op after another, in this process.
  bool explaining = false;  // Also times what is sure to lose, to say by how much.
  bool for_export = false;

  // Without a trace, the host is taken to be slower than the device.
  [[nodiscard]] kernels::Queue queue() const { return traced ? kernels::Queue::Full : kernels::Queue::Empty; }
};

// Some steps that run again, as a block, after the last of them.
struct RepeatedSteps {
  std::vector<size_t> steps;  // In order.
  int64_t more_times = 0;
};

class CostModel {
 public:
  CostModel(sim::Board board, Timing timing);

  [[nodiscard]] const sim::Board& board() const { return board_; }
  [[nodiscard]] const Timing& timing() const { return timing_; }

  // As kernels::launches_of, and throws as it does.
  const kernels::Launches& launches(const kernels::Call& call);
  // Null if TTNN would refuse the call.
  const kernels::Launches* try_launches(const kernels::Call& call);
  Bytes l1_buffers(const kernels::DeviceOp& op);

  // An op's time, if it has been simulated. Otherwise it is at least this.
  struct Cost {
    double ns = 0;
    bool known = false;
    double least_ns = 0;  // The bound, which stays.
  };
  const Cost& cost(const kernels::DeviceOp& op);
  // Notes an op for the next `simulate`, which takes them all at once.
  void request(const kernels::DeviceOp& op);
  void request(const Executable& executable);
  // False if there was nothing to do.
  bool simulate();

  // One iteration with its dispatch. It is a bound, unless every op has been simulated.
  double total_ns(const Executable& executable, const RepeatedSteps& repeated = {});

 private:
  template <typename Value>
  using ByOp = std::unordered_map<kernels::DeviceOp, Value, kernels::OpHash>;
  struct Entry {
    Cost cost;
    int64_t cores = 0;
    bool requested = false;
  };
  Entry& entry(const kernels::DeviceOp& op);

  sim::Board board_;
  Timing timing_;
  std::unordered_map<kernels::Call, kernels::Launches, kernels::OpHash> launches_;
  ByOp<Bytes> buffers_;
  ByOp<Entry> entries_;
  std::vector<kernels::DeviceOp> requested_;
};

}  // namespace tensim::compiler
