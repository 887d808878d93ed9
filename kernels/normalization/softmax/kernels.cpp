// Softmax along the last dimension. A row of tiles is never divided between cores.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/normalization/softmax/general.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kStreamedTiles = 80;  // The buffers of the kernel for rows that do not fit L1.

struct SoftmaxRows {
  Program& program;
  Softmax params;
  Range rows;
  int64_t width = 1;
  int64_t piece = 1;  // Tiles of a row in L1 at once. Less than the width means that it is read for every pass.
  int64_t block = 1;
  bool in_shards = false;
  CircularBuffer* in = nullptr;
  CircularBuffer* mask = nullptr;
  CircularBuffer* edge_mask = nullptr;  // Minus infinity beyond the last column.
  CircularBuffer* masked = nullptr;
  CircularBuffer* exps = nullptr;
  CircularBuffer* statistic = nullptr;
  CircularBuffer* out = nullptr;

  [[nodiscard]] int64_t reads() const { return piece == width ? 1 : params.numeric_stable ? 3 : 2; }
  [[nodiscard]] bool reads_mask_at(int64_t row) const {
    return mask != nullptr &&
           (params.causal_mask || row == rows.first || row % program.input().spec().height_tiles() == 0);
  }

  Kernel read(DataMover& core) const {
    core.spend(program.step("scaler_tile"));
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      if (reads_mask_at(row)) {
        TensorPages& tensor = program.input(Softmax::Mask);
        const int64_t mask_row = params.causal_mask ? row : row / program.input().spec().height_tiles();
        const IndexMap page_of({{width, 1, tensor.spec().pages()}},
                               mask_row * width % std::max(tensor.spec().pages() / width * width, int64_t{1}));
        co_await read_pages(core, {tensor, {0, width}, *mask, block, page_of});
      }
      for (int64_t pass = 0; pass < reads() && !in_shards; ++pass) {
        co_await read_pages(core, {program.input(), {row * width, width}, *in, block});
      }
    }
  }

  Kernel write(DataMover& core) const {
    if (edge_mask != nullptr) {
      // It is cleared, and its edge then filled, one element at a time.
      const int64_t edge = kTileSide - program.input().spec().dim(-1) % kTileSide;
      core.spend(program.step("element_store") * (kTileSide * (kTileSide + edge)));
      core.cb_push_back(*edge_mask, 1);
    }
    if (in_shards && program.output().spec().in_l1_shards()) co_return;
    for (int64_t row = rows.first; row < rows.end(); ++row)
      co_await write_pages(core, {program.output(), {row * width, width}, *out, block});
  }

  // Scales and masks `tiles` of the input into `masked`.
  Kernel prepare(ComputeEngine& core, int64_t tiles) const {
    if (mask != nullptr) {
      co_await run_pass(core, {.op = TileOp::MultiplyBroadcast, .a = in, .b = mask, .out = exps}, tiles, block);
      co_await run_pass(core, {.op = TileOp::AddBroadcast, .a = exps, .b = mask, .out = masked}, tiles, block);
    } else if (edge_mask != nullptr) {
      co_await run_pass(core, {.a = in, .out = masked}, tiles - 1, block);
      co_await run_pass(core, {.op = TileOp::AddBroadcast, .a = in, .b = edge_mask, .out = masked}, 1, 1);
    }
  }

  Kernel exponentiate(ComputeEngine& core, CircularBuffer& source, int64_t tiles) const {
    const Cycles exp = program.sfpu(UnaryFunction::Exp);
    const Pass plain{.a = &source, .sfpu = exp, .out = exps};
    const Pass stable{.op = TileOp::AddBroadcast, .a = &source, .b = statistic, .sfpu = exp, .out = exps};
    co_await run_pass(core, params.numeric_stable ? stable : plain, tiles, block);
  }

  Kernel compute_row(ComputeEngine& core) const {
    CircularBuffer& source = masked != nullptr ? *masked : *in;
    const Cycles reciprocal = program.sfpu(UnaryFunction::Reciprocal);
    const bool streams = piece < width;
    for (int64_t pass = 3 - reads(); pass < 3; ++pass) {
      for (int64_t done = 0; done < width; done += piece) {
        const int64_t tiles = std::min(piece, width - done);
        co_await prepare(core, tiles);
        if (params.numeric_stable && (!streams || pass == 0)) {
          if (done > 0) co_await core.cb_wait_front(*statistic, 1);
          if (done > 0) core.cb_pop_front(*statistic, 1);
          const Use use = streams ? Use::Consume : Use::Keep;
          co_await run_reduction(core, {.op = sim::ReduceOp::Max, .in = &source, .use = use, .out = statistic}, tiles,
                                 block);
          if (streams) continue;
        }
        co_await exponentiate(core, source, tiles);
        const Use use = streams && pass == 1 ? Use::Consume : Use::Keep;
        if (!streams || pass == 1) {
          if (done > 0) co_await core.cb_wait_front(*statistic, 1);
          if (params.numeric_stable || done > 0) core.cb_pop_front(*statistic, 1);
          co_await run_reduction(core, {.in = exps, .use = use, .sfpu = reciprocal, .out = statistic}, tiles, block);
          if (streams) continue;
        }
        co_await run_pass(core, {.op = TileOp::MultiplyBroadcast, .a = exps, .b = statistic, .out = out}, tiles, block);
      }
    }
    core.cb_pop_front(*statistic, 1);
  }

  Kernel compute(ComputeEngine& core) const {
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      if (mask != nullptr) co_await core.cb_wait_front(*mask, width);
      co_await compute_row(core);
      if (mask != nullptr && (row + 1 == rows.end() || reads_mask_at(row + 1))) core.cb_pop_front(*mask, width);
    }
  }
};

}  // namespace

