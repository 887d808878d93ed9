// A matmul's program configs and shardings, the rules that TTNN checks them by, and their settings.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/core/shardings.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/problem.h"
#include "kernels/matmul/subblock.h"

namespace tensim::kernels {
namespace {

using enum MatmulVariant;

MatmulProblem problem_of(const Matmul& params, const OpTensors& op, bool fuse_batch) {
  const MatmulProblem problem(op, params.transpose_a, params.transpose_b);
  return fuse_batch ? problem.with_fused_batch() : problem;
}

MemoryLayout natural_layout(MatmulVariant variant) {
  return variant == Multicast2d                              ? MemoryLayout::BlockSharded
         : variant == MulticastIn0 || variant == DramSharded ? MemoryLayout::WidthSharded
                                                             : MemoryLayout::HeightSharded;
}

MemoryConfig matmul_output_shards(const Call& call, const MatmulConfig& config, const sim::Board& board) {
  const GridSize grid = config.variant == DramSharded ? board.grid : config.grid;
  return in_shards(call.outputs[0], natural_layout(config.variant), config.per_core_m, config.per_core_n, grid);
}

// The busiest core must do its products. Each operand must reach it over one link, once for each block of the other,
// and a core that sends a block on does not read the next meanwhile.
double least_matmul_cycles(const Matmul& params, const OpTensors& op, const sim::Board& board) {
  const std::optional<MatmulConfig>& config = params.config;
  if (!config || config->variant == MultiCore) return 0;
  const MatmulProblem problem = problem_of(params, op, config->fuse_batch || config->variant == DramSharded);
  const bool by_bank = config->variant == DramSharded;
  const bool multicasts = !by_bank && config->variant != Reuse;
  const int64_t height = std::min(config->per_core_m, problem.m);
  const int64_t width =
      by_bank ? ceil_div(problem.n, std::ssize(board.dram.banks)) : std::min(config->per_core_n, problem.n);
  const int64_t rounds =
      config->variant == Reuse ? problem.batches * (problem.m / height) / config->grid.cores() : problem.batches;
  const auto steps = static_cast<double>(std::max<int64_t>(rounds, 1) * problem.k);
  const Cycles product = by_bank ? least_product_cycles(op.compute, board)
                                 : least_product_cycles(op, {config->out_subblock_h, config->out_subblock_w}, board);
  const auto arrival = [&](const TensorSpec& tensor, int64_t tiles, int64_t block, int64_t times, bool is_shared) {
    if (tensor.in_l1_shards() || (problem.batches > 1 && tensor.batches() == 1)) return 0.0;
    const double once = (tile_size(tensor.dtype) * tiles / board.noc.link_rate).count;
    if (!multicasts) return once;
    const bool waits = is_shared && tile_size(tensor.dtype) * (block * config->in0_block_w) > board.noc.max_packet;
    return once * static_cast<double>(times) * (waits ? 2 - 1.0 / board.grid.cores() : 1);
  };
  return steps * std::max({product.count * static_cast<double>(height * width),
                           arrival(op.input(Matmul::A), height, config->out_block_h,
                                   ceil_div(width, config->out_block_w), width < problem.n),
                           arrival(op.input(Matmul::B), width, config->out_block_w,
                                   ceil_div(height, config->out_block_h), height < problem.m)});
}

// A wide region is cut into blocks, which must divide it. A little padding gives it more divisors.
int64_t columns_each(int64_t columns, int64_t cores) {
  const int64_t least = ceil_div(columns, cores);
  return cores == 1 || least <= 32 ? least : round_up(least, least > 128 ? 8 : 2);
}

void take_subblock(MatmulConfig& config, const Call& call, const sim::Board& board) {
  const Subblock subblock = fastest_subblock(call, config.out_block_h, config.out_block_w, board);
  config.out_subblock_h = subblock.height;
  config.out_subblock_w = subblock.width;
}

const char* minimal_refusal(const Matmul& params, const Call& call, GridSize grid) {
  if (params.transpose_a || params.transpose_b || call.input(Matmul::B).batches() > 1)
    return "minimal takes one matrix of weights, and no transposes";
  if (std::ranges::any_of(call.inputs, &TensorSpec::sharded) || call.outputs[0].sharded())
    return "minimal takes no shards";
  if (call.has(Matmul::Bias) && call.input(Matmul::Bias).volume() != call.outputs[0].dim(-1))
    return "minimal takes a bias of one row";
  return std::min(grid.x, grid.y) < 2 ? "minimal needs at least 2x2 cores" : nullptr;
}

// The numbers of a config that an override may set.
std::vector<std::pair<std::string_view, int64_t MatmulConfig::*>> numbers_of(MatmulVariant variant) {
  using Config = MatmulConfig;
  if (variant == MultiCore) return {};
  if (variant == Minimal) {
    return {{"M_block_size", &Config::out_block_h},
            {"K_block_size", &Config::in0_block_w},
            {"N_block_size", &Config::out_block_w},
            {"out_subblock_h", &Config::out_subblock_h},
            {"out_subblock_w", &Config::out_subblock_w}};
  }
  std::vector<std::pair<std::string_view, int64_t Config::*>> all = {
      {"in0_block_w", &Config::in0_block_w}, {"per_core_M", &Config::per_core_m}, {"per_core_N", &Config::per_core_n}};
  if (variant == DramSharded) return all;
  all.insert(all.end(), {{"out_block_h", &Config::out_block_h},
                         {"out_block_w", &Config::out_block_w},
                         {"out_subblock_h", &Config::out_subblock_h},
                         {"out_subblock_w", &Config::out_subblock_w}});
  return all;
}

class MatmulChoices {
 public:
  MatmulChoices(const Call& call, const sim::Board& board, const ChoiceContext& context)
      : call_(call), board_(board), context_(context), problem_(problem_of(*call.as<Matmul>(), call, true)) {}

