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
  int64_t piece = 1;   // Rows in L1 at once.
  int64_t rounds = 1;  // Of a group of an image each. The kernels go through these, and through `rows` in each.
  int64_t rows = 1;
  Exchange exchange{};
  CircularBuffer* in = nullptr;
  CircularBuffer* x = nullptr;
  CircularBuffer* mask = nullptr;
  CircularBuffer* one = nullptr;
  CircularBuffer* reread = nullptr;
  CircularBuffer* out = nullptr;
  CircularBuffer* padded_in = nullptr;  // These two hold rows that are not whole tiles wide, padded.
  CircularBuffer* padded_out = nullptr;

  [[nodiscard]] int64_t block() const { return largest_divisor(part.group_width, program.dst_tiles()); }
  [[nodiscard]] bool has_negative_mask() const { return program.op().inputs.size() > 4; }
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
  Kernel merge(ComputeEngine& core, CircularBuffer& to, int64_t tiles, TileOp op = TileOp::Add) const {
    co_await run_pass(core, {.op = op, .a = x, .b = mask, .out = &to, .step = program.step("group_norm_merge")}, tiles,
                      1);
  }

  Kernel compute_shard(ComputeEngine& core) const {
    const int64_t all = part.images * part.rows * part.columns;
    const int64_t tiles = part.rows * part.group_width;
    const bool row_major = !program.input().spec().tiled();
    CircularBuffer& tiled = row_major ? *reread : *in;
    CircularBuffer& source = padded_in != nullptr ? *padded_in : *in;
    if (row_major) co_await tilize_rows(core, {source, tiled, all / part.columns, part.columns, program.dst_tiles()});
    for (int64_t round = 0; round < rounds; ++round) {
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
      // A negative mask first clears the group's channels in the input, where the result then goes.
      if (has_negative_mask()) co_await merge(core, *x, tiles, TileOp::Multiply);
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
      CircularBuffer& to = padded_out != nullptr ? *padded_out : *out;
      co_await untilize_rows(core, {*x, to, all / part.columns, part.columns, program.dst_tiles()});
    } else {
      core.cb_push_back(*out, all);
    }
  }

  // Copies the shard's rows to or from their padded form, one by one.
  Kernel repack(DataMover& core, CircularBuffer& padded, bool filling) const {
    const TensorSpec& input = program.input().spec();
    const Bytes row = element_size(input.dtype) * input.memory.shard->width;
    for (int64_t band = 0; band < part.images * part.rows; ++band) {
      co_await (filling ? core.cb_reserve_back(padded, part.columns) : core.cb_wait_front(padded, part.columns));
      core.noc_async_copy_local(kTileSide, row, program.step("local_read"));
      co_await core.noc_async_read_barrier();
      filling ? core.cb_push_back(padded, part.columns) : core.cb_pop_front(padded, part.columns);
      filling ? core.cb_pop_front(*in, part.columns) : core.cb_push_back(*out, part.columns);
    }
  }

  Kernel exchange_all(DataMover& core) const {
    if (padded_in != nullptr) co_await repack(core, *padded_in, true);
    for (int64_t round = 0; round < 2 * rounds; ++round) co_await exchange.move_scalar(core);
    if (padded_out != nullptr) co_await repack(core, *padded_out, false);
  }

  // Interleaved: each group's tiles are read for the mean, for the variance and for the result.
  [[nodiscard]] Stream stream(TensorPages& tensor, CircularBuffer& buffer, int64_t round, int64_t done) const {
    const int64_t width = tensor.spec().width_tiles();
    const int64_t count = std::min(piece, rows - done);
    const int64_t row = first_row + round / part.groups * part.rows + done;
    const int64_t column = std::min(first_column + part.tiles_of(round % part.groups).first, width - part.group_width);
    return {tensor,
            {0, count * part.group_width},
            buffer,
            1,
            IndexMap({{count, width}, {part.group_width, 1}}, row * width + column)};
  }

  Kernel read(DataMover& core) const {
    for (int64_t round = 0; round < rounds; ++round) {
      for (int pass = 0; pass < 3; ++pass) {
        for (int64_t done = 0; done < rows; done += piece) {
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
    for (int64_t round = 0; round < rounds; ++round) {
      for (int pass = 0; pass < 3; ++pass) {
        for (int64_t done = 0; done < rows; done += piece) {
          co_await compute_piece(core, pass, std::min(piece, rows - done) * part.group_width);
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
    for (int64_t round = 0; round < rounds; ++round) {
      for (int64_t done = 0; done < rows; done += piece) {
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

// With use_welford a core goes through its tiles three times, and takes each of a tile's groups in turn.
struct WelfordCore {
  const GroupNormCore& plan;
  const Partition& part = plan.part;
  Program& program = plan.program;

  [[nodiscard]] int64_t tiles() const { return plan.rows * part.columns; }
  [[nodiscard]] int64_t groups_in(int64_t column) const {
    const int64_t last = std::min(((column + 1) * kTileSide - 1) / part.channels_per_group, part.groups - 1);
    return std::max<int64_t>(last - column * kTileSide / part.channels_per_group + 1, 1);
  }
  [[nodiscard]] Stream stream(TensorPages& tensor, CircularBuffer& buffer, int64_t image, int64_t block) const {
    const int64_t width = tensor.spec().width_tiles();
    const int64_t first = (plan.first_row + image * part.rows) * width + plan.first_column;
    return {tensor, {0, tiles()}, buffer, block, IndexMap({{part.rows, width}, {part.columns, 1}}, first)};
  }

  Kernel read(DataMover& core) const {
    const int64_t batch = std::min<int64_t>(2, plan.in->pages());  // TTNN takes four on Blackhole.
    for (int64_t image = 0; image < plan.rounds / part.groups; ++image) {
      for (int pass = 0; pass < 2; ++pass) co_await read_pages(core, stream(program.input(), *plan.in, image, batch));
      for (int64_t group = 0; group < part.groups; ++group) co_await plan.exchange.move_scalar(core);
      co_await read_pages(core, stream(program.input(), *plan.in, image, 1));
    }
  }

  // Each tile is transposed, so that a channel is a row for the SFPU. The sums stay in Dst.
  Kernel find_statistics(ComputeEngine& core) const {
    const Cycles each_tile = program.step("welford_row") * kTileSide;
    core.tile_regs_acquire();
    for (int64_t tile = 0; tile < 2 * tiles(); ++tile) {
      co_await core.cb_wait_front(*plan.in, 1);
      core.transpose_tiles(*plan.in, 1);
      core.sfpu_tiles(each_tile + program.step("sfpu_init") * groups_in(tile % part.columns), 1);
      core.cb_pop_front(*plan.in, 1);
    }
    for (int64_t group = 0; group < part.groups; ++group) {
      co_await core.cb_reserve_back(*plan.exchange.partial, 1);
      if (group > 0) core.tile_regs_acquire();
      core.pack_tiles(*plan.exchange.partial, 1);
      core.cb_push_back(*plan.exchange.partial, 1);
      co_await plan.exchange.combine(core, 1, 1, sfpu_cost(program.board(), "rsqrt"));
      co_await core.cb_wait_front(*plan.exchange.global, 1);
      core.cb_pop_front(*plan.exchange.global, 1);
    }
  }

  // Each step is set up anew, and waits for the tile that the one before it packs. The mask stands for every operand.
  Kernel normalize(ComputeEngine& core, int64_t column) const {
    const int64_t steps = 3 * groups_in(column) + std::max<int64_t>(plan.affine_passes(), 1);
    const Cycles setup = program.step("group_norm_merge");
    for (int64_t step = 0; step < steps; ++step) {
      const Pass pass{.op = step % 3 == 0 ? TileOp::AddBroadcast : TileOp::MultiplyBroadcast,
                      .a = step == 0 ? plan.in : plan.x,
                      .b = plan.mask,
                      .out = step + 1 == steps ? plan.out : plan.x,
                      .step = setup};
      co_await run_pass(core, pass, 1, 1);
    }
  }

  Kernel compute(ComputeEngine& core) const {
    for (int64_t image = 0; image < plan.rounds / part.groups; ++image) {
      co_await find_statistics(core);
      for (int64_t tile = 0; tile < tiles(); ++tile) co_await normalize(core, tile % part.columns);
    }
  }

  Kernel write(DataMover& core) const {
    for (int64_t image = 0; image < plan.rounds / part.groups; ++image)
      co_await write_pages(core, stream(program.output(), *plan.out, image, 1));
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
    plan.rounds = program.loop(part.images * part.groups);
    plan.make_shared_buffers(core);
    plan.in = &program.input_shard(core, input, all);
    plan.out = &program.output_shard(core, program.output(), all);
    program.buffer(core, "group", part.rows * part.group_width, DataType::BFloat16);
    plan.x = &program.alias(core, "x", std::max(all, part.rows * part.group_width), DataType::BFloat16);
    if (!input.spec().tiled()) plan.reread = &program.buffer(core, "tilized", all, DataType::BFloat16);
    if (spec.width % kTileSide != 0) {
      const auto two_bands = [&](const char* name) {
        return &program.buffer(core, name, 2 * part.columns, DataType::BFloat16);
      };
      if (!input.spec().tiled()) plan.padded_in = two_bands("padded rows");
      if (!program.output().spec().tiled()) plan.padded_out = two_bands("padded results");
    }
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
    plan.rounds = program.loop(part.images * part.groups, params.welford ? part.groups : 1);
    plan.rows = program.loop(part.rows, params.welford ? 1 : piece, Nesting::Inner);
    plan.make_shared_buffers(core);
    plan.in = &program.buffer(core, "in", tiles, input.dtype);
    plan.x = &program.buffer(core, "x", tiles, DataType::BFloat16);
    plan.out = &program.buffer(core, "out", tiles, program.output().spec().dtype);
    if (params.welford) {
      const auto& welford = program.keep(WelfordCore{plan});
      program.reader(core, &WelfordCore::read, welford);
      program.compute(core, &WelfordCore::compute, welford);
      program.writer(core, &WelfordCore::write, welford);
      return;
    }
    plan.reread = &program.buffer(core, "earlier output", tiles, program.output().spec().dtype);
    // Left to itself, TTNN has seven buffers for pieces of up to 64 tiles, and some small ones. They only take room
    // here.
    const int64_t more = 7 * std::min<int64_t>(tiles, 64) + 16 - 4 * tiles;
    if (params.out_blocks == 0 && input.dtype == DataType::BFloat16 && more > 0)
      program.buffer(core, "other stages", more, DataType::BFloat16);
    program.reader(core, &GroupNormCore::read, plan);
    program.compute(core, &GroupNormCore::compute, plan);
    program.writer(core, &GroupNormCore::write, plan);
  });
}

}  // namespace tensim::kernels
