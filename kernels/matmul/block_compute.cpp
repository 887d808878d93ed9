#include "kernels/matmul/block_compute.h"

namespace tensim::kernels {

void BlockCompute::add_partials(Program& program, LogicalCore core) {
  const DataType output = program.output().spec().dtype;
  const DataType format =
      program.compute_config().fp32_dest_acc || packer_accumulates ? program.intermediate_type() : output;
  const bool shares_output = format == output || (k_blocks == 1 && bias == nullptr);
  partials = shares_output ? &program.alias(core, "partials", height * width, format)
                           : &program.buffer(core, "partials", height * width, format);
}

Kernel BlockCompute::multiply(ComputeEngine& core, int64_t k_block) const {
  const bool last = k_block == k_blocks - 1;
  const bool is_result = last && bias == nullptr;
  const bool reloads = k_block > 0 && (!packer_accumulates || is_result);
  const int64_t tiles = subblock.height * subblock.width;
  CircularBuffer& target = is_result ? *out : *partials;

  co_await core.cb_wait_front(*in0, height * depth);
  co_await core.cb_wait_front(*in1, depth * width);
  for (int64_t done = 0; done < height * width; done += tiles) {
    core.tile_regs_acquire();
    if (reloads) {
      co_await core.cb_wait_front(*partials, tiles);
      core.copy_tiles(*partials, tiles);
      core.cb_pop_front(*partials, tiles);
    }
    core.matmul_block(*in0, *in1, subblock.height, subblock.width, depth);
    if (is_result && activation > Cycles()) core.sfpu_tiles(activation, tiles);
    co_await core.cb_reserve_back(target, tiles);
    if (k_block > 0 && !reloads) {
      core.pack_tiles_accumulating(target, tiles);
    } else {
      core.pack_tiles(target, tiles);
    }
    core.cb_push_back(target, tiles);
  }
  // The packer can add to the same tiles again only once the buffer has gone round.
  const bool next_accumulates = packer_accumulates && k_block + (bias == nullptr ? 2 : 1) < k_blocks;
  if (next_accumulates) {
    co_await core.cb_wait_front(*partials, height * width);
    core.cb_pop_front(*partials, height * width);
  }
  core.cb_pop_front(*in0, height * depth);
  core.cb_pop_front(*in1, depth * width);
}

Kernel BlockCompute::add_bias(ComputeEngine& core) const {
  co_await core.cb_wait_front(*bias, width);
  co_await run_pass(core, {.op = TileOp::AddBroadcast, .a = partials, .b = bias, .sfpu = activation, .out = out},
                    height * width, subblock.height * subblock.width);
}

Kernel BlockCompute::run(ComputeEngine& core, int64_t blocks, bool keep_bias) const {
  for (const int64_t block : turns(core, over_blocks, {0, blocks})) {
    for (const int64_t k_block : turns(core, k_loop(block), {0, k_blocks})) co_await multiply(core, k_block);
    if (bias == nullptr) continue;
    co_await add_bias(core);
    if (!keep_bias) core.cb_pop_front(*bias, width);
  }
}

}  // namespace tensim::kernels
