// Calls that reach each of the op's kernels.

#include "kernels/conv/pool2d/op.h"
#include "tests/kernels/example.h"
#include "tests/kernels/specs.h"

namespace tensim::kernels::testing {

Examples examples(const Pool2d& /*op*/) {
  const auto pool = [](const Window& window, int64_t channels, bool average) {
    return Call{Pool2d{window, average},
                {tiles({1, 1, window.input_pixels(), channels})},
                {tiles({1, 1, window.output_pixels(), channels})}};
  };
  return {
      {"GlobalPoolBeyondL1", pool(square_window(1, 160, 160, 1, 0), 32, true), {.fpu = 800}},
      {"MaxPool", pool(square_window(2, 56, 3, 2, 1), 64, false)},
      {"AveragePool", pool(square_window(2, 7, 7, 1, 0), 512, true)},
  };
}

}  // namespace tensim::kernels::testing
