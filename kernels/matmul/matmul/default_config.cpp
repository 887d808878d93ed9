// The program config that TTNN picks for a matmul when its caller gives none.

#include <algorithm>
#include <numeric>

#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/problem.h"
#include "kernels/matmul/subblock.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kNarrowRatio = 8;

std::vector<int64_t> divisors(int64_t value) {
  std::vector<int64_t> all;
  for (int64_t divisor = 1; divisor * divisor <= value; ++divisor) {
    if (value % divisor != 0) continue;
    all.push_back(divisor);
    if (divisor * divisor != value) all.push_back(value / divisor);
  }
  std::ranges::sort(all, std::greater<>());
  return all;
}

class Chooser {
 public:
  Chooser(const Matmul& params, const OpTensors& op, const sim::Board& board)
      : op_(op),
        board_(board),
        problem_(op, params.transpose_a, params.transpose_b),
        grid_(params.core_grid.value_or(board.grid)),
        dst_tiles_(ComputeEngine::dst_capacity(board, Program::compute_mode(op.compute))) {}

  [[nodiscard]] MatmulConfig automatic() const {
    const auto [m, n] = std::pair(problem_.m, problem_.n);
    int64_t side = 16;
    while (side > 1 && !fits(side, side, 2)) side /= 2;
    const int64_t down = ceil_div(m, side);
    const int64_t across = ceil_div(n, side);
    const int64_t block_k = problem_.k % 2 == 0 ? 2 : 1;
    const bool all_dram = op_.input(Matmul::A).in_dram() && op_.input(Matmul::B).in_dram() && op_.outputs[0].in_dram();
    const bool narrow = lopsided(problem_) || (all_dram && (m == 1 || n == 1));

    if (problem_.b_batched && !problem_.a_batched) return multicast_in1(problem_, block_k);
    if (!all_dram && down * across > grid_.cores()) return {.variant = MatmulVariant::MultiCore, .grid = grid_};
    if ((narrow && n > m) || (down == 1 && across > 1 && across <= grid_.x && !narrow)) {
      return multicast_in0(problem_, block_k);
    }
    if (narrow || (across == 1 && down > 1 && down <= grid_.y)) return multicast_in1(problem_, block_k);
    if (all_dram) return multicast_2d(problem_, problem_.k % grid_.x == 0 ? problem_.k / grid_.x : 1);
    if (down * across > 1 && down <= grid_.y && across <= grid_.x) {
      return {MatmulVariant::Multicast2d, grid_, block_k, side, side, side, side, 1, std::min<int64_t>(side, 2)};
    }
    return {.variant = MatmulVariant::MultiCore, .grid = grid_};
  }

  [[nodiscard]] MatmulConfig for_core_grid() const {
    if (problem_.b_batched) return finish({MatmulVariant::Reuse, grid_, 1, problem_.m, problem_.n});
    const MatmulProblem fused = problem_.with_fused_batch();
    MatmulConfig config;
    if (lopsided(fused) || std::min({fused.m, fused.k, fused.n}) == 1) {
      const int64_t block_k = largest_divisor(fused.k, ceil_div(fused.k, grid_.cores()));
      config = fused.m > fused.n ? multicast_in1(fused, block_k) : multicast_in0(fused, block_k);
    } else {
      config = multicast_2d(fused, largest_divisor(fused.k, 4));
    }
    config.fuse_batch = true;
    return config;
  }

  [[nodiscard]] MatmulConfig for_sharded_input() const {
    const TensorSpec& a = op_.input(Matmul::A);
    const ShardGrid shards(a);
    const MatmulProblem fused = problem_.with_fused_batch();
    MatmulConfig config{.grid = a.memory.shard->bounding_box().size(),
                        .in0_block_w = std::gcd(shards.width(), fused.k),
                        .per_core_m = shards.height(),
                        .per_core_n = ceil_div(fused.n, shards.across()),
                        .fuse_batch = true};
    if (problem_.b_batched) {
      config.variant = MatmulVariant::Reuse;
    } else if (a.memory.layout == MemoryLayout::WidthSharded) {
      config.variant = MatmulVariant::MulticastIn0;
    } else if (a.memory.layout == MemoryLayout::HeightSharded) {
      config.variant = MatmulVariant::MulticastIn1;
    } else {
      config.transpose_mcast = a.memory.shard->column_major;
    }
    return finish(config);
  }