  std::vector<Call> list() {
    const GridSize grid = context_.grid;
    const auto [m, n] = std::pair(problem_.m, problem_.n);
    std::vector<MatmulConfig> splits = {{Multicast2d, grid, 1, ceil_div(m, grid.y), columns_each(n, grid.x)},
                                        {MulticastIn0, grid, 1, m, columns_each(n, grid.cores())},
                                        {MulticastIn1, grid, 1, ceil_div(m, grid.cores()), n}};
    // TTNN reuses one matrix of in0 for a batch of in1 only in the last of these.
    if (problem_.b_batched && !problem_.a_batched) splits = {splits.back()};
    if (problem_.b_batched && problem_.a_batched && !problem_.has_bias && !call_.as<Matmul>()->activation) {
      splits.push_back(
          {Reuse, grid, 1, largest_divisor(m, std::max<int64_t>(m * problem_.batches / grid.cores(), 1)), n});
    }
    const auto estimate = [&](const MatmulConfig& split) {
      const Call call = configured(call_, split, kDeep);
      return least_matmul_cycles(*call.as<Matmul>(), call, board_);
    };
    std::ranges::sort(splits, {}, estimate);
    for (size_t rank = 0; rank < splits.size(); ++rank) {
      // The estimate leaves out latency, so a close second may yet win.
      if (context_.thorough || rank == 0 || (rank == 1 && estimate(splits[1]) < 1.2 * estimate(splits[0])))
        add_places(splits[rank]);
    }
    if (m == 1 && problem_.batches == 1 && context_.inputs[1] == Freedom::Weight) add_dram_sharded();
    if (context_.thorough && minimal_refusal(*call_.as<Matmul>(), call_, grid) == nullptr) add_minimal();
    return std::move(all_);
  }

 private:
  // Along K, in tiles. Deep blocks need fewer handshakes, and shallow ones start sooner.
  static constexpr int64_t kDeep = 16;
  static constexpr int64_t kShallow = 4;

  // Half of L1 is left to the tensors that are alive around the op.
  [[nodiscard]] bool fits(int64_t height, int64_t width, int64_t depth) const {
    const Bytes partial = tile_size(call_.compute.fp32_dest_acc ? DataType::Float32 : DataType::BFloat16);
    const Bytes need =
        (tile_size(call_.input(Matmul::A).dtype) * height + tile_size(call_.input(Matmul::B).dtype) * width) *
            (2 * depth) +
        (tile_size(call_.outputs[0].dtype) + partial) * (height * width);
    return need * 2 <= board_.l1_free();
  }

  // With the largest block of the core's region that fits, and then the greatest depth.
  [[nodiscard]] Call configured(Call call, MatmulConfig config, int64_t deepest) const {
    const TensorSpec& a = call.input(Matmul::A);
    const bool sharded = call.outputs[0].sharded();
    const int64_t k = a.sharded() ? std::gcd(ShardGrid(a).width(), problem_.k) : problem_.k;
    const int64_t least_depth = largest_divisor(k, 2);
    double least_reads = INFINITY;
    for (int64_t height = config.per_core_m; height > 0;
         height = height == 1 ? 0 : largest_divisor(config.per_core_m, height - 1)) {
      for (int64_t width = config.per_core_n; width > 0;
           width = width == 1 ? 0 : largest_divisor(config.per_core_n, width - 1)) {
        const double reads = 1 / static_cast<double>(height) + 1 / static_cast<double>(width);
        const bool whole = height == config.per_core_m && width == config.per_core_n;
        const bool allowed = config.variant == Reuse ? whole : !sharded || height == 1 || width == config.per_core_n;
        if (!allowed || reads >= least_reads || (config.variant != Reuse && !fits(height, width, least_depth)))
          continue;
        least_reads = reads;
        config.out_block_h = height;
        config.out_block_w = width;
      }
    }
    config.in0_block_w = largest_divisor(k, deepest);
    while (config.in0_block_w > 1 && !fits(config.out_block_h, config.out_block_w, config.in0_block_w)) {
      config.in0_block_w = largest_divisor(k, config.in0_block_w - 1);
    }
    take_subblock(config, call, board_);
    config.fuse_batch = !problem_.b_batched;
    call.as<Matmul>()->config = config;
    return call;
  }

