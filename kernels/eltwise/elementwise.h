// The kernels that Binary, Where and Ternary share: they read a tile of each operand, and combine those.
#pragma once

#include "kernels/eltwise/row_blocks.h"

namespace tensim::kernels {

struct Elementwise {
  std::optional<sim::FpuOp> fpu;  // Unset: every operand is copied to Dst, and the SFPU combines them.
  Cycles sfpu;
  std::array<Cycles, 2> on_inputs{};  // Activations, each a pass of its own.
  int64_t scalars = 0;                // Operands that the writer first spreads across a tile.
  // What compute spreads across a tile, with a pass of its own. The reader spreads the rest.
  bool compute_spreads_rows = false;
  bool compute_spreads_columns = false;  // And elements.
  bool copies_rows_by_words = false;     // Even those of 32 bits, which otherwise go through the NoC.
  bool early = false;                    // As Binary::early.
  int cores = 0;                         // As for launch_on_workers.
};

// Compute can only if all operands have one format, of at most 16 bits, and Dst has no more.
bool compute_can_spread(const DeviceOp& op);

// How one core goes through its share of the output.
struct Traversal {
  const MemoryConfig* shards = nullptr;  // The core works within its shard of the tensors that have these.
  int64_t block = 1;                     // Tiles in Dst at once.
  bool by_lines = false;                 // The share is of rows or columns, and operands are read one after another.
  bool fills_broadcasts = true;          // A row, a column or an element is first copied across its tile.
  std::optional<RowMajorBlocks> row_blocks;  // The share is of their chunks.
  Cycles setup;                              // For the reader to find its first tile.
  Cycles step;                               // And each one after it.
};

// Checks the op's layouts, and sets the compute config that their formats need.
void prepare_elementwise(Program& program);

// The output, and then the inputs.
std::vector<const TensorPages*> all_tensors(Program& program);
// Whether the tensor is in L1 shards, and has as many tiles as the output.
bool can_lead_shards(const TensorPages& tensor, const TensorSpec& output);

// The program must keep `plan`.
void launch_share(Program& program, const Elementwise& plan, const ShardWork& share, const Traversal& traversal);

// On all cores, as binary_ng and the ternary op do.
void launch_elementwise(Program& program, const Elementwise& plan);
// The ternary op: the SFPU fills the operands that are numbers in Dst, and then applies the function of this name.
void launch_ternary(Program& program, std::string_view function, int cores);

}  // namespace tensim::kernels
