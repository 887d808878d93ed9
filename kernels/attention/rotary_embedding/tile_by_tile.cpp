// The reader swaps the halves by reading the input twice, and every read has a barrier of its own.

#include "kernels/attention/cold_pass.h"
#include "kernels/attention/rotary_embedding/kernels.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

// Cos or sin. For one token its tiles are untilized, the writer moves the token's row to the top, and they are tilized
// again.
struct AngleBuffers {
  RotaryEmbedding::OperandName name;
  CircularBuffer* read = nullptr;
  CircularBuffer* rows = nullptr;
  CircularBuffer* moved = nullptr;
  CircularBuffer* used = nullptr;
};

struct TilewiseRotary {
  Program& program;
  Range rows;
  bool one_token = false;
  bool local_input = false;
  bool local_output = false;
  CircularBuffer& in;
  CircularBuffer& swapped;
  CircularBuffer& negated;
  CircularBuffer& by_sin;
  CircularBuffer& by_cos;
  CircularBuffer& out;
  std::array<AngleBuffers, 2> angles;  // Sin, then cos.

  [[nodiscard]] const TensorSpec& x() const { return program.input().spec(); }
  [[nodiscard]] int64_t width() const { return x().width_tiles(); }
  // The halves of a head of one tile are swapped by a product with a matrix that the reader makes.
  [[nodiscard]] bool by_matrix() const { return width() == 1; }

  Kernel read_angles(DataMover& core, const AngleBuffers& table, int64_t row, int64_t column) const {
    TensorPages& tensor = program.input(table.name);
    const int64_t page = row % x().height_tiles() % tensor.spec().height_tiles() * width() + column;
    return read_pages(core, {tensor, {page % tensor.spec().pages(), 1}, *table.read});
  }

  Kernel read_angle_rows(DataMover& core, int64_t row) const {
    for (const AngleBuffers& table : angles) {
      TensorPages& tensor = program.input(table.name);
      co_await core.cb_reserve_back(*table.read, width());
      for (int64_t column = 0; column < width(); ++column)
        tensor.read(core, (row % x().height_tiles() * width() + column) % tensor.spec().pages());
    }
    co_await core.noc_async_read_barrier();
    for (const AngleBuffers& table : angles) core.cb_push_back(*table.read, width());
  }

  Kernel read(DataMover& core) const {
    TensorPages& input = program.input();
    if (by_matrix()) core.spend(fill_cost(program.board(), swapped.page_size()));
    if (one_token) co_await read_angle_rows(core, 0);
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      if (local_input && !one_token) co_await read_angle_rows(core, row);
      if (local_input && !by_matrix()) {
        co_await core.cb_reserve_back(swapped, width());
        core.noc_async_copy_local(2, input.page_size() * (width() / 2), program.step("local_read"));
        co_await core.noc_async_read_barrier();
        core.cb_push_back(swapped, width());
      }
      for (int64_t column = 0; column < width() && !local_input; ++column) {
        if (!by_matrix())
          co_await read_pages(core, {input, {row * width() + (column + width() / 2) % width(), 1}, swapped});
        if (!one_token) co_await read_angles(core, angles[0], row, column);
        co_await read_pages(core, {input, {row * width() + column, 1}, in});
        if (!one_token) co_await read_angles(core, angles[1], row, column);
      }
    }
  }

  Kernel rotate_tile(ComputeEngine& core, bool cold, int64_t column) const {
    const Cycles fetch = fetch_time(program, cold);
    const bool negates = by_matrix() || column < width() / 2;
    if (by_matrix()) {
      co_await core.cb_wait_front(in, 1);
      core.tile_regs_acquire();
      core.matmul_block(in, swapped, 1, 1, 1);
      co_await core.cb_reserve_back(negated, 1);
      core.pack_tiles(negated, 1);
      core.cb_push_back(negated, 1);
    } else if (negates) {
      co_await run_cold_pass(core, fetch,
                             {.op = TileOp::MultiplyBroadcast, .a = &swapped, .b = &swapped, .out = &negated}, 1, 1);
    }
    core.reconfigure();
    Pass product{.op = one_token ? TileOp::MultiplyBroadcast : TileOp::Multiply,
                 .a = negates ? &negated : &swapped,
                 .b = angles[0].used,
                 .b_use = one_token ? Use::Hold : Use::Consume,
                 .out = &by_sin};
    co_await run_cold_pass(core, fetch, product, 1, 1);
    product.a = &in;
    product.b = angles[1].used;
    product.out = &by_cos;
    co_await run_cold_pass(core, fetch, product, 1, 1);
    co_await run_cold_pass(core, fetch,
                           {.op = TileOp::Add, .a = &by_cos, .b = &by_sin, .b_use = Use::Consume, .out = &out}, 1, 1);
  }

  Kernel compute(ComputeEngine& core) const {
    if (by_matrix()) core.spend(program.step("matmul_startup"));
    if (one_token) {
      for (const AngleBuffers& table : angles) {
        co_await core.cb_wait_front(*table.read, width());
        core.spend(fetch_time(program, true));
        co_await untilize_rows(core, {*table.read, *table.rows, 1, width(), program.dst_tiles()});
      }
      for (const AngleBuffers& table : angles) {
        core.spend(fetch_time(program, true));
        co_await tilize_rows(core, {*table.moved, *table.used, 1, width(), program.dst_tiles()});
      }
    }
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      for (int64_t column = 0; column < width(); ++column)
        co_await rotate_tile(core, row == rows.first && column == 0, column);
    }
  }

  Kernel write(DataMover& core) const {
    for (const AngleBuffers& table : std::span(angles).first(one_token ? angles.size() : 0)) {
      co_await core.cb_wait_front(*table.rows, width());
      core.noc_async_copy_local(1, Bytes(2) * x().padded_width(), program.step("local_read"));
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*table.moved, width());
    }
    if (local_output) co_return;
    for (int64_t row = rows.first; row < rows.end(); ++row)
      co_await write_pages(core, {program.output(), {row * width(), width()}, out});
  }
};

