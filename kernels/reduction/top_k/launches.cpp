// What TTNN's host code launches for a top-k or a sort. Their kernels work along the width.

#include <bit>
#include <numeric>

#include "kernels/memory/to_memory/op.h"
#include "kernels/reduction/arranging.h"
#include "kernels/reduction/sort/op.h"
#include "kernels/reduction/top_k/op.h"
#include "kernels/reduction/top_k/split.h"
#include "kernels/reduction/top_k_route/op.h"
#include "kernels/shape/pad/op.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kLeastWidth = 2 * kTileSide;

Shape with_width(Shape shape, int64_t width) {
  shape.back() = width;
  return shape;
}

// Values and indices of this shape, for a launch.
std::vector<TensorSpec> results_like(const Expansion& expansion, const Shape& shape, Layout layout) {
  std::vector<TensorSpec> results;
  for (const TensorSpec& output : expansion.call().outputs)
    results.push_back({shape, output.dtype, layout, output.sharded() ? MemoryConfig() : output.memory});
  return results;
}

TensorSpec padded(Expansion& expansion, const TensorSpec& tensor, const Shape& shape, bool single_core = false) {
  if (shape == tensor.shape) return tensor;
  return expansion.invoke(Pad{.before = Shape(shape.size(), 0), .single_core = single_core}, {tensor},
                          with_shape(tensor, shape));
}

// Blackhole has a faster way for many results, and for wide rows that TopK would leave to one core.
bool takes_route(const TopK& params, const TensorSpec& input, const sim::Board& board) {
  constexpr int64_t kMostResults = 2048;
  constexpr int64_t kLeastRoutedWidth = 4096;
  constexpr int64_t kMostRoutedWidth = 1 << 19;
  const int64_t width = input.padded_width();
  if (board.architecture != "blackhole" || !params.largest || input.dtype != DataType::BFloat16 || input.sharded() ||
      params.k > kMostResults || input.dim(-1) < round_up(params.k, kFaceSide) || input.dim(-1) > kMostRoutedWidth) {
    return false;
  }
  return params.k > kMostSplitResults || (width >= kLeastRoutedWidth && !is_split_at_any_height(width));
}

void launch_route(Expansion& expansion, const TensorSpec& input, int64_t k, const std::vector<TensorSpec>& results) {
  using enum TopKRouteStage;
  const TensorSpec rows = expansion.launch(TopKRoute{Prepare}, {input}, with_layout(input, Layout::RowMajor));
  TensorSpec indices = with_shape(rows, with_width(rows.shape, k));
  indices.dtype = DataType::UInt32;
  expansion.launch(TopKRoute{Select}, {rows}, indices);
  expansion.launch({TopKRoute{Gather}, {input, indices}, results});
}

std::vector<TensorSpec> launch_top_k(const TopK& params, Expansion& expansion, TensorSpec input, bool was_last) {
  const bool routed = was_last && takes_route(params, input, expansion.board());
  const int64_t k = round_up(params.k, routed ? kFaceSide : kTileSide);
  const Shape wanted = with_width(input.shape, params.k);
  // Only with four dimensions are the surplus results taken for padding, without a slice.
  const bool slices = !was_last || expansion.input().shape.size() != 4;
  std::vector<TensorSpec> results = results_like(expansion, slices ? with_width(wanted, k) : wanted, Layout::Tile);
  if (routed) {
    launch_route(expansion, input, k, results);
  } else {
    const bool single_core = input.dtype != DataType::BFloat16 || !input.in_dram();
    const Shape least = with_width(input.shape, kLeastWidth);
    if (input.padded_width() < kLeastWidth) {
      input = padded(expansion, input, least, single_core);
    } else if (input.dim(-1) < kLeastWidth) {
      input = with_shape(expansion.fill_pad(input), least);  // A pad that stays within the tiles.
    }
    input = expansion.fill_pad(input);
    expansion.launch({TopK{.dim = static_cast<int>(input.shape.size()) - 1,
                           .k = k,
                           .largest = params.largest,
                           .cores_per_row = cores_per_row(input, results[1].dtype, k, expansion.board()),
                           .copies_index_rows = true},
                      {input},
                      results});
  }
  for (TensorSpec& result : results) result = cut_to(expansion, result, wanted);
  return results;
}

// Sort takes rows whose length is a power of two, and 32 of them at a time.
std::vector<TensorSpec> launch_sort(Expansion& expansion, TensorSpec input) {
  const Shape wanted = input.shape;
  input = expansion.fill_pad(input);
  if (!input.tiled()) {
    Shape taller = wanted;
    taller[taller.size() - 2] = round_up(input.dim(-2), kTileSide / std::gcd(kTileSide, input.batches()));
    input = padded(expansion, input, taller);
  }
  const auto width = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(input.padded_width())));
  if (width != input.padded_width() || width < kLeastWidth)
    input = padded(expansion, input, with_width(input.shape, std::max(width, kLeastWidth)));
  std::vector<TensorSpec> results = results_like(expansion, input.shape, input.layout);
  expansion.launch({Sort{.copies_index_rows = true}, {input}, results});
  for (const Shape& shape : {with_width(input.shape, wanted.back()), wanted}) {
    for (TensorSpec& result : results) result = cut_to(expansion, result, shape);
  }
  return results;
}

}  // namespace

void expand(const TopK& params, Expansion& expansion) {
  TensorSpec input = expansion.input();
  check_dim(input, params.dim);
  if (params.sorts && input.dim(params.dim) == 1) {
    // The values are cloned, and the host makes the indices.
    expansion.launch(ToMemory{.clones = true}, {input}, expansion.output());
    return;
  }
  if (input.sharded()) input = expansion.to_memory(input, MemoryConfig());
  const int from_end = std::max(static_cast<int>(input.shape.size()), 1) - params.dim;
  input = as_four_dims(params.sorts ? input : expansion.to_layout(input, Layout::Tile));
  const int last = static_cast<int>(input.shape.size()) - 1;
  const int dim = last + 1 - from_end;
  input = exchange_dims(expansion, input, dim, last, input.memory);
  std::vector<TensorSpec> results =
      params.sorts ? launch_sort(expansion, input) : launch_top_k(params, expansion, input, dim == last);
  for (TensorSpec& result : results) result = exchange_dims(expansion, result, dim, last, result.memory);
  for (size_t place = 0; place < results.size(); ++place)
    expansion.to_memory(results[place], expansion.call().outputs[place].memory);
}

}  // namespace tensim::kernels
