// A norm of an interleaved tensor. A row of tiles is never divided, so a short input runs on few cores.

#include "kernels/normalization/layer_norm/norm_core.h"

namespace tensim::kernels {
namespace {

struct InterleavedNorm : NormCore {
  bool streams = false;  // A row does not fit L1, so it is read for every pass.
  CircularBuffer* variance = nullptr;
  CircularBuffer* factor = nullptr;
  CircularBuffer* rows_in = nullptr;  // Of a row-major tensor.
  CircularBuffer* rows_out = nullptr;

  [[nodiscard]] int64_t width() const { return columns.count; }
  [[nodiscard]] Range block_at(int64_t column) const { return Range{column, block}.clipped(width()); }
  [[nodiscard]] Cycles divide() const { return sfpu(UnaryFunction::ArithmeticScalar); }

  // The rows of a row-major tensor that make up a row of tiles.
  [[nodiscard]] Range rows_within(int64_t row) const {
    const TensorSpec& tensor = program.input().spec();
    const Range own = Range{row % tensor.height_tiles() * kTileSide, kTileSide}.clipped(tensor.dim(-2));
    return {row / tensor.height_tiles() * tensor.dim(-2) + own.first, own.count};
  }

  Kernel read_block(DataMover& core, int64_t row, Range tiles) const {
    TensorPages& input = program.input();
    const Range pages{row * width() + tiles.first, tiles.count};
    if (rows_in == nullptr) {
      co_await read_pages(core, {input, pages, *in, block});
    } else {
      co_await core.cb_reserve_back(*rows_in, tiles.count);
      for (int64_t page = rows_within(row).first; page < rows_within(row).end(); ++page)
        input.read(core, page, element_size(input.spec().dtype) * (tiles.count * kTileSide));
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*rows_in, tiles.count);
    }
    if (residual != nullptr) co_await read_pages(core, {program.input(LayerNorm::Residual), pages, *residual, block});
  }

  Kernel read(DataMover& core) const {
    core.spend(program.step("scaler_tile") * 2);
    const int64_t passes = !streams ? 1 : params.rms ? 2 : 3;
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      for (int64_t pass = 0; pass < passes; ++pass) {
        for (int64_t column = 0; column < width(); column += block) {
          co_await read_block(core, row, block_at(column));
          if (streams && pass == passes - 1) co_await read_affine(core, block_at(column));
        }
      }
      for (int64_t column = 0; column < width() && row == rows.first && !streams; column += block)
        co_await read_affine(core, block_at(column));
    }
  }

