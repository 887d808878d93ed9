#include "kernels/conv/window_arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/conv/halo/op.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {
namespace {

// Exact enough to compare with a size, and it cannot overflow.
double pixels_of(int64_t batch, int64_t height, int64_t width) {
  return static_cast<double>(batch) * static_cast<double>(height) * static_cast<double>(width);
}

}  // namespace

Window given_window(const Arguments& given, std::string_view height, std::string_view width) {
  const Shape kernel = given["kernel_size"].integers(2);
  const Shape stride = given["stride"].integers(2);
  const Shape dilation = given["dilation"] ? given["dilation"].integers(2) : Shape{1, 1};
  Shape padding = given["padding"].integers();
  if (padding.size() == 2) padding = {padding[0], padding[0], padding[1], padding[1]};
  if (padding.size() != 4) given["padding"].refuse("a list of 2 or 4 integers");
  const Window window{given["batch_size"].positive(),
                      {given[height].positive(), kernel[0], stride[0], dilation[0], padding[0], padding[1]},
                      {given[width].positive(), kernel[1], stride[1], dilation[1], padding[2], padding[3]}};
  for (const WindowAxis& axis : {window.height, window.width}) {
    require(std::min({axis.kernel, axis.stride, axis.dilation}) > 0 && axis.span() <= kLongestDimension,
            "the window does not fit the image");
  }
  return window;
}

void expect_window_fits(const Window& window) {
  for (const WindowAxis& axis : {window.height, window.width})
    require(axis.span() <= axis.padded_input(), "the window does not fit the image");
  require(pixels_of(window.batch, window.height.output(), window.width.output()) <= kLongestDimension,
          "the result has too many pixels");
}

void expect_room_for_tables(const Script& script, bool in_dram) {
  require(script.device().has_small_l1 || in_dram,
          "out of memory: its tables need L1_SMALL. Open the device with l1_small_size");
}

TensorRef given_image(const TensorRef& image, const Window& window, int64_t channels, Script& script) {
  const double pixels = pixels_of(window.batch, window.height.input, window.width.input);
  if (pixels * static_cast<double>(channels) != static_cast<double>(image->spec.volume()))
    throw Error("[{}] is not {:.0f} pixels of {} channels", fmt::join(image->spec.shape, ", "), pixels, channels);
  if (image->spec.shape == Shape{window.batch, window.height.input, window.width.input, channels}) return image;
  return script.call("reshape", {image, integer_list(Shape{1, 1, window.input_pixels(), channels})});
}

std::optional<Slicing> given_slicing(const Given& config) {
  if (!config) return std::nullopt;
  if (config.symbol() == "Conv2dL1FullSliceConfig") return Slicing();
  const std::string_view type = config["slice_type"].symbol();
  if (type.ends_with("L1Full")) return Slicing();
  return Slicing{type.ends_with("Height") ? SliceAxis::Height : SliceAxis::Width,
                 config["num_slices"].optional_integer().value_or(0)};
}

Argument slicing_argument(const std::optional<Slicing>& slicing) {
  if (!slicing) return {};
  if (slicing->axis == SliceAxis::None)
    return Symbol{"ttnn.Conv2dL1FullSliceConfig", "Slices{.slice_type = Slices::SliceType::L1_FULL}"};
  const Symbol type = slicing->axis == SliceAxis::Height
                          ? Symbol{"ttnn.Conv2dDRAMSliceHeight", "Slices::SliceType::DRAM_HEIGHT"}
                          : Symbol{"ttnn.Conv2dDRAMSliceWidth", "Slices::SliceType::DRAM_WIDTH"};
  return Record{{"ttnn.Conv2dSliceConfig", "Slices"}, {{"slice_type", type}, {"num_slices", slicing->count}}};
}

TensorSpec window_output(const Params<CallType>& params, const std::vector<TensorRef>& operands, TensorSpec output,
                         ComputeConfig compute, TensorSpec (*launch)(Expansion&),
                         const std::optional<MemoryConfig>& memory, const Script& script) {
  const Call call = call_on(params, operands, {output}, compute);
  if (const std::optional<std::string> rule = broken_operand_rule(call)) throw Error("{}", *rule);
  Expansion trial(call, script.board());
  const TensorSpec result = launch(trial);
  const bool was_sliced = result.in_dram() && std::ranges::any_of(trial.take().ops, [](const DeviceOp& op) {
                            return window_of(op) != nullptr && !op.is<Halo>();
                          });
  const bool is_complete = memory && (memory->shard || memory->layout == MemoryLayout::Interleaved);
  output.shape = result.shape;
  output.layout = result.layout;
  output.memory = is_complete && !was_sliced ? *memory : result.memory;
  return output;
}

TensorRef run_window_call(const Params<CallType>& params, const std::vector<TensorRef>& operands, TensorSpec output,
                          ComputeConfig compute, TensorSpec (*launch)(Expansion&),
                          const std::optional<MemoryConfig>& memory, Script& script) {
  return script.run(params, operands,
                    window_output(params, operands, std::move(output), compute, launch, memory, script), compute);
}

List padding_list(int64_t top, int64_t bottom, int64_t left, int64_t right) {
  return top == bottom && left == right ? integer_list(std::array{top, left}, "std::array<uint32_t, 2>")
                                        : integer_list(std::array{top, bottom, left, right}, "std::array<uint32_t, 4>");
}

}  // namespace tensim::kernels
