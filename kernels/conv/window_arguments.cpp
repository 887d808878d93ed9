#include "kernels/conv/window_arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/choices.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {
namespace {

// Exact enough to compare with a size, and it cannot overflow.
double pixels_of(int64_t batch, int64_t height, int64_t width) {
  return static_cast<double>(batch) * static_cast<double>(height) * static_cast<double>(width);
}

// The memories that the call's result may have, the likeliest first.
std::vector<MemoryConfig> result_memories(const Call& call, bool has_scheme, const sim::Board& board) {
  std::vector<MemoryConfig> memories;
  if (has_scheme) {
    const ChoiceContext context{std::vector(call.inputs.size(), Freedom::Any), Freedom::Any, board.grid, true};
    for (const Call& choice : choices(call, board, context)) memories.push_back(choice.outputs[0].memory);
    return memories;
  }
  std::optional<std::string> rule = broken_operand_rule(call);
  if (!rule) rule = broken_rule(call, board);
  if (rule) throw Error("{}", *rule);
  for (const DeviceOp& op : device_ops(call, board)) memories.push_back(op.outputs[0].memory);
  std::ranges::reverse(memories);
  return memories;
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

TensorRef flat_image(const TensorRef& image, const Window& window, int64_t channels, Script& script) {
  const double pixels = pixels_of(window.batch, window.height.input, window.width.input);
  if (pixels * static_cast<double>(channels) != static_cast<double>(image->spec.volume()))
    throw Error("[{}] is not {:.0f} pixels of {} channels", fmt::join(image->spec.shape, ", "), pixels, channels);
  return script.call("reshape", {image, integer_list(Shape{1, 1, window.input_pixels(), channels})});
}

TensorRef run_window_call(const Params<CallType>& params, const std::vector<TensorRef>& operands, TensorSpec output,
                          ComputeConfig compute, std::optional<MemoryLayout> scheme, bool stays_in_l1, Script& script) {
  const MemoryConfig wanted = output.memory;
  if (const MemoryLayout own = operands[0]->spec.memory.layout; own != MemoryLayout::Interleaved) scheme = own;
  if (wanted.shard || !(stays_in_l1 || scheme)) return script.run(params, operands, output, compute);
  output.memory = MemoryConfig();
  const std::vector<MemoryConfig> memories =
      result_memories(call_on(params, operands, {output}, compute), scheme.has_value(), script.board());
  const auto sharded = std::ranges::find_if(memories, [&](const MemoryConfig& memory) {
    return memory.layout != MemoryLayout::Interleaved && memory.layout == scheme.value_or(memory.layout);
  });
  output.memory = sharded != memories.end() ? *sharded : wanted;
  const TensorRef result = script.run(params, operands, output, compute);
  return stays_in_l1 ? result : script.call("to_memory_config", {result, wanted});
}

List padding_list(int64_t top, int64_t bottom, int64_t left, int64_t right) {
  return top == bottom && left == right ? integer_list(std::array{top, left}, "std::array<uint32_t, 2>")
                                        : integer_list(std::array{top, bottom, left, right}, "std::array<uint32_t, 4>");
}

}  // namespace tensim::kernels
