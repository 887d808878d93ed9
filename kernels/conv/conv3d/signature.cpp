// ttnn.experimental.conv3d, and the function that prepares its weights.

#include "kernels/conv/conv3d/op.h"
#include "kernels/core/composition.h"

namespace tensim::kernels {
namespace {

int64_t block_or(const Given& block, int64_t usual) { return block.flag() ? block.positive() : usual; }

// From [O, I, T, H, W] to the rows of a matrix. The device does it, and pads the input channels.
TensorRef weight_rows(const TensorRef& weights, int64_t in_block, int64_t alignment, Script& script) {
  expect_rank("weights", weights->spec.shape, 5);
  const Shape raw = weights->spec.shape;
  const int64_t channels = round_up(raw[1], alignment);
  require(channels % in_block == 0, "C_in_block must divide the input channels");
  const auto step = [&](std::string_view function, const TensorRef& tensor, const Shape& numbers) {
    return script.call(function, {tensor, integer_list(numbers)});
  };
  TensorRef rows =
      step("permute", script.call("to_layout", {script.to_device(weights), Layout::RowMajor}), {2, 3, 4, 1, 0});
  if (channels > raw[1]) {
    const List padding{{pair_list(0, channels - raw[1]), pair_list(0, 0)}};
    rows = script.call("pad", {step("reshape", rows, {raw[2] * raw[3], raw[4], raw[1], raw[0]}), padding, 0.0});
  }
  rows = step("reshape", rows, {raw[2], raw[3], raw[4], channels / in_block, in_block, raw[0]});
  return step("reshape", step("permute", rows, {3, 0, 1, 2, 4, 5}), {-1, raw[0]});
}

Argument bind_volume_weights(const Arguments& given, Script& script) {
  require(given["groups"].positive() == 1, "only one group is modelled");
  return weight_rows(given["weight_tensor"].tensor(), block_or(given["C_in_block"], kTileSide),
                     given["alignment"].positive(), script);
}

std::vector<WindowAxis> volume_axes(const Arguments& given, const Shape& input) {
  std::vector<WindowAxis> axes;
  for (size_t dim = 0; dim < 3; ++dim) {
    const auto own = [&](std::string_view name) { return given[name].integers(3)[dim]; };
    const WindowAxis axis{input[dim + 1],  own("kernel_size"), own("stride"),
                          own("dilation"), own("padding"),     own("padding")};
    require(std::min({axis.kernel, axis.stride, axis.dilation}) > 0 && axis.pad_before >= 0 &&
                axis.span() <= axis.padded_input() && axis.padded_input() <= kLongestDimension,
            "the window does not fit the input");
    axes.push_back(axis);
  }
  return axes;
}

Argument bind_conv3d(const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const Given config = given["config"];
  const std::string& mode = given["padding_mode"].text();
  const int64_t outputs = given["output_channels"].positive();
  expect_rank("an input", input->spec.shape, 5);
  require(given["groups"].positive() == 1, "only one group is modelled");
  require(mode == "zeros" || mode == "replicate", "padding_mode must be 'zeros' or 'replicate'");
  const Conv3d params{.axes = volume_axes(given, input->spec.shape),
                      .block = {block_or(config["T_out_block"], 1), block_or(config["H_out_block"], 1),
                                block_or(config["W_out_block"], 1)},
                      .in_block = block_or(config["C_in_block"], kTileSide),
                      .out_block = block_or(config["C_out_block"], config ? round_up(outputs, kTileSide) : kTileSide),
                      .grid = config["compute_with_storage_grid_size"].grid(),
                      .replicates = mode == "replicate"};
  TensorRef weights = given.operand(Conv3d::Weight);
  if (weights->spec.shape.size() == 5)
    weights = weight_rows(weights, params.in_block, block_or(config["alignment"], kTileSide), script);
  weights = script.call("to_layout", {weights, Layout::Tile});
  const Shape shape = {input->spec.dim(0), params.axes[0].output(), params.axes[1].output(), params.axes[2].output(),
                       outputs};
  return script.run(
      params, {input, weights, given.operand(Conv3d::Bias)},
      like(input, {.shape = shape, .dtype = given["dtype"].dtype(), .memory = given.memory().value_or(MemoryConfig())}),
      compute_for(Conv3d::kTraits, given, script));
}

}  // namespace

std::vector<Signature> signatures(const Conv3d& /*op*/) {
  const List ones = integer_list(Shape{1, 1, 1});
  return {{"experimental.conv3d",
           "",
           {keyword("input_tensor").of(Conv3d::Volume), keyword("weight_tensor").of(Conv3d::Weight),
            keyword("device", None()), keyword("bias_tensor", None()).of(Conv3d::Bias), keyword("config", None()),
            keyword("dtype"), keyword("output_channels"), keyword("kernel_size"), keyword("stride", ones),
            keyword("padding", integer_list(Shape{0, 0, 0})), keyword("dilation", ones),
            keyword("padding_mode", std::string("zeros")), keyword("groups", 1), memory_config(), compute_config()},
           bind_conv3d},
          {"experimental.prepare_conv3d_weights",
           "",
           {keyword("weight_tensor"), keyword("groups", 1), keyword("C_in_block", 0), keyword("alignment", kTileSide),
            keyword("device", None())},
           bind_volume_weights}};
}

Invocation invocation(const Conv3d& /*params*/, const Site& site) { refuse_to_generate(site); }

}  // namespace tensim::kernels
