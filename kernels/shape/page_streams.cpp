#include "kernels/shape/page_streams.h"

namespace tensim::kernels {

void forward_pages(Program& program, const PageOf& page_of, Cycles step) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  for (const auto& [core, pages] : program.deal(output.spec().pages())) {
    CircularBuffer& buffer = program.buffer(core, "pages", 2, input.page_size());
    program.reader(core, read_pages, Stream{input, pages, buffer, 1, page_of, step});
    program.writer(core, send_pages, Stream{output, pages, buffer});
  }
}

Bytes l1_beside(const OpTensors& op, const sim::Board& board) {
  Bytes room = board.l1_free();
  for (const auto* side : {&op.inputs, &op.outputs}) {
    for (const TensorSpec& tensor : *side) {
      if (tensor.in_dram()) continue;
      room = room - (tensor.sharded() ? ShardGrid(tensor).size()
                                      : tensor.page_size() * ceil_div(tensor.pages(), board.grid.cores()));
    }
  }
  return std::max(room, Bytes());
}

}  // namespace tensim::kernels
