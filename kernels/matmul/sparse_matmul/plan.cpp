// A sparse product's shape and program config, what is refused, and its launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/work_split.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/matmul/sparse_matmul/op.h"
#include "kernels/matmul/subblock.h"

namespace tensim::kernels {
namespace {

// In tiles. Blocks of this size fit L1 if they are half as tall and deep in float32, and subblocks fit Dst in every
// mode.
constexpr int64_t kTallestBlock = 8;
constexpr int64_t kWidestBlock = 8;
constexpr int64_t kDeepestBlock = 12;
constexpr int64_t kLargestSubblock = 4;
// So many cores can keep DRAM busy. More of them, with one column each, only slow the multicast.
constexpr int64_t kEnoughCores = 24;

int64_t block_side(int64_t tiles, int64_t most, const OpTensors& op) {
  const bool is_wide =
      op.input(SparseMatmul::A).dtype == DataType::Float32 || op.input(SparseMatmul::B).dtype == DataType::Float32;
  return largest_divisor(tiles, is_wide ? most / 2 : most);
}

ShapeRef batch_dims(ShapeRef shape) { return shape.first(shape.size() - 2); }

// The widest one of exactly so many cores.
std::optional<GridSize> rectangle_of(int64_t cores, GridSize within) {
  const int64_t width = largest_divisor(cores, within.x);
  if (cores / width > within.y) return std::nullopt;
  return GridSize{static_cast<int>(width), static_cast<int>(cores / width)};
}

// As many cores as share the columns and fill a rectangle.
MatmulConfig spread_config(int64_t m, int64_t height, int64_t depth, int64_t n, GridSize grid) {
  int64_t per_core_n = std::max<int64_t>(ceil_div(n, int64_t{grid.cores()}), n >= 2 * kEnoughCores ? 2 : 1);
  while (!rectangle_of(ceil_div(n, per_core_n), grid)) ++per_core_n;
  const int64_t width = largest_divisor(per_core_n, kWidestBlock);
  const Subblock subblock = choose_subblock(height, width, kLargestSubblock);
  return {.variant = MatmulVariant::MulticastIn0,
          .grid = *rectangle_of(ceil_div(n, per_core_n), grid),
          .in0_block_w = depth,
          .per_core_m = m,
          .per_core_n = per_core_n,
          .out_block_h = height,
          .out_block_w = width,
          .out_subblock_h = subblock.height,
          .out_subblock_w = subblock.width};
}

void check_cores(const MatmulConfig& config, int64_t m, int64_t n, const sim::Board& board) {
  if (config.variant != MatmulVariant::MulticastIn0)
    throw Error("a sparse matmul takes only a 1D program config with mcast_in0");
  // TTNN lets this pass, but sends every core the first rows of in0.
  if (config.per_core_m < m) throw Error("per_core_M={} must cover all of M, {} tiles", config.per_core_m, m);
  const GridSize grid = config.grid;
  if (grid.x < 1 || grid.y < 1 || config.per_core_n < 1) throw Error("the program config has no cores");
  const int64_t cores = ceil_div(n, config.per_core_n);
  const int64_t rows = ceil_div(cores, int64_t{grid.x});
  if (rows > grid.y)
    throw Error("per_core_N={} needs {} cores, and the grid is {}x{}", config.per_core_n, cores, grid.x, grid.y);
  if (rows > 1 && cores % grid.x != 0)
    throw Error("the {} working cores must fill a rectangle, and the grid is {} wide", cores, grid.x);
  if (cores / rows > board.grid.x || rows > board.grid.y) {
    throw Error("{}x{} working cores do not fit the {}x{} grid of {}", cores / rows, rows, board.grid.x, board.grid.y,
                board.name);
  }
}

int64_t listed_groups(const SparseMatmul& params, ShapeRef b, ShapeRef indices) {
  if (!params.b_is_sparse || params.nnz) throw Error("indices need is_input_b_sparse, and no nnz");
  const int64_t groups = volume(batch_dims(b));
  if (b.size() < 3 || b[b.size() - 3] != groups)
    throw Error("with indices, the groups must be the only batch of the weights, which are {}", to_string(b));
  if (indices.empty() || indices.back() != volume(indices) || indices.back() < 1 || indices.back() > groups)
    throw Error("the indices must be one row of at most {}, and are {}", groups, to_string(indices));
  return indices.back();
}

}  // namespace

// TTNN checks only the mask's volume and the padded K. With the other mismatches, its kernels read the wrong pages.
Shape sparse_product_shape(const SparseMatmul& params, const std::vector<ShapeRef>& operands) {
  const ShapeRef a = operands[0];
  const ShapeRef sparsity = operands[2];
  Shape b = copy_of(operands[1]);
  if (!params.a_is_sparse && !params.b_is_sparse) throw Error("at least one of the two inputs must be sparse");
  if (a.size() < 2 || b.size() < 2 || volume(a) < 1 || volume(b) < 1 || a.back() != b[b.size() - 2])
    throw Error("cannot multiply {} by {}", to_string(a), to_string(b));
  const int64_t matrices = volume(batch_dims(a));
  const int64_t groups = volume(batch_dims(b));
  const int64_t taken = operands.size() > 3 ? listed_groups(params, b, operands[3]) : groups;
  if (taken != groups) b.end()[-3] = taken;
  if (params.a_is_sparse && (params.b_is_sparse ? matrices != taken : matrices % taken != 0))
    throw Error("the sparse input {} must have a matrix for each of {} groups", to_string(a), taken);

  const int64_t rows = params.a_is_sparse ? matrices / taken : matrices;
  if (sparsity.empty() || sparsity.back() != groups || volume(sparsity) / groups != rows) {
    throw Error("the sparsity tensor must have {} row{} of {}, and is {}", rows, rows == 1 ? "" : "s", groups,
                to_string(sparsity));
  }
  if (params.nnz && (*params.nnz < 1 || *params.nnz > volume(sparsity)))
    throw Error("nnz must be from 1 to {}, and is {}", volume(sparsity), *params.nnz);

  Shape shape;
  const auto append = [&](ShapeRef dims) { shape.insert(shape.end(), dims.begin(), dims.end()); };
  if (!params.a_is_sparse || !params.b_is_sparse) append(batch_dims(a));
  if (params.b_is_sparse) append(batch_dims(b));
  append(std::array{a[a.size() - 2], b.back()});
  return shape;
}

Shape sparse_product_shape(const SparseMatmul& params, const std::vector<TensorSpec>& operands) {
  std::vector<ShapeRef> shapes;
  shapes.reserve(operands.size());
  for (const TensorSpec& operand : operands) shapes.emplace_back(operand.shape);
  return sparse_product_shape(params, shapes);
}

int64_t sparse_entries(const OpTensors& op) {
  const TensorSpec& mask = op.input(SparseMatmul::Sparsity);
  if (!op.has(SparseMatmul::Indices)) return mask.volume();
  return mask.volume() / mask.dim(-1) * op.input(SparseMatmul::Indices).volume();
}

int64_t timed_products(const SparseMatmul& params, const OpTensors& op) {
  const int64_t entries = sparse_entries(op);
  if (op.has(SparseMatmul::Indices)) return entries;
  return std::max<int64_t>(std::min(params.nnz.value_or(params.assumed_nnz.value_or(entries)), entries), 1);
}

int64_t sparse_block_depth(const SparseMatmul& params, const OpTensors& op) {
  return params.config ? params.config->in0_block_w
                       : block_side(op.input(SparseMatmul::A).width_tiles(), kDeepestBlock, op);
}

MatmulConfig sparse_matmul_config(const SparseMatmul& params, const OpTensors& op, const sim::Board& board) {
  const int64_t m = op.input(SparseMatmul::A).height_tiles();
  const int64_t n = op.input(SparseMatmul::B).width_tiles();
  if (!params.config)
    return spread_config(m, block_side(m, kTallestBlock, op), sparse_block_depth(params, op), n, board.grid);
  check_cores(*params.config, m, n, board);
  return *params.config;
}

Refusal refusal(const SparseMatmul& params, const Call& call) {
  if (!call.input(SparseMatmul::A).tiled() || !call.input(SparseMatmul::B).tiled())
    return "a sparse matmul's inputs must be tilized";
  const TensorSpec& sparsity = call.input(SparseMatmul::Sparsity);
  if (sparsity.tiled()) return "the sparsity tensor must be row-major";
  if (call.has(SparseMatmul::Indices)) {
    const TensorSpec& indices = call.input(SparseMatmul::Indices);
    if (indices.tiled() || indices.dtype != DataType::UInt16) return "the indices must be row-major uint16";
  }
  if (is_integer(call.outputs[0].dtype)) return "a sparse matmul gives no integers";
  return params.activation ? "a sparse matmul fuses no activation" : nullptr;
}

std::optional<std::string> integer_refusal(const SparseMatmul& /*params*/, const Call& call) {
  if (is_integer(call.input(SparseMatmul::A).dtype) || is_integer(call.input(SparseMatmul::B).dtype))
    return "a sparse matmul multiplies no integers";
  return std::nullopt;
}

// The kernels write only the products that they make, so TTNN first clears the whole output.
void expand(const SparseMatmul& params, Expansion& expansion) {
  const TensorSpec& output = expansion.output();
  if (output.dtype == DataType::Bfp4) {
    expansion.approximate("the zeros that the host writes to the output are not timed");
  } else {
    expansion.launch(Unary{{{.function = UnaryFunction::Fill}}}, {output}, output);
  }
  SparseMatmul chosen = params;
  chosen.config = sparse_matmul_config(params, expansion.call(), expansion.board());
  expansion.launch(chosen);
}

Description describe(const SparseMatmul& params, const DeviceOp& op) {
  return {
      "SparseMatmul",
      fmt::format("{} of {}", timed_products(params, op), op.input(SparseMatmul::Sparsity).volume()),
      CheckedOn::Blackhole,
      {"bmm_large_block_zm_fused_bias_activation", "bmm_large_block_zm_fused_bias_activation_metal2",
       "reader_bmm_tile_layout_in0_sender_padding", "reader_bmm_tile_layout_in0_sender_padding_metal2",
       "reader_bmm_tile_layout_in0_receiver", "reader_bmm_tile_layout_in0_receiver_metal2",
       "reader_bmm_tile_layout_in1_sender_writer_padding", "reader_bmm_tile_layout_in1_sender_writer_padding_metal2"}};
}

std::string approximation(const SparseMatmul& params, const DeviceOp& op, const sim::Board& /*board*/) {
  if (params.nnz || op.has(SparseMatmul::Indices)) return {};
  return fmt::format("without nnz, {} of the {} products are taken to run", timed_products(params, op),
                     op.input(SparseMatmul::Sparsity).volume());
}

}  // namespace tensim::kernels