  Kernel write_rows(DataMover& core) const {
    TensorPages& output = program.output();
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      for (int64_t column = 0; column < width(); column += block) {
        const int64_t tiles = block_at(column).count;
        co_await core.cb_wait_front(*rows_out, tiles);
        for (int64_t page = rows_within(row).first; page < rows_within(row).end(); ++page)
          output.write(core, page, element_size(output.spec().dtype) * (tiles * kTileSide));
        co_await core.noc_async_write_barrier();
        core.cb_pop_front(*rows_out, tiles);
      }
    }
  }

  Kernel tilize(ComputeEngine& core, int64_t tiles) const {
    for (int64_t done = 0; done < tiles && rows_in != nullptr; done += block)
      co_await tilize_rows(core, {*rows_in, *in, 1, std::min(block, tiles - done), block});
  }
  Kernel untilize(ComputeEngine& core, int64_t tiles) const {
    for (int64_t done = 0; done < tiles && rows_out != nullptr; done += block)
      co_await untilize_rows(core, {*out, *rows_out, 1, std::min(block, tiles - done), block});
  }

  Kernel compute_row(ComputeEngine& core) const {
    co_await tilize(core, width());
    co_await add_residual(core, width());
    core.reconfigure();
    if (!params.rms) {
      co_await run_reduction(core, {.in = &x(), .use = Use::Keep, .sfpu = divide(), .out = statistic}, width(), block);
      co_await centre(core, *statistic, width());
      core.cb_pop_front(*statistic, 1);
    }
    co_await square(core, width());
    co_await run_reduction(core, {.in = squares, .sfpu = divide(), .out = variance}, width(), block);
    co_await invert(core, *variance, *factor, 1);
    for (int64_t column = 0; column < width(); column += block)
      co_await scale(core, deviation(), *factor, block_at(column).count, block_at(column).end());
    core.cb_pop_front(*factor, 1);
    co_await untilize(core, width());
  }

  // Brings a block into Dst with its residual, and less any mean.
  Kernel load_deviations(ComputeEngine& core, int64_t tiles, Cycles then, CircularBuffer& to) const {
    co_await tilize(core, tiles);
    core.reconfigure();
    co_await core.cb_wait_front(*in, tiles);
    core.tile_regs_acquire();
    if (params.rms) {
      core.copy_tiles(*in, tiles);
    } else {
      co_await core.cb_wait_front(*statistic, 1);
      core.binary_tiles(sim::FpuOp::Add, *in, *statistic, tiles, /*broadcast=*/true);
    }
    core.cb_pop_front(*in, tiles);
    if (residual != nullptr) {
      co_await core.cb_wait_front(*residual, tiles);
      core.binary_tiles(sim::FpuOp::Add, *residual, *residual, tiles);
      core.cb_pop_front(*residual, tiles);
    }
    if (then > Cycles()) core.sfpu_tiles(then, tiles);
    co_await core.cb_reserve_back(to, tiles);
    core.pack_tiles(to, tiles);
    core.cb_push_back(to, tiles);
  }

  Kernel stream_mean(ComputeEngine& core) const {
    core.tile_regs_acquire();
    for (int64_t column = 0; column < width(); column += block) {
      const int64_t tiles = block_at(column).count;
      co_await tilize(core, tiles);
      for (CircularBuffer* part : {in, residual}) {
        if (part == nullptr) continue;
        co_await core.cb_wait_front(*part, tiles);
        core.reduce_tiles(sim::ReduceOp::Sum, sim::ReduceAxis::Width, *part, tiles);
        core.cb_pop_front(*part, tiles);
      }
    }
    core.sfpu_tiles(divide(), 1);
    core.pack_tiles(*statistic, 1);
    core.cb_push_back(*statistic, 1);
  }

  // The SFPU squares each block, and the sum so far goes through L1 between blocks.
  Kernel stream_variance(ComputeEngine& core) const {
    for (int64_t column = 0; column < width(); column += block) {
      const Range tiles = block_at(column);
      co_await load_deviations(core, tiles.count, program.sfpu(UnaryFunction::Square), *squares);
      core.reconfigure();
      if (column > 0) {
        co_await core.cb_wait_front(*variance, 1);
        core.copy_tiles(*variance, 1);
        core.cb_pop_front(*variance, 1);
      }
      const Cycles last = tiles.end() == width() ? divide() : Cycles();
      co_await run_reduction(core, {.in = squares, .sfpu = last, .out = variance}, tiles.count, block);
    }
  }

  Kernel compute_streamed_row(ComputeEngine& core) const {
    if (!params.rms) co_await stream_mean(core);
    co_await stream_variance(core);
    co_await invert(core, *variance, *factor, 1);
    co_await run_pass(core, {.a = factor, .out = factor}, 1, 1);
    for (int64_t column = 0; column < width(); column += block) {
      const int64_t tiles = block_at(column).count;
      co_await load_deviations(core, tiles, Cycles(), *centred);
      co_await scale(core, *centred, *factor, tiles, tiles);
      for (CircularBuffer* affine : {weight, bias}) {
        if (affine != nullptr) core.cb_pop_front(*affine, tiles);
      }
      co_await untilize(core, tiles);
    }
    core.cb_pop_front(*factor, 1);
    if (!params.rms) core.cb_pop_front(*statistic, 1);
  }

  Kernel compute(ComputeEngine& core) const {
    for (int64_t row = 0; row < rows.count; ++row) co_await (streams ? compute_streamed_row(core) : compute_row(core));
  }

  // Tiles of a row that a buffer holds.
  [[nodiscard]] int64_t held() const {
    constexpr int64_t kStreamedBlocks = 7;
    const bool has_affine = program.op().has(LayerNorm::Weight) || program.op().has(LayerNorm::Bias);
    return streams ? block * kStreamedBlocks * (has_affine ? 1 : 2) : round_up(width(), block);
  }

  // Sets each buffer to `make(name, tiles, format)`.
  void set_buffers(const std::function<CircularBuffer*(const char*, int64_t, DataType)>& make) {
    const DeviceOp& op = program.op();
    const DataType between = program.intermediate_type();
    const bool adds = op.has(LayerNorm::Residual);
    const bool row_major = !op.inputs[0].tiled();
    const auto of_operand = [&](const char* name, LayerNorm::OperandName operand, int64_t tiles) {
      return op.has(operand) ? make(name, tiles, op.input(operand).dtype) : nullptr;
    };
    in = of_operand("in", LayerNorm::Input, adds && !streams ? 2 * block : held());
    residual = of_operand("residual", LayerNorm::Residual, 2 * block);
    weight = of_operand("weight", LayerNorm::Weight, held());
    bias = of_operand("bias", LayerNorm::Bias, held());
    out = make("out", row_major ? held() : 2 * block, op.outputs[0].dtype);
    if (row_major) rows_in = make("rows in", 2 * block, op.inputs[0].dtype);
    if (row_major) rows_out = make("rows out", 2 * block, op.outputs[0].dtype);
    if (adds && !(streams && params.rms)) sum = make("sum", held(), between);
    if (!params.rms || streams) centred = make("centred", held(), between);
    if (!params.rms) statistic = make("mean", 2, between);
    if (op.has(LayerNorm::Weight) || op.has(LayerNorm::Bias)) scratch = make("scratch", 2 * block, between);
    squares = make("squares", held(), between);
    variance = make("variance", streams ? 3 : 2, between);
    factor = make("factor", 8, between);
    make("constants", 4, DataType::BFloat16);
  }
};

