// Rows of convolution, pooling and the ops around them.
#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "runtime/device_profile/row_reader.h"
#include "runtime/device_profile/shards.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

Attribute window_config(const Row& row) { return row.attributes.any({"sliding_window_config", "config"}); }

// A transposed convolution's axis, as the stride-1 convolution of its zero-stuffed input.
WindowAxis stuffed(const WindowAxis& axis, int64_t output_padding) {
  const int64_t reach = axis.span() - 1;
  return {(axis.input - 1) * axis.stride + 1,
          axis.kernel,
          1,
          axis.dilation,
          std::max<int64_t>(reach - axis.pad_before, 0),
          std::max<int64_t>(reach - axis.pad_after + output_padding, 0)};
}

Window transposed(const Window& window, const Attribute& config) {
  const Shape extra = to_row_rank(config["output_padding"].integers(), 0);
  return {window.batch, stuffed(window.height, extra[2]), stuffed(window.width, extra[3])};
}

Window with_ceil_mode(Window window) {
  for (WindowAxis* axis : {&window.height, &window.width}) {
    const int64_t missing = (axis->stride - (axis->padded_input() - axis->span()) % axis->stride) % axis->stride;
    // A window that would start in the padding is left out.
    if (axis->output() * axis->stride < axis->pad_before + axis->input) axis->pad_after += missing;
  }
  return window;
}

Window read_window(const Attribute& config) {
  constexpr int64_t kLongestSide = 1 << 20;
  const auto sizes = [&](std::string_view name, size_t count, int64_t least) {
    Shape values = config[name].integers();
    if (values.size() != count || std::ranges::min(values) < least || std::ranges::max(values) > kLongestSide) {
      throw Error("the sliding window's {} is missing or out of range", name);
    }
    return values;
  };
  const Shape input = sizes("input_hw", 2, 1);
  const Shape kernel = sizes("window_hw", 2, 1);
  const Shape stride = sizes("stride_hw", 2, 1);
  const Shape dilation = config["dilation_hw"] ? sizes("dilation_hw", 2, 1) : Shape{1, 1};
  Shape padding = config["pad_hw"] ? sizes("pad_hw", 2, 0) : sizes("padding", 4, 0);
  if (padding.size() == 2) padding = {padding[0], padding[0], padding[1], padding[1]};

  Window window{sizes("batch_size", 1, 1)[0],
                {input[0], kernel[0], stride[0], dilation[0], padding[0], padding[1]},
                {input[1], kernel[1], stride[1], dilation[1], padding[2], padding[3]}};
  if (config["is_transpose"].flag()) window = transposed(window, config);
  if (window.height.span() > window.height.padded_input() || window.width.span() > window.width.padded_input()) {
    throw Error("the sliding window is larger than its input");
  }
  return window;
}

// Most versions print neither ceil_mode nor is_transpose, but the output's size gives them away.
Window read_window_for_output(Row& row) {
  const Attribute config = window_config(row);
  const Window window = read_window(config);
  const int64_t pixels = row.output().volume() / row.output().dim(-1);
  for (const Window& candidate : {window, with_ceil_mode(window), transposed(window, config)}) {
    if (candidate.output_pixels() == pixels) return candidate;
  }
  return window;
}

// The cores that a window's config names, for an input that no earlier row made.
void shard_input_by_window(Row& row) {
  TensorSpec& input = row.input();
  const std::vector<CoreRange> cores = window_config(row)["core_range_set"].core_ranges();
  if (!input.sharded() || input.memory.shard || cores.empty()) return;
  input.memory.shard = shard_like(
      input, {.grid = cores,
              .column_major = row["transpose_mcast"].flag() && input.memory.layout == MemoryLayout::BlockSharded});
}

