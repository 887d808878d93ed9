// What the ops that only move pages share.
#pragma once

#include "kernels/core/flushed_writes.h"

namespace tensim::kernels {

// As copy_pages, with send_pages for its writer.
void forward_pages(Program& program, const PageOf& page_of, Cycles step = {});

// What a page's address must be a multiple of.
inline Bytes alignment_of(const TensorSpec& tensor, const sim::Board& board) {
  return tensor.in_dram() ? board.dram.alignment : board.l1_alignment;
}

// The L1 that an op's own tensors leave on the fullest core.
Bytes l1_beside(const OpTensors& op, const sim::Board& board);

}  // namespace tensim::kernels