// The streaming kernels cannot take a row-major weight.
bool must_stream(const LayerNorm& params, Program& program) {
  for (const auto operand : {LayerNorm::Weight, LayerNorm::Bias}) {
    if (program.op().has(operand) && !program.op().input(operand).tiled()) return false;
  }
  InterleavedNorm whole{{program, params, {}, {0, program.input().spec().width_tiles()}, program.dst_tiles()}};
  Bytes needed;
  whole.set_buffers([&](const char* /*name*/, int64_t tiles, DataType dtype) -> CircularBuffer* {
    needed += tile_size(dtype) * tiles;
    return nullptr;
  });
  return needed.count * 100 >= program.board().l1_free().count * 95;
}

}  // namespace

void build_interleaved_norm(const LayerNorm& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  const int64_t width = input.width_tiles();
  const bool streams = params.streams.value_or(must_stream(params, program));
  const int64_t all_rows = input.batches() * input.height_tiles();
  for (const Share& share : program.deal(all_rows, CoreOrder::AlongRows)) {
    const auto& [core, rows] = share;
    auto& plan = program.keep(InterleavedNorm{{program, params, rows, {0, width}, program.dst_tiles()}, streams});
    plan.set_buffers([&](const char* name, int64_t tiles, DataType dtype) {
      return &program.buffer(share.core, name, tiles, dtype);
    });
    program.reader(core, &InterleavedNorm::read, plan);
    program.compute(core, &InterleavedNorm::compute, plan);
    if (input.tiled()) {
      program.writer(core, &InterleavedNorm::write_tiles, plan);
    } else {
      program.writer(core, &InterleavedNorm::write_rows, plan);
    }
  }
}

}  // namespace tensim::kernels
