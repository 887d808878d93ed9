// The program config that TTNN picks for a matmul when its caller gives none.

#include <algorithm>
#include <map>
#include <numeric>

#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/problem.h"
#include "kernels/matmul/subblock.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kNarrowRatio = 8;

using enum MatmulVariant;

// In the order in which TTNN tries them, which settles ties: the whole, 1, and the rest from the largest.
std::vector<int64_t> factors(int64_t value) {
  std::vector<int64_t> all = {value, 1};
  for (int64_t factor = value; factor > 2;) {
    factor = largest_divisor(value, factor - 1);
    if (factor > 1) all.push_back(factor);
  }
  return all;
}

// The squarest block of each area that divides a core's region, from the largest.
std::map<int64_t, Subblock, std::greater<>> blocks_of(int64_t region_h, int64_t region_w) {
  std::map<int64_t, Subblock, std::greater<>> blocks;
  const std::vector<int64_t> widths = factors(region_w);
  for (const int64_t height : factors(region_h)) {
    for (const int64_t width : widths) {
      Subblock& best = blocks.try_emplace(height * width, height, width).first->second;
      if (std::max(height, width) <= std::max(best.height, best.width)) best = {height, width};
    }
  }
  return blocks;
}

class Chooser {
 public:
  Chooser(const Matmul& params, const OpTensors& op, const sim::Board& board)
      : op_(op),
        a_(op.input(Matmul::A)),
        b_(op.input(Matmul::B)),
        output_(op.outputs[0]),
        problem_(op, params.transpose_a, params.transpose_b),
        legacy_(params.legacy),
        grid_(params.core_grid && params.core_grid->x <= board.grid.x && params.core_grid->y <= board.grid.y
                  ? *params.core_grid
                  : board.grid),
        dst_tiles_(ComputeEngine::dst_capacity(board, Program::compute_mode(op.compute))),
        room_(board.l1_free()) {
    for (const TensorSpec& tensor : op.inputs) {
      if (tensor.in_dram()) continue;
      room_ = room_ - (tensor.sharded() ? ShardGrid(tensor).size()
                                        : tensor.page_size() * ceil_div(tensor.pages(), board.grid.cores()));
    }
  }

  // Outside DRAM, each core takes the largest square that fits, however few cores that leaves with work.
  [[nodiscard]] MatmulConfig automatic() const {
    const auto [m, n] = std::pair(problem_.m, problem_.n);
    const bool interleaved = !a_.sharded() && !b_.sharded() && !output_.sharded();
    const bool all_dram = interleaved && a_.in_dram() && b_.in_dram() && output_.in_dram();
    if (problem_.b_batched && !problem_.a_batched && interleaved) return plain_1d(MulticastIn1);

    int64_t side = 16;
    while (side > 1 && !fits(side, side, 2)) side /= 2;
    const int64_t down = ceil_div(m, side);
    const int64_t across = ceil_div(n, side);
    const bool has_odd_k = problem_.k % 2 != 0;
    const MatmulConfig last_resort{.variant = MultiCore, .grid = grid_};
    if (!all_dram && (down * across > grid_.cores() || (has_odd_k && down * across == 1 && !output_.sharded())))
      return last_resort;

    const bool narrow = interleaved && (lopsided(problem_) || (all_dram && (m == 1 || n == 1)));
    const bool in_squares = down * across > 1 && down <= grid_.y && across <= grid_.x && (!all_dram || legacy_);
    const auto asks_for = [&](MemoryLayout layout) { return !in_squares && output_.memory.layout == layout; };
    if ((narrow && n > m) || (in_squares && down == 1) || asks_for(MemoryLayout::WidthSharded))
      return plain_1d(MulticastIn0);
    if (narrow || (in_squares && across == 1) || asks_for(MemoryLayout::HeightSharded)) return plain_1d(MulticastIn1);
    if (all_dram) {
      const int64_t depth = problem_.k % grid_.x == 0 ? problem_.k / grid_.x : 1;
      return tall_subblocks(with_blocks(split_2d(problem_, depth), /*may_shrink_depth=*/true));
    }
    if (!in_squares && !asks_for(MemoryLayout::BlockSharded)) return last_resort;
    return {Multicast2d, grid_, has_odd_k ? 1 : 2, side, side, side, side, 1, std::min(side, legacy_ ? 2 : dst_tiles_)};
  }