  void add(const MatmulConfig& split, const MemoryConfig& in, const MemoryConfig& out, int64_t deepest) {
    Call call = call_;
    call.inputs[static_cast<size_t>(Matmul::A)].memory = in;
    call.outputs[0].memory = out;
    // Attention's second operand is an activation too.
    call.inputs[static_cast<size_t>(Matmul::B)].memory =
        in == kInDram ? kInDram : interleaved_places(call.input(Matmul::B), context_.inputs[1], board_, false).back();
    if (context_.thorough || (may_fit_l1(call.input(Matmul::A), board_) && may_fit_l1(call.outputs[0], board_))) {
      all_.push_back(configured(call, split, deepest));
    }
  }

  void add_places(const MatmulConfig& split) {
    const std::vector<MemoryConfig> ins =
        interleaved_places(call_.input(Matmul::A), context_.inputs[0], board_, context_.thorough);
    const std::vector<MemoryConfig> outs =
        interleaved_places(call_.outputs[0], context_.output, board_, context_.thorough);
    const bool may_shard = !problem_.b_batched && !problem_.transpose_a;
    for (const MemoryConfig& in : ins) {
      for (const MemoryConfig& out : outs) add(split, in, out, kDeep);
      if (may_shard) add(split, in, matmul_output_shards(call_, split, board_), kDeep);
    }
    add(split, ins.back(), outs.back(), kShallow);
    if (!may_shard) return;

    MatmulConfig own = split;
    MemoryConfig shards = spread_over(call_.input(Matmul::A), natural_layout(split.variant), context_.grid);
    if (split.variant == MulticastIn0) {
      // The senders must be the first cores of the config's grid.
      shards = even_width_shards(call_.input(Matmul::A), context_.grid, context_.grid.x);
      own.grid.x = shards.shard->bounding_box().size().y == 1 ? own.grid.x : shards.shard->bounding_box().size().x;
      own.per_core_n = columns_each(problem_.n, own.grid.cores());
    }
    add(own, shards, matmul_output_shards(call_, own, board_), kDeep);
    if (context_.thorough) add(own, shards, kInL1, kDeep);
  }

  void add_dram_sharded() {
    const auto banks = static_cast<int>(board_.dram.banks.size());
    if (context_.grid.cores() < banks) return;
    const int64_t columns = ceil_div(problem_.n, banks);
    Call call = call_;
    const MemoryConfig shards = even_width_shards(call.input(Matmul::A), context_.grid, context_.grid.x);
    const int64_t room = board_.l1_free() / (tile_size(call.input(Matmul::B).dtype) * (2 * 3 * columns));
    MatmulConfig config{DramSharded, shards.shard->bounding_box().size()};
    config.in0_block_w = largest_divisor(shards.shard->width / kTileSide, std::clamp<int64_t>(room, 1, kDeep));
    config.per_core_n = ceil_div(problem_.n, config.grid.cores());
    call.inputs[static_cast<size_t>(Matmul::A)].memory = shards;
    call.inputs[static_cast<size_t>(Matmul::B)].memory = {
        BufferType::Dram, MemoryLayout::WidthSharded,
        ShardSpec{first_cores(banks, {banks, 1}), call.input(Matmul::B).rows(), columns * kTileSide}};
    call.outputs[0].memory = matmul_output_shards(call, config, board_);
    call.as<Matmul>()->config = config;
    if (context_.thorough || (room > 0 && may_fit_l1(call.outputs[0], board_))) all_.push_back(call);
  }

  // Its blocks need not divide a core's region, but the last one costs as much to deliver as a whole one.
  void add_minimal() {
    constexpr int64_t kBlock = 8;
    const GridSize grid = context_.grid;
    const bool is_wide = problem_.m <= problem_.n;
    const auto even_block = [](int64_t tiles) {
      return tiles > 4 * kBlock ? kBlock : ceil_div(tiles, ceil_div(tiles, kBlock));
    };
    MatmulConfig config{Minimal, grid, even_block(problem_.k)};
    config.out_block_h = even_block(ceil_div(problem_.m, is_wide ? grid.y : grid.x));
    config.out_block_w = even_block(ceil_div(problem_.n, is_wide ? grid.x : grid.y));
    if (!fits(config.out_block_h, config.out_block_w, config.in0_block_w))
      config.in0_block_w = ceil_div(config.in0_block_w, 2);
    take_subblock(config, call_, board_);
    for (Call& call : interleaved_choices(call_, board_, context_)) {
      call.as<Matmul>()->config = config;
      all_.push_back(std::move(call));
    }
  }

