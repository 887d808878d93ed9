// Groups are taken one after another: each masks its channels, and pools a mean and then a variance.

#include <algorithm>
#include <numeric>

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/normalization/exchange.h"
#include "kernels/normalization/group_norm/op.h"

namespace tensim::kernels {
namespace {

// How the tensor is cut up. All in tiles.
struct Partition {
  int64_t rows = 1;  // Of one image, on one core.
  int64_t columns = 1;
  int64_t images = 1;  // On one core.
  int64_t cores_per_image = 1;
  int64_t groups = 1;       // On one core.
  int64_t group_width = 1;  // The most tiles that a group's channels touch.
  int64_t channels_per_group = 1;

  Partition(const GroupNorm& params, const TensorSpec& input, int64_t core_rows, int64_t core_channels) {
    const int64_t image_rows = ceil_div(input.rows() / (input.shape.size() > 2 ? input.dim(0) : 1), kTileSide);
    if (params.groups < 1 || input.dim(-1) % params.groups != 0) {
      throw Error("{} groups do not divide {} channels", params.groups, input.dim(-1));
    }
    rows = std::min(core_rows, image_rows);
    columns = ceil_div(core_channels, kTileSide);
    images = ceil_div(core_rows, image_rows);
    cores_per_image = ceil_div(image_rows, core_rows);
    channels_per_group = input.dim(-1) / params.groups;
    groups = std::clamp<int64_t>(core_channels / channels_per_group, 1, params.groups);
    for (int64_t group = 0; group < groups; ++group) group_width = std::max(group_width, tiles_of(group).count);
  }

  [[nodiscard]] Range tiles_of(int64_t group) const {
    const int64_t first = group * channels_per_group / kTileSide;
    return {first, ceil_div((group + 1) * channels_per_group, kTileSide) - first};
  }
};

struct GroupNormCore {
  Program& program;
  Partition part;
  int64_t first_row = 0;
  int64_t first_column = 0;
  int64_t piece = 1;  // Rows in L1 at once.
  Exchange exchange{};
  CircularBuffer* in = nullptr;
  CircularBuffer* x = nullptr;
  CircularBuffer* mask = nullptr;
  CircularBuffer* one = nullptr;
  CircularBuffer* reread = nullptr;
  CircularBuffer* out = nullptr;

  [[nodiscard]] int64_t rounds() const { return part.images * part.groups; }
  [[nodiscard]] int64_t block() const { return largest_divisor(part.group_width, program.dst_tiles()); }
  [[nodiscard]] int64_t affine_passes() const {
    return (program.op().has(GroupNorm::Weight) ? 1 : 0) + (program.op().has(GroupNorm::Bias) ? 1 : 0);
  }

  Kernel in_place(ComputeEngine& core, TileOp op, CircularBuffer& with, int64_t tiles) const {
    co_await run_pass(core, {.op = op, .a = x, .b = &with, .out = x, .step = program.step("group_norm_block")}, tiles,
                      block());
  }

  // Multiplies into one tile of Dst, which adds the products up, and then reduces that tile.
  Kernel sum_up(ComputeEngine& core, int64_t tiles) const {
    co_await core.cb_wait_front(*x, tiles);
    core.tile_regs_acquire();
    core.binary_tiles(sim::FpuOp::Multiply, *x, *x, tiles);
    core.pack_tiles(*one, 1);
    core.cb_push_back(*one, 1);
  }

  Kernel pool(ComputeEngine& core, Cycles sfpu) const {
    co_await run_reduction(core, {.in = one, .out = exchange.partial}, one->pushed() - one->popped(), 1);
    co_await exchange.combine(core, 1, 1, Cycles());
    if (sfpu > Cycles()) {
      co_await run_pass(
          core, {.op = TileOp::Add, .a = exchange.global, .b = mask, .sfpu = sfpu, .out = exchange.global}, 1, 1);
    }
  }

  // Groups share tiles, so each tile of a group's result is copied or added to the output on its own.
  Kernel merge(ComputeEngine& core, CircularBuffer& to, int64_t tiles) const {
    co_await run_pass(
        core, {.op = TileOp::Add, .a = x, .b = mask, .out = &to, .step = program.step("group_norm_merge")}, tiles, 1);
  }

