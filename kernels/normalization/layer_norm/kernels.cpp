// Interleaved, a row of tiles is never divided, so a short input runs on few cores.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/normalization/exchange.h"
#include "kernels/normalization/layer_norm/op.h"

namespace tensim::kernels {
namespace {

struct Norm {
  Program& program;
  LayerNorm params;
  Range rows;
  Range columns;
  int64_t piece = 1;  // Tiles of a row in L1 at once. Less than the width means that it is read for every pass.
  int64_t block = 1;
  CircularBuffer* in = nullptr;
  CircularBuffer* residual = nullptr;
  CircularBuffer* weight = nullptr;
  CircularBuffer* bias = nullptr;
  CircularBuffer* sum = nullptr;
  CircularBuffer* centred = nullptr;
  CircularBuffer* squares = nullptr;
  CircularBuffer* scratch = nullptr;
  CircularBuffer* statistic = nullptr;
  CircularBuffer* out = nullptr;
  Exchange exchange{};

  [[nodiscard]] bool streams() const { return piece < columns.count; }
  [[nodiscard]] CircularBuffer& x() const { return residual != nullptr ? *sum : *in; }
  [[nodiscard]] CircularBuffer& deviation() const { return params.rms ? x() : *centred; }
  [[nodiscard]] Cycles rsqrt() const { return program.sfpu(UnaryFunction::Rsqrt); }

  // A row-major weight has a page for each tile, which goes to the first row of two faces.
  Kernel read_affine(DataMover& core, Range tiles) const {
    for (CircularBuffer* buffer : {weight, bias}) {
      if (buffer == nullptr) continue;
      TensorPages& tensor = program.input(buffer == weight ? LayerNorm::Weight : LayerNorm::Bias);
      co_await core.cb_reserve_back(*buffer, tiles.count);
      for (int64_t tile = tiles.first; tile < tiles.end(); ++tile) {
        const bool one_page = tensor.spec().pages() < columns.end();
        const Bytes size = one_page ? element_size(tensor.spec().dtype) * kTileSide : tensor.page_size();
        tensor.read(core, one_page ? 0 : tile, size);
        if (tensor.spec().tiled()) continue;
        co_await core.noc_async_read_barrier();
        core.noc_async_copy_local(1, size, program.board().risc.read_issue);
      }
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*buffer, tiles.count);
    }
  }

  Kernel read(DataMover& core) const {
    core.spend(program.step("scaler_tile") * 2);
    const int64_t width = columns.count;
    const int64_t passes = !streams() ? 1 : params.rms ? 2 : 3;
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      for (int64_t pass = 0; pass < passes; ++pass) {
        for (int64_t column = 0; column < width; column += block) {
          const Range tiles = Range{column, block}.clipped(width);
          const Range pages{row * width + column, tiles.count};
          co_await read_pages(core, {program.input(), pages, *in, block});
          if (residual != nullptr)
            co_await read_pages(core, {program.input(LayerNorm::Residual), pages, *residual, block});
          if (streams() && pass == passes - 1) co_await read_affine(core, tiles);
        }
      }
      for (int64_t column = 0; column < width && row == rows.first && !streams(); column += block) {
        co_await read_affine(core, Range{column, block}.clipped(width));
      }
    }
  }

  Kernel add_residual(ComputeEngine& core, int64_t tiles) const {
    if (residual == nullptr) co_return;
    co_await run_pass(core, {.op = TileOp::Add, .a = in, .b = residual, .b_use = Use::Consume, .out = sum}, tiles,
                      block);
  }
  Kernel centre(ComputeEngine& core, CircularBuffer& mean, int64_t tiles) const {
    if (params.rms) co_return;
    co_await run_pass(core, {.op = TileOp::AddBroadcast, .a = &x(), .b = &mean, .out = centred}, tiles, block);
  }
  Kernel square(ComputeEngine& core, int64_t tiles, Use use) const {
    co_await run_pass(core,
                      {.op = TileOp::Multiply, .a = &deviation(), .a_use = use, .b = &deviation(), .out = squares},
                      tiles, block);
  }