  [[nodiscard]] MatmulConfig for_core_grid() const {
    if (problem_.b_batched) return batched_for_core_grid();
    const MatmulProblem fused = problem_.with_fused_batch();
    MatmulConfig config;
    if (a_.memory.layout == MemoryLayout::BlockSharded) {
      const ShardGrid shards(a_);
      config = {Multicast2d, grid_, std::gcd(shards.width(), fused.k), shards.height(),
                std::max<int64_t>(fused.n * shards.width() / fused.k, 1)};
      config.transpose_mcast = a_.memory.shard->column_major;
    } else if (lopsided(fused) || std::min({problem_.m, fused.k, fused.n}) == 1) {
      config = split_1d(fused.m > fused.n ? MulticastIn1 : MulticastIn0, fused,
                        largest_divisor(fused.k, ceil_div(fused.k, grid_.cores())));
    } else {
      config = split_2d(fused, largest_divisor(fused.k, 4));
    }
    config = wide_subblocks(with_blocks(config));
    if (config.variant == Multicast2d && config.out_subblock_w != config.per_core_n) config.out_subblock_h = 1;
    config.fuse_batch = true;
    return config;
  }

  [[nodiscard]] MatmulConfig for_sharded_input() const {
    const ShardGrid shards(a_);
    const MatmulProblem fused = problem_.with_fused_batch();
    const GridSize box = a_.memory.shard->bounding_box().size();
    MatmulConfig config{Multicast2d, box, std::gcd(shards.width(), fused.k), shards.height(), fused.n};
    if (problem_.b_batched) {
      config.variant = Reuse;
      config.out_block_h = config.per_core_m;
      config.out_block_w = config.per_core_n;
      return subblocks_for_shards(config);
    }
    const bool in_blocks = a_.memory.layout == MemoryLayout::BlockSharded;
    if (in_blocks && (box.x == 1 || box.y == 1)) return for_core_grid();
    if (in_blocks) {
      config.transpose_mcast = a_.memory.shard->column_major;
      const int64_t across = config.transpose_mcast ? box.y : box.x;
      config.per_core_n = ceil_div(fused.n, across);
      if (across != fused.k / shards.width()) config.in0_block_w = 1;
    } else if (a_.memory.layout == MemoryLayout::WidthSharded) {
      config.variant = MulticastIn0;
      config.per_core_n = ceil_div(fused.n, std::ssize(a_.memory.shard->cores()));
    } else {
      config.variant = MulticastIn1;
    }
    config.fuse_batch = true;
    return subblocks_for_shards(with_blocks(config));
  }

 private:
  static bool lopsided(const MatmulProblem& problem) {
    return std::max(problem.m, problem.n) / std::min(problem.m, problem.n) > kNarrowRatio;
  }

  [[nodiscard]] MatmulConfig batched_for_core_grid() const {
    MatmulConfig config{Reuse, grid_, 1, problem_.m, problem_.n};
    if (!b_.sharded() && !fits(problem_.m, problem_.n, 1)) return automatic();
    config.out_block_h = config.per_core_m;
    config.out_block_w = config.per_core_n;
    return wide_subblocks(config);
  }

  [[nodiscard]] MatmulConfig split_1d(MatmulVariant variant, const MatmulProblem& problem, int64_t depth) const {
    if (variant == MulticastIn0) return {variant, grid_, depth, problem.m, ceil_div(problem.n, grid_.cores())};
    return {variant, grid_, depth, ceil_div(problem.m, grid_.cores()), problem.n};
  }
  [[nodiscard]] MatmulConfig split_2d(const MatmulProblem& problem, int64_t depth) const {
    return {Multicast2d, grid_, depth, ceil_div(problem.m, grid_.y), ceil_div(problem.n, grid_.x)};
  }
  [[nodiscard]] MatmulConfig plain_1d(MatmulVariant variant) const {
    return tall_subblocks(with_blocks(split_1d(variant, problem_, problem_.k % 2 == 0 ? 2 : 1)));
  }

