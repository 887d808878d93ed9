#include "kernels/eltwise/elementwise.h"

#include <algorithm>

namespace tensim::kernels {
namespace {

struct Work {
  const Elementwise& plan;
  std::vector<Operand> operands;
  std::vector<CircularBuffer*> activated;  // By operand. Null without an activation.
  CircularBuffer* scalar = nullptr;
  CircularBuffer* out = nullptr;
  Range tiles;
  int64_t block = 1;
  Loop* loop = nullptr;

  [[nodiscard]] CircularBuffer& source(size_t index) const {
    if (index >= operands.size()) return *scalar;
    return *(activated[index] != nullptr ? activated[index] : operands[index].buffer);
  }
};

void combine(ComputeEngine& core, const Work& work, int64_t count) {
  const Elementwise& plan = work.plan;
  if (plan.fpu) {
    core.binary_tiles(*plan.fpu, work.source(0), work.source(1), count);
  } else {
    for (size_t i = 0; i < work.operands.size() + plan.scalars; ++i) {
      core.reconfigure();
      core.copy_tiles(work.source(i), count);
    }
  }
  if (plan.sfpu > Cycles()) core.sfpu_tiles(plan.sfpu, count);
}

Kernel combine_tiles(ComputeEngine& core, const Work& work) {
  if (work.scalar != nullptr) co_await core.cb_wait_front(*work.scalar, 1);
  for (const int64_t tile : turns(core, work.loop, work.tiles, work.block)) {
    const int64_t count = std::min(work.block, work.tiles.end() - tile);
    for (size_t i = 0; i < work.operands.size(); ++i) {
      const Operand& operand = work.operands[i];
      if (!operand.starts_at(tile, work.tiles)) continue;
      if (work.activated[i] != nullptr) {
        co_await run_pass(core, {.a = operand.buffer, .sfpu = work.plan.on_inputs.at(i), .out = work.activated[i]},
                          count, count);
      }
      co_await core.cb_wait_front(work.source(i), count);
    }
    core.tile_regs_acquire();
    combine(core, work, count);
    for (size_t i = 0; i < work.operands.size(); ++i) {
      if (work.operands[i].ends_at(tile, work.tiles)) core.cb_pop_front(work.source(i), count);
    }
    co_await core.cb_reserve_back(*work.out, count);
    core.pack_tiles(*work.out, count);
    core.cb_push_back(*work.out, count);
  }
}

Kernel fill_scalar_and_write(DataMover& core, const Work& work, Cycles fill, std::optional<Stream> output) {
  if (work.scalar != nullptr) {
    core.spend(fill);
    core.cb_push_back(*work.scalar, 1);
  }
  if (output) co_await write_pages(core, *output);
}

// binary_ng works in the shards only if all tensors have the same ones, and they are full.
bool works_in_shards(Program& program) {
  const TensorPages& output = program.output();
  const auto same = [&](const TensorPages* tensor) {
    return can_lead_shards(*tensor, output.spec()) && tensor->spec().memory == output.spec().memory;
  };
  return std::ranges::all_of(all_tensors(program), same) &&
         output.shards().tiles() * std::ssize(output.shards().all()) == output.spec().pages();
}

}  // namespace

void prepare_elementwise(Program& program) {
  if (!std::ranges::all_of(program.op().inputs, &TensorSpec::tiled) || !program.output().spec().tiled())
    throw Error("elementwise ops on several operands need tiled tensors");
  program.set_compute(compute_for_formats(program.op()));
}

std::vector<const TensorPages*> all_tensors(Program& program) {
  std::vector<const TensorPages*> tensors = {&program.output()};
  for (size_t i = 0; i < program.op().inputs.size(); ++i) tensors.push_back(&program.input(i));
  return tensors;
}

bool can_lead_shards(const TensorPages& tensor, const TensorSpec& output) {
  return tensor.spec().in_l1_shards() && tensor.spec().pages() == output.pages();
}

void launch_share(Program& program, const Elementwise& plan, const ShardWork& share, const Traversal& traversal) {
  const LogicalCore core = share.core;
  const MemoryConfig* local = traversal.shards;
  TensorPages& output = program.output();
  const auto is_local = [&](const TensorPages& tensor) { return local != nullptr && tensor.spec().memory == *local; };
  Work& work = program.keep(Work{.plan = plan, .tiles = share.tiles, .block = traversal.block});
  for (size_t i = 0; i < program.op().inputs.size(); ++i) {
    TensorPages& input = program.input(i);
    Operand& operand = work.operands.emplace_back(input, output.spec(), program.board());
    operand.in_own_shard = is_local(input);
    if (local != nullptr || traversal.by_lines) operand.follow(share.page_of);
    operand.read_alone = i > 0 && traversal.by_lines;
    if (!traversal.fills_broadcasts) operand.fill = Cycles();
    operand.buffer = operand.in_own_shard
                         ? &program.input_shard(core, input, share.tiles.count)
                         : &program.buffer(core, fmt::format("in{}", i), 2 * work.block, input.page_size());
  }
  const bool all_local = std::ranges::all_of(work.operands, &Operand::in_own_shard);
  if (local == nullptr)
    work.loop = program.loop(share.tiles.count, std::ranges::max(work.operands, {}, &Operand::serves).serves);

  for (size_t i = 0; i < work.operands.size(); ++i) {
    const bool activated = i < plan.on_inputs.size() && plan.on_inputs.at(i) > Cycles();
    work.activated.push_back(activated ? &program.buffer(core, "activated", work.block, DataType::BFloat16) : nullptr);
  }
  const Bytes scalar_tile = tile_size(is_block_float(output.spec().dtype) ? DataType::BFloat16 : output.spec().dtype);
  if (plan.scalars > 0) work.scalar = &program.buffer(core, "scalar", 1, scalar_tile);
  std::optional<Stream> stream;
  if (is_local(output)) {
    work.out = &program.output_shard(core, output, share.tiles.count);
  } else {
    work.out = &program.buffer(core, "out", 2 * work.block, output.page_size());
    stream.emplace(Stream{output, share.tiles, *work.out, 1, share.page_of}.in(work.loop));
  }
  if (!all_local)
    program.reader(core, read_operands, work.operands, share.tiles, traversal.setup, traversal.step, work.loop);
  program.compute(core, combine_tiles, work);
  program.writer(core, fill_scalar_and_write, work, fill_cost(program.board(), scalar_tile), stream);
}

void launch_elementwise(Program& program, const Elementwise& plan) {
  prepare_elementwise(program);
  const TensorPages& output = program.output();
  // The reader works out where its first tile lies along each dimension, and then steps through them all.
  Traversal traversal{.setup = program.step("broadcast_setup"), .step = program.step("broadcast_step")};
  if (works_in_shards(program)) {
    traversal.shards = &output.spec().memory;
    for (const ShardWork& share : work_by_shard(output)) launch_share(program, plan, share, traversal);
    return;
  }
  for (const auto& [core, tiles] : split_work(output.spec().pages(), program.grid(), CoreOrder::AlongRows))
    launch_share(program, plan, {core, tiles, same_page}, traversal);
}

}  // namespace tensim::kernels
