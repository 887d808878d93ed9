// Rows of sparse matmuls. The fill of the output is a row of its own, just before.

#include <algorithm>
#include <cmath>

#include "kernels/matmul/row_config.h"
#include "kernels/matmul/sparse_matmul/op.h"
#include "kernels/reduction/top_k/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

struct Routing {
  int64_t tokens = 1;
  int64_t experts = 1;
  int64_t chosen = 1;  // For each token.
};

// TopK's own k is rounded up to whole tiles. The first op to take a narrower part of its results shows the caller's.
int64_t chosen_of(const DeviceOp& top_k, std::span<const DeviceOp* const> later, int64_t tokens) {
  const int64_t k = top_k.as<TopK>()->k;
  if (k % kTileSide != 0) return k;
  for (const DeviceOp* op : later) {
    for (const TensorSpec& input : op->inputs) {
      if (input.dim(-1) < k && input.dim(-1) > k - kTileSide && input.volume() == tokens * input.dim(-1))
        return input.dim(-1);
    }
  }
  return k;
}

// From the last TopK over at least as many scores as this chip has experts.
std::optional<Routing> routing_before(const Row& row, int64_t groups) {
  // TTNN pads fewer scores than this, so more than the chip's own experts show only beyond it.
  constexpr int64_t kFewestScores = 64;
  for (size_t index = row.earlier.size(); index-- > 0;) {
    const DeviceOp& op = *row.earlier[index];
    if (!op.is<TopK>() || op.inputs[0].dim(-1) < groups) continue;
    const int64_t scores = op.inputs[0].dim(-1);
    const int64_t tokens = op.inputs[0].volume() / scores;
    return Routing{tokens, scores > kFewestScores && scores % groups == 0 ? scores : groups,
                   chosen_of(op, row.earlier.subspan(index + 1), tokens)};
  }
  return std::nullopt;
}

// The count lies in the mask's values, which no row has. An entry is set if any of its matrix's tokens chose the
// expert.
std::optional<int64_t> assumed_nnz_of(Row& row) {
  const TensorSpec& mask = row.op.input(SparseMatmul::Sparsity);
  const std::optional<Routing> routing = routing_before(row, mask.dim(-1));
  if (!routing) return std::nullopt;
  const int64_t tokens = std::clamp<int64_t>(routing->tokens * mask.dim(-1) / mask.volume(), 1, row.input().dim(-2));
  const double share = std::min(static_cast<double>(routing->chosen) / static_cast<double>(routing->experts), 1.0);
  if (tokens > 1 || routing->experts > mask.dim(-1)) {
    add_approximation(row.approximation,
                      fmt::format("the router is taken to spread its choices of {} evenly over {} experts",
                                  routing->chosen, routing->experts));
  }
  return std::llround(static_cast<double>(mask.volume()) * (1 - std::pow(1 - share, static_cast<double>(tokens))));
}

// With indices the kernels go straight to the listed groups, as if there were no others.
void keep_listed_groups(Row& row, bool a_is_sparse) {
  const int64_t listed = row.input(3).volume();
  const auto keep_listed = [&](TensorSpec& tensor) {
    tensor.shape = {1, listed, tensor.dim(-2), tensor.dim(-1)};
    tensor.padded_to.clear();
  };
  if (a_is_sparse) keep_listed(row.input());
  keep_listed(row.input(1));
  add_approximation(row.approximation, fmt::format("it is timed as if the {} listed groups were all", listed));
  if (row.op.inputs.size() > 4) add_approximation(row.approximation, "a bias is not timed");
}

// TTNN checks only the mask's volume, and a row shows only four dimensions.
void shape_mask(Row& row, bool a_is_sparse) {
  const int64_t groups = row.input(1).batches();
  const int64_t rows = a_is_sparse ? ceil_div(row.input().batches(), groups) : row.input().batches();
  TensorSpec& mask = row.input(2);
  mask.layout = Layout::RowMajor;
  mask.padded_to.clear();
  if (mask.dim(-1) != groups || mask.volume() != rows * groups) mask.shape = {1, 1, rows, groups};
}

void read_sparse_matmul(Row& row) {
  // Any other fourth input is a preallocated output.
  const bool has_indices = row.op.inputs.size() > 3 && is_integer(row.input(3).dtype);
  if (has_indices) keep_listed_groups(row, row["is_input_a_sparse"].flag());
  row.keep_inputs(3);
  shape_mask(row, row["is_input_a_sparse"].flag());
  SparseMatmul matmul{.config = read_matmul_config(row),
                      .a_is_sparse = row["is_input_a_sparse"].flag(),
                      .b_is_sparse = row["is_input_b_sparse"].flag(true)};
  if (!matmul.config) add_approximation(row.approximation, "the row has no program config, so tensim's own is taken");
  const int64_t entries = row.input(2).volume();
  if (has_indices || row["nnz"].integer(0) > 0) {
    matmul.nnz = has_indices ? entries : std::min(row["nnz"].positive(), entries);
  } else {
    matmul.assumed_nnz = assumed_nnz_of(row);
  }

  // A row shows four of the result's dimensions, and a preallocated result may leave out the zeros.
  const Shape shape = sparse_product_shape(matmul, row.op.inputs);
  if (row.output().volume() != volume(shape)) {
    row.output().shape = shape;
    row.output().padded_to.clear();
  }
  row.op.params = matmul;
}

}  // namespace

std::vector<RowReader> row_readers(const SparseMatmul& /*op*/) { return {{{"SparseMatmul"}, read_sparse_matmul}}; }

}  // namespace tensim::runtime