  // Up to three passes over `step` tiles at a time, each waiting for the one before.
  Kernel scale(ComputeEngine& core, CircularBuffer& factor, int64_t tiles, int64_t step) const {
    for (int64_t done = 0; done < tiles; done += step) {
      const int64_t count = std::min(step, tiles - done);
      CircularBuffer* source = &deviation();
      for (CircularBuffer* operand : {&factor, weight, bias}) {
        if (operand == nullptr) continue;
        CircularBuffer* const last = bias != nullptr ? bias : weight != nullptr ? weight : &factor;
        if (operand != &factor)
          co_await core.cb_wait_front(*operand, streams() ? count : std::min(done + count, columns.count));
        core.reconfigure();
        const Pass pass{.op = operand == bias ? TileOp::AddBroadcast : TileOp::MultiplyBroadcast,
                        .a = std::exchange(source, scratch),
                        .b = operand,
                        .out = operand == last ? out : scratch};
        co_await run_pass(core, pass, count, block);
        if (operand != &factor && streams()) core.cb_pop_front(*operand, count);
      }
    }
  }

  Kernel compute_row(ComputeEngine& core) const {
    const int64_t width = columns.count;
    co_await add_residual(core, width);
    if (!params.rms) {
      co_await run_reduction(core, {.in = &x(), .use = Use::Keep, .out = statistic}, width, block);
      co_await centre(core, *statistic, width);
      core.cb_pop_front(*statistic, 1);
    }
    co_await square(core, width, Use::Keep);
    co_await run_reduction(core, {.in = squares, .out = scratch}, width, block);
    co_await run_pass(core, {.op = TileOp::Add, .a = scratch, .b = scratch, .sfpu = rsqrt(), .out = statistic}, 1, 1);
    co_await scale(core, *statistic, width, block);
    core.cb_pop_front(*statistic, 1);
  }

  Kernel compute_streamed_row(ComputeEngine& core) const {
    core.cb_push_back(*statistic, 1);
    for (int pass = params.rms ? 1 : 0; pass < 3; ++pass) {
      for (int64_t done = 0; done < columns.count; done += block) {
        const int64_t tiles = std::min(block, columns.count - done);
        co_await add_residual(core, tiles);
        if (pass > 0) co_await centre(core, *statistic, tiles);
        if (pass == 2) {
          co_await scale(core, *statistic, tiles, block);
          continue;
        }
        if (pass == 1) co_await square(core, tiles, Use::Consume);
        const Cycles sfpu = pass == 1 && done + tiles == columns.count ? rsqrt() : Cycles();
        co_await run_reduction(core, {.in = pass == 0 ? &x() : squares, .sfpu = sfpu, .out = statistic}, tiles, block);
        core.cb_pop_front(*statistic, 1);
      }
    }
    core.cb_pop_front(*statistic, 1);
  }

  Kernel compute(ComputeEngine& core) const {
    for (int64_t row = 0; row < rows.count; ++row)
      co_await (streams() ? compute_streamed_row(core) : compute_row(core));
  }

  // Sharded: each pass covers the whole shard, and the cores along a row pool their sums.
  Kernel pool(ComputeEngine& core, CircularBuffer& source, Use use, Cycles sfpu) const {
    co_await core.cb_wait_front(source, rows.count * columns.count);
    for (int64_t row = 0; row < rows.count; ++row) {
      co_await run_reduction(core, {.in = &source, .use = use, .out = exchange.partial}, columns.count, columns.count);
    }
    co_await exchange.combine(core, rows.count, std::ssize(exchange.sources()), sfpu);
    co_await core.cb_wait_front(*exchange.global, rows.count);
  }

  Kernel compute_shard(ComputeEngine& core) const {
    const int64_t tiles = rows.count * columns.count;
    co_await add_residual(core, tiles);
    if (!params.rms) {
      co_await pool(core, x(), Use::Keep, Cycles());
      co_await centre(core, *exchange.global, tiles);
      core.cb_pop_front(*exchange.global, rows.count);
    }
    co_await square(core, tiles, Use::Keep);
    co_await pool(core, *squares, Use::Consume, rsqrt());
    co_await scale(core, *exchange.global, tiles, tiles);
  }

  Kernel exchange_sums(DataMover& core) const {
    for (int round = params.rms ? 1 : 0; round < 2; ++round) co_await exchange.move_tiles(core, rows.count);
  }

  Kernel fetch_affine_and_write(DataMover& core) const {
    core.spend(program.step("scaler_tile") * 2);
    co_await read_affine(core, columns);
    if (program.output().spec().in_l1_shards()) co_return;
    const int64_t width = program.output().spec().width_tiles();
    const IndexMap page_of({{rows.count, width}, {columns.count, 1}}, rows.first * width + columns.first);
    co_await write_pages(core, {program.output(), {0, rows.count * columns.count}, *out, block, page_of});
  }

