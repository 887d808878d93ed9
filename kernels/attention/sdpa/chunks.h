// How prefill attention is cut into chunks, and which core gets which. Sizes are in tiles.
#pragma once

#include "kernels/attention/sdpa/op.h"
#include "kernels/core/work_split.h"
#include "sim/board/board.h"

namespace tensim::kernels {

struct PrefillChunks {
  PrefillChunks(const Sdpa& params, const OpTensors& op, const sim::Board& board);

  struct Subblock {
    int64_t height = 1;
    int64_t width = 1;
  };
  // A chunk of queries against one of keys.
  struct Step {
    int64_t query = 0;  // The first row of each, counted along the keys.
    int64_t key = 0;
    bool first = false;
    bool last = false;
  };
  // A chunk of queries, and the chunks of keys that the kernels go through for it.
  struct Visit {
    int64_t chunk = 0;
    Range keys;
  };

  GridSize grid;
  bool causal;
  bool has_mask;
  bool streams;    // With a 16-bit Dst, compute takes a few rows of a chunk at a time.
  int64_t window;  // In keys. 0 for none.
  int64_t heads;   // Of all users.
  int64_t query_rows;
  int64_t key_rows;
  int64_t key_width;
  int64_t value_width;
  int64_t q_rows;  // Of a chunk, which is padded if the sequence is shorter.
  int64_t k_rows;
  int64_t per_head;     // Chunks of queries.
  int64_t first_query;  // Causal queries are the last of the sequence.
  bool ends_in_a_tile;  // The last tile of keys is partly padding.
  bool pads;            // Padding that nothing else hides needs a mask of its own.
  int64_t dst_tiles;
  Subblock scores;
  Subblock values;
  int64_t value_rows;  // Those that the streaming form multiplies with the values at once.

  // The chunks of queries are numbered through the heads. Causal ones go early, late, early, to even the work out.
  [[nodiscard]] int64_t first_row(int64_t chunk) const;
  [[nodiscard]] Range key_chunks(int64_t chunk) const;
  [[nodiscard]] Step step(Visit visit, int64_t key_chunk) const;
  // How many tiles of keys the window reaches before a tile of queries, and after it.
  [[nodiscard]] int64_t reach_back() const { return ceil_div(causal ? window - 1 : window / 2, kTileSide); }
  [[nodiscard]] int64_t reach_ahead() const { return causal ? 0 : ceil_div(window / 2, kTileSide); }

  // A few tiles that the writer fills once, and compute adds to the scores where they are needed.
  [[nodiscard]] int64_t mask_patterns() const;
  // Otherwise the writer makes a whole mask for this step.
  [[nodiscard]] bool makes_masks() const { return !has_mask && mask_patterns() == 0 && (window > 0 || pads); }
  [[nodiscard]] bool makes_mask(Step step) const { return makes_masks() && (window > 0 || step.last); }
};

// One core's chunks. Cores that share a head form a chain: the first reads its keys and values, and they are passed on.
struct PrefillShare {
  LogicalCore core;
  Range chunks;
  std::optional<int64_t> chained_head;
  std::optional<LogicalCore> sender;
  CoreRange receivers;
  int64_t receiver_count = 0;
  int64_t passes_on = 0;  // For this many of its chunks of that head.
  bool multicasts = false;
  std::vector<PrefillChunks::Visit> visits{};
};

// Of the cores that have work.
std::vector<PrefillShare> share_chunks(const PrefillChunks& chunks, const sim::Board& board);

class Program;

// Lists each share's visits, as the program's loops.
void plan_visits(std::vector<PrefillShare>& shares, const PrefillChunks& chunks, Program& program);

}  // namespace tensim::kernels