void build(const Softmax& params, Program& program) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  if (!input.spec().tiled()) throw Error("softmax needs a tiled input");
  if (params.general) {
    build_general_softmax(params, program);
    return;
  }
  const int64_t width = input.spec().width_tiles();
  const bool has_mask = program.op().has(Softmax::Mask);
  const bool has_edge = !has_mask && input.spec().dim(-1) % kTileSide != 0;
  // Values between passes are as wide as the input's, whatever Dst holds.
  const DataType between = input.spec().dtype == DataType::Float32 ? DataType::Float32 : DataType::BFloat16;
  const bool prepares = has_mask || has_edge;
  const Bytes per_tile = tile_size(between) + (prepares ? tile_size(between) : input.page_size()) +
                         (has_mask ? tile_size(DataType::BFloat16) : Bytes());
  const bool sharded = input.spec().in_l1_shards() && !params.by_pages;
  const bool fits = sharded || (per_tile * width).count * 10 <= program.board().l1_free().count * 9;

  std::vector<Share> shares;
  if (sharded) {
    if (input.shards().across() > 1) throw Error("a sharded softmax needs whole rows on each core");
    for (const Shard& shard : input.shards().all()) shares.push_back({shard.core, shard.rows});
  } else {
    const int64_t period = has_mask && !params.causal_mask ? period_unless_rare(input.spec().height_tiles()) : 1;
    shares = program.loops(split_work(input.spec().rows() / kTileSide, program.grid(), CoreOrder::AlongRows), period);
  }
  for (const auto& [core, rows] : shares) {
    auto& plan =
        program.keep(SoftmaxRows{program, params, rows, width, fits ? width : std::min(kStreamedTiles, width)});
    plan.in_shards = sharded;
    plan.block = sharded ? largest_divisor(width, program.dst_tiles()) : program.dst_tiles();
    const int64_t row_tiles = round_up(plan.piece, plan.block);
    const int64_t held = !fits || (params.numeric_stable && !prepares) ? row_tiles : 2 * plan.block;
    plan.in = sharded ? &program.input_shard(core, input, rows.count * width)
                      : &program.buffer(core, "in", held, input.spec().dtype);
    if (has_mask) {
      plan.mask = fits ? &program.buffer(core, "mask", width, DataType::BFloat16)
                       : &program.alias(core, "mask", width, DataType::BFloat16);
    }
    if (has_edge) plan.edge_mask = &program.buffer(core, "edge mask", 1, DataType::BFloat16);
    if (prepares) plan.masked = &program.buffer(core, "masked", row_tiles, between);
    plan.exps = &program.buffer(core, "exps", row_tiles, between);
    plan.statistic = &program.buffer(core, "statistic", 2, program.intermediate_type());
    program.other_buffers(core, has_edge ? 2 : 3);
    plan.out = sharded && output.spec().in_l1_shards()
                   ? &program.output_shard(core, output, rows.count * width)
                   : &program.buffer(core, "out", 2 * plan.block, output.spec().dtype);
    program.reader(core, &SoftmaxRows::read, plan);
    program.compute(core, &SoftmaxRows::compute, plan);
    program.writer(core, &SoftmaxRows::write, plan);
  }
}

}  // namespace tensim::kernels
