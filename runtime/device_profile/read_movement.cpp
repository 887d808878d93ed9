// Rows of the ops that make a tensor, or change its layout, place or shape.
#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

// Puts back the outer dimensions that a row leaves out of a tensor of rank above four.
void prepend(TensorSpec& tensor, const Shape& outer) {
  tensor.shape.insert(tensor.shape.begin(), outer.begin(), outer.end());
  if (!tensor.padded_to.empty()) tensor.padded_to.insert(tensor.padded_to.begin(), outer.begin(), outer.end());
}

// The first generation of the file gives only padded sizes. A dimension that moves in or out of the tile shows its own.
void set_permute(Row& row, const std::vector<int>& order) {
  for (size_t place = 0; place < order.size(); ++place) {
    int64_t& before = row.input().shape.at(order[place]);
    int64_t& after = row.output().shape.at(place);
    if (round_up(before, kTileSide) == round_up(after, kTileSide)) before = after = std::min(before, after);
  }
  row.op.params = Permute{order};
}

template <typename Params>
void read_layout_change(Row& row) {
  row.keep_inputs(1);
  row.op.params = Params{.single_core = !row["use_multicore"].flag(true)};
}

void read_creation(Row& row) {
  row.op.inputs = {row.output()};
  row.op.params = Unary{{{UnaryFunction::Fill}}};
}

// It takes the whole tensor and the chosen indices, and gives values and indices in tiles.
void read_top_k_finish(Row& row) {
  row.op.inputs = {row.input(1)};
  row.op.outputs = {row.op.outputs.back()};
  row.output().shape = row.input().shape;
  row.output().padded_to.clear();
  row.op.params = Tilize{};
}

// Finds the height or width that padding hides in the first generation of the file, given the true volume.
void unpad_to(TensorSpec& tensor, int64_t volume) {
  for (const int dim : {kRowRank - 2, kRowRank - 1}) {
    const int64_t others = tensor.volume() / tensor.dim(dim);
    if (tensor.tiled() && volume % others == 0 && round_up(volume / others, kTileSide) == tensor.dim(dim))
      tensor.shape[dim] = volume / others;
  }
}

void read_reshape(Row& row) {
  read_plain<Reshape>(row);
  TensorSpec& input = row.input();
  TensorSpec& output = row.output();
  const Shape whole = row["logical_output_shape"].integers();
  if (const Shape stated = to_row_rank(whole, 1);
      !whole.empty() && std::ranges::min(stated) > 0 && std::ranges::equal(stated, output.shape, std::less_equal<>()))
    output.shape = stated;
  if (whole.size() <= kRowRank) unpad_to(input, output.volume());
  if (whole.empty()) unpad_to(output, input.volume());
  if (whole.size() > kRowRank) {
    const double outer = std::accumulate(whole.begin(), whole.end() - kRowRank, 1.0, std::multiplies<>());
    if (outer < 1 || outer * static_cast<double>(output.padded_volume()) > 0x1p40)
      throw Error("logical_output_shape is out of range");
    prepend(output, {static_cast<int64_t>(outer)});
  }
  if (output.volume() > input.volume() && output.volume() % input.volume() == 0)
    prepend(input, {output.volume() / input.volume()});
  if (input.volume() > output.volume() && input.volume() % output.volume() == 0)
    prepend(output, {input.volume() / output.volume()});
}

void read_transpose(Row& row) {
  static const std::map<std::string_view, std::vector<int>> kOrders = {{"WH", {0, 1, 3, 2}}, {"HC", {0, 2, 1, 3}},
                                                                       {"CN", {1, 0, 2, 3}}, {"NH", {2, 1, 0, 3}},
                                                                       {"NW", {3, 1, 2, 0}}, {"CW", {0, 3, 2, 1}}};
  row.keep_inputs(1);
  const auto order = kOrders.find(row["dim"].word());
  if (order == kOrders.end()) throw Error("the attribute dim is missing or names no pair of dimensions");
  set_permute(row, order->second);
}

void read_channel_swap(Row& row) {
  row.keep_inputs(1);
  row.op.inputs = row.op.outputs = {row.input().tiled() ? row.input() : row.output()};
  row.op.params = Unary{{{UnaryFunction::Identity}}};
}

// A fold regroups pixels within each shard, or else reads them in batches, as a slice of rows does.
void read_fold(Row& row) {
  row.keep_inputs(1);
  row.op.outputs = row.op.inputs;
  row.op.params = row.input().in_l1_shards() ? OpParams(Move{}) : Slice{Shape(kRowRank, 0), Shape(kRowRank, 1)};
}

