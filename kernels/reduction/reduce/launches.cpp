// What TTNN's host code launches for a reduction: one dimension at a time, from the innermost.

#include <algorithm>
#include <numeric>

#include "kernels/core/rules.h"
#include "kernels/layout/tilize/op.h"
#include "kernels/reduction/arranging.h"
#include "kernels/reduction/reduce/parts.h"
#include "kernels/shape/reshape/op.h"

namespace tensim::kernels {
namespace {

bool adds(ReduceFunction function) { return is_among(function, {ReduceFunction::Sum, ReduceFunction::Mean}); }

bool has_row_kernels(ReduceFunction function, const TensorSpec& input, const TensorSpec& output) {
  return !input.tiled() && adds(function) && is_among(input.dtype, {DataType::BFloat16, DataType::Float32}) &&
         !input.sharded() && !output.sharded();
}

// FastReduceNC adds on the matrix unit, which would round wider formats.
bool adds_whole_tiles(ReduceFunction function, DataType dtype) {
  return function == ReduceFunction::Sum && (dtype == DataType::BFloat16 || is_block_float(dtype));
}

TensorSpec reduced(const TensorSpec& tensor, int dim, DataType dtype) {
  TensorSpec result = with_shape(tensor, tensor.shape);
  result.shape[dim] = 1;
  result.dtype = dtype;
  return result;
}

class ReduceLaunches {
 public:
  ReduceLaunches(const Reduce& params, Expansion& expansion)
      : expansion_(expansion), function_(params.function), current_(as_four_dims(expansion.input())) {
    const TensorSpec& input = expansion.input();
    height_ = static_cast<int>(current_.shape.size()) - 2;
    for (const int dim : params.dims) dims_.push_back(dim + height_ + 2 - static_cast<int>(input.shape.size()));
    std::ranges::sort(dims_, std::greater<>());
    // Between several dimensions, but not all, a sum is kept in float32.
    const bool widens =
        adds(function_) && input.dtype == DataType::BFloat16 && dims_.size() > 1 && dims_.size() < input.shape.size();
    between_ = widens ? DataType::Float32 : input.dtype;
  }

  TensorSpec reduce() {
    current_ = expansion_.fill_pad(current_);
    if (adds_whole_tiles(function_, current_.dtype) && dims_.back() < height_) add_outer_dims();
    if (dims_ == std::vector{height_ + 1, height_}) {
      reduce_matrices();
      return current_;
    }
    for (const int dim : dims_) {
      const DataType dtype = dim == dims_.back() ? expansion_.input().dtype : between_;
      if (dim < height_) current_ = exchange_dims(expansion_, current_, dim, height_, transposed_memory());
      if (!has_row_kernels(function_, current_, expansion_.output())) tilize();
      dim > height_ ? launch(dim, dtype) : reduce_height(dtype);
      if (dim < height_) current_ = exchange_dims(expansion_, current_, dim, height_, transposed_memory());
    }
    return current_;
  }

  // One launch takes a single dimension as the height or the width, and several as the matrices.
  TensorSpec find_dispersion(Dispersion dispersion) {
    tilize();
    const bool swaps = dims_.size() == 1 && dims_[0] < height_;
    std::vector<int> along = swaps ? std::vector{height_} : dims_;
    if (swaps) current_ = exchange_dims(expansion_, current_, dims_[0], height_, transposed_memory());
    if (dims_.size() > 1) {
      std::vector<int> order(current_.shape.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](int dim) { return std::pair(std::ranges::count(dims_, dim), dim); });
      current_ = move_dims(expansion_, current_, order, transposed_memory());
      const int64_t results = expansion_.output().volume();
      current_ = with_shape(current_, {1, results, current_.rows() / results, current_.dim(-1)});
      along = {2, 3};
    }
    TensorSpec result = current_;
    for (const int dim : along) result = reduced(result, dim, result.dtype);
    result = expansion_.launch(Reduce{function_, along, true, true, dispersion}, {current_}, placed(result));
    return swaps ? exchange_dims(expansion_, result, dims_[0], height_, transposed_memory()) : result;
  }