  // TTNN's estimate counts the output at in0's size. Where a wider output would overflow L1, it is counted as it is.
  [[nodiscard]] bool fits(int64_t height, int64_t width, int64_t depth) const {
    const Bytes in0 = tile_size(a_.dtype);
    const Bytes out = tile_size(output_.dtype);
    const Bytes partial = tile_size(op_.compute.fp32_dest_acc ? DataType::Float32 : DataType::BFloat16);
    const Bytes result = std::max(in0 + std::max(partial, out), out == partial ? out : out + partial);
    const Bytes in0_blocks = in0 * (2 * height * depth);
    const Bytes in0_shard = a_.sharded() ? in0 * (height * ShardGrid(a_).width()) : Bytes();
    Bytes need = in0_blocks + in0_shard + tile_size(b_.dtype) * (2 * width * depth) + result * (height * width);
    if (problem_.transpose_a) need += a_.sharded() ? in0_shard : in0_blocks;
    if (problem_.has_bias) need += tile_size(op_.input(Matmul::Bias).dtype) * width;
    return need < room_;
  }

  // The largest block of the core's region that fits, at the least depth that it may take, and then the greatest depth.
  // The legacy op kept its depth and shrank the block.
  [[nodiscard]] MatmulConfig with_blocks(MatmulConfig config, bool may_shrink_depth = false) const {
    const auto deepest_for = [&](Subblock block) {
      int64_t depth = config.in0_block_w;
      while (depth > 1 && !fits(block.height, block.width, depth))
        depth = largest_divisor(config.in0_block_w, depth - 1);
      return depth;
    };
    const int64_t least_depth = !may_shrink_depth ? config.in0_block_w : legacy_ ? deepest_for({}) : 1;
    for (const auto& [area, block] : blocks_of(config.per_core_m, config.per_core_n)) {
      if (!fits(block.height, block.width, least_depth)) continue;
      config.in0_block_w = deepest_for(block);
      config.out_block_h = block.height;
      config.out_block_w = block.width;
      break;
    }
    return config;
  }

  static MatmulConfig with_subblock(MatmulConfig config, Subblock subblock) {
    config.out_subblock_h = subblock.height;
    config.out_subblock_w = subblock.width;
    return config;
  }
  [[nodiscard]] MatmulConfig tall_subblocks(const MatmulConfig& config) const {
    return with_subblock(config, choose_subblock(config.out_block_h, config.out_block_w, dst_tiles_));
  }
  [[nodiscard]] MatmulConfig wide_subblocks(const MatmulConfig& config) const {
    const auto [across, down] = choose_subblock(config.out_block_w, config.out_block_h, dst_tiles_);
    return with_subblock(config, {down, across});
  }
  // For a sharded output, a whole row of the block, or else one tile.
  [[nodiscard]] MatmulConfig subblocks_for_shards(const MatmulConfig& config) const {
    if (!output_.sharded()) return tall_subblocks(config);
    return with_subblock(config, {1, config.out_block_w <= dst_tiles_ ? config.out_block_w : 1});
  }

  const OpTensors& op_;
  const TensorSpec& a_;
  const TensorSpec& b_;
  const TensorSpec& output_;
  MatmulProblem problem_;
  bool legacy_;
  GridSize grid_;
  int64_t dst_tiles_;
  Bytes room_;  // The L1 that the inputs leave.
};

}  // namespace

MatmulConfig default_matmul_config(const Matmul& params, const OpTensors& op, const sim::Board& board) {
  const Chooser chooser(params, op, board);
  if (op.input(Matmul::A).in_l1_shards()) return chooser.for_sharded_input();
  return params.core_grid ? chooser.for_core_grid() : chooser.automatic();
}

}  // namespace tensim::kernels
