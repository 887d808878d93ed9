#include "kernels/eltwise/elementwise.h"
#include "kernels/shape/page_streams.h"

#include <algorithm>

namespace tensim::kernels {
namespace {

struct Work {
  const Elementwise& plan;
  std::vector<Operand> operands;
  std::vector<CircularBuffer*> spread;     // By operand. Null unless compute spreads it.
  std::vector<CircularBuffer*> activated;  // Null without an activation.
  CircularBuffer* scalar = nullptr;
  CircularBuffer* out = nullptr;
  Range tiles;
  int64_t block = 1;

  [[nodiscard]] CircularBuffer& source(size_t index) const {
    if (index >= operands.size()) return *scalar;
    return activated[index] != nullptr ? *activated[index] : whole(index);
  }
  [[nodiscard]] CircularBuffer& whole(size_t index) const {
    return *(spread[index] != nullptr ? spread[index] : operands[index].buffer);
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
  for (int64_t tile = work.tiles.first; tile < work.tiles.end(); tile += work.block) {
    const int64_t count = std::min(work.block, work.tiles.end() - tile);
    for (size_t i = 0; i < work.operands.size(); ++i) {
      const Operand& operand = work.operands[i];
      if (!operand.starts_at(tile, work.tiles)) continue;
      if (work.spread[i] != nullptr) {
        core.reconfigure();
        co_await run_pass(core, {.a = operand.buffer, .out = work.spread[i]}, 1, 1);
        core.reconfigure();
      }
      if (work.activated[i] != nullptr) {
        co_await run_pass(core, {.a = &work.whole(i), .sfpu = work.plan.on_inputs.at(i), .out = work.activated[i]},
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

Kernel fill_scalar_and_write(DataMover& core, const Work& work, Cycles fill, std::optional<Stream> output,
                             std::optional<RowStream> rows) {
  if (work.scalar != nullptr) {
    core.spend(fill);
    core.cb_push_back(*work.scalar, 1);
  }
  if (!output) co_return;
  co_await (rows ? write_row_blocks(core, output->tensor, output->buffer, *rows, true) : write_pages(core, *output));
}

// binary_ng works in the shards only if all tensors have the same ones. Beside a scalar they must also be full.
bool works_in_shards(Program& program, const Elementwise& plan) {
  const TensorPages& output = program.output();
  const auto same = [&](const TensorPages* tensor) {
    return can_lead_shards(*tensor, output.spec()) && tensor->spec().memory == output.spec().memory &&
           spread_of(tensor->spec(), output.spec()) == Spread::None;
  };
  return std::ranges::all_of(all_tensors(program), same) &&
         ((program.op().inputs.size() > 1 && !plan.early) || has_full_shards(output));
}

// Decides who spreads the operand, and returns the buffer for the result if compute does.
CircularBuffer* plan_spread(Program& program, const Elementwise& plan, LogicalCore core, Operand& operand) {
  if (operand.spread == Spread::None) return nullptr;
  const DataType dtype = operand.tensor->spec().dtype;
  CircularBuffer& buffer = program.buffer(core, "spread", 2, dtype);
  if (!operand.tensor->spec().tiled()) return nullptr;
  const bool is_row = operand.spread == Spread::Row;
  if (is_row ? plan.compute_spreads_rows : plan.compute_spreads_columns) return &buffer;
  operand.doubles_row = is_row && element_size(dtype) == Bytes(4) && !plan.copies_rows_by_words;
  if (!operand.doubles_row) operand.fill = spread_cost(program.board(), operand.spread, dtype);
  return nullptr;
}

// Rows lie in a block as they do in memory, each with its padding.
RowMajorBlocks blocks_of_output(const Program& program) {
  const TensorSpec& output = program.op().outputs[0];
  const int64_t padded =
      round_up(output.page_size(), alignment_of(output, program.board())) / element_size(output.dtype);
  return {output.batches(), output.padded_height(), output.padded_width(),
          std::max<int64_t>(RowMajorBlocks::kChunk / padded, 1)};
}

}  // namespace

bool compute_can_spread(const DeviceOp& op) {
  const DataType dtype = op.inputs[0].dtype;
  return !is_integer(dtype) && !compute_for_formats(op).fp32_dest_acc &&
         std::ranges::count(op.inputs, dtype, &TensorSpec::dtype) == std::ssize(op.inputs);
}

void prepare_elementwise(Program& program) {
  const std::vector<TensorSpec>& inputs = program.op().inputs;
  if (std::ranges::count(inputs, program.output().spec().layout, &TensorSpec::layout) != std::ssize(inputs))
    throw Error("the tensors of an elementwise op must have one layout");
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

// The output's tiles in a row for which an operand's same page is read again.
int64_t repeats_of(const Operand& operand, const TensorSpec& output) {
  const size_t rank = std::max({operand.tensor->spec().shape.size(), output.shape.size(), size_t{2}});
  const Shape from = page_shape(operand.tensor->spec(), rank);
  const Shape to = page_shape(output, rank);
  int64_t repeats = 1;
  for (size_t dim = rank; dim > 0 && from[dim - 1] == 1; --dim) repeats *= to[dim - 1];
  return repeats < output.pages() ? repeats : 1;
}

// A page that is read again and again keeps its bank busy, so a short run must move from page to page as the whole
// does.
void add_loops(Program& program, Work& work, const Traversal& traversal) {
  const int64_t serves = std::ranges::max(work.operands, {}, &Operand::serves).serves;
  if (traversal.row_blocks || traversal.by_lines || serves > 1) {
    work.tiles =
        program.loop(work.tiles, traversal.row_blocks ? traversal.row_blocks->chunks() : period_unless_rare(serves));
    return;
  }
  const auto repeats = [&](const Operand& operand) { return repeats_of(operand, program.output().spec()); };
  Operand& repeated = *std::ranges::max_element(work.operands, {}, repeats);
  const int64_t run = repeats(repeated);
  const int64_t longest = std::min(run, work.tiles.count);
  const int64_t kept = program.loop(longest, 1, Nesting::Inner);
  work.tiles = program.loop(work.tiles, run);
  if (kept == longest) return;
  work.tiles.count = work.tiles.count * kept / longest;
  repeated.follow([=, first = work.tiles.first](int64_t tile) { return first + (tile - first) * longest / kept; });
}

void launch_share(Program& program, const Elementwise& plan, const ShardWork& share, const Traversal& traversal) {
  const LogicalCore core = share.core;
  const MemoryConfig* local = traversal.shards;
  TensorPages& output = program.output();
  const auto is_local = [&](const TensorPages& tensor) { return local != nullptr && tensor.spec().memory == *local; };
  Work& work = program.keep(Work{.plan = plan, .tiles = share.tiles, .block = traversal.block});
  for (size_t i = 0; i < program.op().inputs.size(); ++i) {
    TensorPages& input = program.input(i);
    Operand& operand = work.operands.emplace_back(input, output.spec());
    operand.in_own_shard = is_local(input);
    if (local != nullptr || traversal.by_lines) operand.follow(share.page_of);
    operand.buffer = operand.in_own_shard
                         ? &program.input_shard(core, input, share.tiles.count)
                         : &program.buffer(core, fmt::format("in{}", i), 2 * work.block, input.spec().dtype);
    work.spread.push_back(traversal.fills_broadcasts ? plan_spread(program, plan, core, operand) : nullptr);
  }
  if (local == nullptr) add_loops(program, work, traversal);

  for (size_t i = 0; i < work.operands.size(); ++i) {
    const bool activated = i < plan.on_inputs.size() && plan.on_inputs.at(i) > Cycles();
    work.activated.push_back(activated ? &program.buffer(core, "activated", work.block, DataType::BFloat16) : nullptr);
  }
  const Bytes scalar_tile = element_size(program.input().spec().dtype) * (kTileSide * kTileSide);
  if (plan.scalars > 0) work.scalar = &program.buffer(core, "scalar", 1, scalar_tile);
  std::optional<Stream> stream;
  if (is_local(output)) {
    work.out = &program.output_shard(core, output, share.tiles.count);
  } else {
    work.out = &program.buffer(core, "out", 2 * work.block, output.spec().dtype);
    stream.emplace(Stream{output, work.tiles, *work.out, 1, share.page_of});
  }
  std::optional<RowStream> rows;
  if (traversal.row_blocks) {
    rows = {*traversal.row_blocks, work.tiles, traversal.setup};
    program.reader(core, read_row_blocks, program, work.operands, *rows);
  } else if (!std::ranges::all_of(work.operands, &Operand::in_own_shard)) {
    // The readers of a column or an element wait for each operand before they ask for the next.
    const bool has_column = std::ranges::max(work.operands, {}, &Operand::spread).spread >= Spread::Column;
    const bool one_by_one = traversal.fills_broadcasts ? has_column : traversal.by_lines;
    program.reader(core, read_operands, program.board(),
                   OperandReads{work.operands, work.tiles, one_by_one, traversal.setup, traversal.step});
  }
  program.compute(core, combine_tiles, work);
  program.writer(core, fill_scalar_and_write, work, fill_cost(program.board(), scalar_tile), stream, rows);
}

void launch_elementwise(Program& program, const Elementwise& plan) {
  prepare_elementwise(program);
  launch_on_workers(program, plan.cores);
  const TensorPages& output = program.output();
  // The reader works out where its first tile lies along each dimension, and then steps through them all.
  Traversal traversal{.setup = program.step("broadcast_setup"), .step = program.step("broadcast_step")};
  if (works_in_shards(program, plan)) {
    constexpr int64_t kSfpuBlock = 2;
    traversal.shards = &output.spec().memory;
    if (!plan.early && program.op().inputs.size() < 3) traversal.block = plan.fpu ? program.dst_tiles() : kSfpuBlock;
    for (const Shard& shard : output.shards().all())
      launch_share(program, plan, {shard.core, {0, output.shards().tiles()}, same_page}, traversal);
    return;
  }
  if (!output.spec().tiled()) traversal.row_blocks = blocks_of_output(program);
  const std::optional<RowMajorBlocks>& blocks = traversal.row_blocks;
  const int64_t units = blocks ? blocks->count() : output.spec().pages();
  for (const auto& [core, share] : split_between_workers(units, program.grid(), plan.cores, CoreOrder::AlongRows))
    launch_share(program, plan, {core, blocks ? blocks->units_of(share) : share, same_page}, traversal);
}

void launch_ternary(Program& program, std::string_view function, int cores) {
  const sim::Board& board = program.board();
  const int64_t scalars = std::max<int64_t>(3 - std::ssize(program.op().inputs), 0);
  const Elementwise plan{.sfpu = sfpu_cost(board, function) + sfpu_cost(board, "fill") * scalars,
                         .compute_spreads_rows = scalars == 0 && compute_can_spread(program.op()),
                         .cores = cores};
  launch_elementwise(program, program.keep(plan));
}

}  // namespace tensim::kernels