void read_conv2d(Row& row) {
  row.keep_inputs(row["has_bias"].flag(row.op.inputs.size() > 2) ? 3 : 2);
  shard_input_by_window(row);
  const Attribute sizes = row["block_config"];
  ConvBlocks blocks{.act_block_h = sizes["act_block_h_ntiles"].positive(),
                    .act_block_w = sizes["act_block_w_ntiles"].positive(),
                    .out_subblock_h = sizes["out_subblock_h_ntiles"].positive(),
                    .out_subblock_w = sizes["out_subblock_w_ntiles"].positive(),
                    .act_double_buffer = row["enable_act_double_buffer"].flag(),
                    .weights_double_buffer = row["enable_weights_double_buffer"].flag(),
                    .full_inner_dim = row["full_inner_dim"].flag()};
  if (const Attribute split = row.attributes.any({"force_split_reader", "enable_split_reader"}))
    blocks.split_reader = split.flag();

  Conv2d conv{read_window_for_output(row), row["groups"].positive(1), read_activation(row, row["activation"]), blocks};
  if (row["fuse_relu"].flag()) conv.activation = {UnaryFunction::Relu};
  row.op.params = conv;
}

void read_pool2d(Row& row) {
  row.keep_inputs(1);
  row.op.outputs.resize(1);  // Without the indices of the maxima.
  shard_input_by_window(row);
  row.op.params = Pool2d{.window = read_window_for_output(row),
                         .average = row["pool_type"].contains("AVG"),
                         .after_halo = true,
                         .count_include_pad = row["count_include_pad"].flag(true),
                         .with_indices = row["return_indices"].flag()};
}

void read_halo(Row& row) {
  row.keep_inputs(1);
  TensorSpec& input = row.input();
  // A halo's "output" memory config is that of its input.
  const std::optional<ShardSpec> stated = row["output_memory_config"].shard_spec();
  if (stated && input.sharded() && covers(*stated, input)) input.memory.shard = stated;
  shard_input_by_window(row);
  if (input.memory.shard && row.output().sharded()) {
    ShardSpec shard = shard_like(row.output(), *input.memory.shard);
    shard.height = std::max(shard.height, row["max_out_nsticks_per_core"].integer(0));
    shard.width = input.memory.shard->width;
    row.output().memory.shard = shard;
  }
  row.op.params =
      Halo{.window = read_window(window_config(row)), .tables_in_dram = row["config_tensors_in_dram"].flag()};
}

template <typename Params>
void read_box(Row& row) {
  row.keep_inputs(1);
  const Attribute ends = row.attributes.any({"slice_end", "padded_slice_end"});
  if (!ends) throw Error("the attribute slice_end is missing");
  row.op.params = Params{to_row_rank(row.attributes.any({"slice_start", "padded_slice_start"}).integers(), 0),
                         to_row_rank(ends.integers(), 1)};
}

void read_upsample(Row& row) {
  row.keep_inputs(1);
  const auto scale = [&](std::string_view name) {
    const double factor = row[name].number().value_or(0);
    if (factor < 1 || factor > static_cast<double>(row.output().volume()))
      throw Error("the attribute {} is missing or out of range", name);
    if (factor != std::round(factor)) row.approximation = "a fractional scale is rounded";
    return std::llround(factor);
  };
  const Upsample upsample{scale("scale_factor_h"), scale("scale_factor_w"), row["mode"].contains("bilinear")};

  // The bilinear form reads a halo's output, which is flat and has extra rows.
  const TensorSpec& output = row.output();
  const Shape image{output.dim(0), ceil_div(output.dim(1), upsample.scale_h), ceil_div(output.dim(2), upsample.scale_w),
                    output.dim(3)};
  if (TensorSpec& input = row.input(); input.shape != image) {
    input.shape = image;
    input.padded_to.clear();
    if (input.memory.shard) input.memory.shard = shard_like(input, *input.memory.shard);
  }
  row.op.params = upsample;
}

void read_grid_sample(Row& row) {
  row.keep_inputs(2);
  if (row["mode"].contains("nearest")) row.approximation = "nearest is timed as bilinear";
  row.op.params = GridSample{row["use_precomputed_grid"].flag()};
}

}  // namespace

std::vector<RowReader> conv_readers() {
  return {
      {{"Conv2d", "OptimizedConvNew"}, read_conv2d},
      {{"Pool2D", "MaxPoolNew", "MaxPool2D", "MaxPool"}, read_pool2d},
      {{"Halo"}, read_halo},
      {{"PaddedSlice"}, read_box<PaddedSlice>},
      {{"SliceWrite"}, read_box<SliceWrite>},
      {{"Upsample"}, read_upsample},
      {{"GridSample"}, read_grid_sample},
  };
}

}  // namespace tensim::runtime