  const Call& call_;
  const sim::Board& board_;
  const ChoiceContext& context_;
  MatmulProblem problem_;
  std::vector<Call> all_;
};

void follow_settings(Call& call, MatmulConfig& config, std::span<const Setting> given, const sim::Board& board) {
  const auto has = [&](const char* name) { return std::ranges::count(given, name, &Setting::name) > 0; };
  const bool sharded = call.outputs[0].sharded();
  if (has("per_core_M") && !has("out_block_h")) config.out_block_h = config.per_core_m;
  if (has("per_core_N") && !has("out_block_w")) config.out_block_w = config.per_core_n;
  const Subblock usual = fastest_subblock(call, config.out_block_h, config.out_block_w, board);
  if (!has("out_subblock_h")) config.out_subblock_h = has("out_subblock_w") ? 1 : usual.height;
  if (!has("out_subblock_w")) config.out_subblock_w = has("out_subblock_h") ? 1 : usual.width;
  if (sharded) call.outputs[0].memory = matmul_output_shards(call, config, board);
}

}  // namespace

std::vector<Call> choices(const Matmul& /*params*/, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  if (!call.input(Matmul::A).tiled() || !call.input(Matmul::B).tiled()) return {};
  return MatmulChoices(call, board, context).list();
}

std::optional<std::string> placement_refusal(const Matmul& params, const Call& call) {
  const std::optional<MatmulConfig>& config = params.config;
  if (!config || config->variant == MultiCore) return std::nullopt;
  if (config->variant == Minimal) {
    const char* const rule = minimal_refusal(params, call, config->grid);
    return rule == nullptr ? std::nullopt : std::optional<std::string>(rule);
  }
  const MatmulProblem problem = problem_of(params, call, config->fuse_batch || config->variant == DramSharded);
  const int64_t down = ceil_div(problem.m, config->per_core_m);
  const int64_t across = ceil_div(problem.n, config->per_core_n);
  const TensorSpec& a = call.input(Matmul::A);
  const MatmulVariant variant = config->variant;
  const GridSize grid = config->transpose_mcast ? GridSize{config->grid.y, config->grid.x} : config->grid;
  if (variant == Multicast2d && (down > grid.y || across > grid.x)) {
    return fmt::format("per_core_M={} and per_core_N={} need {}x{} cores, and the grid is {}x{}", config->per_core_m,
                       config->per_core_n, across, down, config->grid.x, config->grid.y);
  }
  if ((variant == MulticastIn0 || variant == DramSharded) && config->per_core_m != problem.m) {
    return fmt::format("in {}, per_core_M must be all {} tiles of M", variant_name(variant), problem.m);
  }
  if ((variant == MulticastIn1 || variant == Reuse) && config->per_core_n != problem.n) {
    return fmt::format("in {}, per_core_N must be all {} tiles of N", variant_name(variant), problem.n);
  }
  const bool gathers =
      variant == DramSharded && a.sharded() && problem.m == 1 && config->in0_block_w % ShardGrid(a).width() == 0;
  if (a.sharded() && !gathers && ShardGrid(a).width() % config->in0_block_w != 0) {
    return fmt::format("in0_block_w={} does not divide the width of in0's shards, {} tiles", config->in0_block_w,
                       ShardGrid(a).width());
  }
  if (call.outputs[0].sharded() && variant != DramSharded &&
      ((config->out_subblock_h > 1 && config->out_subblock_w != config->per_core_n) ||
       (config->out_block_h > 1 && config->out_block_w != config->per_core_n))) {
    return "a sharded output needs blocks and subblocks that are one tile high, or as wide as per_core_N";
  }
  return std::nullopt;
}

double least_ns(const Matmul& params, const DeviceOp& op, const sim::Board& board) {
  return std::max(least_dram_ns(op.inputs, op.outputs, board),
                  board.to_ns(Cycles(least_matmul_cycles(params, op, board))));
}

ProgramConfig config_of(const Matmul& params) {
  if (!params.config) return {};
  const MatmulConfig& config = *params.config;
  std::vector<Setting> settings;
  for (const auto& [name, number] : numbers_of(config.variant)) settings.push_back({std::string(name), config.*number});
  return {settings, config.grid, variant_name(config.variant)};
}

void apply_settings(Matmul& params, Call& call, std::span<const Setting> settings, const sim::Board& board) {
  if (!params.config) return;
  MatmulConfig& config = *params.config;
  for (const auto& [name, number] : numbers_of(config.variant)) take_settings(settings, {{name, &(config.*number)}});
  follow_settings(call, config, settings, board);
}

}  // namespace tensim::kernels
