// The sliding window of a row of convolution, pooling or halo.

#include <algorithm>

#include "runtime/device_profile/row_parts.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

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

}  // namespace

Attribute window_config(const Row& row) { return row.attributes.any({"sliding_window_config", "config"}); }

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

Window read_window_for_output(Row& row) {
  const Attribute config = window_config(row);
  const Window window = read_window(config);
  const int64_t pixels = row.output().volume() / row.output().dim(-1);
  for (const Window& candidate : {window, with_ceil_mode(window), transposed(window, config)}) {
    if (candidate.output_pixels() == pixels) return candidate;
  }
  return window;
}

void shard_input_by_window(Row& row) {
  TensorSpec& input = row.input();
  const std::vector<CoreRange> cores = window_config(row)["core_range_set"].core_ranges();
  if (!input.sharded() || input.memory.shard || cores.empty()) return;
  input.memory.shard = shard_like(
      input, {.grid = cores,
              .column_major = row["transpose_mcast"].flag() && input.memory.layout == MemoryLayout::BlockSharded});
}

}  // namespace tensim::runtime