  Kernel compute_shard(ComputeEngine& core) const {
    const int64_t all = part.images * part.rows * part.columns;
    const int64_t tiles = part.rows * part.group_width;
    const bool row_major = !program.input().spec().tiled();
    CircularBuffer& tiled = row_major ? *reread : *in;
    if (row_major) co_await tilize_rows(core, {*in, tiled, all / part.columns, part.columns, program.dst_tiles()});
    for (int64_t round = 0; round < rounds(); ++round) {
      co_await run_pass(core, {.op = TileOp::Multiply, .a = &tiled, .a_use = Use::Hold, .b = mask, .out = x}, tiles,
                        block());
      co_await sum_up(core, tiles);
      co_await pool(core, Cycles());
      co_await in_place(core, TileOp::AddBroadcast, *exchange.global, tiles);
      core.cb_pop_front(*exchange.global, 1);
      co_await in_place(core, TileOp::Multiply, *mask, tiles);
      co_await sum_up(core, tiles);
      co_await pool(core, sfpu_cost(program.board(), "rsqrt"));
      co_await in_place(core, TileOp::MultiplyBroadcast, *exchange.global, tiles);
      core.cb_pop_front(*exchange.global, 1);
      co_await merge(core, *x, tiles);
      co_await core.cb_wait_front(*x, tiles);
      core.cb_pop_front(*x, tiles);
    }
    core.cb_pop_front(tiled, all);
    co_await core.cb_reserve_back(*x, all);
    core.cb_push_back(*x, all);
    const bool untilizes = !program.output().spec().tiled();
    for (int64_t pass = 0; pass < affine_passes(); ++pass) {
      co_await run_pass(
          core, {.op = pass == 0 ? TileOp::MultiplyBroadcast : TileOp::AddBroadcast, .a = x, .b = mask, .out = x}, all,
          1);
    }
    if (untilizes) {
      co_await untilize_rows(core, {*x, *out, all / part.columns, part.columns, program.dst_tiles()});
    } else {
      core.cb_push_back(*out, all);
    }
  }

  Kernel exchange_all(DataMover& core) const {
    for (int64_t round = 0; round < 2 * rounds(); ++round) co_await exchange.move_scalar(core);
  }

  // Interleaved: each group's tiles are read for the mean, for the variance and for the result.
  [[nodiscard]] Stream stream(TensorPages& tensor, CircularBuffer& buffer, int64_t round, int64_t done) const {
    const int64_t width = tensor.spec().width_tiles();
    const int64_t rows = std::min(piece, part.rows - done);
    const int64_t row = first_row + round / part.groups * part.rows + done;
    const int64_t column = std::min(first_column + part.tiles_of(round % part.groups).first, width - part.group_width);
    return {tensor,
            {0, rows * part.group_width},
            buffer,
            1,
            IndexMap({{rows, width}, {part.group_width, 1}}, row * width + column)};
  }

  Kernel read(DataMover& core) const {
    for (int64_t round = 0; round < rounds(); ++round) {
      for (int pass = 0; pass < 3; ++pass) {
        for (int64_t done = 0; done < part.rows; done += piece) {
          co_await read_pages(core, stream(program.input(), *in, round, done));
          if (pass < 2) continue;
          // What earlier groups wrote to these tiles comes back too. The audit counts it as the input's.
          co_await read_pages(core, stream(program.input(), *reread, round, done));
        }
        if (pass < 2) co_await exchange.move_scalar(core);
      }
    }
  }

  Kernel compute(ComputeEngine& core) const {
    for (int64_t round = 0; round < rounds(); ++round) {
      for (int pass = 0; pass < 3; ++pass) {
        for (int64_t done = 0; done < part.rows; done += piece) {
          co_await compute_piece(core, pass, std::min(piece, part.rows - done) * part.group_width);
        }
        if (pass > 0) core.cb_pop_front(*exchange.global, 1);
        if (pass < 2) co_await pool(core, pass == 1 ? sfpu_cost(program.board(), "rsqrt") : Cycles());
      }
    }
  }

  Kernel compute_piece(ComputeEngine& core, int pass, int64_t tiles) const {
    co_await core.cb_wait_front(*in, tiles);
    CircularBuffer* const with = pass == 0 ? mask : exchange.global;
    co_await run_pass(
        core,
        {.op = pass == 0 ? TileOp::Multiply : TileOp::AddBroadcast, .a = in, .a_use = Use::Keep, .b = with, .out = x},
        tiles, block());
    core.cb_pop_front(*in, tiles);
    if (pass > 0) co_await in_place(core, TileOp::Multiply, *mask, tiles);
    if (pass < 2) {
      co_await sum_up(core, tiles);
      co_await core.cb_wait_front(*x, tiles);
      core.cb_pop_front(*x, tiles);
      co_return;
    }
    co_await in_place(core, TileOp::MultiplyBroadcast, *exchange.global, tiles);
    co_await core.cb_wait_front(*reread, tiles);
    for (int64_t step = 0; step <= affine_passes(); ++step)
      co_await merge(core, step == affine_passes() ? *out : *x, tiles);
    core.cb_pop_front(*reread, tiles);
  }

  Kernel write(DataMover& core) const {
    for (int64_t round = 0; round < rounds(); ++round) {
      for (int64_t done = 0; done < part.rows; done += piece) {
        Stream pages = stream(program.output(), *out, round, done);
        pages.block = pages.units.count;
        co_await write_pages(core, pages);
      }
    }
  }

