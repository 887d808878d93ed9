// Which kernels rotate.

#include "kernels/attention/rotary_embedding/kernels.h"

namespace tensim::kernels {

void build(const RotaryEmbedding& params, Program& program) {
  const bool in_shards = rotates_in_shards(params, program.op());
  if (!program.input().spec().tiled() && !in_shards) throw Error("rotary embedding needs a tiled input");
  if (in_shards || program.op().has(RotaryEmbedding::Rotation)) {
    rotate_row_by_row(params, program);
  } else {
    rotate_tile_by_tile(params, program);
    const TensorSpec& input = program.input().spec();
    if (!input.in_l1_shards()) return;
    for (const LogicalCore core : input.memory.shard->cores()) program.launch_on(core);
  }
}

}  // namespace tensim::kernels
