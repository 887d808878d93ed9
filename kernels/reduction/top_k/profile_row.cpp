// Rows of top-k, and of the routers' gates that are timed as one.

#include <bit>
#include <numeric>

#include "kernels/reduction/top_k/op.h"
#include "runtime/device_profile/release.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// TTNN moves the dimension to the end beforehand. How it splits a row has changed, so the cores are the row's own.
void read_top_k(Row& row) {
  row.keep_inputs(1);
  row.assume_layout(Layout::Tile);
  TopK params{.dim = kRowRank - 1,
              .k = row["k"].positive(row.output().dim(-1)),
              .largest = row["largest"].flag(true),
              .copies_index_rows = ran_modelled_release(row)};
  const int64_t cores = std::min<int64_t>(row.record.cores, row.board.grid.cores());
  const bool is_split =
      row.record.kernel_sources.empty() ? cores > row.input().rows() / kTileSide : row.ran_kernel("topk_local");
  if (is_split && cores > 2 && row.input().width_tiles() % 2 == 0) {
    params.cores_per_row =
        std::gcd(static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(cores - 1))), row.input().width_tiles() / 2);
  }
  row.op.params = params;
}

// Each sorts the scores of 32 tokens on a core, two tiles at a step.
void read_gate(Row& row) {
  row.keep_inputs(1);
  TensorSpec values{row.input().shape, row.input().dtype, Layout::Tile, {row.output().memory.buffer}};
  values.shape.back() = kTileSide;
  row.op.outputs = {values, values};
  row.output(1).dtype = DataType::UInt16;
  row.assume_layout(Layout::Tile);
  row.op.params = TopK{.dim = kRowRank - 1, .k = kTileSide, .copies_index_rows = true};
}

}  // namespace

std::vector<RowReader> row_readers(const TopK& /*op*/) {
  return {{{"TopK"}, read_top_k},
          {{"Moe", "MoeGroupedTopk", "DeepseekGroupedGate"}, read_gate, "timed as a top-k of its scores"}};
}

}  // namespace tensim::runtime
