// What the signatures of convolution and pooling share: a window's arguments, and where a result lies.
#pragma once

#include "kernels/conv/slicing.h"
#include "kernels/conv/window.h"
#include "kernels/core/expansion.h"
#include "kernels/core/script.h"

namespace tensim::kernels {

// From batch_size, kernel_size, stride, padding, dilation if there is one, and the image's sides under these names.
Window given_window(const Arguments& given, std::string_view height, std::string_view width);
// Throws an Error unless it gives a result, and one whose size can be counted.
void expect_window_fits(const Window& window);

void expect_room_for_tables(const Script& script, bool in_dram);

// As [N, H, W, C] if it is given so, and else as [1, 1, N*H*W, C]. `window` is as it was given.
TensorRef given_image(const TensorRef& image, const Window& window, int64_t channels, Script& script);

// Both are unset for None.
std::optional<Slicing> given_slicing(const Given& config);
Argument slicing_argument(const std::optional<Slicing>& slicing);

// The call's output, where `launch` leaves it. TTNN heeds the memory config unless the image went through L1 in slices,
// even a single one.
TensorSpec window_output(const Params<CallType>& params, const std::vector<TensorRef>& operands, TensorSpec output,
                         ComputeConfig compute, TensorSpec (*launch)(Expansion&),
                         const std::optional<MemoryConfig>& memory, const Script& script);

// Runs the call, with that output.
TensorRef run_window_call(const Params<CallType>& params, const std::vector<TensorRef>& operands, TensorSpec output,
                          ComputeConfig compute, TensorSpec (*launch)(Expansion&),
                          const std::optional<MemoryConfig>& memory, Script& script);

// One number for each axis where both of its sides are alike.
List padding_list(int64_t top, int64_t bottom, int64_t left, int64_t right);

}  // namespace tensim::kernels
