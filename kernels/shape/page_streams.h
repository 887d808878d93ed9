// The writer that most ops which only move pages share.
#pragma once

#include "kernels/core/streams.h"

namespace tensim::kernels {

// A block's room is free once it has left the core. Only the end waits for the writes to arrive.
Kernel send_pages(DataMover& core, Stream stream);

// As copy_pages, with that writer.
void forward_pages(Program& program, const PageOf& page_of, Cycles step = {});

// What a page's address must be a multiple of.
inline Bytes alignment_of(const TensorSpec& tensor, const sim::Board& board) {
  return tensor.in_dram() ? board.dram.alignment : board.l1_alignment;
}

// The L1 that an op's own tensors leave on the fullest core.
Bytes l1_beside(const OpTensors& op, const sim::Board& board);

}  // namespace tensim::kernels