  void make_shared_buffers(LogicalCore core) {
    mask = &program.buffer(core, "mask", part.group_width, DataType::BFloat16);
    mask->push(part.group_width, Cycles());
    one = &program.buffer(core, "sums", ceil_div(part.rows, piece), program.intermediate_type());
  }
};

// Calls `launch(plan, core)` for each core, with the cores that share its channels and its image joined up.
void for_each_core(Program& program, const Partition& part, int64_t down, int64_t across,
                   const std::function<LogicalCore(int64_t, int64_t)>& core_at,
                   const std::function<void(GroupNormCore&, LogicalCore)>& launch) {
  Semaphore& arrived = program.semaphore("arrived");
  Semaphore& published = program.semaphore("published");
  for (int64_t column = 0; column < across; ++column) {
    for (int64_t first = 0; first < down; first += part.cores_per_image) {
      auto& cores = program.keep(std::vector<LogicalCore>());
      for (int64_t row = first; row < std::min(first + part.cores_per_image, down); ++row)
        cores.push_back(core_at(row, column));
      for (int64_t i = 0; i < std::ssize(cores); ++i) {
        auto& plan = program.keep(
            GroupNormCore{program, part, (first + i) * part.rows * part.images, column * part.columns, part.rows});
        plan.exchange = Exchange::on(program, cores[i], cores, arrived, published, 1);
        launch(plan, cores[i]);
      }
    }
  }
}

void build_sharded(const GroupNorm& params, Program& program) {
  TensorPages& input = program.input();
  const ShardGrid& shards = input.shards();
  const ShardSpec& spec = *input.spec().memory.shard;
  const Partition part(params, input.spec(), ceil_div(spec.height, kTileSide), spec.width);
  const int64_t all = part.images * part.rows * part.columns;
  const auto core_at = [&](int64_t down, int64_t across) { return shards.at(down, across).core; };
  for_each_core(program, part, shards.down(), shards.across(), core_at, [&](GroupNormCore& plan, LogicalCore core) {
    plan.make_shared_buffers(core);
    plan.in = &program.input_shard(core, input, all);
    plan.out = &program.output_shard(core, program.output(), all);
    program.buffer(core, "group", part.rows * part.group_width, DataType::BFloat16);
    plan.x = &program.alias(core, "x", std::max(all, part.rows * part.group_width), DataType::BFloat16);
    if (!input.spec().tiled()) plan.reread = &program.buffer(core, "tilized", all, DataType::BFloat16);
    program.reader(core, &GroupNormCore::exchange_all, plan);
    program.compute(core, &GroupNormCore::compute_shard, plan);
  });
}

// The most cores that can divide the channels into whole tiles and whole groups.
int64_t cores_across(const GroupNorm& params, const TensorSpec& input, int64_t most) {
  const int64_t whole_tiles = input.dim(-1) % kTileSide == 0 ? input.width_tiles() : 1;
  return largest_divisor(std::gcd(whole_tiles, params.groups), most);
}

int64_t images_of(const TensorSpec& input) { return input.shape.size() > 2 ? input.dim(0) : 1; }

// TTNN takes the widest grid, and then the tallest, whose cores divide the rows and the images evenly.
GridSize usual_grid(const GroupNorm& params, const TensorSpec& input, GridSize most) {
  const int64_t images = images_of(input);
  for (int x = most.x; x > 0; --x) {
    for (int y = most.y; y > 0; --y) {
      const int64_t down = x / cores_across(params, input, x) * y;
      if (input.rows() / kTileSide % down == 0 && (down < images || down % images == 0)) return {x, y};
    }
  }
  return {1, 1};
}

}  // namespace

void build(const GroupNorm& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  if (input.in_l1_shards()) {
    build_sharded(params, program);
    return;
  }
  if (!input.tiled()) throw Error("an interleaved group norm needs a tiled input");
  const GridSize grid = params.grid.value_or(usual_grid(params, input, program.grid()));
  const int64_t across = cores_across(params, input, grid.x);
  const int64_t images = images_of(input);
  const int64_t rows = input.rows() / kTileSide;
  const int64_t most = grid.x / across * grid.y;
  const int64_t down =
      images >= most ? largest_divisor(images, most) : images * largest_divisor(rows / images, most / images);
  const Partition part(params, input, rows / down, input.padded_width() / across);
  // Four buffers each hold a piece.
  const int64_t most_rows =
      std::max<int64_t>(program.board().l1_free() / (tile_size(DataType::Float32) * 4) / part.group_width, 1);
  const int64_t piece = ceil_div(part.rows, params.out_blocks > 0 ? params.out_blocks : ceil_div(part.rows, most_rows));

  const auto core_at = [&](int64_t row, int64_t column) {
    return LogicalCore{static_cast<int>(row / grid.y * across + column), static_cast<int>(row % grid.y)};
  };
  for_each_core(program, part, down, across, core_at, [&](GroupNormCore& plan, LogicalCore core) {
    const int64_t tiles = piece * part.group_width;
    plan.piece = piece;
    plan.make_shared_buffers(core);
    plan.in = &program.buffer(core, "in", tiles, input.dtype);
    plan.x = &program.buffer(core, "x", tiles, DataType::BFloat16);
    plan.reread = &program.buffer(core, "earlier output", tiles, program.output().spec().dtype);
    plan.out = &program.buffer(core, "out", tiles, program.output().spec().dtype);
    program.reader(core, &GroupNormCore::read, plan);
    program.compute(core, &GroupNormCore::compute, plan);
    program.writer(core, &GroupNormCore::write, plan);
  });
}

}  // namespace tensim::kernels