  // `held` tiles of each intermediate, and `affine` of the weight and the bias.
  void make_buffers(LogicalCore core, int64_t held, int64_t affine, int64_t scratch_tiles) {
    const DataType between = program.intermediate_type();
    if (program.op().has(LayerNorm::Weight))
      weight = &program.buffer(core, "weight", affine, program.input(LayerNorm::Weight).spec().dtype);
    if (program.op().has(LayerNorm::Bias))
      bias = &program.buffer(core, "bias", affine, program.input(LayerNorm::Bias).spec().dtype);
    if (residual != nullptr) sum = &program.buffer(core, "sum", held, between);
    if (!params.rms) centred = &program.buffer(core, "centred", held, between);
    squares = &program.buffer(core, "squares", held, between);
    statistic = &program.buffer(core, "statistic", 2, between);
    scratch = scratch_tiles > held ? &program.buffer(core, "scratch", scratch_tiles, between)
                                   : &program.alias(core, "scratch", scratch_tiles, between);
  }
};

void build_sharded(const LayerNorm& params, Program& program) {
  TensorPages& input = program.input();
  const ShardGrid& shards = input.shards();
  Semaphore& arrived = program.semaphore("arrived");
  Semaphore& published = program.semaphore("published");
  for (int64_t down = 0; down < shards.down(); ++down) {
    auto& cores = program.keep(std::vector<LogicalCore>());
    for (int64_t across = 0; across < shards.across(); ++across) cores.push_back(shards.at(down, across).core);
    for (int64_t across = 0; across < shards.across(); ++across) {
      const auto& [core, rows, columns] = shards.at(down, across);
      const int64_t tiles = rows.count * columns.count;
      auto& plan = program.keep(
          Norm{program, params, rows, columns, columns.count, largest_divisor(columns.count, program.dst_tiles())});
      plan.in = &program.input_shard(core, input, tiles);
      if (program.op().has(LayerNorm::Residual))
        plan.residual = &program.input_shard(core, program.input(LayerNorm::Residual), tiles);
      plan.out = program.output().spec().in_l1_shards()
                     ? &program.output_shard(core, program.output(), tiles)
                     : &program.buffer(core, "out", 2 * plan.block, program.output().spec().dtype);
      plan.make_buffers(core, tiles, columns.count, tiles);
      plan.exchange = Exchange::on(program, core, cores, arrived, published, rows.count);
      program.reader(core, &Norm::exchange_sums, plan);
      program.compute(core, &Norm::compute_shard, plan);
      program.writer(core, &Norm::fetch_affine_and_write, plan);
    }
  }
}

}  // namespace

void build(const LayerNorm& params, Program& program) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  if (!input.spec().tiled()) throw Error("layer norm needs a tiled input");
  if (input.spec().in_l1_shards()) {
    build_sharded(params, program);
    return;
  }
  const int64_t width = input.spec().width_tiles();
  const int64_t block = std::min(width, program.dst_tiles());
  const Bytes between = tile_size(program.intermediate_type());
  const bool has_residual = program.op().has(LayerNorm::Residual);
  Bytes per_tile = between * (1 + (params.rms ? 0 : 1) + (has_residual ? 1 : 0));
  for (const TensorSpec& tensor : program.op().inputs) per_tile += tile_size(tensor.dtype);
  const bool fits = per_tile * width + between * (6 * block) < program.board().l1_free();

  for (const auto& [core, rows] : split_work(input.spec().rows() / kTileSide, program.grid(), CoreOrder::AlongRows)) {
    auto& plan = program.keep(Norm{program, params, rows, {0, width}, fits ? width : block, block});
    const int64_t held = fits ? width : 2 * block;
    plan.in = &program.buffer(core, "in", has_residual ? 2 * block : held, input.spec().dtype);
    if (has_residual)
      plan.residual = &program.buffer(core, "residual", 2 * block, program.input(LayerNorm::Residual).spec().dtype);
    plan.out = &program.buffer(core, "out", 2 * block, output.spec().dtype);
    plan.make_buffers(core, held, held, 2 * block);
    program.reader(core, &Norm::read, plan);
    program.compute(core, &Norm::compute, plan);
    program.writer(core, write_pages, Stream{output, {rows.first * width, rows.count * width}, *plan.out, block});
  }
}

}  // namespace tensim::kernels