void read_permute(Row& row) {
  constexpr size_t kHighestRank = 8;
  row.keep_inputs(1);
  const Shape dims = row["dims"].integers();
  std::vector<int> order(std::max<size_t>(dims.size(), kRowRank));
  std::iota(order.begin(), order.end(), 0);
  if (dims.empty() || dims.size() > kHighestRank || !std::is_permutation(dims.begin(), dims.end(), order.begin())) {
    throw Error("the attribute dims is missing or is not a permutation");
  }
  const size_t added = order.size() - dims.size();
  std::ranges::transform(dims, order.begin() + added, [&](int64_t dim) { return static_cast<int>(dim + added); });

  // An outer dimension that the input's columns leave out may show in the output's.
  const size_t hidden = order.size() - kRowRank;
  Shape outer(hidden, 1);
  for (size_t place = hidden; place < order.size(); ++place) {
    if (std::cmp_less(order[place], hidden)) outer[order[place]] = row.output().shape[place - hidden];
  }
  prepend(row.input(), outer);
  for (size_t place = 0; place < hidden; ++place) outer[place] = row.input().shape[order[place]];
  prepend(row.output(), outer);
  set_permute(row, order);
}

void read_slice(Row& row) {
  row.keep_inputs(1);
  const Slice slice{to_row_rank(row["slice_start"].integers(), 0), to_row_rank(row["step"].integers(), 1)};
  if (std::ranges::min(slice.begins) < 0 || std::ranges::min(slice.steps) < 1) throw Error("the slice runs backwards");
  row.op.params = slice;
}

// The attribute counts in the tensor's own rank, which the row does not give. The shapes tell.
void read_concat(Row& row) {
  int dim = kRowRank - 1;
  while (dim > 0 && row.input().dim(dim) == row.output().dim(dim)) --dim;
  row.op.params = Concat{dim};
}

void read_pad(Row& row) {
  row.keep_inputs(1);
  // Where only the padded shape grows, that is what the op writes.
  if (TensorSpec& output = row.output(); !output.padded_to.empty()) output.shape = std::exchange(output.padded_to, {});
  row.op.params = Pad{to_row_rank(row["input_tensor_start"].integers(), 0), row["pad_value"].number().value_or(0),
                      row.record.cores == 1};
}

}  // namespace

std::vector<RowReader> movement_readers() {
  return {
      {{"Tilize", "TilizeWithValPadding", "TilizeWithZeroPadding"}, read_layout_change<Tilize>},
      {{"Untilize", "UntilizeWithUnpadding"}, read_layout_change<Untilize>},
      {{"UntilizeCodegen"}, read_layout_change<Untilize>, "timed with the kernels of Untilize"},
      {{"TopkRoutePrep"}, read_layout_change<Untilize>, "timed as an untilize"},
      {{"TopkRouteFinish"}, read_top_k_finish, "timed as a tilize of the indices"},
      {{"InterleavedToSharded", "InterleavedToShardedPartial", "ShardedToInterleaved", "ShardedToInterleavedPartial",
        "Sharded", "Reshard", "Copy", "Clone"},
       read_plain<ToMemory>},
      {{"RotateHalf", "Roll"}, read_plain<ToMemory>, "timed as a copy"},
      {{"Rand", "Randn", "Uniform", "Full", "MorehArange"}, read_creation, "timed as a unary op that fills its input"},
      {{"Move"}, read_plain<Move>},
      {{"Reshape", "ReshapeView", "RM_RESHAPE_STRUCT", "ReshapeOnDevice"}, read_reshape},
      {{"Fold"}, read_fold, "timed as a copy"},
      {{"Transpose"}, read_transpose},
      {{"ConvertToCHW", "ConvertToHWC"}, read_channel_swap, "timed as one pass over the tiles"},
      {{"Permute"}, read_permute},
      {{"Slice", "Unpad", "NlpKVCacheLoadSlice"}, read_slice},
      {{"Split"}, read_plain<Split>},
      {{"Concat"}, read_concat},
      {{"Repeat", "Expand", "BcastTo"}, read_plain<Repeat>},
      {{"RepeatCodegen", "RepeatInterleaveCodegen"}, read_plain<Repeat>, "timed with the kernels of Repeat"},
      {{"Pad"}, read_pad},
  };
}

}  // namespace tensim::runtime
