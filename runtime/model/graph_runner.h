// Computes one Executable's results on its target: the simulator's arithmetic, or a card.
#pragma once

#include "runtime/silicon/card.h"
#include "runtime/simulate/run.h"
#include "runtime/values/evaluator.h"

namespace tensim::runtime {

class GraphRunner {
 public:
  // The Executable and the board must outlive this.
  GraphRunner(const compiler::Executable& executable, const sim::Board& board, const RunOptions& options)
      : executable_(&executable),
        board_(&board),
        target_(options.target),
        traced_(options.traced),
        evaluator_(executable) {}

  // Writes the program, if that is asked for and not yet done. `place` is the graph's among its model's, from 0.
  void export_once(std::span<const kernels::HostArray> arguments, size_t place);

  // It exports too. `exact` asks for float32 throughout, which only the host has.
  std::vector<kernels::HostArray> run(std::span<const kernels::HostArray> arguments, size_t place, bool exact = false);

 private:
  const compiler::Executable* executable_;
  const sim::Board* board_;
  Target target_;
  bool traced_;
  Evaluator evaluator_;
  std::unique_ptr<Card> card_;
};

}  // namespace tensim::runtime
