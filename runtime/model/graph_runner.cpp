#include "runtime/model/graph_runner.h"

#include <fmt/format.h>

#include "runtime/silicon/export.h"

namespace tensim::runtime {

void GraphRunner::export_once(std::span<const kernels::HostArray> arguments, size_t place) {
  if (!target_.exported) return;
  ExportOptions options = *target_.exported;
  if (place > 0) options.folder /= fmt::format("graph_{}", place + 1);
  export_program(*executable_, *board_, traced_, options, arguments);
  target_.exported.reset();
}

std::vector<kernels::HostArray> GraphRunner::run(std::span<const kernels::HostArray> arguments, size_t place,
                                                 bool exact) {
  export_once(arguments, place);
  if (!target_.is_silicon || exact) return evaluator_.run(arguments, exact);
  if (!card_) card_ = std::make_unique<Card>();
  return card_->run({*executable_, *board_, traced_, arguments}).outputs;
}

}  // namespace tensim::runtime