  // ProdNc multiplies whole tiles, so the height or the width is first moved outwards.
  TensorSpec multiply() {
    for (const int dim : dims_) {
      current_ = expansion_.fill_pad(current_);
      const MemoryConfig& memory = transposed_memory();
      if (expansion_.input().shape.size() == 1) {
        tilize();
        current_ =
            expansion_.launch(Reduce{function_, {0, 1, 2, 3}}, {current_}, placed(with_shape(current_, {1, 1, 1, 1})));
      } else if (height_ > 2) {
        current_ = exchange_dims(expansion_, current_, dim, height_ - 1, memory);
        multiply_tiles(height_ - 1);
        current_ = exchange_dims(expansion_, current_, dim, height_ - 1, memory);
      } else if (dim < height_) {
        multiply_tiles(dim);
      } else {
        current_ = move_dims(expansion_, current_, {dim, 0, 1, dim == 2 ? 3 : 2}, memory);
        multiply_tiles(0);
        current_ = move_dims(expansion_, current_, {1, 2, 0, 3}, memory);
        current_ = exchange_dims(expansion_, current_, 2, dim, memory);
      }
    }
    return current_;
  }

 private:
  [[nodiscard]] const TensorSpec& shard_source() const {
    return expansion_.input().sharded() && expansion_.output().sharded() ? expansion_.input() : expansion_.output();
  }
  [[nodiscard]] const MemoryConfig& transposed_memory() const { return shard_source().memory; }

  [[nodiscard]] TensorSpec placed(const TensorSpec& tensor) const {
    const TensorSpec& output = expansion_.output();
    const bool is_alike = tensor.rows() == output.rows() && tensor.padded_width() == output.padded_width();
    return is_alike ? with_memory(tensor, output.memory) : with_shards_from(tensor, shard_source());
  }

  [[nodiscard]] bool needs_sfpu() const {
    if (current_.dtype == DataType::Float32) return expansion_.call().compute.fp32_dest_acc;
    return is_integer(current_.dtype) || (function_ == ReduceFunction::Min && current_.dtype == DataType::BFloat16);
  }

  void tilize() {
    if (!current_.tiled())
      current_ = expansion_.launch(Tilize{.always_pads = true}, {current_}, with_layout(current_, Layout::Tile));
  }

  void launch(std::vector<int> dims, const TensorSpec& result) {
    current_ = expansion_.launch(Reduce{function_, std::move(dims), needs_sfpu(), true}, {current_}, placed(result));
  }
  void launch(int dim, DataType dtype) { launch({dim}, reduced(current_, dim, dtype)); }

  void multiply_tiles(int dim) {
    tilize();
    current_ = expansion_.launch(Reduce{function_, {dim}}, {current_}, placed(reduced(current_, dim, current_.dtype)));
  }

  // FastReduceNC counts its result's padding as elements, so a slice follows.
  void add_outer_dims() {
    tilize();
    Shape shape = current_.shape;
    for (const int dim : dims_) {
      if (dim >= height_) continue;
      const bool is_last = dim == dims_.back() && dims_.front() < height_;
      const TensorSpec sum =
          reduced(with_shape(current_, current_.padded_shape()), dim, is_last ? expansion_.input().dtype : between_);
      current_ = expansion_.launch(Reduce{function_, {dim}}, {current_}, placed(sum));
      shape[dim] = 1;
    }
    current_ = cut_to(expansion_, current_, shape);
    std::erase_if(dims_, [&](int dim) { return dim < height_; });
  }

