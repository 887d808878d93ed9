#include "kernels/matmul/block_compute.h"

namespace tensim::kernels {
namespace {

// The call that follows switches routine, which takes the unpack and math threads longer than `lead`.
void start_init_early(ComputeEngine& core, Cycles lead) {
  const auto [unpack, math, pack] = core.clocks();
  unpack->spend(Cycles() - lead);
  math->spend(Cycles() - lead);
}

// The push shows once the packer's writes have landed in L1. The packer does not wait for that.
void push_after(ComputeEngine& core, CircularBuffer& buffer, int64_t tiles, Cycles drain) {
  sim::Clock& packer = *core.clocks().back();
  packer.spend(drain);
  core.cb_push_back(buffer, tiles);
  packer.spend(Cycles() - drain);
}

}  // namespace

void BlockCompute::add_partials(Program& program, LogicalCore core) {
  const DataType output = program.output().spec().dtype;
  const DataType format =
      program.compute_config().fp32_dest_acc || packer_accumulates ? program.intermediate_type() : output;
  const bool shares_output = format == output || (k_blocks == 1 && bias == nullptr);
  partials = shares_output ? &program.alias(core, "partials", height * width, format)
                           : &program.buffer(core, "partials", height * width, format);
}

void BlockCompute::finish_subblock(ComputeEngine& core, Cycles sfpu, Cycles setup) const {
  const int64_t tiles = subblock.height * subblock.width;
  if (sfpu > Cycles()) core.sfpu_tiles(packer_activates ? Cycles() : sfpu, tiles);
  const Cycles on_packer = setup + (packer_activates ? sfpu * tiles : Cycles());
  if (on_packer == Cycles()) return;
  sim::Clock& packer = *core.clocks().back();
  packer.wait_until(core.now(), sim::Clock::kInput);
  packer.spend(on_packer);
}

Kernel BlockCompute::multiply(ComputeEngine& core, int64_t k_block) const {
  const bool last = k_block == k_blocks - 1;
  const bool is_result = last && bias == nullptr;
  const bool reloads = k_block > 0 && (!packer_accumulates || is_result);
  const int64_t tiles = subblock.height * subblock.width;
  CircularBuffer& target = is_result ? *out : *partials;

  CircularBuffer& left = transposed_in0 != nullptr ? *transposed_in0 : *in0;
  if (transposed_in0 != nullptr) {
    constexpr int64_t kTransposedAtOnce = 4;
    co_await run_pass(core, {.op = TileOp::Transpose, .a = in0, .out = transposed_in0}, height * depth,
                      largest_divisor(height * depth, kTransposedAtOnce));
  }
  co_await core.cb_wait_front(left, height * depth);
  co_await core.cb_wait_front(*in1, depth * width);
  for (int64_t done = 0; done < height * width; done += tiles) {
    core.tile_regs_acquire();
    if (reloads) {
      co_await core.cb_wait_front(*partials, tiles);
      start_init_early(core, hidden_init);
      core.copy_tiles(*partials, tiles);
      core.cb_pop_front(*partials, tiles);
      start_init_early(core, hidden_init);
    }
    const bool ends_row = (done + tiles) % (subblock.height * width) == 0;
    core.matmul_block(left, *in1, subblock.height, subblock.width - (ends_row ? padded_columns : 0), depth);
    co_await core.cb_reserve_back(target, tiles);
    if (last) finish_subblock(core, is_result ? activation : Cycles(), pack_setup);
    if (k_block > 0 && !reloads) {
      core.pack_tiles_accumulating(target, tiles);
    } else {
      core.pack_tiles(target, tiles);
    }
    push_after(core, target, tiles, pack_drain);
  }
  // The packer can add to the same tiles again only once the buffer has gone round.
  const bool next_accumulates = packer_accumulates && k_block + (bias == nullptr ? 2 : 1) < k_blocks;
  if (next_accumulates) {
    co_await core.cb_wait_front(*partials, height * width);
    core.cb_pop_front(*partials, height * width);
  }
  core.cb_pop_front(left, height * depth);
  core.cb_pop_front(*in1, depth * width);
}

Kernel BlockCompute::add_bias(ComputeEngine& core) const {
  co_await core.cb_wait_front(*bias, width);
  const int64_t tiles = subblock.height * subblock.width;
  if (!packer_activates || activation == Cycles()) {
    co_await run_pass(core, {.op = TileOp::AddBroadcast, .a = partials, .b = bias, .sfpu = activation, .out = out},
                      height * width, tiles);
    co_return;
  }
  for (int64_t done = 0; done < height * width; done += tiles) {
    co_await core.cb_wait_front(*partials, tiles);
    core.tile_regs_acquire();
    core.binary_tiles(sim::FpuOp::Add, *partials, *bias, tiles, /*broadcast=*/true);
    core.cb_pop_front(*partials, tiles);
    co_await core.cb_reserve_back(*out, tiles);
    finish_subblock(core, activation, Cycles());
    core.pack_tiles(*out, tiles);
    core.cb_push_back(*out, tiles);
  }
}

Kernel BlockCompute::run(ComputeEngine& core, int64_t blocks, bool keep_bias) const {
  for (int64_t block = 0; block < blocks; ++block) {
    for (int64_t k_block = 0; k_block < k_blocks; ++k_block) co_await multiply(core, k_block);
    if (bias == nullptr) continue;
    co_await add_bias(core);
    if (!keep_bias) core.cb_pop_front(*bias, width);
  }
}

}  // namespace tensim::kernels