 private:
  static bool lopsided(const MatmulProblem& problem) {
    return std::max(problem.m, problem.n) / std::min(problem.m, problem.n) > kNarrowRatio;
  }

  [[nodiscard]] MatmulConfig multicast_in0(const MatmulProblem& problem, int64_t block_k) const {
    return finish({MatmulVariant::MulticastIn0, grid_, block_k, problem.m, ceil_div(problem.n, grid_.cores())});
  }
  [[nodiscard]] MatmulConfig multicast_in1(const MatmulProblem& problem, int64_t block_k) const {
    return finish({MatmulVariant::MulticastIn1, grid_, block_k, ceil_div(problem.m, grid_.cores()), problem.n});
  }
  [[nodiscard]] MatmulConfig multicast_2d(const MatmulProblem& problem, int64_t block_k) const {
    return finish(
        {MatmulVariant::Multicast2d, grid_, block_k, ceil_div(problem.m, grid_.y), ceil_div(problem.n, grid_.x)});
  }

  // TTNN's estimate, which counts the output at in0's size. A wider output is counted as it is.
  [[nodiscard]] bool fits(int64_t height, int64_t width, int64_t depth) const {
    const Bytes in0 = tile_size(op_.input(Matmul::A).dtype);
    const Bytes in1 = tile_size(op_.input(Matmul::B).dtype);
    const Bytes out = std::max(in0, tile_size(op_.outputs[0].dtype));
    const Bytes partial = tile_size(op_.compute.fp32_dest_acc ? DataType::Float32 : DataType::BFloat16);
    Bytes need = in0 * (2 * height * depth) + in1 * (2 * width * depth) + (out + partial) * (height * width);
    if (problem_.has_bias) need += tile_size(op_.input(Matmul::Bias).dtype) * width;
    for (const TensorSpec& tensor : op_.inputs) {
      if (tensor.in_dram()) continue;
      need += tensor.sharded() ? ShardGrid(tensor).size()
                               : tensor.page_size() * ceil_div(tensor.pages(), board_.grid.cores());
    }
    return need < board_.l1_free();
  }

  // The largest block of the core's region that fits, the squarest on a tie. K shrinks only if none does.
  [[nodiscard]] MatmulConfig finish(MatmulConfig config) const {
    const auto rank = [](int64_t height, int64_t width) { return std::pair(height * width, -std::max(height, width)); };
    for (const int64_t depth : divisors(config.in0_block_w)) {
      bool found = false;
      for (const int64_t height : divisors(config.per_core_m)) {
        for (const int64_t width : divisors(config.per_core_n)) {
          if (!fits(height, width, depth)) continue;
          if (found && rank(height, width) < rank(config.out_block_h, config.out_block_w)) continue;
          found = true;
          config.out_block_h = height;
          config.out_block_w = width;
        }
      }
      config.in0_block_w = depth;
      if (found) break;
    }
    const Subblock subblock =
        choose_subblock(config.out_block_h, config.out_block_w, dst_tiles_, op_.outputs[0].sharded());
    config.out_subblock_h = subblock.height;
    config.out_subblock_w = subblock.width;
    return config;
  }

  const OpTensors& op_;
  const sim::Board& board_;
  MatmulProblem problem_;
  GridSize grid_;
  int64_t dst_tiles_;
};

}  // namespace

MatmulConfig default_matmul_config(const Matmul& params, const OpTensors& op, const sim::Board& board) {
  const Chooser chooser(params, op, board);
  if (op.input(Matmul::A).in_l1_shards()) return chooser.for_sharded_input();
  return params.core_grid ? chooser.for_core_grid() : chooser.automatic();
}

}  // namespace tensim::kernels
