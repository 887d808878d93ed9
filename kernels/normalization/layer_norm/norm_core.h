// One core's part of a norm over rows: its buffers, and the steps that all forms of the op share.
#pragma once

#include "kernels/collectives/two_way_worker.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/normalization/layer_norm/op.h"

namespace tensim::kernels {

struct NormCore {
  Program& program;
  LayerNorm params;
  Range rows;  // In tiles.
  Range columns;
  int64_t block = 1;  // Tiles in Dst at once.
  CircularBuffer* in = nullptr;
  CircularBuffer* residual = nullptr;
  CircularBuffer* weight = nullptr;
  CircularBuffer* bias = nullptr;
  CircularBuffer* sum = nullptr;  // Of the input and the residual.
  CircularBuffer* centred = nullptr;
  CircularBuffer* squares = nullptr;
  CircularBuffer* scratch = nullptr;
  CircularBuffer* statistic = nullptr;
  CircularBuffer* out = nullptr;

  [[nodiscard]] CircularBuffer& x() const { return residual != nullptr ? *sum : *in; }
  [[nodiscard]] CircularBuffer& deviation() const { return params.rms ? x() : *centred; }
  // For one tile, with the call that sets the function up.
  [[nodiscard]] Cycles sfpu(UnaryFunction function) const { return program.sfpu(function) + program.step("sfpu_init"); }

  // Of the weight, and then of the bias. Each has one barrier, unless it is row-major.
  Kernel read_affine(DataMover& core, Range tiles) const;
  Kernel read_affine(DataMover& core, CircularBuffer* buffer, Range tiles) const;
  // Whole rows of tiles, a block to a barrier.
  Kernel write_tiles(DataMover& core) const;

  Kernel add_residual(ComputeEngine& core, int64_t tiles) const;
  Kernel centre(ComputeEngine& core, CircularBuffer& mean, int64_t tiles) const;
  // Leaves the deviations for `scale`.
  Kernel square(ComputeEngine& core, int64_t tiles) const;
  // Adds epsilon to each variance, and takes the reciprocal of its root.
  Kernel invert(ComputeEngine& core, CircularBuffer& variance, CircularBuffer& factor, int64_t tiles) const;
  // Multiplies by the factor, and applies the weight and the bias, of which it needs `affine` tiles. Each of these
  // passes waits for the whole of the one before.
  Kernel scale(ComputeEngine& core, CircularBuffer& source, CircularBuffer& factor, int64_t tiles,
               int64_t affine) const;
};

void build_interleaved_norm(const LayerNorm& params, Program& program);
// How the leading core of an RMS norm exchanges its sums with the chips that have the rest of the rows.
struct OtherChips {
  const TwoWayWorker* worker = nullptr;
  const sim::GlobalSemaphore* landed = nullptr;
};
void build_sharded_norm(const LayerNorm& params, Program& program, OtherChips others = {});
// Either half of a norm over several chips, on an interleaved tensor.
void build_distributed_norm(const LayerNorm& params, Program& program);

}  // namespace tensim::kernels
