// The shape that a reduction leaves, and what it launches.

#include <algorithm>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/reduction/reduce/op.h"

namespace tensim::kernels {
namespace {

TensorSpec reduced(const TensorSpec& tensor, int dim) {
  Shape shape = tensor.shape;
  shape[dim] = 1;
  return with_shape(tensor, shape);
}

}  // namespace

std::vector<int> reduced_dims(ShapeRef input, std::optional<ShapeRef> dims) {
  const int64_t rank = std::ssize(input);
  std::vector<int> named;
  for (int dim = 0; dim < rank; ++dim) {
    if (!dims || std::ranges::count(*dims, dim) + std::ranges::count(*dims, dim - rank) > 0) named.push_back(dim);
  }
  if (dims && named.size() != dims->size()) throw Error("must name different dimensions of {}", to_string(input));
  return named;
}

Shape reduced_shape(ShapeRef input, std::optional<ShapeRef> dims, bool keep_dim) {
  const std::vector<int> named = reduced_dims(input, dims);
  Shape shape;
  for (int dim = 0; dim < std::ssize(input); ++dim) {
    const bool is_named = std::ranges::binary_search(named, dim);
    if (keep_dim || !is_named) shape.push_back(is_named ? 1 : input[dim]);
  }
  return shape;
}

Refusal refusal(const Reduce& /*params*/, const Call& /*call*/) { return nullptr; }

std::optional<std::string> integer_refusal(const Reduce& params, const Call& call) {
  return unless_taken(call, is_among(call.input(Reduce::Input).dtype, {DataType::Int32, DataType::UInt32}) &&
                                !is_among(params.function, {ReduceFunction::Mean, ReduceFunction::Product}));
}

// One device op for each dimension, innermost first. Only sums and products can combine whole tiles; for the rest an
// outer dimension is first swapped with the height.
void expand(const Reduce& params, Expansion& expansion) {
  expansion.fill_pad(expansion.input());
  const int added = std::max(2 - static_cast<int>(expansion.input().shape.size()), 0);
  TensorSpec current = expansion.to_layout(expansion.input(), Layout::Tile);
  current = with_shape(current, with_rank(current.shape, 2));
  const int height = static_cast<int>(current.shape.size()) - 2;
  const bool combines_tiles = params.function == ReduceFunction::Sum || params.function == ReduceFunction::Product;

  std::vector<int> dims = params.dims;
  std::ranges::sort(dims, std::greater<>());
  for (int dim : dims) {
    check_dim(expansion.input(), dim);
    const bool is_last =
        std::ranges::none_of(dims, [&](int other) { return other < dim && expansion.input().dim(other) > 1; });
    dim += expansion.input().shape.empty() ? 0 : added;
    if (current.shape[dim] == 1) continue;
    const bool swaps = dim < height && !combines_tiles;
    if (swaps) current = expansion.swap_dims(current, dim, height);
    const int along = swaps ? height : dim;
    TensorSpec partial = expansion.beside_output(reduced(current, along));
    // A sum over several dimensions is kept in float32 between them.
    if (params.function == ReduceFunction::Sum && expansion.input().dtype == DataType::BFloat16)
      partial.dtype = is_last ? DataType::BFloat16 : DataType::Float32;
    current = expansion.launch(Reduce{params.function, {along}}, {current}, partial);
    if (swaps) current = expansion.swap_dims(current, dim, height);
  }
  expansion.deliver(current);
}

Description describe(const Reduce& params, const DeviceOp& op) {
  static constexpr std::array kNames = {"sum", "mean", "max", "min", "product"};
  const auto is_outer = [&](int dim) { return dim + 2 < std::ssize(op.inputs[0].shape); };
  const bool outer = std::ranges::all_of(params.dims, is_outer);
  return {outer ? "FastReduceNC" : "Reduce", kNames.at(static_cast<size_t>(params.function)),
          outer && params.function == ReduceFunction::Sum ? CheckedOn::Blackhole : CheckedOn::Neither};
}

std::string approximation(const Reduce& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
