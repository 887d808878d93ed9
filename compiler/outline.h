// What can be known of a plan without simulating it: whether it fits DRAM, and a time that it cannot beat.
#pragma once

#include <filesystem>

#include "compiler/executable.h"
#include "compiler/options.h"
#include "sim/board/board.h"

namespace tensim::compiler {

// A file of TTIR. Throws an Error.
GraphText graph_in(const std::filesystem::path& model);

// The plan with its level's fusions, and no op placed. Unlike `compile`, it takes a plan that DRAM cannot hold.
Executable outline(const GraphText& graph, const sim::Board& board, const CompileOptions& options);

struct Footprint {
  Bytes weights;
  Bytes state;
  Bytes activations;
  double least_ns = 0;
  std::optional<int64_t> max_positions;
};
// Those figures of the outline, for which a repeated layer is lowered only twice and once.
Footprint footprint(const GraphText& graph, const sim::Board& board, const CompileOptions& options);

// Throws an Error that names the largest tensors and what would help, if the board has less than `dram_peak`.
void check_dram(const Executable& executable, const sim::Board& board, const CompileOptions& options);

// Sets `dram_weights` and `dram_state`, within a `dram_peak` that is set already.
void split_dram_peak(Executable& executable);

// The time to read the weights and caches that its products need. No placement gets below it.
double least_ns(const Executable& executable, const sim::Board& board);

}  // namespace tensim::compiler