  void reduce_matrices() {
    tilize();
    const DataType dtype = expansion_.input().dtype;
    if (current_.tiles() == 1 && !needs_sfpu()) {
      launch({height_, height_ + 1}, reduced(reduced(current_, height_, dtype), height_ + 1, dtype));
      return;
    }
    const bool widens = function_ == ReduceFunction::Sum && dtype == DataType::BFloat16 &&
                        (expansion_.call().compute.fp32_dest_acc || current_.dtype == DataType::Float32);
    launch(height_ + 1, widens ? DataType::Float32 : dtype);
    launch(height_, dtype);
  }

  // A column of tiles is one core's work. Where that would leave half the grid idle, tall ones are cut into slices.
  void reduce_height(DataType dtype) {
    const int64_t least_height = current_.tiled() ? 20 : 16;
    const int64_t slices = std::min(current_.height_tiles(),
                                    expansion_.board().grid.cores() / (current_.batches() * current_.width_tiles()));
    const TensorSpec result = reduced(current_, height_, dtype);
    const bool negates = function_ == ReduceFunction::Min && !needs_sfpu();
    if (slices > 1 && current_.height_tiles() >= least_height && !is_integer(current_.dtype) && !negates &&
        !current_.sharded() && !expansion_.output().sharded()) {
      TensorSpec partial = reduced(current_, height_, adds(function_) ? DataType::Float32 : current_.dtype);
      partial.shape[height_] = slices;
      launch({height_}, with_layout(partial, Layout::RowMajor));
    }
    launch({height_}, result);
  }

  Expansion& expansion_;
  ReduceFunction function_;
  TensorSpec current_;
  int height_ = 0;
  std::vector<int> dims_;  // Of `current_`, from the innermost.
  DataType between_;
};

}  // namespace

bool keeps_rows(const Reduce& params, const TensorSpec& input, const TensorSpec& output) {
  if (params.dims.empty() || !has_row_kernels(params.function, input, output)) return false;
  const int height = static_cast<int>(input.shape.size()) - 2;
  if (params.dims.front() < height) return !adds_whole_tiles(params.function, input.dtype);
  return params.dims.size() == 1;
}

TensorSpec with_shards_from(TensorSpec tensor, const TensorSpec& source) {
  tensor.memory = source.memory;
  if (!source.sharded()) return tensor;
  ShardSpec& shard = *tensor.memory.shard;
  const auto cores = static_cast<int>(shard.cores().size());
  GridSize parts = shard.bounding_box().size();
  if (shard.column_major) std::swap(parts.x, parts.y);
  if (source.memory.layout == MemoryLayout::HeightSharded) parts = {1, cores};
  if (source.memory.layout == MemoryLayout::WidthSharded) parts = {cores, 1};
  const auto fit = [](int64_t& side, int64_t size, int64_t earlier, int64_t count) {
    if (size != earlier || side % kTileSide != 0) side = round_up(ceil_div(size, count), kTileSide);
  };
  fit(shard.height, tensor.rows(), source.rows(), parts.y);
  fit(shard.width, tensor.padded_width(), source.padded_width(), parts.x);
  return tensor;
}

void expand(const Reduce& params, Expansion& expansion) {
  for (const int dim : params.dims) check_dim(expansion.input(), dim);
  if (params.dims.empty() || expansion.input().shape.empty()) {
    expansion.deliver(expansion.input());
    return;
  }
  ReduceLaunches launches(params, expansion);
  const TensorSpec result = params.dispersion != Dispersion::None        ? launches.find_dispersion(params.dispersion)
                            : params.function == ReduceFunction::Product ? launches.multiply()
                                                                         : launches.reduce();
  const TensorSpec& output = expansion.output();
  if (result.sharded() && output.sharded() && result.layout == output.layout) {
    const bool is_alike = result.rows() == output.rows() && result.padded_width() == output.padded_width();
    expansion.invoke(Reshape(), {is_alike ? with_memory(result, output.memory) : result}, output);
  } else {
    expansion.deliver(result);
  }
}

}  // namespace tensim::kernels