bool has_row_shards(const TensorPages& tensor) { return tensor.spec().in_l1_shards() && tensor.shards().across() == 1; }

}  // namespace

void rotate_tile_by_tile(const RotaryEmbedding& params, Program& program) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const DataType dtype = input.spec().dtype;
  const int64_t width = input.spec().width_tiles();
  const bool one_token = params.token.has_value();
  const bool local_input = has_row_shards(input);
  const bool local_output = has_row_shards(output) && (!local_input || input.spec().memory == output.spec().memory);
  std::vector<Share> shares;
  if (local_input || local_output) {
    for (const Shard& shard : (local_input ? input : output).shards().all()) shares.push_back({shard.core, shard.rows});
  } else {
    shares = program.deal(input.spec().rows() / kTileSide, CoreOrder::AlongRows);
  }
  for (const auto& [core, rows] : shares) {
    std::array angles{AngleBuffers{RotaryEmbedding::Sin}, AngleBuffers{RotaryEmbedding::Cos}};
    for (AngleBuffers& table : angles) {
      const DataType format = program.op().input(table.name).dtype;
      table.read = &program.buffer(core, "cos or sin", (one_token ? 1 : 2) * width, format);
      table.used = one_token ? &program.buffer(core, "token's cos or sin", width, format) : table.read;
      if (!one_token) continue;
      table.rows = &program.buffer(core, "rows of cos or sin", width, DataType::BFloat16);
      table.moved = &program.alias(core, "moved rows of cos or sin", width, DataType::BFloat16);
    }
    if (width > 1) program.other_buffers(core, 1);
    const DataType table_format = program.op().input(RotaryEmbedding::Cos).dtype;
    const auto& plan = program.keep(TilewiseRotary{
        program, rows, one_token, local_input, local_output,
        local_input ? program.input_shard(core, input, rows.count * width)
                    : program.buffer(core, "in", 2 * width, dtype),
        program.buffer(core, "swapped", width > 1 ? 2 * width : 1, dtype), program.buffer(core, "negated", 1, dtype),
        program.buffer(core, "by sin", 1, table_format), program.buffer(core, "by cos", 1, table_format),
        local_output ? program.output_shard(core, output, rows.count * width)
                     : program.buffer(core, "out", 2 * width, output.spec().dtype),
        angles});
    program.reader(core, &TilewiseRotary::read, plan);
    program.compute(core, &TilewiseRotary::compute, plan);
    program.writer(core, &TilewiseRotary::write, plan);
  }
}

}  // namespace tensim::kernels
